"""A parser's whole network in floating point, for training."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from outspace.network.affine import NO_DROPOUT, Dropout, Gradients
from outspace.network.head import LabelLayer, SureWords
from outspace.network.layers import Network
from outspace.network.parser.heads import ArcLayer, TagLayer, TagSet
from outspace.network.parser.layers import ParserNetwork
from outspace.network.text import Numbers, Targets
from outspace.network.trunk import WORD_UNITS, Parameters
from outspace.network.trunk_pass import TrunkPass, Words
from outspace.network.vocabulary import Vocabulary

HIDDEN_UNITS, N_SCANS = 128, 2
_REFINER_OFFSETS = (-1, 0, 1)  # The scans have brought in what lies farther.


class TreeTargets(NamedTuple):
    """What each head is to learn for each token."""

    coarse: Targets
    fine: Targets  # Only the first label counts.
    offsets: Targets  # to the token's head, which is 0 for a root
    relations: Targets  # of the first of those arcs; 0 for a root
    entities: Targets

    def take(self, tokens: Numbers) -> TreeTargets:
        return TreeTargets(*(each.take(tokens) for each in self))


class TreeBatch(NamedTuple):
    words: Words
    targets: TreeTargets


@dataclass
class FloatParser(Parameters):
    """A trunk with heads for tags, for arcs and perhaps for entities."""

    tags: TagSet

    @classmethod
    def new(
        cls,
        vocabulary: Vocabulary,
        tags: TagSet,
        n_relations: int,
        rng: np.random.Generator,
        n_entity_labels: int = 0,
        n_hidden: int = HIDDEN_UNITS,
    ) -> FloatParser:
        trunk = Parameters.untrained(vocabulary, n_hidden, N_SCANS, rng)
        trunk.dense |= TagLayer.new(n_hidden + WORD_UNITS, tags, rng)
        trunk.dense |= ArcLayer.new(n_hidden, n_relations, rng)
        if n_entity_labels:
            trunk.dense |= LabelLayer.new(n_hidden, _REFINER_OFFSETS, n_entity_labels, rng)
        return cls(**vars(trunk), tags=tags)

    def gradients(self, batch: TreeBatch, dropout: Dropout = NO_DROPOUT) -> Gradients:
        return _Pass(self, batch.words, dropout).backward(batch.targets)

    def n_right(self, batch: TreeBatch) -> int:
        """Count the coarse tags and the arcs that are right, with each word's best head."""
        run, (coarse, _, offsets, relations, _) = _Pass(self, batch.words), batch.targets
        heads, known, is_known = (
            run.arcs.best_heads(),
            relations.best(),
            offsets.probabilities[:, 0] > 0,
        )
        is_right = (heads - np.arange(len(heads)) == offsets.labels[:, 0]) & is_known
        is_right &= (1 + run.arcs.relations(heads)[1].output.argmax(axis=1) == known) | (known < 1)
        return int(is_right.sum() + (run.tags.best_coarse() == coarse.best()).sum())

    def quantize(
        self, sample: Words, sure: SureWords | None = None
    ) -> tuple[ParserNetwork, Network | None]:
        """Convert to integers: the parser and, given their sure words, the entities' network."""
        run = _Pass(self, sample)
        trunk, hidden, word = run.trunk.quantize()
        heads, factor, distances = run.arcs.quantize(hidden)
        heads |= run.tags.quantize(hidden.beside(word))
        counts = tuple(np.diff(self.tags.firsts).tolist())
        parser = ParserNetwork(trunk, heads, counts, factor, distances)
        if run.entities is None or sure is None:
            return parser, None
        return parser, Network(trunk, run.entities.quantize(hidden, word, sure))


class _Pass:
    """Every layer, applied to one batch."""

    def __init__(self, network: FloatParser, words: Words, dropout: Dropout = NO_DROPOUT) -> None:
        self._dropout, weights = dropout._replace(rate=dropout.rate / 2), network.dense
        self.trunk = trunk = TrunkPass(network, words, dropout, dropout)
        self._kept = self._dropout.factors(trunk.hidden.shape)
        hidden = trunk.hidden * self._kept
        self.tags = TagLayer(weights, network.tags, np.hstack([hidden, trunk.own]))
        self.arcs = ArcLayer(weights, hidden, words.starts)
        self.entities = None
        if "refiner" in weights:
            self.entities = LabelLayer(weights, hidden, trunk.own, _REFINER_OFFSETS, words.starts)

    def backward(self, targets: TreeTargets) -> Gradients:
        gradients = Gradients()
        d_units = self.tags.backward(targets.coarse, targets.fine.best(), gradients)
        d_hidden = self.arcs.backward(targets.offsets, targets.relations, self._dropout, gradients)
        d_hidden += d_units[:, :-WORD_UNITS]
        d_own = d_units[:, -WORD_UNITS:]
        if self.entities is not None:
            more_hidden, more_own = self.entities.backward(targets.entities, gradients)
            d_hidden += more_hidden
            d_own += more_own
        self.trunk.backward(d_hidden * self._kept, d_own, gradients)
        return gradients
