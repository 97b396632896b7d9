"""Make minibatches, with random recasing and feature dropout."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from outspace._core.scoring import BOUNDARY_KEYS, FEWEST_VIEWS, has_long_number
from outspace.network.affine import Dropout, Places
from outspace.network.floats import Batch, FloatNetwork
from outspace.network.text import Numbers, Targets, Text, ranges
from outspace.network.vocabulary import FORM
from outspace.network.words import CASES, WordTypes, in_batches, sites_at, windows_of

_LONGEST = 256  # A longer sentence is learned in pieces.
# A word used this often has only its vector half the time, as if the text had lacked it.
_USES_TO_TRUST = 8
_UNKNOWN_SHARE = 0.3  # of those times, it has not even that
_LEAST_DROPOUT = 0.04  # of any row
_CLEAR_USES, _CLEAR_SHARE = 30, 0.996  # that make a word sure


class Batcher:
    def __init__(self, network: FloatNetwork, text: Text, targets: Targets) -> None:
        self._text, self._targets = text, targets
        self._offsets, self._n_hidden = np.array(network.offsets), network.n_hidden
        self._types = WordTypes(network, text, FEWEST_VIEWS)
        rarity = _USES_TO_TRUST / (_USES_TO_TRUST + self._types.uses)
        self._vector_dropout = rarity * _UNKNOWN_SHARE
        self._form_dropout = np.where(self._types.vectors >= 0, rarity, self._vector_dropout)

    def epoch(
        self, sentences: Numbers, batch_sites: int, dropout: float, rng: np.random.Generator
    ) -> Iterator[Batch]:
        firsts, ends = self._text.pieces(_LONGEST, sentences)
        cases = rng.choice(len(CASES), len(firsts), p=[share for _, share in CASES])
        for group in in_batches(ends - firsts, batch_sites, rng):
            yield self._with_dropout(
                *self._batch(firsts[group], ends[group], cases[group]), dropout, rng
            )

    def sure_words(self, sentences: Numbers) -> tuple[NDArray[np.uint32], NDArray[np.uint16]]:
        """Return the keys of the words that nearly always have one label, and that label.

        What recasing would spell alike counts too, as far as the network meets it.
        """
        n_words, n_labels = len(self._text.words), int(self._targets.labels.max()) + 1
        sites = self._text.sites(np.unique(sentences))
        is_common = np.bincount(self._text.tokens[sites], minlength=n_words) >= _CLEAR_USES // 10
        is_common &= [not has_long_number(word) for word in self._text.words]  # They are private.
        common, sites = np.flatnonzero(is_common), sites[is_common[self._text.tokens[sites]]]
        cells = (is_common.cumsum() - 1)[self._text.tokens[sites]] * n_labels
        cells += self._targets.labels[sites, 0]
        counts = np.bincount(
            cells, self._targets.probabilities[sites, 0] > 0, len(common) * n_labels
        )
        keys, places = np.unique(
            self._types.written[self._types.of_words[:, common]], return_inverse=True
        )
        totals = np.zeros((len(keys), n_labels))
        for spelt, (_, share) in zip(places.reshape(len(CASES), -1), CASES, strict=True):
            np.add.at(totals, spelt, share * counts.reshape(-1, n_labels))
        uses = totals.sum(axis=1)
        is_sure = (uses >= _CLEAR_USES) & (totals.max(axis=1) >= _CLEAR_SHARE * uses)
        return keys[is_sure], totals[is_sure].argmax(axis=1).astype(np.uint16)

    def _batch(self, firsts: Numbers, ends: Numbers, cases: Numbers) -> tuple[Batch, Places]:
        sites, lengths = ranges(firsts, ends), ends - firsts
        tokens = self._types.of_words[cases.repeat(lengths), self._text.tokens[sites]]
        types, windows = windows_of(tokens, lengths)
        near, is_before, is_after = sites_at(self._offsets, lengths)
        neighbours = np.where(is_before | is_after, len(sites), near).astype(np.int32)
        labels, probabilities = self._targets.labels[sites], self._targets.probabilities[sites]
        views, vectors = self._types.views[types], self._types.vectors[types]
        return Batch(
            views, vectors, windows, neighbours, labels, probabilities.astype(np.float32)
        ), types

    def _with_dropout(
        self, batch: Batch, types: Places, dropout: float, rng: np.random.Generator
    ) -> Batch:
        draws = rng.random(batch.views.shape, np.float32)
        draws[: len(BOUNDARY_KEYS)] = 1
        batch.views[draws < _LEAST_DROPOUT + dropout / 2] = -1
        batch.views[draws[:, FORM] < self._form_dropout[types], FORM] = -1
        batch.vectors[draws[:, FORM] < self._vector_dropout[types]] = -1
        kept = Dropout(dropout, rng).factors((len(batch.windows), self._n_hidden))
        return batch._replace(kept=kept if dropout else None)
