"""Teach the bundled models. recipes/README.md says what it takes."""

import argparse
import io
import random
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

import calibration
import chunks
import formulas
import gold
import layouts
import others
import spellings
import teacher
import terms
import text
from sentences import Sentence, from_gold, words_of, write
from spellings import changed, sometimes

import outspace
from outspace.components.agreement import PAIRS
from outspace.components.lemmas import EnglishLemmas
from outspace.components.parser import ParserComponent
from outspace.components.phrases import EnglishPhrases
from outspace.distillation.parser import Silver
from outspace.distillation.pipeline import labelled, sentences_of
from outspace.distillation.teachers.choice import vector_source
from outspace.frontends.base import front_end_around, predictor_of
from outspace.network.text import Text
from outspace.parser import parser_around
from outspace.pipelines import Pipeline
from outspace.storage import archive, opening
from outspace.storage.contents import Contents
from outspace.tokenization.rules import WebTokenizer

TEXT_WORDS, ROWS, EPOCHS = 2_500_000, 200_000, 8
TAGGERS_TEXT_WORDS, CHUNKER_TEXT_WORDS = 4_000_000, 1_500_000
VECTORS = "spacy:en_core_web_lg"
MIXED_SENTENCES = 6_000  # of which spaCy's model labels the entities, at some 400 words a second
_AGREEMENT = 4.0  # nats


def respelled(web: list[Sentence]) -> list[Sentence]:
    """Return the treebank once more, in the spellings that users will bring."""
    web = sometimes(spellings.quotes_curled, 0.3, sometimes(spellings.hyphens_joined, 0.7, web))
    return sometimes(spellings.with_emoji, 0.04, sometimes(spellings.with_handles, 0.3, web))


def made_by_rule(silver: Silver) -> list[Sentence]:
    """Return the layouts and formulas of real documents, made of the teacher's sentences."""
    rng, taught = random.Random(0), list(map(from_gold, sentences_of(silver)))
    short = [each for each in taught if len(each) <= 25]
    named = [each for each in short if any(word.entity != "O" for word in each)]
    return [
        *layouts.bare_entities(taught, 16_000, rng),
        *layouts.bare_nouns(taught, 10_000, rng),
        *(layouts.with_markup(each, rng) for each in rng.sample(named, 1_500)),
        *(layouts.with_html_spaces(each, rng) for each in rng.sample(named, 500)),
        *changed(spellings.with_handles, 1, rng.sample(named, 2_000)),
        *formulas.rewritten([each for each in taught if len(each) <= 35], 600, rng),
    ]


def agreeing(sentence: Sentence) -> Sentence:
    """Hide the treebank's few tags that contradict each other, so that `en` cannot give them."""
    return [w if (w.xpos, w.upos) in PAIRS else w._replace(upos=None) for w in sentence]


def english(taught: Pipeline, corpora: Path) -> Pipeline:
    """Add the parts that are rules, and choose how the others read a document."""
    parser, entities = taught.models
    parser = ParserComponent(parser.predictor, parser.writes, heeds_cells=True)
    predictor = predictor_of(entities.with_search(agreement=_AGREEMENT))
    predictor = replace(predictor, options=replace(predictor.options, tokenizer="english-web"))
    entities = front_end_around(calibration.calibrated(predictor, corpora))
    models = [parser, EnglishLemmas(), EnglishPhrases(), entities]
    return Pipeline(models, WebTokenizer(), terms.ENGLISH)


def tagger(silver: Silver, web: list[Sentence], column: str) -> Any:
    varied = [new for old, new in zip(web, respelled(web), strict=True) if new != old]
    sentences = web + varied + changed(spellings.with_nicknames, 0.3, web)
    pairs = [[(word.text, getattr(word, column)) for word in each] for each in sentences]
    options, vectors = others.TAGGER_OPTIONS[column], vector_source(VECTORS, "utf-8")
    return others.tagger(options, silver.text, silver.columns[column], pairs, vectors)


def newswire(corpora: Path) -> list[Sentence]:
    """Return CoNLL-2000 train, about half of it in the spellings that users will bring."""
    news = sometimes(spellings.hyphens_split, 0.5, gold.chunks(corpora))
    return sometimes(spellings.with_emoji, 0.04, sometimes(spellings.quotes_modern, 0.5, news))


def chunker(en: Pipeline, label: Callable[[Iterable[list[str]]], Silver], corpora: Path) -> Any:
    mixed = newswire(corpora)
    converter = chunks.converter(label(map(words_of, mixed)), mixed)
    silver = label(text.first(CHUNKER_TEXT_WORDS, text.sentences(corpora)))
    pairs = [[(w.text, w.entity) for w in each] for each in gold.chunks(corpora) + mixed]
    trunk = en.models[0].predictor.model.network.trunk
    return others.chunker(trunk, silver.text, chunks.converted(converter, silver), pairs)


def save_head(name: str, model: Any, credit: str, folder: Path) -> None:
    """Save a model without the arrays that `en`, which must be saved already, can lend it."""
    model.save(whole := io.BytesIO(), credit=credit)
    with (folder / opening.file_name("en")).open("rb") as file:
        _, lender = archive.unpack(file)
    (folder / opening.file_name(name)).write_bytes(archive.pack(*archive.unpack(whole), lender))


def save_english(en: Pipeline, folder: Path) -> None:
    en.save(folder / opening.file_name("en"))
    save_head("en-parse", parser_around(Contents(None, en.models[:1])), terms.ENGLISH, folder)
    save_head("en-ner", en.models[-1], terms.ENGLISH, folder)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("cache", type=Path, help="a folder outside the repository")
    parser.add_argument("--out", type=Path, default=opening.FOLDER)
    corpora, cache, out = vars(parser.parse_args()).values()

    labeller = teacher.Corrected(str(teacher.make(corpora, cache)), quantize=True)

    def label(sentences: Iterable[list[str]]) -> Silver:
        return labelled(labeller, Text.of(sentences), cache, None)

    silver = label(plain := list(text.first(TEXT_WORDS, text.sentences(corpora))))
    web = list(map(gold.with_conventions, gold.treebank(corpora, cache)))
    mixed = list(map(gold.with_conventions, gold.mixed_text(corpora, cache, MIXED_SENTENCES)))
    known = [*web, *respelled(web), *mixed, *made_by_rule(silver)]
    taught = outspace.teach(
        labeller,
        plain,
        gold=write(list(map(agreeing, known)), cache, "student"),
        vectors=VECTORS,
        task="pipeline",
        dev=corpora / "ud-ewt/en_ewt-ud-dev.conllu",
        cache=cache,
        epochs=EPOCHS,
        dropout=0,
        words=ROWS,
        tokenizer=WebTokenizer(),
    )
    save_english(en := english(taught, corpora), out)
    save_head("en-chunk", chunker(en, label, corpora), terms.CHUNKS, out)
    silver = label(text.first(TAGGERS_TEXT_WORDS, text.sentences(corpora)))
    for name, column in {"en-pos": "xpos", "en-upos": "upos"}.items():
        tagger(silver, web, column).save(out / opening.file_name(name), credit=terms.ENGLISH)


if __name__ == "__main__":
    main()
