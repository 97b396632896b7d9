"""Fine-tune the network of a `base` model on the user's labels."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from outspace.features.text import TextEncoder, count_columns
from outspace.network import fitting, vocabulary
from outspace.network.floats import FloatNetwork
from outspace.network.layers import Network
from outspace.network.text import Numbers, Targets, Text
from outspace.options import Options
from outspace.prediction.constraints import word_of
from outspace.prediction.tasks import TaskSpec
from outspace.search.labels import PlainCoding
from outspace.training.data import Labelled
from outspace.training.encoders import Encoding

_FOLDS, _BLOCKS = 2, 20
_LONGEST = 200  # words in one piece, so that even a single input can be halved
_NEW_WORDS = 20_000


def fit(
    base: Network, spec: TaskSpec, options: Options, data: Labelled, coding: PlainCoding
) -> Encoding:
    """Fine-tune `base`, and score the training data by two-fold cross-validation.

    The linear models must learn where the network errs, and it will not err on its own data.
    """
    if callable(options.features):
        raise ValueError("a base goes with templates, not a feature function")
    n_columns = count_columns(data.inputs) or 1 if options.features else 1
    lines = spec.templates(n_columns, coding)
    TextEncoder.build(options, lines, n_columns, base).encode(data.inputs)  # for their errors
    text = Text.of([list(map(word_of, tokens)) for tokens in data.inputs]).cut(_LONGEST)
    targets, rng = Targets.certain(coding.encode(data.gold)), np.random.default_rng(options.seed)
    new_keys = np.setdiff1d(vocabulary.choose(text, _NEW_WORDS).keys, base.trunk.keys)

    def learned(sentences: Numbers) -> Network:
        start = FloatNetwork.dequantize(base).for_labels(len(coding.names))
        rows = np.pad(start.rows, ((0, len(new_keys)), (0, 0)))
        start = replace(start, keys=np.append(start.keys, new_keys), rows=rows)
        schedule = _schedule(int(text.lengths[sentences].sum()), options)
        return fitting.fit(start, text, targets, sentences, schedule, rng)

    numbers = np.arange(len(text.lengths))
    encoder = TextEncoder.build(options, lines, n_columns, learned(numbers))
    scores = encoder.encode(data.inputs).network or ()
    cross_validate(text, learned, scores)
    return Encoding(encoder, list(data.inputs), scores)


def cross_validate(
    text: Text, learned: Callable[[Numbers], Network], scores: Sequence[NDArray[Any]]
) -> None:
    """Replace each word's `scores` by those of a network `learned` on the text's other half."""
    numbers = np.arange(len(text.lengths))
    folds = numbers * min(_BLOCKS, len(numbers)) // len(numbers) % _FOLDS
    for fold in range(_FOLDS if len(numbers) > 1 else 0):
        scored = numbers[folds == fold]
        other = TextEncoder([], 1, network=learned(numbers[folds != fold]))
        parts = other.encode(text.sentences(scored)).network
        for whole, part in zip(scores, parts or (), strict=True):
            whole[text.sites(scored)] = part


def _schedule(n_words: int, options: Options) -> fitting.Schedule:
    return fitting.Schedule(
        epochs=options.epochs or int(np.clip(6 * (60_000 / n_words) ** 0.3, 3, 24)),
        batch_sites=int(np.clip(4 * n_words**0.5, 128, 2048)),
        rate=0.002,
        row_rate=0.005,
        label_rate=0.006,
        dropout=0.3 if options.dropout is None else options.dropout,
    )
