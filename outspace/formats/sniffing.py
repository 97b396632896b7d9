"""Guess a labelled file's format from its first lines, where its extension names none."""

from __future__ import annotations

import re
from collections import Counter
from itertools import islice
from pathlib import Path

from outspace.formats import webanno
from outspace.formats.lines import (
    errors_in,
    filled_lines,
    open_binary,
    read_verbatim,
    split_on_blanks,
)
from outspace.formats.tables import cells
from outspace.spans import is_chunk_tag

_LINES = 200
_JSON = r'\s*(\[\s*)*\{\s*"|\s*\[\s*\[\s*["\[]'
_OPENINGS = (
    ("conll", re.escape(webanno.SIGNATURE)),
    ("ptb", r"\s*\(\s*\(\w|\s*\([A-Z]+\s+\("),
)
_EVERY_LINE = (
    ("conllu", r"[0-9][-.0-9]*(\t[^\t]+){9}\s*"),
    ("crfsuite", r"[^\t]+\t[^\t=]+=[^\t]*(\t.*)?|@weight.*"),
    ("slash", r"\s*(\S+/[^\s/]+( +|$))+"),
)


def sniff(path: Path, encoding: str) -> str | None:
    with open_binary(path) as stream, errors_in(path):
        _, start = next(read_verbatim(stream, encoding), (1, ""))
    if re.match(_JSON, start):  # Its first line may be too long to wait for.
        return "json"
    lines = [line for _, line in islice(filled_lines(path, encoding), _LINES)]
    for format, pattern in _OPENINGS:
        if re.match(pattern, "\n".join(lines[:4])):
            return format
    lines = [line for line in lines if not line.startswith(("# ", cells.DOCUMENT_START))]
    lines = [line for line in lines if not cells.is_keyed_comment(line)]
    if not lines:
        return None
    ends_in_tags = all(is_chunk_tag(split_on_blanks(line)[-1]) for line in lines)
    for format, pattern in _EVERY_LINE:
        if not ends_in_tags and all(len(x) < 5_000 and re.fullmatch(pattern, x) for x in lines):
            return format
    separator = cells.separator_of(lines)
    if separator != " ":
        return "csv" if separator in cells.MARKS else "conll"
    rows = list(map(split_on_blanks, lines))
    width, n_rows = Counter(map(len, rows)).most_common(1)[0]
    if 2 * sum(is_chunk_tag(row[-1]) for row in rows) > len(rows):
        return "conll"
    # Lines of prose differ in length, and end in ever new words.
    repeats = len({row[-1] for row in rows}) < len(rows) or width == 2
    if width > 1 and n_rows > 0.9 * len(rows) and repeats:
        return "conll"
    n_agreeing = max(cells.agreement(lines, mark) for mark in cells.MARKS)
    return "csv" if n_agreeing > 0.9 * len(lines) > 2 else None
