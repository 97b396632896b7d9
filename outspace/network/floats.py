"""A trunk with one head of labels, in floating point for training; see docs/network.md."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from outspace.network.affine import NO_DROPOUT, Dropout, Gradients
from outspace.network.head import LabelLayer, SureWords
from outspace.network.layers import Network
from outspace.network.text import Targets
from outspace.network.trunk import Parameters
from outspace.network.trunk_pass import TrunkPass, Words
from outspace.network.vocabulary import Vocabulary


class Batch(NamedTuple):
    words: Words
    targets: Targets  # for each site


@dataclass
class FloatNetwork(Parameters):
    offsets: tuple[int, ...]  # of the sites that the refiner reads

    @classmethod
    def new(
        cls,
        vocabulary: Vocabulary,
        n_labels: int,
        n_hidden: int,
        offsets: tuple[int, ...],
        rng: np.random.Generator,
    ) -> FloatNetwork:
        trunk = Parameters.untrained(vocabulary, n_hidden, 0, rng)
        trunk.dense |= LabelLayer.new(n_hidden, offsets, n_labels, rng)
        return cls(**vars(trunk), offsets=offsets)

    @classmethod
    def dequantize(cls, network: Network) -> FloatNetwork:
        """Make a finished network trainable again."""
        trunk = Parameters.of_trunk(network.trunk)
        trunk.dense |= LabelLayer.dequantize(network.head.layers)
        return cls(**vars(trunk), offsets=network.head.offsets)

    def for_labels(self, n_labels: int) -> FloatNetwork:
        """Return a network with blank layers of scores, which shares the other layers."""
        return replace(self, dense=self.dense | LabelLayer.blank(self.n_hidden, n_labels))

    def forward(self, words: Words, dropout: Dropout = NO_DROPOUT) -> tuple[TrunkPass, LabelLayer]:
        trunk = TrunkPass(self, words, dropout, NO_DROPOUT)
        return trunk, LabelLayer(self.dense, trunk.hidden, trunk.own, self.offsets, words.starts)

    def gradients(self, batch: Batch, dropout: Dropout = NO_DROPOUT) -> Gradients:
        (trunk, head), gradients = self.forward(batch.words, dropout), Gradients()
        trunk.backward(*head.backward(batch.targets, gradients), gradients)
        return gradients

    def quantize(self, sample: Words, sure: SureWords) -> Network:
        """Convert to integers. Each unit gets a step that fits its values in the sample."""
        trunk, head = self.forward(sample)
        finished, hidden, word = trunk.quantize()
        return Network(finished, head.quantize(hidden, word, sure))
