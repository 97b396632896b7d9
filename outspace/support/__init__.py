"""Plumbing that any part may use: files, threads, clusters and pretrained models."""
