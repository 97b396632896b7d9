"""Convert a teacher's soft labels to the student's label numbers and chunk scheme."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from outspace import spans
from outspace.distillation.teachers.soft_labels import SoftLabels
from outspace.network.text import Targets
from outspace.network.vocabulary import Floats
from outspace.search.labels import ChunkCoding, PlainCoding


def targets_of(soft_labels: SoftLabels, lengths: NDArray[np.int64], coding: PlainCoding) -> Targets:
    """Return the training targets for sentences of these `lengths`."""
    if isinstance(coding, ChunkCoding):
        soft_labels = SoftLabels.likeliest(coding.names, _with_ends(soft_labels, lengths, coding))
    numbers = np.array([coding.numbers[name] for name in soft_labels.names] or [0], np.int16)
    return Targets(numbers[soft_labels.labels], soft_labels.probabilities)


def _with_ends(soft_labels: SoftLabels, lengths: NDArray[np.int64], coding: ChunkCoding) -> Floats:
    """Return [words, labels] probabilities in the coding's chunk scheme, from any other.

    Neighbouring labels are strongly correlated, so two words are taken to be in one chunk with
    the highest probability that their marginals allow.
    """
    given, parsed = soft_labels.dense(), list(map(spans.split, soft_labels.names))

    def mass(prefixes: str, kind: str) -> Floats:
        total: Floats = given[:, [p in prefixes and k == kind for p, k in parsed]].sum(axis=1)
        return total

    found = np.zeros((len(given), len(coding.names)), np.float32)
    found[:, coding.numbers["O"]] = mass("O", "")
    for kind in {kind for prefix, kind in parsed if prefix != "O"}:
        inside = mass("BIES", kind)
        joined = np.minimum(mass("IE", kind), np.roll(mass("BI", kind), 1))
        joined[lengths.cumsum() - lengths] = 0
        back, on = (each / inside.clip(min=1e-9) for each in (joined, np.roll(joined, -1)))
        if not coding.marks_ends:
            on = np.ones_like(on)
        roles = {"S": (1 - back) * (1 - on), "B": (1 - back) * on, "E": back * (1 - on)}
        for prefix, role in {**roles, "I": back * on}.items():
            if (name := f"{prefix}-{kind}" if kind else prefix) in coding.numbers:
                found[:, coding.numbers[name]] = inside * role
    return found.clip(min=0)
