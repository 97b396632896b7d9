"""The sequence labeler, over the user's own features."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Set
from typing import Any

import numpy as np

from outspace.frontends.estimator import Estimator
from outspace.prediction.constraints import Allowed
from outspace.training.data import Labelled


class SequenceLabeler(Estimator):
    """A sequence is a list of dicts or string lists, a [T, D] matrix, or a data frame.

    >>> X, y = [[{"word": "Dogs"}, {"word": "bark"}]], [["NOUN", "VERB"]]
    >>> SequenceLabeler().fit(X, y).predict(X)
    [['NOUN', 'VERB']]
    """

    _kind = "sequence"

    def predict_marginals(
        self, X: Iterable[Any], *, allowed: Iterable[Allowed] | None = None
    ) -> list[list[dict[Any, float]]]:
        """For each position of each sequence, the probability of every label."""
        labels = self.labels
        return [
            [dict(zip(labels, row, strict=True)) for row in rated.classes.tolist()]
            for rated in self._predictor.rated(self._inputs(X), allowed)
        ]

    def predict_single(self, xseq: Any) -> list[Any]:
        """The labels of one sequence."""
        return list(self.predict([xseq])[0])

    def predict_marginals_single(self, xseq: Any) -> list[dict[Any, float]]:
        """For each position of one sequence, the probability of every label."""
        return self.predict_marginals([xseq])[0]

    def _pair_up(self, inputs: list[Any], outputs: list[Any]) -> Labelled:
        gold: list[Any] = []
        for index, labels in enumerate(outputs):
            if isinstance(labels, str | bytes | Mapping | Set) or not isinstance(labels, Iterable):
                raise TypeError(f"sequence {index}: expected a list of labels, not {labels!r:.60}")
            gold.append(labels.tolist() if isinstance(labels, np.ndarray) else list(labels))
        return Labelled(inputs, gold, inputs, gold)
