"""A trained tagger or chunker as a component, and which columns it is handed."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import islice, pairwise, repeat
from operator import itemgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from outspace.annotation.cells import BARS, cut_into_cells
from outspace.annotation.document import Document, Labels
from outspace.components.base import Component
from outspace.components.cells import Cells, LabelledCells
from outspace.components.same_names import NameAgreement
from outspace.prediction.columns import SPAN_ROLES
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
        # A model of whole records, such as addresses, has learned spans that cross lines.
        self._heeds_cells = (
            predictor.writes in SPAN_ROLES and predictor.options.split_sentences is not False
        )
        self._outside = next((label for label in ("O", "o") if label in self._labels), None)
        # The user's own functions may fail, or read what changes.
        options = predictor.options
        self.may_wait = not (callable(options.features) or options.judge_whole_outputs)
        agrees = options.agreement and predictor.spec.is_chunked
        self._agreement = NameAgreement(predictor) if agrees else None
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
        cells = self._cells(document)
        self._fill(document, cells, self.predictor.numbers(cells.inputs, cells.allowed))

    def apply_all(self, documents: Sequence[Document]) -> None:
        divided, allowed = list(map(self._cells, documents)), None
        if any(own.allowed for own in divided):
            allowed = [x for own in divided for x in own.allowed or [None] * len(own.inputs)]
        ids, end = self.predictor.numbers([x for own in divided for x in own.inputs], allowed), 0
        for document, cells in zip(documents, divided, strict=True):
            # A copy, so that one document keeps no other's alive.
            self._fill(document, cells, ids[end : (end := end + len(document))].copy())

    def _fill(self, document: Document, cells: Cells, ids: NDArray[np.int32]) -> None:
        """Write the column, given the answer for each cell on its own."""
        if self.predictor.writes in SPAN_ROLES:
            labelled = LabelledCells(self.predictor, cells, ids)
            if self._agreement and document.scopes is not None:
                self._agreement.apply(document, labelled)
            document.raters[self.writes[0]] = labelled.confidence
        document.columns[self.writes[0]] = Labels(ids, self._labels)

    def rated(self, document: Document) -> Iterator[tuple[list[Any], list[float]]]:
        """Yield each sentence's labels, with the probability of each."""
        inputs, allowed, _ = self._cells(document)
        counts, ratings = self._counts(document), self.predictor.rated(inputs, allowed)
        for own in (list(islice(ratings, count)) for count in counts):
            yield [x for each in own for x in each.labels], [p for x in own for p in x.chosen]

    def nbest(self, document: Document, n: int) -> Iterator[list[tuple[list[Any], float]]]:
        """Yield each sentence's `n` cheapest outputs, with their costs."""
        inputs, allowed, _ = self._cells(document)
        given = zip(inputs, allowed or repeat(None), strict=False)
        ranked = (self.predictor.nbest(tokens, n, permitted) for tokens, permitted in given)
        for count in self._counts(document):
            best = next(ranked)
            for more in islice(ranked, count - 1):
                sums = (
                    (a + b, x + y) for at, (a, x) in enumerate(best, 1) for b, y in more[: n // at]
                )
                best = sorted(sums, key=itemgetter(1))[:n]
            yield best

    def _cells(self, document: Document) -> Cells:
        """Divide a document into the model's inputs, and record any cells that it has."""
        inputs, firsts = self.inputs(document), document.segments.sentence_starts.tolist()
        starts = document.cell_starts() if self._heeds_cells else []
        given = document.allowed.get(self.writes[0])
        listed = document.listed if self.predictor.writes == "entity" else ()
        if not (starts or listed):
            return Cells(inputs, given, firsts)
        kept = {
            first + at: labels
            for first, own in zip(firsts, given or (), strict=False)
            for at, labels in (own or {}).items()
        }
        # A listed name has a column of its own, so here its words are outside every span.
        kept |= {at: self._outside for span in listed for at in document.tokens_of(span[:2])}
        bounds = sorted([*firsts, *starts])
        if starts:
            document.cells[self.writes[0]], words = bounds, document.segments.words
            kept |= {a: self._outside for a, b in pairwise(bounds) if a < b and words[a] in BARS}
            is_shared = inputs is document.inputs  # Models on one trunk then share its work.
            inputs = (
                document.cell_inputs if is_shared else [*cut_into_cells(inputs, firsts, starts)]
            )
        allowed: list[Any] = [None] * len(inputs)
        for at, labels in kept.items():
            cell = bisect_right(bounds, at) - 1
            allowed[cell] = own = allowed[cell] or {}
            own[at - bounds[cell]] = labels
        return Cells(inputs, allowed, bounds)

    def _counts(self, document: Document) -> list[int]:
        """Count the cells of each sentence."""
        starts = document.cell_starts() if self._heeds_cells else []
        return list(np.diff(np.searchsorted(starts, document.segments.sentence_starts)) + 1)

    def inputs(self, document: Document) -> Sequence[Tokens]:
        """Return each sentence with the cells that the model reads."""
        if self._takes_words:
            return document.inputs
        columns = (document.by_sentence(document.columns[name].tolist()) for name in self._earlier)
        return list(map(self._input, document.inputs, *columns))

    def _input(self, tokens: Tokens, *earlier: list[Any]) -> Tokens:
        if self.predictor.encoder.n_columns is None or not tokens:
            return joined(tokens, earlier) if earlier else tokens
        own = list(zip(*map(_cells_of, tokens), strict=False))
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
            fitting = [name for name, x in self._earlier.items() if column.fits(name, x)]
            if not fitting and at >= n_own:
                raise MissingColumn(
                    f"model {n_earlier + 1} reads {column.role} labels of a kind that no model "
                    "before it writes; chain it after the tagger of its training data"
                )
            if sources[at] not in fitting:
                sources[at] = fitting[0] if fitting else at
        return sources[:n_read]


def joined(tokens: Tokens, columns: Sequence[Sequence[Any]]) -> list[tuple[Any, ...]]:
    """Return each token as a tuple, with its cell of each column appended."""
    return [(*_cells_of(token), *added) for token, *added in zip(tokens, *columns, strict=True)]


def _cells_of(token: Any) -> Sequence[Any]:
    return token if isinstance(token, tuple | list) else (token,)
