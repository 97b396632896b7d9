"""Settle the examples, stages, margin and learning rates before the first epoch."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from outspace._core.scoring import UNITS_PER_NAT, Examples, KeyIndex
from outspace.features.encoder import Sites
from outspace.options import Options
from outspace.prediction.tasks import TaskSpec
from outspace.search.labels import PlainCoding
from outspace.search.model import Model
from outspace.training import parts
from outspace.training.data import Labelled
from outspace.training.stages import plan

# Chosen on development data; docs/method.md says what each one does.
_BACKBONE_MARGIN = 10.0  # times a site's squared norm
_NETWORK_MARGIN = 2.0 * UNITS_PER_NAT
# Beside a network, the margin sets how much templates count: the more data, the less.
_SITES_FOR_TEMPLATES, _TEMPLATE_MARGINS = 110_000, (1.5, 7.0)
_DROPOUT = 0.15
_WIDEST_BEAM = 10  # in training
# A few features of labels compete with all those of a site, so their steps grow with its norm.
_LABEL_RATE, _LEAST_LABEL_RATE, _MOST_LABEL_RATE = 1 / 12, 0.3, 5.0
# The wide gate is a little more accurate for a weak classifier, and takes twice as long.
WIDE_GATE, _NARROW_GATE, _MOST_SITES_FOR_WIDE = 2.0, 1.25, 50_000


@dataclass(frozen=True)
class TrainingSet:
    """Encoded inputs with their labels: `n_train` for training, then any development data."""

    spec: TaskSpec
    coding: PlainCoding
    sites: Sites
    gold: NDArray[np.int32]
    n_train: int
    labelled: Labelled  # as the user's functions take them
    rates: Sequence[float] = ()  # of learning, for each label; empty unless some are frozen


class TrainingPlan:
    """The settings of one training run. It is immutable, so two trainers can share it."""

    def __init__(self, data: TrainingSet, options: Options, previous: Model | None) -> None:
        self.data, self.previous, spec = data, previous, data.spec
        self.options = _for_training(options)
        features = KeyIndex(None if previous is None else previous.features)
        self.examples = Examples(data.sites, features, data.gold, grow=True)
        self.early_examples = self.examples
        if data.sites.n_late:
            self.early_examples = Examples(data.sites.early(), features, data.gold)
        self.sizes = np.diff(self.examples.site_starts)
        n_labels, norm = len(data.coding.names), _squared_norm(data.sites)
        self.stages = plan(spec, options, n_labels, data.coding.grammar is not None)
        self.label_rate = min(max(_LABEL_RATE * norm, _LEAST_LABEL_RATE), _MOST_LABEL_RATE)
        usual = (_BACKBONE_MARGIN if options.backbone else spec.margin) * norm
        if data.sites.network is not None:
            share = np.clip(_SITES_FOR_TEMPLATES / len(data.gold), *_TEMPLATE_MARGINS)
            usual = _NETWORK_MARGIN + float(share) * norm
        self.margin = previous.margin if previous else usual
        if options.margin is not None:
            self.margin = options.margin
        self.dropout = _DROPOUT if options.dropout is None else options.dropout
        is_wide = not spec.is_text and len(data.gold) <= _MOST_SITES_FOR_WIDE
        usual_gate = WIDE_GATE if is_wide else _NARROW_GATE
        self.gate = usual_gate if options.gate is None else options.gate
        may_sweep = options.method != "cascade" and options.learner == "margin"
        self.blank = Model(
            spec.structure,
            n_labels,
            data.coding.grammar,
            margin=self.margin or 1.0,
            cost=parts.blank(self.stages[-1].cliques, n_labels),
            features=features.keys(),
            sweep=spec.sweep if may_sweep and options.sweep is None else 0,
            is_lazy=not spec.structure.is_sequence,  # In a chain, a step disturbs few moves.
            output_weights={} if previous is None else previous.output_weights,
            is_capped=previous is not None and previous.is_capped,
        )


def _for_training(options: Options) -> Options:
    """Drop what is for prediction only, and let a beam give up once it has stopped gaining."""
    options = replace(options, time_limit=None, eagerness=0)
    is_long = options.max_steps is None or options.max_steps > 2 * _WIDEST_BEAM
    if options.search == "beam" and options.learner == "margin" and is_long:
        return replace(options, beam_width=min(options.beam_width, _WIDEST_BEAM), max_steps=None)
    return options


def _squared_norm(sites: Sites) -> float:
    """Return the mean squared norm of a site's features: how far an update moves its score."""
    total = len(sites.keys) if sites.values is None else np.square(sites.values, dtype=float).sum()
    return float(total) / max(1, len(sites.starts) - 1)
