"""SequenceLabeler, the public model for sequences of the user's own features."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Set
from typing import Any

import numpy as np

from outspace.features.numeric import name_key
from outspace.frontends.estimator import Estimator
from outspace.prediction import weights
from outspace.prediction.constraints import Allowed
from outspace.prediction.tasks import SEQUENCE_LABELLING
from outspace.training.data import Labelled


class SequenceLabeler(Estimator):
    """Labels sequences: lists of dicts or of string lists, [T, D] matrices, or data frames.

    >>> X, y = [[{"word": "Dogs"}, {"word": "bark"}]], [["NOUN", "VERB"]]
    >>> SequenceLabeler().fit(X, y).predict(X)
    [['NOUN', 'VERB']]
    """

    _spec = SEQUENCE_LABELLING
    _feature_names: frozenset[str] = frozenset()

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

    @property
    def state_features_(self) -> dict[tuple[str, Any], float]:
        """The cost's weight, in margins, for each named feature and label; positive favours it."""
        self._require_fit("state_features_")
        if not self._feature_names:
            raise AttributeError(
                "state_features_ needs the names of features, which a matrix lacks and a model "
                "file does not hold; a pickle does"
            )
        return weights.of_features(self._predictor, sorted(self._feature_names))

    @property
    def transition_features_(self) -> dict[tuple[Any, Any], float]:
        """The cost's weight, in margins, for each label and the next."""
        self._require_fit("transition_features_")
        return weights.of_transitions(self._predictor)

    def _train(self, data: Labelled, dev: Labelled | None, resume: bool) -> None:
        super()._train(data, dev, resume)
        encoder = self._predictor.encoder
        seen: frozenset[str] = getattr(getattr(encoder, "inner", encoder), "seen", frozenset())
        names = seen | self._feature_names if resume else seen
        weighted = set(self._predictor.model.features.tolist())  # A pickle holds the names as text.
        self._feature_names = frozenset(name for name in names if name_key(name) in weighted)

    def _pair_up(self, inputs: list[Any], outputs: list[Any]) -> Labelled:
        gold: list[Any] = []
        for index, labels in enumerate(outputs):
            if isinstance(labels, str | bytes | Mapping | Set) or not isinstance(labels, Iterable):
                raise TypeError(f"sequence {index}: expected a list of labels, not {labels!r:.60}")
            gold.append(labels.tolist() if isinstance(labels, np.ndarray) else list(labels))
        return Labelled(inputs, gold, inputs, gold)
