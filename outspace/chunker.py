"""The chunker, for phrases and named entities."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, TypeVar

from outspace import spans
from outspace._core.scoring import as_tuple
from outspace.annotation.gold import GoldText, TextSentence, compared, with_texts
from outspace.errors import blaming
from outspace.frontends import strings, trees
from outspace.frontends.base import check_many
from outspace.frontends.nltk_methods import Sentences, Token
from outspace.frontends.text import TextFrontEnd
from outspace.metrics import span_scores
from outspace.options import Options
from outspace.prediction.constraints import Allowed
from outspace.prediction.tasks import CHUNKING
from outspace.search.labels import ChunkCoding
from outspace.spans import Scheme
from outspace.tokenization.rules import tokenizer_of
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
        items = strings.checked(with_texts(_checked(sentences)))
        texts = [item for item in items if isinstance(item, GoldText) and not item.own_segments]
        options, scheme = Options(**self._params), self._scheme if resume else Scheme()
        if resume:
            tokenizer = tokenizer_of(options if options.tokenizer else self._predictor.options)
        else:
            tokenizer = strings.choose_tokenizer(texts, options) if texts else tokenizer_of(options)
        if dev is not None:
            with blaming("development data"):
                dev = strings.checked(with_texts(_checked(dev)), may_overlap=True)
                dev = [
                    list(x) if isinstance(x, TextSentence) else x
                    for x in strings.for_scoring(dev, tokenizer, scheme)
                ]
        super().train(strings.for_training(items, tokenizer, scheme), dev, resume=resume)
        if resume or not texts:
            return self
        chosen: Any = {"tokenizer": tokenizer.name, "split_sentences": tokenizer.sentences}
        self._adopt(replace(self._predictor, options=replace(self._predictor.options, **chosen)))
        return self

    def spans(
        self, tokens: Iterable[Token], allowed: Allowed = None, return_conf: bool = False
    ) -> list[Any]:
        """The chunks as Spans, or with `return_conf` as (Span, probability) pairs."""
        if not return_conf:
            return spans.decode(token[-1] for token in self.tag(tokens, allowed))
        (rated,) = self._predictor.rated([as_tuple(tokens)], [allowed])
        own, calibrated = rated.own.tolist(), self._predictor.model.span_probability
        return [(s, calibrated(min(own[s.start : s.end]))) for s in spans.decode(rated.labels)]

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
        """Return the F1 of whole chunks against `gold`, as conlleval counts them.

        Texts with spans are labelled as plain text, and compared in characters with every span.
        """
        sentences = self._scorable(gold)
        return span_scores(map(compared, sentences, *super()._compare(sentences))).overall.f1

    def _score(self, gold: Sentences) -> float:
        return self.f1(gold)

    def _rows(self, sentence: Any) -> Sequence[Any]:
        if trees.is_tree(sentence):
            return trees.rows(sentence, Scheme())
        return super()._rows(sentence)

    @property
    def _scheme(self) -> Scheme:
        coding = self._predictor.coding
        assert isinstance(coding, ChunkCoding)
        return coding.scheme

    def _labelled(self, sentences: Sentences, n_columns: int | None) -> Labelled:
        """Split any texts: to be learned if the model is untrained, and else to be judged."""
        if self._trained is None:
            items = strings.checked(with_texts(_checked(sentences)))
            items = strings.for_training(items, tokenizer_of(Options(**self._params)), Scheme())
        else:
            items = strings.checked(_checked(sentences), may_overlap=True)
            items = strings.for_scoring(items, tokenizer_of(self._trained.options), self._scheme)
        return super()._labelled(items, n_columns)

    def _compare(self, gold: Sentences) -> tuple[list[Sequence[Any]], list[list[Any]]]:
        return super()._compare(self._scorable(gold))

    def _scorable(self, gold: Sentences) -> list[Any]:
        """Return gold texts and trees as sentences, in the model's tokens and scheme."""
        items = strings.checked(with_texts(_checked(gold)), may_overlap=True)
        items = [trees.rows(x, self._scheme) if trees.is_tree(x) else x for x in items]
        return strings.for_scoring(items, tokenizer_of(self._predictor.options), self._scheme)


def _checked(sentences: Sentences) -> Sentences:
    if trees.is_tree(sentences):  # Its chunks would pass for sentences.
        raise TypeError("expected a list of trees, not one tree")
    check_many(sentences, "sentences")
    return sentences
