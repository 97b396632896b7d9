"""Choose the words, affixes and shapes that get an embedding row."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from outspace._core.scoring import BOUNDARY_KEYS, FEWEST_VIEWS, has_long_number, word_keys
from outspace.network.text import Text

Keys = NDArray[np.uint32]
Floats = NDArray[np.float32]
VectorSource = Iterable[tuple[list[str], Floats]]  # in portions, the commonest words first

FORM, WRITTEN = 0, -1  # among a word's keys; its shape and affixes lie between
_FEWEST_USES = 2  # of a word without a vector
_FEWEST_WORDS = 3  # that share an affix or a shape
_WORDS_PER_AFFIX = 4  # in the rows that are allowed


class Vocabulary(NamedTuple):
    keys: Keys  # those with a vector come first
    vectors: Floats
    n_views: int  # of a word


def choose(
    text: Text, most_words: int, source: VectorSource = (), n_views: int = FEWEST_VIEWS
) -> Vocabulary:
    """The text's common words, and then as many others as there is room for, if they have vectors.

    Such a word's row is all that is known of it, and tells much about one that the text lacks.
    """
    views = word_keys(text.words, n_views)
    forms, places = np.unique(views[:, FORM], return_inverse=True)
    uses = np.bincount(places, np.bincount(text.tokens, minlength=len(text.words)))
    common = _commonest(forms, uses, _FEWEST_USES, most_words)
    with_vectors, vectors = _vectors_for(common, most_words - len(common), source)
    shapes = word_keys([case(word) for word in text.words for case in (str.upper, str.title)])[:, 1]
    # A form shows digits as zeros, but an affix would give away some of a long number.
    public = views[[not has_long_number(word) for word in text.words], 2:WRITTEN]
    candidates = np.concatenate([views[:, 1], public.ravel(), shapes])
    affixes, n_words = np.unique(candidates, return_counts=True)
    shared = _commonest(affixes, n_words, _FEWEST_WORDS, most_words // _WORDS_PER_AFFIX)
    others = np.concatenate([np.array(BOUNDARY_KEYS, np.uint32), common, shared])
    keys = np.append(with_vectors, np.setdiff1d(others, with_vectors))
    return Vocabulary(keys, vectors, n_views)


def _commonest(keys: Keys, counts: NDArray[np.number], fewest: int, most: int) -> Keys:
    order = np.argsort(-counts, kind="stable")[:most]
    chosen: Keys = keys[order[counts[order] >= fewest]]
    return chosen


def _vectors_for(wanted: Keys, room: int, source: VectorSource) -> tuple[Keys, Floats]:
    """Of spellings that a network reads alike, the first gives the vector."""
    needed, found = set(wanted.tolist()), {}
    for words, vectors in source:
        for key, vector in zip(word_keys(words)[:, FORM].tolist(), vectors, strict=True):
            if key not in found and (key in needed or room > 0):
                found[key] = vector.copy()
                room -= key not in needed
    if not found:
        return np.empty(0, np.uint32), np.empty((0, 0), np.float32)
    vectors = np.array(list(found.values()), np.float32)
    vectors -= vectors.mean(axis=0)
    # A vector's length mostly tells how common its word is, which the text tells better.
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True) + np.float32(1e-12)
    return np.fromiter(found, np.uint32), vectors


def rows_of(keys: Keys, wanted: Keys) -> NDArray[np.int32]:
    """The place of each wanted key, or -1."""
    order = np.argsort(keys)
    places = order[keys.searchsorted(wanted, sorter=order).clip(max=len(keys) - 1)]
    return np.where(keys[places] == wanted, places, -1).astype(np.int32)
