"""Annotate or tag a Dask bag or dataframe column. Each worker gets the models once."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import cache, partial
from typing import Any

from outspace._core.scoring import as_tuple
from outspace.annotation.document import Document
from outspace.components.chain import Chain
from outspace.components.model import joined
from outspace.errors import blaming
from outspace.frontends.text import TextFrontEnd
from outspace.options import Path
from outspace.pipelines import Pipeline, annotate_all, annotator_of, joined_pipeline, pipeline
from outspace.prediction.predictor import Predictor
from outspace.storage.opening import BUNDLED
from outspace.support.cluster import shared
from outspace.tokenization.base import Tokenizer
from outspace.tokenization.rules import shared_tokenizer

__all__ = ["annotate_bag", "annotate_column", "tag_bag", "tag_column"]

Model = Path | TextFrontEnd | Pipeline
AnnotateAll = Callable[[Iterable[str]], Iterable[Document]]


def annotate_bag(bag: Any, *models: Model) -> Any:
    """Return a lazy bag with a Document for each text.

    The models are those of `outspace.pipeline`; by default, that of `outspace.annotate`.
    """
    return bag.map_partitions(_documents, _shared_annotator(models))


def annotate_column(column: Any, *models: Model) -> Any:
    """Like `annotate_bag`, for a Series of a Dask dataframe. A missing value gives None."""
    return _map_column(column, _documents, _shared_annotator(models))


def tag_bag(bag: Any, *models: Model, text: bool = False) -> Any:
    """Return a lazy bag of what `tag` gives for each list of tokens, or with `text` each string.

    The models are front ends, pipelines, names or paths; by default en-pos. Each adds its columns.
    """
    return bag.map_partitions(_tag_all, _shared_chain(models, text), text)


def tag_column(column: Any, *models: Model, text: bool = False) -> Any:
    """Like `tag_bag`, for a Series of a Dask dataframe. A missing value gives None."""
    return _map_column(column, _tag_all, _shared_chain(models, text), text)


def _shared_annotator(models: Sequence[Model]) -> Any:
    """Bundled models travel as their names, since each worker has them already."""
    if not models:
        return annotate_all
    chained, names = pipeline(*models), tuple(x for x in models if x in BUNDLED)
    assert annotator_of(chained).chains  # for its errors
    if len(names) == len(models):
        return partial(_annotate_by_name, names)
    return shared(chained.annotate_all)


def _annotate_by_name(names: tuple[str, ...], texts: Iterable[str]) -> Iterable[Document]:
    return _bundled(*names).annotate_all(texts)


_bundled = cache(pipeline)


def _documents(texts: Iterable[str], annotate: AnnotateAll) -> list[Document]:
    with blaming("in a partition"):
        return list(annotate(texts))


def _shared_chain(models: Sequence[Model], text: bool) -> Any:
    chained = joined_pipeline(models or ["en-pos"])
    if chained.names:
        raise ValueError("tagging would ignore the pipeline's names and patterns; annotate instead")
    if text:  # Lists of tokens may bring further columns of their own, but text cannot.
        annotator_of(chained).in_a_row.check_words_suffice()
    return shared(chained)


def _tag_all(items: Iterable[Any], models: Pipeline, text: bool) -> list[Any]:
    parts, tokenizer = annotator_of(models).parts, models.tokenizer if text else None
    if text and not tokenizer:
        tokenizer = shared_tokenizer([x.options for x in parts if isinstance(x, Predictor)])
    sentences = [_tokens(item, tokenizer) for item in items]
    document = Chain(parts, own_first=True).apply(Document.of_tokens(sentences))
    columns = [document.by_sentence(column.tolist()) for column in document.columns.values()]
    if document.heads is not None:
        firsts = document.segments.sentence_starts.tolist()
        heads = zip(firsts, document.by_sentence(document.heads.tolist()), strict=False)
        columns.append([[None if at < 0 else at - first for at in own] for first, own in heads])
    return list(map(joined, sentences, zip(*columns, strict=True)))


def _tokens(item: Any, tokenizer: Tokenizer | None) -> Any:
    if tokenizer and not isinstance(item, str):
        raise TypeError(f"with text=True each sentence is a str, not {item!r:.60}")
    if not tokenizer and isinstance(item, str):
        raise TypeError(
            f"{item!r:.60} is a str, not a list of tokens. Pass text=True to tokenize it; or, if "
            "Dask made it out of a list, turn off its setting dataframe.convert-string"
        )
    return tokenizer.tokenize(item) if tokenizer else as_tuple(item)


def _map_column(column: Any, function: Callable[..., list[Any]], *arguments: Any) -> Any:
    if getattr(column, "ndim", None) != 1:
        raise TypeError("expected one column of a Dask dataframe, such as frame['text']")
    return column.map_partitions(_map_series, function, *arguments, meta=(column.name, object))


def _map_series(series: Any, function: Callable[..., list[Any]], *arguments: Any) -> Any:
    """Call `function` with all the values that are not missing, and put its results in place."""
    import pandas as pd

    present = series.notna().tolist()
    results = iter(function(series[present], *arguments))
    values = [next(results) if is_present else None for is_present in present]
    return pd.Series(values, series.index, dtype=object, name=series.name)
