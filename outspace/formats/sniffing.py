"""The format of a labelled file whose extension names none, from its first lines."""

from __future__ import annotations

import re
from collections import Counter
from itertools import islice
from pathlib import Path

from outspace.formats import webanno
from outspace.formats.lines import (
    errors_in,
    is_blank,
    numbered_lines,
    open_binary,
    read_blocks,
    split_on_blanks,
    split_on_tabs,
)
from outspace.formats.tables.cells import (
    DOCUMENT_START,
    MARKS,
    agreement,
    is_keyed_comment,
    separator_of,
)
from outspace.spans import is_chunk_tag

_LINES = 200
_OPENINGS = (
    ("conll", re.escape(webanno.SIGNATURE)),
    ("json", r'\s*(\[\s*)*\{\s*"|\s*\[\s*\[\s*["\[]'),
    ("ptb", r"\s*\(\s*\(\w|\s*\([A-Z]+\s+\("),
)
_EVERY_LINE = (
    ("conllu", r"[0-9][-.0-9]*(\t[^\t]+){9}\s*"),
    ("crfsuite", r"[^\t]+\t[^\t=]+=[^\t]*(\t.*)?|@weight.*"),
    ("slash", r"\s*(\S+/[^\s/]+( +|$))+"),
)


def sniff(path: Path, encoding: str) -> str | None:
    with open_binary(path) as stream, errors_in(path):
        numbered = numbered_lines(read_blocks(stream, encoding))
        lines = list(islice((line for _, line in numbered if not is_blank(line)), _LINES))
    for format, start in _OPENINGS:
        if re.match(start, "\n".join(lines[:4])):
            return format
    lines = [x for x in lines if not (is_keyed_comment(x) or x.startswith(("# ", DOCUMENT_START)))]
    if not lines:
        return None
    ends_in_tags = all(is_chunk_tag(split_on_blanks(line)[-1]) for line in lines)
    for format, pattern in _EVERY_LINE:
        if not ends_in_tags and all(len(x) < 5_000 and re.fullmatch(pattern, x) for x in lines):
            return format
    separator = separator_of(lines)
    if separator in MARKS:
        return "csv"
    rows = list(map(split_on_tabs if separator == "\t" else split_on_blanks, lines))
    width, n_rows = Counter(map(len, rows)).most_common(1)[0]
    if separator == "\t" or 2 * sum(is_chunk_tag(row[-1]) for row in rows) > len(rows):
        return "conll"
    # Lines of prose differ in length, and end in ever new words.
    repeats = len({row[-1] for row in rows}) < len(rows) or width == 2
    if width > 1 and n_rows > 0.9 * len(rows) and repeats:
        return "conll"
    return "csv" if max(agreement(lines, mark) for mark in MARKS) > 0.9 * len(lines) > 2 else None
