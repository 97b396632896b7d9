"""Train a network with Adam."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from outspace.network.affine import Gradients
from outspace.network.batches import Batcher
from outspace.network.floats import FloatNetwork
from outspace.network.layers import LABEL_LAYERS, Network
from outspace.network.text import Numbers, Targets, Text
from outspace.support.progress import Progress

_MOMENTUM, _MEMORY = 0.9, 0.99
_WARM_UP = 0.02
_ROW_FLOOR = 0.01  # A row whose words are already right takes only small steps.
_SAMPLE_SITES = 20_000  # from which the range of each unit is taken


class Schedule(NamedTuple):
    epochs: int
    batch_sites: int
    rate: float  # at its height; it falls to 0
    row_rate: float
    label_rate: float
    dropout: float = 0.0


def fit(
    network: FloatNetwork,
    text: Text,
    targets: Targets,
    sentences: Numbers,
    schedule: Schedule,
    rng: np.random.Generator,
) -> Network:
    """Train in place on these sentences, which may repeat, and return the finished form."""
    batcher, optimizer = Batcher(network, text, targets), _Adam(network, schedule)
    total, done = schedule.epochs * int(text.lengths[sentences].sum()), 0
    with Progress(
        desc="network", total=total, unit=" words", unit_scale=True, leave=False, disable=None
    ) as bar:
        for _ in range(schedule.epochs):
            for batch in batcher.epoch(sentences, schedule.batch_sites, schedule.dropout, rng):
                share = min((done + len(batch.windows)) / total / _WARM_UP, 1 - done / total)
                optimizer.step(network.gradients(batch), share)
                done += len(batch.windows)
                bar.update(len(batch.windows))
    sample = next(batcher.epoch(sentences, _SAMPLE_SITES, 0, rng))
    return network.quantize(sample, *batcher.sure_words(sentences))


class _Adam:
    """Rows are touched too seldom for momentum, and keep one mean square each."""

    def __init__(self, network: FloatNetwork, schedule: Schedule) -> None:
        self._network, self._schedule, self._n_steps = network, schedule, 0
        self._means = {name: np.zeros_like(each) for name, each in network.dense.items()}
        self._squares = {name: np.zeros_like(each) for name, each in network.dense.items()}
        self._row_squares = np.zeros(len(network.rows), np.float32)
        self._row_weights = np.zeros(len(network.rows), np.float32)  # of all that those average

    def step(self, gradients: Gradients, share: float) -> None:
        self._n_steps += 1
        unbiased = (1 - _MEMORY**self._n_steps) ** 0.5 / (1 - _MOMENTUM**self._n_steps)
        for name, slope in gradients.dense.items():
            is_for_labels = name.removesuffix(" bias") in LABEL_LAYERS
            rate = self._schedule.label_rate if is_for_labels else self._schedule.rate
            mean, square = self._means[name], self._squares[name]
            slope += 1e-12  # Else an idle unit's means would shrink until they slow the processor.
            mean += (1 - _MOMENTUM) * (slope - mean)
            square += (1 - _MEMORY) * (np.square(slope, out=slope) - square)
            self._network.dense[name] -= share * rate * unbiased * mean / (np.sqrt(square) + 1e-6)
        rows, slopes = gradients.touched, gradients.rows
        squares = _MEMORY * self._row_squares[rows] + np.square(slopes).mean(axis=1)
        weights = _MEMORY * self._row_weights[rows] + 1
        self._row_squares[rows], self._row_weights[rows] = squares, weights
        sizes = share * self._schedule.row_rate / (np.sqrt(squares / weights) + _ROW_FLOOR)
        self._network.rows[rows] -= sizes[:, None] * slopes
