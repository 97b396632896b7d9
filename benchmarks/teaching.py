"""How far a tagger that is taught on a short text falls behind its teacher on other text."""

from __future__ import annotations

from unittest.mock import patch

import loaders
import report
import store
from report import Figure
from tasks import Split

import outspace
from outspace import metrics
from outspace.distillation import student
from outspace.distillation.teachers.spacy import SpacyTeacher
from outspace.formats.plain import sentences_in

_TEACHER = "en_core_web_lg"


def short_text(split: Split) -> list[Figure]:
    text = list(sentences_in(loaders.corpus("english-text/wikinews.txt.gz"), "paragraphs", "utf-8"))
    text = text[:200] if split == "quick" else text
    options = {"label": "tag", "cache": store.PEERS / "teaching"}
    usual = outspace.teach(f"spacy:{_TEACHER}", text, **options)
    with patch.object(student, "_MOST_FOR_TEMPLATES", 0):
        alone = outspace.teach(f"spacy:{_TEACHER}", text, **options)
    corpora = {
        "EWT": loaders.ewt("test" if split == "test" else "dev"),
        "WSJ sample": loaders.wsj("test") if split == "test" else loaders.wsj("train")[:1200],
    }
    figures = []
    for name, data in corpora.items():
        found = SpacyTeacher.of(_TEACHER, "tag")(loaders.words(data))["tag"].best()
        gold = [label for labels in loaders.labels(data) for label in labels]
        peers = {
            "Without templates": 100 * alone.score(data),
            "The teacher": 100 * metrics.token_scores([gold], [found]).accuracy,
        }
        figures.append(Figure(name, 100 * usual.score(data), peers=peers))
    return figures


if __name__ == "__main__":
    report.main(__doc__, [short_text], jobs=1)
