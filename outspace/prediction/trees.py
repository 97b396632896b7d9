"""Apply a trained parser to sentences."""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from outspace._core.parsing import arc_parts
from outspace._core.scoring import STEPS_PER_NAT, NoLabelling
from outspace._core.searching import MOST_SITES
from outspace.features.text import TextEncoder
from outspace.network.parser.layers import LinearTags
from outspace.options import Options
from outspace.prediction.arcs import narrowed_to_a_tree, numbered_arcs
from outspace.prediction.constraints import Allowed
from outspace.prediction.predictor import Predictor
from outspace.prediction.worker import ranked_outputs
from outspace.search.trees import TreeEngine, TreeModel, probabilities
from outspace.support.threads import batches

Result = TypeVar("Result")
Arc = tuple[int | None, str]  # a word's head, which is None for the root, and its relation
_TAGGER_WEIGHT = 4.0  # nats for each of the linear tagger's margins


class Analyses(NamedTuple):
    """Numbers for all the words of some sentences, in a row."""

    tags: NDArray[np.int32]
    heads: NDArray[np.int32]  # indices into the row; -1 for a root
    relations: NDArray[np.int32]


@dataclass(frozen=True, eq=False)
class TreePredictor:
    """Immutable but for its pool of engines, of which each call borrows one."""

    model: TreeModel
    options: Options
    tagger: Predictor | None = None  # a linear one, whose scores of UPOS add to the network's
    credit: str = ""
    _idle: list[TreeEngine] = field(default_factory=list, init=False)

    def check(self) -> None:
        """Raise ValueError now if the parts would fail on the first input."""
        self._idle.append(self._new_engine())

    def with_search(self, changes: dict[str, Any]) -> TreePredictor:
        options = replace(self.options, **changes)
        is_capped = self.model.is_capped and not options.steps_are_among(changes)
        return replace(self, model=replace(self.model, is_capped=is_capped), options=options)

    def run(self, job: Callable[[TreeEngine], Result], sentences: Sequence[Any]) -> Result:
        """Load the sentences into an engine, and call `job` on it."""
        try:
            engine = self._idle.pop()
        except IndexError:
            engine = self._new_engine()
        engine.source.load(sentences)
        result = job(engine)
        if engine.source.most_sites <= MOST_SITES:
            self._idle.append(engine)
        return result

    def _new_engine(self) -> TreeEngine:
        return TreeEngine(self.model, self.options, linear=self.linear_tags())

    def linear_tags(self) -> LinearTags | None:
        if self.tagger is None:
            return None
        encoder, model = self.tagger.encoder, self.tagger.model
        if not isinstance(encoder, TextEncoder) or encoder.n_columns != 1 or encoder.lexicons.given:
            raise ValueError("the parser's tagger reads more than words")
        if list(self.tagger.coding.names) != list(self.model.labels.fine_counts):
            raise ValueError("the parser's tagger is for other tags")
        scale = _TAGGER_WEIGHT * STEPS_PER_NAT / model.margin
        return LinearTags(encoder.compiled, model.cost.packed[0], scale)

    def analyses(self, sentences: Sequence[Any]) -> Analyses:
        """Parse some thousands of words at a time, since the trunk's units for all are held."""
        if len(parts := batches(sentences)) == 1:
            return Analyses(*self.run(_analyses, sentences))
        found, first = [], 0
        for part in parts:
            tags, heads, relations = self.run(_analyses, sentences[part])
            found.append((tags, np.where(heads < 0, heads, heads + first), relations))
            first += len(tags)
        return Analyses(*map(np.concatenate, zip(*found, strict=True)))

    def parse(self, words: Sequence[Any], allowed: Allowed, rated: bool) -> list[tuple[Any, ...]]:
        """Return each word's head and relation and, if `rated`, their probability."""

        def job(engine: TreeEngine) -> list[Any]:
            arcs = self.arcs(engine, answer := self.answer(engine, allowed))
            if not rated:
                return arcs
            chances = probabilities(engine.rivals(answer), len(answer), self.model.temperature)
            # An arc that joins the pieces of a long sentence was never scored.
            is_scored = (
                head in (None, arc_parts(x)[0]) for (head, _), x in zip(arcs, answer, strict=True)
            )
            return [
                (*arc, p * scored) for arc, p, scored in zip(arcs, chances, is_scored, strict=True)
            ]

        return self.run(job, [words])

    def nbest(
        self, words: Sequence[Any], n: int, allowed: Allowed
    ) -> list[tuple[list[Arc], float]]:
        """Return the answer and the cheapest trees that a beam finds around it, with costs."""
        if operator.index(n) < 1:
            raise ValueError(f"n must be at least 1: {n}")

        def job(engine: TreeEngine) -> list[tuple[list[Arc], float]]:
            answer = self.answer(engine, allowed)
            found = ranked_outputs(answer, engine.cost, engine.outputs_near, n)
            return [(self.arcs(engine, labels), cost / STEPS_PER_NAT) for labels, cost in found]

        return self.run(job, [words])

    def answer(self, engine: TreeEngine, allowed: Allowed) -> list[int]:
        """Parse the one sentence that the engine has, and return the engine's labels."""
        if allowed is None:
            return engine.decoder.output(0)
        n_words = engine.source.shape(0)[1]
        arcs = numbered_arcs(allowed, n_words, self.model.labels.relations)
        surely_fitting = narrowed_to_a_tree(arcs, n_words)
        engine.source.allow_arcs(0, arcs)
        try:
            return engine.decoder.output(0)
        except NoLabelling:  # The classifier's first choices left a later word with none.
            engine.source.allow_arcs(0, surely_fitting)
            return engine.decoder.output(0)

    def arcs(self, engine: TreeEngine, labels: Sequence[int]) -> list[Arc]:
        names = self.model.labels.relations
        return [(None if head < 0 else head, names[n]) for head, n in engine.source.tree(labels)]


def _analyses(engine: TreeEngine) -> tuple[NDArray[np.int32], ...]:
    return engine.source.analyses(engine.decoder)
