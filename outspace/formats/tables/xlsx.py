"""Read the sheets of an Excel workbook as tables, with openpyxl."""

from __future__ import annotations

import datetime
import io
import re
import warnings
from collections.abc import Iterator
from decimal import ROUND_HALF_UP, Decimal
from itertools import chain
from pathlib import Path
from typing import Any

from outspace.errors import FormatError
from outspace.formats.lines import quote, read_bytes
from outspace.formats.reading import Located, Reading
from outspace.formats.tables import checks, reader
from outspace.formats.tables.cells import MAX_TITLE_ROWS, SHEET, Row, as_text, sheet_row
from outspace.formats.tables.schema import is_header
from outspace.support.extras import require

_NUMBER_FORMAT = re.compile(r"(#,##)?(0+)(?:\.(0+))?(%?)")


def read(path: Path, reading: Reading) -> Iterator[Located]:
    sheets = _load(path, reading)
    names, asked, width = _sheets_of_data(sheets, reading), reading.columns, 0
    if len(names) > 1:
        reading.remark(f"read the sheets {', '.join(map(quote, names))}")
    for name in names:
        reading.columns = asked
        try:
            for sentence in reader.read_rows(iter(sheets[name]), SHEET, reading):
                if len(sentence.tokens[0]) != (width := width or len(sentence.tokens[0])):
                    raise FormatError("its columns are not those of earlier sheets", line=1)
                yield sentence
        except FormatError as error:
            raise FormatError(f"sheet {quote(name)}: {error.reason}", line=error.line) from None


def _load(path: Path, reading: Reading) -> dict[str, list[Row]]:
    """Return the rows of each visible sheet that has any."""
    openpyxl = require("openpyxl", "excel", "an xlsx file")
    data, sheets = read_bytes(path), {}
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # They are about styles and charts.
            # Of a formula, openpyxl gives either the text or the saved result.
            book, results = (
                openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=data_only)
                for data_only in (False, True)
            )
            for sheet in book.worksheets:
                if sheet.sheet_state != "visible":
                    reading.lose(f"left out the hidden sheet {quote(sheet.title)}", 1)
                else:
                    sheets[sheet.title] = _rows(sheet, results[sheet.title])
    except Exception as error:  # openpyxl passes on whatever its ZIP and XML parsers raise.
        reason = f"this is not an xlsx file, or is damaged or has a password: {quote(str(error))}"
        raise FormatError(reason) from None
    return {name: rows for name, rows in sheets.items() if any(row.cells for row in rows)}


def _rows(sheet: Any, results: Any) -> list[Row]:
    for each in sheet, results:
        each.reset_dimensions()  # Some programs save too small a size, which would cut rows off.
    rows, computed = [], enumerate(results.iter_rows(), 1)  # parsed only up to the last formula
    for line, cells in enumerate(sheet.iter_rows(), 1):
        if any(cell.data_type == "f" for cell in cells):
            saved = next(row for number, row in computed if number == line)
            cells = [_result(*pair) for pair in zip(cells, saved, strict=True)]
        shown = [_shown(cell) for cell in cells]
        unreadable = {at: _why(cells[at]) for at, text in enumerate(shown) if text is None}
        texts = [str(cells[at].value) if text is None else text for at, text in enumerate(shown)]
        rows.append(sheet_row(line, texts)._replace(unreadable=unreadable))
    return rows


def _result(cell: Any, saved: Any) -> Any:
    is_computed = saved.value is not None or saved.data_type == "str"
    return saved if is_computed else cell


def _shown(cell: Any) -> str | None:
    """Return a cell's text as Excel shows it, or None if that is not surely what was typed."""
    value = cell.value
    if value is None or cell.data_type == "e":
        return None if value else ""
    if cell.data_type == "f":  # Libraries save the word =) as a formula.
        return value if re.fullmatch(r"=(\W*|-?[A-Za-z])", str(value)) else None
    if isinstance(value, str):
        return value.replace("_x000D_", "\r")
    if isinstance(value, bool):
        return str(value).upper()
    format = cell.number_format.replace("\\", "")
    if isinstance(value, datetime.date) and format.lower() == "yyyy-mm-dd":
        return f"{value:%Y-%m-%d}"
    if isinstance(value, datetime.time) and format in ("h:mm", "hh:mm"):
        return f"{value.hour:0{format.count('h')}}:{value:%M}"
    if not isinstance(value, int | float) or abs(value) >= 1e15:  # Excel keeps 15 digits.
        return None
    if format in ("General", "@"):
        return as_text(value)
    if not (match := _NUMBER_FORMAT.fullmatch(format)):
        return None
    grouped, whole, decimals, percent = match.groups("")
    number = Decimal(as_text(value)) * (100 if percent else 1)
    number = number.scaleb(len(decimals)).to_integral_value(ROUND_HALF_UP).scaleb(-len(decimals))
    width = len(whole) + (len(decimals) + 1 if decimals else 0)
    return f"{number:0{width}{',' if grouped else ''}.{len(decimals)}f}{percent}"


def _why(cell: Any) -> str:
    if cell.data_type == "f":
        return f"{cell.coordinate} is a formula with no saved result; open the file and save it"
    made = "an error" if cell.data_type == "e" else "a date or a formatted number"
    return (
        f"{cell.coordinate} holds {made}, {quote(str(cell.value))}, so what was typed is lost; "
        "format the column as text, and type it again"
    )


def _sheets_of_data(sheets: dict[str, list[Row]], reading: Reading) -> list[str]:
    """Choose the sheets that have a header, or else the longest, and those with like labels."""
    samples = {
        name: [row.cells for row in rows if row.cells][: checks.SAMPLE_ROWS]
        for name, rows in sheets.items()
    }
    chosen = [name for name in sheets if any(map(is_header, samples[name][: MAX_TITLE_ROWS + 1]))]
    chosen = chosen or sorted(sheets, key=lambda x: -sum(len(row) > 1 for row in samples[x]))[:1]
    known = set(chain.from_iterable(row[1:] for name in chosen for row in samples[name]))
    for name, sample in samples.items():
        if 2 * sum(len(row) > 1 and row[-1] in known for row in sample) > len(sample):
            chosen.append(name)
        elif name not in chosen:
            reading.lose(f"left out the sheet {quote(name)}, which has no header and no labels", 1)
    return [name for name in sheets if name in chosen]
