"""The trunk's layers in floating point, each with its forward pass, gradient and integer form."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import count

import numpy as np
from numpy.typing import NDArray

from outspace._core.scoring import scan_slopes, scan_states
from outspace.network.affine import (
    RECTIFIED,
    SIGNED,
    Affine,
    Dropout,
    Gradients,
    Kept,
    Layers,
    Places,
    Scale,
    Weights,
    entries,
    rectified,
    summed,
)
from outspace.network.layers import Trunk, scan_names
from outspace.network.text import Numbers
from outspace.network.vocabulary import Floats, Keys, Vocabulary

WORD_UNITS, INNER_UNITS, STATE_UNITS = 64, 128, 64
WINDOW = 5
_POSITIONS = np.arange(WINDOW, dtype=np.int32)
_GATE_SHIFT = np.array([2, 0], np.float32)  # A gate is shut at -2 here, and at 0 in the core.


@dataclass
class Parameters:
    """All that a network learns, and the pretrained vectors that it reads."""

    keys: Keys  # of the views of words that have a row
    rows: Floats
    vectors: Floats  # fixed, of the first keys
    dense: Weights  # with the vectors' "projection"
    n_views: int  # of a word

    @staticmethod
    def untrained(
        vocabulary: Vocabulary, n_hidden: int, n_scans: int, rng: np.random.Generator
    ) -> Parameters:
        keys, vectors, n_views = vocabulary
        dense = WordLayer.new(vectors.shape[1], rng) | WindowLayer.new(n_hidden, rng)
        for number in range(n_scans):
            dense |= ScanLayer.new(number, n_hidden, rng)
        # A row starts at 0, so that one which is hardly trained adds no noise.
        rows = np.zeros((len(keys), WORD_UNITS), np.float32)
        return Parameters(keys, rows, vectors, dense, n_views)

    @staticmethod
    def of_trunk(trunk: Trunk) -> Parameters:
        """Make a finished trunk trainable again. Its vectors stay added into its rows."""
        rows, dense = WordLayer.dequantize(trunk.rows, trunk.layers)
        dense |= WindowLayer.dequantize(trunk.layers)
        for number in range(trunk.n_scans):
            dense |= ScanLayer.dequantize(number, trunk.layers)
        return Parameters(trunk.keys, rows, np.empty((0, 0), np.float32), dense, trunk.n_views)

    @property
    def n_hidden(self) -> int:
        return int(self.dense["spread"].shape[1]) // WINDOW

    @property
    def n_scans(self) -> int:
        return next(number for number in count() if scan_names(number)[0] not in self.dense)


class WordLayer:
    """A vector for each word type: the sum of its views' rows, through a residual layer."""

    def __init__(self, parameters: Parameters, views: Places, vectors: Places) -> None:
        """`views` [types, views] numbers rows, and `vectors` [types] vectors; -1 is none."""
        self._parameters, (self._types, self._rows) = parameters, entries(views)
        self._summed = summed(parameters.rows, self._types, len(views), self._rows)
        self._with_vector = np.flatnonzero(vectors >= 0)
        self._vectors = parameters.vectors[vectors[self._with_vector]]
        self._summed[self._with_vector] += self._vectors @ parameters.dense["projection"]
        self._inner = Affine(parameters.dense, "inner", self._summed)
        self._outer = Affine(parameters.dense, "outer", rectified(self._inner.output))
        self.output = self._outer.output + self._summed

    @staticmethod
    def new(vector_width: int, rng: np.random.Generator) -> Weights:
        return {
            "projection": rng.normal(0, 0.3, (vector_width, WORD_UNITS)).astype(np.float32),
            **Affine.new("inner", WORD_UNITS, INNER_UNITS, 1.0, rng),
            **Affine.new("outer", INNER_UNITS, WORD_UNITS, 0.5, rng),
        }

    def backward(self, slope: Floats, gradients: Gradients) -> None:
        d_inner = self._outer.backward(slope, gradients) * (self._inner.output > 0)
        d_summed = self._inner.backward(d_inner, gradients) + slope
        gradients.dense["projection"] = self._vectors.T @ d_summed[self._with_vector]
        touched, which = np.unique(self._rows, return_inverse=True)
        gradients.touched = touched
        gradients.rows = summed(d_summed, which.astype(np.int32), len(touched), self._types)

    def quantize(self, word: Scale | None) -> tuple[NDArray[np.uint8], Layers, Scale]:
        """Return the rows with their vectors added in, the layers, and the output's scale."""
        word = word or Scale.fitting(np.vstack([self._summed, self.output]), signed=True)
        inner = Scale.fitting(self._inner.output)
        rows, vectors = self._parameters.rows.copy(), self._parameters.vectors
        rows[: len(vectors)] += vectors @ self._parameters.dense["projection"]
        levels = (np.rint(rows / word.steps) + word.zero).clip(0, 255).astype(np.uint8)
        return levels, self._inner.quantize(word, inner) | self._outer.quantize(inner, word), word

    @staticmethod
    def dequantize(levels: NDArray[np.uint8], layers: Layers) -> tuple[Floats, Weights]:
        return (levels.astype(np.float32) - SIGNED.zero) * SIGNED.steps, {
            "projection": np.empty((0, levels.shape[1]), np.float32),
            **Affine.dequantize(layers, "inner", SIGNED, RECTIFIED),
            **Affine.dequantize(layers, "outer", RECTIFIED, SIGNED),
        }


class WindowLayer:
    """Hidden units for each site: the rectified sum of a term from each of five words."""

    def __init__(self, weights: Weights, words: Floats, windows: Places, kept: Kept):
        """`windows` [sites, WINDOW] numbers the words. `kept` holds the factors of dropout."""
        self._spread, self._kept = Affine(weights, "spread", words), kept
        self._terms = self._spread.output.reshape(len(words) * WINDOW, -1)
        self._sites, self._used = entries(np.add(windows * WINDOW, _POSITIONS))
        self.output = rectified(summed(self._terms, self._sites, len(windows), self._used))
        self.output *= kept

    @staticmethod
    def new(n_hidden: int, rng: np.random.Generator) -> Weights:
        return Affine.new("spread", WORD_UNITS, WINDOW * n_hidden, 0.6, rng)

    def backward(self, slope: Floats, gradients: Gradients) -> Floats:
        slope = slope * (self.output > 0)
        slope *= self._kept
        d_terms = summed(slope, self._used, len(self._terms), self._sites)
        return self._spread.backward(d_terms.reshape(self._spread.output.shape), gradients)

    def quantize(self, word: Scale, later: Scale) -> tuple[Layers, Scale]:
        """Return the layer and its output's scale, which is no finer than `later`."""
        # Only the sum of a site's terms matters, so each may shift to where it needs least room.
        terms = self._terms.reshape(-1, WINDOW, self.output.shape[1])
        middles = (terms.max(axis=0) + terms.min(axis=0)) / 2
        shifts = middles.mean(axis=0) - middles
        self._spread.bias = self._spread.bias + shifts.ravel()
        shifted = Scale.fitting((terms + shifts).reshape(self._terms.shape), signed=True)
        steps = np.maximum(shifted.steps, later.steps)
        return self._spread.quantize(word, Scale(np.tile(steps, WINDOW))), Scale(steps)

    @staticmethod
    def dequantize(layers: Layers) -> Weights:
        return Affine.dequantize(layers, "spread", SIGNED, RECTIFIED)


class ScanLayer:
    """Passes gated states along each sentence from both ends, and adds them into the units.

    The gates do not depend on the states, so every product is over all the words at once.
    """

    def __init__(
        self, weights: Weights, number: int, hidden: Floats, starts: Numbers, dropout: Dropout
    ) -> None:
        terms, mix = scan_names(number)
        self._terms, self._starts = Affine(weights, terms, hidden), starts
        self._states = scan_states(self._terms.output, starts)
        self._kept_states = dropout.factors(self._states.shape)
        self._mix = Affine(weights, mix, np.hstack([hidden, self._states * self._kept_states]))
        self._kept = np.multiply(
            self._mix.output > 0, dropout.factors(hidden.shape), dtype=np.float32
        )
        self.output = hidden + self._mix.output * self._kept

    @staticmethod
    def new(number: int, n_hidden: int, rng: np.random.Generator) -> Weights:
        terms, mix = scan_names(number)
        weights = Affine.new(terms, n_hidden, 4 * STATE_UNITS, 1.0, rng)
        # Some states start with long memories, and some with short ones.
        weights[f"{terms} bias"][: 2 * STATE_UNITS] = np.tile(np.linspace(-1.7, 1, STATE_UNITS), 2)
        return weights | Affine.new(mix, n_hidden + 2 * STATE_UNITS, n_hidden, 0.7, rng)

    def backward(self, slope: Floats, gradients: Gradients) -> Floats:
        d_inputs = self._mix.backward(slope * self._kept, gradients)
        d_hidden, d_states = np.split(d_inputs, [slope.shape[1]], axis=1)
        d_states = d_states * self._kept_states
        d_terms = scan_slopes(self._terms.output, self._starts, self._states, d_states)
        return slope + d_hidden + self._terms.backward(d_terms, gradients)

    def quantize(self, hidden: Scale) -> Layers:
        states, n_states = Scale.fitting(self._states, signed=True), self._states.shape[1]
        # A gate that is nearly shut keeps a state small, but its candidates must fit too.
        candidates = Scale.fitting(self._terms.output[:, n_states:], signed=True)
        states = states._replace(steps=np.maximum(states.steps, np.divide(candidates.steps, 4)))
        self._terms.bias = self._terms.bias + _GATE_SHIFT.repeat(n_states)
        terms = self._terms.quantize(hidden, _terms_scale(states))
        return terms | self._mix.quantize(hidden.beside(states), hidden)

    @staticmethod
    def dequantize(number: int, layers: Layers) -> Weights:
        terms, mix = scan_names(number)
        n_terms, n_hidden = layers[terms].weights.shape
        hidden = Scale(np.full(n_hidden, RECTIFIED.steps))
        states = SIGNED._replace(steps=np.full(n_terms // 2, SIGNED.steps))
        weights = Affine.dequantize(layers, terms, hidden, _terms_scale(states))
        weights[f"{terms} bias"] -= _GATE_SHIFT.repeat(n_terms // 2)
        return weights | Affine.dequantize(layers, mix, hidden.beside(states), hidden)


def _terms_scale(states: Scale) -> Scale:
    """The core's gates run from 0 to 256, and its states count sixteenths of a level."""
    return Scale(np.append(np.full_like(states.steps, 4 / 256), np.divide(states.steps, 16)))
