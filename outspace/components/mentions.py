"""Find where a document mentions each name that a model has found in it."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Collection, Iterator
from itertools import compress, count
from typing import NamedTuple

from outspace._core.strings import contested, plain_word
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
    mentions: list[Mention]  # where it is a whole entity, or no part of any

    @property
    def is_disputed(self) -> bool:
        return len({*self.witnesses, *(each.label for each in self.mentions)}) > 1


def disputed_names(
    words: list[str], scope: range, entities: list[Span], types: Collection[str]
) -> list[Name]:
    """Return those of `repeated_names` whose mentions differ in type; quickly if there is none."""
    if not (suspects := contested(words, scope, entities, types, PEOPLE)):
        return []
    return [name for name in _names_of(suspects, words, scope, entities) if name.is_disputed]


def repeated_names(
    words: list[str], scope: range, entities: list[Span], types: Collection[str]
) -> list[Name]:
    """Return the names of these `types` that recur among the words in `scope`.

    >>> words = "Edwin Marsh left . Marsh rang .".split()
    >>> [x.mentions for x in repeated_names(words, range(7), [Span(0, 2, "PER")], ["PER"])]
    [[Mention(start=4, end=5, label=None)]]
    """
    return list(_names_of([x for x in entities if x.label in types], words, scope, entities))


def _names_of(
    chosen: list[Span], words: list[str], scope: range, entities: list[Span]
) -> Iterator[Name]:
    witnesses: dict[tuple[str, ...], dict[str, list[Span]]] = {}
    for span in chosen:
        start, end, kind = span
        if end - start <= _LONGEST:
            for form in _forms(tuple(map(plain_word, words[start:end])), kind):
                witnesses.setdefault(form, {}).setdefault(kind, []).append(span)
    lengths: dict[str, set[int]] = {}  # of the forms that a word may open
    for form in witnesses:
        lengths.setdefault(form[0], set()).add(len(form))
        lengths.setdefault(form[0].upper(), set()).add(len(form))
    starts = [span.start for span in entities]
    mentions: dict[tuple[str, ...], list[Mention]] = {}
    end, openings = 0, map(lengths.__contains__, words[scope.start : scope.stop])
    for start in compress(count(scope.start), openings):
        n_begun = bisect_right(starts, start)
        if n_begun and (entity := entities[n_begun - 1]).end > start:
            options = [Mention(*entity)] if entity.start == start else []
        else:
            room = (starts[n_begun] if n_begun < len(starts) else scope.stop) - start
            fitting = sorted(n for n in lengths[words[start]] if n <= room and start >= end)
            options = [Mention(start, start + n, None) for n in reversed(fitting)]
        for mention in options:
            if (form := tuple(map(plain_word, words[start : mention.end]))) in witnesses:
                mentions.setdefault(form, []).append(mention)
                end = mention.end
                break
    for form, own in mentions.items():
        witnessed = {span[:2] for each in witnesses[form].values() for span in each}
        if len(witnessed | {mention[:2] for mention in own}) > 1:
            yield Name(form, witnesses[form], own)


def _forms(name: tuple[str, ...], kind: str) -> set[tuple[str, ...]]:
    """Return a name with its short forms: its first word and, of a person's, the last."""
    short = (name[0], name[-1]) if kind in PEOPLE else name[:1]
    return {name, *((word,) for word in short if word[0].isupper() and word != "The")}
