"""Train the gates and weights of choosers, and list the words that they know."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from outspace._core.lexical import Chooser, Gate, Vocabulary, learn_choices
from outspace._core.scoring import KeyIndex, Weights
from outspace.support.choices import PARTS

N_FOLDS = 8
_TOLERANCE = 0.002  # A wide key offers a label if its narrow keys would miss it this often.
_EPOCHS = 10
_RATE = 1.0
_DECAY = 10.0
_MARGIN = 2.0
_NEGLIGIBLE = 0.02
_MIN_COUNT = 2  # A file lists no word that was seen only once.


def train_choices(
    sizes: Mapping[str, int], follow: Callable[[list[Chooser]], None]
) -> dict[str, NDArray[Any]]:
    """Return the arrays of a ChoiceModel for each named choice, given its number of labels.

    `follow` leads a chooser for each of them through the gold labels.
    """
    surveys = {name: Chooser() for name in sizes}
    follow(list(surveys.values()))
    gates = {name: _gate(surveys.pop(name).places(), sizes[name]) for name in sizes}
    logs = {name: Chooser(Gate(sizes[name], *gates[name])) for name in sizes}
    follow(list(logs.values()))
    arrays: dict[str, NDArray[Any]] = {}
    for name in sizes:
        own: list[NDArray[Any]] = [*gates[name], *_weights(logs.pop(name))]
        arrays |= {f"{name}_{part}": array for part, array in zip(PARTS, own, strict=True)}
    return arrays


def _gate(
    places: NDArray[np.uint32], n_labels: int
) -> tuple[NDArray[np.uint32], NDArray[np.int32]]:
    """Offer each label other than the default wherever training saw it.

    The share of narrow keys seen once estimates how often a new one will come (Good-Turing).
    """
    wide_keys, totals = np.unique(places[:, 0], return_counts=True)
    unusual = (places[:, 3] != places[:, 2]) & (places[:, 3] < n_labels)
    seen, counts = np.unique(places[unusual][:, [0, 3, 1]], axis=0, return_counts=True)
    _, groups = np.unique(seen[:, :2], axis=0, return_inverse=True)
    wide, labels, narrow = seen.astype(np.int64).T
    n_single = np.bincount(groups.ravel(), counts == 1)[groups.ravel()]
    is_wide = n_single > _TOLERANCE * totals[np.searchsorted(wide_keys, wide)]
    keys, labels = np.unique([np.where(is_wide, wide, narrow), labels], axis=1)
    return keys.astype(np.uint32), labels.astype(np.int32)


def _weights(log: Chooser) -> tuple[NDArray[np.uint32], NDArray[np.int8]]:
    keys, n_questions = log.questions()
    rows = (index := KeyIndex()).ids(keys, grow=True).view(np.uint32)
    weights = Weights(1)
    weights.decay = _DECAY
    random = np.random.default_rng(0)
    for epoch in range(_EPOCHS):
        order = random.permutation(n_questions)
        learn_choices(log, rows, order, weights, epoch * n_questions, _RATE, _MARGIN)
    counts, _, values = weights.averaged(_EPOCHS * n_questions).arrays(_NEGLIGIBLE)
    keys = index.keys()[np.flatnonzero(counts)]
    steps = np.rint(values * (127 / np.abs(values).max(initial=1))).astype(np.int8)
    order = np.argsort(keys)
    return keys[order], steps[order]


def known_words(counts: Mapping[int, Sequence[int]]) -> tuple[NDArray[np.uint32], Vocabulary]:
    """Take each key's count in each fold. Return the keys to save, and a vocabulary to train with.

    There a word is known only if the other folds would list it, as will be so for new text.
    """
    keys = np.array(sorted(counts), np.uint32)
    table = np.array([counts[key] for key in keys.tolist()], np.int64).reshape(-1, N_FOLDS)
    totals = table.sum(axis=1, keepdims=True)
    folds = np.packbits(totals - table >= _MIN_COUNT, axis=1, bitorder="little").ravel()
    return keys[totals.ravel() >= _MIN_COUNT], Vocabulary(keys, folds)
