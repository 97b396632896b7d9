"""The saved form of a model that makes one kind of choice, such as where a token ends."""

from __future__ import annotations

import numpy as np

from outspace._core.lexical import Chooser, Gate
from outspace._core.scoring import Packed
from outspace.support.arrays import Arrays, stored

PARTS = {"gate_keys": np.uint32, "gate_labels": np.int32, "keys": np.uint32, "weights": np.int8}


class ChoiceModel:
    """A gate that offers labels at a place, and the hashed weights that rank them."""

    def __init__(self, n_labels: int, arrays: Arrays, name: str) -> None:
        """Take the arrays whose names start with `name`. Raises ValueError for bad ones."""
        gate_keys, gate_labels, keys, weights = (
            stored(arrays, f"{name}_{part}", dtype, None) for part, dtype in PARTS.items()
        )
        if len(keys) != len(weights) or (keys[1:] <= keys[:-1]).any():
            raise ValueError(f"the keys of {name} are out of order, or lack weights")
        self._gate = Gate(n_labels, gate_keys, gate_labels)
        counts, labels = np.ones(len(keys), np.uint16), np.zeros(len(keys), np.uint16)
        self._weights = Packed(1, 1.0, keys, counts, labels, weights.astype(np.int16))

    def chooser(self) -> Chooser:
        return Chooser(self._gate, self._weights)
