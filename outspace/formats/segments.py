"""The public home of `segment`, which splits a whole English text."""

from outspace.tokenization.segments import Segments, segment

__all__ = ["Segments", "segment"]
