"""Tag a Dask bag or dataframe column. A cluster's workers each receive the models once."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

from outspace._core.scoring import as_tuple
from outspace.annotation.document import Document
from outspace.components.chain import Chain
from outspace.components.model import joined
from outspace.frontends.text import TextFrontEnd
from outspace.options import Path
from outspace.pipelines import Pipeline, annotator_of, joined_pipeline
from outspace.prediction.predictor import Predictor
from outspace.support.cluster import shared
from outspace.tokenization.base import Tokenizer
from outspace.tokenization.rules import shared_tokenizer

__all__ = ["tag_bag", "tag_column"]

Model = Path | TextFrontEnd | Pipeline


def tag_bag(bag: Any, *models: Model, text: bool = False) -> Any:
    """Return a lazy bag of what `tag` gives for each list of tokens, or with `text` each string.

    The models are front ends, pipelines, names or paths; by default en-pos. Each adds its columns.
    """
    return bag.map_partitions(_tag_all, _shared_chain(models, text), text)


def tag_column(column: Any, *models: Model, text: bool = False) -> Any:
    """Like `tag_bag`, for a Series of a Dask dataframe. A missing value gives None."""
    if getattr(column, "ndim", None) != 1:
        raise TypeError("expected one column of a Dask dataframe, such as frame['text']")
    chain = _shared_chain(models, text)
    return column.map_partitions(_tag_series, chain, text, meta=(column.name, object))


def _shared_chain(models: Sequence[Model], text: bool) -> Any:
    chained = joined_pipeline(models or ["en-pos"])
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


def _tag_series(series: Any, models: Pipeline, text: bool) -> Any:
    import pandas as pd

    present = series.notna().tolist()
    tagged = iter(_tag_all(series[present], models, text))
    values = [next(tagged) if is_present else None for is_present in present]
    return pd.Series(values, series.index, dtype=object, name=series.name)
