"""CoNLL columns on their way through a tagger: a token a line, a blank line after a sentence."""

from __future__ import annotations

from collections.abc import Sequence

from outspace.errors import FormatError
from outspace.formats.lines import Paragraph, is_blank, quote
from outspace.formats.record import Record
from outspace.formats.tables import schema
from outspace.formats.tables.cells import (
    DOCUMENT_START,
    MARKS,
    Row,
    Splitter,
    is_keyed_comment,
    looks_quoted,
    separator_of,
)
from outspace.formats.tables.rows import BOUNDARY, Table
from outspace.formats.tables.schema import Role
from outspace.spans import is_chunk_tag


def ends_sentence(line: str) -> bool:
    return is_blank(line) or line[: len(BOUNDARY) + 1].rstrip(" \t") == BOUNDARY


class Parser:
    """Reads one stream. It cannot wait for more, so its first sentence of two words settles it."""

    def __init__(self) -> None:
        self._table: Table | None = None
        self._word = 0

    def parse(self, paragraph: Paragraph) -> Record:
        first, lines = paragraph
        if self._table is None:
            self._splitter = Splitter(separator_of(lines), lines)
        found = list(self._splitter.rows(enumerate(lines, first)))
        table = self._table or self._settle(found)
        rows: list[list[str]] = []
        places = []
        for row in found:
            if table.holds_token(row, starts_sentence=not rows):
                cells = table.fitted(row)
                if len(cells) != table.width or "" in cells[self._word + 1 :]:
                    raise table.misfit(row)
                if cells[self._word]:
                    rows.append(cells[self._word :])
                    places.append(row.line - first)
        words = [row[0] for row in rows]
        return Record(
            first, words, separator=table.separator, rows=rows, source=lines, places=places
        )

    def _settle(self, rows: list[Row]) -> Table:
        table = Table(rows, self._splitter.separator)
        if table.start > 1:
            raise FormatError("this looks like a title or header; remove it", line=table.start - 1)
        if table.sample:
            table.refuse_conllu()
            leading = schema.before_word(table.columns(), {}, n_needed=1)
            if reason := _why_not_columns(table, list(leading.values())):
                first = table.sample[0]
                raise FormatError(f"{quote(first.text)} {reason}", line=first.line)
            self._word = len(leading)
            if len(table.sample) > 1:
                self._table = table
            elif table.width > 2 and table.sample[0].cells[0] in ("0", "1"):
                # One token cannot show a count, but what follows the word 1 would be a tag.
                self._word = int(table.has_sentence_ids or not table.sample[0].cells[1].isupper())
        return table


def _why_not_columns(table: Table, leading: list[Role]) -> str | None:
    if table.separator in MARKS:
        return f"seems to be separated by {MARKS[table.separator]}; use tabs or spaces"
    if Role.GROUP in leading:
        return "starts with a sentence id; put the word first and a blank line after a sentence"
    columns = table.columns()
    if schema.are_tags(columns[0]) and not is_chunk_tag(columns[-1][0]) and table.width > 1:
        return "starts with a label, but the word must be the first column and the label the last"
    return None


def known_labels(record: Record, unknown: str = "_") -> list[str | None]:
    """Return the last column, with None for the marker `unknown`."""
    if record.rows and len(record.rows[0]) == 1:
        raise FormatError("there is no label column after the word", line=record.line)
    return [None if row[-1] == unknown else row[-1] for row in record.rows]


def write(words: Sequence[str], columns: Sequence[Sequence[str]]) -> str:
    """Lay a sentence out in tab-separated columns. No words give no lines."""
    for word in words:
        if word.startswith(DOCUMENT_START) or word == BOUNDARY or is_keyed_comment(word):
            raise FormatError(f"CoNLL columns cannot hold the word {quote(word)}; write jsonl")
    rows = zip(words, *columns, strict=True)
    return "".join(_join(row, "\t") + "\n" for row in rows) + "\n" if words else ""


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
