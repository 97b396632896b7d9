"""Find where sentences start in a table: after empty rows, or by ids and token numbers."""

from __future__ import annotations

import unicodedata
from itertools import pairwise

from outspace.formats.tables.cells import as_integer
from outspace.formats.tables.rows import Table
from outspace.formats.tables.schema import Role, Schema

_NO_ID = {"", "nan", "na", "n/a", "#n/a", "none", "null"}


class SentenceStarts:
    """Is asked about each token's row in turn, and remembers the last id and number."""

    def __init__(self, table: Table, schema: Schema) -> None:
        roles = schema.left_out
        self._ids = {at: "" for at in roles if roles[at] in (Role.SENTENCE, Role.GROUP)}
        self._numbers = {at: -1 for at in roles if roles[at] is Role.COUNTER}
        self._has_sentence_column = Role.SENTENCE in roles.values()
        self._token_numbers = {at for at in self._numbers if _restarts_at_breaks(table, at)}

    def is_start(self, cells: list[str], after_break: bool) -> bool:
        # Where ids or token numbers say that the sentence goes on, an empty row is only that.
        is_new, goes_on = False, self._has_sentence_column
        for at, last in self._ids.items():
            name = unicodedata.normalize("NFKC", cells[at])
            if name != last and name.lower() not in _NO_ID:
                self._ids[at], is_new = name, True
        for at, before in self._numbers.items():
            if (number := as_integer(cells[at])) is not None:
                self._numbers[at] = number
                is_new |= number <= min(before, 1)
                goes_on |= at in self._token_numbers and number == before + 1
        return is_new or (after_break and not goes_on)


def _restarts_at_breaks(table: Table, at: int) -> bool:
    """Whether a column numbers the tokens of each sentence, and not the rows of the file."""
    rows = zip(table.sample, table.padded_sample(), strict=True)
    numbers = [(row.line, as_integer(cells[at])) for row, cells in rows]
    after_gaps = [b for (above, _), (line, b) in pairwise(numbers) if line > above + 1]
    return 0 < len(after_gaps) <= 2 * sum(number in (0, 1) for number in after_gaps)
