"""Tell the rows of a table that hold tokens from titles, headers, comments and sentence breaks."""

from __future__ import annotations

from collections.abc import Sequence
from statistics import mode

from outspace.errors import FormatError
from outspace.formats.lines import quote
from outspace.formats.tables import checks, schema
from outspace.formats.tables.cells import (
    DOCUMENT_START,
    MARKS,
    MAX_TITLE_ROWS,
    SEPARATORS,
    Row,
    is_keyed_comment,
    is_number,
)
from outspace.formats.tables.columns import counts_up
from outspace.spans import is_chunk_tag

BOUNDARY = "-X-"  # conlleval's word for the end of a sentence


def is_break(row: Row) -> bool:
    return not row.cells or row.cells[0] == BOUNDARY


class Table:
    """A file's header and width, found from its first `rows`. `sample` holds their tokens."""

    def __init__(self, rows: Sequence[Row], separator: str, header: Row | None = None) -> None:
        self.separator = separator
        self.is_sheet = separator not in ("\t", " ")  # CSV too
        has_sentence_ids = any(row.text.startswith("# sent_id") for row in rows)
        rows = [row for row in rows if not is_break(row) and DOCUMENT_START not in row.cells[0]]
        header = header or _find_header(rows)
        self.header = header.cells if header else []
        self.start = header.line + 1 if header else 1  # the first line after title and header
        rows = [row for row in rows if row.line >= self.start]
        # Where every token has a number, # cannot be a word.
        self._hash_is_comment = counts_up([x.cells[0] for x in rows if x.text[:1] != "#"])
        plain = [row for row in rows if row.cells[0] != "#" and not self._is_surely_comment(row)]
        self._labels = {row.cells[-1] for row in plain}
        self.width = self._usual_width(plain)
        self.sample = [row for row in rows if not self._is_comment(row, starts_sentence=True)]
        self.width = self.width or self._usual_width(self.sample)
        if not header:
            self._skip_unnamed_top()
        self.names = self.header  # one for each column
        if len(self.header) == self.width - 1 and all(is_number(x.cells[0]) for x in self.sample):
            self.names = ["", *self.header]  # R gives its row numbers no heading.
        self.width = max(self.width, len(self.names))
        starts_with_digits = self.width > 2 and all(x.cells[0].isdigit() for x in self.sample)
        self.is_numbered = has_sentence_ids and starts_with_digits  # as Universal NER is

    def holds_token(self, row: Row, starts_sentence: bool) -> bool:
        return not (
            is_break(row)
            or row.line < self.start
            or row.cells[0].startswith(DOCUMENT_START)
            or row.cells == self.header  # as in files that were joined
            or (row.text.startswith("#") and self._is_comment(row, starts_sentence))
        )

    def cells(self, row: Row) -> list[str]:
        """Return a row's cells, brought to the table's width if there is one clear way."""
        cells = row.cells
        if len(cells) == self.width:
            return cells
        if self.separator == "\t" and len(row.filled) == self.width:
            return row.filled
        if self.separator == " " and self.width > 1:
            if self._has_spaced_label(cells) and cells[-1] != "O":
                return [*cells[: self.width - 1], " ".join(cells[self.width - 1 :])]
            if len(cells) == self.width - 1 and row.text[0] == " " and cells[-1] in self._labels:
                return ["", *cells]  # The word is itself a space.
        return cells

    def padded_sample(self) -> list[list[str]]:
        return [(self.cells(row) + [""] * self.width)[: self.width] for row in self.sample]

    def width_error(self, row: Row) -> FormatError:
        usual = (each.line for each in self.sample if len(self.cells(each)) == self.width)
        reason = (
            f"{quote(row.text)} has {len(row.filled)} filled column(s) where line "
            f"{next(usual, self.start - 1)} has {self.width}"
        )
        if self.separator in SEPARATORS:
            reason += (
                f", separated by {SEPARATORS[self.separator]}; look for a missing cell, a title "
                "or comment line, another separator, or a separator inside a word"
            )
        return FormatError(reason, line=row.line)

    def refuse_runaway_quote(self, row: Row, token: Sequence[str]) -> None:
        """Refuse a row of several lines if each is a row itself, and two quotes swallowed them."""
        if (mark := self.separator) not in MARKS:
            return
        # In prose, a space follows the mark.
        counts = (x.count(mark) - x.count(mark + " ") for x in row.text.split("\n") if x.strip())
        are_rows = all(count >= self.width - 1 for count in counts)
        if are_rows or any("\n" in cell and mark in cell for cell in token):
            reason = 'a quote here runs on over lines; a word that is a quote is written """"'
            raise FormatError(reason, line=row.line)

    def refuse_conllu(self) -> None:
        first = self.sample[0]
        if self.width == 10 and first.cells[0] in ("1", "1-2") and not self.header:
            reason = f"{quote(first.text)} looks like CoNLL-U; name the format conllu"
            raise FormatError(reason, line=first.line)

    def _usual_width(self, rows: Sequence[Row]) -> int:
        if self.separator == " ":  # A label with a space in it makes a row look longer.
            rows = [row for row in rows if is_chunk_tag(row.cells[-1])] or rows
        else:
            rows = [row for row in rows if len(row.cells) > 1] or rows
        return mode([len(row.cells) for row in rows] or [0])

    def _skip_unnamed_top(self) -> None:
        """Skip titles of one cell, and then a header whose names are not known ones."""
        sample = self.sample
        while len(sample) > 1 and len(sample[0].cells) == 1 < self.width:
            title = sample[0].cells[0]
            if not (" " in title or title[:4] == "sep=" or sample[1].line > sample[0].line + 1):
                break  # It may be a word that lacks its label.
            self.start = sample.pop(0).line + 1
        if self.separator == "\t" and len({len(row.filled) for row in sample}) == 1:
            self.width = len(sample[0].filled)  # Runs of tabs only align the columns.
        if len(sample) > 3 and all(len(self.cells(row)) == self.width for row in sample):
            first, *rest = map(self.cells, sample)
            *others, labels = zip(*rest, strict=True)
            names_labels = self.is_sheet and checks.is_unlike(first[-1], labels)
            names_numbers = len(first) > 2 and any(
                not is_number(first[at]) and all(map(is_number, x)) for at, x in enumerate(others)
            )
            is_label = is_chunk_tag(first[-1]) or first[-1] in labels
            if (names_labels or names_numbers) and not is_label:
                self.header, self.start = sample[0].cells, sample.pop(0).line + 1

    def _is_comment(self, row: Row, starts_sentence: bool) -> bool:
        """# is also a word, so a line is a comment only where it could not be a token."""
        if self.separator != " " or (self._hash_is_comment and row.cells[0] == "#"):
            return self._is_surely_comment(row)
        if not starts_sentence:
            return False
        if is_keyed_comment(row.text):
            return row.cells[0] == "#" or len(row.cells) != self.width
        label = row.cells[-1]
        if row.cells[0] != "#" or label in self._labels or is_chunk_tag(label) or not self.width:
            return False
        if len(row.cells) != self.width:
            return not self._has_spaced_label(row.cells)
        return any(
            any(map(has, label)) and not any(map(has, "".join(self._labels)))
            for has in (str.isdigit, str.islower)
        ) or (checks.spell_chunks(self._labels) and len(label) > 3)

    def _is_surely_comment(self, row: Row) -> bool:
        """Whether a row is a comment whatever the table's width and labels may be."""
        if self._hash_is_comment and row.cells[0] == "#":
            return True
        if self.separator == " ":
            return is_keyed_comment(row.text) and not is_chunk_tag(row.cells[-1])
        signs = row.text.startswith("# "), len(row.cells) == 1, is_keyed_comment(row.text)
        return sum(signs) > 1

    def _has_spaced_label(self, cells: list[str]) -> bool:
        label, *rest = cells[self.width - 1 :] or [""]
        return checks.spell_chunks([label]) and not any(checks.spell_chunks([x]) for x in rest)


def _find_header(rows: list[Row]) -> Row | None:
    """Return the first row of known headings that has only titles above it."""
    for at, row in enumerate(rows[: MAX_TITLE_ROWS + 1]):
        above = (each.filled for each in rows[:at])
        is_top = all(len(cells) != len(row.cells) or " " in "".join(cells) for cells in above)
        if is_top and not is_keyed_comment(row.text) and schema.is_header(row.cells):
            return row
    return None
