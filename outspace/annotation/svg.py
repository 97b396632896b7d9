"""Draw a sentence's dependency tree as SVG: the words in a row, under arcs from their heads.

A relation stands on its arc, between the dependent and the next word. That gap is made wide enough,
and lines rise only from words, so no line runs through a label even where arcs cross.
"""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate, pairwise
from typing import NamedTuple

# In pixels. The arcs end at y = 0, and rise from there.
_WORD_SIZE, _LABEL_SIZE = 15, 11
_LEVEL = 20  # between arcs
_GAP = 12  # between words
_ASIDE = 6  # An arc leaves its head this far from the middle, where another arrives.
_BELOW = 40  # for words and tags
_NOT_IN_XML = "[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]"


class Word(NamedTuple):
    text: str
    tag: str
    head: int | None  # a position in the sentence; None for the root
    relation: str


def tree(words: Sequence[Word], attributes: str = "") -> str:
    """Return an <svg> element in the colour of the text around it. `attributes` are its own."""
    xs, width = _middles(words)
    if is_mirrored := is_right_to_left(words):
        xs = [width - x for x in xs]
    levels = _levels(words)
    top = _LEVEL * (max(levels) + 1)
    arcs, labels = [], []
    for word, x, level in zip(words, xs, levels, strict=True):
        if word.head is None:
            arcs.append(f"M{x}-{top}V0")
            labels.append(_text(x, -top - 4, word.relation))
        else:
            side, y = 1 if xs[word.head] > x else -1, -_LEVEL * level
            start, bend = xs[word.head] - side * _ASIDE, -5 * side
            arcs.append(f"M{start} 0V{y + 5}q0-5 {bend}-5H{x - bend}q{bend} 0 {bend} 5V0")
            beside = side * (_ASIDE + _width(word.relation, _LABEL_SIZE) // 2)
            labels.append(_text(x + beside, y - 4, word.relation))
        arcs.append("m-3-6 3 6 3-6")
    forms = (_text(x, 18, word.text) for word, x in zip(words, xs, strict=True))
    tags = (_text(x, 34, word.tag) for word, x in zip(words, xs, strict=True) if word.tag)
    height = top + _LEVEL + _BELOW
    return (
        f'<svg{attributes} width="{width}" height="{height}" '
        f'viewBox="0 {_BELOW - height} {width} {height}" fill="currentColor" text-anchor="middle" '
        f'font-family="sans-serif" font-size="{_LABEL_SIZE}" direction="ltr">'
        f'<path d="{"".join(arcs)}" fill="none" stroke="currentColor" opacity=".6"/>'
        f'<g font-size="{_WORD_SIZE}" direction="{"rtl" if is_mirrored else "ltr"}">'
        f'{"".join(forms)}</g><g opacity=".7">{"".join(tags)}</g>{"".join(labels)}</svg>'
    )


def image(words: Sequence[Word]) -> str:
    """Return an SVG file. An image cannot take colours from a page, so it has its own."""
    return tree(words, ' xmlns="http://www.w3.org/2000/svg" style="color:#111;background:#fff"')


def is_right_to_left(words: Sequence[Word]) -> bool:
    """Go by most letters, since the first word may be a foreign name."""
    if (text := "".join(word.text for word in words)).isascii():
        return False
    kinds = Counter(map(unicodedata.bidirectional, text))
    return kinds["R"] + kinds["AL"] > kinds["L"]


def _middles(words: Sequence[Word]) -> tuple[list[int], int]:
    """Return the x of each word from left to right, and the width of all."""
    halves = [
        max(_width(word.text, _WORD_SIZE), _width(word.tag, _LABEL_SIZE)) // 2 for word in words
    ]
    steps = [left + _GAP + right for left, right in pairwise([0, *halves, 0])]
    for at, word in enumerate(words):
        towards_head = at + (word.head is None or word.head > at)
        needed = _width(word.relation, _LABEL_SIZE) + 3 * _ASIDE
        steps[towards_head] = max(steps[towards_head], needed)
    *xs, width = accumulate(steps)
    return xs, width


def _levels(words: Sequence[Word]) -> list[int]:
    """Put each word's arc just above the shorter ones that it overlaps. The root's level is 0."""
    arcs = [
        (abs(x.head - at), min(x.head, at), at) for at, x in enumerate(words) if x.head is not None
    ]
    levels, highest = [0] * len(words), [0] * len(words)  # the latter after each word
    for length, left, at in sorted(arcs):
        levels[at] = max(highest[left : left + length]) + 1
        highest[left : left + length] = [levels[at]] * length
    return levels


def _text(x: int, y: int, text: str) -> str:
    return f'<text x="{x}" y="{y}">{_escaped(text)}</text>'


@lru_cache(maxsize=8192)
def _escaped(text: str) -> str:
    from html import escape  # Its table of entities would slow every start.

    return escape(re.sub(_NOT_IN_XML, "\ufffd", text), quote=False)


@lru_cache(maxsize=8192)
def _width(text: str, size: int) -> int:
    """Guess generously, since the font is the reader's."""
    return round(size * sum(map(_ems, text)))


def _ems(character: str) -> float:
    if unicodedata.category(character) in ("Mn", "Me", "Cf"):
        return 0
    if character >= "\u0900" or character in "mwMW@%жмшщыюЖМШЩЫЮ":  # Indic, East Asian, emoji
        return 1.25 if character >= "\U0001f000" else 1
    return 0.75 if character.isupper() else 0.6
