"""Read labelled tables: CoNLL columns, Universal NER, TSV, CSV, and the rows of a sheet.

Most have a token a row. Those with a sentence a row are passed to `sentence_rows`.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from itertools import chain, dropwhile, islice
from operator import itemgetter

from outspace import limits
from outspace.errors import FormatError
from outspace.formats import conllu, webanno
from outspace.formats.lines import (
    Block,
    is_blank,
    numbered_lines,
    open_binary,
    quote,
    read_verbatim,
    too_long,
)
from outspace.formats.reading import Located, Reading, without_blank_words
from outspace.formats.tables import checks, sentence_rows
from outspace.formats.tables.cells import Row, Splitter, join_broken_cells, separator_of
from outspace.formats.tables.rows import Table, is_break
from outspace.formats.tables.schema import Schema, infer_schema
from outspace.formats.tables.sentence_starts import SentenceStarts
from outspace.spans import is_chunk_tag


def read_csv(blocks: Iterable[Block], reading: Reading) -> Iterator[Located]:
    return read(blocks, reading, is_csv=True)


def read(blocks: Iterable[Block], reading: Reading, is_csv: bool = False) -> Iterator[Located]:
    texts, lines = _sampled(dropwhile(lambda line: is_blank(line[1]), numbered_lines(blocks)))
    if texts and texts[0].startswith(webanno.SIGNATURE):
        return webanno.read(lines, reading)
    if (separator := separator_of(texts, is_csv)) == "\t":
        texts, lines = _sampled(join_broken_cells(lines, texts))
    splitter = Splitter(separator, texts)

    def verbatim_rows() -> Iterator[sentence_rows.Values]:
        if reading.path is None or not reading.path.is_file():
            raise FormatError("a table of spans cannot be read from a pipe; save it first", line=1)
        with open_binary(reading.path) as stream:
            text = "".join(text for _, text in read_verbatim(stream, reading.encoding))
        return splitter.verbatim_rows(text)

    return read_rows(splitter.rows(lines), separator, reading, verbatim_rows=verbatim_rows)


def read_rows(
    rows: Iterator[Row],
    separator: str,
    reading: Reading,
    *,
    header: Row | None = None,
    verbatim_rows: Callable[[], Iterable[sentence_rows.Values]] | None = None,
) -> Iterator[Located]:
    """Yield the sentences of any table. `header` is given if the format itself names the columns.

    Offsets count every character, so a table of spans is read again by `verbatim_rows`.
    """
    # Until there is a token, nothing is known of the columns.
    while sample := list(islice(rows, checks.SAMPLE_ROWS)):
        if not header and separator != " " and (layout := sentence_rows.layout_of_text(sample)):
            values: Iterable[sentence_rows.Values] = (
                (x.line, x.cells) for x in chain(sample, rows)
            )
            if layout.has_spans and verbatim_rows:
                values = verbatim_rows()
            yield from sentence_rows.read(values, layout, reading)
            return
        if (table := Table(sample, separator, header)).sample:
            if reading.label in conllu.FIELDS and not table.header:
                reading.label = None  # It is meant for the CoNLL-U files that are read with this.
            is_guess = reading.columns is None and reading.label is None
            sentences = _sentences(chain(sample, rows), table, reading)
            for sentence in _with_changing_labels(sentences, reading) if is_guess else sentences:
                yield from without_blank_words(sentence, reading)
        elif any(row.cells and not row.text.startswith(("#", "-")) for row in sample):
            reading.lose("found a header, but no token under it", sample[0].line)


def _sampled(lines: Iterator[tuple[int, str]]) -> tuple[list[str], Iterator[tuple[int, str]]]:
    """Return the text of the first lines, and all the lines."""
    first = list(islice(lines, checks.SAMPLE_ROWS))
    return [text for _, text in first], chain(first, lines)


def _with_changing_labels(sentences: Iterator[Located], reading: Reading) -> Iterator[Located]:
    """Pass the sentences on, and refuse at the end if no label changed within one of them."""
    seen, lines, width = set(), [], 0
    for sentence in sentences:
        labels = {token[-1] for token in sentence.tokens}
        if len(labels) > 1 or any(map(is_chunk_tag, labels)):
            yield from chain([sentence], sentences)
            return
        if len(sentence.tokens) > 1 and reading.unknown not in labels:
            seen |= {label for label in labels if any(map(str.isalnum, label))}
            lines.append(sentence.lines[0])
            width = len(sentence.tokens[0])
        yield sentence
    if reading.columns and len(lines) > 1 and len(seen) > (width == 2):
        raise FormatError(
            f"column {reading.columns[-1]} never changes within a sentence, so it holds ids or "
            "classes of sentences, not labels of words; name the word and the label with "
            f"--columns, or insist with --columns {','.join(map(str, reading.columns))}",
            line=lines[0],
        )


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
        schema = infer_schema(
            rows, names, columns=asked, label=reading.label, unknown=reading.unknown
        )
    except FormatError as error:
        raise FormatError(error.reason, line=first.line) from None
    words, labels = ([row[schema.columns[at]] for row in rows] for at in (0, -1))
    if not table.header and all(labels):
        checks.refuse_title(labels, first.line)
    n_sentences = sum(word.count(" ") > 1 or word.startswith(("['", '["')) for word in words)
    if (table.header or table.is_sheet) and not asked and 2 * n_sentences > len(words):
        reason = "a row holds a whole sentence, but no label for each word and no spans"
        raise FormatError(reason, line=first.line)
    return schema


def _sentences(rows: Iterable[Row], table: Table, reading: Reading) -> Iterator[Located]:
    schema, is_universal_ner = _checked_schema(table, reading), _is_universal_ner(table)
    reading.columns = schema.columns
    reading.left_out = {at: role.value for at, role in schema.left_out.items()}
    if table.start > 1:
        reading.remark(f"skipped the title or header above line {table.start}")
    pick, starts = itemgetter(*schema.columns), SentenceStarts(table, schema)
    sentence = Located([], lines := list[int]())
    after_break = True
    for row in rows:
        if not table.holds_token(row, starts_sentence=after_break):
            after_break |= is_break(row)
            if row.text.startswith("#") and not is_universal_ner:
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
        if "\n" in row.text:
            table.refuse_runaway_quote(row, token)
        if row.unreadable and (unreadable := row.unreadable.keys() & schema.columns):
            raise FormatError(row.unreadable[min(unreadable)], line=row.line)
        if is_universal_ner and token[-1] in ("B-O", "I-O"):
            reading.lose(f"read {token[-1]} as O", row.line)
            token = *token[:-1], "O"
        if starts.is_start(cells, after_break) and lines:
            yield sentence
            sentence = Located([], lines := [])
        after_break = False
        sentence.tokens.append(token)
        lines.append(row.line)
        if len(lines) > limits.MAX_SITES:
            raise too_long(lines[0])
    yield sentence
