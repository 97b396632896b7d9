"""Wires the core's spaces, scorers and searches together, for training and prediction alike."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from outspace._core.scoring import Input, Layout, Mask, Potentials
from outspace._core.searching import (
    Beam,
    Callback,
    Cost,
    Decoder,
    Flipbit,
    Frontier,
    Greedy,
    Level,
    LimitedDiscrepancy,
    Scorer,
    Search,
    Space,
    Sum,
)
from outspace.options import Options
from outspace.search.cliques import layout, reach
from outspace.search.model import Model, Part

UNLIMITED = 2**31 - 1
SPACES = {"lds": LimitedDiscrepancy, "flipbit": Flipbit}


def frame(model: Model) -> tuple[Layout, Mask]:
    """The first two arguments of an Input for this model."""
    cliques = [clique for part in model.parts.values() for clique in part.cliques]
    return layout(model.shape, cliques), Mask(model.n_labels, model.grammar)


class Engine:
    """A model at work on the inputs of `source`. It holds scratch memory, so one to a thread.

    `extra` makes the term that Python functions of the whole output add to a part's score.
    """

    def __init__(
        self,
        model: Model,
        options: Options,
        source: Input,
        extra: Callable[[str], Callback] | None = None,
    ) -> None:
        self.model, self.options, self.source, self.extra = model, options, source, extra

    def potentials(self, name: str) -> Potentials:
        return Potentials(self.model.parts[name].linear, self.source)

    def scorer(self, name: str) -> Scorer:
        cost = Cost(self.potentials(name))
        return cost if self.extra is None else Sum(cost, self.extra(name))

    @cached_property
    def cost(self) -> Scorer:
        return self.scorer("cost")

    @cached_property
    def guide(self) -> Scorer:
        return self.scorer("heuristic") if "heuristic" in self.model.parts else self.cost

    def new_space(self, kind: str, top_k: int, gate: float = math.inf) -> Space:
        # A cascade has no classifier, but its last level has the same form.
        name = "classifier" if "classifier" in self.model.parts else "cost"
        return SPACES[kind](self.potentials(name), top_k, gate * self.model.margin)

    @cached_property
    def space(self) -> Space:
        gate = self.options.gate
        if gate is None:
            # A penalty must be able to overrule the classifier, however sure that is.
            gate = math.inf if self.options.penalties else self.model.gate
        return self.new_space(self.options.space, self.options.top_k, gate)

    def classifier_errors(self, indices: NDArray[np.int32]) -> dict[str, float]:
        """The shares of known labels that it gets wrong, given gold history and given its own."""
        imitation, recurrent, n_known = self.space.errors(indices)
        return {
            "imitation_error": imitation / max(1, n_known),
            "recurrent_error": recurrent / max(1, n_known),
        }

    def search(self, guide: Scorer, judge: Scorer | None = None) -> Search:
        options = self.options
        frontier = Frontier(self.space, guide, None if judge is guide else judge)
        seconds = math.inf if options.time_limit is None else options.time_limit
        steps = UNLIMITED if options.max_steps is None else options.max_steps
        if options.search != "beam":
            return Greedy(frontier, steps, seconds)
        patience = 2 * options.beam_width if options.max_steps is None else UNLIMITED
        return Beam(frontier, steps, seconds, options.beam_width, patience)

    def level(self, part: Part, alpha: float, previous: Level | None) -> Level:
        order = max(reach(part.cliques), self.model.grammar is not None)
        return Level(Potentials(part.linear, self.source), order, alpha, previous)

    def filters(self) -> Level | None:
        """The last of the cascade's filters, which leads back to the others."""
        level = None
        for number, alpha in enumerate(self.model.alphas):
            level = self.level(self.model.parts[f"filter{number}"], alpha, level)
        return level

    def decoder(self, judge: Scorer | None = None) -> Decoder:
        """`judge` picks the answer among the outputs generated, in place of the cost."""
        if self.options.method == "cascade":
            return Decoder(cascade=self.level(self.model.parts["cost"], 0, self.filters()))
        if self.options.search == "none":
            return Decoder(self.space)
        return Decoder(self.space, self.search(self.guide, judge or self.cost), self.filters())
