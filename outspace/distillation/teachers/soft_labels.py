"""The Teacher interface, and the soft labels that a teacher gives to words."""

from __future__ import annotations

import pathlib
from abc import ABC, abstractmethod
from collections.abc import Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

TOP = 4  # labels to keep for a word; the others hold hardly any probability
ONLY_TASK = "label"  # of a teacher that gives one kind of label

Sentences = Sequence[Sequence[str]]


class SoftLabels(NamedTuple):
    """Each word's likeliest labels, best first. A word with no probability is unlabelled."""

    names: tuple[Any, ...]
    labels: NDArray[np.int16]  # [words, TOP] into names
    probabilities: NDArray[np.float16]  # [words, TOP]

    @classmethod
    def certain(cls, outputs: Sequence[Sequence[Any]]) -> SoftLabels:
        """Make soft labels from one label a word, or None."""
        given = list(chain.from_iterable(outputs))
        names = tuple(name for name in dict.fromkeys(given) if name is not None)
        numbers = {None: 0} | {name: number for number, name in enumerate(names)}
        labels = np.zeros((len(given), TOP), np.int16)
        top = np.zeros((len(given), TOP), np.float16)
        labels[:, 0] = [numbers[name] for name in given]
        top[:, 0] = [name is not None for name in given]
        return cls(names, labels, top)

    @classmethod
    def likeliest(cls, names: Sequence[Any], weights: NDArray[np.floating]) -> SoftLabels:
        """Keep the TOP labels of [words, names] weights, which need not add up to 1.

        The weights of equal names are summed, and those of None are dropped.
        """
        distinct = [name for name in dict.fromkeys(names) if name is not None]
        if len(distinct) < len(names):
            merging = np.array([[name == each for each in distinct] for name in names], np.float32)
            names, weights = distinct, weights @ merging
        wide = np.pad(weights, ((0, 0), (0, max(0, TOP - len(names)))))
        labels = np.argsort(-wide, axis=1, kind="stable")[:, :TOP]
        top = np.take_along_axis(wide, labels, axis=1)
        top /= np.maximum(top.sum(axis=1, keepdims=True), 1e-30)
        labels[labels >= len(names)] = 0
        return cls(tuple(names), labels.astype(np.int16), top.astype(np.float16))

    @classmethod
    def around(
        cls, names: Sequence[Any], probabilities: NDArray[np.floating], chosen: NDArray[np.integer]
    ) -> SoftLabels:
        """Keep each word's `chosen` label, which comes first, and the likeliest others."""
        weights = probabilities.copy()
        weights[np.arange(len(chosen)), chosen] = np.nextafter(weights.max(axis=1), np.inf)
        return cls.likeliest(names, weights)

    @classmethod
    def joined(cls, parts: Sequence[SoftLabels]) -> SoftLabels:
        """Put the words of several parts in a row."""
        names = tuple(dict.fromkeys(chain.from_iterable(part.names for part in parts)))
        numbers = {name: number for number, name in enumerate(names)}
        tables = (np.array([numbers[x] for x in part.names] or [0], np.int16) for part in parts)
        labels = [table[part.labels] for table, part in zip(tables, parts, strict=True)]
        return cls(names, np.vstack(labels), np.vstack([part.probabilities for part in parts]))

    def dense(self) -> NDArray[np.float32]:
        """Return the probabilities of all labels, as [words, names]."""
        dense = np.zeros((len(self.labels), len(self.names)), np.float32)
        for rank in range(TOP):
            dense[np.arange(len(self.labels)), self.labels[:, rank]] += self.probabilities[:, rank]
        return dense

    def take(self, words: NDArray[np.int64]) -> SoftLabels:
        return SoftLabels(self.names, self.labels[words], self.probabilities[words])

    def distance(self, other: SoftLabels) -> float:
        """Return the total variation distance from other labels, summed over the words."""
        names = {name: n for n, name in enumerate(dict.fromkeys(self.names + other.names))}
        gaps = np.zeros((len(self.labels), len(names)), np.float32)
        for sign, side in ((1, self), (-1, other)):
            if side.names:
                gaps[:, [names[name] for name in side.names]] += sign * side.dense()
        return float(np.abs(gaps).sum()) / 2

    def best(self) -> list[Any]:
        names = (*self.names, None)
        best = np.where(self.probabilities[:, 0], self.labels[:, 0], -1)
        return [names[at] for at in best.tolist()]


class Teacher(ABC):
    """A model that labels sentences. It must pickle, to reach a cluster's workers."""

    @property
    @abstractmethod
    def identity(self) -> str:
        """A key for the folder in which its labels are cached."""

    @property
    def noise(self) -> float:
        """How far a word's soft labels may differ between two runs, on average."""
        return 0

    def check(self, sentences: Sentences) -> None:  # noqa: B027 - Most teachers read anything.
        """Raise ModelError if the teacher cannot read text like this."""

    @abstractmethod
    def __call__(self, sentences: Sentences) -> dict[str, SoftLabels]:
        """Return, for each task, the soft labels of all the sentences' words in order."""


def folder_key(folder: str) -> str:
    """Return a key that changes when any file in the folder does, or "" if it is no folder."""
    paths = pathlib.Path(folder).rglob("*")
    files = sorted(path for path in paths if path.is_file() and path.suffix != ".pyc")
    return "".join(f"{path.name} {path.stat().st_size} {path.stat().st_mtime_ns}" for path in files)
