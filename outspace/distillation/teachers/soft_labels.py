"""What a teacher says about each word."""

from __future__ import annotations

import pathlib
from collections.abc import Sequence
from itertools import chain
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

TOP = 4  # labels to keep for a word; the others hold hardly any probability
ONLY_TASK = "label"  # of a teacher that gives one kind of label

Sentences = Sequence[Sequence[str]]


class SoftLabels(NamedTuple):
    """Each word's likeliest labels, best first. If a word's shares are all 0, nothing is known."""

    names: tuple[Any, ...]
    labels: NDArray[np.int16]  # [words, TOP] into names
    shares: NDArray[np.float16]  # [words, TOP]

    @classmethod
    def certain(cls, outputs: Sequence[Sequence[Any]]) -> SoftLabels:
        """From one label a word, or None."""
        given = list(chain.from_iterable(outputs))
        names = tuple(name for name in dict.fromkeys(given) if name is not None)
        numbers = {None: 0} | {name: number for number, name in enumerate(names)}
        labels = np.zeros((len(given), TOP), np.int16)
        shares = np.zeros((len(given), TOP), np.float16)
        labels[:, 0] = [numbers[name] for name in given]
        shares[:, 0] = [name is not None for name in given]
        return cls(names, labels, shares)

    @classmethod
    def likeliest(cls, names: Sequence[Any], probabilities: NDArray[np.floating]) -> SoftLabels:
        """From [words, names] weights, which need not add up to 1."""
        wide = np.pad(probabilities, ((0, 0), (0, max(0, TOP - len(names)))))
        labels = np.argsort(-wide, axis=1, kind="stable")[:, :TOP]
        shares = np.take_along_axis(wide, labels, axis=1)
        shares /= np.maximum(shares.sum(axis=1, keepdims=True), 1e-30)
        labels[labels >= len(names)] = 0
        return cls(tuple(names), labels.astype(np.int16), shares.astype(np.float16))

    def dense(self) -> NDArray[np.float32]:
        """[words, names] probabilities."""
        probabilities = np.zeros((len(self.labels), len(self.names)), np.float32)
        for rank in range(TOP):
            probabilities[np.arange(len(self.labels)), self.labels[:, rank]] += self.shares[:, rank]
        return probabilities

    def best(self) -> list[Any]:
        names = (*self.names, None)
        return [names[at] for at in np.where(self.shares[:, 0], self.labels[:, 0], -1).tolist()]


class Teacher(Protocol):
    """It can be pickled, for a cluster's workers."""

    @property
    def identity(self) -> str:
        """Changes whenever its labels might, since it names their folder on disk."""

    def __call__(self, sentences: Sentences) -> dict[str, SoftLabels]:
        """For each kind of label that it gives, its soft labels of all the words in a row."""


def folder_version(folder: str) -> str:
    """Changes with any file inside."""
    files = sorted(path for path in pathlib.Path(folder).rglob("*") if path.is_file())
    return repr([(path.name, path.stat().st_size, path.stat().st_mtime_ns) for path in files])
