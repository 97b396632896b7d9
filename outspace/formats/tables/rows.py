"""A token a row: tells the rows that hold tokens from titles, headers, comments and breaks."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from outspace.errors import FormatError
from outspace.formats.lines import quote
from outspace.formats.tables import checks, schema
from outspace.formats.tables.cells import (
    DOCUMENT_START,
    MARKS,
    SEPARATORS,
    Row,
    is_keyed_comment,
    is_number,
)
from outspace.spans import is_chunk_tag

BOUNDARY = "-X-"  # conlleval's word for the end of a sentence
_MOST_TITLES = 6


def is_break(row: Row) -> bool:
    return not row.cells or row.cells[0] == BOUNDARY


class Table:
    """The shape of one file, as its first rows show it."""

    def __init__(self, rows: Sequence[Row], separator: str) -> None:
        self.separator = separator
        self.header: list[str] = []  # as written
        self.names: list[str] = []  # one for each column
        self.start = 1  # the first line after any title and header
        self.has_sentence_ids = any(row.text.startswith("# sent_id") for row in rows)
        rows = [row for row in rows if not is_break(row) and DOCUMENT_START not in row.cells[0]]
        rows = self._after_header(rows)
        plain = [row for row in rows if row.cells[0] != "#" and not self._is_remark(row)]
        self._labels = {row.cells[-1] for row in plain}
        self.width = self._usual_width(plain)
        self.sample = [row for row in rows if not self.is_comment(row, starts_sentence=True)]
        self.width = self.width or self._usual_width(self.sample)
        while len(self.sample) > 1 and self._is_title(self.sample[0], self.sample[1]):
            self.start = self.sample.pop(0).line + 1
        # Runs of tabs may align columns rather than hold empty cells.
        n_filled = {len(_filled(row.cells)) for row in self.sample}
        self._is_aligned = separator == "\t" and len(n_filled) == 1 and not self.header
        if self._is_aligned:
            self.width = n_filled.pop()
        if not self.header and len(self.sample) > 3 and self._is_unknown_header():
            self.header, self.start = self.sample[0].cells, self.sample.pop(0).line + 1
        if self.header:
            self._fit_header()

    def _after_header(self, rows: list[Row]) -> list[Row]:
        for at, row in enumerate(rows[:_MOST_TITLES]):
            if not is_keyed_comment(row.text) and schema.is_header(row.cells):
                above = (_filled(each.cells) for each in rows[:at])
                if all(len(cells) != len(row.cells) or " " in "".join(cells) for cells in above):
                    self.header, self.start = row.cells, row.line + 1
                    return rows[at + 1 :]
        return rows

    def _usual_width(self, rows: Sequence[Row]) -> int:
        if self.separator == " ":  # A label with a space in it makes a row look longer.
            rows = [row for row in rows if is_chunk_tag(row.cells[-1])] or rows
        else:
            rows = [row for row in rows if len(row.cells) > 1] or rows
        widths = Counter(len(row.cells) for row in rows)
        return max(widths, key=widths.__getitem__, default=0)

    def _is_title(self, row: Row, following: Row) -> bool:
        """One cell above the columns, which a space or a gap tells from a word with no label."""
        first = row.cells[0]
        stands_out = " " in first or first.startswith("sep=") or following.line > row.line + 1
        return len(row.cells) == 1 < self.width and stands_out and not self.header

    def _is_unknown_header(self) -> bool:
        """Names in any language show by standing above numbers, or in CSV above labels."""
        first, *rest = (self._closed_up(row.cells) for row in self.sample)
        if any(len(cells) != len(first) for cells in rest) or is_chunk_tag(first[-1]):
            return False
        *others, labels = zip(*rest, strict=True)
        if first[-1] in labels:
            return False
        if self.separator in MARKS and checks.is_unlike(first[-1], labels):
            return True
        return len(first) > 2 and any(
            not is_number(name) and all(map(is_number, cells))
            for name, cells in zip(first, others, strict=False)
        )

    def _fit_header(self) -> None:
        names = self.header
        if len(names) == self.width - 1 and all(is_number(row.cells[0]) for row in self.sample):
            names = ["", *names]  # R gives its row numbers no heading.
        self.names, self.width = names, max(self.width, len(names))

    def _is_remark(self, row: Row) -> bool:
        if self.separator == " ":
            return is_keyed_comment(row.text) and not is_chunk_tag(row.cells[-1])
        is_alone = len(row.cells) == 1
        if row.text.startswith("# "):
            return is_alone or is_keyed_comment(row.text)
        return is_alone and is_keyed_comment(row.text)

    def is_comment(self, row: Row, starts_sentence: bool) -> bool:
        """# is also a word, so a line is a comment only where it could not be a token."""
        if not row.text.startswith("#"):
            return False
        if self.separator != " ":
            return self._is_remark(row)
        if not starts_sentence:
            return False
        if row.cells[0] != "#":
            return len(row.cells) != self.width and is_keyed_comment(row.text)
        if is_keyed_comment(row.text):
            return True
        label = row.cells[-1]
        if label in self._labels or is_chunk_tag(label) or not self.width:
            return False
        if len(row.cells) != self.width:
            return not self._has_spaced_label(row.cells)
        return any(
            any(map(has, label)) and not any(map(has, "".join(self._labels)))
            for has in (str.isdigit, str.islower)
        ) or (checks.spell_chunks(self._labels) and len(label) > 3)

    def holds_token(self, row: Row, starts_sentence: bool) -> bool:
        return not (
            is_break(row)
            or row.line < self.start
            or row.cells[0].startswith(DOCUMENT_START)
            or row.cells == self.header  # as in files that were joined
            or self.is_comment(row, starts_sentence)
        )

    def _closed_up(self, cells: list[str]) -> list[str]:
        return _filled(cells) if self._is_aligned else cells

    def _has_spaced_label(self, cells: list[str]) -> bool:
        label, *rest = cells[self.width - 1 :] or [""]
        return checks.spell_chunks([label]) and not any(checks.spell_chunks([x]) for x in rest)

    def fitted(self, row: Row) -> list[str]:
        """The row's cells, brought to the table's width where it is plain how."""
        cells = row.cells
        if len(cells) == self.width:
            return cells
        if self.separator == "\t" and len(filled := _filled(cells)) == self.width:
            return filled
        if self.separator == " " and self.width > 1:
            if self._has_spaced_label(cells) and cells[-1] != "O":
                return [*cells[: self.width - 1], " ".join(cells[self.width - 1 :])]
            if len(cells) == self.width - 1 and row.text[0] == " " and cells[-1] in self._labels:
                return ["", *cells]  # The word is itself a space.
        return cells

    def columns(self) -> list[Sequence[str]]:
        """The sample's cells, a column at a time. A short row counts as ending in empty ones."""
        rows = (self.fitted(row) + [""] * self.width for row in self.sample)
        return list(zip(*(cells[: self.width] for cells in rows), strict=True))

    def misfit(self, row: Row) -> FormatError:
        usual = (each.line for each in self.sample if len(self.fitted(each)) == self.width)
        reason = (
            f"{quote(row.text)} has {len(_filled(row.cells))} filled column(s) where line "
            f"{next(usual, self.start - 1)} has {self.width}, separated by "
            f"{SEPARATORS[self.separator]}; look for a missing cell, a title or comment line, "
            "another separator, or a separator inside a word"
        )
        return FormatError(reason, line=row.line)

    def refuse_conllu(self) -> None:
        first = self.sample[0]
        if self.width == 10 and first.cells[0] in ("1", "1-2") and not self.header:
            reason = f"{quote(first.text)} looks like CoNLL-U; name the format conllu"
            raise FormatError(reason, line=first.line)


def _filled(cells: list[str]) -> list[str]:
    return [cell for cell in cells if cell]
