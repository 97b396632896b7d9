"""The steps of a pipeline, each of which fills some columns of a Document."""
