"""Trains a model's parts one after another, and tunes it on held-out data."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from outspace._core.scoring import UNITS_PER_NAT, ExampleInput, Examples, KeyIndex
from outspace._core.searching import Callback, ChunkF1, Hamming, Learner, Scorer
from outspace.features.encoder import Sites
from outspace.options import Options
from outspace.progress import Progress
from outspace.search.callbacks import WholeOutput, finite, presenter
from outspace.search.engine import Engine, frame
from outspace.search.labels import UNKNOWN, ChunkCoding, PlainCoding
from outspace.search.model import Filter, Model, Part
from outspace.training import calibration, holdout, parts
from outspace.training.data import Labelled
from outspace.training.holdout import Indices
from outspace.training.stages import Lesson, Stage, plan

# Chosen on development data; docs/method.md says what each one does.
_MARGINS = {"chain": 1.2, "grid": 3.0}  # times a site's squared norm
_NETWORK_MARGIN = 2.0 * UNITS_PER_NAT
_DROPOUT = 0.15
_DECAY = 0.01
# A few features of labels compete with all those of a site, so their steps grow with its norm.
_LABEL_RATE, _LEAST_LABEL_RATE, _MOST_LABEL_RATE = 1 / 12, 0.3, 5.0
# The wide gate is a little more accurate for a weak classifier, and takes twice as long.
_WIDE_GATE, _NARROW_GATE, _MOST_SITES_FOR_WIDE = 2.0, 1.25, 50_000
_GATES = (0.25, 0.375, 0.5, 0.75, 1.0, 1.5, 2.0, 3.0, math.inf)
_FEWEST_ERRORS = 200  # With fewer, chance would pick the gate.


@dataclass(frozen=True)
class Task:
    """Encoded inputs with their labels: `n_train` for training, then any development data."""

    shape: str
    coding: PlainCoding
    sites: Sites
    gold: NDArray[np.int32]
    n_train: int
    data: Labelled  # as the user's functions take them
    gate_tolerance: float  # the share of held-out loss that a narrower, faster gate may add


def train(task: Task, options: Options, previous: Model | None = None) -> Model:
    """Train from scratch, or further from the weights of `previous`."""
    return _Trainer(task, options, previous).run()


class _Trainer:
    def __init__(self, task: Task, options: Options, previous: Model | None) -> None:
        self.task, self.previous = task, previous
        self.options = replace(options, time_limit=None, eagerness=0)  # both for prediction only
        features = KeyIndex(None if previous is None else previous.features)
        self.examples = Examples(task.sites, features, task.gold, grow=True)
        self.early_examples = self.examples
        if task.sites.n_late:
            self.early_examples = Examples(task.sites.early(), features, task.gold)
        self.sizes = np.diff(self.examples.site_starts)
        self.stages = plan(task.shape, options, task.coding.grammar is not None)
        n_labels, norm = len(task.coding.names), _squared_norm(task.sites)
        self.label_rate = min(max(_LABEL_RATE * norm, _LEAST_LABEL_RATE), _MOST_LABEL_RATE)
        usual = _MARGINS[task.shape] * norm if task.sites.network is None else _NETWORK_MARGIN
        self.margin = previous.margin if previous else usual
        if options.margin is not None:
            self.margin = options.margin
        self.dropout = _DROPOUT if options.dropout is None else options.dropout
        self.model = Model(
            task.shape,
            n_labels,
            task.coding.grammar,
            margin=self.margin or 1.0,
            cost=parts.blank(self.stages[-1].cliques, n_labels),
            features=features.keys(),
            output_weights={} if previous is None else previous.output_weights,
        )
        cliques = [clique for stage in self.stages for clique in stage.cliques]
        self.source = ExampleInput(*frame(self.model, cliques))
        self.source.load(self.examples)
        self.source.random_state = options.seed
        self.present = presenter(task.shape, task.coding, self.source, task.data.inputs)
        self.rng = np.random.default_rng(options.seed)
        self.loss_scale = 1.0
        self.epochs: dict[str, int] = {}

    def run(self) -> Model:
        known_so_far = np.append(0, np.cumsum(self.task.gold != UNKNOWN))
        n_known = np.diff(known_so_far[self.examples.site_starts])
        training, fitting, held_out = holdout.split(n_known, self.task.n_train)
        blank, part = self.model, None
        for stage in self.stages:
            part = self._fit(stage, part, fitting, held_out)
            self.model = stage.tuned(self._engine(), held_out)
        self._tune(held_out)
        if len(fitting) < len(training):
            self._refit(blank, training)
        report = {
            "inputs": len(training),
            "sites": int(self.sizes[training].sum()),
            "held_out_sites": int(self.sizes[held_out].sum()),
            "epochs": self.epochs,
        }
        return replace(self.model, report={**report, **self.model.report})

    def _refit(self, blank: Model, training: Indices) -> None:
        """The held-out inputs have done their job, and are too good to leave unlearned."""
        tuned, self.model, part = self.model, blank, None
        for stage in self.stages:
            part = self._fit(stage, part, training, None)
            pairs = zip(self.model.filters, tuned.filters, strict=False)
            filters = tuple(Filter(new.part, old.alpha) for new, old in pairs)
            self.model = replace(self.model, filters=filters)
        chosen = ("gate", "temperature", "reach", "span_power", "report")
        self.model = replace(self.model, **{name: getattr(tuned, name) for name in chosen})

    def _engine(self, model: Model | None = None, **changes: Any) -> Engine:
        model, options = model or self.model, replace(self.options, **changes)
        whole = WholeOutput(model, options, self.source, self.present)
        return Engine(model, options, self.source, whole.extra)

    def _fit(
        self, stage: Stage, last: Part | None, fitting: Indices, held_out: Indices | None
    ) -> Part:
        """Train the part that follows `last`; with `held_out`, for as long as that improves."""
        part = self._initial(stage, last)
        part.linear.label_rate = self.label_rate
        for weights in parts.learning(part):
            weights.decay = _DECAY
        gate = self.options.gate
        if gate is None:
            gate = _WIDE_GATE if len(self.task.gold) <= _MOST_SITES_FOR_WIDE else _NARROW_GATE
        whole = WholeOutput(self.model, self.options, self.source, self.present)
        loss = partial(self._scaled_loss, fitting)
        lesson = Lesson(self._engine(gate=gate), part, self.margin, loss, whole)
        learner = stage.learner(lesson)
        stopping = holdout.Stopping(self.sizes[fitting].sum())
        epochs = self.epochs.get(stage.name) or self.options.epochs

        def snapshot() -> tuple[Model, Part]:
            model = replace(self.model, output_weights=whole.averaged(part.linear.clock))
            return model, Part(part.cliques, part.linear.averaged())

        bar = Progress(desc=stage.name, total=epochs, unit=" epochs", leave=False, disable=None)
        with bar:
            for epoch in range(1, (epochs or stopping.most_epochs) + 1):
                stage.before_epoch(learner, lesson, epoch)
                self._epoch(stage, learner, fitting)
                bar.update()
                if held_out is not None and not epochs:
                    error = self._held_out_loss(*stage.trial(*snapshot()), held_out)
                    bar.set_postfix_str(f"held-out loss {error:.0f}")
                    if stopping.is_over(error):
                        break
        self.epochs[stage.name] = epoch
        model, trained = snapshot()
        self.model = stage.placed(model, trained)
        return trained

    def _epoch(self, stage: Stage, learner: Learner, fitting: Indices) -> None:
        self.source.load(self.early_examples if stage.is_early else self.examples)
        self.source.dropout = self.dropout
        learner.epoch(self.rng.permutation(fitting))
        self.source.dropout = 0
        self.source.load(self.examples)

    def _initial(self, stage: Stage, last: Part | None) -> Part:
        previous, n_labels = self.previous, self.model.n_labels
        old = previous.parts.get(stage.name) if previous else None
        if old is None and last is not None:
            return parts.copied(last, stage.cliques)
        if previous is None:
            return parts.blank(stage.cliques, n_labels)
        # If the method has changed, a blank first part would rule out what the others know.
        old = (
            old or previous.classifier or (previous.filters[-1].part if previous.filters else None)
        )
        if old is None and self.task.sites.n_late:
            if self.task.sites.network is not None:  # It still proposes the likely labels.
                return parts.blank(stage.cliques, n_labels)
            raise ValueError("a cascade of one level with cost: templates cannot change its method")
        return parts.thawed(old or previous.cost, previous.features, stage.cliques, n_labels)

    def _loss(self) -> Scorer:
        function, coding = self.options.loss, self.task.coding
        if function == "f1" and isinstance(coding, ChunkCoding):
            return ChunkF1(self.source, *coding.roles)
        if not callable(function):
            return Hamming(self.source)

        def rate(labels: list[int]) -> float:
            value = function(*self.present(labels), self.task.data.outputs[self.source.index])
            return self.loss_scale * finite(value, "the loss")

        return Callback(self.source, rate)

    def _scaled_loss(self, fitting: Indices) -> Scorer:
        """Make one wrong label cost about 1, as the margin assumes, whatever the loss's unit."""
        if not callable(self.options.loss):
            return self._loss()
        self.loss_scale = 1.0
        loss, hamming = self._loss(), Hamming(self.source)
        decoder = self._engine(search="none").decoder()
        changes = errors = 0.0
        self.source.dropout = 0.5  # so that the classifier errs on its own training data
        for index in fitting[:: max(1, len(fitting) // 500)].tolist():
            guess = decoder.output(index)
            known = self.task.gold[self.examples.site_starts[index] :][: len(guess)]
            changes += loss.score(guess) - loss.score(np.where(known < 0, guess, known).tolist())
            errors += hamming.score(guess)
        self.source.dropout = 0
        if changes < 0:
            raise ValueError("the loss is higher for gold than for wrong outputs; is it a score?")
        self.loss_scale = errors / changes if changes else 1.0
        return loss

    def _held_out_loss(self, model: Model, changes: dict[str, Any], held_out: Indices) -> float:
        gate = 1.0 if self.options.gate is None else self.options.gate
        engine = self._engine(model, **{"search": self._search, "gate": gate, **changes})
        return engine.decoder().loss(self._loss(), held_out)

    @property
    def _search(self) -> str:
        """The cost is trained even for a model that will not use it at first."""
        return "beam" if self.options.search == "beam" else "greedy"

    def _tune(self, held_out: Indices) -> None:
        if self.options.method != "cascade":
            report = {**self.model.report, **self._engine().classifier_errors(held_out)}
            self.model = replace(self.model, report=report)
            self._choose_gate(held_out)
        n_sites = self.sizes[held_out].sum()
        sample = held_out[:: math.ceil(n_sites / calibration.CALIBRATION_SITES)]
        starts = self.examples.site_starts
        gold = {
            index: self.task.gold[starts[index] : starts[index + 1]] for index in sample.tolist()
        }
        self.model = calibration.calibrate(self._engine(), self.task.coding, gold)

    def _choose_gate(self, held_out: Indices) -> None:
        """The narrowest gate that is about as good as any."""
        if self.options.gate is not None or self.options.penalties:
            return
        losses = [
            self._engine(search=self._search, gate=gate).decoder().loss(self._loss(), held_out)
            for gate in _GATES
        ]
        good_enough = min(losses) + self.task.gate_tolerance * abs(min(losses))
        gate = next(gate for gate, loss in zip(_GATES, losses, strict=True) if loss <= good_enough)
        if self.model.report["recurrent_error"] * self.sizes[held_out].sum() < _FEWEST_ERRORS:
            gate = max(gate, _WIDE_GATE)
        self.model = replace(self.model, gate=gate)


def _squared_norm(sites: Sites) -> float:
    """Of a typical site's features: how far one update moves its score."""
    total = len(sites.keys) if sites.values is None else np.square(sites.values, dtype=float).sum()
    return float(total) / max(1, len(sites.starts) - 1)
