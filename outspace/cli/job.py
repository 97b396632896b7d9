"""From one input's bytes to its output's bytes, with a chain of models."""

from __future__ import annotations

import io
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from outspace._core.searching import TextDecoder
from outspace.errors import FormatError
from outspace.formats import conll, conllu, slash
from outspace.formats.lines import Block, errors_in, open_binary, read_blocks, too_long
from outspace.formats.record import Record
from outspace.formats.streams import Writer, read_batches, tokenize_block
from outspace.frontends.text import TextFrontEnd

STDIN = Path("-")
Columns = list[list[str]]  # of one sentence: the labels from each model so far
Piece = Callable[[], bytes]  # works out a part of the output, on any thread


class Sentence(NamedTuple):
    """A record as one model of the chain meets it."""

    record: Record
    earlier: Columns
    tokens: Sequence[Any]
    allowed: dict[int, str] | None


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
        for earlier, model in enumerate(self.models):
            if model._kind == "grid":
                raise ValueError("this model labels images; use `outspace label`")
            if (model._kind == "sequence") != (input == "crfsuite"):
                raise ValueError("--input crfsuite goes with a model trained on attribute files")
            if not input.startswith("conll") and _n_columns(model) > 1 + earlier:
                raise ValueError(
                    f"model {earlier + 1} reads {model.n_columns} columns; chain it after a "
                    "tagger, as in --model en-pos --model en-chunk, or use --input conll"
                )

    def output(self, path: Path, threads: int = 1) -> Iterator[bytes]:
        """Yield each part of the output as soon as its input has arrived."""
        with errors_in(name_of(path)):
            pieces = self._pieces(path)
            yield from (piece() for piece in pieces) if threads == 1 else _ahead(pieces, threads)

    def _pieces(self, path: Path) -> Iterator[Piece]:
        with open_input(path) as stream:
            if self._is_plain:
                for block in read_blocks(stream, self.encoding):
                    yield partial(self._tag_block, block)
            else:
                for records in read_batches(stream, self.writer.input, self.encoding):
                    yield partial(self._tag_records, records)

    @property
    def _is_plain(self) -> bool:
        """Whether the core can go from text to text, with no Python object for a token."""
        return (
            self.writer.input in ("lines", "tokens")
            and self.writer.output == "slash"
            and len(self.models) == 1
            and self.models[0]._pool is not None
        )

    def _tag_block(self, block: Block) -> bytes:
        pool = self.models[0]._pool
        names = tuple(slash.escape_label(str(name)) for name in pool.names)
        text = tokenize_block(block).text if self.writer.input == "lines" else block.text
        try:
            tagged: str = pool.run(TextDecoder.tag_lines, text, names)
        except ValueError:
            raise too_long(block.line) from None  # Only a block's first line can be that long.
        return tagged.encode()

    def _tag_records(self, records: list[Record]) -> bytes:
        write = self._ranked if self.nbest else self._rated if self.confidence else self._labelled
        try:
            return "".join(write(self._prepared(records))).encode()
        except FormatError:
            raise
        except ValueError as error:
            if len(records) == 1:
                raise FormatError(str(error), line=records[0].line) from None
            return b"".join(self._tag_records([record]) for record in records)  # Find its line.

    def sentences(self, stream: io.BufferedIOBase) -> Iterator[Sentence]:
        """The sentences that have words, each ready for the last model."""
        for records in read_batches(stream, self.writer.input, self.encoding):
            yield from self._prepared([record for record in records if record.words])

    def _prepared(self, records: list[Record]) -> list[Sentence]:
        """Run every model but the last."""
        sentences = [self._sentence(record, []) for record in records]
        for model in self.models[:-1]:
            sentences = [
                self._sentence(each.record, [*each.earlier, labels])
                for each, labels in zip(sentences, _labels(model, sentences), strict=True)
            ]
        return sentences

    def _sentence(self, record: Record, earlier: Columns) -> Sentence:
        allowed = self._known(record, len(earlier)) if self.keep_labels else None
        return Sentence(record, earlier, self._tokens(record, earlier), allowed)

    def _labelled(self, sentences: list[Sentence]) -> Iterator[str]:
        for each, labels in zip(sentences, _labels(self.models[-1], sentences), strict=True):
            yield self._write(each, labels)

    def _ranked(self, sentences: list[Sentence]) -> Iterator[str]:
        for each in sentences:
            found = self.models[-1]._predictor.nbest(each.tokens, self.nbest, each.allowed)
            for rank, (labels, cost) in enumerate(found, 1):
                yield self._write(each, _spelt(labels), rank=rank, cost=cost)

    def _rated(self, sentences: list[Sentence]) -> Iterator[str]:
        inputs, allowed = [each.tokens for each in sentences], [each.allowed for each in sentences]
        ratings = self.models[-1]._predictor.rated(inputs, allowed)
        for each, rated in zip(sentences, ratings, strict=True):
            yield self._write(each, _spelt(rated.labels), confidences=rated.chosen)

    def _write(self, sentence: Sentence, labels: list[str], **extras: Any) -> str:
        return self.writer.write(sentence.record, [*sentence.earlier, labels], **extras)

    def _tokens(self, record: Record, earlier: Columns) -> Sequence[Any]:
        """The next model reads the word and the earlier labels, and if those are too few, some of
        the input's own columns between them."""
        model = self.models[len(earlier)]
        if self.writer.input == "crfsuite":
            return record.attributes
        if _n_columns(model) == 1 or not record.words:
            return record.words
        wanting = max(model.n_columns - 1 - len(earlier), 0)
        own = self._own_columns(record)[:wanting] if wanting else []
        if len(own) < wanting:
            raise FormatError(
                f"the model reads {model.n_columns} columns, but gets {1 + len(own + earlier)}; "
                "chain it after a tagger, as in --model en-pos --model en-chunk",
                line=record.line,
            )
        return list(zip(record.words, *own, *earlier, strict=True))

    def _own_columns(self, record: Record) -> list[Any]:
        if self.writer.input == "conllu":
            tags = conllu.known_labels(record, "xpos")
            return [] if None in tags else [tags]
        return list(zip(*record.rows, strict=True))[1 : -1 if self.keep_labels else None]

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


def _n_columns(model: Any) -> int:
    return getattr(model, "n_columns", None) or 1


def _labels(model: Any, sentences: list[Sentence]) -> Iterable[list[str]]:
    inputs, known = [each.tokens for each in sentences], [each.allowed for each in sentences]
    allowed = known if any(known) else None
    if isinstance(model, TextFrontEnd):
        tagged = model.tag_sents(inputs, allowed=allowed)
        return ([str(token[-1]) for token in sentence] for sentence in tagged)
    return map(_spelt, model.predict(inputs, allowed=allowed))


def _spelt(labels: Iterable[Any]) -> list[str]:
    return list(map(str, labels))


def _ahead(pieces: Iterator[Piece], threads: int) -> Iterator[bytes]:
    """Work on a few pieces at once. A thread of its own reads, so no answer waits for input."""
    from concurrent.futures import Future, ThreadPoolExecutor
    from queue import Queue
    from threading import Thread

    executor = ThreadPoolExecutor(threads)
    results: Queue[Future[bytes] | Exception | None] = Queue(2 * threads)

    def read() -> None:
        try:
            for piece in pieces:
                results.put(executor.submit(piece))
            results.put(None)
        except Exception as error:
            results.put(error)

    Thread(target=read, daemon=True).start()
    try:
        for result in iter(results.get, None):
            if isinstance(result, Exception):
                raise result
            yield result.result()
    finally:
        executor.shutdown(wait=False, cancel_futures=True)
