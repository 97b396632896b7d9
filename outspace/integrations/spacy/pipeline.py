"""The spaCy component "outspace", which gives a Doc all that a pipeline finds in its text."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from spacy.parts_of_speech import IDS as UNIVERSAL_TAGS  # type: ignore[import-not-found]
from spacy.scorer import Scorer
from spacy.tokens import Doc
from spacy.training import Example

import outspace
from outspace.integrations.spacy.alignment import Alignment
from outspace.integrations.spacy.base import ModelPipe, add_entities, spans_of, taken_tokens
from outspace.integrations.spacy.noun_chunks import pipelines_phrases, store_pipelines_phrases

if TYPE_CHECKING:
    from outspace.annotation.document import Document

# Each column's attribute, with its value for whitespace and for the rest of a word.
# None is the token's own text.
_ATTRIBUTES = {
    "xpos": ("TAG", "_SP", "XX"),
    "upos": ("POS", "SPACE", "X"),
    "feats": ("MORPH", "", ""),
    "lemma": ("LEMMA", None, None),
}


class PipelinePipe(ModelPipe):
    """The models read the words that their own tokenizer finds, and the doc keeps its tokens."""

    def __init__(self, name: str, model: str, vocab: Any) -> None:
        super().__init__(name, model, None, ["text"])
        # A doc from a DocBin or another process has only what its vocabulary gives it.
        self._vocab, self._usual_phrases = vocab, vocab.get_noun_chunks
        vocab.get_noun_chunks = pipelines_phrases

    def __call__(self, doc: Doc) -> Doc:
        from outspace.annotation.document import Document
        from outspace.pipelines import annotator_of

        if not len(doc):
            return doc
        annotator, text = annotator_of(self._models["main"]), doc.text
        alignment = Alignment(doc, annotator.segment(text))
        document = annotator.apply(Document(text, alignment.segments))
        heads = None if document.heads is None else document.heads.tolist()
        words = alignment.words(heads)
        _set_columns(doc, document, words)
        if heads is not None:
            relations = [token.deprel or "dep" for token in document.tokens]  # spaCy needs one.
            _set_tree(doc, (alignment.arc(*pair, heads, relations) for pair in enumerate(words)))
        elif not doc.has_annotation("DEP"):
            _set(doc, SENT_START=alignment.sentence_marks())
        if self._gives("entity"):
            add_entities(doc, spans_of(doc, document.entities, taken_tokens(doc)))
        if self._gives("chunk"):
            store_pipelines_phrases(doc, [phrase[:2] for phrase in document.noun_phrases])
        if self._gives("chunk", "deprel"):
            untyped: Any = doc  # spaCy's stubs lack this attribute.
            untyped.noun_chunks_iterator = pipelines_phrases
        return doc

    @property
    def labels(self) -> tuple[str, ...]:
        return ()  # They are of several kinds.

    def score(self, examples: Iterable[Example], **settings: Any) -> dict[str, Any]:
        examples = list(examples)
        scores = Scorer.score_spans(examples, "ents") | Scorer.score_spans(
            examples, "sents", has_annotation=lambda doc: doc.has_annotation("SENT_START")
        )
        for attribute in ("tag", "pos", "lemma"):
            scores |= Scorer.score_token_attr(examples, attribute)
        scores |= Scorer.score_token_attr(examples, "morph", getter=lambda x, _: str(x.morph))
        return scores | Scorer.score_deps(
            examples, "dep", getter=lambda x, _: x.dep_.lower(), ignore_labels=("p", "punct")
        )

    def _open(self, sources: Mapping[str, Any]) -> None:
        model = outspace.load(sources["main"])
        try:
            self._opened = {"main": outspace.pipeline(model)}
        except (TypeError, ValueError) as error:
            raise outspace.ModelError(f"{self.name} cannot use its model: {error}") from None
        has_phrases = self._gives("chunk", "deprel")
        self._vocab.get_noun_chunks = pipelines_phrases if has_phrases else self._usual_phrases

    def _gives(self, *roles: str) -> bool:
        from outspace.pipelines import annotator_of

        columns = annotator_of(self._models["main"]).in_a_row.columns
        return any(column.startswith(roles) for column in columns)


def _set_columns(doc: Doc, document: Document, words: list[int | None]) -> None:
    """Set the tags, features and lemmas that the document has, from each token's word."""
    numberings: dict[str, Any] = {
        "POS": lambda tag: UNIVERSAL_TAGS.get(tag, 0),
        "MORPH": doc.vocab.morphology.add,
    }
    for column, (attribute, of_space, of_rest) in _ATTRIBUTES.items():
        if column not in document.columns:
            continue
        labels, values = document.columns[column].tolist(), []
        for at, word in enumerate(words):
            if word is None:
                value = of_space if doc[at].is_space else of_rest
                values.append(doc[at].text if value is None else value)
            else:
                values.append("" if labels[word] is None else str(labels[word]))
        numbers = {x: numberings.get(attribute, doc.vocab.strings.add)(x) for x in set(values)}
        _set(doc, **{attribute: [numbers[value] for value in values]})


def _set_tree(doc: Doc, arcs: Iterable[tuple[int, str]]) -> None:
    """Set the heads and relations, from which spaCy takes the sentences too."""
    heads, relations = zip(*arcs, strict=True)
    numbers = list(map(doc.vocab.strings.add, relations))
    _set(doc, HEAD=np.array(heads) - np.arange(len(doc)), DEP=numbers)


def _set(doc: Doc, **attributes: Any) -> None:
    """Give every token a number for each attribute. An array's negative numbers wrap around."""
    table: Any = np.column_stack([np.array(each, np.uint64) for each in attributes.values()])
    doc.from_array(list(attributes), table)
