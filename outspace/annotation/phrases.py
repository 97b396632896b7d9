"""Make whole noun phrases of CoNLL-2000's chunks, which start anew at a possessive."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from itertools import pairwise

from outspace.spans import Span
from outspace.tokenization.english.characters import APOSTROPHES

_ALONE = frozenset("'’ʼ´＇")
_POSSESSIVES = {mark + s for mark in (*APOSTROPHES, "&#39;", "&rsquo;") for s in "sS"} | _ALONE


def noun_phrases(words: Sequence[str], chunks: Iterable[Span]) -> list[Span]:
    """Return a sentence's NP chunks, with each possessive joined to its owner.

    >>> noun_phrases(["The", "dog", "'s", "owner"], [Span(0, 2, "NP"), Span(2, 4, "NP")])
    [Span(start=0, end=4, label='NP')]
    """
    phrases: list[Span] = []
    for chunk in chunks:
        start, end, label = chunk
        if label.upper() != "NP":
            continue
        first = start
        while first < end and words[first] in _POSSESSIVES:
            first += 1
        # The "'s" of "it's" is a verb, in a chunk of its own. A bare apostrophe may be in none.
        is_marked = first > start or (start > 0 and words[start - 1] in _ALONE)
        if is_marked and phrases and phrases[-1].end >= first - 1 and _may_own(words, first - 1):
            phrases[-1] = phrases[-1]._replace(end=end)
        elif first < end:
            phrases.append(chunk if first == start else Span(first, end, label))
    return phrases


def whole_noun_phrases(
    words: Sequence[str], bounds: list[int], firsts: list[int], afters: list[int], kinds: list[str]
) -> tuple[list[int], list[int], list[str]]:
    """Do the same to the sentences within `bounds`, with the chunks' fields in a list each."""
    nouns = [chunk for chunk in zip(firsts, afters, kinds, strict=True) if chunk[2].upper() == "NP"]
    found, done = [], 0
    for start, end in pairwise(bounds):
        if not _POSSESSIVES.isdisjoint(own_words := words[start:end]):
            first, after = bisect_left(nouns, (start,)), bisect_left(nouns, (end,))
            own = (Span(a - start, b - start, kind) for a, b, kind in nouns[first:after])
            found += nouns[done:first]
            found += [(a + start, b + start, kind) for a, b, kind in noun_phrases(own_words, own)]
            done = after
    found += nouns[done:]
    return [x[0] for x in found], [x[1] for x in found], [x[2] for x in found]


def _may_own(words: Sequence[str], mark: int) -> bool:
    """After any other letter than "s", an apostrophe alone is a quotation mark."""
    return words[mark] not in _ALONE or words[mark - 1][-1] in "sS"
