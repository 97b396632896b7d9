"""The result of `explain`: the steps of a search and the features that decided, as text or data."""

from __future__ import annotations

import textwrap
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

from outspace.errors import shown
from outspace.options import Position

__all__ = ["Arc", "Change", "Choice", "Explanation", "Reason", "Step"]

_WIDTH = 100
_STEP_REASONS, _CHOICE_REASONS = 5, 3  # in the text; the data has them all


class Arc(NamedTuple):
    """A parser's label of a word."""

    head: int | None  # a position, or None for the root
    relation: str

    def __str__(self) -> str:
        return self.relation if self.head is None else f"{self.relation}[{self.head}]"


@dataclass(frozen=True)
class Reason:
    """A feature and its `support` in margins, negative if it speaks against the decision."""

    feature: str
    position: Position | None  # None for a function of the whole output
    support: float


@dataclass(frozen=True)
class Change:
    position: Position
    old: Any
    new: Any


@dataclass(frozen=True)
class Step:
    """A discrepancy: the search put `label` in the place of `replaced`.

    Those two are spelt as inside the model, where a chunker may mark ends with E- and S-. A sweep
    is one step, at the first position that it changed.
    """

    position: Position
    label: Any
    replaced: Any
    changes: list[Change]  # all that it did to the output, further on too
    cost: float  # after the step
    gain: float  # by how much the cost fell, which is the sum of the reasons
    reasons: list[Reason]  # the strongest support first


@dataclass(frozen=True)
class Choice:
    """A label that no step touched, against the runner-up; both spelt as in a Step.

    The weights are the classifier's, or in a cascade those of its last level.
    """

    position: Position
    label: Any
    rival: Any  # None if no other label was open
    lead: float  # the sum of the reasons; negative if a filter or the tree ruled out a rival
    reasons: list[Reason]


@dataclass(frozen=True)
class Explanation:
    """The search for one input. Costs are in margins, and a grid's outputs are lists of rows."""

    words: list[str] | None  # None unless the input is a sentence
    first: list[Any]  # the classifier's answer; a cascade's only one
    first_cost: float
    steps: list[Step]
    labels: list[Any]  # the final answer
    cost: float
    choices: list[Choice]

    def as_dict(self) -> dict[str, Any]:
        """The same fields, as data for `json.dumps`."""
        return asdict(self)

    def __str__(self) -> str:
        return "\n".join(map(shown, self._lines()))

    def _lines(self) -> Iterator[str]:
        if self.steps:
            yield f"The classifier's first answer, cost {self.first_cost:.2f}"
            yield from self._output(self.first)
        for number, step in enumerate(self.steps, 1):
            yield (
                f"Step {number}: {self._place(step.position)} {step.replaced} -> {step.label}, "
                f"cost {step.cost:.2f} ({-step.gain:+.2f})"
            )
            for change in step.changes:
                if change.position != step.position:
                    yield f"  and so {self._place(change.position)} {change.old} -> {change.new}"
            yield from self._reasons(step.reasons, _STEP_REASONS, None)
        yield f"The answer{'' if self.steps else ', with no search step'}, cost {self.cost:.2f}"
        yield from self._output(self.labels)
        if self.choices:
            yield "Labels that no step touched"
        for choice in self.choices:
            start = f"  {self._place(choice.position)} {choice.label}"
            is_arc = isinstance(choice.label, Arc)
            if choice.rival is None:
                yield f"{start}, {'with no close rival' if is_arc else 'the only label open'}"
            elif choice.lead < 0:
                why = "but kept for the whole tree's sake" if is_arc else "which was pruned"
                yield f"{start}, behind {choice.rival} by {-choice.lead:.2f}, {why}"
            else:
                yield f"{start}, ahead of {choice.rival} by {choice.lead:.2f}"
            yield from self._reasons(choice.reasons, _CHOICE_REASONS, choice.position)

    def _output(self, labels: list[Any]) -> list[str]:
        if labels and isinstance(labels[0], list):
            width = max(len(str(label)) for row in labels for label in row)
            return ["  " + " ".join(f"{label!s:>{width}}" for label in row) for row in labels]
        tokens = labels if self.words is None else map("{}/{}".format, self.words, labels)
        lines = textwrap.wrap(shown(" ".join(map(str, tokens))), _WIDTH, break_on_hyphens=False)
        return [f"  {line}" for line in lines]

    def _reasons(self, reasons: list[Reason], most: int, here: Position | None) -> Iterator[str]:
        """Format the strongest reasons for a decision, and the strongest against it."""
        against = [reason for reason in reasons[-1:] if reason.support < 0]
        for reason in [each for each in reasons[:most] if each.support > 0] + against:
            position = reason.position
            where = "" if position is None or position == here else f"  at {self._place(position)}"
            yield f"    {reason.support:+6.2f}  {reason.feature}{where}"

    def _place(self, position: Position) -> str:
        if isinstance(position, tuple):
            return str(position)
        return f"[{position}]" if self.words is None else f"[{position}] {self.words[position]}"
