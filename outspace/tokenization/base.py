"""How a model cuts text into inputs and tokens."""

from __future__ import annotations

import re
import sys
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from outspace.formats.lines import Block, is_blank, numbered_lines
from outspace.formats.record import Record
from outspace.formats.sentences import sentence_batches
from outspace.options import Options
from outspace.tokenization.english.words import token_offsets, tokenize
from outspace.tokenization.segments import Segments, segment

# From a character that is not blank, to the last such before a blank line.
_PARAGRAPH = re.compile(r"\S(?:[^\S\r\n]*(?:(?:\r\n?|\n)[^\S\r\n]*)?\S+)*")


class Splitting(NamedTuple):
    tokenizer: str = "english"  # or "runs", "characters", or a pattern that matches a token
    sentences: bool = True  # else only a blank line ends an input

    @classmethod
    def of(cls, options: Options) -> Splitting:
        return cls(options.tokenizer or "english", options.split_sentences is not False)

    @classmethod
    def shared_by(cls, chained: Sequence[Options]) -> Splitting:
        """For models that label the same tokens. Those that were trained on tokens follow suit."""
        named = {cls.of(options) for options in chained if options.tokenizer}
        if len(named) > 1:
            raise ValueError("the models split text in different ways; annotate takes such models")
        return named.pop() if named else cls.of(chained[-1])

    def offsets(self, text: str) -> list[tuple[int, int]]:
        if self.tokenizer == "english":
            return token_offsets(text)
        return [match.span() for match in _pattern(self.tokenizer).finditer(text) if match[0]]

    def tokenize(self, text: str) -> list[str]:
        if self.tokenizer == "english":
            return tokenize(text)
        return [text[start:end] for start, end in self.offsets(text)]

    def segment(self, text: str) -> Segments:
        if self == ENGLISH:
            return segment(text)
        offsets, firsts = [], [0]
        for start, end in self._inputs(text):
            offsets += [(start + a, start + b) for a, b in self.offsets(text[start:end])]
            firsts.append(len(offsets))
        starts, ends = np.array(offsets, np.int64).reshape(-1, 2).T
        return Segments([text[a:b] for a, b in offsets], starts, ends, np.unique(firsts))

    def batches(self, blocks: Iterable[Block], input: str) -> Iterator[list[Record]]:
        """Of `lines` or running `text`, as `streams.read_batches` gives them."""
        batches: Iterable[list[Record]]
        if input == "lines":
            batches = ([Record(n, [], line) for n, line in block.numbered()] for block in blocks)
        else:
            batches = sentence_batches(blocks) if self.sentences else _paragraphs(blocks)
        for batch in batches:
            yield [Record(r.line, self.tokenize(r.text or ""), r.text, r.start) for r in batch]

    def _inputs(self, text: str) -> list[tuple[int, int]]:
        if not self.sentences:
            return [match.span() for match in _PARAGRAPH.finditer(text)]
        _, starts, ends, firsts = segment(text)
        return [(int(starts[a]), int(ends[b - 1])) for a, b in pairwise(firsts.tolist())]


ENGLISH = Splitting()


@cache
def _pattern(tokenizer: str) -> re.Pattern[str]:
    if tokenizer == "runs":
        # Python takes no accent or vowel sign for a letter.
        everything = map(chr, range(min(sys.maxunicode, 0x1FFFF)))
        marks = "".join(c for c in everything if unicodedata.category(c).startswith("M"))
        return re.compile(rf"[^\W\d_](?:[^\W\d_]|[{marks}])*|\d+|[^\s\ufeff]")
    return re.compile(r"[^\s\ufeff]" if tokenizer == "characters" else tokenizer)


def _paragraphs(blocks: Iterable[Block]) -> Iterator[list[Record]]:
    lines: list[str] = []
    first = start = offset = 0
    for number, line in numbered_lines(blocks):
        if not is_blank(line):
            first, start = (first, start) if lines else (number, offset)
            lines.append(line)
        elif lines:
            yield [Record(first, [], "\n".join(lines), start)]
            lines = []
        offset += len(line) + 1
    if lines:
        yield [Record(first, [], "\n".join(lines), start)]
