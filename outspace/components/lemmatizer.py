"""Lemmas in any language, by a table and by rules that were learned from a treebank."""

from __future__ import annotations

import re
import threading
from collections.abc import Sequence

import numpy as np

from outspace._core.lexical import LemmaFinder, Vocabulary
from outspace.annotation.document import Document, Labels
from outspace.components.base import Component
from outspace.support.arrays import Arrays, stored
from outspace.support.choices import ChoiceModel
from outspace.support.state import State

TAGS = ("upos", "feats", "xpos")
Edit = tuple[str, str]  # an old pattern at one end of a word, and the new one
Tags = Sequence[str | None]
LONGEST_WORD = 200  # that training aligns with its lemma, which takes more than linear time
_N_CASES = 3
_UNWRITABLE = re.compile("[\n\r\ud800-\udfff]")


class LearnedLemmatizer(Component):
    """Gives a lemma that depends only on the word and its tags, so that it can be cached."""

    writes = ("lemma",)

    def __init__(
        self, reads: Sequence[str], prefixes: list[Edit], suffixes: list[Edit], arrays: Arrays
    ) -> None:
        """`reads` names some of TAGS. Raises ValueError if anything is malformed."""
        if not set(reads) <= set(TAGS) or not all(map(_is_well_formed, prefixes + suffixes)):
            raise ValueError("the lemmatizer's columns or edits are malformed")
        self.reads = tuple(reads)
        self._prefixes, self._suffixes, self._arrays = prefixes, suffixes, arrays
        sizes = {"case": _N_CASES, "prefix": len(prefixes), "suffix": len(suffixes)}
        case, prefix, suffix = (ChoiceModel(n, arrays, name).chooser() for name, n in sizes.items())
        known = Vocabulary(stored(arrays, "lemmas", np.uint32, None))
        keys = stored(arrays, "table_keys", np.uint32, None)
        rules = stored(arrays, "table_rules", np.int32, len(keys), 3)
        self._finder = LemmaFinder(prefixes, suffixes, case, prefix, suffix, known, keys, rules)
        self._lock = threading.Lock()

    def apply(self, document: Document) -> None:
        forms = document.segments.words
        upos, feats, xpos = (
            document.columns[name].tolist() if name in self.reads else [None] * len(forms)
            for name in TAGS
        )
        document.columns["lemma"] = Labels.of(self.lemmas(forms, upos, feats, xpos))

    def lemmas(self, forms: Sequence[str], upos: Tags, feats: Tags, xpos: Tags) -> list[str]:
        with self._lock:
            return self._finder.lemmas(list(forms), list(upos), list(feats), list(xpos))

    def state(self) -> State:
        settings = {"reads": self.reads, "prefixes": self._prefixes, "suffixes": self._suffixes}
        return State(settings, self._arrays)

    @classmethod
    def from_state(cls, state: State) -> LearnedLemmatizer:
        prefixes, suffixes = (
            [(old, new) for old, new in state.settings[name]] for name in ("prefixes", "suffixes")
        )
        return cls(state.settings["reads"], prefixes, suffixes, state.arrays)


def _is_well_formed(edit: Edit) -> bool:
    is_short = all(isinstance(each, str) and len(each) <= LONGEST_WORD for each in edit)
    return is_short and not _UNWRITABLE.search(edit[1])
