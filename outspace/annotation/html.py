"""Text with its entities highlighted, for a notebook or as a page."""

from __future__ import annotations

import zlib
from collections.abc import Iterable
from html import escape

_NOTEBOOK_CHARACTERS = 50_000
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
<title>Entities</title>
</head>
<body style="max-width:50em;margin:1.5em auto;padding:0 1em">
"""
FOOT = "</body>\n</html>\n"

Entities = Iterable[tuple[int, int, str, str]]


def marked(text: str, entities: Entities) -> str:
    """Escape the text and highlight its entities. Of those that overlap, the first is shown."""
    pieces, done = [], 0
    for start, end, label, _ in entities:
        if done <= start and end <= len(text):
            hue = _HUES.get(label, zlib.crc32(label.encode(errors="replace")) % 360)
            pieces += [
                escape(text[done:start]),
                f'<mark style="{_MARK.format(hue)}">{escape(text[start:end])}',
                f'<span style="{_LABEL}">{escape(label)}</span></mark>',
            ]
            done = end
    return "".join([*pieces, escape(text[done:])])


def notebook(text: str, entities: Entities) -> str:
    more = len(text) - _NOTEBOOK_CHARACTERS
    note = f" <em>… and {more:,} more characters</em>" * (more > 0)
    # In a span of its own, a dollar sign cannot open a formula.
    body = marked(text[:_NOTEBOOK_CHARACTERS], entities).replace("$", "<span>$</span>")
    return f"{OPENING}{body}{note}{CLOSING}"
