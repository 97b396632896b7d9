"""Find where a document mentions each name that a model has found in it."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from itertools import compress, count
from typing import NamedTuple

from outspace.spans import Span

PEOPLE = frozenset(["PER", "PERSON"])
_LONGEST = 8  # words in a name


class Mention(NamedTuple):
    start: int
    end: int
    label: str | None  # None if these words are no entity


class Name(NamedTuple):
    """A run of words that stands more than once. Spans count the document's words."""

    words: tuple[str, ...]
    witnesses: dict[str, list[Span]]  # by type, the entities that are this name or shorten to it
    mentions: list[Mention]  # where it stands outside any longer entity

    @property
    def is_disputed(self) -> bool:
        return len({*self.witnesses, *(each.label for each in self.mentions)}) > 1


def repeated_names(
    words: list[str], scope: range, entities: list[Span], types: Collection[str]
) -> Iterator[Name]:
    """Yield the names of these `types` that recur among the words in `scope`.

    >>> words = "Edwin Marsh left . Marsh rang .".split()
    >>> [x.mentions for x in repeated_names(words, range(7), [Span(0, 2, "PER")], ["PER"])]
    [[Mention(start=4, end=5, label=None)]]
    """
    witnesses: dict[tuple[str, ...], dict[str, list[Span]]] = {}
    for span in entities:
        start, end, kind = span
        if kind in types and end - start <= _LONGEST:
            for form in _forms(tuple(map(_plain, words[start:end])), kind):
                witnesses.setdefault(form, {}).setdefault(kind, []).append(span)
    lengths: dict[str, set[int]] = {}  # of the forms that a word may open
    for form in witnesses:
        lengths.setdefault(form[0], set()).add(len(form))
        lengths.setdefault(form[0].upper(), set()).add(len(form))
    within = {at: span for span in entities for at in range(span.start, span.end)}
    mentions: dict[tuple[str, ...], list[Mention]] = {}
    end, openings = 0, map(lengths.__contains__, words[scope.start : scope.stop])
    for start in compress(count(scope.start), openings):
        entity = within.get(start)
        if start < end or (entity and entity.start < start):
            continue
        for length in sorted(lengths[words[start]], reverse=True):
            form, last = tuple(map(_plain, words[start : start + length])), start + length - 1
            cuts_one = last in within and within[last].end > last + 1
            if form in witnesses and last < scope.stop and not cuts_one:
                end = last + 1
                label = entity.label if entity and entity.end == end else None
                mentions.setdefault(form, []).append(Mention(start, end, label))
                break
    for form, own in mentions.items():
        if len(own) > 1 or own != [span for each in witnesses[form].values() for span in each]:
            yield Name(form, witnesses[form], own)


def _forms(name: tuple[str, ...], kind: str) -> set[tuple[str, ...]]:
    """Return a name with its short forms: its first word and, of a person's, the last."""
    short = (name[0], name[-1]) if kind in PEOPLE else name[:1]
    return {name, *((word,) for word in short if word[0].isupper() and word != "The")}


def _plain(word: str) -> str:
    """Equate NORTHWELL with Northwell, but not US with Us."""
    return word.title() if len(word) > 3 and word.isupper() else word
