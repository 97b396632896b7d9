"""`outspace eval` for a whole pipeline: the CoNLL 2018 scores against a treebank."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from outspace.cli.base import say, say_json, say_table
from outspace.formats.treebank import (
    GoldSentence,
    columns_of,
    document_of,
    read_treebank,
    running_text,
    sentences_of,
)
from outspace.metrics import Score
from outspace.pipelines import Pipeline, annotator_of
from outspace.training.treebank_metrics import treebank_scores

# The columns without which a score says nothing.
_NEEDS = {
    "UPOS": {"upos"},
    "XPOS": {"xpos"},
    "UFeats": {"feats"},
    "AllTags": {"upos"},
    "Lemmas": {"lemmas"},
    "UAS": {"heads"},
    **{name: {"heads", "deprels"} for name in ("LAS", "CLAS", "MLAS", "BLEX")},
}
USABLE_FLAGS = ("files", "names", "as_json", "encoding", "format")


def from_raw_text(pipeline: Pipeline, gold: Sequence[GoldSentence]) -> dict[str, Score]:
    """Score the pipeline on the sentences' running text."""
    return treebank_scores(gold, sentences_of(pipeline.annotate(running_text(gold))))


def from_gold_words(pipeline: Pipeline, gold: Sequence[GoldSentence]) -> dict[str, Score]:
    """Score the pipeline when it is given the sentences and their words."""
    return treebank_scores(gold, sentences_of(annotator_of(pipeline).apply(document_of(gold))))


def report(pipeline: Pipeline, files: Sequence[Path], encoding: str, as_json: bool) -> None:
    gold = read_treebank(files, encoding)
    raw, given = from_raw_text(pipeline, gold), from_gold_words(pipeline, gold)
    present = set(columns_of(gold))
    empty = [name for name, columns in _NEEDS.items() if not columns <= present]
    if as_json:
        say_json(
            {
                "sentences": len(gold),
                "words": raw["Words"].gold,
                "raw_text": {name: score.as_dict() for name, score in raw.items()},
                "gold_words": {name: score.as_dict() for name, score in given.items()},
                "not_annotated": empty,
            }
        )
        return
    say(f"F1 on {raw['Words'].gold:,} words in {len(gold):,} sentences\n")
    rows = [(name, f"{100 * raw[name].f1:.2f}", f"{100 * given[name].f1:.2f}") for name in raw]
    say_table([("", "Raw text", "Gold words"), *rows], numbers_from=1)
    if empty:
        say(f"\nThe data leaves columns empty, so these say nothing: {', '.join(empty)}")
