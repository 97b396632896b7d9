"""What training produces: weights, and the few numbers chosen on held-out data."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from outspace._core.scoring import KeyIndex, Linear, Weights
from outspace.search.cliques import Clique

_MOST_STEPS = 2**15 - 1
_FEWEST_LEVELS, _MOST_LEVELS = 255, 4095  # for the largest weight of a feature
_NEGLIGIBLE = 0.5  # of one perceptron update


class Rows(NamedTuple):
    """Weights as arrays: the entries in each row, then their labels and values."""

    counts: NDArray[np.uint16]
    labels: NDArray[np.uint16]
    values: NDArray[np.float32]


@dataclass(frozen=True, eq=False)
class Part:
    """One linear model: the classifier, the cost, the heuristic or a cascade's filter."""

    cliques: tuple[Clique, ...]
    linear: Linear
    step: float = 0.0  # every weight is a multiple of this, once quantized

    @classmethod
    def build(
        cls,
        cliques: tuple[Clique, ...],
        sites: Weights,
        context_keys: NDArray[np.uint32] | None,
        contexts: Weights,
        step: float = 0.0,
    ) -> Part:
        compiled = [(clique.seed, *clique) for clique in cliques]
        linear = Linear(compiled, sites, KeyIndex(context_keys), contexts)
        if step:
            contexts.pack(linear.contexts.keys(), step)
        return cls(cliques, linear, step)

    @classmethod
    def blank(cls, cliques: tuple[Clique, ...], n_labels: int) -> Part:
        return cls.build(cliques, Weights(n_labels), None, Weights(n_labels))

    def rows(self, smallest: float = 0) -> tuple[Rows, Rows]:
        """The weights of features and those of contexts, less any no larger than `smallest`."""
        sites, contexts = self.linear.site_weights, self.linear.context_weights
        return Rows(*sites.arrays(smallest)), Rows(*contexts.arrays(smallest))

    def copy(self, cliques: tuple[Clique, ...], n_labels: int) -> Part:
        """The same weights, to be trained further, perhaps with more cliques and labels."""
        sites, contexts = (Weights.from_arrays(n_labels, *rows) for rows in self.rows())
        return Part.build(cliques, sites, self.linear.contexts.keys(), contexts)

    def averaged(self) -> Part:
        return Part(self.cliques, self.linear.averaged())


@dataclass(frozen=True, eq=False)
class Model:
    """Immutable once trained, so threads share it.

    Its parts are named "classifier", "heuristic", "cost", and "filter0" onwards. A cascade's last
    level is its cost.
    """

    shape: str  # "chain" or "grid"
    n_labels: int
    grammar: NDArray[np.bool_] | None  # [K + 1, K + 1], as the core's Mask takes it
    features: KeyIndex
    parts: Mapping[str, Part]
    margin: float  # the unit of the gate, of penalties and of reported costs
    alphas: tuple[float, ...] = ()  # one for each filter
    gate: float = math.inf
    temperature: float = 1.0  # in margins
    span_power: float = 1.0
    output_weights: Mapping[str, float] = field(default_factory=dict)
    report: Mapping[str, Any] = field(default_factory=dict)  # what training measured

    def with_part(self, name: str, part: Part) -> Model:
        return replace(self, parts={**self.parts, name: part})

    def pack_sites(self) -> None:
        """Ready the weights for text, whose features are looked up while it is scored."""
        for part in self.parts.values():
            if part.step and part.linear.site_weights.packed is None:
                part.linear.site_weights.pack(self.features.keys(), part.step)

    def compressed(self, n_summed: int = 1) -> Model:
        """Drop the weights that hardly matter, and round the rest to whole steps.

        A step is a power of two, so sums of weights are exact in any order and on any CPU. It is
        large enough for the sum of `n_summed` features to fit in 16 bits, if they are few enough.
        """
        levels = _MOST_STEPS // max(1, n_summed)
        levels = _MOST_LEVELS if levels < _FEWEST_LEVELS else min(levels, _MOST_LEVELS)
        keys = self.features.keys()
        rows = {name: part.rows(_NEGLIGIBLE) for name, part in self.parts.items()}
        used = np.zeros(len(keys), dtype=bool)
        for sites, _ in rows.values():
            used[: len(sites.counts)] |= sites.counts > 0
        parts = {}
        for name, (sites, contexts) in rows.items():
            site, context = (np.abs(each.values).max(initial=1) for each in (sites, contexts))
            step = 2.0 ** math.ceil(math.log2(max(site / levels, context / _MOST_STEPS)))
            kept = contexts.counts > 0
            parts[name] = Part.build(
                self.parts[name].cliques,
                self._rounded(sites, used[: len(sites.counts)], step),
                self.parts[name].linear.contexts.keys()[: len(kept)][kept],
                self._rounded(contexts, kept, step),
                step,
            )
        return replace(self, features=KeyIndex(keys[used]), parts=parts)

    def _rounded(self, rows: Rows, kept: NDArray[np.bool_], step: float) -> Weights:
        values = (np.rint(rows.values / step) * step).astype(np.float32)
        return Weights.from_arrays(self.n_labels, rows.counts[kept], rows.labels, values)
