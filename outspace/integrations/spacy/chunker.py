"""The spaCy component "outspace_chunker", which finds phrases or entities."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

from spacy.scorer import Scorer, get_ner_prf
from spacy.tokens import Doc, Span
from spacy.training import Example

import outspace
from outspace.integrations.spacy.base import (
    ModelPipe,
    add_entities,
    sentences_of,
    spans_of,
    taken_tokens,
)
from outspace.integrations.spacy.noun_chunks import store_chunkers_phrases


class ChunkerPipe(ModelPipe):
    _kind = "Chunker"

    def __init__(
        self,
        name: str,
        model: str,
        tagger: str | None,
        columns: Sequence[str],
        spans_key: str | None,
        annotate_ents: bool | None,
    ) -> None:
        super().__init__(name, model, tagger, columns)
        self._spans_key, self._annotate_ents = spans_key, annotate_ents

    def __call__(self, doc: Doc) -> Doc:
        chunks = self._chunks(doc, taken_tokens(doc) if self._sets_ents else set())
        if self._spans_key is not None:
            doc.spans[self._spans_key] = chunks
        if self._finds_phrases:
            store_chunkers_phrases(doc, _noun_phrases(doc, chunks))
        if self._sets_ents:
            add_entities(doc, chunks)
        return doc

    def score(self, examples: Iterable[Example], **settings: Any) -> dict[str, Any]:
        if self._sets_ents:
            return get_ner_prf(examples)
        key = self._spans_key
        return Scorer.score_spans(
            examples, f"spans_{key}", getter=lambda doc, _: doc.spans.get(key, [])
        )

    @property
    def _sets_ents(self) -> bool:
        if self._annotate_ents is not None:
            return self._annotate_ents
        return self._spans_key is None or not self._finds_phrases

    @property
    def _finds_phrases(self) -> bool:
        from outspace.frontends.base import predictor_of

        return predictor_of(self._models["main"]).writes == "chunk"

    def _chunks(self, doc: Doc, taken: set[int]) -> list[Span]:
        """Find chunks among the tokens that are not taken."""
        from outspace.frontends.base import predictor_of

        chunker = self._models["main"]
        if predictor_of(chunker).options.tokenizer and chunker.n_columns == 1:
            found = outspace.pipeline(chunker)(doc.text)  # It splits the text as it was trained to.
        else:
            found = self._chunks_of_tokens(doc, taken)
        return spans_of(doc, found, taken)  # The model never sees whitespace, which may be taken.

    def _chunks_of_tokens(self, doc: Doc, taken: set[int]) -> list[Any]:
        from outspace.annotation.document import Document
        from outspace.frontends.base import chain_of
        from outspace.tokenization.segments import Segments

        models, sentences = [self._models["main"]], sentences_of(doc)
        if "helper" in self._models and not doc.has_annotation("TAG", require_complete=True):
            models.insert(0, self._models["helper"])
        chain, text = chain_of(models, own_first=True), doc.text
        document = Document(text, Segments.of(([t.text for t in x] for x in sentences), text))
        document.inputs = self._inputs(models[0], sentences)
        *_, column = chain.columns
        outside = "O" if "O" in chain.columns[column] else "o"
        kept = ({at: outside for at, t in enumerate(each) if t.i in taken} for each in sentences)
        document.allowed[column] = list(kept) if taken else ()
        return chain.apply(document).spans_in(column)


def _noun_phrases(doc: Doc, chunks: list[Span]) -> list[tuple[int, int]]:
    """Return the offsets of the noun phrases, with each possessive joined to its owner."""
    from outspace.annotation.phrases import noun_phrases

    marked = [outspace.Span(chunk.start, chunk.end, chunk.label_) for chunk in chunks]
    found = (doc[start:end] for start, end, _ in noun_phrases([t.text for t in doc], marked))
    return [(span.start_char, span.end_char) for span in found]
