"""Texts with character spans, turned into labelled tokens."""

from __future__ import annotations

import numbers
import warnings
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from outspace import spans
from outspace.errors import blaming
from outspace.options import TOKENIZERS, Options
from outspace.spans import Span
from outspace.tokenization.base import Splitting

_TOLERATED = 0.01  # of the spans may miss the tokens' edges, rather than force a finer splitting
_PROSE = 0.5  # Where spans cover more of the text than this, it is a record such as a citation.
_MOST_LISTED = 5


class Example(NamedTuple):
    text: str
    spans: list[Span]  # of characters, in order, without blanks at their ends


class Misfit(NamedTuple):
    number: int  # of the example
    span: Span
    is_cut: bool  # by the end of an input, and not only off the edges of its tokens


class Tokenized(NamedTuple):
    sentences: list[list[tuple[str, str]]]
    misfits: list[Misfit]


def is_example(item: Any) -> bool:
    """Rather than a sentence of two tokens."""
    return (
        isinstance(item, tuple | list)
        and len(item) == 2
        and isinstance(item[0], str)
        and isinstance(item[1], Mapping | list | tuple)
    )


def examples_of(items: Iterable[Any]) -> list[Example]:
    examples = []
    for number, item in enumerate(items):
        with blaming(f"example {number}"):
            if not is_example(item):
                raise TypeError(f"expected (text, spans) like the first, not {item!r:.60}")
            examples.append(_example(*item))
    return examples


def coarsest(examples: Sequence[Example], options: Options) -> Splitting:
    """That fits the spans, of those that the options leave open."""
    n_spans = sum(len(example.spans) for example in examples)
    covered = sum(end - start for example in examples for start, end, _ in example.spans)
    is_prose = covered < _PROSE * sum(len(example.text) for example in examples)
    sentences = options.split_sentences
    if sentences is None:
        cut = (misfit.is_cut for misfit in tokenized(examples, Splitting()).misfits)
        sentences = is_prose and sum(cut) <= _TOLERATED * n_spans
    for tokenizer in [options.tokenizer] if options.tokenizer else TOKENIZERS:
        misfits = tokenized(examples, splitting := Splitting(tokenizer, sentences)).misfits
        if sum(not misfit.is_cut for misfit in misfits) <= _TOLERATED * n_spans:
            return splitting
    raise ValueError(f"{_described(examples, misfits)}; choose another tokenizer, or leave it out")


def labelled(
    examples: Sequence[Example], splitting: Splitting, scheme: spans.Scheme
) -> list[list[tuple[str, str]]]:
    """Warns of spans that had to be widened or cut."""
    sentences, misfits = tokenized(examples, splitting, scheme)
    if misfits:
        warnings.warn(f"{_described(examples, misfits)}; whole tokens are taken", stacklevel=1)
    return sentences


def tokenized(
    examples: Sequence[Example], splitting: Splitting, scheme: spans.Scheme | None = None
) -> Tokenized:
    """Where two spans share a token, the first has it."""
    sentences, misfits = [], []
    for number, (text, given) in enumerate(examples):
        words, starts, ends, firsts = splitting.segment(text)
        chunks: list[list[Span]] = [[] for _ in firsts[1:]]
        taken = 0
        for span in given:
            first = max(taken, int(ends.searchsorted(span.start, "right")))
            taken = after = max(first, int(starts.searchsorted(span.end)))
            owners = np.unique(firsts.searchsorted(range(first, after), "right") - 1).tolist()
            for owner in owners:
                low, high = firsts[owner : owner + 2].tolist()
                chunks[owner].append(
                    Span(max(first, low) - low, min(after, high) - low, span.label)
                )
            is_exact = bool(owners) and (starts[first], ends[after - 1]) == span[:2]
            if not is_exact or len(owners) > 1:
                misfits.append(Misfit(number, span, len(owners) > 1))
        for (low, high), found in zip(pairwise(firsts.tolist()), chunks, strict=True):
            labels = spans.encode(found, high - low, scheme or spans.Scheme())
            sentences.append(list(zip(words[low:high], labels, strict=True)))
    return Tokenized(sentences, misfits)


def _example(text: str, given: Any) -> Example:
    if isinstance(given, Mapping):
        if "entities" not in given:
            raise ValueError(f'expected the spans under "entities", not {list(given)!r:.60}')
        given = given["entities"]
    found = sorted(_span(text, each) for each in given)
    for one, other in pairwise(found):
        if other.start < one.end:
            raise ValueError(f"the spans {_quoted(text, one)} and {_quoted(text, other)} overlap")
    return Example(text, found)


def _span(text: str, given: Any) -> Span:
    """A Chunk that a pipeline found will do."""
    kinds = numbers.Integral, numbers.Integral, str
    is_row = isinstance(given, tuple | list) and len(given) >= len(kinds)
    if not is_row or not all(map(isinstance, given, kinds)) or not given[2]:
        raise TypeError(f"a span is (start, end, label), not {given!r:.60}")
    start, end, label = int(given[0]), int(given[1]), given[2]
    if not 0 <= start <= len(text) >= end >= 0:
        raise ValueError(f"the span {(start, end, label)} lies outside its {len(text)} characters")
    if not (inside := text[start:end]).strip():
        raise ValueError(f"the span {(start, end, label)} holds no text")
    return Span(end - len(inside.lstrip()), start + len(inside.rstrip()), label)


def _quoted(text: str, span: Span) -> str:
    return f"{tuple(span)} {text[span.start : span.end]!r:.40}"


def _described(examples: Sequence[Example], misfits: list[Misfit]) -> str:
    places = (
        f"example {number}, {_quoted(examples[number].text, span)}"
        for number, span, _ in misfits[:_MOST_LISTED]
    )
    more = f"; and {len(misfits) - _MOST_LISTED:,} more" * (len(misfits) > _MOST_LISTED)
    return (
        f"spans miss the edges of tokens or cross the end of a sentence: {'; '.join(places)}{more}"
    )
