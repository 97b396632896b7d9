"""Label a text in shards, each saved when it is done, so that an interrupted run resumes."""

from __future__ import annotations

import hashlib
import json
import pathlib
import time
import zipfile
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from outspace.distillation.teachers.soft_labels import Sentences, SoftLabels, Teacher
from outspace.network.text import Text
from outspace.support.atomic import discard_drafts, replacing
from outspace.support.progress import Progress

SHARD_WORDS = 10_000


class Shard(NamedTuple):
    sentences: range
    n_words: int
    path: pathlib.Path  # named after its words, so that a longer text reuses a shorter one's shards


def fingerprint(value: Any) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:24]


def shards_of(text: Text, n_sentences: int, folder: pathlib.Path) -> list[Shard]:
    """Divide the text's first `n_sentences` into shards of about SHARD_WORDS words."""
    starts = text.starts[: n_sentences + 1]
    cuts = [0, *(np.flatnonzero(np.diff(starts[:-1] // SHARD_WORDS)) + 1).tolist(), n_sentences]
    shards = []
    for first, end in pairwise(cuts):
        path = folder / f"{fingerprint(text.sentences(range(first, end)))}.npz"
        shards.append(Shard(range(first, end), int(starts[end] - starts[first]), path))
    return shards


def label(teacher: Teacher, text: Text, shards: list[Shard], scheduler: str | None = None) -> None:
    """Label the shards that are not on disk yet, here or on a Dask cluster."""
    waiting = [shard for shard in shards if not zipfile.is_zipfile(shard.path)]
    folder, total = shards[0].path.parent, sum(shard.n_words for shard in shards)
    folder.mkdir(parents=True, exist_ok=True)
    discard_drafts(folder, (shard.path for shard in waiting))
    done = total - sum(shard.n_words for shard in waiting)
    batches = (text.sentences(shard.sentences) for shard in waiting)
    with Progress(
        desc="labelling", total=total, initial=done, unit=" words", unit_scale=True, disable=None
    ) as bar:
        for number, arrays in _answers(teacher, batches, scheduler if waiting else None):
            with replacing(waiting[number].path) as file:
                np.savez_compressed(file, **arrays)
            bar.update(waiting[number].n_words)


def read(shard: Shard, task: str) -> tuple[SoftLabels, float]:
    """Return a shard's soft labels, and the seconds that the teacher took over them."""
    with np.load(shard.path) as arrays:
        names = tuple(json.loads(arrays[f"{task}.names"].item()))
        soft_labels = SoftLabels(names, arrays[f"{task}.labels"], arrays[f"{task}.probabilities"])
        return soft_labels, arrays["seconds"].item()


def _answers(
    teacher: Teacher, batches: Iterable[Sentences], scheduler: str | None
) -> Iterator[tuple[int, dict[str, Any]]]:
    if scheduler is None:
        return enumerate(_ask(teacher, sentences) for sentences in batches)
    from outspace.support.cluster import run_on

    # As one string, since Dask would search every list for tasks.
    tasks = ((json.dumps(sentences),) for sentences in batches)
    return ((n, future.result()) for n, future in run_on(scheduler, _ask_json, teacher, tasks))


def _ask_json(teacher: Teacher, sentences: str) -> dict[str, Any]:
    return _ask(teacher, json.loads(sentences))


def _ask(teacher: Teacher, sentences: Sentences) -> dict[str, Any]:
    start = time.perf_counter()
    answers = teacher(sentences)
    arrays: dict[str, Any] = {"seconds": time.perf_counter() - start}
    for task, (names, labels, probabilities) in answers.items():
        arrays[f"{task}.names"] = json.dumps(names)
        arrays[f"{task}.labels"], arrays[f"{task}.probabilities"] = labels, probabilities
    return arrays
