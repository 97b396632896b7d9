"""The base class of SequenceLabeler and GridLabeler: scikit-learn's estimator interface."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any, TypeVar

from outspace.errors import blaming
from outspace.frontends.base import FrontEnd, check_many
from outspace.frontends.ragged import listed
from outspace.metrics import token_scores
from outspace.prediction.constraints import Allowed
from outspace.storage import schema
from outspace.training.data import Labelled

Self = TypeVar("Self", bound="Estimator")


class Estimator(FrontEnd):
    def fit(
        self: Self,
        X: Iterable[Any],
        y: Iterable[Any],
        X_dev: Iterable[Any] | None = None,
        y_dev: Iterable[Any] | None = None,
        *,
        resume: bool = False,
    ) -> Self:
        """Learn from inputs and their labels. A label of None is unknown.

        Training stops and tunes itself on the development data, or else on a held-out part of
        `X`. With `resume` it starts from the present weights, and may add labels.
        """
        if (X_dev is None) != (y_dev is None):
            raise ValueError("give both X_dev and y_dev, or neither")
        data = self._examples(X, y)
        with blaming("development data"):
            dev = None if X_dev is None else self._examples(X_dev, y_dev)
        self._train(data, dev, resume)
        return self

    def predict(self, X: Iterable[Any], *, allowed: Iterable[Allowed] | None = None) -> list[Any]:
        """Label each input. `allowed` has, for each, a dict from positions to permitted labels."""
        return listed(self._predictor.outputs(self._inputs(X), allowed))

    def nbest(self, x: Any, n: int, allowed: Allowed = None) -> list[tuple[Any, float]]:
        """Up to `n` distinct outputs for one input, with their costs; `predict`'s comes first."""
        return self._predictor.nbest(x, n, allowed)

    def score(self, X: Iterable[Any], y: Iterable[Any]) -> float:
        """The share of the known labels that `predict` gets right."""
        return token_scores(*self._compare(X, y)).accuracy

    def search_errors(self, X: Iterable[Any], y: Iterable[Any]) -> dict[str, float]:
        """Where the errors come from; see `Tagger.search_errors`."""
        from outspace.training.diagnosis import search_errors

        return search_errors(self._predictor, self._examples(X, y))

    @property
    def classes_(self) -> list[Any]:
        """The labels that the model can give."""
        self._require_fit("classes_")
        return self.labels

    @property
    def size_(self) -> int:
        """The bytes that `save` would write."""
        self._require_fit("size_")
        return len(schema.dump(self._predictor))

    def _require_fit(self, attribute: str) -> None:
        if self._trained is None:  # Callers ask with hasattr, so this cannot be a ModelError.
            raise AttributeError(
                f"this {type(self).__name__} has no {attribute} until it is fitted"
            )

    def _compare(self, X: Any, y: Any) -> tuple[list[Sequence[Any]], list[list[Any]]]:
        """The gold labels and the predicted, row by row."""
        predictor, data = self._predictor, self._examples(X, y)
        return data.gold, predictor.flat_outputs(data.predictable(predictor.options))

    def _inputs(self, inputs: Iterable[Any]) -> Iterable[Any]:
        if hasattr(inputs, "tocsr"):  # Each row would pass for a sequence of one site.
            raise TypeError("expected a list with a matrix for each input, not one sparse matrix")
        return super()._inputs(inputs)

    def _examples(self, X: Iterable[Any], y: Iterable[Any] | None) -> Labelled:
        if y is None:
            raise TypeError(f"a {type(self).__name__} needs the labels too, as y")
        check_many(y, "outputs")
        inputs, outputs = list(self._inputs(X)), list(y)
        if len(inputs) != len(outputs):
            raise ValueError(f"there are {len(inputs)} inputs, but labels for {len(outputs)}")
        return self._pair_up(inputs, outputs)

    def _pair_up(self, inputs: list[Any], outputs: list[Any]) -> Labelled:
        raise NotImplementedError
