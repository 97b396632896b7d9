"""From raw text to chunks, in one call."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from outspace import spans
from outspace.chunker import Chunker
from outspace.formats.sentences import split_sentences
from outspace.frontends.base import FrontEnd, chain_of
from outspace.frontends.text import TextFrontEnd
from outspace.loading import load
from outspace.options import Path


class Chunk(NamedTuple):
    """`text` is the input from character `start` up to but not including `end`."""

    start: int
    end: int
    label: str
    text: str


class Pipeline:
    """Splits text into sentences and tokens, and lets each model add a column for later ones."""

    def __init__(self, models: Sequence[TextFrontEnd]) -> None:
        self.models = list(models)

    def __call__(self, text: str) -> list[Chunk]:
        """The last model's chunks; or, if it is a tagger, each token with its tag."""
        if not isinstance(text, str):
            raise TypeError(f"expected text as a str, not {type(text).__name__}")
        records = split_sentences(text)
        labelled = chain_of(self.models).labels([record.words for record in records])
        chunks = []
        for record, columns in zip(records, labelled, strict=True):
            origin, offsets = record.start or 0, record.offsets() or []
            for first, after, label in self._spans(columns[-1]):
                start, end = origin + offsets[first][0], origin + offsets[after - 1][1]
                chunks.append(Chunk(start, end, label, text[start:end]))
        return chunks

    def _spans(self, labels: list[str]) -> list[spans.Span]:
        if isinstance(self.models[-1], Chunker):
            return spans.decode(labels)
        return [spans.Span(at, at + 1, label) for at, label in enumerate(labels)]


def pipeline(*models: Path | TextFrontEnd) -> Pipeline:
    """Chain taggers and chunkers, or their names or paths: by default en-pos and en-chunk.

    >>> pipeline()("The old dog is asleep.")[0]
    Chunk(start=0, end=11, label='NP', text='The old dog')
    """
    loaded = [m if isinstance(m, FrontEnd) else load(m) for m in models or ("en-pos", "en-chunk")]
    readers = []
    for number, model in enumerate(loaded, 1):
        if not isinstance(model, TextFrontEnd):
            raise TypeError(f"model {number} is a {type(model).__name__}, which does not read text")
        readers.append(model)
    chain_of(readers).check_words_suffice()
    return Pipeline(readers)
