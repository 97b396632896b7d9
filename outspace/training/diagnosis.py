"""Split a model's errors by cause, and try other search options on labelled data."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from outspace import metrics
from outspace._core.scoring import ExampleInput, Examples
from outspace._core.searching import Hamming
from outspace.prediction.constraints import Constraints
from outspace.prediction.predictor import Predictor
from outspace.search.callbacks import WholeOutput, presenter
from outspace.search.engine import Engine, frame
from outspace.search.labels import UNKNOWN
from outspace.training.data import Labelled

_TRIAL_SITES = 15_000
_LEAST_GAIN = 0.02  # of the errors
_EAGERNESS = (-4, -3, -2, -1, -0.5, 0, 0.5, 1, 1.5, 2, 3, 4)


class Trial(NamedTuple):
    options: dict[str, Any]  # that it changed
    before: int  # wrong labels
    after: int


def search_errors(predictor: Predictor, data: Labelled) -> dict[str, float]:
    """Compute the figures of `Tagger.search_errors`, as fractions of the known labels."""
    model, encoder, coding = predictor.model, predictor.encoder, predictor.coding
    options = predictor.options
    if options.method == "cascade":
        raise ValueError("a cascade is exact, so it has no search errors")
    sites = encoder.encode(encoder.prepared(data.encodable))
    gold = data.numbered(coding, sites)
    source = ExampleInput(*frame(model))  # as in training, since a loss needs the gold labels
    source.load(Examples(sites, None, gold))
    if options.tag_dictionary:
        Constraints(coding, options, model.structure).apply(source, data.inputs, None, 0)
    whole = WholeOutput(model, options, source, presenter(model, coding, source, data.inputs))
    engine = Engine(model, options, source, whole.extra)
    hamming, indices = Hamming(source), np.arange(len(data.inputs), dtype=np.int32)
    n_known = max(1, int((gold != UNKNOWN).sum()))
    total = engine.decoder().loss(hamming, indices)
    generation = engine.decoder(judge=hamming).loss(hamming, indices)
    return {
        **engine.classifier_errors(indices),
        "generation_loss": generation / n_known,
        "selection_loss": (total - generation) / n_known,
    }


def wider_search(predictor: Predictor, data: Labelled) -> Trial | None:
    """Try a much wider search on a sample. Return None unless it helps by more than chance."""
    n_sites = sum(map(len, data.gold))
    sample = data.subset(range(0, len(data.gold), max(1, math.ceil(n_sites / _TRIAL_SITES))))
    options, inputs = predictor.options, sample.predictable(predictor.options)
    gate = predictor.model.gate if options.gate is None else options.gate
    changes: dict[str, Any] = {"search": "beam", "gate": max(2 * gate, 2.0)}
    if options.search == "beam":
        changes["beam_width"] = min(4 * options.beam_width, 100_000)
    wider = replace(predictor, options=replace(options, **changes))
    before, after = (
        np.array(list(map(_n_wrong, sample.gold, each.flat_outputs(inputs))))
        for each in (predictor, wider)
    )
    gains = before - after  # Inputs are independent, as the labels of one are not.
    if gains.sum() <= max(2 * np.square(gains).sum() ** 0.5, _LEAST_GAIN * before.sum()):
        return None
    return Trial(changes, int(before.sum()), int(after.sum()))


def trade_offs(
    predictor: Predictor,
    data: Labelled,
    scores_of: Callable[[list[list[Any]]], metrics.ChunkScores],
) -> dict[float, metrics.Score]:
    """Score a chunker at several values of `eagerness`, for a precision-recall curve."""
    inputs, options = data.predictable(predictor.options), predictor.options

    def score(eagerness: float) -> metrics.Score:
        variant = replace(predictor, options=replace(options, eagerness=eagerness))
        return scores_of(variant.outputs(inputs)).overall

    return {value: score(value) for value in sorted({*_EAGERNESS, options.eagerness})}


def _n_wrong(gold: Sequence[Any], labels: Sequence[Any]) -> int:
    return sum(truth not in (None, label) for truth, label in zip(gold, labels, strict=True))
