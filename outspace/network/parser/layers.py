"""A parser's finished heads, as the integer arrays that the core reads."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from outspace._core import parsing, scoring
from outspace.network.layers import Layer, Trunk, layer_arrays, stored_layers
from outspace.support.arrays import Arrays, stored

_LAYERS = ("coarse", "fine", "project", "relations")


class LinearTags(NamedTuple):
    """A linear model whose scores of the coarse tags are added to the network's."""

    templates: scoring.Templates
    weights: scoring.Packed
    scale: float  # from its units to steps


@dataclass(frozen=True, eq=False)
class ParserNetwork:
    """A trunk with heads for tags and arcs. Raises ValueError unless they fit each other."""

    trunk: Trunk
    layers: dict[str, Layer]
    fine_counts: tuple[int, ...]  # the fine tags of each coarse tag, which lie together in `fine`
    factor: int  # of query · key
    distances: NDArray[np.int16]  # [buckets, units] terms of the relation's hidden layer
    _tags: parsing.TagHead = field(init=False)
    _arcs: parsing.ArcHead = field(init=False)

    def __post_init__(self) -> None:
        if sum(self.fine_counts) != len(self.layers["fine"].biases):
            raise ValueError("the fine tags do not fit their layer")
        cuts = np.cumsum(self.fine_counts)[:-1]
        groups = zip(*(np.split(array, cuts) for array in self.layers["fine"]), strict=True)
        coarse, project, relations = (
            scoring.Dense(*self.layers[name]) for name in ("coarse", "project", "relations")
        )
        tags = parsing.TagHead(coarse, [scoring.Dense(*group) for group in groups])
        object.__setattr__(self, "_tags", tags)
        arcs = parsing.ArcHead(project, relations, self.factor, self.distances)
        object.__setattr__(self, "_arcs", arcs)

    @property
    def n_relations(self) -> int:
        return self._arcs.n_relations

    @property
    def n_weights(self) -> int:
        layers = self.trunk.layers | self.layers
        return self.trunk.rows.size + sum(layer.weights.size for layer in layers.values())

    def source(self, joining_relation: int, linear: LinearTags | None = None) -> parsing.TreeInput:
        """Make the scratch memory of one thread."""
        templates, weights, scale = linear or (scoring.Templates(1, [], []), None, 0)
        frame = scoring.Layout([(0, 1)]), scoring.Mask(1)
        words = scoring.TextInput(*frame, templates, summed=weights, trunk=self.trunk.shared)
        return parsing.TreeInput(words, self._tags, self._arcs, joining_relation, weights, scale)

    def state(self) -> tuple[dict[str, Any], Arrays]:
        """Return the settings and arrays of the heads. The trunk is saved apart."""
        return {"factor": self.factor}, {**layer_arrays(self.layers), "distances": self.distances}

    @classmethod
    def from_state(
        cls, trunk: Trunk, fine_counts: tuple[int, ...], settings: Any, arrays: Arrays
    ) -> ParserNetwork:
        distances = stored(arrays, "distances", np.int16, None, None)
        layers = stored_layers(arrays, _LAYERS)
        return cls(trunk, layers, fine_counts, settings["factor"], distances)
