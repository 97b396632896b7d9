"""A trunk with one head of labels, in floating point for training; see docs/network.md."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from outspace._core.scoring import STEPS_PER_NAT
from outspace.network.affine import Affine, Gradients, Places, summed
from outspace.network.head import REFINER_UNITS, LabelLayer
from outspace.network.layers import LABEL_LAYERS, LabelHead, Network, Trunk
from outspace.network.trunk import WINDOW, WORD_UNITS, Parameters, WindowLayer, WordLayer
from outspace.network.vocabulary import Floats, Keys, Vocabulary

_DOUBT = 3 * STEPS_PER_NAT  # In prediction, the refiner is asked where the best leads by less.


class Batch(NamedTuple):
    """Some sites, and the word types that they see."""

    views: Places  # [types, views] rows, or -1
    vectors: Places  # [types] or -1
    windows: Places  # [sites, WINDOW] types
    neighbours: Places  # [sites, offsets] sites; beyond a sentence's ends, their number
    labels: NDArray[np.int16]  # [sites, few]
    probabilities: Floats
    kept: Floats | None = None  # [sites, hidden units] factors, for dropout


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
        keys, vectors = vocabulary
        dense = WordLayer.new(vectors.shape[1], rng) | WindowLayer.new(n_hidden, rng)
        dense |= Affine.new("refiner", len(offsets) * n_hidden, REFINER_UNITS, 1.0, rng)
        # A row starts at 0, so that one which is hardly trained adds no noise.
        rows = np.zeros((len(keys), WORD_UNITS), np.float32)
        return cls(keys, rows, vectors, dense, offsets).for_labels(n_labels)

    @classmethod
    def dequantize(cls, network: Network) -> FloatNetwork:
        """Make a finished network trainable again. Its vectors stay added into its rows."""
        trunk, head = network.trunk, network.head
        rows, dense = WordLayer.dequantize(trunk.rows, trunk.layers)
        dense |= WindowLayer.dequantize(trunk.layers) | LabelLayer.dequantize(head.layers)
        return cls(trunk.keys, rows, np.empty((0, 0), np.float32), dense, head.offsets)

    @property
    def n_hidden(self) -> int:
        return int(self.dense["spread"].shape[1]) // WINDOW

    def for_labels(self, n_labels: int) -> FloatNetwork:
        """Return a network with blank layers of scores, which shares the other layers."""
        dense = dict(self.dense)
        widths = (self.rows.shape[1], self.n_hidden, self.dense["refiner"].shape[1])
        for name, n_in in zip(LABEL_LAYERS, widths, strict=True):
            dense[name] = np.zeros((n_in, n_labels), np.float32)
            dense[f"{name} bias"] = np.zeros(n_labels, np.float32)
        return replace(self, dense=dense)

    def forward(self, batch: Batch) -> tuple[WordLayer, WindowLayer, LabelLayer]:
        words = WordLayer(self, batch.views, batch.vectors)
        window = WindowLayer(self.dense, words.output, batch.windows, batch.kept)
        own = words.output[batch.windows[:, WINDOW // 2]]
        return words, window, LabelLayer(self.dense, window.output, own, batch.neighbours)

    def gradients(self, batch: Batch) -> Gradients:
        (words, window, head), gradients = self.forward(batch), Gradients()
        d_hidden, d_own = head.backward(batch.labels, batch.probabilities, gradients)
        d_words = summed(d_own, batch.windows[:, WINDOW // 2].copy(), len(words.output))
        words.backward(d_words + window.backward(d_hidden, gradients), gradients)
        return gradients

    def quantize(self, sample: Batch, sure_keys: Keys, sure_labels: NDArray[np.uint16]) -> Network:
        """Convert to integers. Each unit gets a step that fits its values in the sample."""
        words, window, head = self.forward(sample)
        rows, layers, word = words.quantize()
        spread, hidden = window.quantize(word)
        finished = LabelHead(
            head.quantize(hidden, word), self.offsets, _DOUBT, sure_keys, sure_labels
        )
        return Network(Trunk(self.keys, rows, layers | spread), finished)
