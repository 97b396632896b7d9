"""A trained model with its encoder and labels, applied to inputs."""

from __future__ import annotations

import math
import operator
import re
from collections.abc import Iterable, Iterator, Sequence, Sized
from contextlib import nullcontext
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from outspace._core.scoring import ExampleInput, Examples
from outspace._core.searching import Beam, Frontier, Hamming
from outspace.features.functions import applied, inner
from outspace.features.numeric import blaming
from outspace.features.sites import Encoder, Sites
from outspace.features.text import TextEncoder
from outspace.options import Options
from outspace.prediction import confidence, constraints
from outspace.prediction.constraints import Allowed as Allowed
from outspace.prediction.constraints import Position
from outspace.search.callbacks import Present, WholeOutput
from outspace.search.engine import SPACES, Engine, frame
from outspace.search.labels import UNKNOWN, PlainCoding
from outspace.search.model import Model

BATCH_SITES = 4_000
_TYPICAL_GRID = 500  # sites; an image's are unknown until it is read
_WIDEST_BEAM = 1_000_000


class Batch(NamedTuple):
    engine: Engine
    sites: Sites
    whole: WholeOutput


class Portion(NamedTuple):
    """As many inputs as are worth holding in memory at once."""

    inputs: list[Any]
    allowed: list[Allowed]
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
    """Immutable; each call brings its own scratch memory. Labels come back flat, row by row."""

    model: Model
    encoder: Encoder
    coding: PlainCoding
    options: Options
    # The sorted hashes of the training words.
    vocabulary: NDArray[np.uint32] = field(default_factory=lambda: np.empty(0, np.uint32))
    credit: str = ""

    def __post_init__(self) -> None:
        if isinstance(self.encoder, TextEncoder):
            self.model.pack_sites()

    def check(self) -> None:
        """Raise ValueError now if the options or parts would fail on the first input."""
        constraints.check_dictionary(self.options.tag_dictionary, self.coding)
        Engine(self.model, self.options, ExampleInput(*frame(self.model))).decoder()

    def batch(
        self,
        inputs: Sequence[Any],
        allowed: Sequence[Allowed] | None = None,
        first: int = 0,
        gold: Sequence[Sequence[Any]] | None = None,
    ) -> Batch:
        """An engine for these inputs. Errors count them from `first`."""
        sites = self._encode(inputs, first)
        numbers = None if gold is None else encoded_gold(self.coding, sites, gold)
        source = ExampleInput(*frame(self.model))
        source.load(Examples(sites, self.model.features, numbers))
        allowed = allowed or [None] * len(inputs)
        if self.options.tag_dictionary or any(given is not None for given in allowed):
            source.constrain(self._mask(inputs, sites, allowed, first).view(np.uint8))
        present = presenter(self.model.shape, self.coding, inputs, sites)
        whole = WholeOutput(self.model, self.options, source, present)
        extra = whole.scorer if self.options.output_features or self.options.penalties else None
        return Batch(Engine(self.model, self.options, source, extra), sites, whole)

    def portions(
        self, inputs: Iterable[Any], allowed: Iterable[Allowed] | None = None
    ) -> Iterator[Portion]:
        portion, n_sites = Portion([], [], 0), 0
        for item, given in constraints.paired(inputs, allowed):
            portion.inputs.append(item)
            portion.allowed.append(given)
            n_sites += _TYPICAL_GRID if self.model.shape == "grid" else _length(item) + 1
            if n_sites >= BATCH_SITES:
                yield portion
                portion, n_sites = Portion([], [], portion.first + len(portion.inputs)), 0
        if portion.inputs:
            yield portion

    def outputs(self, inputs: Iterable[Any], allowed: Iterable[Allowed] | None = None) -> list[Any]:
        """A list of labels for each sequence, or an array for each grid."""
        return [each for part in self.portions(inputs, allowed) for each in self.outputs_of(part)]

    def outputs_of(self, portion: Portion) -> Iterator[Any]:
        batch = self.batch(*portion)
        numbers, end = batch.engine.decoder().outputs().tolist(), 0
        for rows, cols in batch.sites.shapes.tolist():
            start, end = end, end + rows * cols
            yield shaped(self.model.shape, self.coding.decode(numbers[start:end]), rows)

    def rated(
        self, inputs: Iterable[Any], allowed: Iterable[Allowed] | None = None
    ) -> Iterator[Rated]:
        for portion in self.portions(inputs, allowed):
            yield from self.ratings_of(portion)

    def ratings_of(self, portion: Portion) -> Iterator[Rated]:
        batch = self.batch(*portion)
        columns = {name: column for column, name in enumerate(self.coding.classes)}
        found = confidence.gaps_of(batch.engine, range(len(portion.inputs)))
        for item, (numbers, gaps), (rows, cols) in zip(
            portion.inputs, found, batch.sites.shapes.tolist(), strict=True
        ):
            shares = confidence.probabilities(gaps, self.model.temperature)
            classes = self.coding.class_probabilities(numbers, shares)
            own = shares[np.arange(len(numbers)), numbers]
            labels = self.coding.decode(numbers)
            chosen = classes[np.arange(len(labels)), [columns[label] for label in labels]]
            yield Rated(item, labels, (rows, cols), classes, chosen, own)

    def nbest(self, item: Any, n: int, allowed: Allowed = None) -> list[tuple[Any, float]]:
        """The answer and the cheapest outputs that a beam finds around it, with their costs."""
        if operator.index(n) < 1:
            raise ValueError(f"n must be at least 1: {n}")
        engine, sites, _ = self.batch([item], [allowed])
        answer = engine.decoder().output(0)
        engine.source.open(0)  # lifts a cascade's mask
        cost = engine.cost.score(answer)
        found, width = {tuple(answer): 0.0}, min(n, _WIDEST_BEAM)
        for kind in SPACES:
            space = engine.new_space(kind, min(max(n, engine.options.top_k), engine.model.n_labels))
            space.revisits = True
            space.restart(answer)
            beam = Beam(Frontier(space, engine.cost), 2 * width, math.inf, width)
            beam.floor = 0  # Nothing may come before the answer.
            for gap, numbers in beam.outputs(width):
                found.setdefault(tuple(numbers), gap)
        rows = int(sites.shapes[0, 0])
        return [
            (
                shaped(self.model.shape, self.coding.decode(numbers), rows),
                (cost + gap) / self.model.margin,
            )
            for numbers, gap in sorted(found.items(), key=operator.itemgetter(1))[:n]
        ]

    def search_errors(
        self, inputs: Sequence[Any], gold: Sequence[Sequence[Any]]
    ) -> dict[str, float]:
        """The figures of `Tagger.search_errors`, as shares of the engine's known labels."""
        if self.options.method == "cascade":
            raise ValueError("a cascade is exact, so it has no search errors")
        engine, sites, _ = self.batch(inputs, gold=gold)
        source = engine.source
        assert isinstance(source, ExampleInput)
        hamming, indices = Hamming(source), np.arange(len(inputs), dtype=np.int32)
        n_known = max(1, int((encoded_gold(self.coding, sites, gold) != UNKNOWN).sum()))
        total = engine.decoder().loss(hamming, indices)
        generation = engine.decoder(judge=hamming).loss(hamming, indices)
        return {
            **engine.classifier_errors(indices),
            "generation_loss": generation / n_known,
            "selection_loss": (total - generation) / n_known,
        }

    def position(self, site: int, cols: int) -> Position:
        return divmod(site, cols) if self.model.shape == "grid" else site

    def _encode(self, inputs: Sequence[Any], first: int) -> Sites:
        items = applied(self.encoder, inputs)
        try:
            return inner(self.encoder).encode(items)
        except (TypeError, ValueError) as error:
            # An encoder numbers the inputs that it is given from 0.
            if first and (blamed := re.match(r"(sequence|image|grid) (\d+)(.*)", str(error), re.S)):
                error.args = (f"{blamed[1]} {first + int(blamed[2])}{blamed[3]}",)
            raise

    def _mask(
        self, inputs: Sequence[Any], sites: Sites, allowed: Sequence[Allowed], first: int
    ) -> NDArray[np.bool_]:
        mask, end = np.ones((len(sites.edges), self.model.n_labels), dtype=bool), 0
        for index, (rows, cols) in enumerate(sites.shapes.tolist()):
            start, end = end, end + rows * cols
            with blaming(f"input {first + index}") if first or len(inputs) > 1 else nullcontext():
                wanted = constraints.listed(self.options.tag_dictionary, inputs[index])
                wanted |= constraints.by_site(
                    allowed[index], self.model.shape == "grid", rows, cols
                )
                constraints.restrict(mask[start:end], self.coding, wanted)
        return mask


def _length(sequence: Any) -> int:
    """A sparse matrix has no len; anything else without one is for the encoder to refuse."""
    if getattr(sequence, "shape", None):
        return int(sequence.shape[0])
    return len(sequence) if isinstance(sequence, Sized) and not hasattr(sequence, "shape") else 0


def shaped(shape: str, labels: list[Any], rows: int) -> Any:
    return np.array(labels).reshape(rows, -1) if shape == "grid" else labels


def presenter(shape: str, coding: PlainCoding, inputs: Sequence[Any], sites: Sites) -> Present:
    def present(index: int, numbers: Sequence[int]) -> tuple[Any, Any]:
        return inputs[index], shaped(shape, coding.decode(numbers), sites.shapes[index, 0])

    return present


def encoded_gold(
    coding: PlainCoding, sites: Sites, gold: Sequence[Sequence[Any]]
) -> NDArray[np.int32]:
    if len(gold) != len(sites.shapes):
        raise ValueError(f"there are {len(sites.shapes)} inputs, but labels for {len(gold)}")
    sizes = sites.shapes.prod(axis=1)
    for index in np.flatnonzero(sizes != [len(labels) for labels in gold])[:1]:
        raise ValueError(
            f"sequence {index} has {sizes[index]} positions, but {len(gold[index])} labels"
        )
    return coding.encode(gold)
