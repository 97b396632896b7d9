"""Convert spans of characters to chunk tags on tokens."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import pairwise
from typing import Literal, NamedTuple

from outspace.spans import CharacterSpan, Scheme, encode
from outspace.tokenization.segments import Segments

Policy = Literal["cut tokens", "widen spans"]


class Alignment(NamedTuple):
    """Labelled sentences, and the spans that their labels do not give exactly."""

    sentences: list[list[tuple[str, str]]]  # (word, chunk tag)
    starts: list[int]  # [T] where each token starts in the text
    inexact: list[CharacterSpan]  # widened to whole tokens, or left with none
    divided: list[CharacterSpan]  # by the end of a sentence


def align(
    text: str,
    segments: Segments,
    spans: Sequence[CharacterSpan],
    policy: Policy,
    scheme: Scheme | None = None,
) -> Alignment:
    """Label the tokens of `text` with `spans`, which must be in order and not overlap.

    "cut tokens" cuts a token where a span starts or ends inside it, and joins sentences that a
    span crosses. "widen spans" keeps the tokens and sentences: a span takes each token that it
    touches, unless an earlier span has it, and gives a chunk in each of its sentences.
    """
    starts, ends = segments.starts.tolist(), segments.ends.tolist()
    firsts = segments.sentence_starts.tolist()
    if policy == "cut tokens":
        edges = sorted({edge for span in spans for edge in span[:2]})
        inner = [e for e in edges if bisect_left(starts, e) > bisect_right(ends, e)]
        firsts = [at + bisect_left(inner, starts[at]) for at in firsts[:-1]]
        starts, ends = sorted(starts + inner), sorted(ends + inner)
        firsts.append(len(starts))

    chunks, inexact, divided = [], [], []
    joined: set[int] = set()
    after = 0
    for span in spans:
        first = max(after, bisect_right(ends, span[0]))
        after = max(first, bisect_left(starts, span[1]))
        breaks = firsts[bisect_right(firsts, first) : bisect_left(firsts, after)]
        if policy == "cut tokens":
            joined.update(breaks)
            breaks = []
        if breaks:
            divided.append(span)
        elif first == after or (starts[first], ends[after - 1]) != span[:2]:
            inexact.append(span)
        chunks += [(a, b, span[2]) for a, b in pairwise([first, *breaks, after]) if a < b]

    labels = encode(chunks, len(starts), scheme or Scheme())
    tokens = [(text[a:b], label) for a, b, label in zip(starts, ends, labels, strict=True)]
    sentences = [tokens[a:b] for a, b in pairwise(at for at in firsts if at not in joined)]
    return Alignment(sentences, starts, inexact, divided)
