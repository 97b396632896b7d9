"""English lemmas from each word's Penn tag and, for a clitic, from its clause."""

from __future__ import annotations

import gzip
import json
import pathlib
from functools import cache, lru_cache

from outspace._core.strings import TagLemmas, WordSet, tagged_lemmas
from outspace.annotation.document import Document, Labels
from outspace.components.base import Component
from outspace.components.inflection import ENDINGS, KEEP_CASE, Lemmatizer
from outspace.support.state import State
from outspace.tokenization.english.characters import APOSTROPHES

FILE = pathlib.Path(__file__).parent.parent / "models" / "en-lemmas.json.gz"  # recipes/lemmas.py
_MOST_TAGS, _MOST_CACHED = 128, 50_000  # words for each
_CLITICS = {"VBZ": "s", "POS": "s", "VBD": "d", "MD": "d"}  # by tag, after any apostrophe
_IN_DOUBT = "\t"  # stands for a clitic's lemma until its clause has been seen
_find_doubts = WordSet([_IN_DOUBT]).places_in
_REACH = 8  # words after a clitic
_ONLY_PERFECT = ("been", "got", "gotten", "had", "become")
_STARTS_OBJECT = ("DT", "PRP", "PRP$", "CD")


class _LemmaCache(dict[str, str]):
    """The lemmas of the words that had one tag."""

    def __init__(self, tag: str) -> None:
        self._tag = tag

    def __missing__(self, word: str) -> str:
        if len(self) > _MOST_CACHED:
            self.clear()
        is_clitic = word.lstrip(APOSTROPHES).lower() == _CLITICS.get(self._tag)
        self[word] = lemma = _IN_DOUBT if is_clitic else _english()(word, self._tag)
        return lemma


@cache
def _english() -> Lemmatizer:
    saved = json.loads(gzip.decompress(FILE.read_bytes()))
    return Lemmatizer(**saved | {"words": frozenset(saved["words"].split())})


@lru_cache(_MOST_TAGS)
def _table_for(tag: str) -> TagLemmas:
    exceptions = [*_english().exceptions.get(tag, ()), *_CLITICS.get(tag, ())]
    is_base, is_name = tag not in ENDINGS, tag in KEEP_CASE
    return TagLemmas(_LemmaCache(tag), exceptions, is_base and not is_name, is_base and is_name)


@lru_cache(maxsize=4)
def _tables_for(tags: tuple[str, ...]) -> list[TagLemmas]:
    return list(map(_table_for, tags))


def lemmas_of(words: list[str], tags: Labels, parsed: Document | None = None) -> list[str]:
    """Return the English lemma of each word, given its Penn tag and perhaps its trees.

    >>> lemmas_of(["Mice", "were", "blogging"], Labels.of(["NNS", "VBD", "VBG"]))
    ['mouse', 'be', 'blog']
    """
    lemmas = tagged_lemmas(words, tags.ids, _tables_for(tuple(tags.names)))
    for at in _find_doubts(lemmas):
        lemmas[at] = _clitic_lemma(at, words, tags, parsed)
    return lemmas


def _clitic_lemma(at: int, words: list[str], tags: Labels, parsed: Document | None) -> str:
    """Tell "is" from "has" and "does", or "would" from "had", by the verb that it serves."""
    if at and words[at - 1].lower() == "let":
        return "we"
    if tags.names[tags.ids[at]] == "POS":
        # A possessive is the likeliest wrong tag, but it never comes before "eaten the".
        following = [tags.names[tag] for tag in tags.ids[at + 1 : at + 3].tolist()]
        is_perfect = following[:1] in (["VBN"], ["VBD"]) and following[-1] in _STARTS_OBJECT
        return "have" if is_perfect or words[at + 1 : at + 2] in (["been"], ["got"]) else "'s"
    ahead = range(at + 1, min(at + _REACH, len(words)))
    tag = {word: tags.names[tags.ids[word]] for word in (at, *ahead)}
    # The first verb, past any adverbs and the subject of a question.
    verb = next((word for word in ahead if tag[word] not in ("RB", "PRP")), at)
    is_participle = tag[verb] in ("VBN", "VBD") and verb != at
    if tag[at] != "VBZ":
        if ahead and words[at + 1].lower() == "better":
            return "have"
        return "have" if is_participle or (tag[at] == "VBD" and tag[verb] != "VB") else "would"
    if words[verb].lower() in _ONLY_PERFECT:
        return "have"
    if parsed is None or parsed.heads is None:
        return "have" if is_participle and tag.get(verb + 1) in _STARTS_OBJECT else "be"
    ids, names = parsed.columns["deprel"]
    head = parsed.heads[at]
    if head not in ahead or tag[head] not in ("VB", "VBN", "VBD"):
        return "be"
    if tag[head] == "VB":
        return "do" if names[ids[at]] == "aux" else "be"
    has_object = any(parsed.heads[x] == head and names[ids[x]] == "obj" for x in ahead)
    return "have" if has_object or names[ids[at]] == "aux" else "be"


class EnglishLemmas(Component):
    """Writes lemmas by the bundled English rules. It also reads trees, if there are any."""

    reads, writes = ("xpos",), ("lemma",)

    def state(self) -> State:
        return State({})

    @classmethod
    def from_state(cls, state: State) -> EnglishLemmas:
        return cls()

    def apply(self, document: Document) -> None:
        parsed = document if "deprel" in document.columns else None
        lemmas = lemmas_of(document.segments.words, document.columns["xpos"], parsed)
        document.columns["lemma"] = Labels.of(lemmas)
