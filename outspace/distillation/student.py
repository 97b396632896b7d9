"""Train the student, a small network with a search cost, on teacher-labelled text."""

from __future__ import annotations

import time
from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from outspace import metrics
from outspace._core.scoring import UNITS_PER_NAT
from outspace.features import presets
from outspace.features.identifiers import listed_words
from outspace.features.text import TextEncoder
from outspace.network import fitting
from outspace.network.floats import FloatNetwork
from outspace.network.layers import Network
from outspace.network.text import Numbers, Targets, Text
from outspace.network.vocabulary import Keys, Vocabulary
from outspace.options import Options
from outspace.prediction.predictor import Predictor
from outspace.prediction.tasks import CHUNKING, TAGGING, TaskSpec
from outspace.search.labels import PlainCoding
from outspace.training.adaptation import cross_validate
from outspace.training.data import Labelled
from outspace.training.encoders import Encoding
from outspace.training.task import train_on

DEFAULT_OPTIONS: dict[str, Any] = {"order": 1}
# A chunk's ends depend on more of the words around.
_UNITS: dict[TaskSpec, int] = {TAGGING: 128, CHUNKING: 256}
_REFINER_OFFSETS = (-2, -1, 0, 1, 2)
_BLOCKS = 1_000
_MOST_FOR_COST, _MOST_FOR_REPORT = 150_000, 100_000  # words
_MOST_FOR_TEMPLATES = 1_000_000  # words
# Shares of the usual epochs. Templates learn the rare words that further epochs would.
_EFFORT_BESIDE_TEMPLATES, _EFFORT_OF_FOLDS = 0.65, 0.25
_DROPOUT_BESIDE_TEMPLATES = 0.2
# Templates know no vectors, and the usual margin for a very short text would let them prevail.
_MARGIN_WITH_VECTORS = 3.3 * UNITS_PER_NAT
_GOLD_SHARE, _GOLD_REPEATS = 0.15, (2, 4)
_USES_TO_KNOW = 3  # in the text; one in the gold data counts as two


class Split(NamedTuple):
    """Sentence numbers by use. The cost needs scores from a network that has not seen its text."""

    network: Numbers
    cost: Numbers
    report: Numbers
    gold: Numbers


class TrainingData(NamedTuple):
    text: Text
    targets: Targets
    split: Split
    for_cost: Labelled  # the sentences of `split.cost`, or all that it learns if that is empty


def check(options: Options) -> None:
    """Raise now what `train` would raise after hours of labelling."""
    if callable(options.features):
        raise ValueError("a network goes with templates, not a feature function")
    TextEncoder.build(options, presets.around(0), 1)


def wants_templates(spec: TaskSpec, n_words: int) -> bool:
    """Return whether templates should learn beside the network, as they help on a short text."""
    return spec is TAGGING and n_words < _MOST_FOR_TEMPLATES


def split_text(text: Text, n_taught: int, cross_validated: bool) -> Split:
    """Split the first `n_taught` sentences in blocks, since neighbours share their rare words."""
    numbers, n_words = np.arange(n_taught), int(text.starts[n_taught])
    blocks = numbers * min(_BLOCKS, n_taught) // n_taught
    for_report = blocks % max(20, min(n_words // _MOST_FOR_REPORT, _BLOCKS)) == 7
    for_cost = blocks % max(10, min(n_words // _MOST_FOR_COST, _BLOCKS // 2)) == 3
    for_cost &= ~for_report & (not cross_validated)
    gold = np.arange(n_taught, len(text.lengths))
    return Split(numbers[~for_cost & ~for_report], numbers[for_cost], numbers[for_report], gold)


def untrained(
    spec: TaskSpec, start: Vocabulary | Network, n_labels: int, units: int | None, seed: int
) -> FloatNetwork:
    if isinstance(start, Network):
        return FloatNetwork.dequantize(start).for_labels(n_labels)
    rng = np.random.default_rng(seed)
    return FloatNetwork.new(start, n_labels, units or _UNITS[spec], _REFINER_OFFSETS, rng)


def train(
    spec: TaskSpec,
    options: Options,
    coding: PlainCoding,
    new_network: Callable[[], FloatNetwork],
    data: TrainingData,
    epochs: int | None,
) -> Predictor:
    """Train the network, and then the search's linear models on scores that are new to it."""
    text, targets, split, for_cost = data
    sentences, rng = np.append(split.network, split.gold), np.random.default_rng(options.seed)

    def learned(numbers: Numbers, effort: float = 1, dropout: float | None = None) -> Network:
        gold = np.intersect1d(numbers, split.gold)
        n_gold = int(text.lengths[gold].sum())
        n_words = int(text.lengths[numbers].sum()) - n_gold
        repeats = int(np.clip(_GOLD_SHARE * n_words / max(1, n_gold), *_GOLD_REPEATS))
        schedule = _schedule(n_words + repeats * n_gold, epochs, effort, dropout)
        numbers = np.append(numbers, np.tile(gold, repeats - 1))
        return fitting.fit(new_network(), text, targets, numbers, schedule, rng)

    if len(split.cost):
        trained = around(learned(sentences), spec, options, coding, for_cost)
        return replace(trained, vocabulary=known_words(text, split))
    settings = options
    if options.margin is None and new_network().vectors.size:
        settings = replace(options, margin=_MARGIN_WITH_VECTORS)
    network = learned(sentences, _EFFORT_BESIDE_TEMPLATES, _DROPOUT_BESIDE_TEMPLATES)
    encoder = TextEncoder.build(options, spec.templates(1, coding), 1, network)
    scores = TextEncoder([], 1, network=network).encode(for_cost.inputs).network or ()
    cross_validate(
        Text.of(for_cost.inputs),
        lambda half: learned(sentences[half], _EFFORT_OF_FOLDS, _DROPOUT_BESIDE_TEMPLATES),
        scores,
    )
    encoding = Encoding(encoder, list(for_cost.inputs), scores)
    trained = train_on(spec, settings, coding, encoding, for_cost)
    return replace(trained, options=options, vocabulary=known_words(text, split))


def around(
    network: Network, spec: TaskSpec, options: Options, coding: PlainCoding, unseen: Labelled
) -> Predictor:
    """Train the search's linear models for a finished network, on sentences that are new to it."""
    encoder = TextEncoder.build(options, [], 1, network)
    return train_on(spec, options, coding, Encoding(encoder, list(unseen.inputs)), unseen)


def known_words(text: Text, split: Split) -> Keys:
    """Return the hashes of the words that the network has learned."""
    uses = np.bincount(text.tokens[text.sites(split.network)], minlength=len(text.words))
    uses += 2 * np.bincount(text.tokens[text.sites(split.gold)], minlength=len(uses))
    return listed_words(zip(text.words, uses.tolist(), strict=True), _USES_TO_KNOW)


def evaluate(student: Predictor, data: Labelled) -> dict[str, Any]:
    """Measure the student's speed, and its agreement with the teacher with and without search."""
    start = time.perf_counter()
    answers = student.outputs(data.inputs)
    speed = sum(map(len, answers)) / (time.perf_counter() - start)
    alone = replace(student, options=replace(student.options, search="none")).outputs(data.inputs)
    report: dict[str, Any] = {
        "student_words_per_second": round(speed),
        "agreement": metrics.token_scores(data.gold, answers).accuracy,
        "agreement_without_search": metrics.token_scores(data.gold, alone).accuracy,
    }
    if student.spec.is_chunked:
        scores = metrics.chunk_scores(data.gold, answers)
        report["agreement_f1"] = scores.overall.f1
        report["agreement_f1_without_search"] = metrics.chunk_scores(data.gold, alone).overall.f1
        report["agreement_f1_by_type"] = {kind: each.f1 for kind, each in scores.per_type.items()}
    return report


def _schedule(
    n_words: int, epochs: int | None, effort: float, dropout: float | None
) -> fitting.Schedule:
    """Give a short text more epochs, smaller batches and more dropout."""
    return fitting.Schedule(
        epochs=epochs or int(effort * np.clip(8 * (1e6 / n_words) ** 0.3, 4, 24)),
        batch_sites=int(np.clip(n_words**0.5, 32, 2048)),
        rate=0.003,
        row_rate=0.02,
        label_rate=0.003,
        dropout=dropout or (0.0 if n_words > 4e6 else 0.1),
    )
