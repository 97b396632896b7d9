"""Train a parser's network: at a steady rate while held-out data gains, then at a falling one."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from outspace._core.scoring import MOST_VIEWS
from outspace.network import vocabulary
from outspace.network.affine import Dropout
from outspace.network.layers import scan_names
from outspace.network.optimizer import Optimizer
from outspace.network.parser.batches import Noise, TreeBatcher, TreeText
from outspace.network.parser.floats import N_SCANS, FloatParser
from outspace.network.parser.heads import TagSet
from outspace.network.parser.layers import ParserNetwork
from outspace.network.text import Text

_MOST_FORMS = 40_000
_RATE, _HIDDEN_RATE, _ROW_RATE = 0.004, 0.0015, 0.02
_WARM_UP = 30  # steps
_PATIENCE = 8  # epochs without a gain
_SAMPLE_SITES = 6_000  # from which the range of each unit is taken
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


class Fitting:
    """A network in training. `report` is told how many words each batch had."""

    def __init__(
        self,
        text: Text,
        tags: TagSet,
        n_relations: int,
        schedule: Schedule,
        seed: int,
        report: Callable[[int], object],
    ) -> None:
        self._schedule, self._report, self._rng = schedule, report, np.random.default_rng(seed)
        chosen = vocabulary.choose(text, _MOST_FORMS, n_views=MOST_VIEWS)
        self._network = network = FloatParser.new(chosen, tags, n_relations, self._rng)
        rates = dict.fromkeys(network.dense, _RATE) | dict.fromkeys(_HIDDEN, _HIDDEN_RATE)
        self._optimizer = Optimizer(network, rates, _ROW_RATE, _HIDDEN)
        self._n_steps = self.n_epochs = 0

    def run_steadily(self, data: TreeText, held_out: TreeText | None = None) -> None:
        """Use half the epochs, or fewer if the held-out sentences stop improving."""
        self._batcher = TreeBatcher(self._network, data)
        tests = (
            list(TreeBatcher(self._network, held_out).plain(1000, self._rng)) if held_out else []
        )
        best, best_epoch = 0, 0
        while self.n_epochs < self._schedule.epochs // 2:
            self._run_epoch(1, 1)
            if (score := sum(map(self._network.n_right, tests))) > best or not score:
                best, best_epoch = score, self.n_epochs
            if self.n_epochs >= best_epoch + max(_PATIENCE, best_epoch // 2):
                return

    def cool_down(self, data: TreeText) -> None:
        """Train about as long again, while the rate falls to 0."""
        self._batcher = TreeBatcher(self._network, data)
        n_epochs = self.n_epochs + self._schedule.epochs % 2
        for left in range(n_epochs, 0, -1):
            self._run_epoch(left / n_epochs, (left - 1) / n_epochs)

    def finished(self) -> ParserNetwork:
        return self._network.quantize(next(self._batcher.plain(_SAMPLE_SITES, self._rng)))

    def _run_epoch(self, first_share: float, last_share: float) -> None:
        """The share of the full rate goes evenly from the first to the last."""
        schedule, done = self._schedule, 0
        for batch in self._batcher.epoch(schedule.batch_sites, schedule.noise, self._rng):
            self._n_steps += 1
            share = np.interp(done, (0, self._batcher.n_words), (first_share, last_share))
            gradients = self._network.gradients(batch, Dropout(schedule.dropout, self._rng))
            self._optimizer.step(gradients, min(float(share), self._n_steps / _WARM_UP))
            done += len(batch.windows)
            self._report(len(batch.windows))
        self.n_epochs += 1
