"""Run a teacher over a text, and turn its labels into the student's training targets."""

from __future__ import annotations

import pathlib
import shutil
from collections import Counter
from collections.abc import Sequence
from itertools import chain, pairwise
from typing import Any

from outspace.distillation.teachers import labelling
from outspace.distillation.teachers.label_names import Comparison
from outspace.distillation.teachers.soft_labels import TOP, SoftLabels, Teacher
from outspace.distillation.teachers.targets import targets_of
from outspace.network.text import Numbers, Targets, Text
from outspace.search.labels import PlainCoding

_SENTENCES_PER_LABEL = 20

Outputs = list[Sequence[Any]]


class TeacherRun:
    """One teacher on one text. The text's last sentences have `gold` labels, and are skipped."""

    def __init__(
        self, teacher: Teacher, label: str | None, text: Text, gold: Outputs, cache: pathlib.Path
    ) -> None:
        """Try the teacher on a few sentences, so that its faults show before the long run."""
        self._teacher, self._text, self._gold = teacher, text, gold
        self.n_taught = len(text.lengths) - len(gold)
        trial = labelling.trial_sentences(text, self.n_taught)
        teacher.check(trial)
        answers = teacher(trial)
        task = next(iter(answers)) if len(answers) == 1 else label
        if task is None or task not in answers:
            raise ValueError(f"say which label to learn from the teacher: {' or '.join(answers)}")
        if not answers[task].probabilities.any():
            raise ValueError(f"the teacher gives no {label or 'labels'} to a sample of the text")
        self._task = task
        self._comparison = Comparison([], [])
        if sample := _covering(gold):
            given = teacher(text.sentences(self.n_taught + number for number in sample))[task]
            labels = [label for number in sample for label in gold[number]]
            self._comparison = Comparison.of(labels, given.best())
            self._comparison.check_synonyms(given.names + answers[task].names)
        # One pass saves the labels of every task, so the key covers them all.
        identity = labelling.fingerprint([teacher.identity, list(answers)])
        self._folder = cache / f"labels-{identity}"
        self._shards = labelling.shards_of(text, self.n_taught, self._folder)
        self._labels: list[SoftLabels] = []

    def run(self, scheduler: str | None) -> float:
        """Label what is not on disk yet. Return the teacher's words a second."""
        answers = labelling.label(self._teacher, self._text, self._shards, scheduler)
        self._labels = [answer.labels[self._task] for answer in answers]
        self._comparison.check_overlap(self.names)
        return int(self._text.starts[self.n_taught]) / sum(answer.seconds for answer in answers)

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
        return Targets.joined(portions)


def _covering(gold: Outputs) -> list[int]:
    """Return the numbers of enough gold sentences to show each label several times."""
    seen: Counter[Any] = Counter()
    numbers = []
    for number, labels in enumerate(gold):
        if any(seen[label] < _SENTENCES_PER_LABEL for label in labels):
            numbers.append(number)
            seen.update(set(labels))
    return numbers
