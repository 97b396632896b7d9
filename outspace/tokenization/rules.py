"""Tokenizers that need no training: the English rules, or a pattern that matches a token."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass
from functools import cache
from itertools import pairwise

import numpy as np

from outspace.options import TOKENIZERS, Options
from outspace.support.state import State
from outspace.tokenization.base import Tokenizer
from outspace.tokenization.english.characters import plain_text
from outspace.tokenization.english.words import tokenize
from outspace.tokenization.segments import Segments, locate

# From a character that is not blank, to the last such before a blank line.
_PARAGRAPH = re.compile(r"\S(?:[^\S\r\n]*(?:(?:\r\n?|\n)[^\S\r\n]*)?\S+)*")
_LOOKAHEAD = 256  # visible characters, more than any rule for sentences sees after its mark
_ENOUGH_FOLLOWS = re.compile(rf"(?:\s*\S){{{_LOOKAHEAD}}}")
Bounds = Iterable[tuple[int, int]]


@dataclass(frozen=True)
class RuleTokenizer(Tokenizer):
    """Finds words and sentences by the English rules."""

    name: str = "english"
    sentences: bool = True  # else only a blank line ends one

    def state(self) -> State:
        return State(asdict(self))

    @classmethod
    def from_state(cls, state: State) -> RuleTokenizer:
        name, sentences = state.settings["name"], state.settings["sentences"]
        return tokenizer_of(Options(tokenizer=name, split_sentences=sentences))

    def split(self, text: str, sentences: bool = True) -> Segments:
        plain = plain_text(text + "\n\n")  # A blank line ends the last sentence most quickly.
        if sentences and self.sentences:
            return self._words(text, plain, pairwise([0, *_breaks()(plain), len(plain)]), True)
        bounds = [x.span() for x in _PARAGRAPH.finditer(text)] if sentences else [(0, len(text))]
        return self._words(text, plain, bounds, False)

    def split_lines(self, text: str) -> Segments:
        return Segments.of(list(map(self.tokenize, text.split("\n")[:-1])), text)

    def tokenize(self, sentence: str) -> list[str]:
        return tokenize(sentence)

    def settled(self, text: str, start: int, seen: int) -> tuple[int, Segments] | None:
        if not self.sentences:
            return super().settled(text, start, seen)
        plain = plain_text(text)
        # Of the marks that were seen, only those in the last few lines are still in doubt.
        sure = len("".join(plain[:seen].rsplit(None, _LOOKAHEAD)[:1]))
        position, is_cut_off = max(start, plain.rfind("\n", 0, sure)), not plain.endswith("\n")
        ends = list(_breaks()(plain + "\n" * is_cut_off, start, position))
        while ends and is_cut_off and not _ENOUGH_FOLLOWS.match(plain, ends[-1]):
            ends.pop()
        if not ends:
            return None
        bounds = pairwise([0, *(end - start for end in ends)])
        return ends[-1] - start, self._words(text[start:], plain[start:], bounds, True)

    def _words(self, text: str, plain: str, bounds: Bounds, padded: bool) -> Segments:
        """Split the sentences within these bounds, which are `padded` if they include blanks."""
        found = [tokenize(plain[start:end]) for start, end in bounds]
        return Segments.of(filter(None, found), plain)


@dataclass(frozen=True)
class WebTokenizer(RuleTokenizer):
    """The English rules, which also cut at hyphens and markup, and end sentences with no stop.

    It follows the English Web Treebank, and serves the bundled pipeline.
    """

    name: str = "english-web"

    @classmethod
    def from_state(cls, state: State) -> RuleTokenizer:
        return cls(sentences=state.settings.get("sentences") is not False)

    def tokenize(self, sentence: str) -> list[str]:
        return _web_rules()[0](plain_text(sentence))

    def _words(self, text: str, plain: str, bounds: Bounds, padded: bool) -> Segments:
        words_of, sentences_of = _web_rules()
        if padded:  # Otherwise the caller wants each to stay one sentence.
            return sentences_of(plain, bounds)
        return Segments.of(filter(None, (words_of(plain[a:b]) for a, b in bounds)), plain)


class PatternTokenizer(RuleTokenizer):
    """Its name is "runs", "characters", or a regular expression that matches a token."""

    def tokenize(self, sentence: str) -> list[str]:
        return [sentence[start:end] for start, end in _finder(self.name)(sentence)]

    def _words(self, text: str, plain: str, bounds: Bounds, padded: bool) -> Segments:
        offsets, firsts = [], [0]
        for start, end in bounds:
            if padded:
                sentence = plain[start:end]
                start, end = end - len(sentence.lstrip()), start + len(sentence.rstrip())
            offsets += [(start + a, start + b) for a, b in _finder(self.name)(text[start:end])]
            firsts.append(len(offsets))
        starts, ends = np.array(offsets, np.int64).reshape(-1, 2).T
        return Segments([text[a:b] for a, b in offsets], starts, ends, np.array(firsts)).compact()


ENGLISH = RuleTokenizer()


def rule_tokenizer(name: str = "english", sentences: bool = True) -> RuleTokenizer:
    kinds = {ENGLISH.name: RuleTokenizer, WebTokenizer.name: WebTokenizer}
    return kinds.get(name, PatternTokenizer)(name, sentences)


def tokenizer_of(options: Options) -> RuleTokenizer:
    """Return the tokenizer of a model with these options."""
    return rule_tokenizer(options.tokenizer or ENGLISH.name, options.split_sentences is not False)


def shared_tokenizer(chained: Sequence[Options]) -> RuleTokenizer:
    """Return the one tokenizer of several models. Those trained on tokens accept any."""
    named = {tokenizer_of(options) for options in chained if options.tokenizer}
    if len(named) > 1:
        raise ValueError("the models split text in different ways; annotate takes such models")
    return named.pop() if named else tokenizer_of(chained[-1]) if chained else ENGLISH


def segment(text: str, sentences: bool = True) -> Segments:
    """Split English text into sentences and words, or without `sentences` only into words.

    No sentence is empty, so a text without words has none.

    >>> words, starts, ends, sentence_starts = segment("Don't! Go.")
    >>> words, starts.tolist(), sentence_starts.tolist()
    (['Do', "n't", '!', 'Go', '.'], [0, 2, 5, 7, 9], [0, 3, 5])
    """
    return ENGLISH.segment(text) if sentences else ENGLISH.split(text, sentences=False)


def token_offsets(text: str) -> list[tuple[int, int]]:
    """Return each English token's (start, end), so that `text[start:end]` is the token.

    >>> token_offsets(" Don't!")
    [(1, 3), (3, 6), (6, 7)]
    """
    return locate(tokenize(text), plain_text(text))


@cache
def _finder(name: str) -> Callable[[str], list[tuple[int, int]]]:
    """Return a function that gives the offsets of a text's tokens."""
    if name not in TOKENIZERS:
        from outspace.tokenization.patterns import TimedPattern

        return TimedPattern(name).spans
    pattern = r"[^\s\ufeff]"
    if name == "runs":
        # Python takes no accent or vowel sign for a letter.
        marks = "".join(c for c in map(chr, range(0x1FFFF)) if unicodedata.category(c)[0] == "M")
        pattern = rf"[^\W\d_](?:[^\W\d_]|[{marks}])*|\d+|{pattern}"
    find = re.compile(pattern).finditer
    return lambda text: [match.span() for match in find(text)]


@cache
def _web_rules() -> tuple[Callable[[str], list[str]], Callable[[str, Bounds], Segments]]:
    """Imported on use: their patterns would slow the start of a tagger."""
    from outspace.tokenization.english.web_words import web_sentences, web_words

    return web_words, web_sentences


@cache
def _breaks() -> Callable[..., Iterator[int]]:
    """Imported on use: its patterns are slow to compile, and a sentence a line needs none."""
    from outspace.tokenization.english.breaks import breaks_in

    return breaks_in
