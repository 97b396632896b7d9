"""Read the input of the labelling commands, in batches of sentences, as it arrives."""

from __future__ import annotations

import io
import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from outspace import limits
from outspace.annotation.document import Document
from outspace.formats import conll, conllu, crfsuite, lines
from outspace.formats.lines import Block
from outspace.formats.record import Record
from outspace.formats.sentences import records_of
from outspace.tokenization.base import Tokenizer
from outspace.tokenization.english.words import spaced
from outspace.tokenization.rules import ENGLISH
from outspace.tokenization.segments import Segments

COLUMN_INPUTS = ("conll", "conllu", "crfsuite")
INPUTS = ("lines", "tokens", "text", *COLUMN_INPUTS)


@dataclass
class Batch:
    """Some sentences of an input, as a Document to be filled and as the records they came from."""

    document: Document
    _records: Iterable[Record]
    offset: int = 0  # characters before it in its file
    following: str = ""  # the character after it, if any
    n_before: int = 0  # sentences with words before it
    file: str | None = None  # if the output is of several

    @cached_property
    def records(self) -> list[Record]:
        """One for each sentence of the document."""
        return list(self._records)


def read_batches(
    stream: io.BufferedIOBase,
    input: str,
    encoding: str = "utf-8",
    path: str | os.PathLike[str] | None = None,
    tokenizer: Tokenizer = ENGLISH,
) -> Iterator[Batch]:
    """Yield the sentences that are available now. `path` names the stream in errors.

    Write and flush each batch before asking for the next, which may wait for more input.
    """
    blocks = lines.read_blocks(stream, encoding)
    with lines.errors_in(path):
        if input == "text":
            yield from text_batches((block.text for block in blocks), tokenizer)
        elif input in ("lines", "tokens"):
            yield from (line_batch(x, tokenizer if input == "lines" else None) for x in blocks)
        else:
            parsers = {"conll": conll.Parser(), "conllu": conllu, "crfsuite": crfsuite.Parser()}
            is_last = conll.ends_sentence if input == "conll" else lines.is_blank
            for paragraphs in lines.paragraph_batches(blocks, is_last):
                records = list(map(parsers[input].parse, paragraphs))  # type: ignore[attr-defined]
                yield Batch(Document.of_tokens([record.words for record in records]), records)


def text_batches(
    parts: Iterable[str], tokenizer: Tokenizer, whole_paragraphs: bool = False
) -> Iterator[Batch]:
    """Split running text, whose parts may end anywhere."""
    line, offset = 1, 0
    for text, segments, following in tokenizer.passages(parts, whole_paragraphs):
        yield Batch(
            Document(text, segments), records_of(text, segments, line, offset), offset, following
        )
        line, offset = line + text.count("\n"), offset + len(text)


def line_batch(block: Block, tokenizer: Tokenizer | None) -> Batch:
    """Take each line for a sentence. With no tokenizer, its words lie between blanks."""
    if tokenizer:
        segments = tokenizer.split_lines(block.text)
    else:
        segments = Segments.of([lines.split_on_blanks(x) for _, x in block.numbered()], block.text)
    if segments.sentence_starts[1] > limits.MAX_SITES:  # Only the first line can outgrow a read.
        raise lines.too_long(block.line)
    document = Document(block.text, segments)
    pairs = zip(block.numbered(), document.by_sentence(segments.words), strict=True)
    return Batch(document, (Record(number, words, line) for (number, line), words in pairs))


def tokenize_block(block: Block) -> Block:
    """Turn a block of English `lines` input into `tokens` input."""
    return Block(block.line, "\n".join(map(spaced, block.text.split("\n"))))
