"""The word types of a training text, in each letter case, and the windows that see them."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from outspace._core.scoring import BOUNDARY_KEYS, has_long_number, word_keys
from outspace.network.affine import Places
from outspace.network.head import SureWords
from outspace.network.text import Numbers, Targets, Text, sites_at
from outspace.network.trunk import WINDOW, Parameters
from outspace.network.trunk_pass import Words
from outspace.network.vocabulary import FORM, WRITTEN, rows_of

# How sentences are recased, and how often: people type in all these ways.
CASES = (
    (str, 0.82),
    (str.lower, 0.11),
    (str.upper, 0.03),
    (lambda word: word[:1].upper() + word[1:], 0.02),
    (lambda word: word[:1].upper() + word[1:] if len(word) > 3 else word, 0.02),
)
_CLEAR_USES, _CLEAR_SHARE = 30, 0.996  # that make a word sure

Shares = NDArray[np.float64]  # for each type


class WordTypes:
    """Types are numbered after the two that lie outside a sentence."""

    def __init__(self, parameters: Parameters, text: Text) -> None:
        self._text, n_views = text, parameters.n_views
        numbers: dict[str, int] = {}
        self.of_words = len(BOUNDARY_KEYS) + np.array(  # [cases, words]
            [[numbers.setdefault(case(w), len(numbers)) for w in text.words] for case, _ in CASES],
            np.int32,
        )
        keys = np.pad(word_keys(list(numbers), n_views), ((len(BOUNDARY_KEYS), 0), (0, 0)))
        keys[: len(BOUNDARY_KEYS), FORM] = BOUNDARY_KEYS
        self._written = keys[:, WRITTEN].copy()
        self.views = rows_of(parameters.keys, keys[:, :WRITTEN])  # [types, views] rows, or -1
        self.views[: len(BOUNDARY_KEYS), FORM + 1 :] = -1
        forms = self.views[:, FORM]
        self.vectors = np.where(forms < len(parameters.vectors), forms, -1)
        uses = np.bincount(text.tokens, minlength=len(text.words))
        of_rows = np.bincount(forms[self.of_words[0]] + 1, uses, len(parameters.keys) + 1)
        self.uses = of_rows[forms + 1]  # of each type's form, in any case

    def plain(self, tokens: Places, lengths: Numbers) -> Words:
        """Return sentences of these types and lengths, as a trunk reads them."""
        return self._words(tokens, lengths)[0]

    def with_dropout(
        self,
        tokens: Places,
        lengths: Numbers,
        of_views: float,
        of_forms: Shares,
        of_vectors: Shares,
        rng: np.random.Generator,
    ) -> Words:
        """Hide rows at these rates: any view's, and by its type a word's own row or vector."""
        words, types = self._words(tokens, lengths)
        draws = rng.random(words.views.shape, np.float32)
        draws[: len(BOUNDARY_KEYS)] = 1
        words.views[draws < of_views] = -1
        words.views[draws[:, FORM] < of_forms[types], FORM] = -1
        words.vectors[draws[:, FORM] < of_vectors[types]] = -1
        return words

    def sure_words(self, targets: Targets, sentences: Numbers) -> SureWords:
        """Find the words that nearly always have one label in these sentences.

        What recasing would spell alike counts too, as far as the network meets it.
        """
        text, n_labels = self._text, int(targets.labels.max()) + 1
        sites = text.sites(np.unique(sentences))
        is_common = np.bincount(text.tokens[sites], minlength=len(text.words)) >= _CLEAR_USES // 10
        is_common &= [not has_long_number(word) for word in text.words]  # They are private.
        common, sites = np.flatnonzero(is_common), sites[is_common[text.tokens[sites]]]
        cells = (is_common.cumsum() - 1)[text.tokens[sites]] * n_labels + targets.labels[sites, 0]
        counts = np.bincount(cells, targets.probabilities[sites, 0] > 0, len(common) * n_labels)
        keys, places = np.unique(self._written[self.of_words[:, common]], return_inverse=True)
        totals = np.zeros((len(keys), n_labels))
        for spelt, (_, share) in zip(places.reshape(len(CASES), -1), CASES, strict=True):
            np.add.at(totals, spelt, share * counts.reshape(-1, n_labels))
        uses = totals.sum(axis=1)
        is_sure = (uses >= _CLEAR_USES) & (totals.max(axis=1) >= _CLEAR_SHARE * uses)
        return SureWords(keys[is_sure], totals[is_sure].argmax(axis=1).astype(np.uint16))

    def _words(self, tokens: Places, lengths: Numbers) -> tuple[Words, Places]:
        types, places = np.unique(np.append((0, 1), tokens), return_inverse=True)
        sites, is_before, is_after = sites_at(np.arange(WINDOW) - WINDOW // 2, lengths)
        windows = places[2:].take(sites, mode="clip").astype(np.int32)
        windows[is_before], windows[is_after] = 0, 1
        starts = np.append(0, lengths.cumsum())
        return Words(self.views[types], self.vectors[types], windows, starts), types


def in_batches(lengths: Numbers, batch_sites: int, rng: np.random.Generator) -> list[Numbers]:
    """Shuffle the sentences' numbers into groups of about so many sites."""
    order = rng.permutation(len(lengths))
    filled = lengths[order].cumsum() // batch_sites
    return np.split(order, np.flatnonzero(np.diff(filled)) + 1)
