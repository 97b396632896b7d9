"""Noun phrases as a reader means them, from chunks as CoNLL-2000 marks them."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from outspace.spans import Span

_POSSESSIVES = {"'s", "’s", "'S", "’S", "'", "’"}


def finds_phrases(labels: Iterable[object]) -> bool:
    return any(str(label)[2:].upper() == "NP" for label in labels)


def noun_phrases(words: Sequence[str], chunks: Iterable[Span]) -> list[Span]:
    """Of one sentence. CoNLL-2000 starts a chunk at a possessive, which joins its owner here.

    >>> noun_phrases(["The", "dog", "'s", "owner"], [Span(0, 2, "NP"), Span(2, 4, "NP")])
    [Span(start=0, end=4, label='NP')]
    """
    phrases: list[Span] = []
    for start, end, label in chunks:
        if label.upper() != "NP":
            continue
        first = start
        while first < end and words[first] in _POSSESSIVES:
            first += 1
        has_owner = first > 0 and words[first - 1] in _POSSESSIVES and phrases
        is_marked = first > start or (has_owner and phrases[-1].end == start)
        if has_owner and is_marked and phrases[-1].end >= first - 1:
            phrases[-1] = phrases[-1]._replace(end=end)
        elif first < end:
            phrases.append(Span(first, end, label))
    return phrases
