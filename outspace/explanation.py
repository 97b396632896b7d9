"""Why a model answers as it does: the path of its search, and the features that decided."""

from __future__ import annotations

import math
import textwrap
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from outspace._core.searching import Beam, Cost, Frontier
from outspace.prediction.attribution import Attribution, Output
from outspace.prediction.constraints import Allowed, Position
from outspace.prediction.predictor import Predictor
from outspace.search.engine import SPACES

__all__ = ["Change", "Choice", "Explanation", "Reason", "Step"]

_WIDTH = 100
_STEP_REASONS, _CHOICE_REASONS = 5, 3  # in the text; the data has them all
_CASCADE_RIVALS = 6


@dataclass(frozen=True)
class Reason:
    """`support` is in margins, and negative if the feature speaks against the decision."""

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

    Those two are spelt as inside the model, where a chunker may mark ends with E- and S-.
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
    lead: float  # the sum of the reasons; negative if a cascade's filter pruned a better rival
    reasons: list[Reason]


@dataclass(frozen=True)
class Explanation:
    """Costs are in margins, as `nbest` gives them. A grid's outputs are lists of rows."""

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
        return "\n".join(map(_inert, self._lines()))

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
            if choice.rival is None:
                yield f"{start}, the only label open"
            elif choice.lead < 0:
                yield f"{start}, behind {choice.rival} by {-choice.lead:.2f}, which was pruned"
            else:
                yield f"{start}, ahead of {choice.rival} by {choice.lead:.2f}"
            yield from self._reasons(choice.reasons, _CHOICE_REASONS, choice.position)

    def _output(self, labels: list[Any]) -> list[str]:
        if labels and isinstance(labels[0], list):
            width = max(len(str(label)) for row in labels for label in row)
            return ["  " + " ".join(f"{label!s:>{width}}" for label in row) for row in labels]
        tokens = labels if self.words is None else map("{}/{}".format, self.words, labels)
        lines = textwrap.wrap(_inert(" ".join(map(str, tokens))), _WIDTH, break_on_hyphens=False)
        return [f"  {line}" for line in lines]

    def _reasons(self, reasons: list[Reason], most: int, here: Position | None) -> Iterator[str]:
        """The strongest for, and the strongest against."""
        against = [reason for reason in reasons[-1:] if reason.support < 0]
        for reason in [each for each in reasons[:most] if each.support > 0] + against:
            position = reason.position
            where = "" if position is None or position == here else f"  at {self._place(position)}"
            yield f"    {reason.support:+6.2f}  {reason.feature}{where}"

    def _place(self, position: Position) -> str:
        if isinstance(position, tuple):
            return str(position)
        return f"[{position}]" if self.words is None else f"[{position}] {self.words[position]}"


def trace(predictor: Predictor, item: Any, allowed: Allowed) -> Explanation:
    return _Tracer(predictor, item, allowed).explanation()


class _Tracer:
    def __init__(self, predictor: Predictor, item: Any, allowed: Allowed) -> None:
        self.predictor, self.item = predictor, item
        self.batch = predictor.batch([item], [allowed])
        self.engine = self.batch.engine
        self.rows, self.cols = self.batch.sites.shapes[0].tolist()
        self.names, self.margin = predictor.coding.names, predictor.model.margin
        self.by_cost = Attribution(predictor, item, self.batch, "cost")

    def explanation(self) -> Explanation:
        first = answer = self.engine.decoder().output(0)
        steps, touched = [], set()
        if self.predictor.options.method == "cascade":
            choices = list(self._cascade_choices(answer))
        else:
            space = self.engine.space
            moves, frontier = space.discrepancies(), Frontier(space, self._linear_cost())
            frontier.restart()
            first = before = space.output()
            for site, label in moves:
                frontier.take(site, label)
                after = space.output()
                steps.append(self._step(site, before, after))
                touched.update(_differences(before, after))
                before = after
            choices = list(self._classifier_choices(first, touched))
        start, end = ((self._spelt(output), self._cost(output)) for output in (first, answer))
        return Explanation(None, *start, steps, *end, choices)

    def _step(self, site: int, before: Output, after: Output) -> Step:
        old, new = map(self.predictor.coding.decode, (before, after))
        changes = [Change(self._position(at), old[at], new[at]) for at in _differences(old, new)]
        cost = self._cost(after)
        return Step(
            self._position(site),
            self.names[after[site]],
            self.names[before[site]],
            changes,
            cost,
            self._cost(before) - cost,
            self._cost_reasons(after, before),
        )

    def _classifier_choices(self, first: Output, touched: set[int]) -> Iterator[Choice]:
        attribution = Attribution(self.predictor, self.item, self.batch, "classifier")
        frontier = Frontier(self.engine.new_space("lds", top_k=2), self._linear_cost())
        frontier.restart()
        runners_up = dict(frontier.successors().keys())
        for site in sorted(set(range(len(first))) - touched):
            rival = [*first[:site], runners_up.get(site, first[site]), *first[site + 1 :]]
            yield self._choice(site, first, rival, self._reasons(attribution, [site], first, rival))

    def _cascade_choices(self, answer: Output) -> Iterator[Choice]:
        """Each label against the cheapest output nearby that has another label there."""
        self.engine.source.open(0)
        rivals: list[tuple[float, Output]] = [(math.inf, answer)] * len(answer)
        for gap, output in self._neighbours(answer):
            for site in _differences(answer, output):
                if gap < rivals[site][0]:
                    rivals[site] = gap, output
        for site, (_, rival) in enumerate(rivals):
            yield self._choice(site, answer, rival, self._cost_reasons(answer, rival))

    def _neighbours(self, answer: Output) -> Iterator[tuple[float, Output]]:
        for kind in SPACES:
            space = self.engine.new_space(kind, _CASCADE_RIVALS)
            space.revisits = True
            space.restart(answer)
            width = _CASCADE_RIVALS * len(answer) + 1
            yield from Beam(Frontier(space, self.engine.cost), 1, math.inf, width).outputs(width)

    def _choice(self, site: int, output: Output, rival: Output, reasons: list[Reason]) -> Choice:
        other = None if rival[site] == output[site] else self.names[rival[site]]
        lead = round(math.fsum(reason.support for reason in reasons), 12)  # A tie is no loss.
        return Choice(self._position(site), self.names[output[site]], other, lead, reasons)

    def _cost_reasons(self, better: Output, worse: Output) -> list[Reason]:
        sites = self.by_cost.affected(_differences(better, worse))
        won, lost = (self.batch.whole.terms("cost", output) for output in (better, worse))
        whole = (
            Reason(name, None, (lost.get(name, 0) - won.get(name, 0)) / self.margin)
            for name in won | lost
        )
        return _ranked([*self._reasons(self.by_cost, sites, better, worse), *whole])

    def _reasons(
        self, attribution: Attribution, sites: Iterable[int], better: Output, worse: Output
    ) -> list[Reason]:
        supports: defaultdict[tuple[str, Position], float] = defaultdict(float)
        for site in sites:
            for feature, support in attribution.at(site, better, worse):
                supports[feature, self._position(site)] += support
        return _ranked(Reason(*key, support) for key, support in supports.items())

    def _linear_cost(self) -> Cost:
        """Enough to list moves, without asking the user's functions about each."""
        return Cost(self.engine.potentials("cost"))

    def _cost(self, output: Output) -> float:
        return float(self.engine.cost.score(output) / self.margin)

    def _position(self, site: int) -> Position:
        return self.predictor.position(site, self.cols)

    def _spelt(self, output: Output) -> list[Any]:
        labels = self.predictor.coding.decode(output)
        if self.predictor.model.shape == "chain":
            return labels
        return [labels[row * self.cols : (row + 1) * self.cols] for row in range(self.rows)]


def _ranked(reasons: Iterable[Reason]) -> list[Reason]:
    return sorted((each for each in reasons if each.support), key=lambda each: -each.support)


def _differences(one: Sequence[Any], other: Sequence[Any]) -> list[int]:
    return [site for site, (a, b) in enumerate(zip(one, other, strict=True)) if a != b]


def _inert(text: str) -> str:
    """Spell out what a terminal would obey or hide."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)
