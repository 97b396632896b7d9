"""Protect the chunk types that a model knows, when it is trained further on data without them.

Someone who marks only drugs leaves every person as O, and does not mean that there are none. So
the weights of O and of each absent type are frozen, and the old model's chunks of those types are
added to the gold labels wherever the data marks nothing.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

from outspace import spans
from outspace.prediction.predictor import Predictor
from outspace.search.labels import ChunkCoding, Gold, PlainCoding, distinct_labels
from outspace.training.data import Labelled

FEWEST_INPUTS = 100  # in an epoch; fewer are repeated
_NEW_RATE = 4.0  # New labels learn faster, to overcome their prior.


def prior(n_inputs: int) -> float:
    """Return a new label's first bias, in margins: the less data, the lower.

    The label then needs most of an example's features to win, and not only those that any word
    has. A few sentences hold too few counterexamples to teach that.
    """
    return -40 * min(1.0, math.sqrt(10 / n_inputs))


def find(previous: Predictor, gold: Sequence[Gold]) -> set[str]:
    """Return the types that `gold` lacks. Raises ValueError if it has no chunk at all."""
    known, given = previous.coding.names, distinct_labels(gold)
    are_tags = all(isinstance(name, str) and spans.is_chunk_tag(name) for name in (*known, *given))
    # Outside a chunker, bare letters such as B and O could be anything.
    is_chunked = isinstance(previous.coding, ChunkCoding) or (are_tags and any(_types(known)))
    if not (is_chunked and previous.model.structure.is_sequence):
        return set()
    if given and not _types(given):
        raise ValueError(
            "the data marks no chunk, so it says nothing of any type that the model could learn; "
            "add sentences with chunks of the types to be trained"
        )
    return _types(known) - _types(given)


def learning_rates(coding: PlainCoding, previous: Predictor, absent: set[str]) -> list[float]:
    """Return each label's rate, which is 0 if it is frozen; or nothing, if no type is absent."""
    if not absent:
        return []
    old = map(spans.split, previous.coding.names)
    rates = [0.0 if prefix == "O" or kind in absent else 1.0 for prefix, kind in old]
    return rates + [_NEW_RATE] * (len(coding.names) - len(rates))


def filled_in(data: Labelled, previous: Predictor, absent: set[str]) -> Labelled:
    """Add the old model's chunks of the absent types, where all their gold labels are O."""
    gold: list[Any] = [list(labels) for labels in data.gold]
    answers = previous.outputs(data.predictable(previous.options))
    for labels, answer in zip(gold, answers, strict=True):
        for start, end, kind in spans.decode(answer):
            marked = labels[start:end]
            if kind in absent and all(x is not None and spans.split(x)[0] == "O" for x in marked):
                labels[start:end] = answer[start : start + len(marked)]
    return data._replace(outputs=gold, gold=gold)


def _types(labels: Any) -> set[str]:
    return {kind for prefix, kind in map(spans.split, labels) if prefix != "O"}
