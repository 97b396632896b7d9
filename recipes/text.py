"""The plain text that the English models are taught on."""

import gzip
import random
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from outspace.formats.sentences import split_sentences

# How much likelier a file's paragraphs are to be drawn. The rest count 1.
_WEIGHTS = {
    "masc": 4.0,
    "recipes": 4.0,
    "stackexchange": 2.0,
    "litbank-novels": 2.0,
    "wikinews": 3.0,
    "wikipedia-current-events": 2.0,
    "wikipedia": 0.7,
    "cuad-contracts": 0.8,
}
_SPLIT_SHARE = 0.8
_PREFIXES = {"anti", "co", "e", "ex", "mid", "multi", "non", "post", "pre", "pro", "re", "semi"}
_LONGEST = 100  # words; a longer sentence is mostly a list

Words = list[str]


def sentences(corpora: Path, seed: int = 0) -> Iterator[Words]:
    """Yield all the text in a random order, most of it split at hyphens as EWT is."""
    rng, drawn = random.Random(seed), []
    for path in sorted((corpora / "english-text").glob("*.txt.gz")):
        weight = _WEIGHTS.get(path.name.removesuffix(".txt.gz"), 1.0)
        with gzip.open(path, "rt", encoding="utf-8") as lines:
            drawn += [(rng.random() / weight, line) for line in lines]
    for _, paragraph in sorted(drawn):
        for sentence in split_sentences(paragraph):
            words = sentence.words
            if rng.random() < _SPLIT_SHARE:
                words = [part for word in words for part in _parts(word)]
            if len(words) <= _LONGEST:
                yield words


def first(n_words: int, sentences: Iterable[Words]) -> Iterator[Words]:
    """Yield sentences until they have so many words."""
    for words in sentences:
        yield words
        if (n_words := n_words - len(words)) <= 0:
            return


def rich_in_names(sentences: Iterable[Words]) -> Iterator[Words]:
    """Yield the sentences in which a sixth of the words have a capital or digit, and a few more."""
    for number, words in enumerate(sentences):
        n_marked = sum(word[0].isupper() or word[0].isdigit() for word in words[1:])
        if len(words) <= 60 and (6 * n_marked >= len(words) or number % 6 == 0):
            yield words


def _parts(word: str) -> Words:
    is_compound = re.fullmatch(r"\w+(-\w+)+", word) and word.split("-")[0].lower() not in _PREFIXES
    return re.split("(-)", word) if is_compound else [word]
