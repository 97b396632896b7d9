"""The Document, which holds what a pipeline finds in a text. It knows of no model."""
