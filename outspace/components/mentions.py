"""Find where a document mentions each name that a model has found in it."""

from __future__ import annotations

from collections.abc import Collection
from typing import NamedTuple

from outspace._core.strings import Mentions, Spans
from outspace.spans import Span

PEOPLE = frozenset(["PER", "PERSON"])


class Mention(NamedTuple):
    start: int
    end: int
    label: str | None  # None if these words are no entity


class Name(NamedTuple):
    """A run of words that stands more than once. Spans count the document's words."""

    words: tuple[str, ...]
    witnesses: dict[str, list[Span]]  # by type, the entities that are this name or shorten to it
    mentions: list[Mention]  # where it is a whole entity, or no part of any


def repeated_names(
    words: list[str], scope: range, entities: Spans, types: Collection[str], only_disputed: bool
) -> list[Name]:
    """Return the names of these `types` that recur in `scope`, or only those whose types differ.

    >>> words, entities = "Edwin Marsh left . Marsh rang .".split(), Spans([(0, 2, "PER")])
    >>> [x.mentions for x in repeated_names(words, range(7), entities, ["PER"], True)]
    [[Mention(start=4, end=5, label=None)]]
    """
    names, found = [], Mentions(words, scope, entities, types, PEOPLE).repeated(only_disputed)
    for form, witnesses, mentions in found:
        by_type: dict[str, list[Span]] = {}
        for span in map(Span._make, witnesses):
            by_type.setdefault(span.label, []).append(span)
        names.append(Name(form, by_type, list(map(Mention._make, mentions))))
    return names
