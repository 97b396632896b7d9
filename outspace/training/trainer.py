"""Run the epochs of each training stage on a subset of the inputs, and measure held-out loss."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np

from outspace._core.scoring import ExampleInput
from outspace._core.searching import Callback, ChunkF1, Hamming, Scorer
from outspace.search.callbacks import WholeOutput, finite, presenter
from outspace.search.engine import Engine, frame
from outspace.search.labels import ChunkCoding
from outspace.search.model import LinearModel, Model
from outspace.training import absent_types, parts
from outspace.training.holdout import Indices
from outspace.training.plan import TrainingPlan
from outspace.training.stages import Stage, StageContext

_DECAY = 0.01


class Trainer:
    """A model in training, with its own scratch memory and random numbers: one to a thread."""

    def __init__(self, plan: TrainingPlan, inputs: Indices) -> None:
        self.plan, self.inputs, self.model = plan, inputs, plan.blank
        data, seed = plan.data, plan.options.seed
        cliques = [clique for stage in plan.stages for clique in stage.cliques]
        self._source = ExampleInput(*frame(self.model, cliques))
        self._source.load(plan.examples)
        self._source.random_state = seed
        self._present = presenter(self.model, data.coding, self._source, data.labelled.inputs)
        self._rng = np.random.default_rng(seed)
        self._loss_scale = 1.0
        self._last: LinearModel | None = None  # of the stage before

    def engine(self, model: Model | None = None, **changes: Any) -> Engine:
        model, options = model or self.model, replace(self.plan.options, **changes)
        whole = WholeOutput(model, options, self._source, self._present)
        return Engine(model, options, self._source, whole.extra)

    def begin(self, stage: Stage) -> None:
        plan, part = self.plan, self._initial(stage)
        part.linear.label_rate = plan.label_rate
        for weights in parts.float_weights(part):
            weights.decay, weights.rates = _DECAY, plan.data.rates
        whole = WholeOutput(self.model, plan.options, self._source, self._present)
        engine = self.engine(gate=plan.gate)
        self._stage = stage
        self._context = StageContext(engine, part, plan.margin, self._scaled_loss, whole)
        self._learner = stage.learner(self._context)

    def learn(self, epoch: int) -> None:
        plan, source = self.plan, self._source
        self._stage.before_epoch(self._learner, self._context, epoch)
        source.load(plan.early_examples if self._stage.is_early else plan.examples)
        source.dropout = plan.dropout
        # New labels have a prior to overcome, even in the few epochs that an option may allow.
        repeats = absent_types.FEWEST_INPUTS // len(self.inputs) if plan.data.rates else 0
        self._learner.epoch(self._rng.permutation(self.inputs.repeat(max(1, repeats))))
        source.dropout = 0
        source.load(plan.examples)

    def trial(self, held_out: Indices) -> float:
        """Return the held-out loss that the model would have if the stage ended now."""
        model, changes = self._stage.trial(*self._snapshot())
        gate = self.plan.options.gate
        changes = {"gate": 1.0 if gate is None else gate, **changes}
        return self.loss_on(held_out, model, self._stage.only_generates, **changes)

    def finish(self) -> None:
        model, self._last = self._snapshot()
        self.model = self._stage.placed(model, self._last)
        del self._learner, self._context  # They hold the weights that were averaged.

    def loss_on(
        self, inputs: Indices, model: Model | None = None, is_oracle: bool = False, **changes: Any
    ) -> float:
        """Return the total loss on `inputs`, with search even if the options say "none".

        An oracle answers with the best output that the search generates.
        """
        if self.plan.options.search == "none":
            changes.setdefault("search", "greedy")
        judge = self._loss() if is_oracle else None
        return self.engine(model, **changes).decoder(judge).loss(self._loss(), inputs)

    def _snapshot(self) -> tuple[Model, LinearModel]:
        part, whole = self._context.part, self._context.whole
        model = replace(self.model, output_weights=whole.averaged(part.linear.clock))
        return model, LinearModel(part.cliques, part.linear.averaged())

    def _initial(self, stage: Stage) -> LinearModel:
        previous, sites = self.plan.previous, self.plan.data.sites
        old, n_labels = previous.parts.get(stage.name) if previous else None, self.model.n_labels
        if old is None and self._last is not None:
            return parts.copied(self._last, stage.cliques)
        if previous is None:
            return parts.blank(stage.cliques, n_labels)
        # If the method has changed, a blank first part would rule out what the others know.
        old = (
            old or previous.classifier or (previous.filters[-1].part if previous.filters else None)
        )
        if old is not None or not sites.n_late:
            part = parts.dequantize(
                old or previous.cost, previous.features, stage.cliques, n_labels
            )
        elif sites.network is not None:  # It still proposes the likely labels.
            part = parts.blank(stage.cliques, n_labels)
        else:
            raise ValueError("a cascade of one level with cost: templates cannot change its method")
        if not self.plan.data.rates:
            return part
        return parts.with_new_labels(part, previous.n_labels, self._first_weights_of_new_labels())

    def _first_weights_of_new_labels(self) -> parts.FloatRows:
        """Start from the stage before, since a later one learns only where that is in doubt."""
        if self._last is not None:
            return parts.float_weights(self._last)[0].arrays()
        model, data = self.model, self.plan.data
        is_bias = model.features == data.sites.keys[0]  # It is every site's first feature.
        counts, labels = is_bias * np.uint16(model.n_labels), np.arange(model.n_labels, dtype="u2")
        prior = absent_types.prior(data.n_train) * model.margin
        return counts, labels, np.full(len(labels), prior, np.float32)

    def _loss(self) -> Scorer:
        function, data, source = self.plan.options.loss, self.plan.data, self._source
        if function == "f1" and isinstance(data.coding, ChunkCoding):
            return ChunkF1(source, *data.coding.roles)
        if not callable(function):
            return Hamming(source)

        def rate(labels: list[int]) -> float:
            value = function(*self._present(labels), data.labelled.outputs[source.index])
            return self._loss_scale * finite(value, "the loss")

        return Callback(source, rate)

    def _scaled_loss(self) -> Scorer:
        """Make one wrong label cost about 1, as the margin assumes, whatever the loss's unit."""
        if not callable(self.plan.options.loss):
            return self._loss()
        self._loss_scale = 1.0
        loss, hamming = self._loss(), Hamming(self._source)
        decoder = self.engine(search="none").decoder()
        gold, starts = self.plan.data.gold, self.plan.examples.site_starts
        changes = errors = 0.0
        self._source.dropout = 0.5  # so that the classifier errs on its own training data
        for index in self.inputs[:: max(1, len(self.inputs) // 500)].tolist():
            guess = decoder.output(index)
            known = gold[starts[index] : starts[index + 1]]
            changes += loss.score(guess) - loss.score(np.where(known < 0, guess, known).tolist())
            errors += hamming.score(guess)
        self._source.dropout = 0
        if changes < 0:
            raise ValueError("the loss is higher for gold than for wrong outputs; is it a score?")
        self._loss_scale = errors / changes if changes else 1.0
        return loss
