"""Read the files of `annotate --names` and `--patterns`: tables of a label and an entry."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable
from pathlib import Path

from outspace.errors import FormatError
from outspace.formats.lines import errors_in, filled_lines, quote
from outspace.formats.tables.cells import MAX_TITLE_ROWS, Row, Splitter

_LABEL = re.compile(r"(?i)((entity|ent)[ _-]?)?(label|type|tag|category|class|kind)s?")
_ENTRY = re.compile(r"(?i)(entity[ _-]?)?(name|pattern|regexp?|term|phrase|text|entity|word)s?")
_SEPARATOR = re.compile(r'(?:"[^"]*"|[^",;|\t])*([,;|\t])')
_SAMPLE = 100  # lines
_HEADER = "start the file with a line that names the columns, such as label,{}"


def read_labelled(
    path: Path, encoding: str, kind: str, check: Callable[[str, str], object]
) -> list[tuple[str, str]]:
    """Return each row's label and its name or pattern, as `kind` says. Raises FormatError.

    `check(entry, label)` raises ValueError for a row that cannot be used.
    """
    with errors_in(path):
        lines = list(filled_lines(path, encoding))
        sample = [line for _, line in lines[:_SAMPLE]]
        rows = [row for row in Splitter(_separator(sample), sample).rows(lines) if row.filled]
        rows, (label_at, entry_at), width = _table(rows, kind)
        entries, spellings = [], dict[str, str]()
        for line, cells, text, _ in rows:
            label, entry = (cells[at] if at < len(cells) else "" for at in (label_at, entry_at))
            if len(cells) > width:
                reason = f"{quote(text)} has more than {width} columns; put a {kind} in double "
                raise FormatError(reason + "quotes if it holds the separator", line=line)
            if not (label and entry):
                reason = f"{quote(text)} is not a label and a {kind}, parted by a tab or a comma"
                raise FormatError(reason, line=line)
            if (earlier := spellings.setdefault(label.casefold(), label)) != label:
                reason = f"the label {quote(label)} is {quote(earlier)} above; spell both alike"
                raise FormatError(reason, line=line)
            try:
                check(entry, label)
            except ValueError as error:
                raise FormatError(str(error), line=line) from None
            entries.append((label, entry))
        if not entries:
            raise FormatError(f"the file lists no {kind}")
    return entries


def _separator(lines: list[str]) -> str:
    """Return the mark that most lines have first. Later ones may be part of a name or a pattern."""
    if 2 * sum("\t" in line.strip() for line in lines) >= len(lines):
        return "\t"
    marks = Counter(found[1] for found in map(_SEPARATOR.match, reversed(lines)) if found)
    return max(marks, key=marks.__getitem__, default="\t")


def _table(rows: list[Row], kind: str) -> tuple[list[Row], tuple[int, int], int]:
    """Return the rows below any title and header, the two columns, and how many there may be."""
    for number, row in enumerate(rows[: MAX_TITLE_ROWS + 1]):
        labels, entries = (
            [at for at, cell in enumerate(row.cells) if title.fullmatch(cell)]
            for title in (_LABEL, _ENTRY)
        )
        if labels and entries:
            if len(labels) + len(entries) > 2:
                reason = f"several columns could hold the label or the {kind}; keep one of each"
                raise FormatError(reason, line=row.line)
            body = [each for each in rows[number + 1 :] if each.cells != row.cells]
            return body, (labels[0], entries[0]), len(row.cells)
    pairs = [row for row in rows if len(row.cells) > 1]
    if pairs:
        _check_order(pairs, kind)
        used = {row.cells[0] for row in pairs}
        titles = rows[: rows.index(pairs[0])]
        if len(titles) <= MAX_TITLE_ROWS and not any(row.cells[0] in used for row in titles):
            rows = rows[len(titles) :]
    return rows, (0, 1), 2


def _check_order(rows: list[Row], kind: str) -> None:
    """With no header the label comes first. Refuse rows that look otherwise."""
    firsts, seconds = ({row.cells[at] for row in rows} for at in (0, 1))
    are_capitals = [all(map(str.isupper, column)) for column in (firsts, seconds)]
    is_reversed = len(firsts) > len(seconds) and are_capitals != [True, False]
    if is_reversed or (len(firsts) == len(seconds) and are_capitals == [False, True]):
        reason = f"the labels seem to come second; put them first, or {_HEADER.format(kind)}"
        raise FormatError(reason, line=rows[0].line)
    if not are_capitals[0] and rows[1:] and all(row.cells[0].isupper() for row in rows[1:]):
        reason = f"{quote(rows[0].text)} may be a title; remove it, or {_HEADER.format(kind)}"
        raise FormatError(reason, line=rows[0].line)
