"""Text with its entities highlighted, and sentences' trees, for a notebook or as a page."""

from __future__ import annotations

import zlib
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from html import escape
from operator import itemgetter

from outspace.annotation import svg

_NOTEBOOK_CHARACTERS = 50_000
_WORDS_WITH_TREES = 100_000  # of a file. A tree takes over twenty times the bytes of its text.
_TEXT = "white-space:pre-wrap;overflow-wrap:anywhere;font-family:system-ui,sans-serif;line-height:2"
_MARK = "color:#111;border-radius:.3em;padding:.15em .3em;background:hsl({},85%,85%)"
_LABEL = "font-size:.65em;font-weight:600;margin-left:.5em;white-space:nowrap;user-select:none"
# The commonest types get hues that are far apart.
_HUES = {"PERSON": 270, "ORG": 190, "GPE": 35, "LOC": 15, "DATE": 140, "MONEY": 60, "NORP": 320}

OPENING = f'<div dir="auto" style="{_TEXT}">'
CLOSING = "</div>\n"
HEAD = """<!DOCTYPE html>
<html>
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Annotated text</title>
<style>
:root { color-scheme: light dark }
body { max-width: 50em; margin: 1.5em auto 50vh; padding: 0 1em }
.sentence { cursor: pointer; outline: none }
.sentence:hover, .sentence:focus-within { background: #8883 }
.tree { display: none; position: fixed; inset: auto 0 0; max-height: 70vh; overflow: auto;
  padding: 1em; background: Canvas; border-top: 1px solid #888; cursor: auto; user-select: none }
.tree svg { display: block; margin: auto }
.sentence:focus-within .tree { display: block }
</style>
</head>
<body>
"""
FOOT = "</body>\n</html>\n"

Entity = tuple[int, int, str, str]
Tree = tuple[int, int, Sequence[svg.Word]]  # a sentence's start and end, and its words


def page_part(text: str, entities: Iterable[Entity], trees: Iterable[Tree], n_before: int) -> str:
    """Mark up a part of a file, after `n_before` words. A sentence with focus shows its tree."""
    shown, pieces, done = _apart(entities), [], 0
    for start, end, words in trees if n_before <= _WORDS_WITH_TREES else ():
        pieces.append(_marked(text, shown, done, start))
        if (n_before := n_before + len(words)) > _WORDS_WITH_TREES:
            pieces.append(f"<em>[Only the first {_WORDS_WITH_TREES:,} words have trees.]</em> ")
            done = start
            break
        pieces += [
            f'<span class="sentence" tabindex="0">{_marked(text, shown, start, end)}',
            f'<span class="tree" dir="{_direction(words)}">{svg.tree(words)}</span></span>',
        ]
        done = end
    return "".join([*pieces, _marked(text, shown, done, len(text))])


def notebook(text: str, entities: Iterable[Entity]) -> str:
    more = len(text) - _NOTEBOOK_CHARACTERS
    note = f" <em>… and {more:,} more characters</em>" * (more > 0)
    # In a span of its own, a dollar sign cannot open a formula.
    body = _marked(text, _apart(entities), 0, _NOTEBOOK_CHARACTERS).replace("$", "<span>$</span>")
    return f"{OPENING}{body}{note}{CLOSING}"


def notebook_tree(words: Sequence[svg.Word]) -> str:
    """Return a tree that scrolls sideways, where a notebook would shrink it to fit."""
    drawn = svg.tree(words, ' style="max-width:none"')
    box = f'class="tex2jax_ignore mathjax_ignore" dir="{_direction(words)}" style="overflow-x:auto"'
    return f"<div {box}>{drawn}</div>"


def _direction(words: Sequence[svg.Word]) -> str:
    """A box that scrolls starts at this direction's first word."""
    return "rtl" if svg.is_right_to_left(words) else "ltr"


def _apart(entities: Iterable[Entity]) -> list[Entity]:
    """Of entities that overlap, keep the first."""
    kept: list[Entity] = []
    for entity in entities:
        if not kept or kept[-1][1] <= entity[0]:
            kept.append(entity)
    return kept


def _marked(text: str, entities: Sequence[Entity], start: int, end: int) -> str:
    """Escape a stretch of the text, and highlight as much of each entity as lies in it."""
    pieces, at = [], bisect_right(entities, start, key=itemgetter(1))
    while at < len(entities) and (left := max(entities[at][0], start)) < end:
        right, label = min(entities[at][1], end), entities[at][2]
        hue = _HUES.get(label, zlib.crc32(label.encode(errors="replace")) % 360)
        pieces += [
            escape(text[start:left]),
            f'<mark style="{_MARK.format(hue)}">{escape(text[left:right])}',
            f'<span style="{_LABEL}">{escape(label)}</span></mark>',
        ]
        start, at = right, at + 1
    return "".join([*pieces, escape(text[start:end])])
