"""The job of `outspace tag`: a column of labels from each model of a chain."""

from __future__ import annotations

import io
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from outspace.annotation.cells import has_cells
from outspace.annotation.document import Document
from outspace.cli import flags
from outspace.cli.job import CHAIN_HINT, Task, TextJob, name_of, open_input
from outspace.components.chain import Chain
from outspace.components.model import MissingColumn, Tokens
from outspace.errors import FormatError
from outspace.formats import conllu, jsonl, slash
from outspace.formats.lines import Block, errors_in, read_blocks
from outspace.formats.record import Record
from outspace.formats.streams import COLUMN_INPUTS, Batch, line_batch, read_batches
from outspace.formats.writers import Writer, spelt_columns
from outspace.frontends.base import FrontEnd, chain_of, predictor_of, spec_of
from outspace.prediction.columns import SPAN_ROLES
from outspace.tokenization.english.words import spaced
from outspace.tokenization.rules import ENGLISH, RuleTokenizer, shared_tokenizer


def load_models(names: Sequence[str], search: dict[str, Any], encoding: str) -> list[Any]:
    """Load a chain of single models. A pipeline has more columns than these commands write."""
    for name, model in zip(names, models := flags.load_chain(names, search, encoding), strict=True):
        if not isinstance(model, FrontEnd):
            raise ValueError(f"{name} is a {type(model).__name__.lower()}; use `outspace annotate`")
    return models


@dataclass(frozen=True)
class TagJob(TextJob):
    writer: Writer
    keep_labels: bool = False
    unknown: str = "_"
    confidence: bool = False
    nbest: int | None = None

    def __post_init__(self) -> None:
        for spec in map(spec_of, self.models):
            if not spec.structure.is_sequence:
                raise ValueError("this model labels images; use `outspace label`")
            if spec.is_text == (self.input == "crfsuite"):
                raise ValueError("--input crfsuite goes with a model trained on attribute files")
        if not self.input.startswith("conll"):
            assert self._tokenizer
            try:
                self._chain.check_words_suffice()
            except MissingColumn as error:
                raise ValueError(f"{error}, {CHAIN_HINT}, or use --input conll") from None

    @classmethod
    def for_reading(cls, models: Sequence[Any], input: str, encoding: str) -> TagJob:
        """Make a job for `sentences` alone."""
        return cls(models, input, "jsonl", encoding, Writer("jsonl", input))

    def tasks(self, paths: Sequence[Path]) -> Iterator[Task]:
        is_plain = self.input in ("lines", "tokens") and self._tokenizer.name == ENGLISH.name
        if not (is_plain and self.format == "slash" and len(self.models) == 1):
            yield from super().tasks(paths)
            return
        may_heed_cells = self.input == "lines" and predictor_of(self.models[0]).writes in SPAN_ROLES
        for path in paths:
            with open_input(path) as stream, errors_in(name := name_of(path)):
                for block in read_blocks(stream, self.encoding):
                    if may_heed_cells and has_cells(block.text):
                        yield partial(self._write_naming, line_batch(block, ENGLISH), name)
                    else:
                        yield partial(self._slashed, block, name)

    def batches(self, stream: io.BufferedIOBase) -> Iterator[Batch]:
        return read_batches(stream, self.input, self.encoding, tokenizer=self._tokenizer)

    def write(self, batch: Batch) -> bytes:
        try:
            document = self._given(batch)
            if self.nbest or self.confidence:
                return "".join(self._with_scores(document, batch.records)).encode()
            self._chain.apply(document)
        except FormatError:
            raise
        except ValueError as error:
            if len(records := batch.records) == 1:
                hint = f", {CHAIN_HINT}" * isinstance(error, MissingColumn)
                raise FormatError(f"{error}{hint}", line=records[0].line) from None
            for record in records:  # Find its line.
                self.write(Batch(Document.of_tokens([record.words]), [record]))
            raise
        return self.writer.write(batch).encode()

    def sentences(self, stream: io.BufferedIOBase) -> Iterator[tuple[Record, Tokens]]:
        """Yield the sentences that have words, each with what the last model is to read."""
        for batch in self.batches(stream):
            inputs = self._chain.last_inputs(self._given(batch))
            yield from (pair for pair in zip(batch.records, inputs, strict=True) if pair[0].words)

    @property
    def _chain(self) -> Chain:
        return chain_of(self.models)

    @cached_property
    def _tokenizer(self) -> RuleTokenizer:
        if self.input not in ("lines", "text"):
            return ENGLISH
        return shared_tokenizer([predictor_of(model).options for model in self.models])

    def _slashed(self, block: Block, name: str) -> bytes:
        """Let the core go from text to word/TAG, with no Python object for a token."""
        (model,) = self.models
        text = (
            "\n".join(map(spaced, block.text.split("\n"))) if self.input == "lines" else block.text
        )
        with errors_in(name):
            labels = tuple(slash.escape_label(str(label)) for label in model.labels)
            try:
                return predictor_of(model).slashed(text, labels).encode()
            except ValueError:  # Find its line.
                return self.write(line_batch(Block(block.line, text), None))

    def _with_scores(self, document: Document, records: list[Record]) -> Iterator[str]:
        """Write JSON Lines with the last model's confidences, or with its n best outputs."""
        last, n = self._chain.up_to_last(document), self.nbest
        found: Iterable[list[tuple[list[Any], dict[str, Any]]]]
        if n:
            ranked = (enumerate(each, 1) for each in last.nbest(document, n))
            found = ([(x, {"rank": k, "cost": cost}) for k, (x, cost) in each] for each in ranked)
        else:
            found = ([(labels, {"confidences": p})] for labels, p in last.rated(document))
        found = list(found)  # The model finds the cells as it runs.
        cells, spelt = jsonl.cells_by_sentence(document), spelt_columns(document)
        for record, outputs, starts, *earlier in zip(records, found, cells, *spelt, strict=True):
            for labels, scores in (
                outputs if record.words or self.input not in COLUMN_INPUTS else ()
            ):
                columns = [*earlier, list(map(str, labels))]
                yield jsonl.write(record, columns, self.writer.chunks, starts, **scores)

    def _given(self, batch: Batch) -> Document:
        """Return the document, with the input's further columns and the labels to keep."""
        document = batch.document
        if self.input in COLUMN_INPUTS:
            document.inputs = list(map(self._tokens, batch.records))
        for number, column in enumerate(self._chain.columns if self.keep_labels else ()):
            document.allowed[column] = [self._known(each, number) or None for each in batch.records]
        return document

    def _tokens(self, record: Record) -> Tokens:
        if self.input == "crfsuite":
            return record.attributes
        if not record.rows or all(model.n_columns == 1 for model in self.models):
            return record.words
        if self.input == "conllu":
            tags = conllu.known_labels(record, "xpos")
            return record.words if None in tags else list(zip(record.words, tags, strict=True))
        end = -1 if self.keep_labels else None
        return [(word, *row[1:end]) for word, row in zip(record.words, record.rows, strict=True)]

    def _known(self, record: Record, number: int) -> dict[int, Any]:
        """Return the labels in the input that model `number` must keep."""
        from outspace.formats import conll

        labels: Sequence[str | None]
        if self.input == "conllu":
            labels = conllu.known_labels(record, self.writer.fields[number])
        elif number < len(self.models) - 1:
            return {}
        else:
            labels = (
                conll.known_labels(record, self.unknown) if self.input == "conll" else record.words
            )
        return {at: label for at, label in enumerate(labels) if label not in (None, self.unknown)}
