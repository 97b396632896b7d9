"""One transformer that teaches tags, trees and entities."""

from pathlib import Path

import gold
import sentences
from spellings import hyphens_joined, quotes_curled, sometimes, with_emoji, with_handles

from outspace.distillation.teachers.treebank import fine_tune
from outspace.formats.treebank import read_treebank

ENCODER = "distilbert/distilroberta-base"


def make(corpora: Path, cache: Path) -> Path:
    """Fine-tune in one pass, over the treebank in two spellings and over the mixed text."""
    folder = cache / "teacher"
    if folder.exists():
        return folder
    web, mixed = gold.treebank(corpora, cache), gold.mixed_text(corpora, cache)
    respelled = sometimes(quotes_curled, 0.5, sometimes(hyphens_joined, 0.6, web))
    others = respelled + mixed
    others = sometimes(with_emoji, 0.02, sometimes(with_handles, 0.05, others))
    files = sentences.write(web + others, cache, "teacher")
    fine_tune(ENCODER, read_treebank(files), folder, layers=None, epochs=1, seed=0)
    return folder
