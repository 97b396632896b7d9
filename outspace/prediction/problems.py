"""Predict with a trained model of a user's own problem."""

from __future__ import annotations

import operator
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, ClassVar

from outspace._core.deciding import ProblemInput, ProblemLoss
from outspace.options import Options
from outspace.prediction.worker import ranked_outputs
from outspace.search.problems import Decisions, ProblemEngine, ProblemModel, decisions

# An output is taken for endless after this many decisions, and this many times the longest gold's.
_MOST_DECISIONS, _TIMES_THE_LONGEST = 10_000, 10


@dataclass(frozen=True, eq=False)
class ProblemPredictor:
    """A model with its options. It holds no code, so each call is given the problem."""

    kind: ClassVar[str] = "StructuredPredictor"
    model: ProblemModel
    options: Options
    credit: str = ""

    def with_search(self, changes: dict[str, Any]) -> ProblemPredictor:
        options = replace(self.options, **changes)
        is_capped = self.model.is_capped and not options.steps_are_among(changes)
        return replace(self, model=replace(self.model, is_capped=is_capped), options=options)

    def check(self) -> None:
        """Every valid search option suits every model."""

    def engine(
        self, problem: Any, inputs: Iterable[Any], golds: list[Decisions] | None = None
    ) -> ProblemEngine:
        """Make an engine for one call: an input may have changed by the next."""
        source = ProblemInput(problem, list(inputs), golds, "input {}".format, self.model.longest)
        source.most_decisions = _MOST_DECISIONS + _TIMES_THE_LONGEST * self.model.longest
        return ProblemEngine(self.model, self.options, source)

    def outputs(self, problem: Any, inputs: Iterable[Any]) -> list[Decisions]:
        engine = self.engine(problem, inputs)
        return [decisions(engine.answer(index)) for index in range(engine.source.n_inputs)]

    def nbest(self, problem: Any, x: Any, n: int) -> list[tuple[Decisions, float]]:
        """Return the answer and the cheapest outputs that a beam finds around it, with costs."""
        if operator.index(n) < 1:
            raise ValueError(f"n must be at least 1: {n}")
        engine = self.engine(problem, [x])
        found = ranked_outputs(engine.answer(0), engine.cost, engine.outputs_near, n)
        return [(decisions(labels), cost) for labels, cost in found]

    def mean_loss(
        self, problem: Any, inputs: list[Any], golds: list[Decisions], is_oracle: bool = False
    ) -> float:
        """Return the mean loss of the answers; or of the best outputs that the search generates."""
        if not inputs:
            raise ValueError("there are no inputs to score")
        engine, total = self.engine(problem, inputs, golds), 0.0
        loss = ProblemLoss(engine.source)
        for index in range(len(inputs)):
            total += loss.score(engine.answer(index, loss if is_oracle else None))
            engine.source.n_mistakes()  # for its check that gold is legal
        return total / len(inputs)
