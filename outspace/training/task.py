"""Train a Predictor: number the labels, encode the inputs, and run the training stages."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import Any

import numpy as np

from outspace.errors import blaming
from outspace.features.encoder import Encoder
from outspace.features.identifiers import listed_words
from outspace.network.layers import Network
from outspace.options import Options, having
from outspace.prediction.columns import Column
from outspace.prediction.constraints import check_dictionary, word_of
from outspace.prediction.predictor import Predictor
from outspace.prediction.tasks import TaskSpec
from outspace.search.labels import PlainCoding
from outspace.training import absent_types, adaptation, encoders, pieces, schedule
from outspace.training.data import Labelled
from outspace.training.parts import finished
from outspace.training.plan import TrainingSet


def train(
    spec: TaskSpec,
    options: Options,
    data: Labelled,
    dev: Labelled | None = None,
    previous: Predictor | None = None,
    base: Network | None = None,
) -> Predictor:
    """Train from scratch, further from the weights of `previous`, or from a `base`."""
    if not any(map(len, data.gold)):
        raise ValueError("the training data is empty")
    if dev is not None and not any(map(len, dev.gold)):
        raise ValueError("the development data is empty")
    coding = spec.fit_coding(options, data.gold, previous.coding if previous else None)
    check_dictionary(options.tag_dictionary, coding)
    if previous is None:
        fit = encoders.fit if base is None else partial(adaptation.fit, base)
        return train_on(spec, options, coding, fit(spec, options, data, coding), data, dev)
    for name in having("fixed"):
        if getattr(options, name) != getattr(previous.options, name):
            raise ValueError(f"further training cannot change {name}; leave it out")
    if options.tokenizer is None:
        old = previous.options
        options = replace(options, tokenizer=old.tokenizer, split_sentences=old.split_sentences)
    absent = absent_types.find(previous, data.gold)
    frozen = absent_types.frozen_types(data, previous, absent)
    if absent:
        data = absent_types.filled_in(data, previous, absent)
        with blaming("development data"):
            dev = dev and absent_types.filled_in(dev, previous, absent)
    encoding = encoders.extend(previous, data, coding)
    rates = absent_types.learning_rates(coding, previous, frozen)
    trained = train_on(spec, options, coding, encoding, data, dev, previous, rates)
    vocabulary = np.union1d(previous.vocabulary, trained.vocabulary)
    return replace(trained, vocabulary=vocabulary, credit=previous.credit)


def train_on(
    spec: TaskSpec,
    options: Options,
    coding: PlainCoding,
    encoding: encoders.Encoding,
    data: Labelled,
    dev: Labelled | None = None,
    previous: Predictor | None = None,
    rates: Sequence[float] = (),
) -> Predictor:
    """Train with a coding and an encoder that are already fitted."""
    encoder, items, scores = encoding
    everything = data
    if dev is not None:
        more = encoder.prepared(dev.encodable)
        with blaming("development data"):  # Alone, so that errors count its inputs from 0.
            dev.numbered(coding, encoder.encode(more))
        everything, items = data.followed_by(dev), [*items, *more]
    uses = Counter(map(word_of, chain.from_iterable(data.inputs)) if spec.is_text else ())
    encoder, sites = encoder.encode_for_training(items, uses)
    if scores is not None and sites.network is not None:
        for own, unbiased in zip(sites.network, scores, strict=True):
            own[: len(unbiased)] = unbiased
    del items
    encoding.items.clear()  # A feature function's output can outweigh all else in training.
    gold = everything.numbered(coding, sites)
    n_train = len(data.inputs)
    if spec.structure.is_sequence and not (callable(options.loss) or options.judge_whole_outputs):
        sites, n_train = pieces.cut(sites, gold, coding.grammar, n_train)
    task = TrainingSet(spec, coding, sites, gold, n_train, everything, rates)
    model = schedule.train(task, options, previous.model if previous else None)
    # The prior of new labels is so large that sums in 16 bits would round old weights too far.
    model = finished(model, 1 if rates else encoder.n_summed)
    trained = Predictor(spec, model, encoder, coding, options)
    if not spec.is_text:
        return trained
    tokens = list(chain.from_iterable(data.inputs))
    keys = listed_words(uses.items())
    return replace(trained, vocabulary=keys, reads=_columns_read(encoder, tokens))


def _columns_read(encoder: Encoder, tokens: list[Any]) -> tuple[Column | None, ...]:
    places = range(1, encoder.n_columns or 1)
    return tuple(Column.of([token[at] for token in tokens]) for at in places)
