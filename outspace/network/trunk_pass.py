"""All the layers of a trunk, applied to one batch in floating point."""

from __future__ import annotations

from typing import NamedTuple

from outspace.network.affine import Dropout, Gradients, Places, Scale, summed
from outspace.network.layers import Trunk
from outspace.network.text import Numbers
from outspace.network.trunk import WINDOW, Parameters, ScanLayer, WindowLayer, WordLayer
from outspace.network.vocabulary import Floats


class Words(NamedTuple):
    """Some sentences as a trunk reads them: their word types, and the sites that see each."""

    views: Places  # [types, views] rows, or -1
    vectors: Places  # [types] or -1
    windows: Places  # [sites, WINDOW] types
    starts: Numbers  # [sentences + 1] sites


class TrunkPass:
    """Gives each site its `hidden` units, and its `own` word's vector."""

    def __init__(
        self, network: Parameters, words: Words, dropout: Dropout, word_dropout: Dropout
    ) -> None:
        self._network, self._n_views = network, words.views.shape[1]
        self._centres = words.windows[:, WINDOW // 2].copy()
        self.words = WordLayer(network, words.views, words.vectors)
        self._kept_words = word_dropout.factors(self.words.output.shape)
        vectors = self.words.output * self._kept_words
        kept = dropout.factors((len(words.windows), network.n_hidden))
        self.window = WindowLayer(network.dense, vectors, words.windows, kept)
        self.hidden, self.own, self._scans = self.window.output, vectors[self._centres], []
        for number in range(network.n_scans):
            self._scans.append(ScanLayer(network.dense, number, self.hidden, words.starts, dropout))
            self.hidden = self._scans[-1].output

    def backward(self, d_hidden: Floats, d_own: Floats, gradients: Gradients) -> None:
        for scan in reversed(self._scans):
            d_hidden = scan.backward(d_hidden, gradients)
        d_words = self.window.backward(d_hidden, gradients)
        d_words += summed(d_own.copy(), self._centres, len(d_words))
        self.words.backward(d_words * self._kept_words, gradients)

    def quantize(self, word: Scale | None = None) -> tuple[Trunk, Scale, Scale]:
        """Return the trunk in integers, and the scales of `hidden` and of `own`.

        Each unit gets a step that fits its values in this batch, unless the `word` scale is given.
        """
        rows, layers, word = self.words.quantize(word)
        # The scan layers add to the same bytes, so those must have room for the last sum.
        spread, hidden = self.window.quantize(word, Scale.fitting(self.hidden))
        for scan in self._scans:
            layers |= scan.quantize(hidden)
        return Trunk(self._network.keys, rows, layers | spread, self._n_views), hidden, word
