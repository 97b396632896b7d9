"""Read records that each hold a text to annotate, and other fields to pass on unchanged."""
