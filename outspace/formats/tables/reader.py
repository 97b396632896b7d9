"""Labelled files with a token a row: CoNLL columns, Universal NER, TSV and CSV."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import chain, islice
from operator import itemgetter

from outspace import limits
from outspace.errors import FormatError
from outspace.formats import webanno
from outspace.formats.lines import Block, is_blank, numbered_lines, quote, too_long
from outspace.formats.reading import Located, Reading, without_blank_words
from outspace.formats.tables import checks, schema
from outspace.formats.tables.cells import MARKS, Row, Splitter, separator_of
from outspace.formats.tables.rows import Table, is_break
from outspace.formats.tables.schema import Layout, Role
from outspace.spans import is_chunk_tag


def read_csv(blocks: Iterable[Block], reading: Reading) -> Iterator[Located]:
    return read(blocks, reading, is_csv=True)


def read(blocks: Iterable[Block], reading: Reading, is_csv: bool = False) -> Iterator[Located]:
    lines = numbered_lines(blocks)
    first = list(islice(_from_first_text(lines), checks.TOKENS))
    texts = [text for _, text in first]
    if texts and texts[0].startswith(webanno.SIGNATURE):
        yield from webanno.read(chain(first, lines), reading)
        return
    splitter = Splitter(separator_of(texts, is_csv), texts)
    rows = splitter.rows(chain(first, lines))
    # Until there is a token, nothing is known of the columns.
    while head := list(islice(rows, checks.TOKENS)):
        if (table := Table(head, splitter.separator)).sample:
            yield from _Sentences(table, reading).of(chain(head, rows))
        elif any(row.cells and not row.text.startswith(("#", "-")) for row in head):
            reading.lose("found a header, but no token under it", head[0].line)


def _from_first_text(lines: Iterator[tuple[int, str]]) -> Iterator[tuple[int, str]]:
    for number, text in lines:
        if not is_blank(text):
            return chain([(number, text)], lines)
    return lines


class _Sentences:
    """Gathers the rows of a table into sentences."""

    def __init__(self, table: Table, reading: Reading) -> None:
        self._table, self._reading = table, reading
        columns = table.columns()
        self._is_universal_ner = (
            table.has_sentence_ids
            and 3 <= table.width <= 5
            and all(map(str.isdigit, columns[0]))
            and all(map(is_chunk_tag, columns[2]))
        )
        try:
            self._layout = self._find_layout()
        except FormatError as error:
            raise FormatError(error.reason, line=error.line or table.sample[0].line) from None
        reading.columns = self._layout.taken
        reading.left_out = {at: role.value for at, role in self._layout.left_out.items()}
        if table.start > 1:
            reading.remark(f"skipped the title or header above line {table.start}")
        self._pick = itemgetter(*self._layout.taken)
        self._ids = dict.fromkeys(self._layout.having(Role.SENTENCE, Role.GROUP), "")
        self._counters = dict.fromkeys(self._layout.having(Role.COUNTER), -1)

    def _find_layout(self) -> Layout:
        table, asked = self._table, self._reading.columns
        if table.width == 1:
            raise FormatError(
                f"{quote(table.sample[0].text)} is one column, but a word and a label are needed; "
                "remove any title line, and separate columns with tabs, spaces or commas"
            )
        if asked and max(asked) >= table.width:
            raise FormatError(f"there is no column {max(asked)}, only 0 to {table.width - 1}")
        if not asked:
            table.refuse_conllu()
        columns = table.columns()
        found = schema.find(
            columns,
            table.names,
            asked=asked,
            unknown=self._reading.unknown,
            is_universal_ner=self._is_universal_ner,
        )
        words, labels = columns[found.taken[0]], columns[found.taken[-1]]
        if not table.header and all(labels):
            checks.refuse_title(labels, table.sample[0].line)
        n_sentences = sum(word.count(" ") > 1 or word.startswith(("['", '["')) for word in words)
        if (
            (table.header or table.separator in MARKS)
            and not asked
            and 2 * n_sentences > len(words)
        ):
            raise FormatError("a row holds a whole sentence; write a token a row, or save as JSON")
        return found

    def of(self, rows: Iterable[Row]) -> Iterator[Located]:
        tokens: list[tuple[str, ...]] = []
        lines: list[int] = []
        table = self._table
        # Where a column is named for the sentence, an empty row is only an empty row.
        breaks_count = not self._layout.having(Role.SENTENCE)
        is_numbered = bool(self._ids or self._counters)
        for row in rows:
            if not table.holds_token(row, not tokens):
                if not is_break(row):
                    if row.text.startswith("#") and not self._is_universal_ner:
                        self._reading.remark("skipped comment lines")
                elif tokens and breaks_count:
                    yield from self._finished(tokens, lines)
                    tokens, lines = [], []
                continue
            cells = self._cells(row)
            if is_numbered and self._starts_sentence(cells) and tokens:
                yield from self._finished(tokens, lines)
                tokens, lines = [], []
            tokens.append(self._token(cells, row))
            lines.append(row.line)
            if len(tokens) > limits.MAX_SITES:
                raise too_long(lines[0])
        yield from self._finished(tokens, lines)

    def _cells(self, row: Row) -> list[str]:
        table = self._table
        cells = table.fitted(row)
        if len(cells) == table.width:
            return cells
        # Only what follows the label may come and go, and never where spaces separate.
        label = self._layout.taken[-1]
        if len(cells) < table.width:
            is_sound = table.separator != " "
        else:
            is_sound = self._is_universal_ner and is_chunk_tag(cells[label])
        if not is_sound:
            raise table.misfit(row)
        return cells + [""] * (table.width - len(cells))

    def _token(self, cells: list[str], row: Row) -> tuple[str, ...]:
        token: tuple[str, ...] = self._pick(cells)
        if "" in token and "" in token[1 : -1 if self._reading.unknown == "" else None]:
            raise self._table.misfit(row)
        if self._table.separator in MARKS and "\n" in "".join(token):
            reason = 'a quote here runs on over lines; a word that is a quote is written """"'
            raise FormatError(reason, line=row.line)
        if self._is_universal_ner and token[-1] in ("B-O", "I-O"):
            self._reading.lose(f"read {token[-1]} as O", row.line)
            return *token[:-1], "O"
        return token

    def _starts_sentence(self, cells: list[str]) -> bool:
        starts = False
        for at, name in self._ids.items():
            if cells[at] not in ("", name):
                self._ids[at], starts = cells[at], True
        for at, last in self._counters.items():
            if cells[at].isdecimal() and len(cells[at]) < 19:
                self._counters[at] = number = int(cells[at])
                starts |= number <= min(last, 1)
        return starts

    def _finished(self, tokens: list[tuple[str, ...]], lines: list[int]) -> Iterator[Located]:
        return without_blank_words(Located(tokens, lines), self._reading)
