"""Read CSV and TSV with a header. Every cell stays the string that it is."""

from __future__ import annotations

import csv
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any, NamedTuple

from outspace.errors import FormatError
from outspace.formats.datasets import fields
from outspace.formats.datasets.fields import TextRecord
from outspace.formats.tables import cells
from outspace.formats.tables.checks import SAMPLE_ROWS

_HEADER_LINES = 50  # among which the header ends
# A quoted cell that fills its lines, or that the end of a sample cuts off.
_QUOTED_LINES = re.compile(r'^"[^"]*(?:""[^"]*)*(?:"\r?$|\Z)', re.MULTILINE)
_encode = json.JSONEncoder(ensure_ascii=False).encode


class _Header(NamedTuple):
    line: int
    last_line: int  # A quoted name may hold a line break.
    names: list[str]  # without empty ones at the end
    separator: str
    is_padded: bool  # A space follows each separator.


def read(lines: Iterator[str], field: str, usual: str) -> Iterator[TextRecord]:
    """Yield the records of a file's lines. `usual` is the separator if there is one column."""
    cells.allow_long_cells()
    sample = list(islice(lines, _HEADER_LINES))
    if not (header := _header(sample, field, usual)):
        return
    try:
        at, width = fields.text_place(field, header.names), len(header.names)
        fields.check_distinct(header.names)
    except FormatError as error:
        raise FormatError(error.reason, line=header.line) from None
    for line, row in _rows(chain(sample[header.last_line :], lines), header):
        if not row or (width > 1 and _is_no_record(row, header.names)):
            continue
        if len(row) < width or any(row[width:]):
            raise FormatError(_misfit(len(row), header), line=line)
        yield TextRecord(
            f"line {line}", row[at], _encode(dict(zip(header.names, row, strict=False)))
        )


def _header(sample: list[str], field: str, usual: str) -> _Header | None:
    """Find the first row that names the field, and the separator that gives it most names.

    Rows above it are a title only if they are narrower: else it may be a record itself.
    """
    readings = [list(_top_rows(sample, x)) for x in dict.fromkeys([usual, "\t", *cells.MARKS])]
    naming = [
        (row, rows[:at])
        for rows in readings
        for at, row in enumerate(rows)
        if fields.places_of(field, row.names)
    ]
    naming.sort(key=lambda found: (found[0].line, -len(found[0].names)))
    for row, above in naming:
        if all(len(each.names) < len(row.names) for each in above):
            return row
    if not all(readings):
        return None
    first = max((rows[0] for rows in readings), key=lambda row: len(row.names))
    reason = fields.no_field(field, first.names).reason
    if naming:
        reason += f". If line {naming[0][0].line} is the header, remove what is above it"
    raise FormatError(reason, line=first.line)


def _top_rows(sample: list[str], separator: str) -> Iterator[_Header]:
    """Yield each row that could be the header, if this were the separator."""
    reader, line, n_rows = csv.reader(sample, delimiter=separator), 1, 0
    try:
        for names in reader:
            while names and not names[-1].strip():
                names.pop()
            is_padded = len(names) > 1 and all(name[:1] == " " for name in names[1:])
            if is_padded:
                own = sample[line - 1 : reader.line_num]
                names = next(csv.reader(own, delimiter=separator, skipinitialspace=True))[
                    : len(names)
                ]
            if names:
                yield _Header(line, reader.line_num, names, separator, is_padded)
                if (n_rows := n_rows + 1) > cells.MAX_TITLE_ROWS:
                    return
            line = reader.line_num + 1
    except csv.Error as error:
        raise _not_csv(error, line) from None


def _rows(lines: Iterator[str], header: _Header) -> Iterator[tuple[int, list[str]]]:
    """Yield the rows under the header, each with its first line."""
    first, quoting = header.last_line + 1, csv.QUOTE_MINIMAL
    if header.separator == "\t":
        for line in lines:
            if '"' in line:  # Until now it made no difference how quotes are read.
                sample = [line, *islice(lines, SAMPLE_ROWS)]
                lines = chain(sample, lines)
                quoting = csv.QUOTE_NONE if _quotes_are_text(sample, len(header.names)) else quoting
                break
            yield from _parsed([line], first, header, quoting)
            first += 1
    yield from _parsed(lines, first, header, quoting)


def _parsed(
    lines: Iterable[str], first: int, header: _Header, quoting: Any
) -> Iterator[tuple[int, list[str]]]:
    dialect: dict[str, Any] = {"delimiter": header.separator, "skipinitialspace": header.is_padded}
    reader, line = csv.reader(lines, quoting=quoting, strict=True, **dialect), first
    try:
        for row in reader:
            yield line, row
            line = first + reader.line_num
    except csv.Error as error:
        raise _not_csv(error, line) from None


def _quotes_are_text(sample: Sequence[str], width: int) -> bool:
    """Whether each line of a TSV file is a row, with a quote that no spreadsheet would leave."""
    rows = [line.rstrip("\r\n").split("\t") for line in sample if line.strip()]
    if width == 1:  # Any line could be a row, so only the quotes can tell.
        rows = [_QUOTED_LINES.sub("", "".join(sample)).split("\t")]
    return all(len(row) >= width for row in rows) and any(map(cells.has_bare_quote, rows))


def _is_no_record(row: list[str], names: list[str]) -> bool:
    """Whether a row is empty, or the header again, as where files were joined."""
    if row[1 : len(names)] == names[1:] and row[0].strip('\ufeff"') == names[0]:
        return True
    return not any(map(str.strip, row))


def _misfit(n_cells: int, header: _Header) -> str:
    return (
        f"the row has {n_cells} cell{'s' * (n_cells > 1)}, but line {header.line} names "
        f"{len(header.names)}; a cell that holds {cells.SEPARATORS[header.separator]} or line "
        "breaks must be in quotes"
    )


def _not_csv(error: csv.Error, line: int) -> FormatError:
    reason = f"the row is not CSV ({error}); close each quote, and double those within a cell"
    return FormatError(reason, line=line)
