"""Check texts with character spans, choose a tokenizer for them, and label their tokens."""

from __future__ import annotations

import numbers
import warnings
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from typing import Any

from outspace.errors import blaming
from outspace.frontends.trees import is_tree
from outspace.options import TOKENIZERS, Options
from outspace.spans import CharacterSpan, Scheme, Text, trim
from outspace.tokenization.alignment import Alignment, align
from outspace.tokenization.rules import RuleTokenizer, rule_tokenizer

_TOLERATED = 0.01  # of the spans may miss the tokens' edges, rather than force a finer splitting
_PROSE = 0.5  # Where spans cover more of the text than this, it is a record such as a citation.
_MOST_LISTED = 5


def is_example(item: Any) -> bool:
    """Tell a (text, spans) pair from a sentence of two tokens, or from a chunk tree."""
    match item:
        case [str(), Mapping() | list() | tuple()]:
            return not is_tree(item)
    return False


def examples_of(items: Iterable[Any]) -> list[Text]:
    examples = []
    for number, item in enumerate(items):
        with blaming(f"example {number}"):
            if not is_example(item):
                raise TypeError(f"expected (text, spans) like the first, not {item!r:.60}")
            examples.append(_example(*item))
    return examples


def choose_splitting(examples: Sequence[Text], options: Options) -> RuleTokenizer:
    """Return the coarsest tokenizer that fits 99% of the spans, unless the options name one."""
    tolerated = _TOLERATED * sum(len(spans) for _, spans in examples)
    covered = sum(end - start for _, spans in examples for start, end, _ in spans)
    is_prose = covered < _PROSE * sum(len(text) for text, _ in examples)
    sentences = options.split_sentences
    if sentences is None:
        n_divided = sum(len(each.divided) for each in _aligned(examples, rule_tokenizer()))
        sentences = is_prose and n_divided <= tolerated
    for tokenizer in [options.tokenizer] if options.tokenizer else TOKENIZERS:
        aligned = _aligned(examples, splitting := rule_tokenizer(tokenizer, sentences))
        if sum(len(each.inexact) for each in aligned) <= tolerated:
            return splitting
    raise ValueError(f"{_misfits(examples, aligned)}; choose another tokenizer, or leave it out")


def labelled(examples: Sequence[Text], splitting: RuleTokenizer, scheme: Scheme) -> list[Any]:
    """Return the texts as labelled sentences, and warn of spans that were widened or divided."""
    aligned = _aligned(examples, splitting, scheme)
    if any(each.inexact or each.divided for each in aligned):
        warnings.warn(f"{_misfits(examples, aligned)}; whole tokens are taken", stacklevel=1)
    return [sentence for each in aligned for sentence in each.sentences]


def _aligned(
    examples: Sequence[Text], splitting: RuleTokenizer, scheme: Scheme | None = None
) -> list[Alignment]:
    segment = splitting.segment
    return [align(text, segment(text), spans, "widen spans", scheme) for text, spans in examples]


def _example(text: str, given: Any) -> Text:
    if isinstance(given, Mapping):
        if "entities" not in given:
            raise ValueError(f'expected the spans under "entities", not {list(given)!r:.60}')
        given = given["entities"]
    found = sorted(_span(text, each) for each in given)
    for one, other in pairwise(found):
        if other[0] < one[1]:
            raise ValueError(f"the spans {_quoted(text, one)} and {_quoted(text, other)} overlap")
    return text, found


def _span(text: str, given: Any) -> CharacterSpan:
    """Check and trim a span. Items after the third, as in a pipeline's Chunk, are ignored."""
    kinds = numbers.Integral, numbers.Integral, str
    is_row = isinstance(given, tuple | list) and len(given) >= len(kinds)
    if not is_row or not all(map(isinstance, given, kinds)) or not given[2]:
        raise TypeError(f"a span is (start, end, label), not {given!r:.60}")
    span = trim(text, (int(given[0]), int(given[1]), given[2]))
    if span[0] >= span[1]:
        raise ValueError(f"the span {tuple(given[:3])} holds no text")
    return span


def _quoted(text: str, span: CharacterSpan) -> str:
    return f"{span} {text[span[0] : span[1]]!r:.40}"


def _misfits(examples: Sequence[Text], aligned: list[Alignment]) -> str:
    places = [
        f"example {number}, {_quoted(examples[number][0], span)}"
        for number, each in enumerate(aligned)
        for span in sorted(each.inexact + each.divided)
    ]
    more = f"; and {len(places) - _MOST_LISTED:,} more" * (len(places) > _MOST_LISTED)
    listed = "; ".join(places[:_MOST_LISTED])
    return f"spans miss the edges of tokens or cross the end of a sentence: {listed}{more}"
