"""Read labelled files that have a token a row."""
