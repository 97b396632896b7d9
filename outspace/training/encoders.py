"""Chooses a new model's encoder."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from numpy.typing import NDArray

from outspace import spans
from outspace.features import presets
from outspace.features.encoder import Encoder
from outspace.features.functions import FunctionEncoder, apply
from outspace.features.lexicons import Lexicons
from outspace.features.text import TextEncoder
from outspace.features.vectors import VectorEncoder
from outspace.options import TEXT_KINDS, Options, shape_of
from outspace.prediction.predictor import Predictor
from outspace.search.labels import PlainCoding
from outspace.training.data import Labelled, count_columns
from outspace.vision.embeddings import EmbeddingEncoder
from outspace.vision.grids import GridEncoder

_PHRASE_TYPES = {"NP", "VP", "PP"}


class Encoding(NamedTuple):
    encoder: Encoder
    items: list[Any]  # the inputs that it has prepared, so that a feature function runs only once
    # In place of `Sites.network`, where the encoder's own network has learned the inputs by heart.
    scores: Sequence[NDArray[Any]] | None = None


def fit(kind: str, options: Options, data: Labelled, coding: PlainCoding) -> Encoding:
    function, items = options.features, list(data.encodable)
    if callable(function):
        shape, lexicons = shape_of(kind), Lexicons.of(vars(options))
        items = [apply(function, shape, lexicons, item) for item in items]
        numeric = _numeric(kind, options, items)
        return Encoding(FunctionEncoder(function, shape, numeric, lexicons), items)
    if kind in TEXT_KINDS:
        n_columns = count_columns(items) or 1
        lines = usual_templates(kind, n_columns, coding)
        return Encoding(TextEncoder.build(options, lines, n_columns), items)
    if kind == "grid" and options.backbone and options.grid:
        return Encoding(EmbeddingEncoder.fit(items, options.backbone, options.grid), items)
    if function is not None:
        raise ValueError(
            "the features of a SequenceLabeler or GridLabeler can only be a function, or for "
            "images a backbone as hf:NAME or its folder; presets and templates are for Tagger and "
            "Chunker"
        )
    return Encoding(_numeric(kind, options, items), items)


def carry_on(previous: Predictor, data: Labelled, coding: PlainCoding) -> Encoding:
    """A network stays as it is, so that it forgets nothing. Templates learn its corrections."""
    encoder = previous.encoder
    if isinstance(encoder, TextEncoder) and encoder.network is not None:
        lines, n_columns = encoder.lines, encoder.n_columns
        if not lines:
            n_columns = count_columns(data.inputs) or 1
            lines = usual_templates(previous.kind, n_columns, coding)
        network = encoder.network.open_to(len(coding.names))
        encoder = TextEncoder(lines, n_columns, encoder.lexicons, network, encoder.views)
    return Encoding(encoder, list(encoder.prepared(data.encodable)))


def usual_templates(kind: str, n_columns: int, coding: PlainCoding) -> list[str]:
    """Phrases follow from parts of speech; names, from their spelling."""
    if kind == "tagger":
        return presets.preset("pos", n_columns)
    types = {spans.split(name)[1].upper() for name in coding.names}
    return presets.preset("chunk" if n_columns > 1 and types & _PHRASE_TYPES else "ner", n_columns)


def _numeric(kind: str, options: Options, items: list[Any]) -> Encoder:
    if kind != "grid":
        return VectorEncoder.fit(items)
    return GridEncoder.fit(
        items, None if callable(options.features) else options.grid, options.seed
    )
