"""Spans of characters to labels of tokens."""

from __future__ import annotations

from bisect import bisect_left, bisect_right, insort
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from outspace import limits
from outspace.errors import FormatError
from outspace.formats.lines import quote, too_long
from outspace.formats.reading import CharacterSpan, Located, Reading
from outspace.formats.record import locate
from outspace.formats.sentences import split_sentences
from outspace.spans import Scheme, encode

Offsets = list[tuple[int, int]]


def tidied(
    text: str, spans: Iterable[CharacterSpan], line: int, reading: Reading
) -> list[CharacterSpan]:
    """The spans in order, without whitespace at their ends. Of two that overlap, the longer."""
    trimmed = set()
    for start, end, label in spans:
        if not 0 <= start <= end <= len(text):
            reason = f"the span {start} to {end} does not fit {quote(text)}, of length {len(text)}"
            raise FormatError(f"{reason}; offsets count characters from 0", line=line)
        piece = text[start:end]
        if piece.strip():
            trimmed.add((end - len(piece.lstrip()), start + len(piece.rstrip()), label))
        else:
            reading.lose("left out a span that holds no word", line)
    kept: list[CharacterSpan] = []
    for span in sorted(trimmed, key=lambda span: (span[0] - span[1], span)):
        at = bisect_left(kept, span)
        if any(
            other[0] < span[1] and span[0] < other[1] for other in kept[max(at - 1, 0) : at + 1]
        ):
            reading.lose("left out the shorter of two spans that overlap", line)
        else:
            insort(kept, span)
    return kept


def labelled(
    text: str, offsets: Offsets, spans: Sequence[CharacterSpan], line: int, reading: Reading
) -> tuple[Offsets, list[str]]:
    """Cut tokens at the ends of `tidied` spans, and label the pieces in IOB2."""
    edges = sorted({edge for span in spans for edge in span[:2]})
    pieces: Offsets = []
    for start, end in offsets:
        inside = edges[bisect_right(edges, start) : bisect_left(edges, end)]
        if inside:
            reading.remark("some spans start or end inside a word")
        pieces += pairwise([start, *inside, end])
    starts = [start for start, _ in pieces]
    chunks = []
    for start, end, label in spans:
        first, after = bisect_left(starts, start), bisect_left(starts, end)
        if first < after:
            chunks.append((first, after, label))
        else:
            reading.lose("left out a span that holds no word", line)
    return pieces, encode(chunks, len(pieces), Scheme())


def sentences(
    text: str, spans: Iterable[CharacterSpan], line: int, reading: Reading
) -> Iterator[Located]:
    """Tokenize a text, and split it into sentences wherever no span is in the way."""
    source = text, tidied(text, spans, line, reading)
    offsets: Offsets = []
    openings: set[int] = set()
    for record in split_sentences(text):
        base = record.start or 0
        found = [(base + a, base + b) for a, b in locate(record.words, record.text or "")]
        openings.update(start for start, _ in found[:1])
        offsets += found
    pieces, labels = labelled(text, offsets, source[1], line, reading)
    tokens = [(text[start:end], label) for (start, end), label in zip(pieces, labels, strict=True)]
    firsts = [
        at for at, (start, _) in enumerate(pieces) if start in openings and labels[at][0] != "I"
    ]
    for first, after in pairwise([*firsts, len(tokens)]):
        if after - first > limits.MAX_SITES:
            raise too_long(line)
        yield Located(list(tokens[first:after]), [line] * (after - first), source)
