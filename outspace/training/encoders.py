"""Fit the encoder of a new model, or extend that of a model which is trained further."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from numpy.typing import NDArray

from outspace.features.encoder import Encoder
from outspace.features.functions import FunctionEncoder, apply
from outspace.features.lexicons import Lexicons
from outspace.features.text import TextEncoder, count_columns
from outspace.options import Options
from outspace.prediction.predictor import Predictor
from outspace.prediction.tasks import TaskSpec
from outspace.search.labels import PlainCoding
from outspace.training.data import Labelled


class Encoding(NamedTuple):
    encoder: Encoder
    items: list[Any]  # the inputs that it has prepared, so that a feature function runs only once
    # In place of `Sites.network`, where the encoder's own network has learned the inputs by heart.
    scores: Sequence[NDArray[Any]] | None = None


def fit(spec: TaskSpec, options: Options, data: Labelled, coding: PlainCoding) -> Encoding:
    """Fit a new model's encoder, around the user's feature function if there is one."""
    function, items = options.features, list(data.encodable)
    if not callable(function):
        return Encoding(spec.fit_encoder(options, items, coding), items)
    by_site, lexicons = spec.structure.is_sequence, Lexicons.of(vars(options))
    items = [apply(function, by_site, lexicons, item) for item in items]
    numeric = spec.fit_numeric_encoder(options, items)
    return Encoding(FunctionEncoder(function, by_site, numeric, lexicons), items)


def extend(previous: Predictor, data: Labelled, coding: PlainCoding) -> Encoding:
    """Extend a model's encoder. Its network is frozen, and templates learn to correct it."""
    encoder = previous.encoder
    if isinstance(encoder, TextEncoder) and encoder.network is not None:
        lines, n_columns = encoder.lines, encoder.n_columns
        if not lines:
            n_columns = count_columns(data.inputs) or 1
            lines = previous.spec.templates(n_columns, coding)
        network = encoder.network.open_to(len(coding.names))
        reading = encoder.views, encoder.folded
        encoder = TextEncoder(lines, n_columns, encoder.lexicons, network, *reading)
    return Encoding(encoder, list(encoder.prepared(data.encodable)))
