"""A fully connected layer in floating point, and its conversion to integers and back."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from outspace._core.scoring import STEPS_PER_NAT, add_rows
from outspace.network.layers import Layer
from outspace.network.vocabulary import Floats

Places = NDArray[np.int32]
Weights = dict[str, Floats]  # each layer's matrix [inputs, outputs], and its "NAME bias"
Layers = dict[str, Layer]
Kept = Floats | np.float32  # the factors of dropout

_LARGEST_WEIGHT, _LARGEST_SUM = 63, 124  # Rounding may add 4 to a sum.
_ONE = 1 << 16  # as a factor
_HEADROOM = 1.05  # over the largest value in the sample


class Scale(NamedTuple):
    """How integers stand for a layer's units: value = (level - zero) * step."""

    steps: Floats | float  # for each unit, or for all
    zero: Places | int = 0

    @classmethod
    def fitting(cls, values: Floats, signed: bool = False) -> Scale:
        """Fit each column into a byte. A unit that the sample hardly uses gets a fair range."""
        largest = np.abs(values).max(axis=0, initial=1e-3)
        largest = np.maximum(largest, np.median(largest) / 4) * _HEADROOM
        return cls(largest / 127, 128) if signed else cls(largest / 255)

    def beside(self, other: Scale) -> Scale:
        """Return the scale of these units followed by the other's. Both have a step a unit."""
        zeros = [np.full(np.shape(each.steps), each.zero, np.int32) for each in (self, other)]
        return Scale(np.append(self.steps, other.steps), np.concatenate(zeros))


SCORES = Scale(1 / STEPS_PER_NAT)
# For dequantizing: these make the units about as large as those of a new network.
SIGNED, RECTIFIED = Scale(1 / 32, 128), Scale(1 / 24)


class Dropout(NamedTuple):
    rate: float
    rng: np.random.Generator

    def factors(self, shape: tuple[int, ...]) -> Kept:
        """Draw 0 for each unit that is dropped, and for the others what makes up for that."""
        cut = round(256 * self.rate)
        if not cut:
            return np.float32(1)
        draws = np.frombuffer(self.rng.bytes(math.prod(shape)), np.uint8).reshape(shape)
        return np.multiply(draws >= cut, np.float32(256 / (256 - cut)))


NO_DROPOUT = Dropout(0, np.random.default_rng(0))


@dataclass
class Gradients:
    """A batch's summed loss and its gradient, to which each layer adds its part."""

    loss: float = 0
    dense: Weights = field(default_factory=dict)
    touched: Places = field(init=False)  # the word rows that the batch used
    rows: Floats = field(init=False)  # [touched, word units]

    def add(self, other: Gradients) -> Gradients:
        """Add those of another batch, in place."""
        self.loss += other.loss
        for name, slope in other.dense.items():
            self.dense[name] += slope
        self.touched, places = np.unique(
            np.append(self.touched, other.touched), return_inverse=True
        )
        rows = np.vstack([self.rows, other.rows])
        self.rows = summed(rows, places.astype(np.int32), len(self.touched))
        return self


class Affine:
    """One application of a named layer. Like every layer here, it runs when it is made."""

    def __init__(self, weights: Weights, name: str, inputs: Floats) -> None:
        self._name, self._inputs = name, inputs
        self.matrix, self.bias = weights[name], weights[f"{name} bias"]
        self.output = inputs @ self.matrix
        self.output += self.bias

    @staticmethod
    def new(name: str, n_in: int, n_out: int, gain: float, rng: np.random.Generator) -> Weights:
        matrix = rng.normal(0, gain / n_in**0.5, (n_in, n_out)).astype(np.float32)
        return {name: matrix, f"{name} bias": np.zeros(n_out, np.float32)}

    def backward(self, slope: Floats, gradients: Gradients) -> Floats:
        """Record the weights' gradient, given the output's, and return the input's."""
        gradients.dense[self._name] = self._inputs.T @ slope
        gradients.dense[f"{self._name} bias"] = slope.sum(axis=0)
        return slope @ self.matrix.T

    def quantize(self, inputs: Scale, outputs: Scale) -> Layers:
        return {self._name: quantized(self.matrix, self.bias, inputs, outputs)}

    @staticmethod
    def dequantize(layers: Layers, name: str, inputs: Scale, outputs: Scale) -> Weights:
        weights, biases, factors = layers[name]
        gains = factors / _ONE
        offsets = (biases + (inputs.zero * weights.astype(np.int64)).sum(axis=1)) * gains - 0.5
        matrix = (weights * (gains * outputs.steps)[:, None] / inputs.steps).T
        bias = (offsets * outputs.steps).astype(np.float32)
        return {name: np.ascontiguousarray(matrix, np.float32), f"{name} bias": bias}


def quantized(matrix: Floats, bias: Floats, inputs: Scale, outputs: Scale) -> Layer:
    exact = matrix.T.astype(np.float64) * inputs.steps / np.reshape(outputs.steps, (-1, 1))
    # AVX2 sums these eight products in 16 bits, if neither sign's weights add up to over 128.
    lanes = np.stack([exact, -exact]).clip(min=0).reshape(2, len(exact), -1, 4, 2, 2)
    sums = lanes.sum(axis=(3, 5)).max(axis=(0, 2, 3))
    steps = np.maximum(np.abs(exact).max(axis=1) / _LARGEST_WEIGHT, sums / _LARGEST_SUM)
    factors = np.ceil(steps * _ONE).clip(min=1)
    whole = np.rint(exact * _ONE / factors[:, None])
    # The half makes the core's shift round to the nearest level.
    biases = np.rint((bias / outputs.steps + 0.5) * _ONE / factors)
    biases -= (whole * inputs.zero).sum(axis=1)
    packed = np.ascontiguousarray(whole, np.int8)
    return Layer(packed, biases.astype(np.int32), factors.astype(np.int32))


def rectified(sums: Floats) -> Floats:
    """Apply ReLU in place."""
    return np.maximum(sums, 0, out=sums)


def summed(rows: Floats, places: Places, n_places: int, sources: Places | None = None) -> Floats:
    """Add each row, or each of those that `sources` picks, to the total at its place."""
    totals = np.zeros((n_places, rows.shape[1]), np.float32)
    sources = np.arange(len(places), dtype=np.int32) if sources is None else sources
    add_rows(totals, places, rows, sources)
    return totals


def entries(table: Places) -> tuple[Places, Places]:
    """Return the row number of each entry that is not -1, and the entry."""
    present = np.flatnonzero(table >= 0).astype(np.int32)
    return present // table.shape[1], table.ravel()[present]
