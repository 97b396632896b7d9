"""Which universal tags can go with each Penn Treebank tag."""

from __future__ import annotations

from collections.abc import Collection
from typing import Any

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


def partners(upos_labels: Collection[Any]) -> dict[Any, tuple[str, ...]]:
    """For each Penn tag, those of a model's universal tags that agree with it, if any do."""
    found: dict[Any, tuple[str, ...]] = {}
    for penn, upos in sorted(PAIRS):
        if upos in upos_labels:
            found[penn] = (*found.get(penn, ()), upos)
    return found
