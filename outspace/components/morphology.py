"""Divide labels such as NOUN|Number=Plur into a universal tag and features."""

from __future__ import annotations

from collections.abc import Collection

from outspace.annotation.document import Document, Labels
from outspace.components.base import Component
from outspace.formats.conllu import MORPHOLOGY, tags_and_features


class Morphology(Component):
    """Fills those of "upos" and "feats" that are not `taken`. If any is, the whole labels stay."""

    reads = (MORPHOLOGY,)
    may_wait = False  # It changes which columns there are.

    def __init__(self, taken: Collection[str]) -> None:
        self.writes = tuple(name for name in ("upos", "feats") if name not in taken)

    def apply(self, document: Document) -> None:
        parts: dict[str, Labels] = tags_and_features(document.columns[MORPHOLOGY])
        document.columns.update({name: parts[name] for name in self.writes})
        if len(self.writes) == len(parts):
            del document.columns[MORPHOLOGY]
