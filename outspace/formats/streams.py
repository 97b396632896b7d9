"""Read the input of the labelling commands, in batches of sentences, as it arrives."""

from __future__ import annotations

import io
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from outspace import limits
from outspace.annotation.cells import indent_after
from outspace.annotation.document import Document
from outspace.formats import conllu, lines
from outspace.formats.conllu_rows import parse_rows, written_tokens
from outspace.formats.lines import Block
from outspace.formats.record import Record
from outspace.formats.sentences import records_of
from outspace.tokenization.base import Passage, Tokenizer, with_line_feeds
from outspace.tokenization.rules import ENGLISH
from outspace.tokenization.segments import Segments

COLUMN_INPUTS = ("conll", "conllu", "crfsuite")
INPUTS = ("lines", "tokens", "text", *COLUMN_INPUTS)
DOCUMENT_INPUTS = ("text", "lines", "tokens", "conllu")


@dataclass
class Batch:
    """Some sentences of an input, as a Document to be filled and as the records they came from."""

    document: Document
    _records: Iterable[Record]
    offset: int = 0  # characters before it in its file
    following: str = ""  # the character after it, if any
    n_before: int = 0  # sentences with words before it
    n_words_before: int = 0  # in its file
    file: str | None = None  # if the output is of several

    @cached_property
    def records(self) -> list[Record]:
        """One for each sentence of the document."""
        return list(self._records)


def read_batches(
    stream: io.BufferedIOBase, input: str, encoding: str = "utf-8", tokenizer: Tokenizer = ENGLISH
) -> Iterator[Batch]:
    """Yield the sentences that are available now.

    Write and flush each batch before asking for the next, which may wait for more input.
    """
    blocks = lines.read_blocks(stream, encoding)
    if input == "text":
        yield from text_batches(_translated(lines.read_verbatim(stream, encoding)), tokenizer)
    elif input in ("lines", "tokens"):
        yield from (line_batch(x, tokenizer if input == "lines" else None) for x in blocks)
    else:
        from outspace.formats import conll, crfsuite  # They would slow the start of the others.

        parsers = {"conll": conll.Parser(), "conllu": conllu, "crfsuite": crfsuite.Parser()}
        is_last = conll.ends_sentence if input == "conll" else lines.is_blank
        for paragraphs in lines.paragraph_batches(blocks, is_last):
            records = list(map(parsers[input].parse, paragraphs))  # type: ignore[attr-defined]
            yield Batch(Document.of_tokens([record.words for record in records]), records)


def read_documents(
    stream: io.BufferedIOBase,
    input: str,
    encoding: str,
    tokenizer: Tokenizer,
    passages: Callable[[Iterable[str]], Iterable[Passage]],
) -> Iterator[Batch]:
    """Yield documents whose offsets count the input's own characters. No sentence is empty.

    `passages` cuts running text, and `tokenizer` lines. The text of CoNLL-U is its sentences as
    their forms spell them, each on a line.
    """
    parts = lines.read_verbatim(stream, encoding)
    if input == "text":
        yield from _passage_batches(passages(text for _, text in parts))
        return
    batches: Iterable[Batch]
    if input == "conllu":
        batches = map(_treebank_batch, lines.paragraph_batches(lines.read_blocks(stream, encoding)))
    else:
        split = tokenizer if input == "lines" else None
        batches = (_verbatim_batch(line, text, split) for line, text in lines.whole_lines(parts))
    offset = 0
    for batch in batches:
        batch.offset, offset = offset, offset + len(batch.document.text)
        yield batch


def text_batches(parts: Iterable[str], tokenizer: Tokenizer) -> Iterator[Batch]:
    """Split running text, whose parts may end anywhere."""
    return _passage_batches(tokenizer.passages(parts))


def _passage_batches(passages: Iterable[Passage]) -> Iterator[Batch]:
    line, offset, indent = 1, 0, 0
    for text, segments, following in passages:
        records = records_of(text, segments, line, offset)
        yield Batch(Document(text, segments, indent), records, offset, following)
        line, offset = line + text.count("\n"), offset + len(text)
        indent = indent_after(text, indent)


def line_batch(block: Block, tokenizer: Tokenizer | None) -> Batch:
    """Take each line for a sentence. With no tokenizer, its words lie between blanks."""
    if tokenizer:
        segments = tokenizer.split_lines(block.text)
    else:
        segments = Segments.of([lines.split_on_blanks(x) for _, x in block.numbered()], block.text)
    if segments.sentence_starts[1] > limits.MAX_SITES:  # Only the first line can outgrow a read.
        raise lines.too_long(block.line)
    document = Document(block.text, segments)
    document.has_layout = tokenizer is not None
    pairs = zip(block.numbered(), document.by_sentence(segments.words), strict=True)
    return Batch(document, (Record(number, words, line) for (number, line), words in pairs))


def _verbatim_batch(line: int, text: str, tokenizer: Tokenizer | None) -> Batch:
    plain = line_batch(Block(line, with_line_feeds(text)), tokenizer).document
    document = Document(text, plain.segments.compact())
    document.has_layout = plain.has_layout
    return Batch(document, ())


def _treebank_batch(paragraphs: list[lines.Paragraph]) -> Batch:
    records = list(map(conllu.parse, paragraphs))
    text, offsets, firsts = io.StringIO(), list[tuple[int, int]](), [0]
    for paragraph in paragraphs:
        tokens = written_tokens(parse_rows(paragraph), paragraph.line)
        for token in tokens:
            start = text.tell()
            offsets += [(start, start + len(token.form))] * (token.stop - token.first)
            text.write(token.form + ("\n" if token is tokens[-1] else " " * token.space_after))
        firsts += [len(offsets)] * bool(tokens)
    words = [word for record in records for word in record.words]
    starts, ends = np.array(offsets, np.int64).reshape(-1, 2).T
    document = Document(text.getvalue(), Segments(words, starts, ends, np.array(firsts, np.int64)))
    document.has_layout = False
    return Batch(document, records)


def _translated(parts: Iterable[tuple[int, str]]) -> Iterator[str]:
    """End lines in LF, and drop the byte order marks that joined files have at their starts."""
    last = "\n"
    for _, part in parts:
        text = last + part.replace("\r\n", "\n").replace("\r", "\n")
        text = re.sub("\n\ufeff+", "\n", text)
        last = text[-1]
        yield text[1:]
