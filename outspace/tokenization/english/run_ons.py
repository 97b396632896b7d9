"""Where a sentence with no stop ends, as in mail and on the web. The rules see only its words."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise

from outspace.tokenization.english.abbreviations import starts_with_opener


def _words(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


# With a capital, and before a word in lower case, these are hardly ever part of a name or a title.
_OPENERS = _words(
    """The This These There Here It If Please Let Thanks Thank What How Why When Where Is Are Does
    Do Did Can Could Would Attached Sorry Hope Any Just Also But My They She As"""
)
# So are these, but contracts and scripture give them a capital anywhere.
_PRONOUNS = _words("We You Your Our He")
FAREWELLS = _words("Best Cordially Regards Sincerely Cheers Love Respectfully")
_GREETINGS = _words("Hi Hello Hey Dear")
_ENDS_BLOCK = _words("<br> <br/> </p> </li> </tr> </div> </h1> </h2> </h3> </h4> </h5> </h6>")
_SPACE = "&nbsp;"
CUES = _OPENERS | _PRONOUNS | _ENDS_BLOCK | {_SPACE}


def sentences_in(words: list[str]) -> list[list[str]]:
    """Divide what the marks left as one sentence.

    >>> sentences_in("Minutes of 3 May The board met".split())
    [['Minutes', 'of', '3', 'May'], ['The', 'board', 'met']]
    """
    if CUES.isdisjoint(words[1:]) and FAREWELLS.isdisjoint(words[:1]):
        return [words]
    return [words[a:b] for a, b in pairwise([0, *_starts(words), len(words)])]


def _starts(words: list[str]) -> Iterator[int]:
    start = depth = 0
    for at, (before, word) in enumerate(pairwise(words), 1):
        depth = max(depth + (before in "([“") - (before in ")]”"), 0)
        after = words[at + 1] if at + 1 < len(words) else ""
        if before in _ENDS_BLOCK:
            is_start = word not in _ENDS_BLOCK
        elif before == _SPACE:
            is_start = word[0].isupper() and at > 1 and words[at - 2] in (".", "?", "!")
        elif words[start] in FAREWELLS and at - start == 1 + (before == ","):
            is_start = word.istitle() and at == len(words) - 1 and before in (",", "Regards")
        else:
            is_start = not depth and _opens(words[max(start, at - 8) : at], word, after)
        if is_start:
            yield (start := at)


def _opens(earlier: list[str], word: str, after: str) -> bool:
    if not (word in _OPENERS or word in _PRONOUNS) or not _goes_on(after):
        return False
    before = earlier[-1]
    if len(earlier) == 1 and not (before.isalpha() and len(before) > 1):
        return False  # an item's number
    if before in (":", ",", "-"):
        return before != "-" and _is_salutation(earlier[:-1], before)
    if before in (")", ">", ">>"):
        return len(earlier) > 3 and "(" not in (earlier[0], *earlier[-3:])
    if not before[-1].isalnum() or starts_with_opener(before) or "'" in before or "’" in before:
        return False
    return not (word in _PRONOUNS and (before.islower() or len(earlier) <= 2))


def _goes_on(word: str) -> bool:
    """Whether the word after a capital shows that to be no title's."""
    return word == "I" or (word.islower() and word not in ("n't", "n’t"))


def _is_salutation(words: list[str], mark: str) -> bool:
    if not 0 < len(words) <= 3:
        return False
    return words[0] in _GREETINGS or (len(words) == 1 and words[0].istitle() and mark == ":")
