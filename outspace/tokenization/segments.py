"""The words and sentences of a text, with their offsets in arrays."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from outspace._core.strings import word_offsets


class Segments(NamedTuple):
    """Offsets count code points, and as a rule `text[starts[i]:ends[i]] == words[i]`.

    The words of a multiword token, as "de" and "le" are of "du", all have that token's offsets.
    """

    words: list[str]  # [T]
    starts: NDArray[np.int64]  # [T]
    ends: NDArray[np.int64]  # [T]
    sentence_starts: NDArray[np.int64]  # [S + 1] into `words`; the last is T

    @classmethod
    def of(cls, sentences: Iterable[Sequence[str]], text: str | None) -> Segments:
        """Find the sentences' words in the text. With no text, all offsets are 0."""
        words: list[str] = []
        firsts = [0]
        for sentence in sentences:
            words += sentence
            firsts.append(len(words))
        offsets = np.zeros((2, len(words)), np.int64) if text is None else word_offsets(words, text)
        return cls(words, offsets[0], offsets[1], np.array(firsts, np.int64))

    @classmethod
    def joined(cls, pieces: Iterable[tuple[str, Segments]]) -> Segments:
        """Join the segments of consecutive pieces of one text."""
        words: list[str] = []
        starts, ends, firsts = ([np.zeros(n, np.int64)] for n in (0, 0, 1))
        offset = 0
        for text, piece in pieces:
            starts.append(piece.starts + offset)
            ends.append(piece.ends + offset)
            firsts.append(piece.sentence_starts[1:] + len(words))
            words += piece.words
            offset += len(text)
        return cls(words, *map(np.concatenate, (starts, ends, firsts)))

    def compact(self) -> Segments:
        """Drop the sentences that have no words."""
        firsts = self.sentence_starts
        return self._replace(sentence_starts=firsts[np.diff(firsts, prepend=-1) > 0])


def locate(words: Sequence[str], text: str) -> list[tuple[int, int]]:
    """Return the (start, end) of words that follow each other in `text`."""
    starts, ends = word_offsets(list(words), text)
    return list(zip(starts.tolist(), ends.tolist(), strict=True))
