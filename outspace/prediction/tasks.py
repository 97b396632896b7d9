"""One TaskSpec for each front end, with all that differs between them.

A spec chooses a new model's label coding and encoder, and holds its defaults, so that training and
prediction need not ask which front end they serve. Encoders of numbers and images are imported on
first use, which spares a tagger's start-up.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import fields
from typing import Any

from outspace import spans
from outspace.features import presets
from outspace.features.encoder import Encoder
from outspace.features.text import TextEncoder, count_columns
from outspace.options import Options
from outspace.search.labels import ChunkCoding, Gold, PlainCoding
from outspace.search.structure import CHAIN, GRID, Structure


class TaskSpec:
    """Labelling sequences by the user's own features. The other tasks say how they differ."""

    name = "sequence"  # in model files
    front_end = "SequenceLabeler"
    structure: Structure = CHAIN
    data_kind = "attributes"  # what commands read for it
    is_text = False  # whether its inputs are words
    is_chunked = False  # whether its labels must be chunk tags
    option_groups: tuple[str, ...] = ("chain",)  # besides the options that every task takes
    # These were chosen on development data; docs/method.md says what each one does.
    margin = 1.2  # times a site's squared norm
    classifier_order = 2  # at most
    sweep = 32
    search_tolerance = 0.005  # the share of held-out loss that a faster search may add

    def defaults(self) -> dict[str, Any]:
        """Return the options that this task takes, with their default values."""
        groups = (None, *self.option_groups)
        return {o.name: o.default for o in fields(Options) if o.metadata.get("group") in groups}

    def fit_coding(
        self, options: Options, gold: Sequence[Gold], previous: PlainCoding | None = None
    ) -> PlainCoding:
        """Number the labels of `gold`, after those of `previous`."""
        if isinstance(previous, ChunkCoding):
            return ChunkCoding.fit_chunks(gold, previous.marks_ends, previous)
        if not self.is_chunked and options.loss != "f1":
            return PlainCoding.fit(gold, previous.names if previous else ())
        if previous is not None or not self.structure.is_sequence:
            raise ValueError('loss="f1" is for models of chunk tags')
        # Marked ends are more accurate, but one flip cannot move them, and a gap hides them.
        has_gaps = any(0 < labels.count(None) < len(labels) for labels in gold)
        return ChunkCoding.fit_chunks(gold, options.space == "lds" and not has_gaps)

    def fit_encoder(self, options: Options, items: list[Any], coding: PlainCoding) -> Encoder:
        """Fit an encoder to the training inputs, for a model without a feature function."""
        if options.features is not None:
            raise ValueError(
                "the features of a SequenceLabeler or GridLabeler can only be a function, or for "
                "images a backbone as hf:NAME or its folder; presets and templates are for Tagger "
                "and Chunker"
            )
        return self.fit_numeric_encoder(options, items)

    def fit_numeric_encoder(self, options: Options, items: list[Any]) -> Encoder:
        """Fit an encoder to features that the user gave, or that a feature function returned."""
        from outspace.features.vectors import VectorEncoder

        return VectorEncoder.fit(items)

    def templates(self, n_columns: int, coding: PlainCoding) -> list[str]:
        """Return the feature templates to use if the options name none."""
        return []


class _Tagging(TaskSpec):
    name, front_end, data_kind, is_text = "tagger", "Tagger", "text", True
    option_groups: tuple[str, ...] = ("chain", "text")
    sweep = 0  # Words decide their own labels, so it would only cost time.
    search_tolerance = 0.03  # A tenth of a point of accuracy buys half the time.

    def fit_encoder(self, options: Options, items: list[Any], coding: PlainCoding) -> Encoder:
        n_columns = count_columns(items) or 1
        return TextEncoder.build(options, self.templates(n_columns, coding), n_columns)

    def templates(self, n_columns: int, coding: PlainCoding) -> list[str]:
        return presets.preset("pos", n_columns)


class _Chunking(_Tagging):
    name, front_end, is_chunked = "chunker", "Chunker", True
    option_groups = ("chain", "text", "chunks")
    search_tolerance = TaskSpec.search_tolerance

    def templates(self, n_columns: int, coding: PlainCoding) -> list[str]:
        """Find phrases by their parts of speech, and names by their spelling."""
        has_phrases = {spans.split(name)[1].upper() for name in coding.names} & {"NP", "VP", "PP"}
        return presets.preset("chunk" if n_columns > 1 and has_phrases else "ner", n_columns)


class _GridLabelling(TaskSpec):
    name, front_end, data_kind, structure = "grid", "GridLabeler", "images", GRID
    option_groups = ("cells",)
    margin, classifier_order, sweep = 3.0, 1, 0

    def fit_encoder(self, options: Options, items: list[Any], coding: PlainCoding) -> Encoder:
        if not (options.backbone and options.grid):
            return super().fit_encoder(options, items, coding)
        from outspace.vision.embeddings import EmbeddingEncoder

        return EmbeddingEncoder.fit(items, options.backbone, options.grid)

    def fit_numeric_encoder(self, options: Options, items: list[Any]) -> Encoder:
        from outspace.vision.grids import GridEncoder

        grid = None if callable(options.features) else options.grid
        return GridEncoder.fit(items, grid, options.seed)


TAGGING, CHUNKING = _Tagging(), _Chunking()
SEQUENCE_LABELLING, GRID_LABELLING = TaskSpec(), _GridLabelling()
TASKS = {spec.name: spec for spec in (TAGGING, CHUNKING, SEQUENCE_LABELLING, GRID_LABELLING)}
