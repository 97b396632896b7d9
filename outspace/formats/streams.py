"""What the tagging command reads and writes: batches of records in, labelled text out."""

from __future__ import annotations

import io
import os
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from outspace import limits
from outspace.errors import FormatError
from outspace.formats import brackets, conll, conllu, crfsuite, jsonl, slash
from outspace.formats.lines import (
    Block,
    errors_in,
    is_blank,
    paragraph_batches,
    read_blocks,
    split_on_blanks,
    too_long,
)
from outspace.formats.record import Record
from outspace.formats.sentences import sentence_batches
from outspace.tokenization.english.words import spaced, tokenize

COLUMN_INPUTS = ("conll", "conllu", "crfsuite")
INPUTS = ("lines", "tokens", "text", *COLUMN_INPUTS)
OUTPUTS = ("slash", "conll", "conllu", "jsonl", "brackets")


def read_batches(
    stream: io.BufferedIOBase,
    input: str,
    encoding: str = "utf-8",
    path: str | os.PathLike[str] | None = None,
) -> Iterator[list[Record]]:
    """Yield the sentences that are available now. `path` names the stream in errors.

    Write and flush each batch before asking for the next, which may wait for more input.
    """
    _check_choice(input, INPUTS)
    blocks = read_blocks(stream, encoding)
    with errors_in(path):
        if input == "text":
            yield from _numbered(_running_text(blocks))
        elif input in ("lines", "tokens"):
            yield from _numbered(read_lines(blocks, input))
        else:
            parse = {
                "conll": conll.Parser().parse,
                "conllu": conllu.parse,
                "crfsuite": crfsuite.Parser().parse,
            }[input]
            is_last = conll.ends_sentence if input == "conll" else is_blank
            for batch in paragraph_batches(blocks, is_last):
                yield [parse(paragraph) for paragraph in batch]


def _numbered(batches: Iterable[list[Record]]) -> Iterator[list[Record]]:
    number = 0
    for batch in batches:
        for record in batch:
            if record.words:
                record.number = number = number + 1
        yield batch


def _running_text(blocks: Iterable[Block]) -> Iterator[list[Record]]:
    """Sentences that know whether a space follows, though the next may not be complete yet."""
    latest: deque[tuple[int, str]] = deque(maxlen=2)  # blocks, each with the characters before it

    def remembered() -> Iterator[Block]:
        offset = 0
        for block in blocks:
            latest.append((offset, block.text))
            offset += len(block.text)
            yield block

    for batch in sentence_batches(remembered()):
        for record in batch:
            end = (record.start or 0) + len(record.text or "")
            following = (text[end - at] for at, text in latest if 0 <= end - at < len(text))
            record.space_after = next(following, " ").isspace()
        yield batch


def read_lines(blocks: Iterable[Block], input: str) -> Iterator[list[Record]]:
    split = tokenize if input == "lines" else split_on_blanks
    for block in blocks:
        batch = [Record(number, split(line), line) for number, line in block.numbered()]
        # Only a block's first line can be longer than one read.
        if len(batch[0].words) > limits.MAX_SITES:
            raise too_long(block.line)
        yield batch


def tokenize_block(block: Block) -> Block:
    """Turn a block of `lines` input into `tokens` input."""
    return Block(block.line, "\n".join(map(spaced, block.text.split("\n"))))


@dataclass(frozen=True)
class Writer:
    """Spells labelled records. Every record gets one column of labels for each model."""

    output: str
    input: str
    # CoNLL-U: where each column goes. One of its LABEL_FIELDS, or a name for a MISC attribute.
    fields: Sequence[str] = ("upos",)
    # CoNLL in and out: the labels take the place of the input's last column.
    replace_last: bool = False
    # JSON Lines: the last column holds chunk tags, so list its spans too.
    chunks: bool = False
    # CoNLL-U: starts each sent_id, so that several inputs can share an output.
    id_prefix: str = ""

    def __post_init__(self) -> None:
        _check_choice(self.output, OUTPUTS)
        _check_choice(self.input, INPUTS)
        for field in self.fields:
            if not field.isidentifier() and field not in conllu.LABEL_FIELDS:
                known = ", ".join(conllu.LABEL_FIELDS)
                raise ValueError(f"a CoNLL-U field is {known} or a plain name, not {field!r}")
        places = {conllu.LABEL_FIELDS.get(field, field) for field in self.fields}
        if self.output == "conllu" and len(places) < len(self.fields):
            raise ValueError(f"two models would fill one CoNLL-U field: {', '.join(self.fields)}")

    def write(
        self,
        record: Record,
        columns: Sequence[Sequence[str]],
        *,
        confidences: Sequence[float] | None = None,
        rank: int | None = None,
        cost: float | None = None,
    ) -> str:
        """Return whole lines. Pass records without words too, with empty columns.

        Confidences, rank and cost are for JSON Lines. Raises FormatError, with the input's
        line, if the format cannot hold a word or label.
        """
        if self.output != "jsonl" and any(x is not None for x in (confidences, rank, cost)):
            raise ValueError(f"{self.output} output cannot hold confidences or ranks; use jsonl")
        if not record.words and self.input in COLUMN_INPUTS and self.output != self.input:
            return ""
        if self.output == "jsonl":
            return jsonl.write(
                record, columns, chunks=self.chunks, confidences=confidences, rank=rank, cost=cost
            )
        try:
            return self._write_labels(record, columns)
        except FormatError as error:
            raise FormatError(error.reason, line=record.line) from None

    def _write_labels(self, record: Record, columns: Sequence[Sequence[str]]) -> str:
        if self.output == "slash":
            return slash.write(record.words, columns)
        if self.output == "brackets":
            return brackets.write(record.words, columns)
        if self.output == self.input == "conllu":
            return conllu.rewrite(record, columns, self.fields)
        if self.output == "conllu":
            return conllu.write(record, columns, self.fields, self.id_prefix)
        if self.input == "conll":
            return conll.rewrite(record, columns, replace_last=self.replace_last)
        return conll.write(record.words, columns)


def _check_choice(name: str, choices: Sequence[str]) -> None:
    if name not in choices:
        raise ValueError(f"unknown format {name!r}; choose from {', '.join(choices)}")
