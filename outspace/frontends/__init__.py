"""Base classes of the public models, which convert the user's data for training and search."""
