"""Retrace the search of a user's own problem, to explain its output."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import zip_longest
from typing import Any

from outspace._core.searching import Frontier
from outspace.errors import add_note
from outspace.explanation import Change, Choice, Explanation, Reason, Step
from outspace.prediction.problems import ProblemPredictor
from outspace.search.problems import Decisions, decisions

Values = dict[tuple[str, int | None], float]  # by a feature's name and position


def trace(predictor: ProblemPredictor, problem: Any, x: Any) -> Explanation:
    return _Tracer(predictor, problem, x).explanation()


class _Tracer:
    """The core keeps only hashes, so this asks the problem for the names again."""

    def __init__(self, predictor: ProblemPredictor, problem: Any, x: Any) -> None:
        self._problem, self._x, self._engine = problem, x, predictor.engine(problem, [x])

    def explanation(self) -> Explanation:
        engine, steps = self._engine, []
        answer = engine.answer(0)
        path, frontier = engine.space.discrepancies(), Frontier(engine.space, engine.cost)
        frontier.restart()
        first = engine.space.output()
        for site, label in path:
            before = engine.space.output()
            frontier.take(site, label)
            steps.append(self._step(site, before, engine.space.output()))
        touched = {change.position for step in steps for change in step.changes}
        choices = [x for x in self._choices(decisions(answer)) if x.position not in touched]
        start, end = ((list(decisions(x)), engine.cost.score(x)) for x in (first, answer))
        return Explanation(None, *start, steps, *end, choices)

    def _step(self, site: int, before: list[int], after: list[int]) -> Step:
        old, new = decisions(before), decisions(after)
        changes = [Change(at, a, b) for at, (a, b) in enumerate(zip_longest(old, new)) if a != b]
        reasons = self._reasons("cost", self._of_output(new), self._of_output(old), "no longer ")
        cost = self._engine.cost.score(after)
        gain = self._engine.cost.score(before) - cost
        return Step(site, new[site], old[site], changes, cost, gain, reasons)

    def _choices(self, answer: Decisions) -> Iterator[Choice]:
        """Set each of the classifier's own decisions against its runner-up."""
        for site, choice in enumerate(answer):
            own, against = self._of_choice(answer[:site], choice), {}
            for rival in sorted(set(map(int, self._ask("choices", answer[:site]))) - {choice}):
                features = self._of_choice(answer[:site], rival)
                against[rival] = self._reasons("classifier", own, features, f"{rival} would have ")
            leads = {rival: sum(x.support for x in why) for rival, why in against.items()}
            if not leads:
                yield Choice(site, choice, None, 0.0, [])
            elif leads[nearest := min(leads, key=leads.__getitem__)] >= 0:
                yield Choice(site, choice, nearest, leads[nearest], against[nearest])

    def _reasons(self, part: str, new: Values, old: Values, if_lost: str) -> list[Reason]:
        weights, reasons = self._engine.model.parts[part].table, []
        for name, at in {**new, **old}:
            support = (new.get((name, at), 0) - old.get((name, at), 0)) * weights.of(name)
            if support:
                reasons.append(Reason(name if (name, at) in new else if_lost + name, at, support))
        return sorted(reasons, key=lambda reason: (-reason.support, reason.feature))

    def _of_output(self, made: Decisions) -> Values:
        values = _values(self._ask("output_features", made), None)
        for site, choice in enumerate(made):
            values |= self._of_choice(made[:site], choice)
        return values

    def _of_choice(self, made: Decisions, choice: int) -> Values:
        return _values(self._ask("features", made, choice), len(made))

    def _ask(self, function: str, made: Decisions, *more: int) -> Any:
        try:
            return getattr(self._problem, function)(self._x, made, *more)
        except Exception as error:
            add_note(error, f"in {function}() for input 0, with made={made!r:.200}")
            raise


def _values(features: Any, position: int | None) -> Values:
    values: Values = defaultdict(float)
    pairs = features.items() if isinstance(features, Mapping) else ((x, 1) for x in features)
    for name, value in pairs:
        values[name, position] += float(value)
    return values
