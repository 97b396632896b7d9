"""Retrace a parser's search, to explain its tree."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from outspace._core.parsing import FEATURES, arc_parts
from outspace._core.scoring import STEPS_PER_NAT
from outspace._core.searching import Frontier
from outspace.explanation import Arc, Change, Choice, Explanation, Reason, Step
from outspace.prediction.constraints import Allowed, word_of
from outspace.prediction.trees import TreePredictor
from outspace.search.trees import TreeEngine

_NETWORK = "the network's score of the arc"


def trace(predictor: TreePredictor, tokens: Sequence[Any], allowed: Allowed) -> Explanation:
    def job(engine: TreeEngine) -> Explanation:
        answer = predictor.answer(engine, allowed)
        return _Tracer(predictor, engine).explanation(list(map(word_of, tokens)), answer)

    return predictor.run(job, [tokens])


class _Tracer:
    def __init__(self, predictor: TreePredictor, engine: TreeEngine) -> None:
        self._predictor, self._engine, self._labels = predictor, engine, predictor.model.labels

    def explanation(self, words: list[str], answer: list[int]) -> Explanation:
        space, steps = self._engine.space, []
        path, frontier = space.discrepancies(), Frontier(space, self._engine.cost)
        frontier.restart()
        first = space.output()
        for site, label in path:
            before = space.output()
            frontier.take(site, label)
            steps.append(self._step(site, before, space.output()))
        touched = {change.position for step in steps for change in step.changes}
        choices = [each for each in self._choices(answer) if each.position not in touched]
        start, end = ((self._arcs(labels), self._cost(labels)) for labels in (first, answer))
        return Explanation(words, *start, steps, *end, choices)

    def _step(self, site: int, before: list[int], after: list[int]) -> Step:
        old, new = self._arcs(before), self._arcs(after)
        changed = [at for at in range(len(old)) if before[at] != after[at]]
        reasons = [Reason(_NETWORK, at, self._lead(at, after[at], before[at])) for at in changed]
        counts = Counter(self._engine.cost.features(after))
        counts.subtract(self._engine.cost.features(before))
        for (at, feature, values, place), count in counts.items():
            if support := count * float(self._predictor.model.weights[place]) / STEPS_PER_NAT:
                name = ("" if count > 0 else "no longer ") + self._name(feature, values)
                reasons.append(Reason(name, at, support))
        reasons.sort(key=lambda reason: -reason.support)
        changes, cost = [Change(at, old[at], new[at]) for at in changed], self._cost(after)
        return Step(site, new[site], old[site], changes, cost, self._cost(before) - cost, reasons)

    def _choices(self, answer: list[int]) -> Iterator[Choice]:
        """Set each arc against the best other that could take its place."""
        nearest: dict[int, tuple[float, int]] = {}
        for site, label in self._engine.rivals(answer):
            rival = self._lead(site, answer[site], label), label
            nearest[site] = min(nearest.get(site, rival), rival)
        for site, arc in enumerate(self._arcs(answer)):
            if site in nearest:
                lead, (head, relation) = nearest[site][0], arc_parts(nearest[site][1])
                other = Arc(None if head == site else head, self._labels.relations[relation])
                yield Choice(site, arc, other, lead, [Reason(_NETWORK, site, lead)])
            else:
                yield Choice(site, arc, None, 0.0, [])

    def _name(self, feature: int, values: tuple[int, ...]) -> str:
        name, *kinds = FEATURES[feature]
        parts = [self._value(kind, n) for kind, n in zip(kinds, values, strict=True) if kind]
        return f"{name}: {', '.join(parts)}"

    def _value(self, kind: str, number: int) -> str:
        if number < 0:
            return "none"
        if kind == "tags":
            return " over ".join(self._value("tag", tag) for tag in divmod(number, 1 << 16))
        if kind == "dependant":
            return f"{self._labels.relations[number // 2]} {'after' if number % 2 else 'before'}"
        names = {"tag": list(self._labels.fine_counts), "relation": self._labels.relations}
        return str(names[kind][number] if kind in names else number)

    def _lead(self, site: int, label: int, other: int) -> float:
        score = self._engine.source.arc_score
        return (score(site, label) - score(site, other)) / STEPS_PER_NAT

    def _cost(self, labels: list[int]) -> float:
        return self._engine.cost.score(labels) / STEPS_PER_NAT

    def _arcs(self, labels: list[int]) -> list[Arc]:
        return [Arc(*arc) for arc in self._predictor.arcs(self._engine, labels)]
