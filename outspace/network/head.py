"""The head that scores one set of labels, in floating point."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from outspace._core.scoring import STEPS_PER_NAT
from outspace.network.affine import (
    RECTIFIED,
    SCORES,
    SIGNED,
    Affine,
    Gradients,
    Layers,
    Scale,
    Weights,
    rectified,
    summed,
)
from outspace.network.layers import LABEL_LAYERS, LabelHead
from outspace.network.text import Numbers, Targets, sites_at
from outspace.network.trunk import WORD_UNITS
from outspace.network.vocabulary import Floats, Keys

_REFINER_UNITS, _LARGEST_NORM = 128, 50  # of the weights of one
_DOUBT = 4.0  # nats; the refiner learns where the best label leads by less
_DOUBT_IN_USE = 3 * STEPS_PER_NAT  # and it is asked where that leads by less than this


class SureWords(NamedTuple):
    """The words that nearly always have one label."""

    keys: Keys
    labels: NDArray[np.uint16]


class LabelLayer:
    """Scores from a site's hidden units and its word, which a refiner corrects where in doubt."""

    def __init__(
        self,
        weights: Weights,
        hidden: Floats,
        words: Floats,
        offsets: tuple[int, ...],
        starts: Numbers,
    ) -> None:
        """`words` has a row for each site. The refiner reads the sites at these `offsets`."""
        self._offsets = offsets
        self._output, self._own = Affine(weights, "output", hidden), Affine(weights, "own", words)
        self.scores = self._output.output + self._own.output
        near = self.scores > self.scores.max(axis=1, keepdims=True) - _DOUBT
        self.doubtful = np.flatnonzero(np.count_nonzero(near, axis=1) > 1)
        sites, is_before, is_after = sites_at(np.array(offsets), np.diff(starts))
        neighbours = np.where(is_before | is_after, len(hidden), sites).astype(np.int32)
        self._neighbours = neighbours[self.doubtful].ravel()
        gathered = np.vstack([hidden, np.zeros_like(hidden[:1])])[self._neighbours]
        self._refiner = Affine(weights, "refiner", gathered.reshape(-1, len(weights["refiner"])))
        self._correction = Affine(weights, "correction", rectified(self._refiner.output))

    @staticmethod
    def new(
        n_hidden: int, offsets: tuple[int, ...], n_labels: int, rng: np.random.Generator
    ) -> Weights:
        refiner = Affine.new("refiner", len(offsets) * n_hidden, _REFINER_UNITS, 1.0, rng)
        return refiner | LabelLayer.blank(n_hidden, n_labels)

    @staticmethod
    def blank(n_hidden: int, n_labels: int) -> Weights:
        """Return the layers that have an output for each label."""
        weights: Weights = {}
        for name, n_in in zip(LABEL_LAYERS, (WORD_UNITS, n_hidden, _REFINER_UNITS), strict=True):
            weights[name] = np.zeros((n_in, n_labels), np.float32)
            weights[f"{name} bias"] = np.zeros(n_labels, np.float32)
        return weights

    def backward(self, targets: Targets, gradients: Gradients) -> tuple[Floats, Floats]:
        """Add the loss of the plain and the refined scores; return both inputs' gradients."""
        doubtful = self.doubtful
        refined = self._correction.output + self.scores[doubtful]
        d_scores = cross_entropy(self.scores, targets, gradients)
        d_refined = cross_entropy(refined, targets.take(doubtful), gradients)
        d_scores[doubtful] += d_refined
        d_hidden = self._output.backward(d_scores, gradients)
        d_refiner = self._correction.backward(d_refined, gradients) * (self._refiner.output > 0)
        d_gathered = self._refiner.backward(d_refiner, gradients).reshape(-1, d_hidden.shape[1])
        d_hidden += summed(d_gathered, self._neighbours, len(d_hidden) + 1)[:-1]
        return d_hidden, self._own.backward(d_scores, gradients)

    def quantize(self, hidden: Scale, word: Scale, sure: SureWords) -> LabelHead:
        # With a mean score of 0, a label that is added later can compete.
        for layer in (self._own, self._output, self._correction):
            layer.matrix = layer.matrix - layer.matrix.mean(axis=1, keepdims=True)
            layer.bias = layer.bias - layer.bias.mean()
        gathered = Scale(np.resize(hidden.steps, len(self._refiner.matrix)))
        refiner = Scale.fitting(self._refiner.output)
        layers = {
            **self._own.quantize(word, SCORES),
            **self._output.quantize(hidden, SCORES),
            **self._refiner.quantize(gathered, refiner),
            **self._correction.quantize(refiner, SCORES),
        }
        return LabelHead(layers, self._offsets, _DOUBT_IN_USE, *sure)

    @staticmethod
    def dequantize(layers: Layers) -> Weights:
        weights = {
            **Affine.dequantize(layers, "own", SIGNED, SCORES),
            **Affine.dequantize(layers, "output", RECTIFIED, SCORES),
            **Affine.dequantize(layers, "refiner", RECTIFIED, RECTIFIED),
            **Affine.dequantize(layers, "correction", RECTIFIED, SCORES),
        }
        # A unit that was never active got a tiny step, so its weights come out huge.
        excess = np.maximum(np.linalg.norm(weights["refiner"], axis=0) / _LARGEST_NORM, 1)
        weights["refiner"] /= excess
        weights["refiner bias"] /= excess
        weights["correction"] *= excess[:, None]
        return weights


def cross_entropy(
    scores: Floats, targets: Targets, gradients: Gradients, weight: float = 1
) -> Floats:
    """Add the loss against a few weighted labels a row, and return the scores' gradient."""
    labels, probabilities = targets.labels, weight * targets.probabilities.astype(np.float32)
    shifted = scores - scores.max(axis=1, keepdims=True)
    slope: Floats = np.exp(shifted.clip(min=-40))  # Still smaller numbers slow a processor down.
    totals = slope.sum(axis=1, keepdims=True)
    surprise = np.log(totals) - np.take_along_axis(shifted, labels, axis=1)
    gradients.loss += float((probabilities * surprise).sum())
    slope *= probabilities.sum(axis=1, keepdims=True) / totals
    sites = np.arange(len(scores))
    for column, probability in zip(labels.T, probabilities.T, strict=True):
        slope[sites, column] -= probability
    return slope
