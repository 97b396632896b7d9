"""Make minibatches, with random recasing and feature dropout."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from outspace.network.floats import Batch
from outspace.network.text import Numbers, Targets, Text, ranges
from outspace.network.trunk import Parameters
from outspace.network.words import CASES, WordTypes, in_batches

_LONGEST = 256  # A longer sentence is learned in pieces.
# A word used this often has only its vector half the time, as if the text had lacked it.
_USES_TO_TRUST = 8
_UNKNOWN_SHARE = 0.3  # of those times, it has not even that
_LEAST_DROPOUT = 0.04  # of any row


class Batcher:
    def __init__(self, network: Parameters, text: Text, targets: Targets) -> None:
        self._text, self._targets, self.types = text, targets, WordTypes(network, text)
        rarity = _USES_TO_TRUST / (_USES_TO_TRUST + self.types.uses)
        self._vector_dropout = rarity * _UNKNOWN_SHARE
        self._form_dropout = np.where(self.types.vectors >= 0, rarity, self._vector_dropout)

    def epoch(
        self, sentences: Numbers, batch_sites: int, dropout: float, rng: np.random.Generator
    ) -> Iterator[Batch]:
        firsts, ends = self._text.pieces(_LONGEST, sentences)
        cases = rng.choice(len(CASES), len(firsts), p=[share for _, share in CASES])
        rates = _LEAST_DROPOUT + dropout / 2, self._form_dropout, self._vector_dropout
        for group in in_batches(ends - firsts, batch_sites, rng):
            sites, lengths = ranges(firsts[group], ends[group]), ends[group] - firsts[group]
            tokens = self.types.of_words[cases[group].repeat(lengths), self._text.tokens[sites]]
            words = self.types.with_dropout(tokens, lengths, *rates, rng)
            yield Batch(words, self._targets.take(sites))
