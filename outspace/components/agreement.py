"""Keep universal tags from contradicting Penn Treebank tags."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Collection
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from outspace.annotation.document import Document
from outspace.components.base import Component
from outspace.components.model import ModelComponent

# As UD English EWT pairs them, without its rare slips.
_PENN_TAGS = {
    "ADJ": "JJ JJR JJS",
    "ADP": "IN RP",
    "ADV": "RB RBR RBS WRB",
    "AUX": "MD VB VBD VBG VBN VBP VBZ",
    "CCONJ": "CC",
    "DET": "DT PDT WDT",
    "INTJ": "UH",
    "NOUN": "FW NN NNS",
    "NUM": "CD LS",
    "PART": "POS RB TO",
    "PRON": "DT EX NN PRP PRP$ WDT WP WP$",
    "PROPN": "ADD NNP NNPS",
    "PUNCT": "'' `` , . : -LRB- -RRB- HYPH NFP",
    "SCONJ": "IN",
    "SYM": "$ , NFP NN SYM",
    "VERB": "VB VBD VBG VBN VBP VBZ",
    "X": "ADD AFX FW GW",
}
_IN_NAMES = ("NNP", "ADJ")  # the New of New York
PAIRS = frozenset(
    [_IN_NAMES, *((penn, upos) for upos, tags in _PENN_TAGS.items() for penn in tags.split())]
)
_ALL_PENN = {penn for penn, _ in PAIRS}


def is_penn(labels: Collection[Any]) -> bool:
    return 2 * len(_ALL_PENN.intersection(labels)) > len(labels) and "NN" in labels


class Agreement(Component):
    """Where a sentence's two tags disagree, labels it again with the universal tags that fit."""

    reads, writes = ("xpos", "upos"), ("upos",)

    def __init__(self, tagger: ModelComponent) -> None:
        self._tagger = tagger
        self._fitting: dict[Any, tuple[str, ...]] = {}
        for penn, upos in sorted(PAIRS):
            if upos in tagger.labels("upos"):
                self._fitting[penn] = (*self._fitting.get(penn, ()), upos)

    def apply(self, document: Document) -> None:
        xpos, upos = document.columns["xpos"], document.columns["upos"]
        is_at_odds = _contradictions(tuple(xpos.names), tuple(upos.names))[xpos.ids, upos.ids]
        if not (at_odds := is_at_odds.nonzero()[0].tolist()):
            return
        firsts, kept = document.segments.sentence_starts.tolist(), document.allowed.get("upos")
        sentences = (bisect_right(firsts, at) - 1 for at in at_odds)
        places = {number: slice(firsts[number], firsts[number + 1]) for number in sentences}
        allowed = [
            {at: self._fitting.get(xpos.names[x]) for at, x in enumerate(xpos.ids[place].tolist())}
            | (kept[number] if kept else {})
            for number, place in places.items()
        ]
        inputs = self._tagger.inputs(document)
        ids, end = self._tagger.predictor.numbers([inputs[number] for number in places], allowed), 0
        for place in places.values():
            upos.ids[place] = ids[end : (end := end + place.stop - place.start)]


@lru_cache(maxsize=16)
def _contradictions(xpos: tuple[Any, ...], upos: tuple[Any, ...]) -> NDArray[np.bool_]:
    """Return a table of the pairs of these names that are not among the PAIRS."""
    return np.array([[(x, u) not in PAIRS for u in upos] for x in xpos], bool)
