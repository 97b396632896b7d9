"""The public home of the English word tokenizer."""

from outspace.tokenization.english.words import tokenize
from outspace.tokenization.rules import token_offsets

__all__ = ["token_offsets", "tokenize"]
