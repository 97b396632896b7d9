"""The plain text that the English models are taught on."""

import gzip
import random
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from outspace.formats.sentences import split_sentences

# How much likelier a file's paragraphs are to be drawn. The rest count 1.
_WEIGHTS = {
    "masc": 2.5,
    "recipes": 3.0,
    "stackexchange": 1.6,
    "wikinews": 2.5,
    "wikipedia-current-events": 2.0,
    "wikipedia": 0.7,
    "schema-guided-dialogue": 0.7,
}
_SPLIT_SHARE = 0.45
_PREFIXES = {"anti", "co", "e", "ex", "mid", "multi", "non", "post", "pre", "pro", "re", "semi"}
_LONGEST = 100  # tokens; a longer sentence is mostly a list


def sentences(corpora: Path, n_tokens: int) -> Iterator[list[str]]:
    """A mixed sample. A larger one starts with the smaller, so labels already made are kept."""
    rng, drawn = random.Random(0), []
    for path in sorted((corpora / "english-text").glob("*.txt.gz")):
        weight = _WEIGHTS.get(path.name.removesuffix(".txt.gz"), 1.0)
        with gzip.open(path, "rt", encoding="utf-8") as lines:
            drawn += [(rng.random() / weight, line) for line in lines]
    for _, paragraph in sorted(drawn):
        for sentence in split_sentences(paragraph):
            if len(sentence.words) <= _LONGEST:
                yield sentence.words
                n_tokens -= len(sentence.words)
        if n_tokens <= 0:
            return


def in_both_tokenizations(sentences: Iterable[list[str]]) -> Iterator[list[str]]:
    """EWT and spaCy split most words at hyphens; NLTK and outspace do not."""
    rng = random.Random(0)
    for words in sentences:
        if rng.random() < _SPLIT_SHARE:
            words = [part for word in words for part in _parts(word)]
        yield words


def _parts(word: str) -> list[str]:
    is_compound = re.fullmatch(r"\w+(-\w+)+", word) and word.split("-")[0].lower() not in _PREFIXES
    return re.split("(-)", word) if is_compound else [word]
