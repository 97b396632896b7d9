"""A trained model with its encoder and labels, applied to inputs."""

from __future__ import annotations

import math
import operator
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from outspace import confidence
from outspace._core.frontier import Frontier
from outspace._core.inputs import ExampleInput, Examples
from outspace._core.scorer import Hamming
from outspace._core.search import Beam
from outspace.callbacks import Present, WholeOutput
from outspace.coding import UNKNOWN, PlainCoding
from outspace.config import Options
from outspace.engine import Engine, frame
from outspace.features.sites import Encoder, Sites
from outspace.model import Model

# The labels permitted at some positions of one input. A grid's positions are (row, column).
Allowed = Mapping[Any, Any] | None


class Batch(NamedTuple):
    engine: Engine
    sites: Sites
    whole: WholeOutput


class Rated(NamedTuple):
    """An answer with the probability of every class."""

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

    def check(self) -> None:
        """Raise ValueError now if the options or parts would fail on the first input."""
        listed = {
            label for labels in (self.options.tag_dictionary or {}).values() for label in labels
        }
        for label in listed - set(self.coding.classes):
            raise ValueError(
                f"the tag dictionary lists {label!r}, which is not a label of the model"
            )
        Engine(self.model, self.options, ExampleInput(*frame(self.model))).decoder()

    def batch(
        self,
        inputs: Sequence[Any],
        allowed: Sequence[Allowed] | None = None,
        gold: Sequence[Sequence[Any]] | None = None,
    ) -> Batch:
        sites = self.encoder.encode(inputs)
        numbers = None if gold is None else encoded_gold(self.coding, sites, gold)
        source = ExampleInput(*frame(self.model))
        source.load(Examples(sites, self.model.features, numbers))
        if self.options.tag_dictionary or (allowed is not None and any(allowed)):
            source.constrain(self._mask(inputs, sites, allowed).view(np.uint8))
        present = presenter(self.model.shape, self.coding, inputs, sites)
        whole = WholeOutput(self.model, self.options, source, present)
        extra = whole.scorer if self.options.output_features or self.options.penalties else None
        return Batch(Engine(self.model, self.options, source, extra), sites, whole)

    def outputs(self, inputs: Sequence[Any], allowed: Sequence[Allowed] | None = None) -> list[Any]:
        """A list of labels for each sequence, or an array for each grid."""
        batch = self.batch(inputs, allowed)
        numbers, end, outputs = batch.engine.decoder().outputs().tolist(), 0, []
        for rows, cols in batch.sites.shapes.tolist():
            start, end = end, end + rows * cols
            outputs.append(shaped(self.model.shape, self.coding.decode(numbers[start:end]), rows))
        return outputs

    def rated(
        self, inputs: Sequence[Any], allowed: Sequence[Allowed] | None = None
    ) -> Iterator[Rated]:
        batch = self.batch(inputs, allowed)
        columns = {name: column for column, name in enumerate(self.coding.classes)}
        found = confidence.gaps_of(batch.engine, range(len(inputs)))
        for (numbers, gaps), (rows, cols) in zip(found, batch.sites.shapes.tolist(), strict=True):
            shares = confidence.probabilities(gaps, self.model.temperature)
            classes = self.coding.class_probabilities(numbers, shares)
            own = shares[np.arange(len(numbers)), numbers]
            labels = self.coding.decode(numbers)
            chosen = classes[np.arange(len(labels)), [columns[label] for label in labels]]
            yield Rated(labels, (rows, cols), classes, chosen, own)

    def nbest(self, item: Any, n: int, allowed: Allowed = None) -> list[tuple[Any, float]]:
        """The answer and the cheapest outputs that a beam finds around it, with their costs."""
        if operator.index(n) < 1:
            raise ValueError(f"n must be at least 1: {n}")
        engine, sites, _ = self.batch([item], [allowed])
        answer = engine.decoder().output(0)
        engine.source.open(0)  # lifts a cascade's mask
        cost = engine.cost.score(answer)
        found = {tuple(answer): 0.0}
        for kind in ("lds", "flipbit"):
            space = engine.new_space(kind, min(max(n, engine.options.top_k), engine.model.n_labels))
            space.revisits = True
            space.restart(answer)
            beam = Beam(Frontier(space, engine.cost), min(2 * n, 10**6), math.inf, min(n, 10**6))
            beam.floor = 0  # Nothing may come before the answer.
            for gap, numbers in beam.outputs(n):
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
        """Shares of the known labels, as the engine spells them; see FrontEnd.search_errors."""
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

    def _mask(
        self, inputs: Sequence[Any], sites: Sites, allowed: Sequence[Allowed] | None
    ) -> NDArray[np.bool_]:
        if allowed is not None and len(allowed) != len(inputs):
            raise ValueError(f"there are {len(inputs)} inputs, but constraints for {len(allowed)}")
        mask, end = np.ones((len(sites.edges), self.model.n_labels), dtype=bool), 0
        for index, (rows, cols) in enumerate(sites.shapes.tolist()):
            start, end = end, end + rows * cols
            given = (allowed[index] if allowed is not None else None) or {}
            if not isinstance(given, Mapping):
                raise TypeError("allowed must be a dict from positions to labels")
            wanted = {
                self._site(position, rows, cols): labels for position, labels in given.items()
            }
            for site, labels in {**self._listed(inputs[index]), **wanted}.items():
                several = isinstance(labels, Iterable) and not isinstance(labels, str)
                self.coding.restrict(mask[start:end], site, labels if several else [labels])
        return mask

    def _listed(self, tokens: Any) -> dict[int, Any]:
        dictionary = self.options.tag_dictionary
        if not dictionary:
            return {}
        words = (token if isinstance(token, str) else token[0] for token in tokens)
        return {site: dictionary[word] for site, word in enumerate(words) if word in dictionary}

    def _site(self, position: Any, rows: int, cols: int) -> int:
        on_grid = self.model.shape == "grid"
        try:
            row, col = map(operator.index, position if on_grid else (0, position))
        except (TypeError, ValueError):
            kind = "a (row, column) pair" if on_grid else "a whole number"
            raise TypeError(f"a position is {kind}, not {position!r}") from None
        if not (0 <= row < rows and 0 <= col < cols):
            raise ValueError(f"position {position} lies outside the input")
        return row * cols + col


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
