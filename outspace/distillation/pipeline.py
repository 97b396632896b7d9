"""Teach a pipeline: a transformer learns a treebank, and labels plain text for the student."""

from __future__ import annotations

import pathlib
from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise
from typing import Any

from outspace.components.parser import ParserComponent
from outspace.distillation import parser
from outspace.distillation.parser import Silver, Size
from outspace.distillation.teachers import choice, labelling
from outspace.distillation.teachers.soft_labels import SoftLabels, Teacher
from outspace.formats.conllu_rows import WrittenToken
from outspace.formats.treebank import COLUMNS, ROOT, GoldSentence, columns_of, read_treebank
from outspace.frontends.base import front_end_around
from outspace.network.text import Text
from outspace.options import Options
from outspace.pipelines import Pipeline
from outspace.tokenization.base import Tokenizer
from outspace.training.lemmatizer import train_lemmatizer
from outspace.training.tokenizer import train_tokenizer
from outspace.training.treebank import parser_columns
from outspace.training.trees import TreeCoding

LONGEST_SENTENCE = 200  # words; a longer one is parsed in pieces, as that takes quadratic time


def teach_pipeline(
    teacher: Any,
    read_text: Callable[[Tokenizer], Iterable[Sequence[str]]],
    treebank: Any,
    dev: Any,
    encoding: str,
    tuning: choice.TeacherOptions,
    size: Size,
    options: Options,
    scheduler: str | None,
    tokenizer: Tokenizer | None = None,
) -> Pipeline:
    """Train what `train_pipeline` does, and entities, on the teacher's labels as well."""
    if treebank is None:
        raise ValueError("a pipeline needs a treebank in CoNLL-U as its gold data")
    gold = read_treebank(treebank, encoding)
    held_out = [] if dev is None else read_treebank(dev, encoding)
    if not (writes := parser_columns(gold)):
        raise ValueError("the treebank has no tags and no trees, so a teacher has nothing to add")
    TreeCoding(gold)  # for its errors, before the long work
    load_teacher = choice.choose_for_treebank(teacher, gold, tuning)
    tokenizer = tokenizer or train_tokenizer(gold)
    text = Text.of(read_text(tokenizer))
    labelling.check_ready(len(text.lengths), scheduler)
    silver = labelled(load_teacher(), text, tuning.cache, scheduler)
    trees, entities = parser.train(gold, held_out, silver, size, options)
    models: list[Any] = [ParserComponent(trees, writes)]
    if "lemmas" in columns_of(gold):
        models.append(train_lemmatizer([*gold, *sentences_of(silver)]))
    if entities is not None:
        models.append(front_end_around(entities))
    return Pipeline(models, tokenizer)


def labelled(teacher: Teacher, text: Text, cache: pathlib.Path, scheduler: str | None) -> Silver:
    """Have the teacher label the text, or read its labels from the cache."""
    text = text.cut(LONGEST_SENTENCE)
    teacher.check(labelling.trial_sentences(text, len(text.lengths)))
    folder = cache / f"labels-{labelling.fingerprint(teacher.identity)}"
    shards = labelling.shards_of(text, len(text.lengths), folder)
    answers = [answer.labels for answer in labelling.label(teacher, text, shards, scheduler)]
    return Silver(text, {x: SoftLabels.joined([each[x] for each in answers]) for x in answers[0]})


def sentences_of(silver: Silver) -> list[GoldSentence]:
    """Return the sentences with the teacher's best labels."""
    text, columns = silver.text, {name: each.best() for name, each in silver.columns.items()}
    sentences = []
    for number, (first, end) in enumerate(pairwise(text.starts.tolist())):
        (forms,) = text.sentences([number])
        values: dict[str, Any] = {column: [None] * len(forms) for column in COLUMNS}
        values |= {column: labels[first:end] for column, labels in columns.items()}
        values["heads"] = _heads(values["heads"]) if "heads" in columns else None
        tokens = [WrittenToken(form, at, at + 1, True) for at, form in enumerate(forms)]
        sentences.append(GoldSentence(forms=forms, tokens=tokens, **values))
    return sentences


def _heads(offsets: Sequence[int]) -> list[int]:
    return [word + offset if offset else ROOT for word, offset in enumerate(offsets)]
