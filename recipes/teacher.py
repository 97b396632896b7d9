"""One transformer that teaches tags, trees and entities."""

from itertools import islice
from pathlib import Path

import entities
import gold
import numpy as np
from sentences import write
from spellings import hyphens_joined, quotes_curled, sometimes, with_emoji, with_handles

from outspace import spans
from outspace.distillation.teachers.soft_labels import TOP, Sentences, SoftLabels
from outspace.distillation.teachers.treebank import TreebankTeacher, fine_tune
from outspace.formats.treebank import read_treebank

ENCODER = "distilbert/distilroberta-base"
_MIXED_SENTENCES = 6_000


def make(corpora: Path, cache: Path) -> Path:
    """Fine-tune in one pass, over the treebank in two spellings and over the mixed text."""
    folder = cache / "teacher"
    if folder.exists():
        return folder
    web, mixed = gold.treebank(corpora, cache), gold.mixed_text(corpora, cache, _MIXED_SENTENCES)
    respelled = sometimes(quotes_curled, 0.5, sometimes(hyphens_joined, 0.6, web))
    others = respelled + mixed
    others = sometimes(with_emoji, 0.02, sometimes(with_handles, 0.05, others))
    files = write(web + others, cache, "teacher")
    fine_tune(ENCODER, read_treebank(files), folder, layers=None, epochs=1, seed=0)
    return folder


class Corrected(TreebankTeacher):
    """The teacher, with its entities brought into line by `entities.conventional`."""

    def __call__(self, sentences: Sentences) -> dict[str, SoftLabels]:
        columns = super().__call__(sentences)
        return columns | {"entities": corrected(sentences, columns["entities"])}


def corrected(sentences: Sentences, found: SoftLabels) -> SoftLabels:
    """Make the labels that the conventions change certain."""
    best, labels, probabilities = (
        iter(found.best()),
        found.labels.copy(),
        found.probabilities.copy(),
    )
    first = 0
    for words in sentences:
        given = spans.decode(islice(best, len(words)))
        old, new = (
            spans.encode(each, len(words), spans.Scheme())
            for each in (given, entities.conventional(words, given))
        )
        for at, (before, after) in enumerate(zip(old, new, strict=True), first):
            if before != after:
                labels[at, 0], probabilities[at] = found.names.index(after), np.eye(TOP)[0]
        first += len(words)
    return SoftLabels(found.names, labels, probabilities)
