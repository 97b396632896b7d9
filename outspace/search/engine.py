"""Wires the core's spaces, scorers and searches together, for training and prediction alike."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from outspace._core.scoring import Input, Layout, Mask, Potentials
from outspace._core.searching import (
    STEP_FOR_EACH_SITE,
    Beam,
    Callback,
    Cost,
    Decoder,
    Flipbit,
    Frontier,
    Greedy,
    LabelSpace,
    Level,
    LimitedDiscrepancy,
    Rivals,
    Scorer,
    Search,
    Space,
    Sum,
    Sweep,
)
from outspace.options import Options
from outspace.search.model import LinearModel, Model
from outspace.search.structure import Clique, reach

UNLIMITED = 2**31 - 1
RIVALS = 6  # labels tried at a site, for confidence and explanations
_SWEEP_GATE = 4.0  # margins by which a prefix may trail the best
SPACES = {"lds": LimitedDiscrepancy, "flipbit": Flipbit}


def frame(model: Model, more: Iterable[Clique] = ()) -> tuple[Layout, Mask]:
    """The first two arguments of an Input for this model, and for `more` cliques."""
    cliques = [*more, *(clique for part in model.parts.values() for clique in part.cliques)]
    return model.structure.layout(cliques), Mask(model.n_labels, model.grammar)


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

    def potentials(self, part: LinearModel, refined: bool = False) -> Potentials:
        """Only the parts that judge outputs can afford a network's refiner."""
        return Potentials(part.linear, self.source, refined, self._bonus)

    @cached_property
    def _bonus(self) -> list[float]:
        """A chunker's first label is O. Whole quarters keep the sums exact on every processor."""
        model = self.model
        penalty = round(4 * self.options.eagerness * model.temperature * model.margin) / 4
        return [-penalty] if penalty else []

    @cached_property
    def classifier(self) -> Potentials:
        """A cascade has none, but its last level has the same form."""
        part = self.model.classifier
        return self.linear_cost.potentials if part is None else self.potentials(part)

    @cached_property
    def linear_cost(self) -> Cost:
        """Without the user's functions."""
        return Cost(self.potentials(self.model.cost, refined=True))

    @cached_property
    def cost(self) -> Scorer:
        return self._with_extra(self.linear_cost, "cost")

    @cached_property
    def guide(self) -> Scorer:
        if self.model.heuristic is None:
            return self.cost
        return self._with_extra(self._linear_guide, "heuristic")

    @cached_property
    def _linear_guide(self) -> Cost:
        part = self.model.heuristic
        return self.linear_cost if part is None else Cost(self.potentials(part, refined=True))

    def _with_extra(self, cost: Cost, role: str) -> Scorer:
        return cost if self.extra is None else Sum(cost, self.extra(role))

    def new_space(self, kind: str, top_k: int, gate: float = math.inf) -> LabelSpace:
        return SPACES[kind](self.classifier, top_k, gate * self.model.margin)

    @cached_property
    def space(self) -> LabelSpace:
        gate = self.options.gate
        if gate is None:
            # A penalty must be able to overrule the classifier, however sure that is.
            gate = math.inf if self.options.penalties else self.model.gate
        space = self.new_space(self.options.space, self.options.top_k, gate)
        space.revisits |= self.model.is_lazy  # A move that came too early may need taking back.
        return space

    def classifier_errors(self, indices: NDArray[np.int32]) -> dict[str, float]:
        """The shares of known labels that it gets wrong, given gold history and given its own."""
        imitation, recurrent, n_known = self.space.errors(indices)
        return {
            "imitation_error": imitation / max(1, n_known),
            "recurrent_error": recurrent / max(1, n_known),
        }

    def search(self, guide: Scorer, judge: Scorer | None = None) -> Search:
        search = new_search(self.space, guide, judge, self.options, self.model.is_capped)
        if isinstance(search, Greedy):
            search.is_lazy = self.model.is_lazy
        return search

    def swept(self, search: Search, by: Potentials | None = None, bonus: float = 0) -> Search:
        """Let the search begin with any sweep that is wanted, by default on the guide's weights."""
        if width := self.model.sweep if self.options.sweep is None else self.options.sweep:
            potentials = by or self._linear_guide.potentials
            search.begin_with(Sweep(potentials, width, _SWEEP_GATE * self.model.margin, bonus))
        return search

    def level(
        self, potentials: Potentials, part: LinearModel, alpha: float = 0, after: int | None = None
    ) -> Level:
        """A level of a cascade that follows the first `after` filters, or all of them."""
        order = max(reach(part.cliques), self.model.grammar is not None)
        return Level(potentials, order, alpha, self.filters(after))

    def filters(self, n: int | None = None) -> Level | None:
        """The last of the first `n` filters, which leads back to the others."""
        if not (filters := self.model.filters[:n]):
            return None
        part, alpha = filters[-1]
        if len(filters) == 1 and (shortlist := self.model.shortlist):
            gate = shortlist.gate * self.model.margin
            return Level(self.potentials(part), 0, most=shortlist.most, gate=gate)
        return self.level(self.potentials(part), part, alpha, len(filters) - 1)

    def decoder(self, judge: Scorer | None = None) -> Decoder:
        """`judge` picks the answer among the outputs generated, in place of the cost."""
        if self.options.method == "cascade":
            return Decoder(cascade=self.level(self.linear_cost.potentials, self.model.cost))
        if self.options.search == "none":
            return Decoder(self.space)
        search = self.search(self.guide, judge or self.cost)
        return Decoder(self.space, self.swept(search), self.filters())

    def rivals(self, reach: float = math.inf) -> Rivals:
        """Those that seem to cost more than `reach` margins are not scored in full."""
        if self.extra is not None:
            reach = math.inf  # A function of the whole output could bring any of them near.
        space, screen = LimitedDiscrepancy(self.classifier, RIVALS), self.linear_cost.potentials
        return Rivals(space, self.cost, screen, reach * self.model.margin, _seconds(self.options))

    def outputs_near(
        self, answer: list[int], top_k: int, steps: int, width: int, floor: float = -math.inf
    ) -> Iterator[tuple[float, list[int]]]:
        """What a beam in each space finds from `answer`, with how much more it costs."""
        spaces = [self.new_space(kind, top_k) for kind in SPACES]
        return outputs_near(spaces, self.cost, answer, self.options, steps, width, floor)


def new_search(
    space: Space, guide: Scorer, judge: Scorer | None, options: Options, is_capped: bool = False
) -> Search:
    """Make the search that the options name. A capped one's steps are bounded by its input."""
    frontier, seconds = Frontier(space, guide, None if judge is guide else judge), _seconds(options)
    usual = STEP_FOR_EACH_SITE if options.search == "uphill" else UNLIMITED
    steps = usual if options.max_steps is None else options.max_steps
    search: Search
    if options.search == "uphill":
        search = Beam(frontier, steps, seconds, width=1)
    elif options.search == "beam":
        patience = 2 * options.beam_width if options.max_steps is None else UNLIMITED
        search = Beam(frontier, steps, seconds, options.beam_width, patience)
    else:
        search = Greedy(frontier, steps, seconds)
    search.is_capped = is_capped
    return search


def outputs_near(
    spaces: Iterable[Space],
    cost: Scorer,
    answer: list[int],
    options: Options,
    steps: int,
    width: int,
    floor: float,
) -> Iterator[tuple[float, list[int]]]:
    """Yield what a beam in each space finds from `answer`, with how much more it costs."""
    for space in spaces:
        space.revisits = True
        space.restart(answer)
        beam = Beam(Frontier(space, cost), steps, _seconds(options), width)
        beam.floor = floor
        yield from beam.outputs(width)


def _seconds(options: Options) -> float:
    return math.inf if options.time_limit is None else options.time_limit
