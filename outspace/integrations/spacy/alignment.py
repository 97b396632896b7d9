"""Carry a Document's sentences and tree over to the tokens of a spaCy Doc of the same text.

A word belongs to the token in which it starts. A token with several words, such as French "du",
stands for the one nearest the root, which keeps the tree a tree. A token with none is whitespace or
the rest of a word, and hangs from a neighbour.
"""

from __future__ import annotations

from bisect import bisect_left
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray
from spacy.tokens import Doc

if TYPE_CHECKING:
    from outspace.tokenization.segments import Segments


class Alignment:
    """`segments` are the model's, with sentences that the doc's tokens and boundaries allow."""

    def __init__(self, doc: Doc, segments: Segments) -> None:
        columns = doc.to_array(["IDX", "LENGTH", "SENT_START"]).astype(np.int64).T
        self._starts, lengths, marks = columns  # A mark is 1 for a start, -1 for none, 0 if open.
        owners = (self._starts + lengths).searchsorted(segments.starts, "right")
        self._owners: list[int] = owners.tolist()
        self._given = np.cumsum(marks == 1)  # for each token, the number of its given sentence

        opens = np.zeros(len(owners) + 1, bool)
        opens[segments.sentence_starts] = True
        opens[1:-1] &= (np.diff(owners) > 0) & (marks[owners[1:]] == 0)
        opens[1:-1] |= np.diff(self._given[owners]) > 0
        self.segments = segments._replace(sentence_starts=np.flatnonzero(opens))

    def words(self, heads: list[int] | None) -> list[int | None]:
        """Return the word that each token stands for, if any. A root's head is -1."""
        chosen: list[int | None] = [None] * len(self._starts)
        for word, token in enumerate(self._owners):
            rival = chosen[token]
            if rival is None or (heads and _depth(heads, word) < _depth(heads, rival)):
                chosen[token] = word
        return chosen

    def arc(
        self, token: int, word: int | None, heads: list[int], relations: list[str]
    ) -> tuple[int, str]:
        """Return the head and relation of a token that stands for this word."""
        if word is not None:
            head = heads[word]
            return (token, "ROOT") if head < 0 else (self._owners[head], relations[word])
        if not self._owners:
            return 0, "dep" if token else "ROOT"
        after = bisect_left(self._owners, token)
        if after and self._starts[token] < self.segments.ends[after - 1]:
            return self._owners[after - 1], "goeswith"
        neighbours = self._owners[max(after - 1, 0) : after + 1]
        return neighbours[-1 if self._given[neighbours[0]] < self._given[token] else 0], "dep"

    def sentence_marks(self) -> NDArray[np.int64]:
        """Return 1 for each token that starts a sentence, and -1 for the others."""
        marks = np.where(np.diff(self._given, prepend=-1) > 0, 1, -1)
        for word in self.segments.sentence_starts[1:-1].tolist():
            before, token = self._owners[word - 1 : word + 1]
            if self._given[before] == self._given[token]:
                marks[token] = 1
        return marks


def _depth(heads: list[int], word: int) -> int:
    depth = 0
    while (word := heads[word]) >= 0:
        depth += 1
    return depth
