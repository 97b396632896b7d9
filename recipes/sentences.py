"""Labelled sentences that can be edited without losing their trees, and written as CoNLL-U."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from outspace import spans
from outspace.formats.treebank import ROOT, GoldSentence


class Word(NamedTuple):
    """What is unknown is None."""

    text: str
    xpos: str | None = None
    upos: str | None = None
    feats: str | None = None
    head: int | None = None  # an index into the sentence, or ROOT
    deprel: str | None = None
    entity: str | None = None


Sentence = list[Word]


def from_gold(gold: GoldSentence) -> Sentence:
    heads = gold.heads or [None] * len(gold)
    columns = gold.forms, gold.xpos, gold.upos, gold.feats, heads, gold.deprels, gold.entities
    return list(map(Word, *columns))


def words_of(sentence: Sentence) -> list[str]:
    return [word.text for word in sentence]


def entities_of(sentence: Sentence) -> list[spans.Span]:
    return spans.decode(word.entity or "O" for word in sentence)


def with_entities(sentence: Sentence, found: Iterable[spans.Span]) -> Sentence:
    labels = spans.encode(found, len(sentence), spans.Scheme())
    return [word._replace(entity=label) for word, label in zip(sentence, labels, strict=True)]


def top_of(sentence: Sentence, start: int, end: int) -> int:
    """Return the word among these that is nearest to the root."""

    def depth(at: int) -> int:
        head = sentence[at].head
        return 0 if head is None or head == ROOT else 1 + depth(head)

    return min(range(start, end), key=depth)


def replaced(sentence: Sentence, start: int, end: int, phrase: Sentence) -> Sentence:
    """Put a phrase, which has a tree of its own, in the place of some words and of their arcs."""
    if sentence[start].head is None:
        untagged = [Word(word.text, entity=word.entity) for word in phrase]
        return sentence[:start] + untagged + sentence[end:]
    old, top = sentence[top_of(sentence, start, end)], [w.head for w in phrase].index(ROOT)

    def moved(word: Word) -> Word:
        assert word.head is not None
        if word.head >= end:
            return word._replace(head=word.head + len(phrase) - (end - start))
        return word._replace(head=start + top) if word.head >= start else word

    inner = [word._replace(head=start + (word.head or 0)) for word in phrase]
    inner[top] = inner[top]._replace(head=moved(old).head, deprel=old.deprel)
    return [*map(moved, sentence[:start]), *inner, *map(moved, sentence[end:])]


def inserted(sentence: Sentence, at: int, word: Word) -> Sentence:
    """Add a word that depends on `word.head`, as that was numbered before."""
    if sentence[0].head is None:
        word = Word(word.text, entity=word.entity)
    longer = [*sentence[:at], word, *sentence[at:]]
    return [w if w.head is None or w.head < at else w._replace(head=w.head + 1) for w in longer]


def excerpt(sentence: Sentence, start: int, end: int) -> Sentence:
    """Return some words as a sentence. Any other whose head lies outside hangs from the top one."""
    top, words = top_of(sentence, start, end), []
    for at, word in enumerate(sentence[start:end], start):
        if word.head is not None:
            head = (word.head if start <= word.head < end else top) - start
            word = (
                word._replace(head=ROOT, deprel="root") if at == top else word._replace(head=head)
            )
        words.append(word)
    return words


def root_of(sentence: Sentence) -> int:
    return top_of(sentence, 0, len(sentence))


def write(sentences: Sequence[Sentence], folder: Path, name: str) -> list[Path]:
    """Write CoNLL-U, in a file for each set of known columns."""
    rows: dict[Path, list[str]] = {}
    for sentence in sentences:
        kind = "-trees" * (sentence[0].head is not None) + "-entities" * bool(sentence[0].entity)
        lines = rows.setdefault(folder / f"{name}{kind}.conllu", [])
        for number, (text, xpos, upos, feats, head, deprel, entity) in enumerate(sentence, 1):
            above = None if head is None else str(head + 1)
            cells = text, None, upos, xpos, feats, above, deprel, None, entity and f"NER={entity}"
            lines.append("\t".join([str(number), *(cell or "_" for cell in cells)]))
        lines.append("")
    for path, lines in rows.items():
        path.write_text("\n".join(lines) + "\n", encoding="utf-8")
    return list(rows)
