"""Readers of spans that are stored apart from their text, a module for each tool."""
