"""The heads for tags and for arcs, in floating point; see docs/parser.md."""

from __future__ import annotations

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from outspace._core.parsing import distance_buckets
from outspace.network.affine import (
    SCORES,
    Affine,
    Dropout,
    Gradients,
    Kept,
    Layers,
    Places,
    Scale,
    Weights,
    quantized,
    rectified,
    summed,
)
from outspace.network.head import cross_entropy
from outspace.network.text import Numbers, Targets
from outspace.network.vocabulary import Floats

QUERY_UNITS, LINK_UNITS = 64, 64
_N_DISTANCES = 24
_BUCKETS = np.array(distance_buckets(), np.int32)
_TAG_WEIGHT = 0.5  # in the loss, beside 1 for heads and for relations
_QUERY_SCALE = QUERY_UNITS**-0.5
_IMPOSSIBLE = -1e4
# Where a word's query, key, distances' scores and two terms lie in its projection.
_CUTS = np.cumsum([QUERY_UNITS, QUERY_UNITS, _N_DISTANCES, LINK_UNITS])


class TagSet(NamedTuple):
    """Fine tags in the order of their coarse tags. Each one's weights are the sum of its parts'."""

    firsts: Numbers  # [coarse tags + 1]
    owners: Places  # a fine tag for each of `parts`
    parts: Places  # such as Case=Gen, which many tags share


class TagLayer:
    """Scores the coarse tags, and then only those fine tags that go with a given coarse one."""

    def __init__(self, weights: Weights, tags: TagSet, units: Floats) -> None:
        self._tags, self._units, self._n_parts = tags, units, len(weights["tag parts"])
        self._coarse, self._bias = Affine(weights, "coarse", units), weights["fine bias"]
        self._fine = summed(weights["tag parts"], tags.owners, len(self._bias), tags.parts)

    @staticmethod
    def new(n_units: int, tags: TagSet, rng: np.random.Generator) -> Weights:
        return {
            **Affine.new("coarse", n_units, len(tags.firsts) - 1, 0, rng),
            "tag parts": np.zeros((tags.parts.max() + 1, n_units), np.float32),
            "fine bias": np.zeros(tags.firsts[-1], np.float32),
        }

    def best_coarse(self) -> Numbers:
        return np.asarray(self._coarse.output.argmax(axis=1))

    def backward(self, coarse: Targets, fine: Places, gradients: Gradients) -> Floats:
        """Add the loss of the tags that are known, and return the units' gradient."""
        d_coarse = cross_entropy(self._coarse.output, coarse, gradients, _TAG_WEIGHT)
        d_units = self._coarse.backward(d_coarse, gradients)
        d_fine, d_bias = np.zeros_like(self._fine), np.zeros_like(self._bias)
        for first, end in pairwise(self._tags.firsts.tolist()):
            if end - first > 1 and len(sites := np.flatnonzero((first <= fine) & (fine < end))):
                units, rows = self._units[sites], self._fine[first:end]
                scores = units @ rows.T + self._bias[first:end]
                targets = Targets.certain(fine[sites] - first)
                slope = cross_entropy(scores, targets, gradients, _TAG_WEIGHT)
                d_fine[first:end], d_bias[first:end] = slope.T @ units, slope.sum(axis=0)
                d_units[sites] += slope @ rows
        d_parts = summed(d_fine, self._tags.parts, self._n_parts, self._tags.owners)
        gradients.dense |= {"tag parts": d_parts, "fine bias": d_bias}
        return d_units

    def quantize(self, units: Scale) -> Layers:
        fine = quantized(self._fine.T, self._bias, units, SCORES)
        return self._coarse.quantize(units, SCORES) | {"fine": fine}


class ArcLayer:
    """Scores each word of a sentence as each word's head. A word that picks itself is the root."""

    def __init__(self, weights: Weights, hidden: Floats, starts: Numbers) -> None:
        self._weights, self._project = weights, Affine(weights, "project", hidden)
        queries, self._keys, distances, *self._terms = np.split(self._project.output, _CUTS, axis=1)
        self._queries, self._sentences = queries * _QUERY_SCALE, list(pairwise(starts.tolist()))
        lengths, self._sites = np.diff(starts), np.arange(len(hidden), dtype=np.int32)
        self._firsts = starts[:-1].repeat(lengths).astype(np.int32)
        # [sites, the longest sentence] by the head's place in its sentence
        self.scores = np.full((len(hidden), lengths.max()), _IMPOSSIBLE, np.float32)
        for first, end in self._sentences:
            self.scores[first:end, : end - first] = (
                self._queries[first:end] @ self._keys[first:end].T
            )
        offsets = np.arange(lengths.max(), dtype=np.int32) - (self._sites - self._firsts)[:, None]
        self._cells = _bucket(offsets) + _N_DISTANCES * self._sites[:, None]
        self.scores += distances.take(self._cells)

    @staticmethod
    def new(n_hidden: int, n_relations: int, rng: np.random.Generator) -> Weights:
        return {
            **Affine.new("project", n_hidden, _CUTS[-1] + LINK_UNITS, 0.6, rng),
            **Affine.new("relations", LINK_UNITS, n_relations - 1, 0.3, rng),
            "distances": np.zeros((_N_DISTANCES, LINK_UNITS), np.float32),
        }

    def best_heads(self) -> Places:
        return np.asarray(self._firsts + self.scores.argmax(axis=1), np.int32)

    def relations(self, heads: Places, kept: Kept | int = 1) -> tuple[Floats, Affine]:
        """Return these arcs' hidden units, and their scores of all relations but the root's."""
        as_dependant, as_head = self._terms
        distance = self._weights["distances"][_bucket(heads - self._sites)]
        hidden = rectified(as_dependant + as_head[heads] + distance) * kept
        return hidden, Affine(self._weights, "relations", hidden)

    def backward(
        self, offsets: Targets, relations: Targets, dropout: Dropout, gradients: Gradients
    ) -> Floats:
        """Add the loss of the known arcs, and return the input's gradient.

        The `relations` go with the first of the `offsets` to a word's head.
        """
        d_projected = np.empty_like(self._project.output)
        d_queries, d_keys, d_distances, d_dependant, d_head = np.split(d_projected, _CUTS, axis=1)
        heads = self._sites[:, None] + np.where(offsets.probabilities > 0, offsets.labels, 0)
        places = offsets._replace(labels=heads - self._firsts[:, None])
        slope = cross_entropy(self.scores, places, gradients)
        for first, end in self._sentences:
            block = slope[first:end, : end - first]
            d_queries[first:end] = block @ self._keys[first:end]
            d_keys[first:end] = block.T @ self._queries[first:end]
        d_queries *= _QUERY_SCALE
        totals = np.bincount(self._cells.ravel(), slope.ravel(), d_distances.size)
        d_distances[:] = totals.reshape(d_distances.shape)

        heads, kept = heads[:, 0].copy(), dropout.factors(d_head.shape)
        hidden, layer = self.relations(heads, kept)
        labels, probabilities = relations  # The root's, which is 0, has no score.
        others = Targets(np.maximum(labels - 1, 0), probabilities * (labels > 0))
        slope = cross_entropy(layer.output, others, gradients)
        d_dependant[:] = d_hidden = layer.backward(slope, gradients) * (hidden > 0) * kept
        d_head[:] = summed(d_hidden, heads, len(heads))
        gradients.dense["distances"] = summed(d_hidden, _bucket(heads - self._sites), _N_DISTANCES)
        return self._project.backward(d_projected, gradients)

    def quantize(self, hidden: Scale) -> tuple[Layers, int, NDArray[np.int16]]:
        """Return the layers, the factor of query · key, and the terms of the distances."""
        # Every unit's product must have the same step. The keys get seven bits, as weights do.
        query = Scale.fitting(self._queries, signed=True).steps
        product = np.max(query * 2 * Scale.fitting(self._keys, signed=True).steps)
        factor = int(np.ceil(product / SCORES.steps * (1 << 16)))
        key = factor / (1 << 16) * SCORES.steps / query
        units, relations = self.relations(self.best_heads())
        link = Scale.fitting(units)
        scores = np.full(_N_DISTANCES, SCORES.steps)
        steps = np.hstack([query / _QUERY_SCALE, key, scores, link.steps, link.steps])
        layers = self._project.quantize(hidden, Scale(steps)) | relations.quantize(link, SCORES)
        return layers, factor, np.rint(self._weights["distances"] / link.steps).astype(np.int16)


def _bucket(offsets: Places) -> Places:
    return _BUCKETS.take(offsets + len(_BUCKETS) // 2, mode="clip")
