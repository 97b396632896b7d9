"""Hold a training text compactly, as word numbers, with the labels to learn for it."""

from __future__ import annotations

from array import array
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import count
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Numbers = NDArray[np.int64]  # of sentences, or of sites
Flags = NDArray[np.bool_]
_ALL = slice(None)


class Text(NamedTuple):
    words: list[str]  # each once
    tokens: NDArray[np.int32]  # into words
    starts: Numbers  # [sentences + 1] into tokens

    @classmethod
    def of(cls, sentences: Iterable[Sequence[str]]) -> Text:
        numbers: dict[str, int] = defaultdict(count().__next__)
        tokens, starts = array("i"), array("q", [0])
        for sentence in sentences:
            tokens.extend(map(numbers.__getitem__, sentence))
            starts.append(len(tokens))
        words = list(map(str.__str__, numbers))  # The core takes no subclass, such as NumPy's.
        return cls(words, np.array(tokens, np.int32), np.array(starts, np.int64))

    @property
    def lengths(self) -> Numbers:
        return np.diff(self.starts)

    def cut(self, longest: int) -> Text:
        """Return the text with any longer sentence in pieces."""
        return self._replace(starts=np.append(self.pieces(longest)[0], len(self.tokens)))

    def pieces(self, longest: int, numbers: Numbers | slice = _ALL) -> tuple[Numbers, Numbers]:
        """Where the pieces of these sentences start and end. An empty one has none."""
        starts, ends = self.starts[:-1][numbers], self.starts[1:][numbers]
        counts = -((starts - ends) // longest)
        firsts = starts.repeat(counts) + longest * ranges(np.zeros_like(counts), counts)
        return firsts, np.minimum(firsts + longest, ends.repeat(counts))

    def sentences(self, numbers: Iterable[int]) -> list[list[str]]:
        spell, starts = self.words.__getitem__, self.starts
        return [list(map(spell, self.tokens[starts[n] : starts[n + 1]].tolist())) for n in numbers]

    def take(self, numbers: Numbers) -> Text:
        """Return these sentences, which may repeat."""
        starts = np.append(0, self.lengths[numbers].cumsum())
        return Text(self.words, self.tokens[self.sites(numbers)], starts)

    def sites(self, numbers: Numbers) -> Numbers:
        """Where the tokens of these sentences are."""
        return ranges(self.starts[numbers], self.starts[numbers + 1])


class Targets(NamedTuple):
    """Probabilities of a few labels for each token of a Text; all 0 where nothing is known."""

    labels: NDArray[np.signedinteger]  # [tokens, few]
    probabilities: NDArray[np.float16]

    @classmethod
    def certain(cls, numbers: NDArray[np.int32], width: int = 1) -> Targets:
        """From one label for each token, which is negative if unknown."""
        shape = len(numbers), width
        targets = cls(np.zeros(shape, np.int16), np.zeros(shape, np.float16))
        targets.labels[:, 0], targets.probabilities[:, 0] = np.maximum(numbers, 0), numbers >= 0
        return targets

    @classmethod
    def joined(cls, parts: Iterable[Targets]) -> Targets:
        """Put the tokens of several parts, which are equally wide, in a row."""
        return cls(*(np.concatenate(column) for column in zip(*parts, strict=True)))

    def best(self) -> NDArray[np.int32]:
        """Return each token's first label, or -1 where nothing is known."""
        return np.where(self.probabilities[:, 0] > 0, self.labels[:, 0], -1).astype(np.int32)

    def take(self, tokens: Numbers) -> Targets:
        return Targets(self.labels[tokens], self.probabilities[tokens])


def sites_at(offsets: Numbers, lengths: Numbers) -> tuple[Numbers, Flags, Flags]:
    """Return the sites [sites, offsets], and whether each lies before its sentence or after it."""
    ends = lengths.cumsum()
    sites = np.arange(lengths.sum())[:, None] + offsets
    return (
        sites,
        sites < (ends - lengths).repeat(lengths)[:, None],
        sites >= ends.repeat(lengths)[:, None],
    )


def ranges(starts: Numbers, ends: Numbers) -> Numbers:
    """Join the ranges from each start up to its end.

    >>> ranges(np.array([5, 0]), np.array([8, 2])).tolist()
    [5, 6, 7, 0, 1]
    """
    lengths = ends - starts
    joined: Numbers = np.repeat(ends - lengths.cumsum(), lengths) + np.arange(lengths.sum())
    return joined
