"""The base class of Tagger and Chunker, which take tokens and return them with labels."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain
from operator import methodcaller
from typing import TYPE_CHECKING, Any, TypeVar

from outspace._core.scoring import as_tuple
from outspace.components.model import joined
from outspace.errors import blaming
from outspace.features.text import count_columns
from outspace.frontends.base import FrontEnd, check_many
from outspace.frontends.nltk_methods import NltkMethods, Sentences, Tagged, Token
from outspace.frontends.ragged import listed
from outspace.frontends.trees import is_tree
from outspace.prediction.constraints import Allowed, word_of
from outspace.prediction.predictor import Portion, Predictor
from outspace.support.threads import map_in_order
from outspace.training.data import Labelled

if TYPE_CHECKING:
    from outspace.explanation import Explanation

Self = TypeVar("Self", bound="TextFrontEnd")
_TAGGED, _RATED = methodcaller("tagged", False), methodcaller("tagged", True)  # with no frame


class TextFrontEnd(FrontEnd, NltkMethods):
    def train(
        self: Self, sentences: Sentences, dev: Sentences | None = None, *, resume: bool = False
    ) -> Self:
        """Learn from sentences of tuples, word first and label last. A label of None is unknown.

        Training stops and tunes itself on `dev`, or else on a held-out part of `sentences`. With
        `resume` it starts from the present weights, and may add labels.
        """
        data = self._labelled(sentences, self._n_columns_wanted if resume else None)
        with blaming("development data"):
            held_out = None if dev is None else self._labelled(dev, count_columns(data.inputs))
        self._train(data, held_out, resume)
        return self

    def fit(self: Self, X: Sentences, y: Iterable[Iterable[Any]] | None = None) -> Self:
        """`train`, for scikit-learn. The labels are in `y`, or else inside the sentences."""
        return self.train(_with_labels(X, y))

    def predict(self, X: Iterable[Iterable[Token]]) -> list[list[Any]]:
        """The labels alone, for each sentence."""
        return listed(self._predictor.outputs(self._inputs(X)))

    def score(self, X: Sentences, y: Iterable[Iterable[Any]] | None = None) -> float:
        """A Tagger's accuracy or a Chunker's F1, on data as `fit` takes it."""
        return self._score(_with_labels(X, y))

    def tag(
        self, tokens: Iterable[Token], allowed: Allowed = None, return_conf: bool = False
    ) -> Tagged:
        """Return each token as a tuple with its label appended, and its probability if asked.

        `allowed` maps positions to the label or labels permitted there.
        """
        job = _RATED if return_conf else _TAGGED
        given = None if allowed is None else (allowed,)
        predictor = self._trained or self._predictor  # The property, for its error, is slower.
        tagged: Tagged = predictor.workers.run(job, [as_tuple(tokens)], given)[0]
        return tagged

    def tag_sents(
        self,
        sentences: Iterable[Iterable[Token]],
        threads: int = 1,
        *,
        allowed: Iterable[Allowed] | None = None,
        return_conf: bool = False,
    ) -> list[Tagged]:
        """Tag each sentence, in order. `allowed` has one entry for each."""
        predictor = self._predictor
        job = _RATED if return_conf else _TAGGED

        def tag(portion: Portion) -> Any:
            return predictor.workers.run(job, *portion)

        portions = predictor.portions(self._inputs(sentences), allowed)
        return list(chain.from_iterable(map_in_order(tag, portions, threads)))

    def nbest(
        self, tokens: Iterable[Token], n: int, allowed: Allowed = None
    ) -> list[tuple[Tagged, float]]:
        """Up to `n` distinct taggings with their costs, cheapest first. The first is `tag`'s."""
        tokens = as_tuple(tokens)
        found = self._predictor.nbest(tokens, n, allowed)
        return [(joined(tokens, [labels]), cost) for labels, cost in found]

    def explain(self, x: Iterable[Token], allowed: Allowed = None) -> Explanation:
        """The search's steps for one sentence, and the features that decided. Print it."""
        tokens = as_tuple(x)
        explanation = super().explain(tokens, allowed)
        return replace(explanation, words=list(map(word_of, tokens)))

    def accuracy(self, gold: Sentences) -> Any:
        """The share of the known labels in `gold` that `tag` gets right."""
        from outspace.metrics import token_scores

        return token_scores(*self._compare(gold)).accuracy

    def search_errors(self, gold: Sentences) -> dict[str, float]:
        """Where the errors on `gold` come from, as shares of its labels.

        `generation_loss` remains even if the best output that the search saw is picked, so more
        search may help. `selection_loss` is the rest, which takes better features or more data.
        `imitation_error` and `recurrent_error` are the classifier's, given gold history or its own.
        """
        from outspace.training.diagnosis import search_errors

        return search_errors(self._predictor, self._labelled(gold, self._n_columns_wanted))

    def knows(self, word: str) -> bool:
        """Whether the training data had this word more than once. No long number is known."""
        return self._predictor.knows(word)

    @property
    def n_columns(self) -> int | None:
        """How many columns of a token the model reads; None if a feature function decides."""
        return self._predictor.encoder.n_columns

    @property
    def _n_columns_wanted(self) -> int | None:
        """The columns that labelled data must have; None if a network reads only the words."""
        return self.n_columns if self._predictor.encoder.n_summed else None

    def _score(self, gold: Sentences) -> float:
        return float(self.accuracy(gold))

    def _adopt(self, predictor: Predictor | None) -> None:
        super()._adopt(predictor)
        self._last_question = None

    def __getstate__(self) -> dict[str, Any]:
        return {**super().__getstate__(), "_last_question": None}

    def _inputs(self, inputs: Iterable[Any]) -> Iterable[Any]:
        check_many(inputs, "sentences")
        return map(as_tuple, inputs)

    def _examples(self, data: Iterable[Any], y: Iterable[Any] | None) -> Labelled:
        if y is not None:
            raise TypeError(f"a {type(self).__name__} takes the labels inside the sentences")
        return self._labelled(data, None)

    def _compare(self, gold: Sentences) -> tuple[list[Sequence[Any]], list[list[Any]]]:
        """The gold labels, and the predicted."""
        data = self._labelled(gold, None)
        return data.gold, self._predictor.outputs(data.inputs)

    def _rows(self, sentence: Any) -> Sequence[Any]:
        """A training sentence as tuples."""
        if is_tree(sentence):  # A subtree is a list, and would pass for a token.
            raise TypeError("it is a tree; pass tree.pos() or tree.leaves(), or use a Chunker")
        return as_tuple(sentence)

    def _labelled(self, sentences: Sentences, n_columns: int | None) -> Labelled:
        check_many(sentences, "sentences")
        inputs: list[Any] = []
        gold: list[Any] = []
        for index, sentence in enumerate(sentences):
            try:
                rows = self._rows(sentence)
                n_columns = _checked_columns(rows, n_columns)
            except (TypeError, ValueError):
                with blaming(f"sentence {index}"):
                    raise
            inputs.append([row[0] if n_columns == 1 else tuple(row[:-1]) for row in rows])
            gold.append([row[-1] for row in rows])
        return Labelled(inputs, gold, inputs, gold)


def _with_labels(X: Sentences, y: Iterable[Iterable[Any]] | None) -> Sentences:
    if y is None:
        return X
    check_many(X, "sentences")
    sentences, outputs = list(map(as_tuple, X)), list(map(as_tuple, y))
    if len(sentences) != len(outputs):
        raise ValueError(f"there are {len(sentences)} inputs, but labels for {len(outputs)}")
    for index, (tokens, labels) in enumerate(zip(sentences, outputs, strict=True)):
        if len(tokens) != len(labels):
            raise ValueError(f"sentence {index} has {len(tokens)} tokens, but {len(labels)} labels")
    return [joined(tokens, [labels]) for tokens, labels in zip(sentences, outputs, strict=True)]


def _checked_columns(rows: Sequence[Any], n_columns: int | None) -> int | None:
    """Count the columns before the label, which must be `n_columns` if that is given."""
    if n_columns and set(map(type, rows)) == {tuple} and set(map(len, rows)) == {n_columns + 1}:
        return n_columns
    for position, row in enumerate(rows):
        if not isinstance(row, tuple | list) or len(row) < 2:
            raise TypeError(f"token {position} is {row!r:.60}, not a tuple such as (word, label)")
        n_columns = n_columns or len(row) - 1
        if len(row) != n_columns + 1:
            raise ValueError(f"token {position} has {len(row)} columns, not {n_columns + 1}")
    return n_columns
