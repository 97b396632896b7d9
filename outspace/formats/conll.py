"""Read CoNLL columns that are to be tagged, a sentence at a time, and write tagged ones.

Labelled files for training are read by `tables.reader`.
"""

from __future__ import annotations

from collections.abc import Sequence

from outspace.errors import FormatError
from outspace.formats.lines import Paragraph, is_blank, quote
from outspace.formats.record import Record
from outspace.formats.tables.cells import (
    DOCUMENT_START,
    MARKS,
    Row,
    Splitter,
    is_keyed_comment,
    looks_quoted,
    separator_of,
)
from outspace.formats.tables.columns import are_chunk_tags
from outspace.formats.tables.rows import BOUNDARY, Table
from outspace.formats.tables.schema import Role, infer_schema
from outspace.spans import is_chunk_tag


def ends_sentence(line: str) -> bool:
    return is_blank(line) or line[: len(BOUNDARY) + 1].rstrip(" \t") == BOUNDARY


class Parser:
    """Turns one stream into records. The first sentence of several words fixes the columns."""

    def __init__(self) -> None:
        self._table: Table | None = None
        self._word = 0

    def parse(self, paragraph: Paragraph) -> Record:
        first, lines = paragraph
        if self._table is None:
            self._splitter = Splitter(separator_of(lines), lines)
        found = list(self._splitter.rows(enumerate(lines, first)))
        table = self._table or self._infer_table(found)
        rows: list[list[str]] = []
        places = []
        for row in found:
            if table.holds_token(row, starts_sentence=not rows):
                cells = table.cells(row)
                if len(cells) != table.width or "" in cells[self._word + 1 :]:
                    raise table.width_error(row)
                if cells[self._word]:
                    rows.append(cells[self._word :])
                    places.append(row.line - first)
        words = [row[0] for row in rows]
        return Record(
            first, words, separator=table.separator, rows=rows, source=lines, places=places
        )

    def _infer_table(self, rows: list[Row]) -> Table:
        table = Table(rows, self._splitter.separator)
        if table.start > 1:
            raise FormatError("this looks like a title or header; remove it", line=table.start - 1)
        if not (sample := table.padded_sample()):
            return table
        table.refuse_conllu()
        schema = infer_schema(sample, ["", "word"] * table.is_numbered, labelled=False)
        if table.separator in MARKS:
            reason = f"seems to be separated by {MARKS[table.separator]}; use tabs or spaces"
        elif Role.GROUP in schema.left_out.values():
            reason = "starts with a sentence id; put the word first, and a blank line after each"
        elif are_chunk_tags([row[0] for row in sample]) and not is_chunk_tag(sample[0][-1]):
            reason = "starts with a label, but the word must be the first column and the label last"
        else:
            self._word, self._table = schema.columns[0], table if len(sample) > 1 else None
            return table
        raise FormatError(f"{quote(table.sample[0].text)} {reason}", line=table.sample[0].line)


def known_labels(record: Record, unknown: str = "_") -> list[str | None]:
    """Return the last column, with None for the marker `unknown`."""
    if record.rows and len(record.rows[0]) == 1:
        raise FormatError("there is no label column after the word", line=record.line)
    return [None if row[-1] == unknown else row[-1] for row in record.rows]


def write(
    words: Sequence[str], columns: Sequence[Sequence[str]], cell_starts: Sequence[int] = ()
) -> str:
    """Lay a sentence out in tab-separated columns, with a blank line after each of its cells."""
    for word in words:
        if word.startswith(DOCUMENT_START) or word == BOUNDARY or is_keyed_comment(word):
            raise FormatError(f"CoNLL columns cannot hold the word {quote(word)}; write jsonl")
    lines = [_join(row, "\t") + "\n" for row in zip(words, *columns, strict=True)]
    for after in [*cell_starts, len(lines)] if lines else ():
        lines[after - 1] += "\n"
    return "".join(lines)


def rewrite(record: Record, columns: Sequence[Sequence[str]], *, replace_last: bool) -> str:
    """Return the record's own lines with columns added, or in place of its last column."""
    lines = list(record.source)
    for place, row, *labels in zip(record.places, record.rows, *columns, strict=True):
        line = lines[place]
        separator = "\t" if len(row) == 1 else record.separator
        kept = line.rstrip(" \t")
        last = next(filter(kept.endswith, [f'"{row[-1]}"', row[-1]]), kept.rpartition(separator)[2])
        kept_and_gap = kept.removesuffix(last) if replace_last else kept + separator
        lines[place] = kept_and_gap + _join(labels, separator) + line[len(kept) :]
    return "\n".join(lines) + "\n"


def _join(cells: Sequence[str], separator: str) -> str:
    for cell in cells:
        breaks_line = separator in cell or "\t" in cell or "\n" in cell or "\r" in cell
        if breaks_line or not cell or cell.strip(" ") != cell or looks_quoted(cell):
            raise FormatError(f"these CoNLL columns cannot hold {quote(cell)}; write jsonl")
    return separator.join(cells)
