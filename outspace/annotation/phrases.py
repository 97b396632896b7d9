"""Make whole noun phrases of CoNLL-2000's chunks, which start anew at a possessive."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from outspace.spans import Span

_APOSTROPHES = {"'", "’"}
_POSSESSIVES = {"'s", "’s", "'S", "’S", *_APOSTROPHES}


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
        is_marked = first > start or (start > 0 and words[start - 1] in _APOSTROPHES)
        if is_marked and phrases and phrases[-1].end >= first - 1 and _may_own(words, first - 1):
            phrases[-1] = phrases[-1]._replace(end=end)
        elif first < end:
            phrases.append(chunk if first == start else Span(first, end, label))
    return phrases


def _may_own(words: Sequence[str], mark: int) -> bool:
    """After any other letter than "s", an apostrophe alone is a quotation mark."""
    return words[mark] not in _APOSTROPHES or words[mark - 1][-1] in "sS"
