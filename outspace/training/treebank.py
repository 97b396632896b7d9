"""Train the components of a pipeline on a treebank."""

from __future__ import annotations

from collections.abc import Sequence

from outspace.components.base import Component
from outspace.components.parser import TAG_COLUMNS, ParserComponent
from outspace.formats.treebank import GoldSentence, columns_of
from outspace.options import Options
from outspace.training.lemmatizer import train_lemmatizer
from outspace.training.parser import train_parser

_WRITES = {"upos": "upos", "xpos": "xpos", "feats": "feats", "heads": "head", "deprels": "deprel"}


def train_components(
    gold: Sequence[GoldSentence], dev: Sequence[GoldSentence], options: Options
) -> list[Component]:
    """Learn each of the ten columns that the treebank fills."""
    components: list[Component] = []
    if writes := parser_columns(gold):
        components.append(ParserComponent(train_parser(gold, dev, options), writes))
    if "lemmas" in columns_of(gold):
        components.append(train_lemmatizer(gold))
    return components


def parser_columns(gold: Sequence[GoldSentence]) -> tuple[str, ...]:
    """Name the document's columns that a parser can learn. Raises ValueError if they conflict."""
    columns = set(columns_of(gold))
    if "heads" not in columns:
        columns.discard("deprels")
    tags = [name for name in TAG_COLUMNS if name in columns]
    if not any(all(any(getattr(each, name)) for name in tags) for each in gold):
        raise ValueError(
            f"no sentence has all of {', '.join(tags).upper()}, which are learned together; "
            "fill them in some sentences, or leave one of those columns empty in every file"
        )
    return tuple(column for name, column in _WRITES.items() if name in columns)
