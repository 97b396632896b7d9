"""Applies a pipeline's models to a text, each in the role that its labels show."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import chain, pairwise
from typing import Any

from outspace.annotation.document import Columns, Document, Layer
from outspace.annotation.phrases import finds_phrases
from outspace.components import agreement
from outspace.components.chain import Chain
from outspace.components.lemmas import lemmas_of
from outspace.prediction.columns import name_of
from outspace.prediction.predictor import Predictor
from outspace.tokenization.base import Splitting
from outspace.tokenization.segments import Segments


class Annotator:
    """The first model decides how the document is split. Another may split the text its own way."""

    def __init__(self, predictors: Sequence[Predictor]) -> None:
        self.predictors = predictors
        self.splitting = Splitting.of(predictors[0].options)
        self._own = [Splitting.of(each.options) for each in predictors]
        self._passes = {own: self._needed_for(own) for own in self._own}
        roles = [_role(each) for each in predictors]
        taggers = [role if own == self.splitting else None for role, own in zip(roles, self._own)]  # noqa: B905
        self._xpos, self._upos = (
            taggers.index(role) if role in taggers else None for role in ("xpos", "upos")
        )
        self._phrases, self._names = (
            [number for number, each in enumerate(roles) if each == role]
            for role in ("phrases", "names")
        )
        self._is_penn = self._xpos is not None and agreement.is_penn(self._classes(self._xpos))
        is_paired = self._is_penn and self._upos is not None
        self._partners = agreement.partners(self._classes(self._upos or 0)) if is_paired else {}

    def __call__(self, text: str, segments: Segments | None = None) -> Document:
        segments = segments or self.splitting.segment(text)
        layers: dict[int, Layer] = {}
        for splitting, numbers in self._passes.items():
            split = segments if splitting == self.splitting else splitting.segment(text)
            for number, labels in zip(numbers, self._label(numbers, split), strict=True):
                if self._own[number] == splitting:
                    layers[number] = Layer(split, labels)
        xpos, upos = (
            None if number is None else list(chain.from_iterable(layers[number].labels))
            for number in (self._xpos, self._upos)
        )
        lemmas = lemmas_of(segments.words, xpos or ()) if self._is_penn else None
        phrases, names = ([layers[n] for n in numbers] for numbers in (self._phrases, self._names))
        return Document(text, segments, Columns(xpos, upos, lemmas), phrases, names)

    def _needed_for(self, splitting: Splitting) -> list[int]:
        """A model that reads other models' labels needs them on its own tokens."""
        numbers = [number for number, own in enumerate(self._own) if own == splitting]
        reads_labels = any(self.predictors[number].encoder.n_columns != 1 for number in numbers)
        return list(range(numbers[-1] + 1)) if reads_labels else numbers

    def _classes(self, number: int) -> tuple[Any, ...]:
        return self.predictors[number].coding.classes

    def _label(self, numbers: list[int], segments: Segments) -> list[list[list[Any]]]:
        """For each of these models, the labels of each sentence."""
        sentences, models = sentences_of(segments), [self.predictors[n] for n in numbers]
        columns = Chain(models).columns(sentences)
        if not (self._partners and self._xpos in numbers and self._upos in numbers):
            return columns
        place = numbers.index(self._upos)
        xpos, upos = columns[numbers.index(self._xpos)], columns[place]
        agreeing = map(agreement.PAIRS.issuperset, map(zip, xpos, upos))
        if at_odds := [at for at, agrees in enumerate(agreeing) if not agrees]:
            inputs, _ = Chain(models[: place + 1]).last_inputs([sentences[at] for at in at_odds])
            allowed = (dict(enumerate(map(self._partners.get, xpos[at]))) for at in at_odds)
            for at, labels in zip(at_odds, models[place].outputs(inputs, allowed), strict=True):
                upos[at] = labels
        return columns


def sentences_of(segments: Segments) -> list[tuple[str, ...]]:
    words = tuple(segments.words)
    return [words[first:end] for first, end in pairwise(segments.sentence_starts.tolist())]


def _role(predictor: Predictor) -> str:
    if predictor.kind != "chunker":
        return name_of(predictor.coding.classes)
    return "phrases" if finds_phrases(predictor.coding.classes) else "names"
