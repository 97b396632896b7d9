"""The rules that split English text."""
