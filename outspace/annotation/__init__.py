"""Everything that a pipeline finds in a text, and the ways to show it."""
