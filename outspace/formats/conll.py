"""CoNLL columns: a token a line, the word first, the label last, a blank line after a sentence."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence

from outspace.errors import FormatError
from outspace.formats import opening
from outspace.formats.lines import (
    Block,
    Paragraph,
    paragraphs,
    quote,
    split_on_blanks,
    split_on_tabs,
)
from outspace.formats.reading import Located, Reading
from outspace.formats.record import Record
from outspace.spans import is_chunk_tag

_DOCUMENT_START = "-DOCSTART-"
_WORD_HEADING = re.compile(r"(?i)#? ?(words?|tokens?|forms?|text|id|sent(ence)?[ _]?(id|#)?)")
_LABEL_HEADING = re.compile(r"(?i)(\w+[ _-]?)?(tag|label)s?|[ux]?pos|ner|chunks?|entity|iob|bio")
_COMMENT = re.compile(r"# (\w+:( |$)|\S+ =$)")
_FOREIGN_SEPARATORS = {",": "commas", ";": "semicolons", "|": "vertical bars"}
_SPREADSHEET_QUOTED = ('""""', '","')  # how the words " and , come out of one
_ADVICE = "separate columns with tabs or spaces"


class Parser:
    """Reads one file. Its first token line settles the separator and the number of columns."""

    def __init__(self) -> None:
        self._tabs = False
        self._width = 0
        self._first_line = 0

    def parse(self, paragraph: Paragraph) -> Record:
        first, lines = paragraph
        places = [
            place
            for place, line in enumerate(lines)
            if (content := line.lstrip(" \t")) and not content.startswith(_DOCUMENT_START)
        ]
        if places and not self._width:
            self._settle([lines[place] for place in places], first + places[0])
        split = split_on_tabs if self._tabs else split_on_blanks
        rows = [split(lines[place]) for place in places]
        for place, row in zip(places, rows, strict=True):
            if len(row) != self._width:
                raise FormatError(self._explain_width(lines[place], len(row)), line=first + place)
            if self._tabs and row[0] in _SPREADSHEET_QUOTED:
                reason = f"{row[0]} was quoted by a spreadsheet; save the file without added quotes"
                raise FormatError(reason, line=first + place)
        return Record(first, [row[0] for row in rows], rows=rows, source=lines, places=places)

    def _settle(self, lines: list[str], number: int) -> None:
        self._tabs = "\t" in lines[0].lstrip(" \t")
        rows = [(split_on_tabs if self._tabs else split_on_blanks)(line) for line in lines]
        self._width, self._first_line = len(rows[0]), number
        if reason := _other_format(rows):
            raise FormatError(f"{quote(lines[0])} {reason}", line=number)

    def _explain_width(self, line: str, width: int) -> str:
        separator = "tabs" if self._tabs else "spaces"
        return (
            f"{quote(line)} has {width} column(s) where line {self._first_line} has {self._width}, "
            f"separated by {separator}; look for a missing cell, a title or comment line, "
            "another separator, or a space inside a word"
        )


def _other_format(rows: list[list[str]]) -> str | None:
    """Say why the first sentence is not plain columns, where reading on would misread it."""
    head = rows[0]
    if len(head) > 1 and _WORD_HEADING.fullmatch(head[0]) and _is_label_heading(head[-1]):
        return "looks like a header, not a token; remove the line"
    if head[0].startswith("# ") or _COMMENT.match(" ".join(head[:3])):
        return "looks like a comment, which CoNLL columns do not have; remove it, or use conllu"
    if len(head) == 10 and head[0] == "1":
        return "looks like CoNLL-U; name the format conllu"
    if len(head) > 1 and all(len(cell) > 2 and cell[0] == cell[-1] == '"' for cell in head):
        return "has quotes around its columns; save the file without them"
    for mark, name in _FOREIGN_SEPARATORS.items():
        if len(rows) > 1 and all(_is_separated_by(mark, row) for row in rows):
            return f"seems to be separated by {name}; {_ADVICE}"
    words = [row[0] for row in rows]
    if len(head) > 2 and len(words) > 2 and words == [str(n + 1) for n in range(len(words))]:
        return "starts with a token number, but the word must be the first column"
    if len(head) > 1 and _are_chunk_tags(words) and not is_chunk_tag(head[-1]):
        return "starts with a label, but the word must be the first column and the label the last"
    return None


def _is_separated_by(mark: str, row: list[str]) -> bool:
    """Tell "a,B", "a, B" and "a , B" from columns."""
    if len(row) == 1:
        return mark in row[0][1:]
    return row[0] != mark and (row[0].endswith(mark) or mark in row[1:-1][:1])


def _are_chunk_tags(cells: list[str]) -> bool:
    return len(cells) > 2 and all(map(is_chunk_tag, cells)) and not all(map(str.islower, cells))


def _is_label_heading(cell: str) -> bool:
    return len(cell) < 30 and bool(_LABEL_HEADING.fullmatch(cell)) and not is_chunk_tag(cell)


def read(blocks: Iterable[Block], reading: Reading) -> Iterator[Located]:
    for record in opening.checked(map(Parser().parse, paragraphs(blocks)), _check_opening):
        if len(record.rows[0]) == 1:
            raise FormatError(
                f"{quote(record.words[0])} is one column, but a word and a label are needed; "
                f"remove any title line, and {_ADVICE}, not commas or semicolons",
                line=record.line + record.places[0],
            )
        yield Located([tuple(row) for row in record.rows], record.lines())


def _check_opening(records: list[Record]) -> None:
    if len(records[0].rows[0]) > 1:
        labels = [row[-1] for record in records for row in record.rows]
        opening.refuse_title(labels, records[0].line + records[0].places[0])


def known_labels(record: Record, unknown: str = "_") -> list[str | None]:
    """Return the last column, with None for the marker `unknown`."""
    if record.rows and len(record.rows[0]) == 1:
        raise FormatError("there is no label column after the word", line=record.line)
    return [None if row[-1] == unknown else row[-1] for row in record.rows]


def write(words: Sequence[str], columns: Sequence[Sequence[str]]) -> str:
    """Lay a sentence out in tab-separated columns. No words give no lines."""
    for word in words:
        if word.startswith(_DOCUMENT_START) or word in _SPREADSHEET_QUOTED:
            raise FormatError(f"CoNLL columns cannot hold the word {quote(word)}; write jsonl")
    rows = zip(words, *columns, strict=True)
    return "".join(_join(row, "\t") + "\n" for row in rows) + "\n" if words else ""


def rewrite(record: Record, columns: Sequence[Sequence[str]], *, replace_last: bool) -> str:
    """Return the record's own lines with columns added, or in place of its last column."""
    lines = list(record.source)
    for place, row, *labels in zip(record.places, record.rows, *columns, strict=True):
        line = lines[place]
        # A line of a space-separated file may hold tabs, but there a word holds no space.
        separator = "\t" if len(row) == 1 or split_on_tabs(line) == row else " "
        kept = line.rstrip(" \t")
        kept_and_gap = kept.removesuffix(row[-1]) if replace_last else kept + separator
        lines[place] = kept_and_gap + _join(labels, separator) + line[len(kept) :]
    return "\n".join(lines) + "\n"


def _join(cells: Sequence[str], separator: str) -> str:
    for cell in cells:
        breaks_line = separator in cell or "\t" in cell or "\n" in cell or "\r" in cell
        if breaks_line or not cell or cell.strip(" ") != cell:
            raise FormatError(f"these CoNLL columns cannot hold {quote(cell)}; write jsonl")
    return separator.join(cells)
