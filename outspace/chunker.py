"""The chunker, for phrases and named entities."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, TypeVar

from outspace import spans
from outspace._core.scoring import as_tuple
from outspace.errors import blaming
from outspace.frontends import strings, trees
from outspace.frontends.base import check_many
from outspace.frontends.nltk_methods import Sentences, Token
from outspace.frontends.text import TextFrontEnd
from outspace.options import Options
from outspace.prediction.constraints import Allowed
from outspace.prediction.tasks import CHUNKING
from outspace.search.labels import ChunkCoding
from outspace.tokenization.rules import RuleTokenizer, tokenizer_of
from outspace.training.data import Labelled

if TYPE_CHECKING:
    from nltk import Tree

Self = TypeVar("Self", bound="Chunker")


class Chunker(TextFrontEnd):
    """Finds labelled spans. It answers in the scheme it was trained on, always well formed.

    Wherever it takes labelled sentences, they may be NLTK's chunk trees, or texts with spans.

    >>> chunker = Chunker().train([[("New", "B-LOC"), ("York", "I-LOC"), ("sleeps", "O")]])
    >>> chunker.spans(["New", "York", "sleeps"])
    [Span(start=0, end=2, label='LOC')]
    """

    _spec = CHUNKING

    def train(
        self: Self, sentences: Sentences, dev: Sentences | None = None, *, resume: bool = False
    ) -> Self:
        """Learn from labelled sentences, or from texts with spans, which also set the tokenizer.

        A text is (text, [(start, end, label)]), or spaCy's (text, {"entities": [...]}).
        """
        items = list(_checked(sentences))
        if resume or not (items and strings.is_example(items[0])):
            return super().train(items, dev, resume=resume)
        examples = strings.examples_of(items)
        splitting = strings.choose_splitting(examples, Options(**self._params))
        with blaming("development data"):
            dev = None if dev is None else _tokenized(dev, splitting, spans.Scheme())
        super().train(strings.labelled(examples, splitting, spans.Scheme()), dev)
        chosen: Any = {"tokenizer": splitting.name, "split_sentences": splitting.sentences}
        self._adopt(replace(self._predictor, options=replace(self._predictor.options, **chosen)))
        return self

    def spans(
        self, tokens: Iterable[Token], allowed: Allowed = None, return_conf: bool = False
    ) -> list[Any]:
        """The chunks as Spans, or with `return_conf` as (Span, probability) pairs."""
        if not return_conf:
            return spans.decode(token[-1] for token in self.tag(tokens, allowed))
        (rated,) = self._predictor.rated([as_tuple(tokens)], [allowed])
        own, power = rated.own.tolist(), self._predictor.model.span_power
        # A span is as doubtful as its most doubtful label.
        return [(s, min(own[s.start : s.end]) ** power) for s in spans.decode(rated.labels)]

    def parse(self, tokens: Iterable[Token], allowed: Allowed = None) -> Tree:
        """An nltk.Tree "S" with a subtree for each chunk. Its leaves are the tokens, unchanged."""
        leaves = trees.flat_tokens(tokens)
        return trees.build(leaves, self.spans(leaves, allowed))

    def parse_sents(self, sents: Iterable[Iterable[Token]]) -> Iterator[Tree]:
        """A tree for each sentence; lazy, as in NLTK."""
        return map(self.parse, sents)

    def parse_one(self, sent: Iterable[Token]) -> Tree:
        """Return the tree that `parse` gives; NLTK's parsers have this name too."""
        return self.parse(sent)

    def parse_all(self, sent: Iterable[Token]) -> list[Tree]:
        """A list of the one tree that `parse` gives. For runners-up, see `nbest`."""
        return [self.parse(sent)]

    def accuracy(self, gold: Sentences) -> Any:
        """The share of labels that `tag` gets right or, if `gold` is trees, NLTK's ChunkScore."""
        sentences = list(_checked(gold))
        if not any(map(trees.is_tree, sentences)):
            return super().accuracy(sentences)
        if not all(map(trees.is_tree, sentences)):
            raise TypeError("the gold sentences must be all trees or all lists of tuples")
        from nltk.chunk import ChunkScore

        score = ChunkScore()
        tree: Tree
        for tree in sentences:
            score.score(trees.with_pairs(tree), trees.with_pairs(self.parse(tree.leaves())))
        return score

    def f1(self, gold: Sentences) -> float:
        """The F1 of whole chunks against `gold`, as conlleval counts them."""
        from outspace.metrics import chunk_scores

        return chunk_scores(*self._compare(gold)).overall.f1

    def _score(self, gold: Sentences) -> float:
        return self.f1(gold)

    def _rows(self, sentence: Any) -> Sequence[Any]:
        if trees.is_tree(sentence):
            return trees.rows(sentence, spans.Scheme())
        return super()._rows(sentence)

    def _labelled(self, sentences: Sentences, n_columns: int | None) -> Labelled:
        trained = self._trained
        splitting = tokenizer_of(trained.options if trained else Options(**self._params))
        scheme = getattr(trained and trained.coding, "scheme", spans.Scheme())
        return super()._labelled(_tokenized(sentences, splitting, scheme), n_columns)

    def _compare(self, gold: Sentences) -> tuple[list[Sequence[Any]], list[list[Any]]]:
        """Return the gold and predicted labels. Trees are encoded in the model's scheme."""
        coding = self._predictor.coding
        assert isinstance(coding, ChunkCoding)
        return super()._compare(
            trees.rows(sentence, coding.scheme) if trees.is_tree(sentence) else sentence
            for sentence in _checked(gold)
        )


def _tokenized(sentences: Sentences, splitting: RuleTokenizer, scheme: spans.Scheme) -> list[Any]:
    items = list(_checked(sentences))
    if items and strings.is_example(items[0]):
        return strings.labelled(strings.examples_of(items), splitting, scheme)
    return items


def _checked(sentences: Sentences) -> Sentences:
    if trees.is_tree(sentences):  # Its chunks would pass for sentences.
        raise TypeError("expected a list of trees, not one tree")
    check_many(sentences, "sentences")
    return sentences
