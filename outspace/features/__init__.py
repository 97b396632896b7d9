"""Encoders, which turn an input into the features of its sites."""
