"""Replay the search on one input, step by step, to build its Explanation."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from outspace._core.searching import Frontier
from outspace.explanation import Change, Choice, Explanation, Reason, Step
from outspace.options import Position
from outspace.prediction.attribution import Attribution, Output
from outspace.prediction.constraints import Allowed
from outspace.prediction.predictor import Predictor
from outspace.prediction.worker import Worker
from outspace.search.engine import RIVALS
from outspace.search.model import LinearModel


def trace(predictor: Predictor, item: Any, allowed: Allowed) -> Explanation:
    return predictor.workers.run(
        lambda worker: _Tracer(predictor, worker).explanation(), [item], [allowed]
    )


class _Tracer:
    def __init__(self, predictor: Predictor, worker: Worker) -> None:
        self.predictor, self.worker, self.engine = predictor, worker, worker.engine
        self.rows, self.cols = worker.source.shape(0)
        self.names, self.margin = predictor.coding.names, predictor.model.margin
        (self.item,) = predictor.encoder.prepared(worker.inputs)
        self.by_cost = Attribution(predictor, self.item, self.engine, predictor.model.cost)

    def explanation(self) -> Explanation:
        first = answer = self.worker.decoder.output(0)
        steps, touched = [], set()
        if (classifier := self.predictor.model.classifier) is None:
            choices = list(self._cascade_choices(answer))
        else:
            space = self.engine.space
            moves, frontier = space.discrepancies(), Frontier(space, self.engine.linear_cost)
            frontier.restart()
            first = before = space.output()
            if (search := self.worker.decoder.search) and (landing := search.landing()):
                frontier.restart(landing)
                touched.update(changed := _differences(first, before := landing))
                steps.append(self._step(changed[0], first, landing))
            for site, label in moves:
                frontier.take(site, label)
                after = space.output()
                steps.append(self._step(site, before, after))
                touched.update(_differences(before, after))
                before = after
            choices = list(self._classifier_choices(classifier, first, touched))
        start, end = ((self._user_labels(output), self._cost(output)) for output in (first, answer))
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

    def _classifier_choices(
        self, part: LinearModel, first: Output, touched: set[int]
    ) -> Iterator[Choice]:
        attribution = Attribution(self.predictor, self.item, self.engine, part)
        frontier = Frontier(self.engine.new_space("lds", top_k=2), self.engine.linear_cost)
        frontier.restart()
        runners_up = dict(frontier.successors().keys())
        for site in sorted(set(range(len(first))) - touched):
            rival = [*first[:site], runners_up.get(site, first[site]), *first[site + 1 :]]
            yield self._choice(site, first, rival, self._reasons(attribution, [site], first, rival))

    def _cascade_choices(self, answer: Output) -> Iterator[Choice]:
        """Compare each label with the cheapest nearby output that has another one there."""
        rivals: list[tuple[float, Output]] = [(math.inf, answer)] * len(answer)
        for gap, output in self.engine.outputs_near(answer, RIVALS, 1, RIVALS * len(answer) + 1):
            for site in _differences(answer, output):
                if gap < rivals[site][0]:
                    rivals[site] = gap, output
        for site, (_, rival) in enumerate(rivals):
            yield self._choice(site, answer, rival, self._cost_reasons(answer, rival))

    def _choice(self, site: int, output: Output, rival: Output, reasons: list[Reason]) -> Choice:
        other = None if rival[site] == output[site] else self.names[rival[site]]
        lead = round(math.fsum(reason.support for reason in reasons), 12)  # A tie is no loss.
        return Choice(self._position(site), self.names[output[site]], other, lead, reasons)

    def _cost_reasons(self, better: Output, worse: Output) -> list[Reason]:
        sites = self.by_cost.affected(_differences(better, worse))
        won, lost = (self.worker.whole.terms("cost", output) for output in (better, worse))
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

    def _cost(self, output: Output) -> float:
        return float(self.engine.cost.score(output) / self.margin)

    def _position(self, site: int) -> Position:
        return self.predictor.model.structure.position(site, self.cols)

    def _user_labels(self, output: Output) -> list[Any]:
        labels = self.predictor.coding.decode(output)
        if self.predictor.model.structure.is_sequence:
            return labels
        return [labels[row * self.cols : (row + 1) * self.cols] for row in range(self.rows)]


def _ranked(reasons: Iterable[Reason]) -> list[Reason]:
    return sorted((each for each in reasons if each.support), key=lambda each: -each.support)


def _differences(one: Sequence[Any], other: Sequence[Any]) -> list[int]:
    return [site for site, (a, b) in enumerate(zip(one, other, strict=True)) if a != b]
