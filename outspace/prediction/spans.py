"""Look again at the spans of inputs that were labelled: how sure they are, and what else could be.

Costs are in nats here: the model's own, divided by its calibrated temperature.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import accumulate, islice, pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from outspace._core.scoring import NoLabelling, as_rule
from outspace._core.searching import least_probability
from outspace.prediction.constraints import Allowed
from outspace.prediction.predictor import Predictor
from outspace.prediction.worker import Worker
from outspace.search.labels import ChunkCoding
from outspace.spans import Span

Rewards = Mapping[Span, float]  # by how much an output's cost falls if it has the span


class Neighbourhood(NamedTuple):
    """An answer in the engine's labels, and the outputs next to it."""

    answer: list[int]  # [T]
    gaps: NDArray[np.float32]  # [T, K] how much more the nearest output with each label costs

    def gap_to(self, start: int, labels: Sequence[int]) -> float:
        """Estimate how much more an output costs that has these labels from `start` on."""
        return max(self.gaps.item(at, label) for at, label in enumerate(labels, start))

    def least_probability(self, start: int, end: int) -> float:
        """Return the probability of the most doubtful label from `start` up to `end`."""
        return least_probability(self.gaps[start:end])

    def rewarded(self, coding: Any, rewards: Rewards) -> Neighbourhood:
        """Count the rewards of spans in the gaps at their own sites."""
        gaps = self.gaps.copy()
        for span, reward in rewards.items():
            labels = labels_of(coding, span)
            gaps[range(span.start, span.end), labels] -= reward
        return self._replace(gaps=gaps - gaps[range(len(gaps)), self.answer][:, None])


def labels_of(coding: ChunkCoding, span: Span) -> list[int]:
    """Return the engine's label for each word of a span."""
    length = span.end - span.start
    prefixes = "B" + "I" * (length - 1)
    if coding.marks_ends:
        prefixes = "S" if length == 1 else prefixes[:-1] + "E"
    suffix = span.label and "-" + span.label
    return [coding.numbers[prefix + suffix] for prefix in prefixes]


def neighbourhoods(
    predictor: Predictor, inputs: Sequence[Any], allowed: Sequence[Allowed] | None
) -> list[Neighbourhood]:
    """Measure the gaps around the model's own answers."""

    def job(worker: Worker) -> list[Neighbourhood]:
        labels, gaps = worker.rivals.around(worker.decoder, worker.nat)
        ends = accumulate(map(len, worker.inputs), initial=0)
        return [Neighbourhood(labels[a:b], gaps[a:b]) for a, b in pairwise(ends)]

    return [each for found in predictor.run_on_all(job, inputs, allowed) for each in found]


def neighbourhood_of(
    answer: list[int], predictor: Predictor, inputs: list[Any], allowed: Sequence[Allowed] | None
) -> Neighbourhood:
    """Measure the gaps around any answer for the first of the inputs."""

    def job(worker: Worker) -> Neighbourhood:
        worker.source.open(0)
        return Neighbourhood(answer, worker.rivals.gaps_from(answer, worker.nat))

    return predictor.workers.run(job, inputs, allowed)


def searched_again(
    predictor: Predictor,
    inputs: Sequence[Any],
    allowed: Sequence[Allowed] | None,
    answers: Sequence[list[int]],
    rewards: Sequence[Rewards],
) -> list[list[int]]:
    """Search each input for the best output with its rewarded spans, which must not overlap.

    Return that output if, with the rewards counted, it costs less than the answer; else the answer.
    """
    coding = predictor.coding
    assert isinstance(coding, ChunkCoding)
    waiting = zip(answers, rewards, strict=True)

    def job(worker: Worker) -> list[list[int]]:
        found = []
        for index, (answer, wanted) in enumerate(islice(waiting, len(worker.inputs))):
            forced = {
                at: label
                for span in wanted
                for at, label in enumerate(labels_of(coding, span), span.start)
            }
            rules = {x: _only(x, len(coding.names)) for x in forced.values()}
            worker.source.allow(index, forced, rules)
            try:
                rival = worker.decoder.output(index, is_brief=True)
            except NoLabelling:  # A tag dictionary leaves these spans no room.
                rival = answer
            else:
                gap = (
                    worker.engine.cost.score(rival) - worker.engine.cost.score(answer)
                ) / worker.nat
                earned = (wanted[span] for span in wanted if _ends_there(coding, rival, span))
                rival = rival if gap < sum(earned) else answer
            found.append(rival)
        return found

    return [each for found in predictor.run_on_all(job, inputs, allowed) for each in found]


@lru_cache(maxsize=256)
def _only(label: int, n_labels: int) -> bytes:
    return as_rule(np.arange(n_labels) == label)


def _ends_there(coding: ChunkCoding, labels: Sequence[int], span: Span) -> bool:
    """Where ends are not marked, the word after a forced span is free to continue it."""
    return span.end == len(labels) or not coding.names[labels[span.end]].startswith("I")
