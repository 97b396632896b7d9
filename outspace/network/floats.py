"""A network in floating point, as it is while it learns. docs/network.md describes the layers."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from outspace._core.scoring import add_rows
from outspace.network.layers import LABEL_LAYERS
from outspace.network.vocabulary import Floats, Keys, Vocabulary

Places = NDArray[np.int32]

WORD_UNITS, INNER_UNITS, JUDGE_UNITS = 64, 128, 128
WINDOW = 5
DOUBT = 4.0  # nats; the judge learns where the best label leads by less


class Batch(NamedTuple):
    """Some sites, and the word types that they see."""

    views: Places  # [types, views] rows, or -1
    vectors: Places  # [types] or -1
    windows: Places  # [sites, WINDOW] types
    neighbours: Places  # [sites, judged offsets] sites; beyond a sentence's ends, their number
    labels: NDArray[np.int16]  # [sites, few]
    shares: Floats
    kept: Floats | None = None  # [sites, hidden units] factors, for dropout


class Activity(NamedTuple):
    """What each layer gives for a Batch."""

    summed: Floats  # [types, WORD_UNITS]
    inner: Floats
    words: Floats
    terms: Floats  # [types, WINDOW * hidden units]
    hidden: Floats  # [sites + 1, hidden units]; the last is all 0
    scores: Floats
    doubtful: Places  # sites
    gathered: Floats  # [doubtful, judged offsets * hidden units]
    judge: Floats
    judged: Floats  # [doubtful, labels] the scores with the verdict


class Gradients(NamedTuple):
    loss: float
    dense: dict[str, Floats]  # as in FloatNetwork.dense
    touched: Places  # rows
    rows: Floats


@dataclass
class FloatNetwork:
    keys: Keys
    rows: Floats
    vectors: Floats  # fixed, of the first keys
    # Each layer's weights [inputs, outputs] and its "bias"; and the vectors' "projection".
    dense: dict[str, Floats]
    judged: tuple[int, ...]

    @classmethod
    def new(
        cls,
        vocabulary: Vocabulary,
        n_labels: int,
        n_hidden: int,
        judged: tuple[int, ...],
        rng: np.random.Generator,
    ) -> FloatNetwork:
        keys, vectors = vocabulary
        shapes = {
            "inner": (WORD_UNITS, INNER_UNITS, 1.0),
            "outer": (INNER_UNITS, WORD_UNITS, 0.5),
            "spread": (WORD_UNITS, WINDOW * n_hidden, 0.6),
            "judge": (len(judged) * n_hidden, JUDGE_UNITS, 1.0),
        }
        dense = {"projection": rng.normal(0, 0.3, (vectors.shape[1], WORD_UNITS))}
        for name, (n_in, n_out, gain) in shapes.items():
            dense[name] = rng.normal(0, gain / n_in**0.5, (n_in, n_out))
            dense[f"{name} bias"] = np.zeros(n_out)
        # A row starts at 0, so that one which is hardly trained adds no noise.
        rows = np.zeros((len(keys), WORD_UNITS), np.float32)
        single = {name: each.astype(np.float32) for name, each in dense.items()}
        return cls(keys, rows, vectors, single, judged).for_labels(n_labels)

    @property
    def n_hidden(self) -> int:
        return int(self.dense["spread"].shape[1]) // WINDOW

    def for_labels(self, n_labels: int) -> FloatNetwork:
        """With blank layers of scores; the others are shared."""
        dense = dict(self.dense)
        widths = (self.rows.shape[1], self.n_hidden, self.dense["judge"].shape[1])
        for name, n_in in zip(LABEL_LAYERS, widths, strict=True):
            dense[name] = np.zeros((n_in, n_labels), np.float32)
            dense[f"{name} bias"] = np.zeros(n_labels, np.float32)
        return replace(self, dense=dense)

    def forward(self, batch: Batch) -> Activity:
        n_sites, n_types = len(batch.windows), len(batch.views)
        summed = _summed(self.rows, *_entries(batch.views), n_types)
        with_vector = np.flatnonzero(batch.vectors >= 0)
        summed[with_vector] += self.vectors[batch.vectors[with_vector]] @ self.dense["projection"]
        inner = _rectified(self._apply("inner", summed))
        words = self._apply("outer", inner) + summed
        terms = self._apply("spread", words)
        each_term = terms.reshape(-1, self.n_hidden)
        hidden = _rectified(_summed(each_term, *_entries(_terms_of(batch)), n_sites + 1))
        if batch.kept is not None:
            hidden[:-1] *= batch.kept
        scores = self._apply("output", hidden[:-1])
        scores += self._apply("own", words)[batch.windows[:, WINDOW // 2]]
        near = scores > scores.max(axis=1, keepdims=True) - DOUBT
        doubtful = np.flatnonzero(np.count_nonzero(near, axis=1) > 1).astype(np.int32)
        gathered = hidden[batch.neighbours[doubtful]].reshape(-1, len(self.dense["judge"]))
        judge = _rectified(self._apply("judge", gathered))
        judged = self._apply("verdict", judge) + scores[doubtful]
        return Activity(
            summed, inner, words, terms, hidden, scores, doubtful, gathered, judge, judged
        )

    def gradients(self, batch: Batch) -> Gradients:
        """Of the cross-entropy of the scores, plus that of the judged scores where in doubt."""
        seen, dense = self.forward(batch), {}
        n_types, doubtful = len(batch.views), seen.doubtful

        def back(name: str, inputs: Floats, slope: Floats) -> Floats:
            dense[name], dense[f"{name} bias"] = inputs.T @ slope, slope.sum(axis=0)
            return slope @ self.dense[name].T

        loss, d_scores = _cross_entropy(seen.scores, batch.labels, batch.shares)
        more, d_judged = _cross_entropy(seen.judged, batch.labels[doubtful], batch.shares[doubtful])
        d_scores[doubtful] += d_judged
        d_judge = back("verdict", seen.judge, d_judged) * (seen.judge > 0)
        d_gathered = back("judge", seen.gathered, d_judge).reshape(-1, self.n_hidden)
        places = batch.neighbours[doubtful].ravel()
        d_hidden = _summed(d_gathered, places, _numbered(places), len(seen.hidden))[:-1]
        d_hidden += back("output", seen.hidden[:-1], d_scores)
        d_hidden *= seen.hidden[:-1] > 0
        if batch.kept is not None:
            d_hidden *= batch.kept
        sites, terms = _entries(_terms_of(batch))
        d_terms = _summed(d_hidden, terms, sites, n_types * WINDOW).reshape(n_types, -1)
        d_words = back("spread", seen.words, d_terms)
        centres = batch.windows[:, WINDOW // 2].copy()
        add_rows(d_words, centres, back("own", seen.words[centres], d_scores), _numbered(centres))
        d_inner = back("outer", seen.inner, d_words) * (seen.inner > 0)
        d_summed = back("inner", seen.summed, d_inner) + d_words
        with_vector = np.flatnonzero(batch.vectors >= 0)
        dense["projection"] = self.vectors[batch.vectors[with_vector]].T @ d_summed[with_vector]
        types, rows = _entries(batch.views)
        touched, which = np.unique(rows, return_inverse=True)
        d_rows = _summed(d_summed, which.astype(np.int32), types, len(touched))
        return Gradients(loss + more, dense, touched, d_rows)

    def _apply(self, name: str, inputs: Floats) -> Floats:
        outputs = inputs @ self.dense[name]
        outputs += self.dense[f"{name} bias"]
        return outputs


def _terms_of(batch: Batch) -> Places:
    return np.asarray(batch.windows * WINDOW + np.arange(WINDOW, dtype=np.int32))


def _entries(table: Places) -> tuple[Places, Places]:
    """The row of each entry that is not -1, and the entry."""
    present = np.flatnonzero(table >= 0).astype(np.int32)
    return present // table.shape[1], table.ravel()[present]


def _numbered(places: Places) -> Places:
    return np.arange(len(places), dtype=np.int32)


def _summed(rows: Floats, places: Places, sources: Places, n_places: int) -> Floats:
    totals = np.zeros((n_places, rows.shape[1]), np.float32)
    add_rows(totals, places, rows, sources)
    return totals


def _rectified(sums: Floats) -> Floats:
    return np.maximum(sums, 0, out=sums)


def _cross_entropy(
    scores: Floats, labels: NDArray[np.int16], shares: Floats
) -> tuple[float, Floats]:
    """Summed over the sites, with its gradient."""
    shifted = scores - scores.max(axis=1, keepdims=True)
    slope = np.exp(shifted.clip(min=-40))  # Still smaller numbers slow a processor down.
    totals = slope.sum(axis=1, keepdims=True)
    loss = (shares * (np.log(totals) - np.take_along_axis(shifted, labels, axis=1))).sum()
    slope *= shares.sum(axis=1, keepdims=True) / totals
    sites = np.arange(len(scores))
    for column, share in zip(labels.T, shares.T, strict=True):
        slope[sites, column] -= share
    return float(loss), slope
