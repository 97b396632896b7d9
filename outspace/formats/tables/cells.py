"""Find what separates the columns of a text file, and split its lines into rows of cells."""

from __future__ import annotations

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from outspace.errors import FormatError
from outspace.formats.lines import is_blank, split_on_blanks

MARKS = {",": "commas", ";": "semicolons", "|": "vertical bars"}
SEPARATORS = {"\t": "tabs", " ": "spaces", **MARKS}
DOCUMENT_START = "-DOCSTART-"
_QUOTED = re.compile(r'"(?:[^"]|"")*"')
_NEEDS_QUOTES = re.compile('[",;]')
_NUMBER = re.compile(r"[-+]?[0-9]+([.,][0-9]+)?([eE][-+]?[0-9]+)?")
_KEYED_COMMENT = re.compile(r"# (\w+:( |$)|[\w.]+( \w+)? =( |$))|#\w+=")


class Row(NamedTuple):
    line: int
    cells: list[str]  # without padding, and without empty ones at the end
    text: str

    @property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]


def is_number(cell: str) -> bool:
    return _NUMBER.fullmatch(cell) is not None


def is_keyed_comment(line: str) -> bool:
    """Whether a line is like `# sent_id = 1` or `# Saved: today`."""
    return _KEYED_COMMENT.match(line) is not None


def looks_quoted(cell: str) -> bool:
    """Whether a spreadsheet would write some word so: it quotes only where it has cause."""
    return bool(_QUOTED.fullmatch(cell) and _NEEDS_QUOTES.search(cell[1:-1]))


def separator_of(lines: Iterable[str], is_csv: bool = False) -> str:
    """Return the separator of a file's first lines. Outside CSV, tabs and spaces are preferred."""
    lines = [line for line in lines if not is_blank(line) and DOCUMENT_START not in line]
    tokens = [line for line in lines if not is_keyed_comment(line)]
    tokens = [line for line in tokens if not line.startswith("# ")] or tokens
    if not tokens:
        return " "
    rows = list(map(split_on_blanks, tokens))
    has_tab = ["\t" in line.lstrip(" \t") for line in tokens]
    if not has_tab[0] and len(set(map(len, rows))) == 1 and any(has_tab):
        return " "  # Tabs are then only padding.
    mark = max(MARKS, key=lambda mark: agreement(tokens, mark))
    if is_csv and agreement(tokens, mark) > sum(has_tab):
        return mark
    n_marked = sum(_is_separated_by(mark, row) for row in rows)
    if len(rows) > 1 and n_marked > 0.7 * len(rows):
        return mark
    return "\t" if has_tab[0] or 2 * sum(has_tab) >= len(tokens) else " "


def agreement(lines: Sequence[str], mark: str) -> int:
    """Count the lines that `mark` would cut into the same number of cells."""
    counts = Counter(_QUOTED.sub("", line).count(mark) for line in lines)
    return max((n_lines for n_marks, n_lines in counts.items() if n_marks), default=0)


def _is_separated_by(mark: str, row: list[str]) -> bool:
    """Whether a line that was split at blanks is like "a,B", "a, B" or "a , B"."""
    if len(row) == 1:
        return mark in row[0][1:]
    return row[0] != mark and (row[0].endswith(mark) or mark in row[1:-1][:1])


class Splitter:
    """Cuts the lines of one file into cells.

    Between tabs, a quote may be a spreadsheet's or the text's own. A spreadsheet leaves none
    bare, so the first bare one shows that they are all text.
    """

    def __init__(self, separator: str, sample: Sequence[str]) -> None:
        self.separator = separator
        rows = [self._cut(line) for line in sample if not line.startswith("# ")]
        cells = [cell for row in rows for cell in row if cell and not is_number(cell)]
        self._quotes_are_text = _has_bare_quote(cells)
        self._quotes_all = sum(cell[0] == '"' for cell in cells) > 0.7 * len(cells)

    def rows(self, lines: Iterable[tuple[int, str]]) -> Iterator[Row]:
        if self.separator in MARKS:
            return _csv_rows(lines, self.separator)
        return (Row(number, self._split(line, number), line) for number, line in lines)

    def _cut(self, line: str) -> list[str]:
        return split_on_blanks(line) if self.separator == " " else _trimmed(line.split("\t"))

    def _split(self, line: str, number: int) -> list[str]:
        cells = self._cut(line)
        if '"' not in line or self._quotes_are_text or line.startswith("# "):
            return cells
        if _has_bare_quote(cells):
            self._quotes_are_text = not self._quotes_all
        elif self._quotes_all or (self.separator == "\t" and any(map(looks_quoted, cells))):
            # A line at a time: over a whole file, csv merges the rows between two " tokens.
            return next(_csv_rows([(number, "\t".join(cells))], "\t")).cells
        return cells


def _has_bare_quote(cells: list[str]) -> bool:
    return any('"' in cell and not _QUOTED.fullmatch(cell) for cell in cells)


def _trimmed(cells: list[str]) -> list[str]:
    cells = [cell.strip(" \t") for cell in cells]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _csv_rows(lines: Iterable[tuple[int, str]], mark: str) -> Iterator[Row]:
    consumed: list[tuple[int, str]] = []  # A quoted cell may span lines.

    def feed() -> Iterator[str]:
        for number, line in lines:
            consumed.append((number, line))
            yield line.rstrip(" \t") + "\n"

    try:
        for cells in csv.reader(feed(), delimiter=mark, skipinitialspace=True, strict=True):
            number, line = consumed[0]
            consumed.clear()
            yield Row(number, _trimmed(cells), line)
    except csv.Error as error:
        reason = f'the row is not CSV ({error}); a word that is a quote is written """"'
        raise FormatError(reason, line=consumed[0][0]) from None
