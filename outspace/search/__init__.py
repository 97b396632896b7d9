"""Trained models, their labels and structures, and the engine that searches with them."""
