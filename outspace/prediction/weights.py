"""List a sequence model's weights by feature and label, as CRFsuite does."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import product
from typing import Any

import numpy as np

from outspace._core.scoring import ExampleInput, Examples, Potentials
from outspace.features.encoder import Sites
from outspace.features.numeric import name_key
from outspace.prediction.predictor import Predictor
from outspace.search.engine import frame


def of_features(predictor: Predictor, names: Iterable[str]) -> dict[tuple[str, Any], float]:
    model, labels = predictor.model, predictor.coding.names
    named = {name_key(name): name for name in names}
    rows, _ = model.cost.rows(model.features)
    keys = model.features[: len(rows.counts)].repeat(rows.counts).tolist()
    weights = (rows.steps * (model.cost.packed[0].step / model.margin)).tolist()
    return {
        (named[key], labels[label]): weight
        for key, label, weight in zip(keys, rows.labels.tolist(), weights, strict=True)
        if key in named
    }


def of_transitions(predictor: Predictor) -> dict[tuple[Any, Any], float]:
    """Return the weights of label pairs. The cost may weigh longer runs too."""
    model, labels = predictor.model, predictor.coding.names
    plain = [clique for clique in model.cost.cliques if clique.edge_group < 0]
    if (pair := next((n for n, c in enumerate(plain) if c.neighbours == (0,)), None)) is None:
        return {}
    keys, edges = np.empty(0, np.uint32), np.empty((2, 1, 0), np.uint32)
    blank = Sites(np.array([[1, 2]], np.int32), np.zeros(3, np.int64), keys, None, edges)
    source = ExampleInput(*frame(model))
    source.load(Examples(blank))
    source.open(0)
    potentials = Potentials(model.cost.linear, source)
    return {
        (labels[before], labels[after]): weight / model.margin
        for before, after in product(range(len(labels)), repeat=2)
        if (weight := potentials.context_weights(1, [before, after])[pair])
    }
