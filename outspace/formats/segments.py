"""The public home of `segment`, which splits a whole English text."""

from outspace.tokenization.rules import segment
from outspace.tokenization.segments import Segments

__all__ = ["Segments", "segment"]
