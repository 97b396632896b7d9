"""The one path from a reader's marked texts to labelled sentences, which checks every offset."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import accumulate, chain

import numpy as np

from outspace import limits
from outspace.annotation.gold import GoldText, Stretch
from outspace.formats.lines import quote, too_long
from outspace.formats.reading import Located, Reading
from outspace.formats.standoff.offsets import in_code_points
from outspace.formats.standoff.records import Mark, MarkedText, checked
from outspace.spans import trim, without_overlaps
from outspace.tokenization.rules import ENGLISH
from outspace.tokenization.segments import Segments


def sentences(
    texts: Sequence[MarkedText], reading: Reading, are_code_points: bool = False
) -> Iterator[Located]:
    """Split a whole file's texts as the reading's model does, or else so that every span fits."""
    for each in texts:
        checked(each.text, each.place)
    marks, counting = in_code_points(texts, are_code_points)
    if counting:
        reading.remark(f"the offsets count {counting}")
    for marked, own in zip(texts, marks, strict=True):
        gold, line = gold_text(marked._replace(marks=own), reading), marked.place.line
        if reading.tokenizer:
            aligned = gold.aligned(gold.segments(reading.tokenizer), "widen spans")
        else:
            aligned = gold.aligned(marked.segments or ENGLISH.segment(marked.text), "cut tokens")
        if gold[1] and not aligned.sentences:
            raise marked.place.error(f"the tokenizer finds no word in {quote(marked.text)}")
        for sentence in gold.sentences(aligned):
            if len(sentence) > limits.MAX_SITES:
                raise too_long(line)
            yield Located(sentence, [line] * len(sentence), gold)


def gold_text(marked: MarkedText, reading: Reading) -> GoldText:
    """Trim and sort the spans of a text whose marks count code points."""
    text, place = marked.text, marked.place
    spans, unknown = set(), []
    for mark in _joined_fragments(marked, reading):
        start, end, label = trim(text, (mark.start, mark.end, mark.label or ""))
        if start >= end:
            reading.lose("left out a span that holds no word", place)
        elif mark.label in (None, reading.unknown):
            unknown.append((start, end))
        else:
            spans.add((start, end, label))
    n_hidden = len(spans) - len(without_overlaps(spans))
    reading.lose(
        "the shorter of two spans that overlap is scored, but not learned", place, n_hidden
    )
    gold = GoldText((text, sorted(spans)))
    gold.origin, gold.record = place.within(reading.path), place.record
    if not marked.is_complete or reading.unknown == "O":
        unknown = [(0, len(text))]
    if unknown:
        gold.unknown = _merged(unknown)
    if marked.cell_starts is not None:
        gold.cell_starts = marked.cell_starts
    if marked.is_pretokenized:
        gold.own_segments = marked.segments
    return gold


def segments_at(text: str, sentences: Sequence[Sequence[Stretch]]) -> Segments:
    """Return the tokens that lie at the given offsets, sentence by sentence."""
    offsets = list(chain.from_iterable(sentences))
    starts, ends = np.array(offsets, np.int64).reshape(-1, 2).T
    firsts = np.unique([0, *accumulate(map(len, sentences))])
    return Segments([text[start:end] for start, end in offsets], starts, ends, firsts)


def _joined_fragments(marked: MarkedText, reading: Reading) -> list[Mark]:
    """Join the fragments of a span where only whitespace parts them, as at the end of a line."""
    marks: list[Mark] = []
    for mark in marked.marks:
        follows = mark.continues and marks[-1].end <= mark.start
        if follows and not marked.text[marks[-1].end : mark.start].strip():
            marks[-1] = marks[-1]._replace(end=mark.end)
        else:
            reading.lose(
                "took a discontinuous span as one for each part", marked.place, mark.continues
            )
            marks.append(mark)
    return marks


def _merged(stretches: list[Stretch]) -> list[Stretch]:
    merged: list[Stretch] = []
    for start, end in sorted(stretches):
        if merged and start <= merged[-1][1]:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        else:
            merged.append((start, end))
    return merged
