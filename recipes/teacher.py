"""One transformer that teaches all four English models."""

from pathlib import Path

import gold
from gold import sometimes

from outspace.distillation.teachers.finetuning import fine_tune

ENCODER, LAYERS, EPOCHS = "distilbert/distilroberta-base", 4, 1


def make(corpora: Path, cache: Path) -> Path:
    folder = cache / "teacher"
    if folder.exists():
        return folder
    # Chunks are learned in one pass; tags and entities take two.
    web = sometimes(gold.hyphens_joined, 0.4, 2 * gold.treebank(corpora, cache / "entities"))
    news = sometimes(gold.hyphens_split, 0.3, gold.newswire(corpora, cache / "entities"))
    sentences = web + sometimes(gold.quotes_straightened, 0.5, news)
    sentences = sometimes(gold.quotes_curled, 0.25, sentences)
    sentences += 2 * gold.mixed_text(corpora, cache / "entities")
    labels = {
        task: [[getattr(word, task) for word in sentence] for sentence in sentences]
        for task in gold.TASKS
    }
    fine_tune(ENCODER, list(map(gold.words_of, sentences)), labels, folder, LAYERS, EPOCHS)
    return folder
