"""Lists, cells, headings and markup, made by rule from labelled sentences."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterator

from sentences import Sentence, Word, entities_of, excerpt, inserted, root_of, top_of, words_of

from outspace.formats.treebank import ROOT

_NAMES = ("PERSON", "ORG", "GPE", "LOC", "FAC")
_VALUES = ("DATE", "TIME", "MONEY", "PERCENT", "QUANTITY")
_BULLETS = "- - - - * * • – + # ## ###".split()
_NUMBERINGS = ("{} .", "{} .", "{} )", "( {} )")
_MARKS = ("_ _", "_ _", "__ __", "* *", "** **", "** **", "` `", "<b> </b>", "<i> </i>", "[ ]")
_MODIFIERS = ("amod", "compound")


def bare_entities(sentences: list[Sentence], n: int, rng: random.Random) -> Iterator[Sentence]:
    """Yield different names and values, alone as in a cell or a list, with their usual label."""
    uses: defaultdict[tuple[str, ...], list[Sentence]] = defaultdict(list)
    for sentence in sentences:
        for start, end, label in entities_of(sentence):
            is_whole = sentence[start].text[0].isupper() and sentence[end - 1].xpos != "POS"
            has_digit = any(word.text[0].isdigit() for word in sentence[start:end])
            if (label in _NAMES and is_whole) or (label in _VALUES and has_digit):
                uses[tuple(words_of(sentence[start:end]))].append(excerpt(sentence, start, end))
    # A name that the teacher met often is surer, and likelier to be listed.
    for mentions in rng.choices(list(uses.values()), [len(x) ** 0.6 for x in uses.values()], k=n):
        ((usual, _),) = Counter(each[0].entity for each in mentions).most_common(1)
        yield _listed(next(each for each in mentions if each[0].entity == usual), rng)


def bare_nouns(sentences: list[Sentence], n: int, rng: random.Random) -> Iterator[Sentence]:
    """Yield common nouns with the modifiers before them, often capitalised as in a heading."""
    found = {}
    for sentence in sentences:
        for at, word in enumerate(sentence):
            if word.upos == "NOUN" and word.deprel != "compound" and word.text.islower():
                start = at
                while start and sentence[start - 1][4:] in {(at, x, "O") for x in _MODIFIERS}:
                    start -= 1
                if word.entity == "O":
                    found[len(found)] = sentence, rng.choice([start, start, at]), at + 1
    for number in rng.choices(range(len(found)), k=n):
        phrase = excerpt(*found[number])
        n_capitals = rng.choice([0, 0, 1, 1, len(phrase)])
        phrase[:n_capitals] = [w._replace(text=w.text.capitalize()) for w in phrase[:n_capitals]]
        yield _listed(phrase, rng)


def with_markup(sentence: Sentence, rng: random.Random) -> Sentence:
    """Emphasise or link some entities and nouns."""
    nouns = [(at, at + 1) for at, w in enumerate(sentence) if w.upos == "NOUN" and w.entity == "O"]
    places = [(start, end) for start, end, _ in entities_of(sentence)] + nouns[:1]
    opening, closing = rng.choice(_MARKS).split()
    for start, end in sorted(rng.sample(places, min(len(places), 2)), reverse=True):
        top = top_of(sentence, start, end)
        if closing == "]":
            sentence = inserted(sentence, end, _mark(")", "-RRB-", top))
            sentence = inserted(
                sentence, end, Word(_address(rng), "ADD", "PROPN", "_", top, "appos", "O")
            )
            sentence = inserted(sentence, end, _mark("(", "-LRB-", top))
        tags = ("-LRB-", "-RRB-") if closing == "]" else ("NFP", "NFP")
        sentence = inserted(sentence, end, _mark(closing, tags[1], top))
        sentence = inserted(sentence, start, _mark(opening, tags[0], top))
    return sentence


def with_html_spaces(sentence: Sentence, rng: random.Random) -> Sentence:
    """Put `&nbsp;` between some words. It is part of an entity only inside one."""
    for at in reversed(range(1, len(sentence))):
        before, after = sentence[at - 1], sentence[at]
        is_inside, is_near = str(after.entity)[0] == "I", {before.entity, after.entity} != {"O"}
        if rng.random() < (0.15 if is_inside else 0.4 if is_near else 0.08):
            space = _mark("&nbsp;", "NFP", at - 1 if before.upos != "PUNCT" else root_of(sentence))
            sentence = inserted(
                sentence, at, space._replace(entity=after.entity if is_inside else "O")
            )
    return sentence


def _listed(phrase: Sentence, rng: random.Random) -> Sentence:
    top, draw = [word.head for word in phrase].index(ROOT), rng.random()
    if draw < 0.25:
        return inserted(phrase, 0, _mark(rng.choice(_BULLETS), "NFP", top))
    if draw < 0.35:
        number = rng.choice(_NUMBERINGS).format(rng.choice([*"1122334567", "10", "a", "b"]))
        return [Word(text, entity="O") for text in number.split()] + [
            Word(word.text, entity=word.entity) for word in phrase
        ]
    if draw < 0.4:
        return inserted(phrase, len(phrase), _mark(mark := rng.choice(",:"), mark, top))
    return phrase


def _mark(text: str, xpos: str, head: int) -> Word:
    return Word(text, xpos, "PUNCT", "_", head, "punct", "O")


def _address(rng: random.Random) -> str:
    name, page = ("".join(rng.choices("abcdeilmnorst", k=rng.randint(2, 9))) for _ in range(2))
    return f"https://{name}.{rng.choice(['com', 'org', 'net'])}/{page}"
