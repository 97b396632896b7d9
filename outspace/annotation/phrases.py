"""Make whole noun phrases of CoNLL-2000's chunks, which start anew at a possessive."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from itertools import compress, pairwise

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
    found: tuple[list[int], list[int], list[str]] = [], [], []
    for start, end in pairwise([0, len(words)] if _POSSESSIVES.isdisjoint(words) else bounds):
        own = slice(bisect_left(firsts, start), bisect_left(firsts, end))
        if _POSSESSIVES.isdisjoint(words[start:end]):
            is_noun = [kind.upper() == "NP" for kind in kinds[own]]
            for field, values in zip(found, (firsts, afters, kinds), strict=True):
                field.extend(compress(values[own], is_noun))  # type: ignore[attr-defined]
            continue
        chunks = zip(firsts[own], afters[own], kinds[own], strict=True)
        shifted = (Span(first - start, after - start, kind) for first, after, kind in chunks)
        for first, after, kind in noun_phrases(words[start:end], shifted):
            found[0].append(start + first)
            found[1].append(start + after)
            found[2].append(kind)
    return found


def _may_own(words: Sequence[str], mark: int) -> bool:
    """After any other letter than "s", an apostrophe alone is a quotation mark."""
    return words[mark] not in _ALONE or words[mark - 1][-1] in "sS"
