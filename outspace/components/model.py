"""A trained tagger or chunker as a component, and which columns it is handed."""

from __future__ import annotations

import warnings
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from outspace.annotation.document import Document, Labels
from outspace.components.base import Component
from outspace.prediction.predictor import Predictor

Tokens = Sequence[Any]  # words, or tuples of a word and its own further cells
Source = int | str  # one of a token's own cells, or a column of the document


class MissingColumn(ValueError):
    """A model reads a column that does not reach it."""


class ModelComponent(Component):
    """Writes one column, with a model that may read some of the `earlier` ones.

    Each column that the model has recorded comes from the earlier one with such labels. Others go
    by position: the earlier columns in order, after as many of the tokens' own cells as make up
    the number; or, with `own_first`, after all the cells that it can use.
    """

    def __init__(
        self,
        predictor: Predictor,
        column: str,
        earlier: Mapping[str, Collection[Any]],
        own_first: bool = False,
    ) -> None:
        self.predictor, self.writes, self._labels = predictor, (column,), predictor.coding.classes
        self._earlier, self._own_first = dict(earlier), own_first
        self._takes_words = not predictor.spec.is_text or predictor.encoder.n_columns == 1
        self._sources: dict[int, list[Source]] = {}  # by the number of a token's own cells

    @property
    def reads(self) -> tuple[str, ...]:  # type: ignore[override]
        """The columns that it reads beside plain words. Raises MissingColumn if any lacks."""
        if self.predictor.encoder.n_columns is None:  # A feature function gets everything.
            return () if self._takes_words else tuple(self._earlier)
        return tuple(map(str, self._sources_for(1)[1:]))

    def labels(self, column: str) -> Collection[Any]:
        return self._labels

    def apply(self, document: Document) -> None:
        column = self.writes[0]
        ids = self.predictor.numbers(self.inputs(document), document.allowed.get(column))
        document.columns[column] = Labels(ids, self._labels)

    def inputs(self, document: Document) -> Sequence[Tokens]:
        """Return each sentence with the cells that the model reads."""
        if self._takes_words:
            return document.inputs
        columns = (document.by_sentence(document.columns[name].tolist()) for name in self._earlier)
        return list(map(self._input, document.inputs, *columns))

    def _input(self, tokens: Tokens, *earlier: list[Any]) -> Tokens:
        if self.predictor.encoder.n_columns is None or not tokens:
            return joined(tokens, earlier) if earlier else tokens
        own = list(zip(*map(_cells, tokens), strict=False))
        named = dict(zip(self._earlier, earlier, strict=True))
        sources = self._sources_for(len(own))
        cells = (own[each] if isinstance(each, int) else map(str, named[each]) for each in sources)
        return list(zip(*cells, strict=True))

    def _sources_for(self, n_own: int) -> list[Source]:
        if n_own not in self._sources:
            self._sources[n_own] = self._paired(n_own)
        return self._sources[n_own]

    def _paired(self, n_own: int) -> list[Source]:
        n_read, n_earlier = self.predictor.encoder.n_columns or 1, len(self._earlier)
        if n_read > n_own + n_earlier:
            raise MissingColumn(
                f"model {n_earlier + 1} reads {n_read} columns, but gets {n_own + n_earlier}; "
                "chain it after a tagger such as en-pos"
            )
        n_taken = min(n_own, n_read) if self._own_first else max(1, n_read - n_earlier)
        sources: list[Source] = [*range(n_taken), *self._earlier]
        for at, column in enumerate(self.predictor.reads, 1):
            if column is None or isinstance(sources[at], int):
                continue
            fitting = [name for name, x in self._earlier.items() if column.is_written_by(x)]
            if sources[at] in fitting:
                continue
            if fitting or at < n_own:
                sources[at] = fitting[0] if fitting else at
                continue
            warnings.warn(
                f"model {n_earlier + 1} reads {column.name} labels such as "
                f"{', '.join(map(repr, list(column.shares)[:3]))}, which no model before it "
                f"writes; it gets {sources[at]} instead",
                stacklevel=1,
            )
        return sources[:n_read]


def joined(tokens: Tokens, columns: Sequence[Sequence[Any]]) -> list[tuple[Any, ...]]:
    """Return each token as a tuple, with its cell of each column appended."""
    return [(*_cells(token), *added) for token, *added in zip(tokens, *columns, strict=True)]


def _cells(token: Any) -> Sequence[Any]:
    return token if isinstance(token, tuple | list) else (token,)
