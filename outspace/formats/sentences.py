"""The sentences of running text, as records."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise

from outspace.formats.record import Record
from outspace.tokenization.rules import segment
from outspace.tokenization.segments import Segments


def records_of(text: str, segments: Segments, line: int = 1, offset: int = 0) -> Iterator[Record]:
    """Yield a record for each sentence of a text that starts at this line and character."""
    words, starts, ends, firsts = segments
    counted = 0
    for first, after in pairwise(firsts.tolist()):
        start, end = starts.item(first), ends.item(after - 1)
        line, counted = line + text.count("\n", counted, start), start
        yield Record(line, words[first:after], text[start:end], offset + start)


def split_sentences(text: str) -> list[Record]:
    r"""Split and tokenize running text. Each record's `start` is an index into `text`.

    >>> [(each.start, each.text) for each in split_sentences("Dr. Lee left. Why\nnot?")]
    [(0, 'Dr. Lee left.'), (14, 'Why\nnot?')]
    """
    return list(records_of(text, segment(text)))
