"""Find what separates the columns of a text file, and split its lines into rows of cells."""

from __future__ import annotations

import csv
import io
import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from statistics import mode
from typing import Any, NamedTuple

from outspace import limits
from outspace.errors import FormatError
from outspace.formats.lines import is_blank, split_on_blanks

MARKS = {",": "commas", ";": "semicolons", "|": "vertical bars"}
SEPARATORS = {"\t": "tabs", " ": "spaces", **MARKS}
SHEET = "cells"  # stands for the separator where a file is not text
MAX_TITLE_ROWS = 5
DOCUMENT_START = "-DOCSTART-"
_QUOTED = re.compile(r'"[^"]*(?:""[^"]*)*"')
_QUOTED_CELL = re.compile(rf"(?<![^\n,;|\t]){_QUOTED.pattern}(?![^\n,;|\t])")
_INSIDE_QUOTES = r'[^"]*(?:""[^"]*)*'
_ENDS_IN_OPEN_CELL = re.compile(rf'(?:(?:{_QUOTED.pattern}|[^"\t]*)\t)*"{_INSIDE_QUOTES}')
_CONTINUES_CELL = re.compile(_INSIDE_QUOTES)
_CLOSES_CELL = re.compile(rf'{_INSIDE_QUOTES}"(?:\t|$)')
_NEEDS_QUOTES = re.compile('[",;]')
_NUMBER = re.compile(r"[-+]?[0-9]+([.,][0-9]+)?([eE][-+]?[0-9]+)?")
_KEYED_COMMENT = re.compile(r"# (\w+:( |$)|[\w.]+( \w+)? =( |$))|#\w+=")


class Row(NamedTuple):
    line: int
    cells: list[str]  # without padding, and without empty ones at the end
    text: str
    unreadable: dict[int, str] | None = None  # why a sheet's cell cannot be used, by column

    @property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]


def sheet_row(line: int, cells: Iterable[str]) -> Row:
    """Make a row of cells that needed no splitting. Its text keeps their padding."""
    cells = list(cells)
    return Row(line, _trimmed(cells), "\t".join(cells))


def as_text(value: Any) -> str:
    """Spell a typed cell: nothing for a missing value, and 12 for 12.0."""
    if isinstance(value, float):
        return "" if value != value else f"{value:.15g}"
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    return "" if value is None else str(value)


def is_number(cell: str) -> bool:
    return _NUMBER.fullmatch(cell) is not None


def as_integer(cell: str) -> int | None:
    """Parse 7, or 7.0 as pandas writes it in a column that has gaps."""
    digits = cell.removesuffix(".0")
    return int(digits) if digits.isdecimal() and len(digits) < 19 else None


def is_keyed_comment(line: str) -> bool:
    """Whether a line is like `# sent_id = 1` or `# Saved: today`."""
    return _KEYED_COMMENT.match(line) is not None


def looks_quoted(cell: str) -> bool:
    """Whether a spreadsheet would write some word so: it quotes only where it has cause."""
    return bool(_QUOTED.fullmatch(cell) and _NEEDS_QUOTES.search(cell[1:-1]))


def separator_of(lines: Iterable[str], is_csv: bool = False) -> str:
    """Return the separator of a file's first lines. Outside CSV, tabs and spaces are preferred."""
    if is_csv:  # A long quoted cell may hold lines that look like anything.
        lines = _QUOTED_CELL.sub('"cell"', "\n".join(lines)).split("\n")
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


def join_broken_cells(
    lines: Iterator[tuple[int, str]], sample: Sequence[str]
) -> Iterator[tuple[int, str]]:
    """Join the lines of a TSV row in which a quoted cell holds a line break.

    A quote may also be a word, so lines are left apart if two of them could each be a row.
    """
    n_tabs = _usual_tabs(sample) or 1
    ahead: deque[tuple[int, str]] = deque()
    while line := (ahead.popleft() if ahead else next(lines, None)):
        if '"' not in line[1] or not _ENDS_IN_OPEN_CELL.fullmatch(line[1]):
            yield line
            continue
        taken, n_rows, is_closed = [line], line[1].count("\t") >= n_tabs, False
        while not is_closed and (following := ahead.popleft() if ahead else next(lines, None)):
            taken.append(following)
            text = following[1]
            if n_rows and text.count("\t") >= n_tabs:
                break
            n_rows |= text.count("\t") >= n_tabs
            if not (_CONTINUES_CELL.fullmatch(text) or _CLOSES_CELL.match(text)):
                break
            is_closed = not _ENDS_IN_OPEN_CELL.fullmatch('"' + text)
        if is_closed:
            yield line[0], "\n".join(text for _, text in taken)
        else:
            ahead.extendleft(reversed(taken[1:]))
            yield line


def _usual_tabs(sample: Sequence[str]) -> int:
    return mode([line.count("\t") for line in sample if "\t" in line] or [0])


class Splitter:
    """Cuts the lines of one file into cells.

    Between tabs, a quote may be a spreadsheet's or the text's own. A spreadsheet leaves none
    bare, so the first bare one shows that they are all text.
    """

    def __init__(self, separator: str, sample: Sequence[str]) -> None:
        self.separator = separator
        self._n_tabs = _usual_tabs(sample) if separator == "\t" else 0
        rows = [self._cut(x) for x in sample if x[:2] != "# " and not self._has_quoted_break(x)]
        cells = [cell for row in rows for cell in row if cell and not is_number(cell)]
        self.quotes_are_text = has_bare_quote(cells)
        self._quotes_all = sum(cell[0] == '"' for cell in cells) > 0.7 * len(cells)

    def rows(self, lines: Iterable[tuple[int, str]]) -> Iterator[Row]:
        if self.separator in MARKS:
            return _csv_rows(lines, self.separator)
        return (Row(number, self._split(line, number), line) for number, line in lines)

    def verbatim_rows(self, text: str) -> Iterator[tuple[int, list[str]]]:
        """Split a whole file, keeping the padding and the line ends that offsets count."""
        allow_long_cells()
        is_quoted = self.separator in MARKS or not self.quotes_are_text
        rows = csv.reader(
            io.StringIO(text, newline=""),
            delimiter=self.separator,
            quoting=csv.QUOTE_MINIMAL if is_quoted else csv.QUOTE_NONE,
            strict=True,
        )
        line = 1
        try:
            for cells in rows:
                yield line, cells
                line = rows.line_num + 1
        except csv.Error as error:
            raise _not_csv(error, line) from None

    def _has_quoted_break(self, line: str) -> bool:
        """Whether a quoted cell holds a line break, or tabs that would make the row too long."""
        is_long = line.count("\t") > self._n_tabs > 0
        return "\n" in line or (is_long and _QUOTED_CELL.sub("", line).count("\t") == self._n_tabs)

    def _cut(self, line: str) -> list[str]:
        return split_on_blanks(line) if self.separator == " " else _trimmed(line.split("\t"))

    def _split(self, line: str, number: int) -> list[str]:
        if '"' in line and self._has_quoted_break(line):
            return next(_csv_rows([(number, line)], "\t")).cells
        cells = self._cut(line)
        if '"' not in line or self.quotes_are_text or line.startswith("# "):
            return cells
        if has_bare_quote(cells):
            self.quotes_are_text = not self._quotes_all
        elif self._quotes_all or (self.separator == "\t" and any(map(looks_quoted, cells))):
            # A line at a time: over a whole file, csv merges the rows between two " tokens.
            return next(_csv_rows([(number, "\t".join(cells))], "\t")).cells
        return cells


def has_bare_quote(cells: list[str]) -> bool:
    return any('"' in cell and not _QUOTED.fullmatch(cell) for cell in cells)


def _trimmed(cells: list[str]) -> list[str]:
    cells = [cell.strip(" \t\r\n") for cell in cells]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _csv_rows(lines: Iterable[tuple[int, str]], mark: str) -> Iterator[Row]:
    consumed: list[tuple[int, str]] = []  # A quoted cell may span lines.

    def feed() -> Iterator[str]:
        for number, line in lines:
            consumed.append((number, line))
            yield line.rstrip(" \t") + "\n"

    allow_long_cells()
    try:
        for cells in csv.reader(feed(), delimiter=mark, skipinitialspace=True, strict=True):
            yield Row(consumed[0][0], _trimmed(cells), "\n".join(line for _, line in consumed))
            consumed.clear()
    except csv.Error as error:
        raise _not_csv(error, consumed[0][0]) from None


def allow_long_cells() -> None:
    # csv has this one limit for the whole process, and by default it refuses a long text.
    csv.field_size_limit(max(csv.field_size_limit(), limits.MAX_LINE_LENGTH))


def _not_csv(error: csv.Error, line: int) -> FormatError:
    reason = f'the row is not CSV ({error}); a word that is a quote is written """"'
    return FormatError(reason, line=line)
