"""The models beside `en`: two taggers of their own, and a chunker on its word rows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import chain, pairwise
from typing import Any

import numpy as np

from outspace.distillation import student
from outspace.distillation.teachers.soft_labels import TOP, SoftLabels
from outspace.distillation.teachers.targets import targets_of
from outspace.frontends.base import front_end_around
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
from outspace.prediction.tasks import CHUNKING, TAGGING, TaskSpec
from outspace.training.data import Labelled

Pairs = Sequence[Sequence[tuple[str, Any]]]  # sentences of words with their labels
_TAGGER_WORDS, _TAGGER_UNITS = 77_000, 64
TAGGER_OPTIONS = {"xpos": Options(order=0, gate=0.5), "upos": Options(order=0)}  # for speed
_CHUNKER_OPTIONS, _CHUNKER_EPOCHS = Options(order=1, gate=0.75), 3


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


def tagger(
    options: Options, plain: Text, taught: SoftLabels, gold: Pairs, vectors: VectorSource
) -> Any:
    """Teach a window of five words, without the scans, which would take most of the time.

    On the rows of `en`, which serve all its tasks, such a window is 0.2 points less accurate.
    """

    def new(text: Text, n_labels: int) -> FloatNetwork:
        chosen = vocabulary.choose(text, _TAGGER_WORDS, vectors)
        return student.untrained(TAGGING, chosen, n_labels, _TAGGER_UNITS, options.seed)

    return _taught(TAGGING, options, new, plain, taught, gold)


def chunker(trunk: Trunk, plain: Text, taught: SoftLabels, gold: Pairs) -> Any:
    """Train a copy of the trunk's layers further."""

    def new(text: Text, n_labels: int) -> FloatNetwork:
        start, rng, offsets = Parameters.of_trunk(trunk), np.random.default_rng(0), (-1, 0, 1)
        start.dense |= LabelLayer.new(start.n_hidden, offsets, n_labels, rng)
        return OnFixedRows(**vars(start), offsets=offsets)

    return _taught(CHUNKING, _CHUNKER_OPTIONS, new, plain, taught, gold, _CHUNKER_EPOCHS)


def _taught(
    spec: TaskSpec,
    options: Options,
    new: Callable[[Text, int], FloatNetwork],
    plain: Text,
    taught: SoftLabels,
    gold: Pairs,
    epochs: int | None = None,
) -> Any:
    """Do as `outspace.teach` does once the `plain` text has its labels."""
    words, labels = [[w for w, _ in x] for x in gold], [[y for _, y in x] for x in gold]
    coding = spec.fit_coding(options, [taught.names], spec.fit_coding(options, labels))
    text = Text.of(chain(plain.sentences(range(len(plain.lengths))), words))
    targets = [
        targets_of(taught, plain.lengths, coding),
        Targets.certain(coding.encode(labels), TOP),
    ]
    split = student.split_text(text, len(plain.lengths), cross_validated=False)
    best = taught.take(text.sites(split.cost)).best()
    edges = pairwise([0, *text.lengths[split.cost].cumsum().tolist()])
    for_cost = 2 * (text.sentences(split.cost), [best[first:end] for first, end in edges])
    data = student.TrainingData(text, Targets.joined(targets), split, Labelled(*for_cost))
    trained = student.train(
        spec, options, coding, lambda: new(text, len(coding.names)), data, epochs
    )
    return front_end_around(with_own_gate(trained))


def with_own_gate(predictor: Predictor) -> Predictor:
    """Keep a given gate as if training had chosen it, so that a user's penalty can lift it."""
    model, options = predictor.model, predictor.options
    model = replace(model, gate=options.gate or model.gate)
    return replace(predictor, model=model, options=replace(options, gate=None))
