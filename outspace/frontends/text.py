"""What Tagger and Chunker share: sentences of tokens in, tuples that end in a label out."""

from __future__ import annotations

import operator
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from outspace._core.scoring import as_tuple
from outspace._core.searching import TextDecoder
from outspace.features.numeric import blaming, name_key
from outspace.features.sites import Encoder
from outspace.features.text import TextEncoder
from outspace.frontends.base import FrontEnd, Labelled, check_many
from outspace.options import Options
from outspace.prediction.constraints import Allowed, word_of
from outspace.prediction.pool import DecoderPool, map_in_order
from outspace.prediction.predictor import BATCH_SITES, Portion, Predictor
from outspace.search.labels import PlainCoding

if TYPE_CHECKING:
    from outspace.explanation import Explanation

Self = TypeVar("Self", bound="TextFrontEnd")
Token = str | Sequence[str]  # a word, or a word and further columns
Tagged = list[tuple[Any, ...]]
Sentences = Iterable[Iterable[Any]]

_tag, _tag_sents = TextDecoder.tag, TextDecoder.tag_sents


class TextFrontEnd(FrontEnd):
    _foreign_options = ("grid", "void")

    def train(
        self: Self, sentences: Sentences, dev: Sentences | None = None, *, resume: bool = False
    ) -> Self:
        """Learn from sentences of tuples, word first and label last. A label of None is unknown.

        Training stops and tunes itself on `dev`, or else on a held-out part of `sentences`. With
        `resume` it starts from the present weights, and may add labels.
        """
        data = self._labelled(sentences, self.n_columns if resume else None)
        with blaming("development data"):
            held_out = None if dev is None else self._labelled(dev, _n_columns(data.inputs))
        trained = self._train(data, held_out, resume)
        words = set(map(word_of, chain.from_iterable(data.inputs)))
        keys = np.fromiter(map(name_key, words), np.uint32)
        self._adopt(replace(trained, vocabulary=np.union1d(trained.vocabulary, keys)))
        return self

    def tag(
        self, tokens: Iterable[Token], allowed: Allowed = None, return_conf: bool = False
    ) -> Tagged:
        """Return each token as a tuple with its label appended, and its probability if asked.

        `allowed` maps positions to the label or labels permitted there.
        """
        if allowed is None and not return_conf and self._pool is not None:
            return self._pool.run(_tag, tokens)
        return self._tag_portion(Portion([_listed(tokens)], [allowed], 0), return_conf)[0]

    def tag_sents(
        self,
        sentences: Iterable[Iterable[Token]],
        threads: int = 1,
        *,
        allowed: Iterable[Allowed] | None = None,
        return_conf: bool = False,
    ) -> list[Tagged]:
        """Tag each sentence, in order. `allowed` has one entry for each."""
        if operator.index(threads) < 1:
            raise ValueError(f"threads must be at least 1: {threads}")
        predictor, pool = self._predictor, self._pool
        if allowed is None and not return_conf and pool is not None:
            check_many(sentences, "sentences")
            tagged = map_in_order(partial(pool.run, _tag_sents), _batches(sentences), threads)
        else:
            portions = predictor.portions(self._inputs(sentences), allowed)
            tag = partial(self._tag_portion, return_conf=return_conf)
            tagged = map_in_order(tag, portions, threads)
        return list(chain.from_iterable(tagged))

    def nbest(
        self, tokens: Iterable[Token], n: int, allowed: Allowed = None
    ) -> list[tuple[Tagged, float]]:
        """Up to `n` distinct taggings with their costs, cheapest first. The first is `tag`'s."""
        tokens = _listed(tokens)
        found = self._predictor.nbest(tokens, n, allowed)
        return [(_joined(tokens, labels), cost) for labels, cost in found]

    def explain(self, x: Iterable[Token], allowed: Allowed = None) -> Explanation:
        """The search's steps for one sentence, and the features that decided. Print it."""
        tokens = _listed(x)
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
        data = self._labelled(gold, self.n_columns)
        return self._predictor.search_errors(data.inputs, data.gold)

    def knows(self, word: str) -> bool:
        """Whether the training data had this word, as written."""
        vocabulary, key = self._predictor.vocabulary, np.uint32(name_key(word))
        return key in vocabulary[vocabulary.searchsorted(key) :][:1]

    @property
    def n_columns(self) -> int | None:
        """How many columns of a token the model reads; None if a feature function decides."""
        encoder = self._predictor.encoder
        return encoder.n_columns if isinstance(encoder, TextEncoder) else None

    def _adopt(self, predictor: Predictor | None) -> None:
        super()._adopt(predictor)
        self._pool = DecoderPool.of(predictor) if predictor else None

    def _tag_portion(self, portion: Portion, return_conf: bool) -> list[Tagged]:
        if not return_conf:
            return list(map(_joined, portion.inputs, self._predictor.outputs_of(portion)))
        ratings = self._predictor.ratings_of(portion)
        return [_joined(rated.input, rated.labels, rated.chosen.tolist()) for rated in ratings]

    def _inputs(self, inputs: Iterable[Any]) -> Iterable[Any]:
        check_many(inputs, "sentences")
        return map(_listed, inputs)

    def _examples(self, data: Iterable[Any], y: Iterable[Any] | None) -> Labelled:
        if y is not None:
            raise TypeError(f"a {type(self).__name__} takes the labels inside the sentences")
        return self._labelled(data, None)

    def _compare(self, gold: Sentences) -> tuple[list[Sequence[Any]], list[list[Any]]]:
        """The gold labels, and the predicted."""
        data = self._labelled(gold, None)
        predicted = self.tag_sents(data.inputs)
        return data.gold, [[token[-1] for token in sentence] for sentence in predicted]

    def _rows(self, sentence: Any) -> Sequence[Any]:
        """A training sentence as tuples."""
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

    def _fit_encoder(self, inputs: list[Any], coding: PlainCoding, options: Options) -> Encoder:
        n_columns = _n_columns(inputs) or 1
        return TextEncoder.build(options, self._preset(inputs, n_columns, coding), n_columns)

    def _preset(self, inputs: list[Any], n_columns: int, coding: PlainCoding) -> str:
        raise NotImplementedError


def _listed(tokens: Iterable[Any]) -> list[Any]:
    return list(as_tuple(tokens))


def _checked_columns(rows: Sequence[Any], n_columns: int | None) -> int | None:
    """The columns before the label, which must be `n_columns` if that is given."""
    if n_columns and set(map(type, rows)) == {tuple} and set(map(len, rows)) == {n_columns + 1}:
        return n_columns
    for position, row in enumerate(rows):
        if not isinstance(row, tuple | list) or len(row) < 2:
            raise TypeError(f"token {position} is {row!r:.60}, not a tuple such as (word, label)")
        n_columns = n_columns or len(row) - 1
        if len(row) != n_columns + 1:
            raise ValueError(f"token {position} has {len(row)} columns, not {n_columns + 1}")
    return n_columns


def _n_columns(inputs: list[Any]) -> int | None:
    token = next(chain.from_iterable(inputs), None)
    return None if token is None else len(token) if isinstance(token, tuple) else 1


def _batches(sentences: Iterable[Any]) -> Iterator[list[Any]]:
    batch, n_sites = [], 0
    for sentence in sentences:
        batch.append(as_tuple(sentence))
        n_sites += len(batch[-1]) + 1
        if n_sites >= BATCH_SITES:
            yield batch
            batch, n_sites = [], 0
    if batch:
        yield batch


def _joined(tokens: Sequence[Any], *columns: Sequence[Any]) -> Tagged:
    return [
        (*token, *added) if isinstance(token, tuple | list) else (token, *added)
        for token, *added in zip(tokens, *columns, strict=True)
    ]
