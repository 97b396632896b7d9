"""A search engine with its scratch memory, which a Predictor reuses between calls."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from outspace._core.searching import Answers, Scorer
from outspace.features.encoder import Encoder
from outspace.options import Options
from outspace.prediction.constraints import Constraints
from outspace.search.callbacks import WholeOutput, presenter
from outspace.search.engine import Engine, frame
from outspace.search.labels import PlainCoding
from outspace.search.model import Model

_WIDEST_BEAM = 1_000_000


class Worker:
    """Labels one batch at a time. Each thread has its own, so threads may share a model."""

    def __init__(
        self, model: Model, encoder: Encoder, coding: PlainCoding, options: Options
    ) -> None:
        self.model, self.coding = model, coding
        self.constraints = Constraints(coding, options, model.structure)
        self.inputs: list[Any] = []  # the batch
        first, *later = model.parts.values()  # It scores every site, without `cost:` templates.
        summed = first.packed[0] if later or not encoder.n_late else None
        self.source = encoder.source(*frame(model), summed)
        self.load = encoder.loader(self.source)
        present = presenter(model, coding, self.source, self.inputs)
        self.whole = WholeOutput(model, options, self.source, present)
        self.engine = Engine(model, options, self.source, self.whole.extra)
        self.decoder = self.engine.decoder()
        self.answers = Answers(self.decoder, coding.classes, *coding.spelling)
        self.rivals = self.engine.rivals(model.reach)
        self.nat = model.temperature * model.margin  # the gap in cost that is odds of e to 1
        self.answers.rate_by(self.rivals, self.nat)
        self.tagged = partial(self.answers.tagged, self.inputs)  # It takes whether to rate them.

    def outputs(self) -> list[Any]:
        """Return a list of labels for each sequence, or an array for each grid."""
        batch, structure = self.answers.labels(), self.model.structure
        if structure.is_sequence:
            return batch
        return [structure.output(each, self.source.shape(n)[0]) for n, each in enumerate(batch)]

    def nbest(self, n: int) -> list[tuple[Any, float]]:
        """Return the first input's answer and the cheapest outputs around it, with costs."""
        answer = self.decoder.output(0)
        self.source.open(0)  # lifts a cascade's mask
        found = ranked_outputs(answer, self.engine.cost, self._outputs_near, n)
        output, (rows, _) = self.model.structure.output, self.source.shape(0)
        return [
            (output(self.coding.decode(numbers), rows), cost / self.model.margin)
            for numbers, cost in found
        ]

    def _outputs_near(self, answer: list[int], n: int) -> Iterable[tuple[float, list[int]]]:
        top_k = min(max(n, self.engine.options.top_k), self.model.n_labels)
        return self.engine.outputs_near(answer, top_k, 2 * n, n, floor=0)


def ranked_outputs(
    answer: list[int],
    cost: Scorer,
    near: Callable[[list[int], int], Iterable[tuple[float, list[int]]]],
    n: int,
) -> list[tuple[tuple[int, ...], float]]:
    """List the answer, and then the cheapest of the distinct outputs `near` it, with costs."""
    least, found = cost.score(answer), {tuple(answer): 0.0}
    for gap, numbers in near(answer, min(n, _WIDEST_BEAM)):
        found.setdefault(tuple(numbers), gap)
    ranked = sorted(found.items(), key=operator.itemgetter(1))
    return [(numbers, least + gap) for numbers, gap in ranked[:n]]
