"""Label a text in shards, each saved when it is done, so that an interrupted run resumes."""

from __future__ import annotations

import hashlib
import json
import pathlib
import time
from collections.abc import Iterable, Iterator, Mapping
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from outspace.distillation.teachers.soft_labels import Sentences, SoftLabels, Teacher
from outspace.network.text import Numbers, Text
from outspace.support.atomic import discard_drafts, replacing
from outspace.support.progress import Progress

SHARD_WORDS = 10_000
_FEWEST_SENTENCES, _TRIAL_SENTENCES = 20, 16
_SAMPLE_SHARE, _FEWEST_SAMPLED = 0.05, 4  # of a cached shard's sentences, to label again

Arrays = Mapping[str, Any]  # a teacher's answer, as it is saved


class Shard(NamedTuple):
    sentences: range
    n_words: int
    path: pathlib.Path  # named after its words, so that a longer text reuses a shorter one's shards


class Answer(NamedTuple):
    labels: dict[str, SoftLabels]  # for each task
    seconds: float  # that the teacher took


def fingerprint(value: Any) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:24]


def check_ready(n_sentences: int, scheduler: str | None) -> None:
    """Raise before any long work if the text is too short, or if the cluster does not answer."""
    if n_sentences < _FEWEST_SENTENCES:
        raise ValueError(f"the text has {n_sentences} sentences; give it thousands, or more")
    if scheduler is not None:
        from outspace.support.cluster import check_reachable

        check_reachable(scheduler)


def trial_sentences(text: Text, n_sentences: int) -> Sentences:
    """Return a few of the text's first `n_sentences`, evenly spread, to try a teacher on."""
    return text.sentences(np.linspace(0, n_sentences - 1, _TRIAL_SENTENCES).astype(int))


def shards_of(text: Text, n_sentences: int, folder: pathlib.Path) -> list[Shard]:
    """Divide the text's first `n_sentences` into shards of about SHARD_WORDS words."""
    starts = text.starts[: n_sentences + 1]
    cuts = [0, *(np.flatnonzero(np.diff(starts[:-1] // SHARD_WORDS)) + 1).tolist(), n_sentences]
    shards = []
    for first, end in pairwise(cuts):
        path = folder / f"{fingerprint(text.sentences(range(first, end)))}.npz"
        shards.append(Shard(range(first, end), int(starts[end] - starts[first]), path))
    return shards


def label(teacher: Teacher, text: Text, shards: list[Shard], scheduler: str | None) -> list[Answer]:
    """Return the teacher's answer for each shard: from the cache, from here or from a cluster."""
    folder, total = shards[0].path.parent, sum(shard.n_words for shard in shards)
    folder.mkdir(parents=True, exist_ok=True)
    answers = {shard: answer for shard in shards if (answer := _cached(shard))}
    if answers and _has_changed(teacher, text, answers, scheduler):
        answers.clear()
        for path in folder.glob("*.npz"):  # Those of other texts are stale too.
            path.unlink(missing_ok=True)
    waiting = [shard for shard in shards if shard not in answers]
    discard_drafts(folder, (shard.path for shard in waiting))
    done = total - sum(shard.n_words for shard in waiting)
    batches = (text.sentences(shard.sentences) for shard in waiting)
    with Progress(
        desc="labelling", total=total, initial=done, unit=" words", unit_scale=True, disable=None
    ) as bar:
        for number, arrays in _ask_all(teacher, batches, scheduler if waiting else None):
            with replacing(waiting[number].path) as file:
                np.savez_compressed(file, **arrays)
            answers[waiting[number]] = _answer_in(arrays)
            bar.update(waiting[number].n_words)
    return [answers[shard] for shard in shards]


def _cached(shard: Shard) -> Answer | None:
    try:
        with shard.path.open("rb") as file, np.load(file) as arrays:
            return _answer_in(arrays)
    except Exception:  # It is missing, or damaged; zipfile, zlib and NumPy share no error class.
        return None


def _has_changed(
    teacher: Teacher, text: Text, answers: dict[Shard, Answer], scheduler: str | None
) -> bool:
    """Ask the teacher again for a sample of each cached shard, since no key shows every change."""
    shards, samples = list(answers), _samples(text, answers)
    asked = _ask_all(teacher, map(text.sentences, samples), scheduler)
    distance, n_words = 0.0, sum(int(text.lengths[sample].sum()) for sample in samples)
    for number, arrays in Progress(asked, "checking", len(shards), leave=False, disable=None):
        shard, now = shards[number], _answer_in(arrays).labels
        sites = text.sites(samples[number]) - text.starts[shard.sentences.start]
        before = answers[shard].labels
        if before.keys() != now.keys():
            return True
        distance += max(before[task].take(sites).distance(now[task]) for task in now)
        if distance > teacher.noise * n_words:
            return True
    return False


def _samples(text: Text, shards: Iterable[Shard]) -> list[Numbers]:
    """Choose sentences of each shard, greedily, to cover as much of the vocabulary as possible."""
    novelty = np.bincount(text.tokens, minlength=len(text.words)).astype(np.float64)
    samples = []
    for shard in shards:
        first, end = shard.sentences.start, shard.sentences.stop
        starts = text.starts[first : end + 1] - text.starts[first]
        tokens = text.tokens[text.starts[first] : text.starts[end]]
        chosen: list[int] = []
        for _ in range(min(end - first, max(_FEWEST_SAMPLED, int(_SAMPLE_SHARE * (end - first))))):
            gains = np.add.reduceat(novelty[tokens], starts[:-1]) / np.diff(starts)
            gains[chosen] = -1
            chosen.append(best := int(gains.argmax()))
            seen = tokens[starts[best] : starts[best + 1]]
            novelty[seen] = novelty[seen].clip(max=0.1) / 2
        samples.append(first + np.array(sorted(chosen)))
    return samples


def _ask_all(
    teacher: Teacher, batches: Iterable[Sentences], scheduler: str | None
) -> Iterator[tuple[int, Arrays]]:
    """Yield each batch's number with its answer, in the order in which they are done."""
    if scheduler is None:
        return enumerate(_ask(teacher, sentences) for sentences in batches)
    from outspace.support.cluster import run_on

    # As one string, since Dask would search every list for tasks.
    tasks = ((json.dumps(sentences),) for sentences in batches)
    return ((n, future.result()) for n, future in run_on(scheduler, _ask_json, teacher, tasks))


def _ask_json(teacher: Teacher, sentences: str) -> Arrays:
    return _ask(teacher, json.loads(sentences))


def _ask(teacher: Teacher, sentences: Sentences) -> Arrays:
    start = time.perf_counter()
    answers = teacher(sentences)
    arrays: dict[str, Any] = {"seconds": time.perf_counter() - start}
    arrays["names"] = json.dumps({task: each.names for task, each in answers.items()})
    for task, (_, labels, probabilities) in answers.items():
        arrays[f"{task}.labels"], arrays[f"{task}.probabilities"] = labels, probabilities
    return arrays


def _answer_in(arrays: Arrays) -> Answer:
    labels = {
        task: SoftLabels(tuple(names), arrays[f"{task}.labels"], arrays[f"{task}.probabilities"])
        for task, names in json.loads(str(arrays["names"])).items()
    }
    return Answer(labels, float(arrays["seconds"]))
