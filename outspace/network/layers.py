"""A finished network, as the arrays of whole numbers that the core reads."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from outspace._core import scoring
from outspace.support.arrays import Arrays, stored

LAYERS = ("inner", "outer", "spread", "own", "output", "judge", "verdict")
LABEL_LAYERS = ("own", "output", "verdict")  # those with an output for each label


class Layer(NamedTuple):
    """out = (weights · in + biases) * factors >> 16"""

    weights: NDArray[np.int8]  # [outputs, inputs]
    biases: NDArray[np.int32]
    factors: NDArray[np.int32]


@dataclass(frozen=True, eq=False)
class Network:
    """docs/network.md describes the layers. Raises ValueError unless they fit each other."""

    keys: NDArray[np.uint32]  # of the views of words that have a row
    rows: NDArray[np.uint8]  # [keys, word units]
    layers: dict[str, Layer]
    judged: tuple[int, ...]  # the offsets of the sites whose hidden layers the judge reads
    doubt: int  # The judge is asked where the best label leads by fewer steps than this.
    sure_keys: NDArray[np.uint32]  # of the words that always have the same label
    sure_labels: NDArray[np.uint16]
    compiled: scoring.Network = field(init=False)

    def __post_init__(self) -> None:
        compiled = scoring.Network(
            self.n_labels,
            scoring.KeyIndex(self.keys),
            self.rows,
            [scoring.Dense(*self.layers[name]) for name in LAYERS],
            self.judged,
            self.doubt,
            scoring.KeyIndex(self.sure_keys),
            self.sure_labels.tolist(),
        )
        if any(len(self.layers[name].biases) != self.n_labels for name in LABEL_LAYERS):
            raise ValueError("the layers of the network are for different labels")
        object.__setattr__(self, "compiled", compiled)

    @property
    def n_labels(self) -> int:
        return len(self.layers["output"].biases)

    @property
    def n_weights(self) -> int:
        return self.rows.size + sum(layer.weights.size for layer in self.layers.values())

    def open_to(self, n_labels: int) -> Network:
        """Ready for linear weights to overrule it: sure of no word, and perhaps with more labels.

        A new label scores 0, which is the mean of the others.
        """
        extra = (0, n_labels - self.n_labels)
        wider = {
            name: Layer(
                np.pad(weights, (extra, (0, 0))), np.pad(biases, extra), np.pad(factors, extra)
            )
            for name, (weights, biases, factors) in self.layers.items()
            if name in LABEL_LAYERS
        }
        sure = self.sure_keys[:0], self.sure_labels[:0]
        return replace(self, layers=self.layers | wider, sure_keys=sure[0], sure_labels=sure[1])

    def state(self) -> tuple[dict[str, Any], Arrays]:
        arrays: dict[str, Any] = {"row_keys": self.keys, "rows": self.rows}
        arrays |= {"sure_keys": self.sure_keys, "sure_labels": self.sure_labels}
        for name, layer in self.layers.items():
            arrays |= {f"{name}/{column}": array for column, array in layer._asdict().items()}
        return {"judged": list(self.judged), "doubt": self.doubt}, arrays

    @classmethod
    def from_state(cls, settings: dict[str, Any], arrays: Arrays) -> Network:
        layers = {
            name: Layer(
                stored(arrays, f"{name}/weights", np.int8, None, None),
                stored(arrays, f"{name}/biases", np.int32, None),
                stored(arrays, f"{name}/factors", np.int32, None),
            )
            for name in LAYERS
        }
        return cls(
            stored(arrays, "row_keys", np.uint32, None),
            stored(arrays, "rows", np.uint8, None, None),
            layers,
            tuple(settings["judged"]),
            settings["doubt"],
            stored(arrays, "sure_keys", np.uint32, None),
            stored(arrays, "sure_labels", np.uint16, None),
        )
