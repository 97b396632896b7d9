"""The public home of the English word tokenizer."""

from outspace.tokenization.english.words import token_offsets, tokenize

__all__ = ["token_offsets", "tokenize"]
