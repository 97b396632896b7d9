"""The Predictor: a trained model with its encoder and labels, which labels inputs in batches."""

from __future__ import annotations

import operator
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from outspace._core.scoring import TextInput
from outspace._core.searching import Pool
from outspace.features.encoder import Encoder
from outspace.features.numeric import name_key
from outspace.formats.lines import split_on_blanks
from outspace.options import Options
from outspace.prediction.columns import Column, role_of
from outspace.prediction.constraints import Allowed, paired
from outspace.prediction.tasks import TaskSpec
from outspace.prediction.worker import Worker
from outspace.search.labels import PlainCoding
from outspace.search.model import Model
from outspace.support.threads import batches

Result = TypeVar("Result")
_BATCH_SITES = 4_000


class Portion(NamedTuple):
    """A batch of inputs, with about `_BATCH_SITES` sites in all."""

    inputs: list[Any]
    allowed: list[Allowed] | None
    first: int  # the inputs before these


class Rated(NamedTuple):
    """An answer with the probability of every class."""

    input: Any
    labels: list[Any]
    shape: tuple[int, int]
    classes: NDArray[np.float64]  # [T, classes]
    chosen: NDArray[np.float64]  # [T] of the answer's class
    own: NDArray[np.float64]  # [T] of the engine's label, which may be finer than its class


@dataclass(frozen=True, eq=False)
class Predictor:
    """Labels inputs. It is immutable but for a pool of workers, of which each call takes one."""

    spec: TaskSpec
    model: Model
    encoder: Encoder
    coding: PlainCoding
    options: Options
    # The sorted hashes of the words that training saw more than once.
    vocabulary: NDArray[np.uint32] = field(default_factory=lambda: np.empty(0, np.uint32))
    reads: tuple[Column | None, ...] = ()  # after the word; None or missing if not recorded
    credit: str = ""
    writes: str = ""  # one of columns.ROLES; by default its labels decide
    workers: Pool = field(init=False)

    def __post_init__(self) -> None:
        new_worker = partial(Worker, self.model, self.encoder, self.coding, self.options)
        object.__setattr__(self, "workers", Pool(new_worker, bool(self.options.tag_dictionary)))
        if not self.writes:
            object.__setattr__(self, "writes", role_of(self.coding.classes, self.spec.is_chunked))

    def knows(self, word: str) -> bool:
        at = bisect_left(self.vocabulary, key := name_key(word))  # NumPy would let go of the GIL.
        return at < len(self.vocabulary) and self.vocabulary.item(at) == key

    def check(self) -> None:
        """Raise ValueError now if the options or parts would fail on the first input."""
        self.workers.add()

    def with_search(self, changes: dict[str, Any]) -> Predictor:
        """Change options of search. A caller who chooses the steps lifts a loaded model's cap."""
        options, model = replace(self.options, **changes), self.model
        if options.steps_are_among(changes):
            model = replace(model, is_capped=False)
        return replace(self, model=model, options=options)

    def portions(
        self, inputs: Iterable[Any], allowed: Iterable[Allowed] | None = None
    ) -> Iterator[Portion]:
        items: list[Any] = []
        constraints: list[Allowed] = []
        first = n_sites = 0
        size = self.model.structure.size
        for item, given in paired(inputs, allowed):
            items.append(item)
            constraints.append(given)
            n_sites += size(item) + 1
            if n_sites >= _BATCH_SITES:
                yield Portion(items, None if allowed is None else constraints, first)
                items, constraints, first, n_sites = [], [], first + len(items), 0
        if items:
            yield Portion(items, None if allowed is None else constraints, first)

    def outputs(self, inputs: Iterable[Any], allowed: Iterable[Allowed] | None = None) -> list[Any]:
        """A list of labels for each sequence, or an array for each grid."""
        portions = self.portions(inputs, allowed)
        return [each for portion in portions for each in self.workers.run(Worker.outputs, *portion)]

    def numbers(self, inputs: Sequence[Any], allowed: Sequence[Allowed] | None) -> NDArray[Any]:
        """Return the number of each site's label among `coding.classes`, through all inputs."""
        found = self.run_on_all(_numbers, inputs, allowed)
        return found[0] if len(found) == 1 else np.concatenate(found)

    def run_on_all(
        self,
        job: Callable[[Worker], Result],
        inputs: Sequence[Any],
        allowed: Sequence[Allowed] | None,
    ) -> list[Result]:
        """Call `job` on each batch of a document's sentences."""
        run, given = self.workers.run, list(inputs)
        return [run(job, given[x], allowed and allowed[x], x.start) for x in batches(given)]

    def flat_outputs(self, inputs: Iterable[Any]) -> list[list[Any]]:
        """Return a list of labels for each input, a grid's row by row."""
        return [
            o.ravel().tolist() if isinstance(o, np.ndarray) else o for o in self.outputs(inputs)
        ]

    def rated(
        self, inputs: Iterable[Any], allowed: Iterable[Allowed] | None = None
    ) -> Iterator[Rated]:
        for portion in self.portions(inputs, allowed):
            yield from self.workers.run(_ratings, *portion)

    def nbest(self, item: Any, n: int, allowed: Allowed = None) -> list[tuple[Any, float]]:
        """The answer and the cheapest outputs that a beam finds around it, with their costs."""
        if operator.index(n) < 1:
            raise ValueError(f"n must be at least 1: {n}")
        return self.workers.run(partial(Worker.nbest, n=n), [item], [allowed])

    def slashed(self, text: str, names: tuple[str, ...]) -> str:
        """Tag whole lines of tokens between blanks, and return them as word/NAME."""

        def job(worker: Worker) -> str:
            if isinstance(worker.source, TextInput) and not worker.inputs:
                worker.source.load_lines(text)
            return worker.answers.slashed(names)

        # Only these need an object for each word.
        options = self.options
        if options.tag_dictionary or options.gazetteers or options.clusters:
            return self.workers.run(job, list(map(split_on_blanks, text.split("\n")[:-1])))
        return self.workers.run(job, [])


def _numbers(worker: Worker) -> NDArray[np.int32]:
    return worker.answers.numbers()


def _ratings(worker: Worker) -> list[Rated]:
    outputs, classes, chosen, own = worker.answers.rated()
    ratings, end = [], 0
    for index, labels in enumerate(outputs):
        sites = slice(end, end := end + len(labels))
        rows = classes[sites], chosen[sites], own[sites]
        ratings.append(Rated(worker.inputs[index], labels, worker.source.shape(index), *rows))
    return ratings
