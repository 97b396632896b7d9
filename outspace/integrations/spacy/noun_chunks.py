"""What `doc.noun_chunks` calls: the phrases that a model found, or else those of a UD tree.

spaCy's own rules for English expect other relations, and would find little but subjects.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any

from spacy.tokens import Doc, Span, SpanGroup, Token
from spacy.util import filter_spans

Offsets = list[tuple[int, int]]  # of characters, which stay right when tokens merge
Bounds = list[tuple[int, int, int]]  # of tokens, and a label

_NOUN_CHUNKS = "outspace_noun_chunks"
_NOMINALS = ("NOUN", "PROPN", "PRON")
_MODIFIERS = ("det", "amod", "nummod", "compound", "flat", "fixed", "goeswith", "clf", "nmod:poss")


class NounChunks:
    """Gives the phrases of "outspace_chunker", unless the doc has a parse."""

    def __init__(self, usual: Any) -> None:
        self._usual = usual

    @classmethod
    def around(cls, usual: Any) -> Any:
        return usual if isinstance(usual, cls) else cls(usual)

    def __call__(self, part: Doc | Span) -> Bounds:
        found = part.doc.user_data.get(_NOUN_CHUNKS)
        if self._usual is not None and (found is None or part.doc.has_annotation("DEP")):
            return list(self._usual(part))
        return _within(part, _spans_at(part.doc, found or []))


def store_chunkers_phrases(doc: Doc, offsets: Offsets) -> None:
    doc.user_data[_NOUN_CHUNKS] = offsets
    untyped: Any = doc  # spaCy's stubs lack this attribute.
    untyped.noun_chunks_iterator = NounChunks.around(untyped.noun_chunks_iterator)


def pipelines_phrases(part: Doc | Span) -> Bounds:
    """Give the phrases of "outspace" or, if its model finds none, those of the tree."""
    doc = part.doc
    if _NOUN_CHUNKS in doc.spans and (found := doc.spans[_NOUN_CHUNKS].attrs):
        return _within(part, _spans_at(doc, found["offsets"]))
    return _within(part, (_phrase(token) for token in part if token.pos_ in _NOMINALS))


def store_pipelines_phrases(doc: Doc, offsets: Offsets) -> None:
    """Use an empty group of spans: a DocBin keeps those, but by default not `user_data`."""
    doc.spans[_NOUN_CHUNKS] = SpanGroup(doc, name=_NOUN_CHUNKS, attrs={"offsets": offsets})


def _spans_at(doc: Doc, offsets: Offsets) -> Iterable[Span]:
    return filter(None, (doc.char_span(a, b, alignment_mode="expand") for a, b in offsets))


def _within(part: Doc | Span, spans: Iterable[Span]) -> Bounds:
    first, end = (part.start, part.end) if isinstance(part, Span) else (0, len(part))
    label = part.vocab.strings.add("NP")
    return [(x.start, x.end, label) for x in filter_spans(spans) if first <= x.start < x.end <= end]


def _phrase(noun: Token) -> Span:
    """Return a noun with the modifiers that adjoin it, and so without its adposition."""
    doc, members, edges = noun.doc, set(_modifiers(noun)), []
    for step in (-1, 1):
        edge, at = noun.i, noun.i + step
        while 0 <= at < len(doc) and (at in members or doc[at].is_punct or doc[at].is_space):
            if at in members and not doc[at].is_space:
                edge = at
            at += step
        edges.append(edge)
    return doc[edges[0] : edges[1] + 1]


def _modifiers(noun: Token) -> Iterator[int]:
    """One before the noun comes whole. One after it leaves out what follows it in turn."""
    for child in noun.children:
        if child.dep_ in _MODIFIERS or child.dep_.partition(":")[0] in _MODIFIERS:
            yield from (x.i for x in child.subtree if child.i < noun.i or x.i <= child.i)
