"""Slow models that label text for a network to learn from."""
