"""The stages of training, in order: any filters, the classifier, any heuristic, and the cost.

Each stage trains one linear model (a part), with its own learner and held-out test. A filter prunes
labels, the classifier gives the first output, the heuristic guides HC-Search, and the cost picks
the answer. `plan` lists the stages, and a Trainer runs each.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, ClassVar, NamedTuple

from outspace._core.scoring import Linear, Potentials
from outspace._core.searching import (
    Beam,
    ChainLearner,
    ClassifierLearner,
    Cost,
    FilterLearner,
    Flipbit,
    Frontier,
    ImitationRanker,
    Learner,
    Ranker,
    Scorer,
    Search,
    SelectionRanker,
    Sum,
)
from outspace.options import Options
from outspace.prediction.tasks import TaskSpec
from outspace.search.callbacks import WholeOutput
from outspace.search.engine import UNLIMITED, Engine
from outspace.search.model import Filter, LinearModel, Model
from outspace.training import cascade
from outspace.training.holdout import Indices
from outspace.training.parts import Cliques

Ranking = tuple[Linear, Scorer, Scorer, float, Search]  # what every Ranker takes

_CLASSIFIER_MARGIN = 0.5  # of the cost's


class StageContext(NamedTuple):
    """What a stage builds its learner from."""

    engine: Engine  # with the parts trained so far
    part: LinearModel
    margin: float
    loss: Callable[[], Scorer]
    whole: WholeOutput  # learns the weights of the user's functions


@dataclass(frozen=True)
class Stage(ABC):
    name: str  # of its part, as in `Model.parts`
    cliques: Cliques
    is_early: ClassVar[bool] = False  # It scores every site, so it does without `cost:` templates.
    only_generates: ClassVar[bool] = False  # In its trials, the true loss picks the answer.

    @abstractmethod
    def learner(self, context: StageContext) -> Learner: ...

    def placed(self, model: Model, part: LinearModel) -> Model:
        """Return the model with this stage's trained part in its place."""
        field: dict[str, Any] = {self.name: part}
        return replace(model, **field)

    def trial(self, model: Model, part: LinearModel) -> tuple[Model, dict[str, Any]]:
        """Return a model whose answers `part` decides, and the options that make it so."""
        return replace(model, cost=part, heuristic=None), {}

    def before_epoch(self, learner: Any, context: StageContext, epoch: int) -> None:  # noqa: B027
        pass

    def tuned(self, engine: Engine, held_out: Indices) -> Model:
        """Choose what must be known before the next stage begins."""
        return engine.model


class ClassifierStage(Stage):
    is_early = True

    def learner(self, context: StageContext) -> Learner:
        engine = context.engine
        own = Engine(self.placed(engine.model, context.part), engine.options, engine.source)
        return ClassifierLearner(own.space, context.margin * _CLASSIFIER_MARGIN)

    def trial(self, model: Model, part: LinearModel) -> tuple[Model, dict[str, Any]]:
        return self.placed(model, part), {"search": "none"}

    def before_epoch(self, learner: Any, context: StageContext, epoch: int) -> None:
        if context.engine.options.history == "own":
            learner.own_history = 1 - 0.5 ** (epoch - 1)


class CostStage(Stage):
    """Trains a part that scores complete outputs and guides the search."""

    def learner(self, context: StageContext) -> Learner:
        engine, part, margin, make_loss, whole = context
        if engine.options.learner == "paper":
            margin = 0
        potentials = engine.potentials(part, refined=True)
        cost: Scorer = Cost(potentials)
        if engine.extra is not None:
            cost = Sum(cost, whole.scorer(self.name, lambda: part.linear.clock))
        loss = make_loss()
        ranking = (part.linear, cost, loss, margin, engine.search(cost))
        return self._ranker(engine, ranking, potentials, Sum(cost, loss, -margin))

    def _ranker(
        self, engine: Engine, ranking: Ranking, potentials: Potentials, augmented: Scorer
    ) -> Learner:
        (_, cost, loss, margin, _), options = ranking, engine.options
        augmented_search = engine.search(augmented)
        if options.learner == "margin":
            return Ranker(*ranking, engine.swept(augmented_search, potentials, margin))
        width = options.beam_width if options.search == "beam" else 1
        beam = Beam(Frontier(engine.space, loss, cost), UNLIMITED, width=width)
        return ImitationRanker(
            beam, *ranking, augmented_search, is_thorough=options.learner == "paper"
        )


class HeuristicStage(CostStage):
    """Trains HC-Search's heuristic, for as long as that lowers the generation loss."""

    only_generates = True


class SelectionStage(CostStage):
    """Trains HC-Search's cost, which picks among the outputs that the heuristic generates."""

    def _ranker(
        self, engine: Engine, ranking: Ranking, potentials: Potentials, augmented: Scorer
    ) -> Learner:
        _, _, loss, _, _ = ranking
        oracle, augmented_search = (
            engine.search(engine.guide, judge) for judge in (loss, augmented)
        )
        return SelectionRanker(engine.swept(oracle), *ranking, augmented_search)

    def trial(self, model: Model, part: LinearModel) -> tuple[Model, dict[str, Any]]:
        return self.placed(model, part), {}


@dataclass(frozen=True)
class FilterStage(Stage):
    share: float  # of the tolerance
    is_early = True

    def learner(self, context: StageContext) -> Learner:
        engine = context.engine
        level = engine.level(engine.potentials(context.part), context.part, cascade.TRAINING_ALPHA)
        return FilterLearner(level, context.margin, cascade.WITNESSES)

    def placed(self, model: Model, part: LinearModel) -> Model:
        return replace(model, filters=(*model.filters, Filter(part, 0)))

    def trial(self, model: Model, part: LinearModel) -> tuple[Model, dict[str, Any]]:
        exact = {"method": "cascade", "loss": "hamming", "output_features": None, "penalties": None}
        return replace(model, cost=part), exact

    def before_epoch(self, learner: Any, context: StageContext, epoch: int) -> None:
        context.part.linear.shrink(cascade.SHRINKAGE)

    def tuned(self, engine: Engine, held_out: Indices) -> Model:
        return cascade.choose_alpha(engine, held_out, self.share)


class ShortlistStage(ClassifierStage):
    """Trains a first filter for many labels, which prunes each site on its own."""

    def learner(self, context: StageContext) -> Learner:
        space = Flipbit(context.engine.potentials(context.part))
        return ClassifierLearner(space, context.margin * _CLASSIFIER_MARGIN)

    def placed(self, model: Model, part: LinearModel) -> Model:
        return replace(model, filters=(Filter(part, 0),))

    def trial(self, model: Model, part: LinearModel) -> tuple[Model, dict[str, Any]]:
        return replace(model, classifier=part), {"method": "search", "search": "none"}

    def tuned(self, engine: Engine, held_out: Indices) -> Model:
        return cascade.choose_shortlist(engine, held_out)


class LastLevelStage(Stage):
    def learner(self, context: StageContext) -> Learner:
        engine, part = context.engine, context.part
        level = engine.level(engine.potentials(part, refined=True), part)
        return ChainLearner(level, context.margin)


def plan(spec: TaskSpec, options: Options, n_labels: int, has_grammar: bool) -> list[Stage]:
    cliques, orders = spec.structure.cliques, []
    if "cascade" in (options.method, options.candidates):
        if not spec.structure.is_sequence:
            raise ValueError("a cascade labels sequences, not grids; use search or hc")
        orders = cascade.orders(options, n_labels, has_grammar)
    last = cliques(orders.pop() if options.method == "cascade" else options.order, edges=True)
    share = cascade.share_of_tolerance(len(orders))
    filters: list[Stage] = [
        ShortlistStage("filter0", ())
        if order == 0 and n_labels > cascade.MOST_LABELS_TO_PAIR
        else FilterStage(f"filter{number}", cliques(order, edges=True), share)
        for number, order in enumerate(orders)
    ]
    if options.method == "cascade":
        return [*filters, LastLevelStage("cost", last)]
    history = options.classifier_order
    if history is None:
        history = min(options.order, spec.classifier_order)
    classifier = ClassifierStage("classifier", cliques(history, edges=False))
    if options.method == "hc":
        apart = HeuristicStage("heuristic", last), SelectionStage("cost", last)
        return [*filters, classifier, *apart]
    return [*filters, classifier, CostStage("cost", last)]
