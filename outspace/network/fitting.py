"""Train a network with Adam."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from outspace.network.affine import Dropout
from outspace.network.batches import Batcher
from outspace.network.floats import FloatNetwork
from outspace.network.layers import LABEL_LAYERS, Network
from outspace.network.optimizer import Optimizer
from outspace.network.text import Numbers, Targets, Text
from outspace.support.progress import Progress

_WARM_UP = 0.02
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
    for_labels = {
        f"{name}{end}": schedule.label_rate for name in LABEL_LAYERS for end in ("", " bias")
    }
    rates = dict.fromkeys(network.dense, schedule.rate) | for_labels
    batcher, optimizer = (
        Batcher(network, text, targets),
        Optimizer(network, rates, schedule.row_rate),
    )
    total, done = schedule.epochs * int(text.lengths[sentences].sum()), 0
    dropout = Dropout(schedule.dropout, rng)
    with Progress(
        desc="network", total=total, unit=" words", unit_scale=True, leave=False, disable=None
    ) as bar:
        for _ in range(schedule.epochs):
            for batch in batcher.epoch(sentences, schedule.batch_sites, schedule.dropout, rng):
                n_sites = len(batch.words.windows)
                share = min((done + n_sites) / total / _WARM_UP, 1 - done / total)
                optimizer.step(network.gradients(batch, dropout), share)
                done += n_sites
                bar.update(n_sites)
    sample = next(batcher.epoch(sentences, _SAMPLE_SITES, 0, rng))
    return network.quantize(sample.words, batcher.types.sure_words(targets, sentences))
