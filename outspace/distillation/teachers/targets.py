"""A teacher's soft labels in the labels that the engine works with."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from outspace import spans
from outspace.distillation.teachers.soft_labels import SoftLabels
from outspace.network.text import Targets
from outspace.network.vocabulary import Floats
from outspace.search.labels import ChunkCoding, PlainCoding


def targets_of(soft_labels: SoftLabels, lengths: NDArray[np.int64], coding: PlainCoding) -> Targets:
    """`lengths` are those of the sentences."""
    if isinstance(coding, ChunkCoding):
        soft_labels = SoftLabels.likeliest(coding.names, _with_ends(soft_labels, lengths, coding))
    numbers = np.array([coding.numbers[name] for name in soft_labels.names] or [0], np.int16)
    return Targets(numbers[soft_labels.labels], soft_labels.shares)


def _with_ends(soft_labels: SoftLabels, lengths: NDArray[np.int64], coding: ChunkCoding) -> Floats:
    """[words, labels] probabilities, whichever scheme the teacher spells chunks in.

    Doubts about neighbours mostly go together, so two words are taken to be in one chunk as often
    as both of their own labels allow.
    """
    given, parsed = soft_labels.dense(), list(map(spans.split, soft_labels.names))

    def share(prefixes: str, kind: str) -> Floats:
        total: Floats = given[:, [p in prefixes and k == kind for p, k in parsed]].sum(axis=1)
        return total

    found = np.zeros((len(given), len(coding.names)), np.float32)
    found[:, coding.numbers["O"]] = share("O", "")
    for kind in {kind for prefix, kind in parsed if prefix != "O"}:
        inside = share("BIES", kind)
        joined = np.minimum(share("IE", kind), np.roll(share("BI", kind), 1))
        joined[lengths.cumsum() - lengths] = 0
        back, on = (each / inside.clip(min=1e-9) for each in (joined, np.roll(joined, -1)))
        if not coding.marks_ends:
            on = np.ones_like(on)
        roles = {"S": (1 - back) * (1 - on), "B": (1 - back) * on, "E": back * (1 - on)}
        for prefix, role in {**roles, "I": back * on}.items():
            if (name := f"{prefix}-{kind}" if kind else prefix) in coding.numbers:
                found[:, coding.numbers[name]] = inside * role
    return found.clip(min=0)
