"""Keep universal tags from contradicting Penn Treebank tags."""

from __future__ import annotations

from collections.abc import Collection
from functools import lru_cache
from itertools import pairwise
from typing import Any

from outspace._core.strings import look_up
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
        self._fitting: dict[Any, list[str]] = {}  # The core takes lists fastest.
        for penn, upos in sorted(PAIRS):
            if upos in tagger.labels("upos"):
                self._fitting.setdefault(penn, []).append(upos)

    def apply(self, document: Document) -> None:
        xpos, upos = document.columns["xpos"], document.columns["upos"]
        penn, table = xpos.ids.tolist(), _agreement(tuple(xpos.names), tuple(upos.names))
        if all(agrees := look_up(table, penn, upos.ids.tolist())):
            return
        firsts, kept = document.segments.sentence_starts.tolist(), document.allowed.get("upos")
        places = {
            number: slice(first, after)
            for number, (first, after) in enumerate(pairwise(firsts))
            if not all(agrees[first:after])
        }
        allowed = [
            {at: self._fitting.get(xpos.names[tag]) for at, tag in enumerate(penn[place])}
            | (kept[number] if kept else {})
            for number, place in places.items()
        ]
        inputs = self._tagger.inputs(document)
        ids, end = self._tagger.predictor.numbers([inputs[number] for number in places], allowed), 0
        for place in places.values():
            upos.ids[place] = ids[end : (end := end + place.stop - place.start)]


@lru_cache(maxsize=16)
def _agreement(xpos: tuple[Any, ...], upos: tuple[Any, ...]) -> list[dict[int, bool]]:
    """Tell, by the numbers of these names, which pairs are among the PAIRS."""
    return [{number: (x, u) in PAIRS for number, u in enumerate(upos)} for x in xpos]
