"""A parser's whole network in floating point, for training."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from outspace._core.scoring import MOST_VIEWS
from outspace.network.affine import Dropout, Gradients, Places, Scale, summed
from outspace.network.layers import Trunk
from outspace.network.parser.heads import ArcLayer, TagLayer, TagSet
from outspace.network.parser.layers import ParserNetwork
from outspace.network.text import Numbers
from outspace.network.trunk import WINDOW, WORD_UNITS, Parameters, ScanLayer, WindowLayer, WordLayer
from outspace.network.vocabulary import Vocabulary

HIDDEN_UNITS, N_SCANS = 128, 2
_NONE = Dropout(0, np.random.default_rng(0))


class TreeBatch(NamedTuple):
    """Whole sentences, the word types in them, and their labels, which are -1 where unknown."""

    views: Places  # [types, views] rows, or -1
    vectors: Places  # [types] or -1
    windows: Places  # [sites, WINDOW] types
    starts: Numbers  # [sentences + 1]
    coarse: Places
    fine: Places
    heads: Places  # sites; a root is its own head
    relations: Places  # 0 for a root


@dataclass
class FloatParser(Parameters):
    tags: TagSet

    @classmethod
    def new(
        cls, vocabulary: Vocabulary, tags: TagSet, n_relations: int, rng: np.random.Generator
    ) -> FloatParser:
        keys, vectors = vocabulary
        dense = WordLayer.new(vectors.shape[1], rng) | WindowLayer.new(HIDDEN_UNITS, rng)
        for number in range(N_SCANS):
            dense |= ScanLayer.new(number, HIDDEN_UNITS, rng)
        dense |= TagLayer.new(HIDDEN_UNITS + WORD_UNITS, tags, rng)
        dense |= ArcLayer.new(HIDDEN_UNITS, n_relations, rng)
        return cls(keys, np.zeros((len(keys), WORD_UNITS), np.float32), vectors, dense, tags)

    def gradients(self, batch: TreeBatch, dropout: Dropout = _NONE) -> Gradients:
        return _Pass(self, batch, dropout).backward()

    def n_right(self, batch: TreeBatch) -> int:
        """Count the coarse tags and the arcs that are right, with each word's best head."""
        run = _Pass(self, batch, _NONE)
        heads = run.arcs.best_heads()
        relations = 1 + run.arcs.relations(heads)[1].output.argmax(axis=1)
        is_right = (heads == batch.heads) & ((relations == batch.relations) | (batch.relations < 1))
        return int(is_right.sum() + (run.tags.best_coarse() == batch.coarse).sum())

    def quantize(self, sample: TreeBatch) -> ParserNetwork:
        """Convert to integers. Each unit gets a step that fits its values in the sample."""
        run = _Pass(self, sample, _NONE)
        rows, layers, word = run.words.quantize()
        # The scan layers add to the same bytes, so those must have room for the last sum.
        spread, hidden = run.window.quantize(word, Scale.fitting(run.scans[-1].output))
        for scan in run.scans:
            layers |= scan.quantize(hidden)
        heads, factor, distances = run.arcs.quantize(hidden)
        heads |= run.tags.quantize(hidden.beside(word))
        trunk = Trunk(self.keys, rows, layers | spread, MOST_VIEWS)
        counts = tuple(np.diff(self.tags.firsts).tolist())
        return ParserNetwork(trunk, heads, counts, factor, distances)


class _Pass:
    """Every layer, applied to one batch."""

    def __init__(self, network: FloatParser, batch: TreeBatch, dropout: Dropout) -> None:
        self._batch, self._dropout = batch, dropout._replace(rate=dropout.rate / 2)
        self._centres = batch.windows[:, WINDOW // 2].copy()
        self.words = WordLayer(network, batch.views, batch.vectors)
        self._kept_words = dropout.factors(self.words.output.shape)
        words = self.words.output * self._kept_words
        kept = dropout.factors((len(batch.windows), HIDDEN_UNITS))
        self.window = WindowLayer(network.dense, words, batch.windows, kept)
        hidden, self.scans = self.window.output, []
        for number in range(N_SCANS):
            self.scans.append(ScanLayer(network.dense, number, hidden, batch.starts, dropout))
            hidden = self.scans[-1].output
        self._kept_hidden = self._dropout.factors(hidden.shape)
        hidden = hidden * self._kept_hidden
        self.tags = TagLayer(network.dense, network.tags, np.hstack([hidden, words[self._centres]]))
        self.arcs = ArcLayer(network.dense, hidden, batch.starts)

    def backward(self) -> Gradients:
        batch, gradients = self._batch, Gradients()
        d_units = self.tags.backward(batch.coarse, batch.fine, gradients)
        d_hidden = self.arcs.backward(batch.heads, batch.relations, self._dropout, gradients)
        d_hidden += d_units[:, :HIDDEN_UNITS]
        d_hidden *= self._kept_hidden
        for scan in reversed(self.scans):
            d_hidden = scan.backward(d_hidden, gradients)
        d_words = self.window.backward(d_hidden, gradients)
        d_words += summed(d_units[:, HIDDEN_UNITS:].copy(), self._centres, len(d_words))
        self.words.backward(d_words * self._kept_words, gradients)
        return gradients
