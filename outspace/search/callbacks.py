"""Wrap the user's `output_features` and `penalties` as scorers that the search can call."""

from __future__ import annotations

import math
import numbers
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from outspace._core.scoring import Input
from outspace._core.searching import Callback
from outspace.options import Options
from outspace.search.labels import PlainCoding
from outspace.search.model import Model

# Turns the label numbers of the current input into what the user's functions take.
Present = Callable[[Sequence[int]], tuple[Any, Any]]


def finite(value: Any, name: str) -> float:
    if not isinstance(value, numbers.Real) and not hasattr(value, "__float__"):
        raise TypeError(f"{name} must return a number, not {value!r:.60}")
    if not math.isfinite(value):
        raise ValueError(f"{name} returned {value}; it must return a finite number")
    return float(value)


class WholeOutput:
    """Evaluates the user's functions, and holds their weights in each part of a model."""

    def __init__(self, model: Model, options: Options, source: Input, present: Present) -> None:
        self.options, self.source, self.present = options, source, present
        self.margin = model.margin
        self.weights = defaultdict(float, model.output_weights)
        self._timed: defaultdict[str, float] = defaultdict(float)  # for averaging, as in the core

    @property
    def extra(self) -> Callable[[str], Callback] | None:
        """The `extra` argument of an Engine: None if the user gave no functions."""
        return self.scorer if self.options.judge_whole_outputs else None

    def values(self, option: str, labels: Sequence[int]) -> dict[str, float]:
        """Call the functions in `option` on an output of the current input."""
        found: dict[str, float] = {}
        arguments = self.present(labels)
        for name, function in (getattr(self.options, option) or {}).items():
            result = function(*arguments)
            if isinstance(result, Mapping):
                found |= {f"{name}:{key}": finite(value, name) for key, value in result.items()}
            else:
                found[name] = finite(result, name)
        return found

    def terms(self, part: str, labels: Sequence[int]) -> dict[str, float]:
        """Return what each function adds to the cost."""
        terms = {}
        if self.options.output_features:
            for name, value in self.values("output_features", labels).items():
                terms[name] = -value * self.weights.get(f"{part}/{name}", 0.0)
        if self.options.penalties:
            for name, value in self.values("penalties", labels).items():
                terms[f"penalty {name}"] = value * self.margin
        return terms

    def scorer(self, part: str, clock: Callable[[], float] | None = None) -> Callback:
        """Make the scorer of one part. Given a `clock` for averaging, it also learns."""

        def rate(labels: list[int]) -> float:
            return sum(self.terms(part, labels).values())

        def update(better: list[int], worse: list[int]) -> None:
            assert clock is not None
            for labels, sign in ((better, 1), (worse, -1)):
                for name, value in self.values("output_features", labels).items():
                    self.weights[f"{part}/{name}"] += sign * value
                    self._timed[f"{part}/{name}"] += sign * value * clock()

        return Callback(self.source, rate, None if clock is None else update)

    def averaged(self, clock: float) -> dict[str, float]:
        return {name: value - self._timed[name] / clock for name, value in self.weights.items()}


def presenter(model: Model, coding: PlainCoding, source: Input, inputs: Sequence[Any]) -> Present:
    """Make a function from label numbers to the (input, output) that users' functions take."""

    def present(numbers: Sequence[int]) -> tuple[Any, Any]:
        item, (rows, _) = inputs[source.index], source.shape(source.index)
        is_sentence = model.structure.is_sequence and isinstance(item, tuple)
        output = model.structure.output(coding.decode(numbers), rows)
        return list(item) if is_sentence else item, output

    return present
