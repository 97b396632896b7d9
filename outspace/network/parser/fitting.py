"""Train a parser's network: at a steady rate while held-out data gains, then at a falling one."""

from __future__ import annotations

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import reduce
from itertools import islice
from typing import NamedTuple

import numpy as np

from outspace.network.affine import Dropout, Gradients
from outspace.network.layers import scan_names
from outspace.network.optimizer import Optimizer
from outspace.network.parser.batches import Noise, TreeBatcher, TreeText
from outspace.network.parser.floats import N_SCANS, FloatParser
from outspace.network.trunk_pass import Words

_RATE, _HIDDEN_RATE, _ROW_RATE = 0.004, 0.0015, 0.02
_WARM_UP = 30  # steps
_PATIENCE = 8  # epochs without a gain
_SAMPLE_SITES = 6_000
_HIDDEN = (
    "inner",
    "outer",
    "spread",
    "project",
    *(n for k in range(N_SCANS) for n in scan_names(k)),
)


class Schedule(NamedTuple):
    epochs: int  # at most
    batch_sites: int
    dropout: float
    noise: Noise
    n_threads: int = 1  # which each take a part of a batch


class Fitting:
    """A network in training. `report` is told how many words each batch had."""

    def __init__(
        self,
        network: FloatParser,
        schedule: Schedule,
        rng: np.random.Generator,
        report: Callable[[int], object],
    ) -> None:
        self.network, self._schedule, self._rng, self._report = network, schedule, rng, report
        rates = dict.fromkeys(network.dense, _RATE) | dict.fromkeys(_HIDDEN, _HIDDEN_RATE)
        self._optimizer = Optimizer(network, rates, _ROW_RATE, _HIDDEN)
        seeds = rng.integers(1 << 62, size=schedule.n_threads)
        self._dropouts = [Dropout(schedule.dropout, np.random.default_rng(seed)) for seed in seeds]
        self._n_steps = self.n_epochs = 0

    def run_steadily(self, data: TreeText, held_out: TreeText | None = None) -> None:
        """Use half the epochs, or fewer if the held-out sentences stop improving."""
        self.batcher = TreeBatcher(self.network, data)
        tests = list(TreeBatcher(self.network, held_out).plain(1000, self._rng)) if held_out else []
        best, best_epoch = 0, 0
        while self.n_epochs < self._schedule.epochs // 2:
            self._run_epoch(1, 1)
            if (score := sum(map(self.network.n_right, tests))) > best or not score:
                best, best_epoch = score, self.n_epochs
            if self.n_epochs >= best_epoch + max(_PATIENCE, best_epoch // 2):
                return

    def cool_down(self, data: TreeText) -> None:
        """Train about as long again, while the rate falls to 0."""
        self.batcher = TreeBatcher(self.network, data)
        n_epochs = self.n_epochs + self._schedule.epochs % 2
        for left in range(n_epochs, 0, -1):
            self._run_epoch(left / n_epochs, (left - 1) / n_epochs)

    def sample(self) -> Words:
        """Return some sentences from which to take the range of each unit."""
        return next(self.batcher.plain(_SAMPLE_SITES, self._rng)).words

    def _run_epoch(self, first_share: float, last_share: float) -> None:
        """The share of the full rate goes evenly from the first to the last."""
        schedule, done = self._schedule, 0
        n_sites = schedule.batch_sites // schedule.n_threads
        batches = self.batcher.epoch(n_sites, schedule.noise, self._rng)
        with ThreadPoolExecutor(schedule.n_threads) as pool:
            parts = list(islice(batches, schedule.n_threads))
            while parts:
                run = pool.map if schedule.n_threads > 1 else map
                gradients = run(self.network.gradients, parts, self._dropouts)
                n_words = sum(len(part.words.windows) for part in parts)
                parts = list(islice(batches, schedule.n_threads))
                self._n_steps += 1
                share = np.interp(done, (0, self.batcher.n_words), (first_share, last_share))
                warmed = self._n_steps / _WARM_UP
                self._optimizer.step(reduce(Gradients.add, gradients), min(float(share), warmed))
                done += n_words
                self._report(n_words)
        self.n_epochs += 1
