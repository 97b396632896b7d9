"""The chunker, for phrases and named entities."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from outspace import confidence, spans
from outspace._core.tokens import as_tuple
from outspace.coding import PlainCoding
from outspace.predictor import Allowed
from outspace.textual import Sentences, TextFrontEnd, Token

_PHRASE_TYPES = {"NP", "VP", "PP"}


class Chunker(TextFrontEnd):
    """Finds labelled spans. It answers in the scheme it was trained on, always well formed.

    >>> chunker = Chunker().train([[("New", "B-LOC"), ("York", "I-LOC"), ("sleeps", "O")]])
    >>> chunker.spans(["New", "York", "sleeps"])
    [Span(start=0, end=2, label='LOC')]
    """

    _kind = "chunker"

    def spans(
        self, tokens: Iterable[Token], allowed: Allowed = None, return_conf: bool = False
    ) -> list[Any]:
        """The chunks as Spans, or with `return_conf` as (Span, probability) pairs."""
        if not return_conf:
            return spans.decode(token[-1] for token in self.tag(tokens, allowed))
        (rated,) = self._predictor.rated([list(as_tuple(tokens))], [allowed])
        power = self._predictor.model.span_power
        return [
            (span, confidence.span_confidence(rated.own, span, power))
            for span in spans.decode(rated.labels)
        ]

    def f1(self, gold: Sentences) -> float:
        """The F1 of whole chunks against `gold`, as conlleval counts them."""
        from outspace.metrics import chunk_scores

        return chunk_scores(*self._compare(gold)).overall.f1

    def _preset(self, inputs: list[Any], n_columns: int, coding: PlainCoding) -> str:
        """Phrases follow from parts of speech; names, from their spelling."""
        kinds = {spans.split(name)[1].upper() for name in coding.names}
        return "chunk" if n_columns > 1 and kinds & _PHRASE_TYPES else "ner"
