"""From one input's bytes to its output's bytes, with a chain of models."""

from __future__ import annotations

import io
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from outspace.components.chain import Chain, Columns, Known, MissingColumn, Tokens
from outspace.errors import FormatError
from outspace.formats import conll, conllu, slash
from outspace.formats.lines import Block, errors_in, open_binary, read_blocks
from outspace.formats.record import Record
from outspace.formats.streams import Writer, read_batches, read_lines, tokenize_block
from outspace.frontends.base import chain_of, kind_of, predictor_of
from outspace.support.threads import map_in_order
from outspace.tokenization.base import ENGLISH, Splitting

STDIN = Path("-")
CHAIN_HINT = "as in --model en-pos --model FILE"
Piece = Callable[[], bytes]  # works out a part of the output, on any thread


@dataclass(frozen=True)
class Job:
    """Everything that decides the output, the input aside. It pickles."""

    models: Sequence[Any]
    writer: Writer
    encoding: str = "utf-8"
    keep_labels: bool = False
    unknown: str = "_"
    confidence: bool = False
    nbest: int | None = None

    def __post_init__(self) -> None:
        input = self.writer.input
        for kind in map(kind_of, self.models):
            if kind == "grid":
                raise ValueError("this model labels images; use `outspace label`")
            if (kind == "sequence") != (input == "crfsuite"):
                raise ValueError("--input crfsuite goes with a model trained on attribute files")
        if not input.startswith("conll"):
            assert self._splitting
            try:
                chain_of(self.models).check_words_suffice()
            except MissingColumn as error:
                raise ValueError(f"{error}, {CHAIN_HINT}, or use --input conll") from None

    @property
    def format(self) -> str:
        return self.writer.output

    def output(self, path: Path, threads: int = 1) -> Iterator[bytes]:
        """Yield each part of the output as soon as its input has arrived."""
        with errors_in(name_of(path)):
            yield from map_in_order(lambda piece: piece(), self._pieces(path), threads, slow=True)

    def _pieces(self, path: Path) -> Iterator[Piece]:
        with open_input(path) as stream:
            if self._is_plain:
                for block in read_blocks(stream, self.encoding):
                    yield partial(self._tag_block, block)
            else:
                for records in self._batches(stream):
                    yield partial(self._tag_records, records)

    def _batches(self, stream: io.BufferedIOBase) -> Iterator[list[Record]]:
        if self._splitting == ENGLISH:
            return read_batches(stream, self.writer.input, self.encoding)
        return self._splitting.batches(read_blocks(stream, self.encoding), self.writer.input)

    @property
    def _splitting(self) -> Splitting:
        if self.writer.input not in ("lines", "text"):
            return ENGLISH
        return Splitting.shared_by([predictor_of(model).options for model in self.models])

    @property
    def _is_plain(self) -> bool:
        """Whether the core can go from text to text, with no Python object for a token."""
        return (
            self.writer.input in ("lines", "tokens")
            and self.writer.output == "slash"
            and len(self.models) == 1
            and self._splitting.tokenizer == ENGLISH.tokenizer
        )

    def _tag_block(self, block: Block) -> bytes:
        (model,) = self.models
        names = tuple(slash.escape_label(str(name)) for name in model.labels)
        text = tokenize_block(block).text if self.writer.input == "lines" else block.text
        try:
            return predictor_of(model).slashed(text, names).encode()
        except ValueError:  # Find its line.
            lines = read_lines([Block(block.line, text)], "tokens")
            return b"".join(map(self._tag_records, lines))

    def _tag_records(self, records: list[Record]) -> bytes:
        write = self._ranked if self.nbest else self._rated if self.confidence else self._labelled
        try:
            return "".join(write(chain_of(self.models), records)).encode()
        except FormatError:
            raise
        except ValueError as error:
            if len(records) == 1:
                hint = f", {CHAIN_HINT}" * isinstance(error, MissingColumn)
                raise FormatError(f"{error}{hint}", line=records[0].line) from None
            return b"".join(self._tag_records([record]) for record in records)  # Find its line.

    def sentences(self, stream: io.BufferedIOBase) -> Iterator[tuple[Record, Tokens]]:
        """The sentences that have words, each with what the last model is to read."""
        chain = chain_of(self.models)
        for batch in self._batches(stream):
            records = [record for record in batch if record.words]
            yield from zip(records, chain.last_inputs(*self._given(records))[0], strict=True)

    def _labelled(self, chain: Chain, records: list[Record]) -> Iterator[str]:
        return map(self._write, records, chain.labels(*self._given(records)))

    def _ranked(self, chain: Chain, records: list[Record]) -> Iterator[str]:
        sentences, known = self._given(records)
        inputs, earlier = chain.last_inputs(sentences, known)
        for at, record in enumerate(records):
            allowed = known[-1][at] if known else None
            found = chain.predictors[-1].nbest(inputs[at], self.nbest or 1, allowed)
            for rank, (labels, cost) in enumerate(found, 1):
                yield self._write(record, [*earlier[at], labels], rank=rank, cost=cost)

    def _rated(self, chain: Chain, records: list[Record]) -> Iterator[str]:
        sentences, known = self._given(records)
        inputs, earlier = chain.last_inputs(sentences, known)
        ratings = chain.predictors[-1].rated(inputs, known[-1] if known else None)
        for record, columns, rated in zip(records, earlier, ratings, strict=True):
            yield self._write(record, [*columns, rated.labels], confidences=rated.chosen)

    def _write(self, record: Record, columns: Columns, **extras: Any) -> str:
        return self.writer.write(record, [list(map(str, labels)) for labels in columns], **extras)

    def _given(self, records: list[Record]) -> tuple[list[Tokens], Known]:
        """The input's tokens, and the labels in it that each model must keep."""
        numbers = range(len(self.models) if self.keep_labels else 0)
        known = [[self._known(record, number) or None for record in records] for number in numbers]
        return list(map(self._tokens, records)), known

    def _tokens(self, record: Record) -> Tokens:
        if self.writer.input == "crfsuite":
            return record.attributes
        if not record.rows or all(model.n_columns == 1 for model in self.models):
            return record.words
        if self.writer.input == "conllu":
            tags = conllu.known_labels(record, "xpos")
            return record.words if None in tags else list(zip(record.words, tags, strict=True))
        end = -1 if self.keep_labels else None
        return [(word, *row[1:end]) for word, row in zip(record.words, record.rows, strict=True)]

    def _known(self, record: Record, number: int) -> dict[int, Any]:
        """The labels in the input that model `number` must keep."""
        labels: Sequence[str | None]
        if self.writer.input == "conllu":
            labels = conllu.known_labels(record, self.writer.fields[number])
        elif number < len(self.models) - 1:
            return {}
        else:
            labels = (
                conll.known_labels(record, self.unknown)
                if self.writer.input == "conll"
                else record.words
            )
        return {at: label for at, label in enumerate(labels) if label not in (None, self.unknown)}


def name_of(path: Path) -> str:
    return "standard input" if path == STDIN else str(path)


def open_input(path: Path) -> io.BufferedIOBase:
    # Not sys.stdin.buffer: Python aborts if a thread is still reading that when it exits.
    if path == STDIN:
        return open(0, "rb", closefd=False)
    return open_binary(path)
