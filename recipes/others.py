"""The models beside `en`: two taggers of their own, and a chunker on its word rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain, pairwise
from typing import Any

import numpy as np

from outspace.distillation import student
from outspace.distillation.parser import Silver
from outspace.distillation.teachers.soft_labels import TOP
from outspace.distillation.teachers.targets import targets_of
from outspace.network import vocabulary
from outspace.network.affine import NO_DROPOUT, SIGNED, Dropout, Gradients
from outspace.network.floats import Batch, FloatNetwork
from outspace.network.head import LabelLayer, SureWords
from outspace.network.layers import Network, Trunk
from outspace.network.text import Targets, Text
from outspace.network.trunk import Parameters
from outspace.network.trunk_pass import Words
from outspace.network.vocabulary import VectorSource
from outspace.options import Options
from outspace.prediction.predictor import Predictor
from outspace.prediction.tasks import CHUNKING, TAGGING
from outspace.training.data import Labelled

Pairs = Sequence[Sequence[tuple[str, Any]]]  # sentences of words with their labels
_TAGGER_WORDS, _TAGGER_UNITS = 77_000, 64
_TAGGER_OPTIONS = {"xpos": {"order": 0, "gate": 0.5}, "upos": {"order": 0}}  # chosen for speed
_CHUNKER_OPTIONS, _CHUNKER_EPOCHS = {"order": 1, "gate": 0.75}, 6


@dataclass
class OnFixedRows(FloatNetwork):
    """Learns all but the word rows."""

    def gradients(self, batch: Batch, dropout: Dropout = NO_DROPOUT) -> Gradients:
        gradients = super().gradients(batch, dropout)
        gradients.touched, gradients.rows = gradients.touched[:0], gradients.rows[:0]
        return gradients

    def quantize(self, sample: Words, sure: SureWords) -> Network:
        trunk, head = self.forward(sample)
        finished, hidden, word = trunk.quantize(SIGNED)  # at which the rows were dequantized
        return Network(finished, head.quantize(hidden, word, sure))


def tagger(silver: Silver, column: str, gold: Pairs, vectors: VectorSource) -> Predictor:
    """Teach a window of five words, without the scans, which would take most of the time.

    On the rows of `en`, which serve all its tasks, such a window is 0.2 points less accurate.
    """
    options, taught = Options(**_TAGGER_OPTIONS[column]), silver.columns[column]
    words, labels = _apart(gold)
    coding = TAGGING.fit_coding(options, [*labels, taught.names])
    n_taught = len(silver.text.lengths)
    text = Text.of(chain(silver.text.sentences(range(n_taught)), words))
    targets = targets_of(taught, silver.text.lengths, coding)
    targets = Targets.joined([targets, Targets.certain(coding.encode(labels), TOP)])
    split = student.split_text(text, n_taught, cross_validated=False)
    best = taught.take(text.sites(split.cost)).best()
    edges = pairwise([0, *text.lengths[split.cost].cumsum().tolist()])
    for_cost = 2 * (text.sentences(split.cost), [best[first:end] for first, end in edges])
    data = student.TrainingData(text, targets, split, Labelled(*for_cost))
    chosen = vocabulary.choose(text, _TAGGER_WORDS, vectors)
    new = partial(student.untrained, TAGGING, chosen, len(coding.names), _TAGGER_UNITS, 0)
    return student.train(TAGGING, options, coding, new, data, epochs=None)


def chunker(trunk: Trunk, gold: Pairs, held_out: Pairs) -> Predictor:
    """Train a copy of the trunk's layers further. The search learns on the `held_out` sentences."""
    options, (words, labels) = Options(**_CHUNKER_OPTIONS), _apart(gold)
    coding = CHUNKING.fit_coding(options, labels)
    numbers, nothing = np.arange(len(words)), np.arange(0)
    split = student.Split(network=numbers, cost=numbers, report=nothing, gold=nothing)
    targets = Targets.certain(coding.encode(labels))
    data = student.TrainingData(Text.of(words), targets, split, Labelled(*2 * _apart(held_out)))
    new = partial(_under_new_labels, trunk, len(coding.names))
    return student.train(CHUNKING, options, coding, new, data, _CHUNKER_EPOCHS)


def _under_new_labels(trunk: Trunk, n_labels: int) -> OnFixedRows:
    start, rng, offsets = Parameters.of_trunk(trunk), np.random.default_rng(0), (-1, 0, 1)
    start.dense |= LabelLayer.new(start.n_hidden, offsets, n_labels, rng)
    return OnFixedRows(**vars(start), offsets=offsets)


def _apart(sentences: Pairs) -> tuple[list[Any], list[Any]]:
    return [[word for word, _ in x] for x in sentences], [[y for _, y in x] for x in sentences]
