"""A trained model of a user's own problem, and the engine that searches its outputs."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from outspace._core.deciding import PAST_THE_END, ProblemCost, ProblemInput, ProblemSpace, Weights
from outspace._core.searching import Decoder, Scorer, Search
from outspace.options import Options
from outspace.search.engine import new_search, outputs_near

Decisions = tuple[int, ...]


@dataclass(frozen=True, eq=False)
class NamedWeights:
    """The weights, in margins, of the features with these distinct keys."""

    keys: NDArray[np.uint32]
    values: NDArray[np.float32]

    @classmethod
    def averaging(cls, learned: Weights) -> NamedWeights:
        keys, means = learned.averaged()
        values = np.array(means, np.float32)
        return cls(keys[values != 0], values[values != 0])

    @cached_property
    def table(self) -> Weights:
        return self.new_table()

    def new_table(self) -> Weights:
        """Make a copy for the core, which may learn further."""
        return Weights(self.keys.copy(), self.values.tolist())


@dataclass(frozen=True, eq=False)
class ProblemModel:
    """Immutable, so threads share it."""

    parts: Mapping[str, NamedWeights]  # classifier, cost, and for HC-Search heuristic
    gate: float  # margins
    longest: int  # of the gold outputs
    is_capped: bool = False  # whether its search budget came from a file
    report: Mapping[str, Any] = field(default_factory=dict)  # what training measured


class ProblemEngine:
    """A model at work on the inputs of `source`. It holds scratch memory, so one to a thread."""

    def __init__(self, model: ProblemModel, options: Options, source: ProblemInput) -> None:
        self.model, self.options, self.source = model, options, source
        source.classifier = model.parts["classifier"].table
        gate = model.gate if options.gate is None else options.gate
        self.space = ProblemSpace(source, options.space == "lds", options.top_k, gate)
        costs = {name: ProblemCost(source, part.table) for name, part in model.parts.items()}
        self.cost = costs["cost"]
        self.guide = costs.get("heuristic", self.cost)

    def search(self, guide: Scorer, judge: Scorer | None = None) -> Search:
        return new_search(self.space, guide, judge, self.options, self.model.is_capped)

    def answer(self, index: int, judge: Scorer | None = None) -> list[int]:
        """Return an input's output, as the core's labels. `judge` picks it in the cost's place."""
        if self.options.search == "none":
            return Decoder(self.space).output(index)
        search = self.search(self.guide, judge or self.cost)
        if self.options.search == "uphill" and self.options.max_steps is None:
            search.max_steps = len(decisions(Decoder(self.space).output(index)))
        return Decoder(self.space, search).output(index)

    def outputs_near(self, answer: list[int], n: int) -> Iterator[tuple[float, list[int]]]:
        """Yield outputs that cost no less than the answer, with how much more."""
        top_k = max(n, self.options.top_k)
        spaces = [ProblemSpace(self.source, reconsiders, top_k) for reconsiders in (True, False)]
        return outputs_near(spaces, self.cost, answer, self.options, 2 * n, n, floor=0)


def decisions(labels: Sequence[int]) -> Decisions:
    """Strip the padding from an output of the core."""
    return tuple(labels[: labels.index(PAST_THE_END)])
