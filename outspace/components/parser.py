"""The component that gives tags, features and trees, all from one trunk."""

from __future__ import annotations

import re
from collections.abc import Collection
from typing import Any

import numpy as np

from outspace import limits
from outspace._core.parsing import MOST_RELATIONS
from outspace.annotation.document import Document, Labels
from outspace.components.base import Component
from outspace.network.parser.layers import ParserNetwork
from outspace.options import PARSER_OPTIONS, SEARCH_OPTIONS, Options, checked_number, for_json
from outspace.prediction.trees import TreePredictor
from outspace.search.trees import N_WEIGHTS, TreeLabels, TreeModel
from outspace.support.arrays import stored
from outspace.support.state import State

TAG_COLUMNS, TREE_COLUMNS = ("upos", "xpos", "feats"), ("head", "deprel")
_LABEL = re.compile("[^\t\r\n\ud800-\udfff]+")


class ParserComponent(Component):
    def __init__(self, predictor: TreePredictor, writes: tuple[str, ...]) -> None:
        """`writes` leaves out the columns that training had no values for."""
        self.predictor, self.writes = predictor, writes
        labels = predictor.model.labels
        self._names = dict(zip(TAG_COLUMNS, zip(*labels.tags, strict=True), strict=True))
        self._names["deprel"] = labels.relations

    def apply(self, document: Document) -> None:
        tags, heads, relations = self.predictor.analyses(document.inputs)
        for column in self.writes:
            if column == "head":
                document.heads = heads
            else:
                ids = relations if column == "deprel" else tags
                document.columns[column] = Labels(ids, self._names[column])

    def labels(self, column: str) -> Collection[Any]:
        return sorted(set(self._names.get(column, ())) - {None})

    def with_search(self, **options: Any) -> ParserComponent:
        for name in options.keys() - (set(PARSER_OPTIONS) & set(SEARCH_OPTIONS)):
            raise TypeError(f"a parser's search has no option {name!r}")
        return ParserComponent(self.predictor.with_search(options), self.writes)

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
        return cls(predictor, writes)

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
