"""Make minibatches, with random recasing and feature dropout."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from outspace._core.scoring import BOUNDARY_KEYS, has_long_number, word_keys
from outspace.network.affine import Places
from outspace.network.floats import Batch, FloatNetwork
from outspace.network.text import Numbers, Targets, Text, ranges
from outspace.network.trunk import WINDOW
from outspace.network.vocabulary import FORM, WRITTEN, rows_of

_LONGEST = 256  # A longer sentence is learned in pieces.
# How sentences are recased, and how often: people type in all these ways.
_CASES = (
    (str, 0.82),
    (str.lower, 0.11),
    (str.upper, 0.03),
    (lambda word: word[:1].upper() + word[1:], 0.02),
    (lambda word: word[:1].upper() + word[1:] if len(word) > 3 else word, 0.02),
)
# A word used this often has only its vector half the time, as if the text had lacked it.
_USES_TO_TRUST = 8
_UNKNOWN_SHARE = 0.3  # of those times, it has not even that
_LEAST_DROPOUT = 0.04  # of any row
_CLEAR_USES, _CLEAR_SHARE = 30, 0.996  # that make a word sure


class Batcher:
    def __init__(self, network: FloatNetwork, text: Text, targets: Targets) -> None:
        self._text, self._targets = text, targets
        self._offsets, self._n_hidden = np.array(network.offsets, np.int32), network.n_hidden
        numbers: dict[str, int] = {}
        # [cases, words] Types are numbered after the two that lie outside a sentence.
        self._types = len(BOUNDARY_KEYS) + np.array(
            [[numbers.setdefault(case(w), len(numbers)) for w in text.words] for case, _ in _CASES],
            np.int32,
        )
        keys = np.pad(word_keys(list(numbers)), ((len(BOUNDARY_KEYS), 0), (0, 0)))
        keys[: len(BOUNDARY_KEYS), FORM] = BOUNDARY_KEYS
        self._written = keys[:, WRITTEN].copy()
        self._views = rows_of(network.keys, keys[:, :WRITTEN])
        self._views[: len(BOUNDARY_KEYS), FORM + 1 :] = -1
        forms = self._views[:, FORM]
        self._vectors = np.where(forms < len(network.vectors), forms, -1)
        uses = np.bincount(text.tokens, minlength=len(text.words))
        of_rows = np.bincount(forms[self._types[0]] + 1, uses, minlength=len(network.keys) + 1)
        rarity = _USES_TO_TRUST / (_USES_TO_TRUST + of_rows[forms + 1])
        self._vector_dropout = rarity * _UNKNOWN_SHARE
        self._form_dropout = np.where(self._vectors >= 0, rarity, self._vector_dropout)

    def epoch(
        self, sentences: Numbers, batch_sites: int, dropout: float, rng: np.random.Generator
    ) -> Iterator[Batch]:
        firsts, ends = self._text.pieces(_LONGEST, sentences)
        order = rng.permutation(len(firsts))
        cases = rng.choice(len(_CASES), len(order), p=[share for _, share in _CASES])
        filled = (ends - firsts)[order].cumsum() // batch_sites
        for group in np.split(order, np.flatnonzero(np.diff(filled)) + 1):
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
        keys, places = np.unique(self._written[self._types[:, common]], return_inverse=True)
        totals = np.zeros((len(keys), n_labels))
        for spelt, (_, share) in zip(places.reshape(len(_CASES), -1), _CASES, strict=True):
            np.add.at(totals, spelt, share * counts.reshape(-1, n_labels))
        uses = totals.sum(axis=1)
        is_sure = (uses >= _CLEAR_USES) & (totals.max(axis=1) >= _CLEAR_SHARE * uses)
        return keys[is_sure], totals[is_sure].argmax(axis=1).astype(np.uint16)

    def _batch(self, firsts: Numbers, ends: Numbers, cases: Numbers) -> tuple[Batch, Places]:
        sites, lengths = ranges(firsts, ends), ends - firsts
        n_before = (sites - firsts.repeat(lengths))[:, None]
        n_after = (ends.repeat(lengths) - sites - 1)[:, None]
        tokens = self._types[cases.repeat(lengths), self._text.tokens[sites]]
        types, places = np.unique(np.append((0, 1), tokens), return_inverse=True)
        here, offsets = np.arange(len(sites))[:, None], np.arange(WINDOW) - WINDOW // 2
        windows = places[2:].take(here + offsets, mode="clip").astype(np.int32)
        windows[offsets < -n_before], windows[offsets > n_after] = 0, 1
        neighbours = (here + self._offsets).astype(np.int32)
        neighbours[(self._offsets < -n_before) | (self._offsets > n_after)] = len(sites)
        labels, probabilities = self._targets.labels[sites], self._targets.probabilities[sites]
        views, vectors = self._views[types], self._vectors[types]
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
        if not dropout:
            return batch
        kept = rng.random((len(batch.windows), self._n_hidden), np.float32) >= dropout
        return batch._replace(kept=kept.astype(np.float32) / (1 - dropout))
