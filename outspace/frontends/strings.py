"""Check texts with character spans, choose a tokenizer for them, and label their tokens."""

from __future__ import annotations

import numbers
import warnings
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from typing import Any

from outspace.annotation.gold import GoldText
from outspace.errors import blaming
from outspace.frontends.trees import is_tree
from outspace.options import TOKENIZERS, Options
from outspace.spans import CharacterSpan, Scheme, trim
from outspace.tokenization.rules import ENGLISH, RuleTokenizer, rule_tokenizer

_TOLERATED = 0.01  # of the spans may miss the tokens' edges, rather than force a finer tokenizer
_PROSE = 0.5  # Where spans cover more of the text than this, it is a record such as a citation.
_MOST_LISTED = 5


def checked(items: Iterable[Any], may_overlap: bool = False) -> list[Any]:
    """Make a GoldText of each (text, spans) pair, and leave sentences of tokens as they are."""
    found = list(items)
    for number, item in enumerate(found):
        if _is_pair(item) and not isinstance(item, GoldText):
            with blaming(f"example {number}"):
                found[number] = _gold_text(item[0], item[1], may_overlap)
            found[number].origin = f"example {number}"
    return found


def choose_tokenizer(texts: Sequence[GoldText], options: Options) -> RuleTokenizer:
    """Return the coarsest tokenizer that fits 99% of the spans, unless the options name one."""
    tolerated = _TOLERATED * sum(len(spans) for _, spans in texts)

    def count(kind: str, tokenizer: RuleTokenizer) -> int:
        aligned = (x.aligned(x.segments(tokenizer), "widen spans") for x in texts if x[1])
        return sum(len(getattr(each, kind)) for each in aligned)

    sentences = options.split_sentences
    if sentences is None:
        covered = sum(end - start for _, spans in texts for start, end, _ in spans)
        is_prose = covered < _PROSE * sum(len(text) for text, _ in texts)
        are_sentences = all(each.cell_starts is not None for each in texts)
        sentences = (is_prose or are_sentences) and count("divided", ENGLISH) <= tolerated
    names = [options.tokenizer] if options.tokenizer else TOKENIZERS
    *coarser, finest = (rule_tokenizer(name, sentences) for name in names)
    return next((each for each in coarser if count("inexact", each) <= tolerated), finest)


def for_training(items: Sequence[Any], tokenizer: RuleTokenizer, scheme: Scheme) -> list[Any]:
    """Return labelled sentences. Raises ValueError if over 1% of the spans do not fit the tokens.

    For the few that remain, tokens are cut and sentences joined, so no wrong edge is learned.
    """
    sentences: list[Any] = []
    inexact, divided, tied, n_spans = [], [], [], 0
    for item in items:
        if not isinstance(item, GoldText):
            sentences.append(item)
            continue
        aligned = item.aligned(segments := item.segments(tokenizer), "widen spans", scheme)
        if not item.own_segments:  # No tokenizer is to blame for the file's own tokens.
            inexact += [(item, span) for span in aligned.inexact]
            divided += [(item, span) for span in aligned.divided]
            tied += [(item, b) for a, b in pairwise(item[1]) if a[:2] == b[:2]]
            n_spans += len(item[1])
        if aligned.inexact or aligned.divided:
            aligned = item.aligned(segments, "cut tokens", scheme)
        sentences += map(list, item.sentences(aligned))
    for misfits, fault, remedy in (
        (
            inexact,
            "miss the edges of tokens",
            "choose another tokenizer, such as runs or characters",
        ),
        (
            divided,
            "cross the end of a sentence or a cell",
            "divide them, or else turn split_sentences off",
        ),
        (tied, "have a second label", "keep one label, or name one layer with `label`"),
    ):
        if len(misfits) > _TOLERATED * n_spans:
            raise ValueError(f"spans {fault}: {_listed(misfits)}; {remedy}")
        if misfits:
            warnings.warn(
                f"the model cannot give spans that {fault}: {_listed(misfits)}", stacklevel=1
            )
    return sentences


def for_scoring(items: Sequence[Any], tokenizer: RuleTokenizer, scheme: Scheme) -> list[Any]:
    """Return sentences with the very tokens that the model meets in plain text."""
    sentences: list[Any] = []
    for item in items:
        if isinstance(item, GoldText):
            aligned = item.aligned(item.segments(tokenizer), "widen spans", scheme)
            if item[1] and not aligned.sentences:
                raise ValueError(f"{item.origin}: the tokenizer finds no word in {item[0]!r:.60}")
            sentences += item.sentences(aligned)
        else:
            sentences.append(item)
    return sentences


def _is_pair(item: Any) -> bool:
    """Tell a (text, spans) pair from a sentence of two tokens, or from a chunk tree."""
    match item:
        case [str(), Mapping() | list() | tuple()]:
            return not is_tree(item)
    return False


def _gold_text(text: str, given: Any, may_overlap: bool) -> GoldText:
    if isinstance(given, Mapping):
        if "entities" not in given:
            raise ValueError(f'expected the spans under "entities", not {list(given)!r:.60}')
        given = given["entities"]
    found = sorted(_span(text, each) for each in given)
    for one, other in pairwise(found):
        if other[0] < one[1] and not may_overlap:
            raise ValueError(f"the spans {_quoted(text, one)} and {_quoted(text, other)} overlap")
    return GoldText((text, found))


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


def _listed(misfits: list[tuple[GoldText, CharacterSpan]]) -> str:
    places = (f"{gold.origin}, {_quoted(gold[0], span)}" for gold, span in misfits[:_MOST_LISTED])
    more = f"; and {len(misfits) - _MOST_LISTED:,} more" * (len(misfits) > _MOST_LISTED)
    return "; ".join(places) + more
