"""Texts with gold character spans, and labelled sentences that remember the text they came from.

Tags on tokens cannot hold a span that ends inside a word, or one nested in another. So training
and scoring go back from such sentences to their texts.
"""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from outspace import metrics
from outspace.annotation.cells import BARS, cell_starts
from outspace.spans import CharacterSpan, Scheme, Span, decode, without_overlaps
from outspace.tokenization.alignment import Alignment, Policy, align
from outspace.tokenization.rules import RuleTokenizer
from outspace.tokenization.segments import Segments

Stretch = tuple[int, int]


class GoldText(tuple[str, list[CharacterSpan]]):
    """A (text, spans) pair. The spans are in order, have no space at an end, and may overlap."""

    origin = ""  # for messages: its file and line, or its number
    record: int | None = None  # its number in a list of JSON
    unknown: Sequence[Stretch] = ()  # where nobody looked for spans; in order and apart
    # If it is one sentence of a longer text: the offsets at which its later cells start.
    cell_starts: Sequence[int] | None = None
    own_segments: Segments | None = None  # if the tokens were given, not found in the text

    def segments(self, tokenizer: RuleTokenizer) -> Segments:
        """Split the text into the inputs that a model of spans with this tokenizer would get."""
        if self.own_segments:
            return self.own_segments
        if self.cell_starts is None:
            segments = tokenizer.segment(self[0])
            cells = cell_starts(self[0], segments) if tokenizer.sentences else []
        else:
            segments = tokenizer.split(self[0], sentences=False)
            cells = segments.starts.searchsorted(self.cell_starts).tolist()
        if not (cells and tokenizer.sentences):
            return segments
        return segments._replace(sentence_starts=np.union1d(segments.sentence_starts, cells))

    def aligned(
        self, segments: Segments, policy: Policy, scheme: Scheme | None = None
    ) -> Alignment:
        """Tag the tokens. Of spans that overlap, the longest is taken."""
        return align(self[0], segments, without_overlaps(self[1]), policy, scheme)

    def sentences(self, aligned: Alignment) -> list[TextSentence]:
        """Return the sentences of an alignment, whose stretches of the text add up to all of it."""
        sentences, first = [], 0
        for tokens in aligned.sentences:
            after = first + len(tokens)
            starts = aligned.starts[first:after]
            end = aligned.starts[after] if after < len(aligned.starts) else len(self[0])
            sentence = TextSentence(map(self._masked, tokens, starts) if self.unknown else tokens)
            sentence.source, sentence.starts, sentence.as_made = self, starts, tuple(sentence)
            sentence.stretch = starts[0] if first else 0, end
            sentences.append(sentence)
            first = after
        return sentences

    def part(self, start: int, end: int) -> GoldText:
        """Return a stretch of the text, with the spans that start in it."""
        if (start, end) == (0, len(self[0])):
            return self
        spans = [(a - start, b - start, label) for a, b, label in self.spans_from(start, end)]
        part = GoldText((self[0][start:end], spans))
        vars(part).update(vars(self))
        if self.cell_starts is not None:
            part.cell_starts = [at - start for at in self.cell_starts if start < at < end]
        near = self.unknown[max(bisect_left(self.unknown, (start,)) - 1, 0) :]
        part.unknown = [(a - start, b - start) for a, b in near[: bisect_left(near, (end,))]]
        return part

    def spans_from(self, start: int, end: int) -> list[CharacterSpan]:
        return self[1][bisect_left(self[1], (start,)) : bisect_left(self[1], (end,))]

    def touches_unknown(self, start: int, end: int) -> bool:
        at = bisect_left(self.unknown, (end,))
        return at > 0 and self.unknown[at - 1][1] > start

    def _masked(self, token: tuple[str, str], start: int) -> tuple[str, str | None]:
        word, label = token
        is_unknown = label in ("O", "o") and self.touches_unknown(start, start + len(word))
        return word, None if is_unknown else label


class TextSentence(list[tuple[Any, ...]]):
    """A list of (word, tag) that `GoldText.sentences` made."""

    __slots__ = ("as_made", "source", "starts", "stretch")
    source: GoldText
    stretch: Stretch  # of the source
    starts: list[int]  # [T] in the source
    as_made: tuple[tuple[Any, ...], ...]  # to notice if the user has changed the list

    def characters_of(self, chunk: Span) -> Span:
        last = chunk.end - 1
        return Span(self.starts[chunk.start], self.starts[last] + len(self[last][0]), chunk.label)

    def tokens_of(self, span: Span) -> Span:
        """Return the tokens that a span of characters touches, and at least one."""
        first = max(bisect_right(self.starts, span.start) - 1, 0)
        return Span(first, max(bisect_left(self.starts, span.end), first + 1), span.label)


def with_texts(sentences: Iterable[Any]) -> Iterator[Any]:
    """Replace each run of unchanged sentences from one text by that text, or that part of it."""
    source, start, end = None, 0, 0
    for sentence in sentences:
        is_intact = isinstance(sentence, TextSentence) and tuple(sentence) == sentence.as_made
        if is_intact and sentence.source is source and sentence.stretch[0] == end:
            end = sentence.stretch[1]
            continue
        if source is not None:
            yield source.part(start, end)
        if is_intact:
            source, (start, end) = sentence.source, sentence.stretch
        else:
            source = None
            yield sentence
    if source is not None:
        yield source.part(start, end)


def compared(
    sentence: Any, gold: Sequence[str | None], predicted: Sequence[str]
) -> tuple[set[Span], set[Span]]:
    """Return a sentence's gold and predicted spans: in characters if it has a text, else in tokens.

    A prediction in an unknown stretch does not count, unless a gold span shows it to be wrong.
    """
    if not isinstance(sentence, TextSentence) or tuple(sentence) != sentence.as_made:
        return metrics.scorable_chunks(gold, predicted)
    source = sentence.source
    true = {Span(*span) for span in source.spans_from(*sentence.stretch)}
    if len(sentence) == 1 and sentence[0][0] in BARS:  # A table's bar is never labelled.
        return true, set()
    return true, {
        span
        for span in map(sentence.characters_of, decode(predicted))
        if not source.touches_unknown(span.start, span.end)
        or any(other.start < span.end and span.start < other.end for other in true)
    }
