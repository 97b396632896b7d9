"""A trained parser, and the engine that searches its space of trees."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from outspace._core.parsing import TreeCost, TreeSpace
from outspace._core.scoring import STEPS_PER_NAT
from outspace._core.searching import Decoder, Frontier, Scorer
from outspace.network.parser.layers import LinearTags, ParserNetwork
from outspace.options import Options
from outspace.search.engine import new_search, outputs_near

Tag = tuple[str | None, str | None, str | None]  # UPOS, XPOS and features
Tree = list[tuple[int, int]]  # each word's head, or -1, and the number of its relation

N_WEIGHTS = 1 << 16  # of the cost; few enough to stay in a processor's cache
_EFFORT = 60  # moves for each word, which an ordinary sentence does not come near
_RIVALS, _RIVALS_GATE = 8, 7.0  # arcs tried for a word's confidence, and how many nats they trail


@dataclass(frozen=True)
class TreeLabels:
    tags: tuple[Tag, ...]  # those of one UPOS lie together
    relations: tuple[str, ...]  # the root's first

    @cached_property
    def fine_counts(self) -> Counter[str | None]:
        """How many tags each UPOS has, in their order."""
        return Counter(upos for upos, _, _ in self.tags)

    @cached_property
    def numbers(self) -> dict[str | None, int]:
        """The number of each relation that a word with a head can have."""
        return {name: number for number, name in enumerate(self.relations) if number}

    @cached_property
    def joining_relation(self) -> int:
        """The relation between the pieces of a very long sentence."""
        return self.numbers.get("parataxis") or self.numbers.get("dep") or 1


@dataclass(frozen=True, eq=False)
class TreeModel:
    """Immutable, so threads share it."""

    network: ParserNetwork
    labels: TreeLabels
    weights: NDArray[np.float32]  # of the cost, in steps; whole numbers once it is trained
    gate: float = 3.0  # nats
    temperature: float = 1.0  # nats
    is_capped: bool = False  # whether its search budget came from a file
    report: Mapping[str, Any] = field(default_factory=dict)  # what training measured


class TreeEngine:
    """A parser at work. It holds scratch memory, so there is one to a thread."""

    def __init__(
        self,
        model: TreeModel,
        options: Options,
        learning_rate: float = 0,
        linear: LinearTags | None = None,
    ) -> None:
        self.model, self.options = model, options
        self.source = model.network.source(model.labels.joining_relation, linear)
        self.cost = TreeCost(self.source, model.weights, learning_rate)
        gate = model.gate if options.gate is None else options.gate
        self.space = TreeSpace(
            self.source, options.space == "lds", options.top_k, gate * STEPS_PER_NAT
        )
        if options.search == "greedy" and not learning_rate:
            self.space.effort = _EFFORT
        self.decoder = self.new_decoder()

    def new_decoder(self, judge: Scorer | None = None) -> Decoder:
        """`judge` picks the answer among the trees generated, in place of the cost."""
        search = new_search(self.space, self.cost, judge, self.options, self.model.is_capped)
        return Decoder(self.space, None if self.options.search == "none" else search)

    def rivals(self, answer: list[int]) -> dict[tuple[int, int], float]:
        """Return how many nats more each move from the answer costs, by its word and arc."""
        self._rivals.restart(answer)
        return {move: gap / STEPS_PER_NAT for move, gap in self._rivals.successors().items()}

    @cached_property
    def _rivals(self) -> Frontier:
        space = TreeSpace(self.source, True, _RIVALS, _RIVALS_GATE * STEPS_PER_NAT)
        space.revisits = True
        return Frontier(space, self.cost)

    def outputs_near(self, answer: list[int], n: int) -> Iterator[tuple[float, list[int]]]:
        """Yield outputs that cost no less than the answer, with how many steps more."""
        top_k = max(n, self.options.top_k)
        spaces = [TreeSpace(self.source, reconsiders, top_k) for reconsiders in (True, False)]
        return outputs_near(spaces, self.cost, answer, self.options, 2 * n, n, floor=0)


def probabilities(
    rivals: Mapping[tuple[int, int], float], n_words: int, temperature: float
) -> list[float]:
    """Return the probability of each word's arc: a softmax over the costs of its rivals."""
    odds = [1.0] * n_words
    for (site, _), gap in rivals.items():
        # A rival that the search passed over is a tie, so the answer stays the likeliest.
        odds[site] += math.exp(-max(gap, 0) / temperature)
    return [1 / total for total in odds]
