"""Split off held-out inputs, and stop training early by their loss."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Indices = NDArray[np.int32]

_SHARE = 10  # one block in this many is held out
_BLOCKS = 200
_MOST_SITES = 25_000  # to hold out
_PATIENCE = 400_000  # sites to learn from without a gain, before giving up
_TEXT_PATIENCE, _TEXT_EPOCHS = 150_000, 6  # Text gains nothing after both of these have passed.
_LEAST_GAIN = 0.005  # of the loss


class Split(NamedTuple):
    training: Indices  # every training input with a known label
    fitting: Indices  # those to learn from while tuning
    held_out: Indices


def split(n_known: NDArray[np.int64], n_train: int) -> Split:
    """Hold out the development data, which follows the first `n_train` inputs, or else a tenth.

    `n_known` counts each input's known labels.
    """
    usable = np.flatnonzero(n_known).astype(np.int32)
    training, dev = usable[usable < n_train], usable[usable >= n_train]
    if not len(training):
        raise ValueError("there are no labels to learn from")
    if len(dev):
        return Split(training, training, dev)
    if n_train < len(n_known):
        raise ValueError("the development data has none of the training data's labels")
    if len(training) < _SHARE:
        return Split(training, training, training)
    # Whole blocks, because neighbouring sentences share their rare words.
    share = max(_SHARE, min(n_known.sum() // _MOST_SITES, _BLOCKS))
    blocks = np.arange(len(training)) * min(_BLOCKS, len(training)) // len(training)
    held = blocks % share == share // 2
    if not held.any():
        held = blocks == 0
    return Split(training, training[~held], training[held])


class Stopping:
    """Stops after some epochs without a gain in held-out loss; more of them if they are short."""

    most_epochs = 200

    def __init__(self, n_sites: int, is_text: bool) -> None:
        epochs = _PATIENCE // n_sites
        if is_text:
            epochs = min(epochs, max(_TEXT_PATIENCE // n_sites, _TEXT_EPOCHS))
        self._patience = int(np.clip(epochs, 2, 15))
        self._best, self._waited = math.inf, 0

    def is_over(self, loss: float) -> bool:
        if loss < self._best - _LEAST_GAIN * abs(loss):
            self._best, self._waited = loss, 0
        else:
            self._waited += 1
        return self._waited >= self._patience
