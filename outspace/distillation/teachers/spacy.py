"""Use a spaCy pipeline as a teacher, or as a source of word vectors."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from importlib.util import find_spec
from itertools import islice
from typing import Any

import numpy as np

from outspace import spans
from outspace.distillation.teachers.soft_labels import Sentences, SoftLabels, Teacher, folder_key
from outspace.errors import ModelError
from outspace.network.vocabulary import Floats
from outspace.support.extras import require

spacy = require("spacy", "spacy", "a spaCy model")

_ATTRIBUTES = {"ents": "doc.ents", "tag": "token.tag", "pos": "token.pos"}
# Slow components, and the labels that need them. Rules map tags to `pos` better with a parse.
_NEEDED_BY = {
    "ner": "ents", "parser": "pos", "lemmatizer": None, "trainable_lemmatizer": None,
    "textcat": None,
}  # fmt: skip
_NO_SPACE_BEFORE = {*".,;:!?)]%-", "n't", "'s", "'m", "'d", "'ll", "'re", "'ve"}
_NO_SPACE_AFTER = set("([$-")
_VECTORS_AT_ONCE = 10_000


@lru_cache(maxsize=1)
def loaded(name: str, version: str = "") -> Any:
    """Load a pipeline once for each process, and again when its `version` changes."""
    try:
        return spacy.load(name)
    except Exception as error:  # The readers of a pipeline's many files share no class.
        reason = str(error).partition("\n")[0]
        raise ModelError(f"cannot load the spaCy model {name}: {reason}") from None


def _version_of(name: str) -> str:
    """Return a key that changes with the files of a pipeline's folder or installed package."""
    package = find_spec(name) if name.isidentifier() else None
    return "".join(map(folder_key, (package and package.submodule_search_locations) or [name]))


def labels_of(nlp: Any) -> list[str]:
    """Return the kinds of label that a pipeline declares."""
    assigned = {each for name in nlp.pipe_names for each in nlp.get_pipe_meta(name).assigns}
    if "attribute_ruler" in nlp.pipe_names and "token.tag" in assigned:
        assigned.add("token.pos")
    return [label for label, attribute in _ATTRIBUTES.items() if attribute in assigned]


@dataclass(frozen=True)
class SpacyTeacher(Teacher):
    pipeline: Any  # or its name or folder, which a cluster's workers load themselves
    label: str
    version: str

    @classmethod
    def of(cls, pipeline: Any, label: str | None) -> SpacyTeacher:
        version = _version_of(pipeline) if isinstance(pipeline, str) else ""
        given = labels_of(loaded(pipeline, version) if isinstance(pipeline, str) else pipeline)
        if label is None and len(given) == 1:
            label = given[0]
        if label not in _ATTRIBUTES:
            choices = " or ".join(given or _ATTRIBUTES)
            raise ValueError(f"say which label to learn from the spaCy model: {choices}")
        return cls(pipeline, label, version)

    @property
    def _nlp(self) -> Any:
        is_name = isinstance(self.pipeline, str)
        return loaded(self.pipeline, self.version) if is_name else self.pipeline

    @property
    def identity(self) -> str:
        meta = self._nlp.meta
        return f"spacy {meta['lang']} {meta['name']} {meta['version']} {self.label} {self.version}"

    def __call__(self, sentences: Sentences) -> dict[str, SoftLabels]:
        nlp = self._nlp
        needless = {factory for factory, label in _NEEDED_BY.items() if label != self.label}
        idle = [name for name in nlp.pipe_names if nlp.get_pipe_meta(name).factory in needless]
        docs = nlp.pipe((doc_of(nlp, words) for words in sentences), disable=idle)
        return {self.label: SoftLabels.certain(list(map(self._labels, docs, sentences)))}

    def _labels(self, doc: Any, words: Sequence[str]) -> Sequence[str | None]:
        if len(doc) != len(words):
            raise ValueError("the spaCy model merges or splits tokens; disable that component")
        if self.label == "ents":
            found = [(each.start, each.end, each.label_) for each in doc.ents]
            return spans.encode(found, len(doc), spans.Scheme())
        return [getattr(token, f"{self.label}_") or None for token in doc]


def doc_of(nlp: Any, words: Sequence[str]) -> Any:
    """Make a Doc with natural spacing, since a transformer reads the text and not the tokens."""
    spaces = [
        word not in _NO_SPACE_AFTER and following not in _NO_SPACE_BEFORE
        for word, following in zip(words, [*words[1:], "."], strict=True)
    ]
    forms = [word.encode(errors="replace").decode() or " " for word in words]
    return spacy.tokens.Doc(nlp.vocab, forms, spaces)


def vectors(name: str) -> Iterator[tuple[list[str], Floats]]:
    vocab = loaded(name, _version_of(name)).vocab
    if not vocab.vectors.key2row:
        raise ModelError(f"the spaCy model {name} has no table of word vectors")
    pairs = (pair for pair in vocab.vectors.key2row.items() if pair[0] in vocab.strings)
    while portion := list(islice(pairs, _VECTORS_AT_ONCE)):
        rows = np.asarray(vocab.vectors.data, np.float32)[[row for _, row in portion]]
        yield [vocab.strings[key] for key, _ in portion], rows
