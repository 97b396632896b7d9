"""From floating point to the whole numbers that the core reads, and back."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from outspace._core.scoring import STEPS_PER_NAT
from outspace.network.floats import WINDOW, Batch, FloatNetwork
from outspace.network.layers import LABEL_LAYERS, Layer, Network
from outspace.network.vocabulary import Floats, Keys

_ZERO = 128  # the level of 0 in a signed unit
_LARGEST_WEIGHT = 63
_ONE = 1 << 16  # as a factor
_HEADROOM = 1.05  # over the largest value in the sample
_JUDGE_DOUBT = 3.0  # nats
# A dequantized network's steps, which make its units about as large as those of a new one.
_THAWED_SIGNED, _THAWED_RECTIFIED = 1 / 32, 1 / 24

Steps = Floats | float  # what one level is worth, for each unit or for all


def quantize(
    network: FloatNetwork, sample: Batch, sure_keys: Keys, sure_labels: NDArray[np.uint16]
) -> Network:
    """Each unit gets a step that fits the values it takes in the sample into a byte."""
    seen, dense = network.forward(sample), dict(network.dense)
    for name in LABEL_LAYERS:  # With a mean score of 0, a label that is added later can compete.
        for each in (name, f"{name} bias"):
            dense[each] = dense[each] - dense[each].mean(axis=-1, keepdims=True)
    # Only the sum of a site's terms matters, so each may be shifted to where it needs least room.
    terms = seen.terms.reshape(len(seen.terms), WINDOW, -1)
    middles = (terms.max(axis=0) + terms.min(axis=0)) / 2
    shifts = middles.mean(axis=0) - middles
    dense["spread bias"] = dense["spread bias"] + shifts.ravel()

    word = np.maximum(_steps(seen.summed, _ZERO - 1), _steps(seen.words, _ZERO - 1))
    inner, judge = _steps(seen.inner, 255), _steps(seen.judge, 255)
    hidden = _steps((terms + shifts).reshape(-1, network.n_hidden), _ZERO - 1)
    hidden = np.maximum(hidden, _steps(seen.hidden, 255))
    layers = {
        name: _layer(dense[name], dense[f"{name} bias"], *ends)
        for name, ends in _ends(word, inner, hidden, judge, len(network.judged)).items()
    }
    rows = network.rows.copy()
    rows[: len(network.vectors)] += network.vectors @ dense["projection"]
    levels = (np.rint(rows / word) + _ZERO).clip(0, 255).astype(np.uint8)
    doubt = int(_JUDGE_DOUBT * STEPS_PER_NAT)
    return Network(network.keys, levels, layers, network.judged, doubt, sure_keys, sure_labels)


def dequantize(network: Network) -> FloatNetwork:
    """To be trained further. Its vectors stay folded into its rows."""
    n_word, n_hidden = network.rows.shape[1], network.layers["output"].weights.shape[1]
    hidden = np.full(n_hidden, _THAWED_RECTIFIED, np.float32)
    ends = _ends(_THAWED_SIGNED, _THAWED_RECTIFIED, hidden, _THAWED_RECTIFIED, len(network.judged))
    dense = {"projection": np.empty((0, n_word), np.float32)}
    for name, (step_in, zero, step_out) in ends.items():
        weights, biases, factors = network.layers[name]
        gains = factors / _ONE
        offsets = (biases + zero * weights.sum(axis=1, dtype=np.int64)) * gains - 0.5
        matrix = (weights * (gains * step_out)[:, None] / step_in).T
        dense[name] = np.ascontiguousarray(matrix, np.float32)
        dense[f"{name} bias"] = (offsets * step_out).astype(np.float32)
    rows = (network.rows.astype(np.float32) - _ZERO) * _THAWED_SIGNED
    return FloatNetwork(network.keys, rows, np.empty((0, 0), np.float32), dense, network.judged)


def _ends(
    word: Steps, inner: Steps, hidden: Floats, judge: Steps, n_judged: int
) -> dict[str, tuple[Steps, int, Steps]]:
    """For each layer: the steps of its inputs, their level of 0, and the steps of its outputs."""
    score = 1 / STEPS_PER_NAT
    return {
        "inner": (word, _ZERO, inner),
        "outer": (inner, 0, word),
        "spread": (word, _ZERO, np.tile(hidden, WINDOW)),
        "own": (word, _ZERO, score),
        "output": (hidden, 0, score),
        "judge": (np.tile(hidden, n_judged), 0, judge),
        "verdict": (judge, 0, score),
    }


def _steps(values: Floats, n_levels: int) -> Floats:
    """A unit that the sample hardly stirs still gets a fair range."""
    largest = np.abs(values).max(axis=0, initial=1e-3)
    steps: Floats = np.maximum(largest, np.median(largest) / 4) * _HEADROOM / n_levels
    return steps


def _layer(weights: Floats, biases: Floats, step_in: Steps, zero: int, step_out: Steps) -> Layer:
    exact = weights.T.astype(np.float64) * step_in / np.reshape(step_out, (-1, 1))
    factors = np.ceil(np.abs(exact).max(axis=1) / _LARGEST_WEIGHT * _ONE).clip(min=1)
    whole = np.rint(exact * _ONE / factors[:, None])
    # The half makes the core's shift round to the nearest level.
    offsets = np.rint((biases / step_out + 0.5) * _ONE / factors) - zero * whole.sum(axis=1)
    packed = np.ascontiguousarray(whole, np.int8)
    return Layer(packed, offsets.astype(np.int32), factors.astype(np.int32))
