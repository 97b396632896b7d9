"""The spaCy component "outspace_tagger", which tags the doc's own tokens."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from spacy.parts_of_speech import IDS as UNIVERSAL_TAGS  # type: ignore[import-not-found]
from spacy.scorer import Scorer
from spacy.tokens import Doc, Token
from spacy.training import Example

import outspace
from outspace.integrations.spacy.base import ModelPipe, Sentence, sentences_of


class TaggerPipe(ModelPipe):
    _kind = "Tagger"
    _lemmas = False  # in a pickle of release 1.0.0

    def __init__(
        self,
        name: str,
        model: str,
        pos_model: str | None,
        columns: Sequence[str],
        overwrite: bool,
        lemmas: bool,
    ) -> None:
        super().__init__(name, model, pos_model, columns)
        self._overwrite, self._lemmas = overwrite, lemmas

    def __call__(self, doc: Doc) -> Doc:
        from outspace.annotation.document import Document, Labels
        from outspace.components.agreement import Agreement, is_penn
        from outspace.components.lemmas import EnglishLemmas

        sentences, tagger = sentences_of(doc), self._models["main"]
        words = [token for sentence in sentences for token in sentence]
        document = Document.of_tokens([[token.text for token in each] for each in sentences])
        self._apply(tagger, "xpos", document, sentences, "tag_")
        self._store(doc, words, document.columns["xpos"].tolist(), "tag_", "_SP")
        # Later components read the tags that stayed too.
        numbers = {tag: number for number, tag in enumerate(tagger.labels)}
        ids = [numbers.setdefault(token.tag_, len(numbers)) for token in words]
        document.columns["xpos"] = Labels(np.array(ids, np.int32), tuple(numbers))
        if _is_universal(pos_tagger := self._models.get("helper", tagger)):
            component = self._apply(pos_tagger, "upos", document, sentences, "pos_")
            if is_penn(tagger.labels):
                Agreement(component).apply(document)
            self._store(doc, words, document.columns["upos"].tolist(), "pos_", "SPACE")
        if self._lemmas and is_penn(tagger.labels):
            EnglishLemmas().apply(document)
            self._store(doc, words, document.columns["lemma"].tolist(), "lemma_", None)
        return doc

    def score(self, examples: Iterable[Example], **settings: Any) -> dict[str, Any]:
        examples = list(examples)
        return Scorer.score_token_attr(examples, "tag") | Scorer.score_token_attr(examples, "pos")

    def _apply(
        self, tagger: Any, column: str, document: Any, sentences: list[Sentence], attribute: str
    ) -> Any:
        """Fill a column, and return the component. A value that stays guides its neighbours."""
        from outspace.components.model import ModelComponent
        from outspace.frontends.base import predictor_of

        known = set() if self._overwrite else set(tagger.labels)
        document.inputs = self._inputs(tagger, sentences)
        document.allowed[column] = [
            {
                at: x
                for at, token in enumerate(sentence)
                if (x := getattr(token, attribute)) in known
            }
            for sentence in sentences
        ]
        (component := ModelComponent(predictor_of(tagger), column, {})).apply(document)
        return component

    def _store(
        self, doc: Doc, words: list[Token], labels: list[Any], attribute: str, space: str | None
    ) -> None:
        """Set an attribute of the words. Whitespace gets `space`, or else its own text."""
        found = {token.i: str(label) for token, label in zip(words, labels, strict=True)}
        for token in doc:
            if self._overwrite or not getattr(token, attribute):
                setattr(token, attribute, found.get(token.i, space or token.text))

    def _check(self, models: Mapping[str, Any]) -> None:
        super()._check(models)
        if "helper" in models and not _is_universal(models["helper"]):
            raise outspace.ModelError("pos_model must give only Universal Dependencies tags")


def _is_universal(tagger: Any) -> bool:
    return all(label in UNIVERSAL_TAGS for label in tagger.labels)
