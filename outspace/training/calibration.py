"""Calibrate confidence: fit the softmax over cost gaps to held-out data."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from outspace import spans
from outspace.search.engine import RIVALS, Engine
from outspace.search.labels import UNKNOWN, ChunkCoding, PlainCoding
from outspace.search.model import Model

CALIBRATION_SITES = 10_000
_TEMPERATURES = 2 ** np.arange(-5, 3, 0.125)
_REACHES = np.array([4, 5, 6, 9, 14, 20])  # in temperatures
_LARGEST_ERROR = 0.003  # of a probability, on average, for the sake of a short reach
_FEWEST_FOR_REACH = 1_000  # sites
_NO_DIFFERENCE = 0.02  # between Brier scores, summed over the sites
_POWERS = 2 ** np.arange(-2, 2.1, 0.125)
_DOUBT_POWERS = (2 ** -np.arange(0, 3.1, 0.25)).tolist()
_FEWEST_SPANS = 100  # to fit both powers


def probabilities(gaps: NDArray[np.float32], temperature: float) -> NDArray[np.float64]:
    """Turn [T, K] gaps in cost into probabilities, by a softmax at each site.

    >>> probabilities(np.array([[0, 0, np.inf]]), 1).tolist()
    [[0.5, 0.5, 0.0]]
    """
    # A rival that the search passed over counts as a tie, so the answer stays the likeliest.
    odds = np.exp(gaps.clip(min=0).astype(np.float64) / -temperature)
    return np.asarray(odds / odds.sum(axis=1, keepdims=True))


def calibrate(engine: Engine, coding: PlainCoding, gold: Mapping[int, NDArray[np.int32]]) -> Model:
    """Fit the temperature, reach and powers to the inputs whose gold labels are given."""
    decoder, margin = engine.decoder(), np.float32(engine.model.margin)
    outputs = list(map(decoder.output, gold))
    labels, truth = np.concatenate(outputs), np.concatenate(list(gold.values()))
    known = truth != UNKNOWN

    def nearest_within(reach: float) -> NDArray[np.float32]:
        rivals, gaps = engine.rivals(reach), []
        for index, output in zip(gold, outputs, strict=True):
            engine.source.open(index)
            gaps.append(np.sort(rivals.gaps_from(output), axis=1)[:, : 2 * RIVALS] / margin)
        return np.concatenate(gaps)

    def chosen(temperature: float) -> NDArray[np.float64]:
        return probabilities(nearest, temperature)[:, 0]

    def is_far_enough(reach: float) -> bool:
        approximate = probabilities(nearest_within(reach), temperature)[:, 0]
        return bool(np.abs(approximate - chosen(temperature)).mean() <= _LARGEST_ERROR)

    nearest = nearest_within(math.inf)
    temperature = _best(_TEMPERATURES, lambda t: chosen(t)[known], (labels == truth)[known])
    reaches = _REACHES * temperature if len(labels) >= _FEWEST_FOR_REACH else ()
    reach = float(next(filter(is_far_enough, reaches), math.inf))
    model = replace(engine.model, temperature=temperature, reach=reach)
    if not isinstance(coding, ChunkCoding):
        return model
    sure, lows, right, start = chosen(temperature), [], [], 0
    for output, numbers in zip(outputs, gold.values(), strict=True):
        if UNKNOWN not in numbers:
            true_spans = set(spans.decode(coding.decode(numbers.tolist())))
            for span in spans.decode(coding.decode(output)):
                lows.append(sure[start + span.start : start + span.end].min())
                right.append(span in true_spans)
        start += len(output)
    return calibrate_spans(model, lows, right)


def calibrate_spans(model: Model, lows: Sequence[float], right: Sequence[bool]) -> Model:
    """Fit the two powers, given each found span's least probability and whether it was right."""
    if not lows:
        return model
    least, outcomes = np.array(lows), np.array(right)

    def with_doubt_power(doubt_power: float) -> Model:
        def variant(power: float) -> Model:
            return replace(model, span_power=power, doubt_power=float(doubt_power))

        return variant(_best(_POWERS, lambda x: variant(x).span_probability(least), outcomes))

    doubt_powers = _DOUBT_POWERS if len(lows) >= _FEWEST_SPANS else [1.0]
    fitted = map(with_doubt_power, doubt_powers)
    return min(fitted, key=lambda each: _brier_score(each.span_probability(least), outcomes))


def _best(
    candidates: NDArray[np.float64],
    confidences: Callable[[float], NDArray[np.float64]],
    right: NDArray[np.bool_],
) -> float:
    """Return the largest, and so least confident, candidate with about the least Brier score."""
    scores = np.array([_brier_score(confidences(each), right) for each in candidates])
    return float(candidates[scores <= scores.min() + _NO_DIFFERENCE].max())


def _brier_score(confidences: NDArray[np.float64], right: NDArray[np.bool_]) -> float:
    """Sum the squared errors, with the targets smoothed as Platt does."""
    n_right, n_wrong = right.sum(), (~right).sum()
    targets = np.where(right, (n_right + 1) / (n_right + 2), 1 / (n_wrong + 2))
    return float(np.square(confidences - targets).sum())
