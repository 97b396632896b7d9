"""Make minibatches of whole sentences, with the augmentation that a small treebank needs."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from outspace._core.parsing import LONGEST_PIECE
from outspace._core.scoring import BOUNDARY_KEYS, MOST_VIEWS
from outspace.network.affine import Places
from outspace.network.parser.floats import TreeBatch
from outspace.network.text import Flags, Numbers, Text, ranges
from outspace.network.trunk import Parameters
from outspace.network.vocabulary import FORM
from outspace.network.words import CASES, WordTypes, in_batches, windows_of

_USES_TO_TRUST = 4  # A word that is used this often loses its own row half the time.
_UNKNOWN = -(1 << 40)  # as the distance to a head
_RECASED = 0.25  # as often as in a tagger's training


class TreeText(NamedTuple):
    """Sentences with a number for each label of each token, which is -1 where unknown."""

    text: Text
    coarse: Places
    fine: Places
    heads: Numbers  # tokens; a root is its own head
    relations: Places

    def cut(self, longest: int) -> TreeText:
        """Return it with any longer sentence in pieces, and without the arcs between those."""
        text = self.text.cut(longest)
        pieces = np.arange(len(text.lengths)).repeat(text.lengths)
        heads = np.where(pieces[self.heads] == pieces, self.heads, -1)
        return self._replace(
            text=text, heads=heads, relations=np.where(heads < 0, -1, self.relations)
        )


class Noise(NamedTuple):
    """How often each thing happens in training."""

    grafts: float = 0  # A sentence has one of its phrases replaced by another of that kind.
    swaps: float = 0  # A word is replaced by another with the same tags and relation.
    views: float = 0  # One of a word's rows is hidden.


class TreeBatcher:
    def __init__(self, network: Parameters, data: TreeText) -> None:
        self._data = data = data.cut(LONGEST_PIECE)
        self._types, self.n_words = WordTypes(network, data.text, MOST_VIEWS), len(data.heads)
        self._form_dropout = _USES_TO_TRUST / (_USES_TO_TRUST + self._types.uses)
        tokens = np.arange(len(data.heads))
        roles = (data.fine + 1).astype(np.int64) << 16 | data.relations + 1
        self._words = _Peers(roles, data.fine >= 0)
        self._firsts, self._ends, is_phrase = _phrases(data.heads)
        self._phrases = _Peers(2 * roles + (data.heads > tokens), is_phrase)
        self._is_graftable = is_phrase & (self._ends - self._firsts > 1)

    def plain(self, batch_sites: int, rng: np.random.Generator) -> Iterator[TreeBatch]:
        """Yield the sentences as they are."""
        for sentences in in_batches(self._data.text.lengths, batch_sites, rng):
            sites, offsets, lengths = self._grafted(sentences, 0, rng)
            tokens = self._types.of_words[0, self._data.text.tokens[sites]]
            yield self._batch(sites, tokens, offsets, lengths)[0]

    def epoch(
        self, batch_sites: int, noise: Noise, rng: np.random.Generator
    ) -> Iterator[TreeBatch]:
        shares = _RECASED * np.array([share for _, share in CASES])
        shares[0] += 1 - _RECASED
        for group in in_batches(self._data.text.lengths, batch_sites, rng):
            sites, offsets, lengths = self._grafted(group, noise.grafts, rng)
            shown = np.where(
                rng.random(len(sites)) < noise.swaps, self._words.draw(sites, rng), sites
            )
            cases = rng.choice(len(CASES), len(group), p=shares).repeat(lengths)
            tokens = self._types.of_words[cases, self._data.text.tokens[shown]]
            batch, types = self._batch(sites, tokens, offsets, lengths)
            draws = rng.random(batch.views.shape, np.float32)
            draws[: len(BOUNDARY_KEYS)] = 1
            batch.views[draws < noise.views] = -1
            batch.views[draws[:, FORM] < self._form_dropout[types], FORM] = -1
            yield batch

    def _grafted(
        self, sentences: Numbers, share: float, rng: np.random.Generator
    ) -> tuple[Numbers, Numbers, Numbers]:
        """Return the tokens of the new sentences, how far their heads are, and their lengths."""
        text, heads = self._data.text, self._data.heads
        starts, ends, sites = (
            text.starts[sentences],
            text.starts[sentences + 1],
            text.sites(sentences),
        )
        draws = rng.random(len(sites)) * self._is_graftable[sites]
        order = np.lexsort((draws, np.arange(len(sentences)).repeat(ends - starts)))
        old = sites[order[(ends - starts).cumsum() - 1]]  # the head of each one's phrase
        is_grafted = self._is_graftable[old] & (rng.random(len(old)) < share)
        new = np.where(is_grafted, self._phrases.draw(old, rng), -1)
        # Each sentence is now three runs of tokens. With no graft, the last two are empty.
        firsts, stops = (
            np.where(is_grafted, bounds, ends).T
            for bounds in (
                (starts, self._firsts[new], self._ends[old]),
                (self._firsts[old], self._ends[new], ends),
            )
        )
        firsts[:, 0], stops[:, 0] = starts, np.where(is_grafted, self._firsts[old], ends)
        sizes = (stops - firsts).ravel()
        sites, runs = ranges(firsts.ravel(), stops.ravel()), np.arange(len(sizes)).repeat(sizes)
        owners, is_graft = runs // 3, runs % 3 == 1
        is_top = is_graft & (sites == new[owners])
        above = np.where(is_top, heads[old[owners]], heads[sites])
        its_run = np.where(is_graft & ~is_top, runs, 3 * owners + 2 * (above >= firsts[owners, 2]))
        shifts = sizes.cumsum() - stops.ravel()
        offsets = np.where(above < 0, _UNKNOWN, above + shifts[its_run] - np.arange(len(sites)))
        return sites, offsets, sizes.reshape(-1, 3).sum(axis=1)

    def _batch(
        self, sites: Numbers, tokens: Places, offsets: Numbers, lengths: Numbers
    ) -> tuple[TreeBatch, Places]:
        (types, windows), data = windows_of(tokens, lengths), self._data
        heads = np.maximum(np.arange(len(sites)) + offsets, -1).astype(np.int32)
        words = self._types.views[types], self._types.vectors[types], windows
        labels = data.coarse[sites], data.fine[sites], heads, data.relations[sites]
        return TreeBatch(*words, np.append(0, lengths.cumsum()), *labels), types


class _Peers:
    """Groups the eligible tokens by a key, so that one can be drawn to stand in for another."""

    def __init__(self, keys: Numbers, is_eligible: Flags) -> None:
        # Any other token is a group of its own.
        self._keys = np.where(is_eligible, keys, -1 - np.arange(len(keys)))
        self._order = np.argsort(self._keys, kind="stable")
        self._sorted = self._keys[self._order]

    def draw(self, tokens: Numbers, rng: np.random.Generator) -> Numbers:
        keys = self._keys[tokens]
        places = rng.integers(
            self._sorted.searchsorted(keys), self._sorted.searchsorted(keys, "right")
        )
        return np.asarray(self._order[places])


def _phrases(heads: Numbers) -> tuple[Numbers, Numbers, Flags]:
    """Return where each token's subtree starts and ends, and whether it is a phrase.

    A phrase has no gap, and hangs from another word.
    """
    tokens = np.arange(len(heads))
    firsts, ends, sizes = tokens.copy(), tokens + 1, np.ones_like(tokens)
    has_head = (heads >= 0) & (heads != tokens)
    below = above = np.flatnonzero(has_head)
    while len(below):
        above = heads[above]
        np.minimum.at(firsts, above, below)
        np.maximum.at(ends, above, below + 1)
        np.add.at(sizes, above, 1)
        below, above = below[has_head[above]], above[has_head[above]]
    return firsts, ends, has_head & (ends - firsts == sizes)
