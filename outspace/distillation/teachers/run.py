"""Run a teacher over a text, and turn its labels into the student's training targets."""

from __future__ import annotations

import pathlib
import shutil
import warnings
from collections.abc import Sequence
from itertools import chain, pairwise
from typing import Any

import numpy as np

from outspace import spans
from outspace.distillation.teachers import labelling
from outspace.distillation.teachers.soft_labels import TOP, SoftLabels, Teacher
from outspace.distillation.teachers.targets import targets_of
from outspace.network.text import Numbers, Targets, Text
from outspace.search.labels import PlainCoding

_TRIAL_SENTENCES, _GOLD_TRIAL_SENTENCES = 16, 100

Outputs = list[Sequence[Any]]


class TeacherRun:
    """One teacher on one text. The text's last sentences have `gold` labels, and are skipped."""

    def __init__(
        self, teacher: Teacher, label: str | None, text: Text, gold: Outputs, cache: pathlib.Path
    ) -> None:
        """Try the teacher on a few sentences, so that its faults show before the long run."""
        self._teacher, self._text, self._gold = teacher, text, gold
        self.n_taught = len(text.lengths) - len(gold)
        answers = teacher(text.sentences(range(_TRIAL_SENTENCES)))
        task = next(iter(answers)) if len(answers) == 1 else label
        if task is None or task not in answers:
            raise ValueError(f"say which label to learn from the teacher: {' or '.join(answers)}")
        if not answers[task].probabilities.any():
            raise ValueError(f"the teacher gives no {label or 'labels'} to the first sentences")
        self._task = task
        if sample := gold[:_GOLD_TRIAL_SENTENCES]:
            sentences = text.sentences(range(self.n_taught, self.n_taught + len(sample)))
            _warn_if_unlike(teacher(sentences)[task], sample)
        # One pass saves the labels of every task, so the key covers them all.
        identity = labelling.fingerprint([teacher.identity, [x.names for x in answers.values()]])
        self._folder = cache / f"labels-{identity}"
        self._shards = labelling.shards_of(text, self.n_taught, self._folder)
        self._labels: list[SoftLabels] = []

    def run(self, scheduler: str | None) -> float:
        """Label what is not on disk yet. Return the teacher's words a second."""
        labelling.label(self._teacher, self._text, self._shards, scheduler)
        results = [labelling.read(shard, self._task) for shard in self._shards]
        self._labels = [soft_labels for soft_labels, _ in results]
        return int(self._text.starts[self.n_taught]) / sum(seconds for _, seconds in results)

    def discard(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)

    @property
    def names(self) -> list[Any]:
        return list(dict.fromkeys(chain.from_iterable(each.names for each in self._labels)))

    def answers(self, sentences: Numbers) -> Outputs:
        """Return the teacher's best labels for these sentences, whose numbers must ascend."""
        outputs: Outputs = []
        for shard, soft_labels in zip(self._shards, self._labels, strict=True):
            first, end = shard.sentences.start, shard.sentences.stop
            if wanted := sentences[(first <= sentences) & (sentences < end)].tolist():
                best, starts = soft_labels.best(), self._text.starts[first : end + 1]
                places = list(pairwise((starts - starts[0]).tolist()))
                outputs += [best[slice(*places[number - first])] for number in wanted]
        return outputs

    def targets(self, coding: PlainCoding) -> Targets:
        lengths = self._text.lengths
        portions = [
            targets_of(soft_labels, lengths[shard.sentences.start : shard.sentences.stop], coding)
            for shard, soft_labels in zip(self._shards, self._labels, strict=True)
        ]
        portions.append(Targets.certain(coding.encode(self._gold), TOP))
        return Targets(*(np.concatenate(column) for column in zip(*portions, strict=True)))


def _warn_if_unlike(soft_labels: SoftLabels, gold: Outputs) -> None:
    def kinds(labels: Any) -> list[Any]:
        return [
            spans.split(label)[1] or label if spans.is_chunk_tag(label) else label
            for label in labels
            if label not in (None, "O", "o")
        ]

    ours, theirs = kinds(chain.from_iterable(gold)), kinds(soft_labels.names)
    foreign = [kind for kind in ours if kind not in set(theirs)]
    if theirs and 2 * len(foreign) > len(ours):
        warnings.warn(
            f"the gold data has labels such as {foreign[0]!r}, but the teacher has "
            f"{', '.join(map(repr, theirs[:3]))} and the like; the student will learn a mixture",
            stacklevel=1,
        )
