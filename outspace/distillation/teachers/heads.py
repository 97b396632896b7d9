"""The layers that turn a transformer's word vectors into tags, arcs and relations.

Tags are linear. Arcs and relations are biaffine, as in Dozat and Manning (2017).
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from outspace.support.pretrained import torch

_ARC_UNITS, _RELATION_UNITS = 256, 64
_FARTHEST = 20  # words; longer arcs share a weight for their distance
_DROPOUT = 0.2


def new_heads(width: int, n_labels: Mapping[str, int], has_trees: bool) -> Any:
    """Make a layer for each column in `n_labels`, and for arcs if the treebank `has_trees`."""
    linear = torch.nn.Linear
    layers = {column: linear(width, n) for column, n in n_labels.items() if column != "deprels"}
    if has_trees:
        layers["arc_child"], layers["arc_head"] = (_mlp(width, _ARC_UNITS) for _ in range(2))
        layers["arcs"] = linear(_ARC_UNITS, _ARC_UNITS)
        layers["distances"] = linear(_ARC_UNITS, 2 * _FARTHEST + 1)
    if "deprels" in n_labels:
        units = _RELATION_UNITS
        layers["relation_child"], layers["relation_head"] = (_mlp(width, units) for _ in range(2))
        layers["deprels"] = linear((units + 1) ** 2, n_labels["deprels"])
    return torch.nn.ModuleDict(layers)


def arc_scores(heads: Any, vectors: Any, lengths: list[int]) -> Any:
    """Return [words, longest] scores of the heads in each word's sentence; itself is the root."""
    children, parents = (
        torch.nn.utils.rnn.pad_sequence(heads[side](vectors).split(lengths), batch_first=True)
        for side in ("arc_child", "arc_head")
    )
    places = torch.arange(max(lengths), device=vectors.device)
    distances = (places - places[:, None]).clamp(-_FARTHEST, _FARTHEST) + _FARTHEST
    scores = heads["arcs"](children) @ parents.mT / _ARC_UNITS**0.5
    scores = scores + heads["distances"](children).gather(2, distances.expand_as(scores))
    is_word = places < torch.as_tensor(lengths, device=vectors.device)[:, None]
    return scores.float().masked_fill(~is_word[:, None], -torch.inf)[is_word]


def relation_scores(heads: Any, vectors: Any, parents: Any) -> Any:
    """Return [words, relations] scores, given each word's head as an index into `vectors`."""
    child, parent = (
        torch.nn.functional.pad(heads[side](vectors), (0, 1), value=1)
        for side in ("relation_child", "relation_head")
    )
    return heads["deprels"]((child[:, :, None] * parent[parents, None]).flatten(1)).float()


def _mlp(width: int, units: int) -> Any:
    return torch.nn.Sequential(
        torch.nn.Linear(width, units), torch.nn.GELU(), torch.nn.Dropout(_DROPOUT)
    )
