"""The component that reads English phrases off the trees, with no model of its own."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from functools import lru_cache
from typing import Any

import numpy as np

from outspace._core.lexical import Part, Phrase, Role, phrase_tags
from outspace.annotation.cells import BARS
from outspace.annotation.document import Document, Labels
from outspace.components.base import Component
from outspace.support.state import State

_TAGS = ("O", *(f"{edge}-{phrase.name}" for phrase in Phrase if phrase for edge in "BI"))


def _by_label(listed: Mapping[Any, str]) -> dict[str, int]:
    return {label: kind for kind, labels in listed.items() for label in labels.split()}


_PARTS = _by_label(
    {
        Part.NOUN: "NN NNS NNP NNPS ADD FW GW",
        Part.PRONOUN: "PRP PRP$ WP WP$ WDT EX",
        Part.NUMBER: "CD $",
        Part.DETERMINER: "DT PDT",
        Part.ADJECTIVE: "JJ JJR JJS AFX",
        Part.ADVERB: "RB RBR RBS WRB",
        Part.VERB: "VB VBD VBG VBN VBP VBZ MD",
        Part.PREPOSITION: "IN",
        Part.TO: "TO",
        Part.PARTICLE: "RP",
        Part.POSSESSIVE: "POS",
        Part.CONJUNCTION: "CC",
        Part.INTERJECTION: "UH",
        Part.HYPHEN: "HYPH",
        Part.QUOTE: "`` ''",
        Part.OPENING: "-LRB-",
        Part.CLOSING: "-RRB-",
    }
)
_SPELT = _by_label(
    {
        Part.QUOTE: '" “ ”',
        Part.AMPERSAND: "&",
        Part.OTHER: " ".join(f"{BARS}_*•"),
        Part.NEGATION: "not n't n’t nt Not NOT",
        Part.FOCUS: "only just about around nearly almost approximately roughly perhaps hardly "
        "twice Only Just About Around Nearly Almost Approximately",
        Part.CLAUSAL: "also always never often still already now then actually probably usually "
        "sometimes currently definitely certainly indeed thus therefore however again once",
    }
)
# A subtype that is not listed counts as its relation.
_ROLES = _by_label(
    {
        Role.ARGUMENT: "obj obl nmod",
        Role.SUBJECT: "nsubj",
        Role.RECIPIENT: "iobj",
        Role.DETERMINER: "det nmod:poss",
        Role.MODIFIER: "amod nummod",
        Role.COMPOUND: "compound",
        Role.NAME: "flat goeswith nmod:desc",
        Role.MEASURE: "nmod:unmarked obl:unmarked",
        Role.ADVERB: "advmod",
        Role.AUXILIARY: "aux",
        Role.COPULA: "cop",
        Role.CASE: "case",
        Role.MARKER: "mark",
        Role.FIXED: "fixed",
        Role.COMPLEMENT: "xcomp",
        Role.CONJUNCT: "conj",
        Role.LINK: "cc",
        Role.PUNCTUATION: "punct",
        Role.OTHER: "compound:prt",
    }
)


@lru_cache(maxsize=4)
def _tables(tags: tuple[Any, ...], relations: tuple[Any, ...]) -> tuple[bytes, bytes]:
    roles = (_ROLES.get(x, _ROLES.get(str(x).partition(":")[0], Role.OTHER)) for x in relations)
    return bytes(_PARTS.get(tag, Part.OTHER) for tag in tags), bytes(roles)


class EnglishPhrases(Component):
    """Writes CoNLL-2000's chunks, given Penn tags and trees of Universal Dependencies."""

    reads, writes = ("xpos", "head", "deprel"), ("chunk",)

    def state(self) -> State:
        return State({})

    @classmethod
    def from_state(cls, state: State) -> EnglishPhrases:
        return cls()

    def labels(self, column: str) -> Collection[Any]:
        return _TAGS

    def apply(self, document: Document) -> None:
        words, _, _, cells = document.segments
        if starts := document.cell_starts():
            cells = np.union1d(cells, starts)
            document.cells["chunk"] = cells.tolist()
        tags, relations = document.columns["xpos"], document.columns["deprel"]
        tables = _tables(tuple(tags.names), tuple(relations.names))
        assert document.heads is not None
        ids = phrase_tags(words, tags.ids, relations.ids, document.heads, cells, *tables, _SPELT)
        document.columns["chunk"] = Labels(ids, _TAGS)
