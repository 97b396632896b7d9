"""A finished network, as the integer arrays that the core reads; see docs/network.md."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple
from weakref import WeakValueDictionary

import numpy as np
from numpy.typing import NDArray

from outspace._core import scoring
from outspace.support.arrays import Arrays, stored
from outspace.support.state import State

TRUNK_LAYERS = ("inner", "outer", "spread")
HEAD_LAYERS = ("own", "output", "refiner", "correction")
LABEL_LAYERS = ("own", "output", "correction")  # those with an output for each label
_MOST_SCANS = 16
_SAVED_AS = {"refiner": "judge", "correction": "verdict"}


class Layer(NamedTuple):
    """out = (weights · in + biases) * factors >> 16"""

    weights: NDArray[np.int8]  # [outputs, inputs]
    biases: NDArray[np.int32]
    factors: NDArray[np.int32]


@dataclass(frozen=True, eq=False)
class Trunk:
    """The layers from words to hidden units. Raises ValueError unless they fit each other."""

    keys: NDArray[np.uint32]  # of the views of words that have a row
    rows: NDArray[np.uint8]  # [keys, word units]
    layers: dict[str, Layer]
    n_views: int = scoring.FEWEST_VIEWS
    compiled: scoring.Trunk = field(init=False)
    shared: scoring.SharedTrunk = field(init=False)  # through which heads read it

    def __post_init__(self) -> None:
        dense, scans = {name: scoring.Dense(*layer) for name, layer in self.layers.items()}, None
        for terms, mix in map(scan_names, reversed(range(self.n_scans))):
            scans = scoring.Scan(dense[terms], dense[mix], scans)
        inner, outer, spread = (dense[name] for name in TRUNK_LAYERS)
        keys = scoring.KeyIndex(self.keys)
        compiled = scoring.Trunk(keys, self.rows, inner, outer, spread, scans, self.n_views)
        object.__setattr__(self, "compiled", compiled)
        object.__setattr__(self, "shared", scoring.SharedTrunk(compiled))

    @property
    def n_scans(self) -> int:
        return (len(self.layers) - len(TRUNK_LAYERS)) // 2

    def state(self) -> State:
        arrays: Arrays = {"row_keys": self.keys, "rows": self.rows, **layer_arrays(self.layers)}
        return State({"views": self.n_views, "scans": self.n_scans}, arrays)

    @classmethod
    def from_state(cls, state: State) -> Trunk:
        keys = stored(state.arrays, "row_keys", np.uint32, None)
        rows = stored(state.arrays, "rows", np.uint8, None, None)
        if not 0 <= (n_scans := state.settings.get("scans", 0)) <= _MOST_SCANS:
            raise ValueError("its network has too many layers")
        names = [*TRUNK_LAYERS, *(name for number in range(n_scans) for name in scan_names(number))]
        n_views = state.settings.get("views", scoring.FEWEST_VIEWS)
        layers = stored_layers(state.arrays, names)
        arrays = {"row_keys": keys, "rows": rows, **layer_arrays(layers)}
        # Models with equal trunks share one, and with it their memory and a pass over the text.
        key = n_views, n_scans, len(keys), layers["spread"].biases.tobytes()
        if (known := _loaded.get(key)) is not None and all(
            array is arrays[name] or np.array_equal(array, arrays[name])
            for name, array in known.state().arrays.items()
        ):
            return known
        _loaded[key] = trunk = cls(keys, rows, layers, n_views)
        return trunk


_loaded: WeakValueDictionary[object, Trunk] = WeakValueDictionary()


@dataclass(frozen=True, eq=False)
class LabelHead:
    """The layers from hidden units to labels' scores. Raises ValueError unless they fit."""

    layers: dict[str, Layer]
    offsets: tuple[int, ...]  # of the sites whose hidden units the refiner reads
    doubt: int  # The refiner is asked where the best label leads by fewer steps than this.
    sure_keys: NDArray[np.uint32]  # of the words that always have the same label
    sure_labels: NDArray[np.uint16]
    compiled: scoring.LabelHead = field(init=False)

    def __post_init__(self) -> None:
        n_labels, *others = {len(self.layers[name].biases) for name in LABEL_LAYERS}
        if others:
            raise ValueError("the layers of the network are for different labels")
        layers = [scoring.Dense(*self.layers[name]) for name in HEAD_LAYERS]
        sure = scoring.KeyIndex(self.sure_keys), self.sure_labels.tolist()
        compiled = scoring.LabelHead(n_labels, layers, self.offsets, self.doubt, *sure)
        object.__setattr__(self, "compiled", compiled)


@dataclass(frozen=True, eq=False)
class Network:
    """A trunk with one head, which gives a model its site scores."""

    trunk: Trunk
    head: LabelHead

    def __post_init__(self) -> None:
        self.head.compiled.check_fits(self.trunk.compiled)

    @property
    def n_labels(self) -> int:
        return self.head.compiled.n_labels

    @property
    def n_weights(self) -> int:
        layers = self.trunk.layers | self.head.layers
        return self.trunk.rows.size + sum(layer.weights.size for layer in layers.values())

    def reader(self) -> scoring.HeadReader:
        return scoring.HeadReader(self.head.compiled, self.trunk.shared)

    def open_to(self, n_labels: int) -> Network:
        """Prepare for linear weights to overrule it: with no sure words, and perhaps more labels.

        A new label scores 0, which is the mean of the others.
        """
        head, extra = self.head, (0, n_labels - self.n_labels)
        layers = dict(head.layers)
        for name in LABEL_LAYERS:
            weights, biases, factors = layers[name]
            layers[name] = Layer(
                np.pad(weights, (extra, (0, 0))), np.pad(biases, extra), np.pad(factors, extra)
            )
        keys, labels = head.sure_keys[:0], head.sure_labels[:0]
        return Network(self.trunk, replace(head, layers=layers, sure_keys=keys, sure_labels=labels))

    def state(self) -> tuple[dict[str, Any], Arrays]:
        head, trunk = self.head, self.trunk.state()
        sure: Arrays = {"sure_keys": head.sure_keys, "sure_labels": head.sure_labels}
        settings = {"judged": list(head.offsets), "doubt": head.doubt, **trunk.settings}
        return settings, {**trunk.arrays, **sure, **layer_arrays(head.layers)}

    @classmethod
    def from_state(cls, settings: dict[str, Any], arrays: Arrays) -> Network:
        head = LabelHead(
            stored_layers(arrays, HEAD_LAYERS),
            tuple(settings["judged"]),
            settings["doubt"],
            stored(arrays, "sure_keys", np.uint32, None),
            stored(arrays, "sure_labels", np.uint16, None),
        )
        return cls(Trunk.from_state(State(settings, arrays)), head)


def scan_names(number: int) -> tuple[str, str]:
    """Name the two layers of a scan."""
    return f"scan{number}/terms", f"scan{number}/mix"


def layer_arrays(layers: dict[str, Layer]) -> Arrays:
    return {
        f"{_SAVED_AS.get(name, name)}/{column}": array
        for name, layer in layers.items()
        for column, array in layer._asdict().items()
    }


def stored_layers(arrays: Arrays, names: Iterable[str]) -> dict[str, Layer]:
    def layer(name: str) -> Layer:
        return Layer(
            stored(arrays, f"{name}/weights", np.int8, None, None),
            stored(arrays, f"{name}/biases", np.int32, None),
            stored(arrays, f"{name}/factors", np.int32, None),
        )

    return {name: layer(_SAVED_AS.get(name, name)) for name in names}
