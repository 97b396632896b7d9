"""Read labelled files with a token a row: CoNLL columns, Universal NER, TSV and CSV."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import chain, dropwhile, islice
from operator import itemgetter

from outspace import limits
from outspace.errors import FormatError
from outspace.formats import webanno
from outspace.formats.lines import Block, is_blank, numbered_lines, quote, too_long
from outspace.formats.reading import Located, Reading, without_blank_words
from outspace.formats.tables import checks
from outspace.formats.tables.cells import MARKS, Row, Splitter, separator_of
from outspace.formats.tables.rows import Table, is_break
from outspace.formats.tables.schema import Role, Schema, infer_schema
from outspace.spans import is_chunk_tag


def read_csv(blocks: Iterable[Block], reading: Reading) -> Iterator[Located]:
    return read(blocks, reading, is_csv=True)


def read(blocks: Iterable[Block], reading: Reading, is_csv: bool = False) -> Iterator[Located]:
    lines = dropwhile(lambda line: is_blank(line[1]), numbered_lines(blocks))
    first = list(islice(lines, checks.SAMPLE_ROWS))
    texts = [text for _, text in first]
    if texts and texts[0].startswith(webanno.SIGNATURE):
        yield from webanno.read(chain(first, lines), reading)
        return
    splitter = Splitter(separator_of(texts, is_csv), texts)
    rows = splitter.rows(chain(first, lines))
    # Until there is a token, nothing is known of the columns.
    while head := list(islice(rows, checks.SAMPLE_ROWS)):
        if (table := Table(head, splitter.separator)).sample:
            for sentence in _sentences(chain(head, rows), table, reading):
                yield from without_blank_words(sentence, reading)
        elif any(row.cells and not row.text.startswith(("#", "-")) for row in head):
            reading.lose("found a header, but no token under it", head[0].line)


def _is_universal_ner(table: Table) -> bool:
    has_tags = (is_chunk_tag(row[2]) for row in table.padded_sample())
    return table.is_numbered and table.width <= 5 and all(has_tags)


def _checked_schema(table: Table, reading: Reading) -> Schema:
    """Infer the schema, and refuse a table that does not have a word and a label in each row."""
    asked, rows, first = reading.columns, table.padded_sample(), table.sample[0]
    try:
        if table.width == 1:
            raise FormatError(
                f"{quote(first.text)} is one column, but a word and a label are needed; "
                "remove any title line, and separate columns with tabs, spaces or commas"
            )
        if not asked:
            table.refuse_conllu()
        elif max(asked) >= table.width:
            raise FormatError(f"there is no column {max(asked)}, only 0 to {table.width - 1}")
        names = ["", "word", "label"] if _is_universal_ner(table) else table.names
        schema = infer_schema(rows, names, columns=asked, unknown=reading.unknown)
    except FormatError as error:
        raise FormatError(error.reason, line=first.line) from None
    words, labels = ([row[schema.columns[at]] for row in rows] for at in (0, -1))
    if not table.header and all(labels):
        checks.refuse_title(labels, first.line)
    n_sentences = sum(word.count(" ") > 1 or word.startswith(("['", '["')) for word in words)
    if (table.header or table.separator in MARKS) and not asked and 2 * n_sentences > len(words):
        reason = "a row holds a whole sentence; write a token a row, or save as JSON"
        raise FormatError(reason, line=first.line)
    return schema


def _sentences(rows: Iterable[Row], table: Table, reading: Reading) -> Iterator[Located]:
    schema, is_universal_ner = _checked_schema(table, reading), _is_universal_ner(table)
    reading.columns = schema.columns
    reading.left_out = {at: role.value for at, role in schema.left_out.items()}
    if table.start > 1:
        reading.remark(f"skipped the title or header above line {table.start}")
    pick, ids = itemgetter(*schema.columns), _SentenceIds(schema)
    sentence = Located([], lines := list[int]())
    for row in rows:
        if not table.holds_token(row, starts_sentence=not lines):
            if is_break(row) and lines and not ids.are_named:
                yield sentence
                sentence = Located([], lines := [])
            elif row.text.startswith("#") and not is_universal_ner:
                reading.remark("skipped comment lines")
            continue
        if len(cells := table.cells(row)) != table.width:
            # Only what follows the label may come and go, and never where spaces separate.
            is_sound = table.separator != " " if len(cells) < table.width else is_universal_ner
            if not is_sound or (len(cells) > table.width and not is_chunk_tag(cells[2])):
                raise table.width_error(row)
            cells = cells + [""] * (table.width - len(cells))
        token = pick(cells)
        if "" in token and "" in token[1 : -1 if reading.unknown == "" else None]:
            raise table.width_error(row)
        if table.separator in MARKS and "\n" in "".join(token):
            reason = 'a quote here runs on over lines; a word that is a quote is written """"'
            raise FormatError(reason, line=row.line)
        if is_universal_ner and token[-1] in ("B-O", "I-O"):
            reading.lose(f"read {token[-1]} as O", row.line)
            token = *token[:-1], "O"
        if ids.last and ids.start_sentence(cells) and lines:
            yield sentence
            sentence = Located([], lines := [])
        sentence.tokens.append(token)
        lines.append(row.line)
        if len(lines) > limits.MAX_SITES:
            raise too_long(lines[0])
    yield sentence


class _SentenceIds:
    """Finds where sentences start from columns of ids and of token numbers."""

    def __init__(self, schema: Schema) -> None:
        self._roles = schema.left_out
        # Where a column is named for the sentence, an empty row is only an empty row.
        self.are_named = Role.SENTENCE in self._roles.values()
        numbering = Role.SENTENCE, Role.GROUP, Role.COUNTER
        self.last = {at: "" for at, role in self._roles.items() if role in numbering}

    def start_sentence(self, cells: list[str]) -> bool:
        starts = False
        for at, last in self.last.items():
            if self._roles[at] is not Role.COUNTER and cells[at] not in ("", last):
                self.last[at], starts = cells[at], True
            elif self._roles[at] is Role.COUNTER and cells[at].isdecimal() and len(cells[at]) < 19:
                self.last[at] = cells[at]
                starts |= int(cells[at]) <= min(int(last or -1), 1)
        return starts
