"""Trains a model's parts one after another, and tunes it on held-out data."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from outspace._core.scoring import ExampleInput, Examples, KeyIndex
from outspace._core.searching import (
    Beam,
    Callback,
    ChainLearner,
    ChunkF1,
    ClassifierLearner,
    Cost,
    FilterLearner,
    Frontier,
    Hamming,
    ImitationRanker,
    Learner,
    Ranker,
    Scorer,
    SelectionRanker,
    Sum,
)
from outspace.features.sites import Sites
from outspace.options import Options
from outspace.prediction import confidence
from outspace.progress import Progress
from outspace.search.callbacks import Present, WholeOutput, finite
from outspace.search.cliques import Clique, cliques_of
from outspace.search.engine import UNLIMITED, Engine, frame
from outspace.search.labels import UNKNOWN, ChunkCoding, PlainCoding
from outspace.search.model import Model, Part
from outspace.training import cascade, holdout
from outspace.training.holdout import Indices

# Chosen on development data; docs/method.md says what each one does.
_MARGINS = {"chain": 1.2, "grid": 3.0}  # times a site's squared norm
_CLASSIFIER_MARGIN = 0.5  # of the cost's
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
    outputs: Sequence[Any]  # the gold labels as a loss function takes them
    present: Present
    gate_tolerance: float  # the share of held-out loss that a narrower, faster gate may add


def train(task: Task, options: Options, previous: Model | None = None) -> Model:
    """Train from scratch, or further from the weights of `previous`."""
    return _Trainer(task, options, previous).run()


class _Trainer:
    def __init__(self, task: Task, options: Options, previous: Model | None) -> None:
        self.task, self.previous = task, previous
        self.options = replace(options, time_limit=None)  # A clock would make models differ.
        features = KeyIndex(None if previous is None else previous.features.keys())
        self.examples = Examples(task.sites, features, task.gold, grow=True)
        self.early_examples = self.examples
        if task.sites.n_late:
            self.early_examples = Examples(task.sites.early(), features, task.gold)
        self.sizes = np.diff(self.examples.site_starts)
        self.plan = _plan(task.shape, options, task.coding.grammar is not None)
        n_labels = len(task.coding.names)
        norm = _squared_norm(task.sites)
        self.label_rate = min(max(_LABEL_RATE * norm, _LEAST_LABEL_RATE), _MOST_LABEL_RATE)
        margin = options.margin
        if margin is None:
            margin = previous.margin if previous else _MARGINS[task.shape] * norm
        self.margin: float = margin
        self.dropout = _DROPOUT if options.dropout is None else options.dropout
        self.model = Model(
            task.shape,
            n_labels,
            task.coding.grammar,
            features,
            {name: Part.blank(cliques, n_labels) for name, cliques in self.plan.items()},
            margin=margin or 1.0,
            output_weights={} if previous is None else previous.output_weights,
        )
        self.source = ExampleInput(*frame(self.model))
        self.source.load(self.examples)
        self.source.random_state = options.seed
        self.rng = np.random.default_rng(options.seed)
        self.loss_scale = 1.0
        self.epochs: dict[str, int] = {}

    def run(self) -> Model:
        known_so_far = np.append(0, np.cumsum(self.task.gold != UNKNOWN))
        n_known = np.diff(known_so_far[self.examples.site_starts])
        training, fitting, held_out = holdout.split(n_known, self.task.n_train)
        blank = self.model
        for name in self.plan:
            self._fit(name, fitting, held_out)
            if name.startswith("filter"):
                self.model = cascade.choose_alpha(self._engine(), self.source, held_out)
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
        tuned, self.model = self.model, blank
        for name in self.plan:
            self._fit(name, training, None)
            if name.startswith("filter"):
                self.model = replace(self.model, alphas=tuned.alphas[: len(self.model.alphas) + 1])
        self.model = replace(
            tuned, parts=self.model.parts, output_weights=self.model.output_weights
        )

    def _engine(self, model: Model | None = None, **changes: Any) -> Engine:
        model = model or self.model
        options = replace(self.options, **changes)
        extra = None
        if options.output_features or options.penalties:
            extra = WholeOutput(model, options, self.source, self.task.present).scorer
        return Engine(model, options, self.source, extra)

    def _fit(self, name: str, fitting: Indices, held_out: Indices | None) -> None:
        """Train one part; with `held_out`, for as long as that improves."""
        part = self._initial(name)
        part.linear.label_rate = self.label_rate
        part.linear.site_weights.decay = part.linear.context_weights.decay = _DECAY
        self.model = self.model.with_part(name, part)
        whole = WholeOutput(self.model, self.options, self.source, self.task.present)
        learner = self._learner(name, whole, fitting)
        stopping = holdout.Stopping(self.sizes[fitting].sum())
        epochs = self.epochs.get(name) or self.options.epochs

        def snapshot() -> Model:
            weights = whole.averaged(part.linear.clock)
            return replace(self.model, output_weights=weights).with_part(name, part.averaged())

        with Progress(desc=name, total=epochs, unit=" epochs", leave=False, disable=None) as bar:
            for epoch in range(1, (epochs or stopping.most_epochs) + 1):
                if isinstance(learner, ClassifierLearner) and self.options.history == "own":
                    learner.own_history = 1 - 0.5 ** (epoch - 1)
                if isinstance(learner, FilterLearner):
                    part.linear.shrink(cascade.SHRINKAGE)
                self._epoch(learner, fitting)
                bar.update()
                if held_out is not None and not epochs:
                    loss = self._held_out_loss(name, snapshot(), held_out)
                    bar.set_postfix_str(f"held-out loss {loss:.0f}")
                    if stopping.is_over(loss):
                        break
        self.epochs[name] = epoch
        self.model = snapshot()

    def _epoch(self, learner: Learner, fitting: Indices) -> None:
        if isinstance(learner, ClassifierLearner | FilterLearner):
            self.source.load(self.early_examples)
        self.source.dropout = self.dropout
        learner.epoch(self.rng.permutation(fitting))
        self.source.dropout = 0
        self.source.load(self.examples)

    def _initial(self, name: str) -> Part:
        cliques, n_labels = self.plan[name], self.model.n_labels
        names, old = list(self.plan), self.previous.parts if self.previous else {}
        if name in old:
            return old[name].copy(cliques, n_labels)
        if name != names[0]:
            return self.model.parts[names[names.index(name) - 1]].copy(cliques, n_labels)
        if not old:
            return Part.blank(cliques, n_labels)
        # The method has changed. A blank first part would rule out what the others know.
        early = [part for key, part in old.items() if key not in ("cost", "heuristic")]
        if not early and self.task.sites.n_late:
            raise ValueError("a cascade of one level with cost: templates cannot change its method")
        return (early or [old["cost"]])[-1].copy(cliques, n_labels)

    def _learner(self, name: str, whole: WholeOutput, fitting: Indices) -> Learner:
        part = self.model.parts[name]
        gate = self.options.gate
        if gate is None:
            gate = _WIDE_GATE if len(self.task.gold) <= _MOST_SITES_FOR_WIDE else _NARROW_GATE
        engine = self._engine(gate=gate)
        if name == "classifier":
            return ClassifierLearner(engine.space, self.margin * _CLASSIFIER_MARGIN)
        if name.startswith("filter"):
            level = engine.level(part, cascade.TRAINING_ALPHA, engine.filters())
            return FilterLearner(level, self.margin, cascade.WITNESSES)
        if self.options.method == "cascade":
            return ChainLearner(engine.level(part, 0, engine.filters()), self.margin)
        if callable(self.options.loss):
            self._scale_loss(fitting)
        cost: Scorer = Cost(engine.potentials(name))
        if engine.extra is not None:
            cost = Sum(cost, whole.scorer(name, lambda: part.linear.clock))
        loss = self._loss()
        augmented = Sum(cost, loss, -self.margin)
        ranking = (part.linear, cost, loss, self.margin, engine.search(cost))
        if name == "cost" and self.options.method == "hc":
            oracle = engine.search(engine.guide, loss)
            return SelectionRanker(oracle, *ranking, engine.search(engine.guide, augmented))
        if self.options.learner == "imitation":
            width = self.options.beam_width if self.options.search == "beam" else 1
            beam = Beam(Frontier(engine.space, loss, cost), UNLIMITED, width=width)
            return ImitationRanker(beam, *ranking, engine.search(augmented))
        return Ranker(*ranking, engine.search(augmented))

    def _loss(self) -> Scorer:
        function, coding = self.options.loss, self.task.coding
        if function == "f1" and isinstance(coding, ChunkCoding):
            return ChunkF1(self.source, *coding.roles)
        if not callable(function):
            return Hamming(self.source)

        def rate(labels: list[int]) -> float:
            index = self.source.index
            value = function(*self.task.present(index, labels), self.task.outputs[index])
            return self.loss_scale * finite(value, "the loss")

        return Callback(self.source, rate)

    def _scale_loss(self, fitting: Indices) -> None:
        """Make one wrong label cost about 1, as the margin assumes, whatever the loss's unit."""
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

    def _held_out_loss(self, name: str, model: Model, held_out: Indices) -> float:
        """The loss with part `name` as the last one."""
        if name == "classifier":
            engine = self._engine(model, search="none")
        else:
            # The parts after this one are still blank.
            parts = {key: part for key, part in model.parts.items() if key != "heuristic"}
            if name != "cost":
                model = replace(model, parts={**parts, "cost": model.parts[name]})
            changes: dict[str, Any] = {"gate": 1.0} if self.options.gate is None else {}
            if name.startswith("filter"):
                changes |= {"method": "cascade", "loss": "hamming"}
                changes |= {"output_features": None, "penalties": None}
            engine = self._engine(model, search=self._search, **changes)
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
        sample = held_out[:: math.ceil(n_sites / confidence.CALIBRATION_SITES)]
        starts = self.examples.site_starts
        gold = {
            index: self.task.gold[starts[index] : starts[index + 1]] for index in sample.tolist()
        }
        self.model = confidence.calibrate(self._engine(), self.task.coding, gold)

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


def _plan(shape: str, options: Options, has_grammar: bool) -> dict[str, tuple[Clique, ...]]:
    """The parts to train, in order, with their cliques."""
    plan = {}
    order = options.order
    if options.method == "cascade" or options.candidates == "cascade":
        orders = cascade.orders(shape, options, has_grammar)
        if options.method == "cascade":
            order = orders.pop()
        plan = {f"filter{i}": cliques_of(shape, n, edges=True) for i, n in enumerate(orders)}
    if options.method != "cascade":
        history = options.classifier_order
        if history is None:
            history = min(order, 2 if shape == "chain" else 1)
        plan["classifier"] = cliques_of(shape, history, edges=False)
    if options.method == "hc":
        plan["heuristic"] = cliques_of(shape, order, edges=True)
    return {**plan, "cost": cliques_of(shape, order, edges=True)}


def _squared_norm(sites: Sites) -> float:
    """Of a typical site's features: how far one update moves its score."""
    total = len(sites.keys) if sites.values is None else np.square(sites.values, dtype=float).sum()
    return float(total) / max(1, len(sites.starts) - 1)
