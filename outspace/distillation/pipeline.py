"""Label plain text with a teacher that learned a treebank, for a student pipeline to train on."""

from __future__ import annotations

import pathlib
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

from outspace.distillation.teachers import labelling
from outspace.distillation.teachers.soft_labels import Teacher
from outspace.formats.conllu_rows import WrittenToken
from outspace.formats.treebank import COLUMNS, ROOT, GoldSentence
from outspace.network.text import Text

LONGEST_SENTENCE = 200  # words; a longer one is parsed in pieces, as that takes quadratic time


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
