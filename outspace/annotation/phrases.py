"""Make whole noun phrases of CoNLL-2000's chunks, which start anew at a possessive."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence

from outspace._core.strings import Spans, WordSet
from outspace.spans import Span
from outspace.tokenization.english.characters import APOSTROPHES

_ALONE = frozenset("'’ʼ´＇")
_POSSESSIVES = {mark + s for mark in (*APOSTROPHES, "&#39;", "&rsquo;") for s in "sS"} | _ALONE
_find_possessives = WordSet(_POSSESSIVES).places_in


def noun_phrases(words: Sequence[str], chunks: Iterable[Span], opening: int = 0) -> list[Span]:
    """Return the NP chunks of the sentence from `opening` on, possessives joined to their owners.

    >>> noun_phrases(["The", "dog", "'s", "owner"], [Span(0, 2, "NP"), Span(2, 4, "NP")])
    [Span(start=0, end=4, label='NP')]
    """
    phrases: list[Span] = []
    for chunk in chunks:
        start, end, label = chunk
        if not _is_noun_phrase(label):
            continue
        first = start
        while first < end and words[first] in _POSSESSIVES:
            first += 1
        # The "'s" of "it's" is a verb, in a chunk of its own. A bare apostrophe may be in none.
        is_marked = first > start or (start > opening and words[start - 1] in _ALONE)
        if is_marked and phrases and phrases[-1].end >= first - 1 and _may_own(words, first - 1):
            phrases[-1] = phrases[-1]._replace(end=end)
        elif first < end:
            phrases.append(chunk if first == start else Span(first, end, label))
    return phrases


def whole_noun_phrases(words: list[str], bounds: list[int], chunks: Spans) -> Spans:
    """Do the same to all the sentences within `bounds`."""
    nouns = chunks.where(_is_noun_phrase)
    if not (places := _find_possessives(words)):
        return nouns
    rows, found, done = nouns.rows(Span), list[Span](), 0
    for sentence in dict.fromkeys(bisect_right(bounds, at) for at in places):
        start, end = bounds[sentence - 1], bounds[sentence]
        first, after = bisect_left(rows, (start,)), bisect_left(rows, (end,))
        found += rows[done:first] + noun_phrases(words, rows[first:after], start)
        done = after
    return Spans(found + rows[done:])


def _is_noun_phrase(label: str) -> bool:
    return label.upper() == "NP"


def _may_own(words: Sequence[str], mark: int) -> bool:
    """After any other letter than "s", an apostrophe alone is a quotation mark."""
    return words[mark] not in _ALONE or words[mark - 1][-1] in "sS"
