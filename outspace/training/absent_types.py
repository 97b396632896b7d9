"""Protect the chunk types that a model knows, when it is trained further on data without them.

Someone who marks only drugs leaves every person as O, and does not mean that there are none. So
the weights of O and of each absent type are frozen, and the old model's chunks of those types are
added to the gold labels wherever the data marks nothing.

A little data that adds a type freezes all the old ones. It is of one subject, and what it teaches
about them costs several points of F1 on any other, even at a tenth of the learning rate.
"""

from __future__ import annotations

import math
import warnings
from collections.abc import Sequence
from typing import Any

from outspace import spans
from outspace.prediction.predictor import Predictor
from outspace.search.labels import ChunkCoding, Gold, PlainCoding, distinct_labels
from outspace.training.data import Labelled

FEWEST_INPUTS = 100  # in an epoch; fewer are repeated
_NEW_RATE = 4.0  # New labels learn faster, to overcome their prior.
_ENOUGH_INPUTS = 1_000  # to train old types beside a new one; so is a tenth of what the model had


def prior(n_inputs: int) -> float:
    """Return a new label's first bias, in margins: the less data, the lower.

    The label then needs most of an example's features to win, and not only those that any word
    has. A few sentences hold too few counterexamples to teach that.
    """
    return -40 * min(1.0, math.sqrt(10 / n_inputs))


def find(previous: Predictor, gold: Sequence[Gold]) -> set[str]:
    """Return the types that `gold` lacks. Raises ValueError if it has no chunk at all."""
    if not _is_chunked(previous, gold):
        return set()
    known, given = previous.coding.names, distinct_labels(gold)
    if given and not _types(given):
        raise ValueError(
            "the data marks no chunk, so it says nothing of any type that the model could learn; "
            "add sentences with chunks of the types to be trained"
        )
    return _types(known) - _types(given)


def frozen_types(data: Labelled, previous: Predictor, absent: set[str]) -> set[str]:
    """Return the types whose weights must stay. Warns if the data corrects one of them."""
    report = previous.model.report  # Of a taught model, it counts only the inputs of the cost.
    n_known = math.inf if "teacher" in report else report.get("inputs", math.inf)
    if len(data.gold) >= min(_ENOUGH_INPUTS, n_known / 10) or not _is_chunked(previous, data.gold):
        return absent
    old = _types(previous.coding.names)
    if _types(distinct_labels(data.gold)) <= old:
        return absent
    missed = [
        span.label
        for labels, answer in zip(data.gold, _answers(data, previous), strict=True)
        for span in set(spans.decode(x or "O" for x in labels)) - set(spans.decode(answer))
        if span.label in old
    ]
    if missed:
        warnings.warn(
            f"a little data that adds a type leaves the old ones as they are, so {len(missed):,} "
            f"corrections of {', '.join(sorted(set(missed)))} were not learned; to learn them too, "
            "train the new model further on the same data",
            stacklevel=1,
        )
    return old


def learning_rates(coding: PlainCoding, previous: Predictor, frozen: set[str]) -> list[float]:
    """Return each label's rate, which is 0 if it is frozen; or nothing, if no type is."""
    if not frozen:
        return []
    old = map(spans.split, previous.coding.names)
    rates = [0.0 if prefix == "O" or kind in frozen else 1.0 for prefix, kind in old]
    return rates + [_NEW_RATE] * (len(coding.names) - len(rates))


def filled_in(data: Labelled, previous: Predictor, absent: set[str]) -> Labelled:
    """Add the old model's chunks of the absent types, where all their gold labels are O."""
    gold: list[Any] = [list(labels) for labels in data.gold]
    for labels, answer in zip(gold, _answers(data, previous), strict=True):
        for start, end, kind in spans.decode(answer):
            marked = labels[start:end]
            if kind in absent and all(x is not None and spans.split(x)[0] == "O" for x in marked):
                labels[start:end] = answer[start : start + len(marked)]
    return data._replace(outputs=gold, gold=gold)


def _answers(data: Labelled, previous: Predictor) -> list[Any]:
    return previous.outputs(data.predictable(previous.options))


def _is_chunked(previous: Predictor, gold: Sequence[Gold]) -> bool:
    known, given = previous.coding.names, distinct_labels(gold)
    are_tags = all(isinstance(name, str) and spans.is_chunk_tag(name) for name in (*known, *given))
    # Outside a chunker, bare letters such as B and O could be anything.
    is_chunked = isinstance(previous.coding, ChunkCoding) or (are_tags and any(_types(known)))
    return is_chunked and previous.model.structure.is_sequence


def _types(labels: Any) -> set[str]:
    return {kind for prefix, kind in map(spans.split, labels) if prefix != "O"}
