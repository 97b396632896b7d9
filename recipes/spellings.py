"""Other spellings of labelled sentences. Rules label what they add."""

import random
import re
from collections.abc import Callable

from sentences import (
    Sentence,
    Word,
    entities_of,
    inserted,
    replaced,
    root_of,
    with_entities,
    words_of,
)

from outspace.formats.treebank import ROOT

Change = Callable[[Sentence, random.Random], Sentence]
_NAME, _NOUN = ("NNP", "PROPN", "Number=Sing"), ("NN", "NOUN", "Number=Sing")
_ADJECTIVE = "JJ", "ADJ", "Degree=Pos"
_COMPOUND = re.compile(r"[^\W\d_]+(-[^\W\d_]+)+")


def sometimes(change: Change, share: float, sentences: list[Sentence]) -> list[Sentence]:
    """Return the sentences, of which this share went through the change."""
    rng = random.Random(change.__name__)
    return [change(sentence, rng) if rng.random() < share else sentence for sentence in sentences]


def changed(change: Change, share: float, sentences: list[Sentence]) -> list[Sentence]:
    """Return only the sentences that `sometimes` makes different."""
    pairs = zip(sentences, sometimes(change, share, sentences), strict=True)
    return [new for old, new in pairs if new != old]


def hyphens_joined(sentence: Sentence, _: random.Random) -> Sentence:
    """Make "well - known" one word, tagged as the old Penn Treebank would."""
    kinds = "".join(
        "-" if w.xpos == "HYPH" else "w" if w.text[0].isalnum() else " " for w in sentence
    )
    for match in reversed(list(re.finditer("w(-w)+", kinds))):
        start, end = match.span()
        following = sentence[end].upos if end < len(sentence) else None
        sentence = replaced(sentence, start, end, [_compound(sentence[start:end], following)])
    return with_entities(sentence, entities_of(sentence)) if sentence[0].entity else sentence


def _compound(parts: Sentence, following: str | None) -> Word:
    first, last = parts[0], parts[-1]
    tags = last.xpos, last.upos, last.feats
    if first.upos == "PROPN" and last.upos in ("PROPN", "NUM"):
        tags = tags if last.xpos == "NNPS" else _NAME
    elif last.upos in ("ADP", "PART") or last.xpos == "RP":
        tags = _ADJECTIVE if first.xpos == "VBN" else _NOUN
    elif following in ("NOUN", "PROPN", "ADJ") or last.xpos in ("VBN", "VBG", "VBD"):
        tags = _ADJECTIVE
    entity = next((part.entity for part in parts if part.entity != "O"), "O")
    return Word("".join(words_of(parts)), *tags, ROOT, None, entity)


def hyphens_split(sentence: Sentence, _: random.Random) -> Sentence:
    """Make "well-known" three words of one span, in a sentence that has only spans."""
    split = []
    for word in sentence:
        first, *rest = re.split("(-)", word.text) if _COMPOUND.fullmatch(word.text) else [word.text]
        inside = "O" if word.entity == "O" else f"I{str(word.entity)[1:]}"
        split += [word._replace(text=first), *(Word(part, entity=inside) for part in rest)]
    return split


def quotes_modern(sentence: Sentence, rng: random.Random) -> Sentence:
    """Replace the Penn Treebank's quotation marks by straight or curly ones."""
    marks = rng.choice([{"``": '"', "''": '"', "`": "'"}, {"``": "“", "''": "”", "`": "‘"}])
    return [word._replace(text=marks.get(word.text, word.text)) for word in sentence]


def quotes_curled(sentence: Sentence, _: random.Random) -> Sentence:
    """Use the quotation marks and apostrophes of edited text."""
    opening = {'"': "“", "'": "‘", "``": "“", "`": "‘"}

    def curled(word: Word) -> str:
        if word.xpos == "``" or word.text in ("``", "`"):
            return opening.get(word.text, word.text)
        return "”" if word.text in ('"', "''") else word.text.replace("'", "’")

    return [word._replace(text=curled(word)) for word in sentence] if sentence[0].xpos else sentence


def with_handles(sentence: Sentence, rng: random.Random) -> Sentence:
    """Write people as @handles, which the treebank is too old to have."""
    for start, end, label in reversed(entities_of(sentence)):
        parts = words_of(sentence[start:end])
        if label == "PERSON" and all(map(str.isalpha, parts)):
            name = rng.choice(["", "_"]).join(parts) + rng.choice(["", "", "7", "_22"])
            handle = Word("@" + rng.choice([name, name.lower()]), *_NAME, ROOT, None, "B-PERSON")
            sentence = replaced(sentence, start, end, [handle])
    return sentence


def with_nicknames(sentence: Sentence, rng: random.Random) -> Sentence:
    """Write people as handles of common words and numbers, which may be anything's name."""
    common = [text.lower() for text in words_of(sentence) if text.isalpha()] or ["user"]

    def nickname() -> str:
        name = rng.choice(["", "_"]).join(rng.choices(common, k=rng.randint(1, 3)))
        return f"@{name}{rng.choice(['', rng.randrange(100), rng.randrange(10_000)])}"

    if (with_names := with_handles(sentence, rng)) == sentence:
        return sentence
    return [
        w._replace(text=nickname() if w.text[0] == "@" else w.text, entity=None) for w in with_names
    ]


def with_emoji(sentence: Sentence, rng: random.Random) -> Sentence:
    """Add one, labelled as the treebank labels emoticons. A network reads all as the same word."""
    emoji = Word(
        "🙂", "NFP", "SYM", "_", root_of(sentence), "discourse", sentence[0].entity and "O"
    )
    breaks = [at + 1 for at, word in enumerate(sentence) if word.text == "," and word.entity == "O"]
    at = rng.choice([0, len(sentence), len(sentence), *breaks])
    if at > 1 and sentence[at - 1].text in ",." and rng.random() < 0.6:
        mark = sentence[at - 1]
        emoji = emoji._replace(head=mark.head) if mark.xpos else Word("🙂", entity="O")
        return sentence if mark.head == ROOT else [*sentence[: at - 1], emoji, *sentence[at:]]
    return inserted(sentence, at, emoji)
