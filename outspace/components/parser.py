"""The component that gives tags, features and trees, all from one trunk."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np

from outspace import limits
from outspace._core.parsing import MOST_RELATIONS
from outspace.annotation.cells import BARS, join_trees
from outspace.annotation.document import Document, Labels
from outspace.components.base import Component
from outspace.network.parser.layers import ParserNetwork
from outspace.options import PARSER_OPTIONS, SEARCH_OPTIONS, Options, checked_number, for_json
from outspace.prediction.trees import Analyses, TreePredictor
from outspace.search.trees import N_WEIGHTS, TreeLabels, TreeModel
from outspace.support.arrays import stored
from outspace.support.state import State
from outspace.tokenization.segments import Segments

TAG_COLUMNS, TREE_COLUMNS = ("upos", "xpos", "feats"), ("head", "deprel")
_LABEL = re.compile("[^\t\r\n\ud800-\udfff]+")


class ParserComponent(Component):
    def __init__(
        self, predictor: TreePredictor, writes: tuple[str, ...], heeds_cells: bool = False
    ) -> None:
        """`writes` leaves out the columns that training had no values for.

        With `heeds_cells`, each cell of a table or list is parsed alone, and the trees are joined.
        """
        self.predictor, self.writes, self.heeds_cells = predictor, writes, heeds_cells
        labels = predictor.model.labels
        self._names = dict(zip(TAG_COLUMNS, zip(*labels.tags, strict=True), strict=True))
        self._names["deprel"] = labels.relations

    def apply(self, document: Document) -> None:
        self._fill(document, self.predictor.analyses(self._inputs(document)))

    def apply_all(self, documents: Sequence[Document]) -> None:
        inputs = [tokens for document in documents for tokens in self._inputs(document)]
        (tags, heads, relations), end = self.predictor.analyses(inputs), 0
        sizes = list(map(len, documents))
        firsts = np.repeat(np.cumsum([0, *sizes[:-1]], dtype=np.int32), sizes or 0)
        heads = np.maximum(heads - firsts, -1)
        for document, size in zip(documents, sizes, strict=True):
            own = slice(end, end := end + size)  # Copies, so that one keeps no other's alive.
            self._fill(
                document, Analyses(tags[own].copy(), heads[own].copy(), relations[own].copy())
            )

    def _inputs(self, document: Document) -> Sequence[Any]:
        return document.cell_inputs if self.heeds_cells else document.inputs

    def _fill(self, document: Document, found: Analyses) -> None:
        if self.heeds_cells and (starts := document.cell_starts()):
            self._join_cells(document.segments, starts, found)
        columns = document.columns
        for column in self.writes:
            if column == "head":
                document.heads = found.heads
            else:
                ids = found.relations if column == "deprel" else found.tags
                columns[column] = Labels(ids, self._names[column])

    def _join_cells(self, segments: Segments, starts: list[int], found: Analyses) -> None:
        labels, upos = self.predictor.model.labels, self._names["upos"]
        for root in join_trees(found.heads, segments, starts).tolist():
            is_mark = segments.words[root] in BARS or upos[found.tags[root]] == "PUNCT"
            name = "punct" if is_mark else "list"
            found.relations[root] = labels.numbers.get(name, labels.joining_relation)

    def labels(self, column: str) -> Collection[Any]:
        return sorted(set(self._names.get(column, ())) - {None})

    def with_search(self, **options: Any) -> ParserComponent:
        for name in options.keys() - (set(PARSER_OPTIONS) & set(SEARCH_OPTIONS)):
            raise TypeError(f"a parser's search has no option {name!r}")
        return ParserComponent(self.predictor.with_search(options), self.writes, self.heeds_cells)

    def info(self) -> dict[str, Any]:
        model, gate = self.predictor.model, self.predictor.options.gate
        return {
            "labels": list(model.labels.relations),
            "options": self._options(),
            "features": len(model.network.trunk.keys),
            "weights": {
                "network": model.network.n_weights,
                "cost": int((model.weights != 0).sum()),
            },
            "gate": model.gate if gate is None else gate,
            "training": dict(model.report),
        }

    def state(self) -> State:
        model = self.predictor.model
        network, arrays = model.network.state()
        settings = {
            "writes": list(self.writes),
            "heeds_cells": self.heeds_cells,
            "tags": [list(tag) for tag in model.labels.tags],
            "relations": list(model.labels.relations),
            "options": self._options(),
            "network": network,
            "gate": model.gate,
            "temperature": model.temperature,
            "report": dict(model.report),
        }
        cost = model.weights.astype(np.int16)
        models = {} if self.predictor.tagger is None else {"tagger": self.predictor.tagger}
        return State(settings, {**arrays, "cost": cost}, models, model.network.trunk)

    @classmethod
    def from_state(cls, state: State) -> ParserComponent:
        settings, writes = state.settings, tuple(state.settings["writes"])
        if not writes or not set(writes) <= {*TAG_COLUMNS, *TREE_COLUMNS}:
            raise ValueError("its parser writes unknown columns")
        if "deprel" in writes and "head" not in writes:
            raise ValueError("its parser writes relations without heads")
        labels = _labels(settings["tags"], settings["relations"])
        counts = tuple(labels.fine_counts.values())
        network = ParserNetwork.from_state(state.trunk, counts, settings["network"], state.arrays)
        if network.n_relations != len(labels.relations):
            raise ValueError("its relations do not fit its network")
        gate, temperature = (
            checked_number(name, settings[name], {"kind": float, "least": 0.01, "most": 16})
            for name in ("gate", "temperature")
        )
        weights = stored(state.arrays, "cost", np.int16, N_WEIGHTS).astype(np.float32)
        model = TreeModel(
            network, labels, weights, gate, temperature, True, dict(settings["report"])
        )
        options = {name: settings["options"][name] for name in PARSER_OPTIONS}
        predictor = TreePredictor(model, Options.from_file(options), state.models.get("tagger"))
        predictor.check()
        return cls(predictor, writes, settings.get("heeds_cells") is True)

    def _options(self) -> dict[str, Any]:
        return {name: for_json(getattr(self.predictor.options, name)) for name in PARSER_OPTIONS}


def _labels(tags: list[Any], relations: list[Any]) -> TreeLabels:
    labels = TreeLabels(tuple((upos, xpos, feats) for upos, xpos, feats in tags), tuple(relations))
    names = [*relations, *(name for tag in tags for name in tag if name is not None)]
    # These go into CoNLL-U as they are.
    if not all(isinstance(name, str) and _LABEL.fullmatch(name) for name in names):
        raise ValueError("its parser has a label that no treebank could hold")
    if len(tags) > limits.MAX_TREEBANK_TAGS or not 1 < len(relations) <= MOST_RELATIONS:
        raise ValueError("its parser has an impossible number of labels")
    return labels
