"""A treebank of an invented language, with inflection, contractions and spaces inside words."""

import random
import tempfile
from functools import cache
from pathlib import Path

from outspace.formats.treebank import read_treebank
from outspace.pipelines import Pipeline
from outspace.training.lemmatizer import train_lemmatizer
from outspace.training.tokenizer import train_tokenizer

# A word is (form, lemma, UPOS, features); a token is (form, words).
_OF, _THE = ("de", "de", "ADP", "_"), ("le", "le", "DET", "_")


def stem(rng):
    return "".join(rng.choice("bgkmprst") + rng.choice("aeioé") for _ in range(2)) + "t"


def _noun(rng):
    root = stem(rng)
    if rng.random() < 0.5:
        return root + "us", root + "us", "NOUN", "Number=Sing"
    return root + "ir", root + "us", "NOUN", "Number=Plur"


def _phrase(rng):
    kind, noun = rng.randrange(7), _noun(rng)
    if kind == 0:
        return [("du", [_OF, _THE]), (noun[0], [noun])]
    if kind == 1:
        return [(noun[0] + "que", [noun, ("que", "que", "CCONJ", "_")])]
    if kind == 2:
        words = [("Dr.", "Dr.", "NOUN", "_"), (name := stem(rng).title(), name, "PROPN", "_")]
    elif kind == 3:
        words = [("ad hoc", "ad hoc", "ADV", "_"), noun]
    else:
        words = [_THE, noun]
    return [(word[0], [word]) for word in words]


def _verb(rng):
    root = stem(rng)
    past = f"ge{root}en", root + "o", "VERB", "Tense=Past"
    return rng.choice([past, past, ("fui", "esse", "VERB", "Tense=Past")])


def conllu(n_sentences, seed=0, spaces=True):
    """Each word hangs from the verb."""
    rng, lines = random.Random(seed), []
    for number in range(n_sentences):
        verb, stop = _verb(rng), rng.choice(".?")
        tokens = [*_phrase(rng), (verb[0], [verb]), *_phrase(rng)]
        tokens.append((stop, [(stop, stop, "PUNCT", "_")]))
        form, (word, *others) = tokens[0]
        tokens[0] = form.capitalize(), [(word[0].capitalize(), *word[1:]), *others]
        root = [word for _, words in tokens for word in words].index(verb) + 1
        lines.append(f"# sent_id = {number}")
        at = 1
        for place, (form, words) in enumerate(tokens):
            misc = "_" if spaces and place != len(tokens) - 2 else "SpaceAfter=No"
            if len(words) > 1:
                lines.append("\t".join([f"{at}-{at + len(words) - 1}", form, *"_" * 7, misc]))
                misc = "_"
            for word, lemma, upos, feats in words:
                arc = ("0", "root") if at == root else (str(root), "dep")
                lines.append("\t".join([str(at), word, lemma, upos, "_", feats, *arc, "_", misc]))
                at += 1
        lines.append("")
    return "\n".join(lines) + "\n"


def read(text):
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "invented.conllu")).write_bytes(text.encode())
        return read_treebank(path)


@cache
def sentences(n_sentences=300, seed=0, spaces=True):
    return read(conllu(n_sentences, seed, spaces))


@cache
def tokenizer(spaces=True):
    return train_tokenizer(sentences(spaces=spaces))


@cache
def pipeline():
    """A tokenizer, a tagger of UPOS, and a lemmatizer that reads only that."""
    from outspace import Tagger

    gold = read(
        conllu(300)
        .replace("Number=Sing", "_")
        .replace("Number=Plur", "_")
        .replace("Tense=Past", "_")
    )
    tagger = Tagger(epochs=2).train([list(zip(s.forms, s.upos, strict=True)) for s in gold])
    return Pipeline([tagger, train_lemmatizer(gold)], tokenizer())
