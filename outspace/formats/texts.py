"""Check the character spans that a reader found in a text, and make labelled sentences of it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from outspace import limits
from outspace.formats.lines import too_long
from outspace.formats.reading import Located, Reading
from outspace.spans import CharacterSpan, trim, without_overlaps
from outspace.tokenization.alignment import align
from outspace.tokenization.rules import ENGLISH


def sentences(
    text: str, spans: Iterable[CharacterSpan], line: int, reading: Reading
) -> Iterator[Located]:
    """Tokenize a text as the reading's model does, or else so that every span fits."""
    source = text, checked_spans(text, spans, line, reading)
    segments = (reading.splitting or ENGLISH).segment(text)
    aligned = align(text, segments, source[1], "widen spans" if reading.splitting else "cut tokens")
    if len(aligned.starts) > len(segments.starts):
        reading.remark("some spans start or end inside a word")
    n_misfits = len(aligned.inexact + aligned.divided)
    reading.lose("took whole tokens for a span that misses their edges", line, n_misfits)
    for tokens in aligned.sentences:
        if len(tokens) > limits.MAX_SITES:
            raise too_long(line)
        yield Located(list(tokens), [line] * len(tokens), source)


def checked_spans(
    text: str, spans: Iterable[CharacterSpan], line: int, reading: Reading
) -> list[CharacterSpan]:
    """Return the spans trimmed and in order. Of two that overlap, the longer is kept."""
    trimmed = {trim(text, span) for span in spans}
    filled = [span for span in trimmed if span[0] < span[1]]
    kept = without_overlaps(filled)
    reading.lose("left out a span that holds no word", line, len(trimmed) - len(filled))
    reading.lose("left out the shorter of two spans that overlap", line, len(filled) - len(kept))
    return kept
