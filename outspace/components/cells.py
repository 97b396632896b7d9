"""The inputs that a model was given for a document, kept so that its spans can be rated later."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from outspace.prediction.constraints import Allowed
from outspace.prediction.predictor import Predictor
from outspace.prediction.spans import Neighbourhood, neighbourhood_of
from outspace.spans import Span
from outspace.support.caching import cached

RewardsByCell = dict[int, dict[Span, float]]  # that the cost counts; spans count a cell's words


class Cells(NamedTuple):
    """A model's inputs: a document's sentences, or the cells within them."""

    inputs: Sequence[Any]
    allowed: Sequence[Allowed] | None
    bounds: list[int]  # the first word of each, and then the number of words


class LabelledCells:
    """Cells, with the classes that one model gave their words."""

    def __init__(self, predictor: Predictor, cells: Cells, ids: NDArray[np.int32]) -> None:
        self.predictor, (self.inputs, self.allowed, self.bounds) = predictor, cells
        self.ids = ids  # [T] into the model's classes
        self.find_rewards: Callable[[LabelledCells], RewardsByCell] | None = None
        self._last: tuple[int, Neighbourhood] | None = None  # Spans are mostly rated in order.

    def cell_of(self, word: int) -> int:
        return bisect_right(self.bounds, word) - 1

    def given(self, cells: Sequence[int]) -> tuple[list[Any], list[Allowed] | None]:
        """Return the inputs of these cells, and what each permits."""
        allowed = [self.allowed[cell] for cell in cells] if self.allowed else None
        return [self.inputs[cell] for cell in cells], allowed

    def confidence(self, first: int, after: int) -> float:
        """Return the probability that the span which these words make is right."""
        cell, last = self.cell_of(first), self._last
        if last is None or last[0] != cell:
            self._last = last = cell, self._neighbourhood(cell)
        start = self.bounds[cell]
        least = last[1].least_probability(first - start, after - start)
        return float(self.predictor.model.span_probability(least))

    def _neighbourhood(self, cell: int) -> Neighbourhood:
        coding, ids = self.predictor.coding, self.ids[self.bounds[cell] : self.bounds[cell + 1]]
        answer = coding.encode([list(map(coding.classes.__getitem__, ids))]).tolist()
        found = neighbourhood_of(answer, self.predictor, *self.given([cell]))
        return found.rewarded(coding, self._rewards.get(cell, {}))

    @cached
    def _rewards(self) -> RewardsByCell:
        return self.find_rewards(self) if self.find_rewards else {}
