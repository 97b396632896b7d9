"""Applies a trained model to inputs."""
