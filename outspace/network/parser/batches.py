"""Make minibatches of whole sentences, with the augmentation that a small treebank needs."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from outspace._core.parsing import LONGEST_PIECE
from outspace.network.parser.floats import TreeBatch, TreeTargets
from outspace.network.text import Flags, Numbers, Targets, Text, ranges
from outspace.network.trunk import Parameters
from outspace.network.words import CASES, WordTypes, in_batches

_USES_TO_TRUST = 4  # A word that is used this often loses its own row half the time.
_UNKNOWN_SHARE = 0.3  # of those times, it loses its pretrained vector too
_RECASED = 0.25  # as often as in a tagger's training


class TreeText(NamedTuple):
    """Sentences with targets for each token. Those of a teacher are wider than one label."""

    text: Text
    targets: TreeTargets

    @property
    def heads(self) -> Numbers:
        """Each token's likeliest head, or -1 if that is unknown. A root is its own head."""
        offsets, probabilities = self.targets.offsets
        return np.where(probabilities[:, 0] > 0, np.arange(len(offsets)) + offsets[:, 0], -1)

    def take(self, sentences: Numbers) -> TreeText:
        return TreeText(self.text.take(sentences), self.targets.take(self.text.sites(sentences)))

    def cut(self, longest: int) -> TreeText:
        """Return it with any longer sentence in pieces, and without the arcs between those."""
        if self.text.lengths.max(initial=0) <= longest:
            return self
        text, (offsets, chances) = self.text.cut(longest), self.targets.offsets
        pieces = np.arange(len(text.lengths)).repeat(text.lengths)
        heads = np.arange(len(pieces))[:, None] + offsets
        is_kept = pieces.take(heads, mode="clip") == pieces[:, None]
        labels, probabilities = self.targets.relations
        return TreeText(
            text,
            self.targets._replace(
                offsets=Targets(offsets, chances * is_kept),
                relations=Targets(labels, probabilities * is_kept[:, :1]),
            ),
        )


class Noise(NamedTuple):
    """How often each thing happens in training."""

    grafts: float = 0  # A sentence has one of its phrases replaced by another of that kind.
    swaps: float = 0  # A word is replaced by another with the same tags and relation.
    views: float = 0  # One of a word's rows is hidden.


class TreeBatcher:
    def __init__(self, network: Parameters, data: TreeText) -> None:
        self.data = data = data.cut(LONGEST_PIECE)
        self.types, self.n_words = WordTypes(network, data.text), len(data.text.tokens)
        self._form_dropout = _USES_TO_TRUST / (_USES_TO_TRUST + self.types.uses)
        self._vector_dropout = _UNKNOWN_SHARE * self._form_dropout

    def plain(self, batch_sites: int, rng: np.random.Generator) -> Iterator[TreeBatch]:
        """Yield the sentences as they are."""
        text, targets = self.data
        lengths = text.lengths
        for group in in_batches(lengths, batch_sites, rng):
            sites = text.sites(group)
            words = self.types.plain(self.types.of_words[0, text.tokens[sites]], lengths[group])
            yield TreeBatch(words, targets.take(sites))

    def epoch(
        self, batch_sites: int, noise: Noise, rng: np.random.Generator
    ) -> Iterator[TreeBatch]:
        shares = _RECASED * np.array([share for _, share in CASES])
        shares[0] += 1 - _RECASED
        text, rates = self.data.text, (noise.views, self._form_dropout, self._vector_dropout)
        for group in in_batches(text.lengths, batch_sites, rng):
            if noise.grafts or noise.swaps:
                shown, targets, lengths = self._mixer.mixed(group, noise, rng)
            else:
                shown, lengths = text.sites(group), text.starts[group + 1] - text.starts[group]
                targets = self.data.targets.take(shown)
            cases = rng.choice(len(CASES), len(group), p=shares).repeat(lengths)
            tokens = self.types.of_words[cases, text.tokens[shown]]
            yield TreeBatch(self.types.with_dropout(tokens, lengths, *rates, rng), targets)

    @cached_property
    def _mixer(self) -> _Mixer:
        return _Mixer(self.data)


class _Mixer:
    """Makes new sentences of the phrases and words of a treebank, whose labels are certain."""

    def __init__(self, data: TreeText) -> None:
        self._data, self._heads = data, data.heads
        fine, relations = data.targets.fine.best(), data.targets.relations.best()
        roles = (fine + 1).astype(np.int64) << 16 | relations + 1
        self._words = _Peers(roles, fine >= 0)
        self._firsts, self._ends, is_phrase = _phrases(self._heads)
        self._phrases = _Peers(2 * roles + (self._heads > np.arange(len(roles))), is_phrase)
        self._is_graftable = is_phrase & (self._ends - self._firsts > 1)

    def mixed(
        self, sentences: Numbers, noise: Noise, rng: np.random.Generator
    ) -> tuple[Numbers, TreeTargets, Numbers]:
        """Return the tokens to show, their targets, and the new sentences' lengths."""
        sites, offsets, lengths = self._grafted(sentences, noise.grafts, rng)
        shown = np.where(rng.random(len(sites)) < noise.swaps, self._words.draw(sites, rng), sites)
        targets = self._data.targets.take(sites)
        targets.offsets.labels[:, 0] = offsets
        return shown, targets, lengths

    def _grafted(
        self, sentences: Numbers, share: float, rng: np.random.Generator
    ) -> tuple[Numbers, Numbers, Numbers]:
        """Return the tokens of the new sentences, how far their heads are, and their lengths."""
        text, heads = self._data.text, self._heads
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
        offsets = np.where(above < 0, 0, above + shifts[its_run] - np.arange(len(sites)))
        return sites, offsets, sizes.reshape(-1, 3).sum(axis=1)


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
