"""What the tagging command reads and writes: batches of records in, labelled text out."""

from __future__ import annotations

import io
import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from outspace import limits
from outspace.errors import FormatError
from outspace.formats import brackets, conll, conllu, crfsuite, jsonl, slash
from outspace.formats.lines import (
    Block,
    errors_in,
    paragraph_batches,
    read_blocks,
    split_on_blanks,
    too_long,
)
from outspace.formats.record import Record
from outspace.formats.sentences import sentence_batches
from outspace.formats.tokenizer import spaced, tokenize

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
            yield from sentence_batches(blocks)
        elif input in ("lines", "tokens"):
            yield from read_lines(blocks, input)
        else:
            parse = {
                "conll": conll.Parser().parse,
                "conllu": conllu.parse,
                "crfsuite": crfsuite.Parser().parse,
            }[input]
            for batch in paragraph_batches(blocks):
                yield [parse(paragraph) for paragraph in batch]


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
    # CoNLL-U: where each column goes. "upos", "xpos", or any other name for a MISC attribute.
    fields: Sequence[str] = ("upos",)
    # CoNLL in and out: the labels take the place of the input's last column.
    replace_last: bool = False
    # JSON Lines: the last column holds chunk tags, so list its spans too.
    chunks: bool = False

    def __post_init__(self) -> None:
        _check_choice(self.output, OUTPUTS)
        _check_choice(self.input, INPUTS)
        for field in self.fields:
            if not field.isidentifier():
                raise ValueError(f"a CoNLL-U field is upos, xpos or a plain name, not {field!r}")
        if self.output == "conllu" and len(set(self.fields)) < len(self.fields):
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
        if self.output == "conllu":
            write = conllu.rewrite if self.input == "conllu" else conllu.write
            return write(record, columns, self.fields)
        if self.input == "conll":
            return conll.rewrite(record, columns, replace_last=self.replace_last)
        return conll.write(record.words, columns)


def _check_choice(name: str, choices: Sequence[str]) -> None:
    if name not in choices:
        raise ValueError(f"unknown format {name!r}; choose from {', '.join(choices)}")
