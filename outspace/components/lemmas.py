"""Lemmas from a word and its Penn tag, by rules and exceptions from recipes/lemmas.py."""

from __future__ import annotations

import gzip
import json
import pathlib
from collections.abc import Collection
from dataclasses import dataclass
from functools import cache, lru_cache

from outspace._core.strings import look_up
from outspace.annotation.document import Document, Labels
from outspace.components.base import Component
from outspace.support.state import State

FILE = pathlib.Path(__file__).parent.parent / "models" / "en-lemmas.json.gz"
LONGEST_ENDING = 5
_MOST_TAGS, _MOST_CACHED = 128, 50_000  # words for each
_KEEP_CASE = ("NNP", "NNPS", "ADD")


@dataclass(frozen=True)
class Lemmatizer:
    exceptions: dict[str, dict[str, str]]  # by tag, then by word as written or in lower case
    # By tag, then by ending: how many letters to cut and what to add, the likeliest first.
    rules: dict[str, dict[str, list[tuple[int, str]]]]
    stems: Collection[str]  # the lemmas seen, by `stem_key`, which settle a choice between rules

    def __call__(self, word: str, tag: str) -> str:
        word = word.replace("’", "'")
        lower, exceptions = word.lower(), self.exceptions.get(tag, {})
        if listed := exceptions.get(word) or exceptions.get(lower):
            return listed
        if tag not in _KEEP_CASE:
            word = lower
        elif word == lower and tag != "ADD":
            word = word[:1].upper() + word[1:]
        if not (rules := self.rules.get(tag)):
            return word
        likeliest = None
        for at in range(max(1, len(lower) - LONGEST_ENDING), len(lower)):
            for cut, added in rules.get(lower[at:], ()):
                if len(lemma := word[: len(word) - cut] + added) > 2:
                    if stem_key(lemma, tag) in self.stems:
                        return lemma
                    likeliest = likeliest or lemma
        return likeliest or word


def stem_key(lemma: str, tag: str) -> str:
    """Key a lemma by its coarse tag, so that a noun confirms no verb rule."""
    return f"{tag[:2]} {lemma}"


class _LemmaCache(dict[str, str]):
    """The lemmas of the words that had one tag."""

    def __init__(self, tag: str) -> None:
        self._tag = tag

    def __missing__(self, word: str) -> str:
        if len(self) > _MOST_CACHED:
            self.clear()
        self[word] = lemma = _english()(word, self._tag)
        return lemma


@cache
def _english() -> Lemmatizer:
    saved = json.loads(gzip.decompress(FILE.read_bytes()))
    return Lemmatizer(saved["exceptions"], saved["rules"], set(saved["stems"]))


_cache_for = lru_cache(_MOST_TAGS)(_LemmaCache)


@lru_cache(maxsize=4)
def _caches_for(tags: tuple[str, ...]) -> list[_LemmaCache]:
    return list(map(_cache_for, tags))


def lemmas_of(words: list[str], tags: Labels) -> list[str]:
    """Return the English lemma of each word, given its Penn tag.

    >>> lemmas_of(["Mice", "were", "blogging"], Labels.of(["NNS", "VBD", "VBG"]))
    ['mouse', 'be', 'blog']
    """
    return look_up(_caches_for(tuple(tags.names)), tags.ids.tolist(), words)


class EnglishLemmas(Component):
    """Writes lemmas by the bundled English rules."""

    reads, writes = ("xpos",), ("lemma",)

    def state(self) -> State:
        return State({})

    @classmethod
    def from_state(cls, state: State) -> EnglishLemmas:
        return cls()

    def apply(self, document: Document) -> None:
        tags = document.columns["xpos"]
        document.columns["lemma"] = Labels.of(lemmas_of(document.segments.words, tags))
