"""The labelled sentences that the English models learn."""

from collections.abc import Iterable
from itertools import islice
from pathlib import Path

import entities
import text
from sentences import Sentence, Word, entities_of, from_gold, with_entities, words_of

import outspace
from outspace import spans
from outspace.formats.treebank import read_treebank


def treebank(corpora: Path, cache: Path) -> list[Sentence]:
    """Return EWT train, with the entities of Universal NER and of spaCy's model."""
    sentences = list(map(from_gold, read_treebank(corpora / "ud-ewt/en_ewt-ud-train.conllu.gz")))
    path = corpora / "entities/uner-ewt/en_ewt-ud-train.first-commit.iob2"
    certain = dict(universal_ner(path.read_text(encoding="utf-8")))
    words = list(map(words_of, sentences))
    for at, guessed in enumerate(entities.found_in(words, cache / "entities")):
        if (key := tuple(words[at])) in certain:
            found = entities.corrected(words[at], guessed, certain[key])
            sentences[at] = with_entities(sentences[at], found)
    return sentences


def mixed_text(corpora: Path, cache: Path, n_sentences: int) -> list[Sentence]:
    """Return text of many genres, with the entities of spaCy's model alone."""
    words = list(islice(text.rich_in_names(text.sentences(corpora, 1)), n_sentences))
    sentences = [list(map(Word, sentence)) for sentence in words]
    return list(map(with_entities, sentences, entities.found_in(words, cache / "entities")))


def with_conventions(sentence: Sentence) -> Sentence:
    if not sentence[0].entity:
        return sentence
    return with_entities(sentence, entities.conventional(words_of(sentence), entities_of(sentence)))


def chunks(corpora: Path) -> list[Sentence]:
    """Return CoNLL-2000 train with brackets as people write them, and its chunks as entities."""
    brackets = {"-LRB-": "(", "-RRB-": ")", "-LCB-": "{", "-RCB-": "}"}
    return [
        [Word(brackets.get(word, word), entity=chunk) for word, _, chunk in sentence]
        for sentence in outspace.read(corpora / "conll2000/train.txt", "conll")
    ]


def universal_ner(contents: str) -> Iterable[tuple[tuple[str, ...], list[spans.Span]]]:
    for block in contents.split("\n\n"):
        rows = [line.split("\t") for line in block.split("\n") if line[:1].isdigit()]
        labels = [row[2] if row[2][2:] in ("PER", "ORG", "LOC") else "O" for row in rows]
        if rows:
            yield tuple(row[1] for row in rows), spans.decode(labels)
