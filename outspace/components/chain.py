"""Models in a row, each of which may read the labels of those before it."""

from __future__ import annotations

import warnings
from collections.abc import Sequence
from typing import Any

from outspace.prediction.constraints import Allowed
from outspace.prediction.predictor import Predictor

Tokens = Sequence[Any]  # words, or tuples of a word and its own further columns
Columns = list[list[Any]]  # of one sentence: the labels from each model so far
Outputs = list[list[Any]]  # of one model: the labels of each sentence
Known = Sequence[Sequence[Allowed]]  # for each model, what each sentence allows


class MissingColumn(ValueError):
    """A model reads more columns than reach it."""


class Chain:
    """A model that has recorded a column gets it from the earlier model that writes it.

    Otherwise it goes by position: the earlier labels in order, after as many of the tokens' own
    columns as are needed to make up the number; or, with `own_first`, after all that it can use.
    """

    def __init__(self, predictors: Sequence[Predictor], own_first: bool = False) -> None:
        self.predictors, self._own_first = predictors, own_first
        self._plans: dict[tuple[int, int], list[int]] = {}

    def check_words_suffice(self) -> None:
        """Raise or warn now, where the tokens will have no columns of their own."""
        for number in range(len(self.predictors)):
            self._places(number, 1)

    def columns(self, sentences: Sequence[Tokens], known: Known = ()) -> list[Outputs]:
        """For each model, the labels of each sentence."""
        return self._columns(len(self.predictors), sentences, known)

    def labels(self, sentences: Sequence[Tokens], known: Known = ()) -> list[Columns]:
        """For each sentence, every model's labels."""
        return _by_sentence(self.columns(sentences, known), len(sentences))

    def last_inputs(
        self, sentences: Sequence[Tokens], known: Known = ()
    ) -> tuple[Sequence[Tokens], list[Columns]]:
        """What the last model is to read of each sentence, and the labels of the others."""
        earlier = self._columns(len(self.predictors) - 1, sentences, known)
        return self._inputs(sentences, earlier), _by_sentence(earlier, len(sentences))

    def _columns(self, n_models: int, sentences: Sequence[Tokens], known: Known) -> list[Outputs]:
        columns: list[Outputs] = []
        for number, predictor in enumerate(self.predictors[:n_models]):
            inputs = self._inputs(sentences, columns)
            columns.append(predictor.outputs(inputs, known[number] if known else None))
        return columns

    def _inputs(self, sentences: Sequence[Tokens], earlier: list[Outputs]) -> Sequence[Tokens]:
        predictor = self.predictors[len(earlier)]
        if predictor.kind == "sequence" or predictor.encoder.n_columns == 1:
            return sentences
        return list(map(self._input, sentences, _by_sentence(earlier, len(sentences))))

    def _input(self, tokens: Tokens, earlier: Columns) -> Tokens:
        if not tokens:
            return tokens
        if self.predictors[len(earlier)].encoder.n_columns is None:  # A function gets everything.
            return joined(tokens, earlier) if earlier else tokens
        own = list(zip(*map(_cells, tokens), strict=False))
        columns = [*own, *(list(map(str, labels)) for labels in earlier)]
        return list(zip(*(columns[at] for at in self._places(len(earlier), len(own))), strict=True))

    def _places(self, number: int, n_own: int) -> list[int]:
        """Which of the tokens' own columns and the earlier labels model `number` reads."""
        if (number, n_own) not in self._plans:
            self._plans[number, n_own] = self._plan(number, n_own)
        return self._plans[number, n_own]

    def _plan(self, number: int, n_own: int) -> list[int]:
        predictor = self.predictors[number]
        n_read = predictor.encoder.n_columns or 1
        if n_read > n_own + number:
            raise MissingColumn(
                f"model {number + 1} reads {n_read} columns, but gets {n_own + number}; "
                "chain it after a tagger such as en-pos"
            )
        n_taken = min(n_own, n_read) if self._own_first else max(1, n_read - number)
        places = [*range(n_taken), *range(n_own, n_own + number)][:n_read]
        for at, column in enumerate(predictor.reads, 1):
            if column is None or places[at] < n_own:
                continue
            writers = [
                n_own + other
                for other in range(number)
                if column.is_written_by(self.predictors[other].coding.classes)
            ]
            if places[at] in writers:
                continue
            if writers or at < n_own:
                places[at] = writers[0] if writers else at
                continue
            warnings.warn(
                f"model {number + 1} reads {column.name} labels such as "
                f"{', '.join(map(repr, list(column.shares)[:3]))}, which no model before it "
                f"writes; it gets those of model {places[at] - n_own + 1} instead",
                stacklevel=1,
            )
        return places


def joined(tokens: Tokens, columns: Sequence[Sequence[Any]]) -> list[tuple[Any, ...]]:
    """Each token as a tuple, with its cell of each column appended."""
    return [(*_cells(token), *added) for token, *added in zip(tokens, *columns, strict=True)]


def _by_sentence(columns: list[Outputs], n_sentences: int) -> list[Columns]:
    return [[outputs[at] for outputs in columns] for at in range(n_sentences)]


def _cells(token: Any) -> Sequence[Any]:
    return token if isinstance(token, tuple | list) else (token,)
