"""Convert a linear model between float weights, for training, and 16-bit ones, for use."""

from __future__ import annotations

import math
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from outspace._core.scoring import KeyIndex, Packed, Weights
from outspace.search.model import Filter, Keys, LinearModel, Model
from outspace.search.structure import Clique

Cliques = tuple[Clique, ...]
FloatRows = tuple[NDArray[np.uint16], NDArray[np.uint16], NDArray[np.float32]]

_MOST_STEPS = 2**15 - 1
_FEWEST_LEVELS, _MOST_LEVELS = 255, 4095  # for the largest weight of a feature
_NEGLIGIBLE = 0.5  # of one perceptron update


def blank(cliques: Cliques, n_labels: int) -> LinearModel:
    """Make an untrained model. Features are numbered already, and contexts as they are met."""
    return LinearModel.build(cliques, Weights(n_labels), Weights(n_labels, KeyIndex()))


def float_weights(part: LinearModel) -> tuple[Weights, Weights]:
    sites, contexts = part.linear.site_weights, part.linear.context_weights
    assert isinstance(sites, Weights) and isinstance(contexts, Weights)
    return sites, contexts


def copied(part: LinearModel, cliques: Cliques) -> LinearModel:
    """Copy a model in training, to train it further, perhaps with more cliques."""
    sites, contexts = float_weights(part)
    keys = contexts.index.keys()
    return _from_rows(cliques, sites.n_labels, sites.arrays(), contexts.arrays(), keys)


def dequantize(part: LinearModel, features: Keys, cliques: Cliques, n_labels: int) -> LinearModel:
    """Make a quantized model trainable again, perhaps with more cliques and labels."""
    step = np.float32(part.packed[0].step)
    sites, contexts = (
        (counts, labels, steps * step) for counts, labels, steps in part.rows(features)
    )
    return _from_rows(cliques, n_labels, sites, contexts, part.context_keys)


def with_new_labels(part: LinearModel, first: int, source: FloatRows) -> LinearModel:
    """Copy a model in training, with the feature weights of `source` for labels from `first`."""
    sites, contexts = float_weights(part)
    tables = sites.arrays(), source
    features = np.concatenate([np.arange(len(counts)).repeat(counts) for counts, _, _ in tables])
    labels, values = np.append(tables[0][1], source[1]), np.append(tables[0][2], source[2])
    kept = np.flatnonzero(np.append(tables[0][1] < first, source[1] >= first))
    kept = kept[features[kept].argsort(kind="stable")]
    rows = np.bincount(features[kept]).astype(np.uint16), labels[kept], values[kept]
    return _from_rows(part.cliques, sites.n_labels, rows, contexts.arrays(), contexts.index.keys())


def _from_rows(
    cliques: Cliques, n_labels: int, sites: FloatRows, contexts: FloatRows, keys: Keys
) -> LinearModel:
    indexed = Weights.from_arrays(n_labels, *contexts, KeyIndex(keys))
    return LinearModel.build(cliques, Weights.from_arrays(n_labels, *sites), indexed)


def finished(model: Model, n_summed: int) -> Model:
    """Drop the weights that hardly matter, and round the rest to whole steps.

    A step is a power of two, so sums of weights are exact in any order and on any CPU. It is
    large enough for the sum of `n_summed` features to fit in 16 bits, if they are few enough.
    """
    levels = _MOST_STEPS // max(1, n_summed)
    levels = _MOST_LEVELS if levels < _FEWEST_LEVELS else min(levels, _MOST_LEVELS)
    used = np.zeros(len(model.features), dtype=bool)

    def quantized(part: LinearModel) -> LinearModel:
        sites, contexts = (weights.arrays(_NEGLIGIBLE) for weights in float_weights(part))
        used[: len(sites[0])] |= sites[0] > 0
        site, context = (np.abs(values).max(initial=1) for *_, values in (sites, contexts))
        step = 2.0 ** math.ceil(math.log2(max(site / levels, context / _MOST_STEPS)))

        def packed(keys: Keys, counts: Any, labels: Any, values: Any) -> Packed:
            steps = np.rint(values / step).astype(np.int16)
            return Packed(model.n_labels, step, keys, counts, labels, steps)

        keys = float_weights(part)[1].index.keys()[: len(contexts[0])]
        tables = packed(model.features, *sites), packed(keys, *contexts)
        return LinearModel.build(part.cliques, *tables, keys[contexts[0] > 0])

    model = replace(
        model,
        cost=quantized(model.cost),
        classifier=model.classifier and quantized(model.classifier),
        heuristic=model.heuristic and quantized(model.heuristic),
        filters=tuple(Filter(quantized(part), alpha) for part, alpha in model.filters),
    )
    return replace(model, features=model.features[used])
