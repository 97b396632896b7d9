"""Probabilities from cost gaps: a softmax, whose temperature is fitted on held-out data."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from outspace import spans
from outspace._core.searching import cost_gaps
from outspace.search.engine import SPACES, Engine
from outspace.search.labels import UNKNOWN, ChunkCoding, PlainCoding
from outspace.search.model import Model

CALIBRATION_SITES = 10_000
_RIVALS = 6  # labels tried at a site
_TEMPERATURES = 2 ** np.arange(-5, 3, 0.125)
_POWERS = 2 ** np.arange(-2, 2.1, 0.125)


def gaps_of(
    engine: Engine, indices: Sequence[int]
) -> Iterator[tuple[list[int], NDArray[np.float32]]]:
    """Each input's answer, and [T, K] how many margins more each label would cost."""
    decoder = engine.decoder()
    spaces = [engine.new_space(kind, _RIVALS) for kind in SPACES]
    for index in indices:
        labels = decoder.output(index)
        engine.source.open(index)  # lifts a cascade's mask
        yield labels, cost_gaps(engine.cost, labels, *spaces) / np.float32(engine.model.margin)


def probabilities(gaps: NDArray[np.float32], temperature: float) -> NDArray[np.float64]:
    """[T, K] each site's softmax.

    >>> probabilities(np.array([[0, 0, np.inf]]), 1).tolist()
    [[0.5, 0.5, 0.0]]
    """
    # A rival that the search passed over counts as a tie, so the answer stays the likeliest.
    odds = np.exp(gaps.clip(min=0).astype(np.float64) / -temperature)
    shares: NDArray[np.float64] = odds / odds.sum(axis=1, keepdims=True)
    return shares


def span_confidence(chosen: NDArray[np.float64], span: spans.Span, power: float) -> float:
    """A span is as doubtful as its most doubtful label; `chosen` has each label's probability."""
    return float(chosen[span.start : span.end].min() ** power)


def calibrate(engine: Engine, coding: PlainCoding, gold: Mapping[int, NDArray[np.int32]]) -> Model:
    """Fit the model's temperature and span power to the inputs whose gold labels are given."""
    outputs, all_gaps = zip(*gaps_of(engine, list(gold)), strict=True)
    labels, truth = np.concatenate(outputs), np.concatenate(list(gold.values()))
    nearest = np.sort(np.concatenate(all_gaps), axis=1)[:, : 2 * _RIVALS].clip(min=0)
    known = truth != UNKNOWN

    def chosen(temperature: float) -> NDArray[np.float64]:
        return probabilities(nearest, temperature)[:, 0]

    temperature = _best(_TEMPERATURES, lambda t: chosen(t)[known], (labels == truth)[known])
    model = replace(engine.model, temperature=temperature)
    if not isinstance(coding, ChunkCoding):
        return model
    sure, lows, right, start = chosen(temperature), [], [], 0
    for output, numbers in zip(outputs, gold.values(), strict=True):
        if UNKNOWN not in numbers:
            true_spans = set(spans.decode(coding.decode(numbers.tolist())))
            for span in spans.decode(coding.decode(output)):
                lows.append(span_confidence(sure[start:], span, 1))
                right.append(span in true_spans)
        start += len(output)
    if not lows:
        return model
    return replace(model, span_power=_best(_POWERS, np.array(lows).__pow__, np.array(right)))


def _best(
    candidates: NDArray[np.float64],
    confidences: Callable[[float], NDArray[np.float64]],
    right: NDArray[np.bool_],
) -> float:
    """The candidate with the least Brier score, with targets smoothed as Platt does."""
    n_right, n_wrong = right.sum(), (~right).sum()
    targets = np.where(right, (n_right + 1) / (n_right + 2), 1 / (n_wrong + 2))
    return float(min(candidates, key=lambda each: np.square(confidences(each) - targets).sum()))
