"""Gradient steps for a network: Adam, with Muon's orthogonal steps for chosen matrices."""

from __future__ import annotations

from collections.abc import Collection, Mapping

import numpy as np

from outspace.network.affine import Gradients
from outspace.network.trunk import Parameters
from outspace.network.vocabulary import Floats

_MOMENTUM, _MEMORY = 0.9, 0.99
_ROW_FLOOR = 0.01  # A row whose words are already right takes only small steps.
# From Keller Jordan and others, "Muon: an optimizer for hidden layers in neural networks" (2024).
_NEWTON_SCHULZ, _N_ITERATIONS = (3.4445, -4.775, 2.0315), 4


class Optimizer:
    """Rows are touched too seldom for momentum, and keep one mean square each."""

    def __init__(
        self,
        network: Parameters,
        rates: Mapping[str, float],
        row_rate: float,
        orthogonal: Collection[str] = (),
    ) -> None:
        """`rates` has one for each of the network's dense arrays."""
        self._network, self._rates, self._row_rate = network, rates, row_rate
        self._orthogonal, self._n_steps = orthogonal, 0
        self._means = {name: np.zeros_like(each) for name, each in network.dense.items()}
        self._squares = {name: np.zeros_like(each) for name, each in network.dense.items()}
        self._row_squares = np.zeros(len(network.rows), np.float32)
        self._row_weights = np.zeros(len(network.rows), np.float32)  # of all that those average

    def step(self, gradients: Gradients, share: float) -> None:
        """Take a step at this share of the rates. The gradients are overwritten."""
        self._n_steps += 1
        unbiased = (1 - _MEMORY**self._n_steps) ** 0.5 / (1 - _MOMENTUM**self._n_steps)
        for name, slope in gradients.dense.items():
            mean, square, rate = self._means[name], self._squares[name], share * self._rates[name]
            slope += 1e-12  # Else an idle unit's means would shrink until they slow the processor.
            mean += (1 - _MOMENTUM) * (slope - mean)
            if name in self._orthogonal:
                ahead = mean + (1 - _MOMENTUM) * (slope - mean)
                self._network.dense[name] -= rate * _orthogonalized(ahead)
                continue
            square += (1 - _MEMORY) * (np.square(slope, out=slope) - square)
            self._network.dense[name] -= rate * unbiased * mean / (np.sqrt(square) + 1e-6)
        rows, slopes = gradients.touched, gradients.rows
        squares = _MEMORY * self._row_squares[rows] + np.square(slopes).mean(axis=1)
        weights = _MEMORY * self._row_weights[rows] + 1
        self._row_squares[rows], self._row_weights[rows] = squares, weights
        sizes = share * self._row_rate / (np.sqrt(squares / weights) + _ROW_FLOOR)
        self._network.rows[rows] -= sizes[:, None] * slopes


def _orthogonalized(matrix: Floats) -> Floats:
    """Bring all the singular values near one size, which makes the entries' about 1."""
    if matrix.shape[0] > matrix.shape[1]:
        return _orthogonalized(matrix.T).T
    a, b, c = _NEWTON_SCHULZ
    matrix = matrix / np.float32(np.linalg.norm(matrix) + 1e-12)
    for _ in range(_N_ITERATIONS):
        gram = matrix @ matrix.T
        matrix = a * matrix + (b * gram + c * gram @ gram) @ matrix
    return matrix * np.float32(matrix.shape[1] ** 0.5)
