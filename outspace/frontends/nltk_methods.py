"""The methods that NLTK and its users call on a tagger. Only those that need NLTK import it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from outspace._core.scoring import as_tuple

if TYPE_CHECKING:
    from nltk.metrics import ConfusionMatrix

Token = str | Sequence[str]  # a word, or a word and further columns
Tagged = list[tuple[Any, ...]]
Sentences = Iterable[Iterable[Any]]
History = Sequence[Any] | None


class _LastCall(NamedTuple):
    """A call of `choose_tag`, with the answers for its whole sentence."""

    tokens: Sequence[Token]
    history: History
    n_earlier: int
    snapshot: tuple[Token, ...]  # The caller may change `tokens`.
    tagged: Tagged

    def is_followed_by(self, tokens: Sequence[Token], history: History) -> bool:
        """NLTK grows one history list in each pass, which spares comparing all the tokens."""
        same_lists = tokens is self.tokens and history is self.history
        return same_lists and len(history or ()) > self.n_earlier


class NltkMethods:
    """NLTK's tagger interface, as a mixin for a class that has the attributes below."""

    tag: Callable[..., Tagged]
    accuracy: Callable[..., Any]
    _compare: Callable[..., tuple[list[Sequence[Any]], list[list[Any]]]]
    _last_question: _LastCall | None

    def confusion(self, gold: Sentences) -> ConfusionMatrix:
        """NLTK's table of the known labels in `gold` against the predicted ones."""
        from nltk.metrics import ConfusionMatrix

        pairs = [
            (wanted, given)
            for sentence in zip(*self._compare(gold), strict=True)
            for wanted, given in zip(*sentence, strict=True)
            if wanted is not None
        ]
        if not pairs:
            raise ValueError("there are no gold labels to compare with")
        return ConfusionMatrix(*zip(*pairs, strict=True))

    def precision(self, gold: Sentences) -> dict[Any, float]:
        """For each label, the share of its predictions that are right."""
        return dict(_tagger_interface().precision(self, gold))

    def recall(self, gold: Sentences) -> dict[Any, float]:
        """For each label, the share of its tokens in `gold` that get it."""
        return dict(_tagger_interface().recall(self, gold))

    def f_measure(self, gold: Sentences, alpha: float = 0.5) -> dict[Any, float]:
        """For each label, the harmonic mean of precision, weighted by `alpha`, and recall."""
        return dict(_tagger_interface().f_measure(self, gold, alpha))

    def evaluate_per_tag(
        self,
        gold: Sentences,
        alpha: float = 0.5,
        truncate: int | None = None,
        sort_by_count: bool = False,
    ) -> str:
        """NLTK's printable table of precision, recall and F-measure."""
        matrix = self.confusion(gold)
        return str(matrix.evaluate(alpha=alpha, truncate=truncate, sort_by_count=sort_by_count))

    def evaluate(self, gold: Sentences) -> Any:
        """NLTK's older name for `accuracy`."""
        return self.accuracy(gold)

    def choose_tag(self, tokens: Sequence[Token], index: int, history: History) -> Any:
        """The label that `tag` gives to one token, whatever the labels in `history` are.

        NLTK asks its backoff about one token at a time, so the last sentence is remembered.
        """
        last = self._last_question
        if last is not None and last.is_followed_by(tokens, history):
            snapshot = last.snapshot
        else:
            snapshot = tuple(tuple(t) if isinstance(t, list) else t for t in as_tuple(tokens))
        if last is not None and (snapshot is last.snapshot or snapshot == last.snapshot):
            tagged = last.tagged
        else:
            tagged = self.tag(snapshot)
        self._last_question = _LastCall(tokens, history, len(history or ()), snapshot, tagged)
        return tagged[index][-1]

    def tag_one(self, tokens: Sequence[Token], index: int, history: History) -> Any:
        """The same as `choose_tag`, which never needs a backoff of its own."""
        return self.choose_tag(tokens, index, history)

    @property
    def _taggers(self) -> list[Any]:
        """NLTK appends this to the chain of any tagger that backs off to this one."""
        return [self]


def _tagger_interface() -> Any:
    """Return NLTK's TaggerI, whose scoring methods need only a tagger's `confusion`."""
    from nltk.tag.api import TaggerI

    return TaggerI
