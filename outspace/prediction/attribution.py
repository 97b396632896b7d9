"""Attribute the difference between two outputs' scores to named features, for `explain`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from outspace.prediction.predictor import Predictor
from outspace.search.engine import Engine
from outspace.search.model import LinearModel
from outspace.search.structure import NO_EDGE_GROUP, Clique

Output = list[int]
Contribution = tuple[str, float]  # a feature, and by how many margins it favours the better output


class Attribution:
    """Reads one linear model's weights for `item`, the prepared and only input of `engine`."""

    def __init__(self, predictor: Predictor, item: Any, engine: Engine, part: LinearModel) -> None:
        self._model, self._labels = predictor.model, predictor.coding.names
        self._part, self._sites = part, predictor.encoder.encode([item])
        self._potentials = engine.potentials(part, refined=part is self._model.cost)
        self._keys = self._sites.keys.tolist()
        self._names, edge_names = predictor.encoder.names(item)
        self._edge_names = np.array(edge_names, object).reshape(self._sites.edges.shape)
        self._rows, self._cols = self._sites.shapes[0].tolist()
        self._offsets = self._model.structure.neighbours

    def affected(self, changed: Sequence[int]) -> list[int]:
        """Return the changed sites, and those whose score reads the label of one."""
        read = {self._offsets[j] for clique in self._part.cliques for j in clique.neighbours}
        later = {self._shifted(site, -up, -left) for site in changed for up, left in read}
        return sorted({*changed, *(site for site in later if site is not None)})

    def at(self, site: int, better: Output, worse: Output) -> Iterator[Contribution]:
        """Yield what the network, each feature and each clique add to the lead at `site`."""
        scores = self._potentials.network_scores(site)
        yield "network", (scores[better[site]] - scores[worse[site]]) / self._model.margin
        weights, values = self._part.linear.site_weights, self._sites.values
        for at in range(*self._sites.starts[site : site + 2]):
            key, value = self._keys[at], 1 if values is None else float(values[at])
            lead = weights.weight(key, better[site]) - weights.weight(key, worse[site])
            yield self._names[at], value * lead / self._model.margin
        for (clique, prefix), won, lost in zip(
            self._contexts(site),
            self._potentials.context_weights(site, better),
            self._potentials.context_weights(site, worse),
            strict=True,
        ):
            run, other = (self._run(clique, site, output) for output in (better, worse))
            yield f"{prefix} {run}, not {other}", (won - lost) / self._model.margin

    def _contexts(self, site: int) -> Iterator[tuple[Clique, str]]:
        """Yield each clique with its name, in the order of `Potentials.context_weights`."""
        for clique in self._part.cliques:
            title = self._model.structure.title(clique)
            if clique.edge_group == NO_EDGE_GROUP:
                yield clique, title
                continue
            present = self._sites.edges[site, clique.edge_group] != 0
            for name in self._edge_names[site, clique.edge_group][present]:
                yield clique, f"{name} with {title}"

    def _run(self, clique: Clique, site: int, output: Output) -> str:
        sites = [self._shifted(site, *self._offsets[j]) for j in reversed(clique.neighbours)]
        outside = self._model.structure.outside
        return " ".join(
            outside if each is None else str(self._labels[output[each]]) for each in [*sites, site]
        )

    def _shifted(self, site: int, up: int, left: int) -> int | None:
        row, col = site // self._cols - up, site % self._cols - left
        inside = 0 <= row < self._rows and 0 <= col < self._cols
        return row * self._cols + col if inside else None
