"""Scores for predicted labels. All are fractions, and a zero denominator gives 0."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from outspace.spans import Span, decode

Gold = Iterable[Sequence[str | None]]  # None is an unknown label
Predicted = Iterable[Sequence[str]]


@dataclass(frozen=True)
class Score:
    """How many items are in the gold, in the prediction, and in both."""

    gold: int
    predicted: int
    correct: int

    @property
    def precision(self) -> float:
        return _ratio(self.correct, self.predicted)

    @property
    def recall(self) -> float:
        return _ratio(self.correct, self.gold)

    @property
    def f1(self) -> float:
        return _ratio(2 * self.correct, self.gold + self.predicted)

    @property
    def iou(self) -> float:
        """The intersection over the union."""
        return _ratio(self.correct, self.gold + self.predicted - self.correct)

    def as_dict(self) -> dict[str, float]:
        return {"precision": self.precision, "recall": self.recall, "f1": self.f1, **vars(self)}


@dataclass(frozen=True)
class TokenScores:
    """Accuracy, scores by label and confusions, from counts of (gold, predicted) pairs."""

    pairs: Mapping[tuple[str, str], int]

    @property
    def n_tokens(self) -> int:
        return sum(self.pairs.values())

    @property
    def accuracy(self) -> float:
        correct = sum(count for (gold, guess), count in self.pairs.items() if gold == guess)
        return _ratio(correct, self.n_tokens)

    @property
    def per_label(self) -> dict[str, Score]:
        gold: Counter[str] = Counter()
        predicted: Counter[str] = Counter()
        for (truth, guess), count in self.pairs.items():
            gold[truth] += count
            predicted[guess] += count
        return {
            label: Score(gold[label], predicted[label], self.pairs.get((label, label), 0))
            for label in sorted(gold | predicted)
        }

    def confusions(self, limit: int | None = None) -> list[tuple[str, str, int]]:
        """Return (gold, predicted, count) for the commonest errors; ties in label order."""
        errors = [(gold, guess, n) for (gold, guess), n in self.pairs.items() if gold != guess]
        return sorted(errors, key=lambda error: (-error[2], error))[:limit]


@dataclass(frozen=True)
class ChunkScores:
    overall: Score
    per_type: dict[str, Score]


class ChunkError(NamedTuple):
    kind: str  # missed, spurious, mistyped or boundary
    gold: Span | None
    predicted: Span | None


def token_scores(gold: Gold, predicted: Predicted) -> TokenScores:
    """Compare labels one by one, skipping tokens whose gold label is None.

    >>> token_scores([["DT", "NN", None]], [["DT", "VB", "RB"]]).accuracy
    0.5
    """
    pairs = Counter(
        (truth, guess)
        for truths, guesses in _aligned(gold, predicted)
        for truth, guess in zip(truths, guesses, strict=True)
        if truth is not None
    )
    return TokenScores(pairs)


def chunk_scores(gold: Gold, predicted: Predicted) -> ChunkScores:
    """Score as conlleval does: a chunk is right when its start, end and type all match.

    Chunks that hold or touch an unknown gold label count on neither side, since their true
    extent is unknown. Raises ValueError for a label that is no chunk tag.

    >>> chunk_scores([["B-NP", "I-NP", "B-VP"]], [["B-NP", "O", "B-VP"]]).overall
    Score(gold=2, predicted=2, correct=1)
    """
    return span_scores(scorable_chunks(*pair) for pair in _aligned(gold, predicted))


def span_scores(pairs: Iterable[tuple[set[Span], set[Span]]]) -> ChunkScores:
    """Score each input's (gold, predicted) spans. They may count any unit, and may overlap."""
    in_gold: Counter[str] = Counter()
    in_prediction: Counter[str] = Counter()
    in_both: Counter[str] = Counter()
    for true_spans, guessed_spans in pairs:
        in_gold.update(span.label for span in true_spans)
        in_prediction.update(span.label for span in guessed_spans)
        in_both.update(span.label for span in true_spans & guessed_spans)
    per_type = {
        kind: Score(in_gold[kind], in_prediction[kind], in_both[kind])
        for kind in sorted(in_gold | in_prediction)
    }
    return ChunkScores(Score(in_gold.total(), in_prediction.total(), in_both.total()), per_type)


def chunk_errors(gold: Sequence[str | None], predicted: Sequence[str]) -> list[ChunkError]:
    """List the wrong chunks of one sentence, pairing gold and predicted ones that overlap.

    >>> [error.kind for error in chunk_errors(["B-X", "I-X", "B-Y"], ["B-X", "O", "O"])]
    ['boundary', 'missed']
    """
    return span_errors(*scorable_chunks(gold, predicted))


def span_errors(true: set[Span], guessed: set[Span]) -> list[ChunkError]:
    """List what `span_scores` counts as wrong in one input. Only gold spans may overlap."""
    guess_at = {at: span for span in guessed - true for at in range(span.start, span.end)}
    errors = []
    for span in true - guessed:
        overlapping = {guess_at[at] for at in range(span.start, span.end) if at in guess_at}
        errors += [
            ChunkError("mistyped" if guess[:2] == span[:2] else "boundary", span, guess)
            for guess in overlapping
        ] or [ChunkError("missed", span, None)]
    unpaired = guessed - true - {error.predicted for error in errors}
    errors += [ChunkError("spurious", None, span) for span in unpaired]
    return sorted(errors, key=lambda error: list(filter(None, error[1:])))


def scorable_chunks(
    gold: Sequence[str | None], predicted: Sequence[str]
) -> tuple[set[Span], set[Span]]:
    """Return the gold and predicted chunks that neither hold nor touch an unknown gold label."""

    def chunks(labels: Iterable[str]) -> set[Span]:
        return {x for x in decode(labels) if None not in gold[max(x.start - 1, 0) : x.end + 1]}

    return chunks("O" if label is None else label for label in gold), chunks(predicted)


def calibration_error(confidences: ArrayLike, correct: ArrayLike, n_bins: int = 10) -> float:
    """Return the expected calibration error of [N] probabilities against [N] outcomes.

    It is the gap between confidence and accuracy in bins of equal width, weighted by their size.

    >>> calibration_error([0.75, 0.75, 1.0, 1.0], [True, False, True, True])
    0.125
    """
    probability = np.asarray(confidences, dtype=np.float64)
    outcome = np.asarray(correct, dtype=np.bool_)
    if probability.ndim != 1 or probability.shape != outcome.shape:
        raise ValueError("confidences and outcomes must be flat and of equal length")
    if not np.all((probability >= 0) & (probability <= 1)):
        raise ValueError("confidences must lie between 0 and 1")
    bins = np.minimum((probability * n_bins).astype(np.intp), n_bins - 1)
    gaps = np.bincount(bins, weights=probability - outcome)
    return _ratio(float(np.abs(gaps).sum()), len(probability))


def _aligned(
    gold: Gold, predicted: Predicted
) -> Iterator[tuple[Sequence[str | None], Sequence[str]]]:
    for index, (truths, guesses) in enumerate(zip_longest(gold, predicted)):
        if truths is None or guesses is None:
            raise ValueError(f"sequence {index} is missing from the gold or from the prediction")
        if isinstance(truths, str) or isinstance(guesses, str):
            raise TypeError("expected a list of labels for each sequence, not a str")
        if len(truths) != len(guesses):
            raise ValueError(
                f"sequence {index} has {len(truths)} gold labels and {len(guesses)} predicted"
            )
        yield truths, guesses


def _ratio(part: float, whole: int) -> float:
    return part / whole if whole else 0.0
