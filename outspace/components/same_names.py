"""Give a name one type throughout a document, unless the model is sure of another.

The cost gains a feature of the whole output: a reward for each mention whose type is that of a sure
mention of the same name. It can change only a name whose mentions disagree, so only their sentences
are looked at again.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import pairwise

from outspace import spans
from outspace._core.strings import Spans, column_chunks
from outspace.annotation.document import Document
from outspace.components.cells import LabelledCells, RewardsByCell
from outspace.components.mentions import PEOPLE, Mention, Name, repeated_names
from outspace.prediction.predictor import Predictor
from outspace.prediction.spans import Neighbourhood, labels_of, neighbourhoods, searched_again
from outspace.search.labels import ChunkCoding
from outspace.spans import Span

_AMOUNTS = frozenset(["CARDINAL", "DATE", "MONEY", "ORDINAL", "PERCENT", "QUANTITY", "TIME"])
_PLACES = frozenset(["GPE", "LOC"])
_MOST_WITNESSES = 4  # for one name and type; each costs a second look at a sentence
# A witness speaks for its type if it is sure, or else if it is likely and the surest of its name.
_LIKELY, _SURE = 0.5, 0.95
# Shares of the reward.
_MISSED = 0.5  # for words that were no entity at all
_CONFIRMED = 0.5  # for one that agrees already, and so may share its witness's mistake
_NAMESAKE = 0.2  # between a well-known place and what may be named like it


class NameAgreement:
    """Revises the answers of one chunker. Threads may share it."""

    def __init__(self, predictor: Predictor) -> None:
        assert isinstance(predictor.coding, ChunkCoding)
        self._predictor, self._coding = predictor, predictor.coding
        self._numbers = {name: number for number, name in enumerate(self._coding.classes)}
        self._types = {spans.split(name)[1] for name in self._coding.names} - _AMOUNTS

    def apply(self, document: Document, cells: LabelledCells) -> None:
        """Change the classes of `cells` in place. The document's listed names are certain."""
        entities = column_chunks(cells.ids, self._coding.classes, cells.bounds, spans.split)
        listed = set(_in_words(document) if document.listed else ())
        if listed:
            entities = Spans(sorted([*entities.rows(Span), *listed]))
        words, scopes = document.segments.words, _scopes(document)
        for scope in scopes:
            if names := repeated_names(words, scope, entities, self._types, only_disputed=True):
                self._settle(names, _Witnesses(cells, listed))
        # Mentions that agree already earn rewards too, but only their confidence shows that.
        cells.find_rewards = partial(self._all_rewards, words, scopes, entities, listed)

    def _settle(self, names: list[Name], witnesses: _Witnesses) -> None:
        """Search again each cell that has a rewarded span within reach."""
        cells, rewards = witnesses.cells, self._rewards(names, witnesses, doubtful_only=True)
        witnesses.measure(rewards)
        wanted: RewardsByCell = {}
        for cell, own in rewards.items():
            gap_to = witnesses.around[cell].gap_to
            gains = {x: own[x] - gap_to(x.start, labels_of(self._coding, x)) for x in own}
            # Mentions do not overlap, so only the types of one mention compete.
            if best := {x.start: x for x in sorted(gains, key=gains.__getitem__) if gains[x] > 0}:
                wanted[cell] = {span: own[span] for span in best.values()}
        answers, given = [witnesses.around[x].answer for x in wanted], cells.given(list(wanted))
        revised = searched_again(self._predictor, *given, answers, list(wanted.values()))
        for cell, answer in zip(wanted, revised, strict=True):
            classes = map(self._numbers.__getitem__, self._coding.decode(answer))
            cells.ids[cells.bounds[cell] : cells.bounds[cell + 1]] = list(classes)

    def _all_rewards(
        self,
        words: list[str],
        scopes: list[range],
        entities: Spans,
        listed: set[Span],
        cells: LabelledCells,
    ) -> RewardsByCell:
        found: RewardsByCell = {}
        for scope in scopes:
            names = repeated_names(words, scope, entities, self._types, only_disputed=False)
            found |= self._rewards(names, _Witnesses(cells, listed), doubtful_only=False)
        return found

    def _rewards(
        self, names: list[Name], witnesses: _Witnesses, doubtful_only: bool
    ) -> RewardsByCell:
        cells, found = witnesses.cells, RewardsByCell()
        for name, speakers in zip(names, witnesses.speakers(names), strict=True):
            types = {span.label for span in speakers}
            for mention in name.mentions:
                first = cells.bounds[cell := cells.cell_of(mention.start)]
                is_settled = mention.label in types
                if (
                    (is_settled and doubtful_only)
                    or Span(mention.start, mention.end, mention.label or "") in witnesses.listed
                    or mention.end > cells.bounds[cell + 1]
                ):
                    continue
                for kind, share in self._shares(name, mention, speakers).items():
                    span = Span(mention.start - first, mention.end - first, kind)
                    found.setdefault(cell, {})[span] = share * self._predictor.options.agreement
        return found

    def _shares(
        self, name: Name, mention: Mention, speakers: dict[Span, float]
    ) -> dict[str, float]:
        """Return the share of the reward that each type would earn a mention."""
        own, shares = mention.label, dict[str, float]()
        for span, probability in speakers.items():
            # Only a witness that is nearly sure outweighs much, and none speaks for itself.
            strength = min(1, (probability - _LIKELY) / (_SURE - _LIKELY)) ** 3 * (
                span[:2] != mention[:2]
            )
            shares[span.label] = max(strength, shares.get(span.label, 0))
        if own is None:
            return dict.fromkeys(shares, _MISSED)
        if own in shares:  # The name may have several types, and the reward favours none of them.
            return dict.fromkeys(shares, _CONFIRMED * shares[own])
        if all(map(self._predictor.knows, name.words)):
            shares |= {x: _NAMESAKE * shares[x] for x in shares if _may_be_namesakes(own, x)}
        return shares


class _Witnesses:
    """Rates entities as the model alone finds them, and looks at no cell twice."""

    def __init__(self, cells: LabelledCells, listed: set[Span]) -> None:
        self.cells, self.listed = cells, listed
        self.around: dict[int, Neighbourhood] = {}

    def measure(self, wanted: Iterable[int]) -> None:
        new = sorted(set(wanted) - self.around.keys())
        found = neighbourhoods(self.cells.predictor, *self.cells.given(new))
        self.around.update(zip(new, found, strict=True))

    def speakers(self, names: list[Name]) -> Iterator[dict[Span, float]]:
        """Yield for each name the probabilities of the witnesses that speak for their types."""
        heard = [
            [span for own in name.witnesses.values() for span in self._strongest(own)]
            for name in names
        ]
        self.measure(self.cells.cell_of(x.start) for own in heard for x in set(own) - self.listed)
        for own in heard:
            rated = {span: self._probability(span) for span in own}
            least = min(_SURE, max(_LIKELY, *rated.values()))
            yield {span: probability for span, probability in rated.items() if probability >= least}

    def _strongest(self, entities: list[Span]) -> list[Span]:
        """The model is surest of the longest forms."""
        return sorted(entities, key=lambda x: (x not in self.listed, x.start - x.end))[
            :_MOST_WITNESSES
        ]

    def _probability(self, span: Span) -> float:
        if span in self.listed:
            return 1
        first = self.cells.bounds[cell := self.cells.cell_of(span.start)]
        return self.around[cell].least_probability(span.start - first, span.end - first)


def _in_words(document: Document) -> Iterator[Span]:
    for start, end, label in document.listed:
        if words := document.tokens_of((start, end)):
            yield Span(words.start, words.stop, label)


def _scopes(document: Document) -> list[range]:
    """List the runs of words among which names agree."""
    if not document.scopes:
        return [range(len(document))]
    edges = document.segments.starts.searchsorted(document.scopes).tolist()
    return [range(first, after) for first, after in pairwise([0, *edges, len(document)])]


def _may_be_namesakes(own: str, other: str) -> bool:
    """People and firms are named like places, as Jordan is."""
    return other not in _PLACES if own in _PLACES else own in PEOPLE and other in _PLACES
