"""Teach a pipeline: a transformer learns a treebank, and labels plain text for the student."""

from __future__ import annotations

import pathlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from typing import Any

from outspace.distillation.teachers import choice, labelling
from outspace.distillation.teachers.soft_labels import Teacher
from outspace.formats.conllu_rows import WrittenToken
from outspace.formats.treebank import COLUMNS, ROOT, GoldSentence, columns_of, read_treebank
from outspace.network.text import Text
from outspace.options import Options
from outspace.pipelines import Pipeline
from outspace.tokenization.base import Tokenizer
from outspace.training.tokenizer import train_tokenizer
from outspace.training.treebank import train_components
from outspace.training.trees import TreeCoding

LONGEST_SENTENCE = 200  # words; a longer one is parsed in pieces, as that takes quadratic time


def teach_pipeline(
    teacher: Any,
    read_text: Callable[[Tokenizer], Iterable[Sequence[str]]],
    treebank: Any,
    dev: Any,
    encoding: str,
    tuning: choice.TeacherOptions,
    options: Options,
    scheduler: str | None,
) -> Pipeline:
    """Train what `train_pipeline` does, on the treebank and on the teacher's labels as well."""
    if treebank is None:
        raise ValueError("a pipeline needs a treebank in CoNLL-U as its gold data")
    gold = read_treebank(treebank, encoding)
    held_out = [] if dev is None else read_treebank(dev, encoding)
    if not set(columns_of(gold)) - {"deprels"}:
        raise ValueError("the treebank has only words, so a teacher has nothing to add")
    TreeCoding(gold)  # for its errors, before the long work
    load_teacher = choice.choose_for_treebank(teacher, gold, tuning)
    tokenizer = train_tokenizer(gold)
    text = Text.of(read_text(tokenizer))
    labelling.check_ready(len(text.lengths), scheduler)
    silver = labelled_sentences(load_teacher(), text, tuning.cache, scheduler)
    return Pipeline(train_components(gold, held_out, options, silver), tokenizer)


def labelled_sentences(
    teacher: Teacher, text: Text, cache: pathlib.Path, scheduler: str | None
) -> list[GoldSentence]:
    """Return the text's sentences with the teacher's tags, lemmas and trees."""
    text = text.cut(LONGEST_SENTENCE)
    teacher.check(labelling.trial_sentences(text, len(text.lengths)))
    folder = cache / f"labels-{labelling.fingerprint(teacher.identity)}"
    shards = labelling.shards_of(text, len(text.lengths), folder)
    sentences = []
    for shard, answer in zip(
        shards, labelling.label(teacher, text, shards, scheduler), strict=True
    ):
        columns = {column: iter(labels.best()) for column, labels in answer.labels.items()}
        sentences += [_sentence(forms, columns) for forms in text.sentences(shard.sentences)]
    return sentences


def _sentence(forms: list[str], columns: dict[str, Iterator[Any]]) -> GoldSentence:
    """Take the sentence's labels from the front of each column."""
    values: dict[str, Any] = {column: [None] * len(forms) for column in COLUMNS}
    values |= {column: list(islice(labels, len(forms))) for column, labels in columns.items()}
    values["heads"] = _heads(values["heads"]) if "heads" in columns else None
    tokens = [WrittenToken(form, at, at + 1, True) for at, form in enumerate(forms)]
    return GoldSentence(forms=forms, tokens=tokens, **values)


def _heads(offsets: Sequence[int]) -> list[int]:
    return [word + offset if offset else ROOT for word, offset in enumerate(offsets)]
