"""Read word lists: tag dictionaries, word clusters, and lists with an entry a line."""

from __future__ import annotations

import re
from pathlib import Path

from outspace.errors import FormatError
from outspace.formats.corpus import format_of
from outspace.formats.lines import errors_in, filled_lines, quote, split_on_blanks
from outspace.formats.tables.cells import MARKS, SEPARATORS, Row, Splitter, is_number, separator_of

_BITS = re.compile("[01]+")
_QUOTED = re.compile('"[^"]*"')
_SEPARATORS = "separated by tabs or spaces, not commas or semicolons, and with no title or header"


def read_entries(path: Path, encoding: str) -> list[str]:
    """Return the lines that are not blank: a gazetteer's phrases, or the names of classes."""
    rows, separator = _rows(path, encoding)
    for row in rows:
        if len(row.cells) > 1:
            reason = f"{quote(row.text)} has several columns, separated by {SEPARATORS[separator]}"
            raise FormatError(f"{reason}; keep only the column of entries", path, row.line)
    return [row.cells[0] for row in rows]


def read_tag_dictionary(path: Path, encoding: str) -> dict[str, set[str]]:
    """Read lines of a word and its labels. A word with a space in it is followed by a tab."""
    dictionary: dict[str, set[str]] = {}
    for number, (word, *cells), line, _ in _columns(path, encoding):
        if not cells:
            reason = f"{quote(line)} is not a word and its labels, {_SEPARATORS}"
            raise FormatError(reason, path, number)
        dictionary.setdefault(word, set()).update(*map(split_on_blanks, cells))
    return dictionary


def read_clusters(path: Path, encoding: str) -> dict[str, str]:
    """Read lines of `word cluster`, `bits word`, or Brown clustering's `bits word count`."""
    rows = _columns(path, encoding)
    width = 3 if len(rows[0].cells) == 3 else 2
    firsts, lasts = ([row.cells[at] for row in rows] for at in (0, -1))
    word_is_second = width == 3 or (
        all(map(str.isdigit, firsts)) and not all(map(str.isdigit, lasts))
    )
    clusters: dict[str, str] = {}
    for number, cells, line, _ in rows:
        if len(cells) != width or (width == 3 and not _BITS.fullmatch(cells[0])):
            reason = f"{quote(line)} is not like `word cluster` or `bits word count` throughout"
            raise FormatError(f"{reason}, {_SEPARATORS}", path, number)
        word, cluster = (cells[1], cells[0]) if word_is_second else cells
        if clusters.setdefault(word, cluster) != cluster:
            reason = f"{quote(word)} is in two clusters; the word must be the first of two columns"
            raise FormatError(reason, path, number)
    return clusters


def _columns(path: Path, encoding: str) -> list[Row]:
    """Return the rows, splitting at spaces any line that has no other separator."""
    rows, separator = _rows(path, encoding)
    if separator in MARKS and format_of(path) != "csv":
        # Labels and clusters may hold such marks themselves, so only the extension can vouch.
        if separator_of(row.text for row in rows) in MARKS:
            reason = f"{quote(rows[0].text)} is not columns {_SEPARATORS}"
            raise FormatError(reason, path, rows[0].line)
        rows, _ = _rows(path, encoding, "\t")
    return [
        row if len(row.cells) > 1 else row._replace(cells=split_on_blanks(row.cells[0]))
        for row in rows
    ]


def _rows(path: Path, encoding: str, separator: str | None = None) -> tuple[list[Row], str]:
    """Return the filled cells of each line that has any, and their separator."""
    with errors_in(path):
        lines = list(filled_lines(path, encoding))
        texts = [line for _, line in lines]
        separator = separator or _separator(texts, is_csv=format_of(path) == "csv")
        rows = [
            row._replace(cells=cells)
            for row in Splitter(separator, texts).rows(lines)
            if (cells := [cell for cell in row.cells if cell.strip()])
        ]
    if not rows:
        raise FormatError("the file is empty", path)
    return rows, separator


def _separator(lines: list[str], is_csv: bool) -> str:
    """Return a tab, unless most lines hold a mark such as a comma with no space after it."""
    if any("\t" in line.strip(" \t") for line in lines):
        return "\t"
    bare = [_QUOTED.sub("q", line) for line in lines if not is_number(line.strip())]
    counts = {
        mark: sum(bool(re.search(f"[^ ][{mark}]" + "(?! )" * (not is_csv), line)) for line in bare)
        for mark in MARKS
    }
    mark = max(counts, key=counts.__getitem__)
    return mark if is_csv or 2 * counts[mark] > len(lines) else "\t"
