"""The head that scores one set of labels, in floating point."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from outspace.network.affine import (
    RECTIFIED,
    SCORES,
    SIGNED,
    Affine,
    Gradients,
    Layers,
    Places,
    Scale,
    Weights,
    rectified,
    summed,
)
from outspace.network.vocabulary import Floats

REFINER_UNITS = 128
_DOUBT = 4.0  # nats; the refiner learns where the best label leads by less


class LabelLayer:
    """Scores from a site's hidden units and its word, which a refiner corrects where in doubt."""

    def __init__(self, weights: Weights, hidden: Floats, words: Floats, neighbours: Places) -> None:
        """`words` has a row for each site. A neighbour beyond the sentence is `len(hidden)`."""
        self._output, self._own = Affine(weights, "output", hidden), Affine(weights, "own", words)
        self.scores = self._output.output + self._own.output
        near = self.scores > self.scores.max(axis=1, keepdims=True) - _DOUBT
        self.doubtful = np.flatnonzero(np.count_nonzero(near, axis=1) > 1)
        self._neighbours = neighbours[self.doubtful].ravel()
        gathered = np.vstack([hidden, np.zeros_like(hidden[:1])])[self._neighbours]
        self._refiner = Affine(weights, "refiner", gathered.reshape(-1, len(weights["refiner"])))
        self._correction = Affine(weights, "correction", rectified(self._refiner.output))

    def backward(
        self, labels: NDArray[np.int16], probabilities: Floats, gradients: Gradients
    ) -> tuple[Floats, Floats]:
        """Add the loss of the plain and the refined scores; return both inputs' gradients."""
        doubtful = self.doubtful
        refined = self._correction.output + self.scores[doubtful]
        d_scores = cross_entropy(self.scores, labels, probabilities, gradients)
        d_refined = cross_entropy(refined, labels[doubtful], probabilities[doubtful], gradients)
        d_scores[doubtful] += d_refined
        d_hidden = self._output.backward(d_scores, gradients)
        d_refiner = self._correction.backward(d_refined, gradients) * (self._refiner.output > 0)
        d_gathered = self._refiner.backward(d_refiner, gradients).reshape(-1, d_hidden.shape[1])
        d_hidden += summed(d_gathered, self._neighbours, len(d_hidden) + 1)[:-1]
        return d_hidden, self._own.backward(d_scores, gradients)

    def quantize(self, hidden: Scale, word: Scale) -> Layers:
        # With a mean score of 0, a label that is added later can compete.
        for layer in (self._own, self._output, self._correction):
            layer.matrix = layer.matrix - layer.matrix.mean(axis=1, keepdims=True)
            layer.bias = layer.bias - layer.bias.mean()
        gathered = Scale(np.resize(hidden.steps, len(self._refiner.matrix)))
        refiner = Scale.fitting(self._refiner.output)
        return {
            **self._own.quantize(word, SCORES),
            **self._output.quantize(hidden, SCORES),
            **self._refiner.quantize(gathered, refiner),
            **self._correction.quantize(refiner, SCORES),
        }

    @staticmethod
    def dequantize(layers: Layers) -> Weights:
        return {
            **Affine.dequantize(layers, "own", SIGNED, SCORES),
            **Affine.dequantize(layers, "output", RECTIFIED, SCORES),
            **Affine.dequantize(layers, "refiner", RECTIFIED, RECTIFIED),
            **Affine.dequantize(layers, "correction", RECTIFIED, SCORES),
        }


def cross_entropy(
    scores: Floats, labels: NDArray[np.integer], probabilities: Floats, gradients: Gradients
) -> Floats:
    """Add the loss against a few weighted labels a row, and return the scores' gradient."""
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
