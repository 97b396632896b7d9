"""What SequenceLabeler and GridLabeler share: the estimator interface of scikit-learn."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeVar

import numpy as np

from outspace.coding import PlainCoding
from outspace.config import Options
from outspace.features.numeric import blaming
from outspace.features.sites import Encoder
from outspace.frontend import FrontEnd, Labelled
from outspace.metrics import token_scores
from outspace.predictor import Allowed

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
        data = self._labelled(X, y)
        with blaming("development data"):
            dev = None if X_dev is None else self._labelled(X_dev, y_dev)
        self._adopt(self._train(data, dev, resume))
        return self

    def predict(self, X: Iterable[Any], *, allowed: Iterable[Allowed] | None = None) -> list[Any]:
        """Label each input. `allowed` has, for each, a dict from positions to permitted labels."""
        return self._predictor.outputs(listed(X), None if allowed is None else list(allowed))

    def nbest(self, x: Any, n: int, allowed: Allowed = None) -> list[tuple[Any, float]]:
        """Up to `n` distinct outputs for one input, with their costs; `predict`'s comes first."""
        return self._predictor.nbest(x, n, allowed)

    def score(self, X: Iterable[Any], y: Iterable[Any]) -> float:
        """The share of the known labels that `predict` gets right."""
        return token_scores(*self._compare(X, y)).accuracy

    def search_errors(self, X: Iterable[Any], y: Iterable[Any]) -> dict[str, float]:
        """Where the errors come from; see `Tagger.search_errors`."""
        data = self._labelled(X, y)
        return self._predictor.search_errors(self._predictable(data), data.gold)

    @property
    def classes_(self) -> list[Any]:
        if self._trained is None:  # Callers ask with hasattr.
            raise AttributeError(f"this {type(self).__name__} has no classes_ until it is fitted")
        return self.labels

    def __sklearn_is_fitted__(self) -> bool:
        return self._trained is not None

    def __sklearn_tags__(self) -> Any:
        """Not a classifier, or scikit-learn would try to stratify folds by whole outputs."""
        from sklearn.utils import InputTags, Tags, TargetTags

        return Tags(
            estimator_type=None,
            target_tags=TargetTags(required=True),
            input_tags=InputTags(two_d_array=False),
        )

    def _compare(self, X: Any, y: Any) -> tuple[list[Sequence[Any]], list[list[Any]]]:
        """The gold labels and the predicted, row by row."""
        data = self._labelled(X, y)
        outputs = self._predictor.outputs(self._predictable(data))
        return data.gold, [o.ravel().tolist() if isinstance(o, np.ndarray) else o for o in outputs]

    def _predictable(self, data: Labelled) -> list[Any]:
        options = self._predictor.options
        return data.inputs if options.output_features or options.penalties else data.encodable

    def _labelled(self, X: Any, y: Any) -> Labelled:
        inputs, outputs = listed(X), listed(y)
        if len(inputs) != len(outputs):
            raise ValueError(f"there are {len(inputs)} inputs, but labels for {len(outputs)}")
        return self._pair_up(inputs, outputs)

    def _pair_up(self, inputs: list[Any], outputs: list[Any]) -> Labelled:
        raise NotImplementedError

    def _fit_encoder(self, inputs: list[Any], coding: PlainCoding, options: Options) -> Encoder:
        if options.features is not None:
            raise ValueError(
                f"the features of a {type(self).__name__} can only be a function; "
                "presets and templates are for Tagger and Chunker"
            )
        return self._fit_vectors(inputs, options)


def listed(items: Any) -> list[Any]:
    if isinstance(items, str | bytes | os.PathLike | Mapping) or not isinstance(items, Iterable):
        raise TypeError(f"expected a list with an entry for each input, not {type(items).__name__}")
    return list(items)
