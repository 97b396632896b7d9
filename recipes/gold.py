"""Labelled sentences for the English teacher, and their other spellings."""

import random
import re
from collections.abc import Callable, Iterable
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import entities
import text

import outspace
from outspace import spans

TASKS = ("xpos", "upos", "chunk", "entity")
_NEWS_WITH_ENTITIES = 2_000  # sentences; spaCy's model labels some 300 tokens a second
_TEXT_WITH_ENTITIES = 150_000  # tokens
_COMPOUND = re.compile(r"[^\W\d_]+(-[^\W\d_]+)+")


class Word(NamedTuple):
    text: str
    xpos: str | None = None
    upos: str | None = None
    chunk: str | None = None
    entity: str | None = None


Sentence = list[Word]
Change = Callable[[Sentence], Sentence]


def treebank(corpora: Path, cache: Path) -> list[Sentence]:
    """EWT train, with the entities of Universal NER and of spaCy's model."""
    path = corpora / "ud-ewt/en_ewt-ud-train.conllu.gz"
    tagged = zip(outspace.read(path, label="xpos"), outspace.read(path, label="upos"), strict=True)
    sentences = [
        [Word(word, xpos, upos) for (word, xpos), (_, upos) in zip(*pair, strict=True)]
        for pair in tagged
    ]
    certain = dict(universal_ner(corpora / "entities/uner-ewt/en_ewt-ud-train.first-commit.iob2"))
    words = list(map(words_of, sentences))
    for at, guessed in enumerate(entities.found_in(words, cache)):
        if (key := tuple(words[at])) in certain:
            found = entities.corrected(words[at], guessed, certain[key])
            sentences[at] = _with_entities(sentences[at], found)
    return sentences


def newswire(corpora: Path, cache: Path) -> list[Sentence]:
    """CoNLL-2000 train, with brackets as people write them, and in part with entities."""
    brackets = {"-LRB-": "(", "-RRB-": ")", "-LCB-": "{", "-RCB-": "}"}
    sentences = [
        [Word(brackets.get(word, word), chunk=chunk) for word, _, chunk in sentence]
        for sentence in outspace.read(corpora / "conll2000/train.txt", "conll")
    ]
    first = sentences[:_NEWS_WITH_ENTITIES]
    found = entities.found_in(list(map(words_of, first)), cache)
    return [*map(_with_entities, first, found), *sentences[_NEWS_WITH_ENTITIES:]]


def mixed_text(corpora: Path, cache: Path) -> list[Sentence]:
    """Many genres, with the entities of spaCy's model alone."""
    words = list(text.sentences(corpora, _TEXT_WITH_ENTITIES))
    sentences = [list(map(Word, sentence)) for sentence in words]
    return list(map(_with_entities, sentences, entities.found_in(words, cache)))


def universal_ner(path: Path) -> Iterable[tuple[tuple[str, ...], list[spans.Span]]]:
    for block in path.read_text(encoding="utf-8").split("\n\n"):
        rows = [line.split("\t") for line in block.split("\n") if line[:1].isdigit()]
        labels = [row[2] if row[2][2:] in ("PER", "ORG", "LOC") else "O" for row in rows]
        if rows:
            yield tuple(row[1] for row in rows), spans.decode(labels)


def words_of(sentence: Sentence) -> list[str]:
    return [word.text for word in sentence]


def column(sentences: Iterable[Sentence], task: str) -> list[list[tuple[str, str | None]]]:
    """The sentences that have labels for one task, as outspace takes them."""
    pairs = ([(word.text, getattr(word, task)) for word in sentence] for sentence in sentences)
    return [sentence for sentence in pairs if any(label for _, label in sentence)]


def sometimes(change: Change, share: float, sentences: list[Sentence]) -> list[Sentence]:
    rng = random.Random(f"{change.__name__} 0")
    return [change(sentence) if rng.random() < share else sentence for sentence in sentences]


def hyphens_joined(sentence: Sentence) -> Sentence:
    """The treebank's "well - known" as one token, tagged as the old Penn Treebank would."""
    groups: list[Sentence] = []
    for at, word in enumerate(sentence):
        around = sentence[max(at - 1, 0) : at + 2]
        is_link = word.xpos == "HYPH" and all(w.text[0].isalnum() for w in around if w is not word)
        if groups and (is_link or (len(groups[-1]) > 1 and groups[-1][-1].xpos == "HYPH")):
            groups[-1].append(word)
        else:
            groups.append([word])
    following = [group[0] for group in groups[1:]] + [Word("", ".", "PUNCT")]
    joined = list(map(_compound, groups, following))
    if joined[0].entity is None:
        return joined
    return _with_entities(joined, spans.decode(word.entity or "O" for word in joined))


def _compound(parts: Sentence, following: Word) -> Word:
    first, last = parts[0], parts[-1]
    if len(parts) == 1:
        return first
    modifies = following.upos in ("NOUN", "PROPN", "ADJ")
    tags = last.xpos, last.upos
    if first.upos == "PROPN" and last.upos in ("PROPN", "NUM"):
        tags = ("NNPS" if last.xpos == "NNPS" else "NNP"), "PROPN"
    elif last.upos in ("ADP", "PART") or last.xpos == "RP":
        tags = ("JJ", "ADJ") if first.xpos == "VBN" else ("NN", "NOUN")
    elif modifies or last.xpos in ("VBN", "VBG", "VBD"):
        tags = "JJ", "ADJ"
    entity = next((part.entity for part in parts if part.entity != "O"), "O")
    return Word("".join(words_of(parts)), *tags, None, entity)


def hyphens_split(sentence: Sentence) -> Sentence:
    """The newswire's "well-known" as three tokens of one chunk."""

    def inside(label: str | None) -> str | None:
        return label if label in (None, "O") else f"I{label[1:]}"

    split = []
    for word in sentence:
        first, *rest = re.split("(-)", word.text) if _COMPOUND.fullmatch(word.text) else [word.text]
        split.append(word._replace(text=first))
        split += [Word(part, None, None, inside(word.chunk), inside(word.entity)) for part in rest]
    return split


def quotes_curled(sentence: Sentence) -> Sentence:
    """With the quotation marks and apostrophes of edited text."""
    opening = {'"': "“", "'": "‘", "``": "“", "`": "‘"}

    def curled(word: Word) -> str:
        if word.xpos == "``" or word.text in ("``", "`"):
            return opening.get(word.text, word.text)
        return "”" if word.text in ('"', "''") else word.text.replace("'", "’")

    return [word._replace(text=curled(word)) for word in sentence]


def quotes_straightened(sentence: Sentence) -> Sentence:
    return [w._replace(text={"``": '"', "''": '"', "`": "'"}.get(w.text, w.text)) for w in sentence]


def with_handles(sentence: Sentence) -> Sentence:
    """Its people as @handles, which the treebank is too old to have."""

    def is_name(word: Word) -> bool:
        return (word.entity or "").endswith("PERSON") and word.text.isalpha()

    changed = []
    for are_names, group in groupby(sentence, is_name):
        words = list(group)
        if not are_names:
            changed += words
            continue
        rng = random.Random(len(sentence))
        name = rng.choice(["", "_"]).join(words_of(words)) + rng.choice(["", "", "7", "_22"])
        handle = "@" + rng.choice([name, name.lower()])
        tags = ("NNP", "PROPN") if words[0].xpos else (None, None)
        changed.append(Word(handle, *tags, words[0].chunk, words[0].entity))
    return changed


def with_nicknames(sentence: Sentence) -> Sentence:
    """The same, with handles of common words and numbers, which look like addresses."""
    rng = random.Random(" ".join(words_of(sentence)))
    common = [text.lower() for text in words_of(sentence) if text.isalpha()] or ["user"]

    def nickname() -> str:
        name = rng.choice(["", "_"]).join(rng.choices(common, k=rng.randint(1, 3)))
        return f"@{name}{rng.choice(['', rng.randrange(100), rng.randrange(10_000)])}"

    return [
        word._replace(text=nickname()) if word.text[0] == "@" and word.xpos == "NNP" else word
        for word in with_handles(sentence)
    ]


def with_emoji(sentence: Sentence) -> Sentence:
    """Tagged as the treebank tags emoticons. A network reads every emoji as the same word."""
    last = sentence[-1]
    emoji = Word(
        "🙂", last.xpos and "NFP", last.upos and "SYM", last.chunk and "O", last.entity and "O"
    )
    rng = random.Random(len(sentence) + len(sentence[0].text))
    breaks = [at + 1 for at, word in enumerate(sentence) if word.text == "," and word.entity == "O"]
    at = rng.choice([0, len(sentence), len(sentence), *breaks])
    replaces = at > 0 and sentence[at - 1].text in ",." and rng.random() < 0.6
    return sentence[: at - replaces] + [emoji] * rng.choice([1, 1, 2]) + sentence[at:]


def _with_entities(sentence: Sentence, found: list[spans.Span]) -> Sentence:
    labels = spans.encode(found, len(sentence), spans.Scheme())
    return [word._replace(entity=label) for word, label in zip(sentence, labels, strict=True)]
