"""A trained model: its linear weights, and the search settings chosen on held-out data."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from outspace._core.scoring import Linear, Packed, WeightTable
from outspace.search.structure import Clique, Structure

Keys = NDArray[np.uint32]
_NO_KEYS: Keys = np.empty(0, np.uint32)


class Rows(NamedTuple):
    """Quantized weights as arrays: the entries in each row, then their labels and values."""

    counts: NDArray[np.uint16]
    labels: NDArray[np.uint16]
    steps: NDArray[np.int16]


@dataclass(frozen=True, eq=False)
class LinearModel:
    """One linear model: the classifier, the cost, the heuristic or a cascade's filter."""

    cliques: tuple[Clique, ...]
    linear: Linear
    context_keys: Keys = field(default_factory=lambda: _NO_KEYS)  # once it is finished

    @classmethod
    def build(
        cls,
        cliques: tuple[Clique, ...],
        sites: WeightTable,
        contexts: WeightTable,
        context_keys: Keys = _NO_KEYS,
    ) -> LinearModel:
        compiled = [(clique.seed, *clique) for clique in cliques]
        return cls(cliques, Linear(compiled, sites, contexts), context_keys)

    @property
    def packed(self) -> tuple[Packed, Packed]:
        """The quantized weights of features and of label contexts, which share a step."""
        sites, contexts = self.linear.site_weights, self.linear.context_weights
        assert isinstance(sites, Packed) and isinstance(contexts, Packed)
        return sites, contexts

    def rows(self, features: Keys) -> tuple[Rows, Rows]:
        sites, contexts = self.packed
        return Rows(*sites.arrays(features)), Rows(*contexts.arrays(self.context_keys))


class Filter(NamedTuple):
    part: LinearModel
    alpha: float  # how hard it prunes


class Shortlist(NamedTuple):
    """How a first filter of order 0 prunes many labels, in place of its α."""

    most: int  # labels at a site
    gate: float  # in margins, from the site's best


@dataclass(frozen=True, eq=False)
class Model:
    """The linear models that one search uses. A cascade's last level is its cost.

    It is immutable once trained, so threads share it.
    """

    structure: Structure
    n_labels: int
    grammar: NDArray[np.bool_] | None  # [K + 1, K + 1], as the core's Mask takes it
    margin: float  # the unit of the gate, of penalties and of reported costs
    cost: LinearModel
    classifier: LinearModel | None = None
    heuristic: LinearModel | None = None
    filters: tuple[Filter, ...] = ()
    features: Keys = field(default_factory=lambda: _NO_KEYS)  # all that have weights
    shortlist: Shortlist | None = None
    gate: float = math.inf
    sweep: int = 0
    is_lazy: bool = False  # whether greedy search puts off rescoring the moves that it disturbs
    temperature: float = 1.0  # in margins
    reach: float = math.inf  # A rival that seems this many margins off is not scored in full.
    span_power: float = 1.0
    doubt_power: float = 1.0
    output_weights: Mapping[str, float] = field(default_factory=dict)
    report: Mapping[str, Any] = field(default_factory=dict)  # what training measured
    is_capped: bool = False  # Its budget came from a file, so an input's length bounds the steps.

    def span_probability(self, least: Any) -> Any:
        """Calibrate the probability of a span's most doubtful label, or an array of them.

        A `doubt_power` below 1 keeps back the surest spans, whose faults no near rival shows.
        """
        return (1 - (1 - least) ** self.doubt_power) ** self.span_power

    @property
    def parts(self) -> dict[str, LinearModel]:
        """The linear models in training order, by the names that files and reports use."""
        filters = {f"filter{number}": each.part for number, each in enumerate(self.filters)}
        others = {"classifier": self.classifier, "heuristic": self.heuristic, "cost": self.cost}
        return filters | {name: part for name, part in others.items() if part is not None}
