"""Active learning and label checks: which inputs to label next, and which labels look wrong."""

from __future__ import annotations

import heapq
import math
import operator
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import tee
from typing import Any, NamedTuple, TypeVar

from outspace.frontends.base import (
    FrontEnd,
    base_network,
    examples_for,
    inputs_for,
    predictor_of,
    spec_of,
)
from outspace.options import Options, Position
from outspace.prediction.tasks import TaskSpec
from outspace.training.data import Labelled
from outspace.training.task import train

__all__ = ["Doubt", "Suspect", "likely_mislabelled", "worth_labelling"]

Source = TypeVar("Source")


class Doubt(NamedTuple):
    number: int  # of the input, counting from 0
    input: Any
    expected_errors: float


class Suspect(NamedTuple):
    number: int  # of the input, counting from 0
    position: Position
    given: Any
    suggested: Any
    score: float  # the probability of the suggested label, less that of the given one


def worth_labelling(model: FrontEnd, inputs: Iterable[Any], n: int) -> list[Doubt]:
    """The `n` unlabelled inputs that `model` has the most to learn from, the best first.

    They are ranked by expected errors over the square root of their length: a plain sum would
    pick the longest, and a mean would pick fragments. `inputs` may be a stream of any length.
    """
    _check_least("n", n, 0)
    pairs = ((x, None) for x in inputs_for(model, inputs))
    return [doubt for doubt, _ in most_doubtful(model, pairs, n)]


def most_doubtful(
    model: FrontEnd, pairs: Iterable[tuple[Any, Source]], n: int
) -> list[tuple[Doubt, Source]]:
    """Do as `worth_labelling` does, for checked inputs that each have a source to hand back."""

    def doubts() -> Iterator[tuple[float, Doubt, Source]]:
        ahead, behind = tee(pairs)
        ratings = predictor_of(model).rated(x for x, _ in ahead)
        for number, (rated, (_, source)) in enumerate(zip(ratings, behind, strict=True)):
            if rated.labels:
                doubt = Doubt(number, _as_given(rated.input), float((1 - rated.chosen).sum()))
                yield doubt.expected_errors / math.sqrt(len(rated.labels)), doubt, source

    return [best[1:] for best in heapq.nlargest(n, doubts(), key=operator.itemgetter(0))]


def likely_mislabelled(
    model: FrontEnd,
    data: Iterable[Any],
    y: Iterable[Any] | None = None,
    *,
    n: int | None = None,
    folds: int = 5,
) -> list[Suspect]:
    """The labels that a model which never saw them disputes, the likeliest mistakes first.

    `data` is labelled sentences, or inputs whose labels are `y`. A model remembers its own
    training labels, so this trains `folds` new ones, each without a part of the data. `model` only
    lends its options, though not a cascade's method, and need not be trained. `n` limits the list.
    """
    _check_least("folds", folds, 2)
    if n is not None:
        _check_least("n", n, 0)
    labelled = examples_for(model, data, y)
    usable = [i for i, gold in enumerate(labelled.gold) if any(x is not None for x in gold)]
    if len(usable) < 2:
        raise ValueError("checking labels takes at least two labelled inputs")
    # A tag dictionary would vouch for the labels it was made from.
    options, suspects = replace(Options(**model.get_params()), tag_dictionary=None), list[Suspect]()
    if model.__sklearn_is_fitted__() and predictor_of(model).model.is_capped:
        options = replace(options, max_steps=None)  # A file chose them.
    if options.method == "cascade":  # It cannot say how unlikely a label is that it has pruned.
        options = replace(options, method="search")
    for fold in range(min(folds, len(usable))):
        suspects += _disputed(spec_of(model), options, labelled, usable[fold::folds])
    return sorted(suspects, key=lambda suspect: (-suspect.score, suspect.number))[:n]


def _disputed(
    spec: TaskSpec, options: Options, data: Labelled, held: list[int]
) -> Iterator[Suspect]:
    # Hidden rather than left out, so that an error gives an input the number it has for the user.
    gold = list(data.gold)
    for number in held:
        gold[number] = [None] * len(gold[number])
    predictor = train(spec, options, data._replace(gold=gold), base=base_network(options))
    columns = {label: column for column, label in enumerate(predictor.coding.classes)}
    ratings = predictor.rated(data.subset(held).predictable(predictor.options))
    for number, rated in zip(held, ratings, strict=True):
        for site, (given, label) in enumerate(zip(data.gold[number], rated.labels, strict=True)):
            if given is not None and given != label:
                belief = rated.classes[site, columns[given]] if given in columns else 0
                position = spec.structure.position(site, rated.shape[1])
                yield Suspect(number, position, given, label, float(rated.chosen[site] - belief))


def _as_given(item: Any) -> Any:
    return list(item) if isinstance(item, tuple) else item


def _check_least(name: str, value: int, least: int) -> None:
    if operator.index(value) < least:
        raise ValueError(f"{name} must be at least {least}: {value}")
