"""The network of a parser: a trunk with scan layers, and heads for tags and arcs."""
