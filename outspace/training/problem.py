"""Learn the classifier, the heuristic and the cost of a user's own problem."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import zip_longest
from typing import Any, NamedTuple

import numpy as np

from outspace._core.deciding import (
    PAST_THE_END,
    DecisionLearner,
    EndlessOutput,
    ProblemCost,
    ProblemInput,
    ProblemLoss,
    ProblemSpace,
    Scales,
    Steps,
    Weights,
)
from outspace._core.searching import (
    Beam,
    Frontier,
    ImitationRanker,
    Learner,
    Ranker,
    SelectionRanker,
    Sum,
)
from outspace.options import Options
from outspace.search.engine import UNLIMITED
from outspace.search.problems import Decisions, NamedWeights, ProblemEngine, ProblemModel, decisions
from outspace.support.progress import Progress
from outspace.training import holdout
from outspace.training.holdout import Indices

_MOST_KEPT = 384 << 20  # bytes of answers about other inputs than the current one
_MARGINS = (1.0, 3.0, 10.0)  # in norms
_DROPOUT = 0.15
_CLASSIFIER_MARGIN = 0.5
_MOST_OUTPUT_RATE = 10.0  # times that of the choices' features
_SEARCH_SLOWNESS = 5  # for stopping, an epoch with searches counts as this many without
_MOVES_PER_MISTAKE, _SPARE_MOVES = 4, 4  # that the training gate lets through for an input
_WIDTHS = (0.0, 0.25, 0.5, 1.0, 2.0)  # of the gates tried for prediction, in such moves
_FEWEST_MISTAKES = 200  # With fewer held out, chance would choose a narrow gate.
_TOLERANCE = 0.005  # of the loss, for a narrower gate, which is faster
_SAMPLE = 100  # inputs on which the unit of the loss is measured
_MOST_DECISIONS, _TIMES_THE_LONGEST = 100, 4  # after which training gives up on an output


class Recipe(NamedTuple):
    """What held-out data chooses."""

    margin: float
    n_moves: float  # that the training gate lets through for an input, on average
    epochs: dict[str, int]  # of each part


def train_problem(
    problem: Any, inputs: list[Any], golds: list[Decisions], n_train: int, options: Options
) -> ProblemModel:
    """Learn from the first `n_train` inputs. The others, if any, are development data."""
    if not n_train:
        raise ValueError("there are no inputs to learn from")
    training, fitting, held_out = holdout.split(np.ones(len(inputs), np.int64), n_train)
    trainer = _Trainer(problem, inputs, golds, n_train, options)
    model, recipe = trainer.explore(fitting, held_out)
    gate, report = trainer.tune(model, recipe, held_out)
    if len(fitting) < len(training):
        model = trainer.follow(recipe, training)
    report = {"inputs": n_train, "margin": recipe.margin, "epochs": recipe.epochs, **report}
    return replace(model, gate=gate, report=report)


class _Trainer:
    """All its models share one source, and so the answers that the problem has given."""

    def __init__(
        self, problem: Any, inputs: list[Any], golds: list[Decisions], n_train: int, given: Options
    ) -> None:
        def name(index: int) -> str:
            return f"input {index}" if index < n_train else f"development input {index - n_train}"

        self.given, self.golds, self.longest = given, golds, max(map(len, golds))
        search = "beam" if given.search == "beam" else "greedy"
        steps = given.max_steps or None
        self.options = replace(given, search=search, max_steps=steps, time_limit=None)
        self.dropout = _DROPOUT if given.dropout is None else given.dropout
        self.source = source = ProblemInput(problem, inputs, golds, name, self.longest)
        source.most_kept, source.random_state = _MOST_KEPT, given.seed
        source.most_decisions = _MOST_DECISIONS + _TIMES_THE_LONGEST * self.longest
        self.rng = np.random.default_rng(given.seed)
        self.scales, self.output_scales, unused = Scales(), Scales(), Scales()
        for index in _shown(range(len(inputs)), "checking"):
            source.open(index)
            scales = (self.scales, self.output_scales) if index < n_train else (unused, unused)
            source.observe(*scales)
        self.loss = ProblemLoss(source)
        self.parts = ("heuristic", "cost") if given.method == "hc" else ("cost",)

    def explore(self, fitting: Indices, held_out: Indices) -> tuple[ProblemModel, Recipe]:
        """Train each part for as long as it gains on held-out inputs."""
        trials = []
        for margin in _MARGINS if self.given.margin is None else (self.given.margin,):
            model, n_epochs = self._classifier(margin, fitting, self.given.epochs, held_out)
            trials.append((self._n_mistakes(model, held_out), -margin, n_epochs, model))
        n_mistakes, minus_margin, n_epochs, model = min(trials, key=lambda trial: trial[:2])
        n_moves = _MOVES_PER_MISTAKE * n_mistakes / len(held_out) + _SPARE_MOVES
        recipe = Recipe(-minus_margin, n_moves, {"classifier": n_epochs})
        model = replace(model, gate=self._gate(model, fitting, n_moves))
        for part in self.parts:
            model, recipe.epochs[part] = self._ranker(
                part, model, recipe.margin, fitting, self.given.epochs, held_out
            )
        return model, recipe

    def follow(self, recipe: Recipe, inputs: Indices) -> ProblemModel:
        """Train afresh, with nothing held out."""
        model, _ = self._classifier(recipe.margin, inputs, recipe.epochs["classifier"], inputs)
        model = replace(model, gate=self._gate(model, inputs, recipe.n_moves))
        for part in self.parts:
            model, _ = self._ranker(part, model, recipe.margin, inputs, recipe.epochs[part], inputs)
        return model

    def tune(
        self, model: ProblemModel, recipe: Recipe, held_out: Indices
    ) -> tuple[float, dict[str, Any]]:
        """Choose the narrowest gate that is about as good as any, and report the losses."""
        gates = [self._gate(model, held_out, width * recipe.n_moves) for width in _WIDTHS]
        if self.given.gate is not None or self._n_mistakes(model, held_out) < _FEWEST_MISTAKES:
            gates = gates[-1:]
        losses = {gate: self._mean_loss(replace(model, gate=gate), held_out) for gate in gates}
        enough = min(losses.values()) + _TOLERANCE * abs(min(losses.values()))
        gate = next(gate for gate, loss in losses.items() if loss <= enough)
        report = {
            "held_out_inputs": len(held_out),
            "held_out_loss": losses[gate],
            "held_out_loss_without_search": self._mean_loss(model, held_out, searches=False),
        }
        return gate, {name: x if math.isfinite(x) else None for name, x in report.items()}

    def _classifier(
        self, margin: float, inputs: Indices, n_epochs: int | None, held_out: Indices
    ) -> tuple[ProblemModel, int]:
        """Learn from gold history. The model's cost is the classifier's weights, for now."""
        weights = Weights()
        lead = _CLASSIFIER_MARGIN * bool(margin)
        learner = DecisionLearner(self.source, weights, self._steps(margin), lead)

        def model() -> ProblemModel:
            parts = dict.fromkeys(("classifier", "cost"), NamedWeights.averaging(weights))
            return ProblemModel(parts, math.inf, self.longest)

        def trial() -> float:
            return self._n_mistakes(model(), held_out)

        n_epochs = self._fit("classifier", learner, weights, None, inputs, n_epochs, trial)
        return model(), n_epochs

    def _ranker(
        self,
        part: str,
        before: ProblemModel,
        margin: float,
        inputs: Indices,
        n_epochs: int | None,
        held_out: Indices,
    ) -> tuple[ProblemModel, int]:
        """Learn the heuristic or the cost, starting from the classifier's weights."""
        classifier = before.parts["classifier"]
        weights = classifier.new_table()
        learner = self._new_ranker(part, before, weights, margin, inputs)

        def model() -> ProblemModel:
            return replace(before, parts={**before.parts, part: NamedWeights.averaging(weights)})

        def trial() -> float:
            return self._mean_loss(model(), held_out, is_oracle=part == "heuristic")

        n_epochs = self._fit(part, learner, weights, classifier.table, inputs, n_epochs, trial)
        return model(), n_epochs

    def _new_ranker(
        self, part: str, model: ProblemModel, weights: Weights, margin: float, inputs: Indices
    ) -> Ranker:
        loss = ProblemLoss(self.source, self._decisions_per_loss(model, inputs))
        engine = ProblemEngine(model, self.options, self.source)
        cost, lead = ProblemCost(self.source, weights, self._steps(margin)), float(bool(margin))
        augmented = Sum(cost, loss, -lead)
        if "heuristic" in model.parts:
            # The best output that the heuristic generates must beat the others that it does.
            oracle, attacker = (engine.search(engine.guide, judge) for judge in (loss, augmented))
            return SelectionRanker(oracle, None, cost, loss, lead, oracle, attacker)
        attacker = engine.search(augmented)
        if part == "cost":
            return Ranker(None, cost, loss, lead, attacker, attacker)
        width = self.options.beam_width if self.options.search == "beam" else 1
        oracle = Beam(Frontier(engine.space, loss, cost), UNLIMITED, width=width)
        return ImitationRanker(oracle, None, cost, loss, lead, attacker, attacker)

    def _fit(
        self,
        part: str,
        learner: Learner,
        weights: Weights,
        classifier: Weights | None,
        inputs: Indices,
        n_epochs: int | None,
        trial: Callable[[], float],
    ) -> int:
        """Run `n_epochs`, or else until the loss of `trial` stops falling. Return how many."""
        n_decisions = max(1, sum(len(self.golds[index]) for index in inputs))
        slowness = 1 if classifier is None else _SEARCH_SLOWNESS
        stopping = holdout.Stopping(slowness * n_decisions, is_text=False)
        for epoch in range(1, (n_epochs or stopping.most_epochs) + 1):
            self.source.classifier, self.source.dropout = classifier, self.dropout
            order = self.rng.permutation(inputs)
            for at in _shown(range(len(order)), f"{part}, epoch {epoch}"):
                with suppress(EndlessOutput):  # A half-hidden classifier may run on.
                    learner.epoch(order[at : at + 1])
                weights.clock += 1
            self.source.dropout = 0
            if not n_epochs and stopping.is_over(trial()):
                break
        return epoch

    def _steps(self, margin: float) -> Steps:
        """Make steps such that `margin` updates move a score by 1, which is then the margin."""
        norm, output_norm = max(1, self.scales.norm()), max(1, self.output_scales.norm())
        rate = 1 / (norm * (margin or 1))
        # A few features of the output compete with the many of its decisions.
        haste = min(max(1, norm / output_norm), _MOST_OUTPUT_RATE)
        return Steps(self.scales, rate, self.output_scales, haste * rate)

    def _decisions_per_loss(self, model: ProblemModel, inputs: Indices) -> float:
        """Measure the loss's unit, as the decisions that one slip changes over what it costs."""
        self.source.classifier = model.parts["classifier"].table
        space, n_changed, total = ProblemSpace(self.source, top_k=2), 0, 0.0
        frontier = Frontier(space, self.loss)
        for index in inputs[:: math.ceil(len(inputs) / _SAMPLE)].tolist():
            with suppress(EndlessOutput):
                self.source.open(index)
                gold = self.golds[index]
                padded = [*gold, *[PAST_THE_END] * (self.source.n_sites - len(gold))]
                frontier.restart(padded)
                if moves := list(frontier.successors().items()):
                    move, harm = moves[self.rng.integers(len(moves))]
                    frontier.take(*move)
                    slipped = decisions(space.output())
                    n_changed += sum(a != b for a, b in zip_longest(gold, slipped))
                    total += abs(harm)
        return n_changed / total if total else 1.0

    def _n_mistakes(self, model: ProblemModel, inputs: Indices) -> int:
        return sum(self._along_gold(model, inputs, self.source.n_mistakes))

    def _gate(self, model: ProblemModel, inputs: Indices, n_moves: float) -> float:
        """Return the gate that lets through so many moves from an average gold output."""
        gaps = self._along_gold(model, inputs, lambda: self.source.gaps(self.options.top_k))
        ordered, n = np.sort(np.concatenate(gaps)), round(n_moves * len(inputs))
        return math.inf if n >= len(ordered) else float(ordered[n]) * bool(n)

    def _along_gold(
        self, model: ProblemModel, inputs: Indices, measure: Callable[[], Any]
    ) -> list[Any]:
        measures = []
        for index in inputs.tolist():
            self.source.classifier = None  # while opening, which then needs no root
            self.source.open(index)
            self.source.classifier = model.parts["classifier"].table
            measures.append(measure())
        return measures

    def _mean_loss(
        self, model: ProblemModel, inputs: Indices, is_oracle: bool = False, searches: bool = True
    ) -> float:
        """Leave out the inputs whose root never ends: they are the same whatever the cost."""
        options = self.options if searches else replace(self.options, search="none")
        engine, losses = ProblemEngine(model, options, self.source), []
        for index in inputs.tolist():
            with suppress(EndlessOutput):
                answer = engine.answer(index, self.loss if is_oracle else None)
                losses.append(self.loss.score(answer))
        return sum(losses) / len(losses) if losses else math.inf


def _shown(items: Sequence[int], description: str) -> Any:
    return Progress(items, desc=description, unit=" inputs", leave=False, disable=None)
