"""The interface of a tokenizer, and how any tokenizer cuts a stream of text into passages.

A passage is a run of sentences that is settled: no text that may follow can change how it is split.
"""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain
from typing import NamedTuple

from outspace import limits
from outspace.tokenization.segments import Segments

_CONTEXT = 32  # characters that a tokenizer may see before a passage
_END = "\n\n"  # A blank line, added to a stream to end its last sentence.
_UP_TO_BLANK_LINE = re.compile(r".*(?:\n|\r(?!\n))[^\S\r\n]*(?:\n|\r\n?)", re.DOTALL)
_UP_TO_SPACE = re.compile(r".*\s", re.DOTALL)


def with_line_feeds(text: str) -> str:
    """End every line in LF, the last too. Offsets stay as they are."""
    lines = "\n" + text.replace("\r\n", " \n").replace("\r", "\n") + "\n"
    return lines.replace("\n\ufeff", "\n ")[1:]  # Joined files have byte order marks inside.


class Passage(NamedTuple):
    """Whole sentences of a longer text, with offsets that count from the passage's start."""

    text: str
    segments: Segments
    following: str = ""  # the next character, if that has been read


class Tokenizer(ABC):
    """Splits text into sentences and words. A blank line always ends a sentence."""

    @abstractmethod
    def split(self, text: str, sentences: bool = True) -> Segments:
        """Split a text of moderate length. Without `sentences` it is one sentence, or none."""

    @abstractmethod
    def split_lines(self, text: str) -> Segments:
        """Split whole lines that end in LF. Each is one sentence, even if it has no words."""

    def tokenize(self, sentence: str) -> list[str]:
        return self.split(sentence, sentences=False).words

    def segment(self, text: str) -> Segments:
        """Split a text of any length, just as `passages` would."""
        size = limits.MAX_SITES // 2
        if len(text) <= size:
            return self.split(text)
        parts = (text[at : at + size] for at in range(0, len(text), size))
        return Segments.joined(passage[:2] for passage in self.passages(parts))

    def segment_lines(self, text: str) -> Segments:
        """Take each line that has words for a sentence, however lines end."""
        return self.split_lines(with_line_feeds(text)).compact()

    def passages(self, parts: Iterable[str], whole_paragraphs: bool = False) -> Iterator[Passage]:
        """Cut a stream as soon as what follows can change nothing, wherever its parts end.

        The passages add up to the text. A sentence too long for a model is cut at a space.
        """
        settle = partial(Tokenizer.settled, self) if whole_paragraphs else self.settled
        text, start, seen = "", 0, 0
        for part in chain(parts, [None]):
            text += _END if part is None else part
            is_full = True
            while is_full:
                window = text[: (limit := start + limits.MAX_SITES)]
                is_full, found = len(text) > limit, settle(window, start, seen)
                if is_full and not found:
                    found = self._forced(window[start:])
                if not found:
                    seen = len(window)
                    continue
                end = start + found[0]
                real = text[start : min(end, len(text) - len(_END) * (part is None))]
                if real:
                    yield Passage(real, found[1], text[end : end + 1])
                text, start, seen = text[max(end - _CONTEXT, 0) :], min(end, _CONTEXT), 0

    def settled(self, text: str, start: int, seen: int) -> tuple[int, Segments] | None:
        """Split as much of `text[start:]` as no continuation can change, and give its length.

        An earlier call found nothing in `text[:seen]`.
        """
        match = _UP_TO_BLANK_LINE.match(text, start)
        return (len(match[0]), self.split(match[0])) if match else None

    def _forced(self, text: str) -> tuple[int, Segments]:
        """Split all but the last two sentences, which may be cut off, or else up to a space."""
        text = match[0] if (match := _UP_TO_SPACE.match(text)) else text
        words, starts, ends, firsts = segments = self.split(text)
        if len(firsts) <= 3:
            return len(text), segments
        kept = int(firsts[-3])
        return int(starts[kept]), Segments(words[:kept], starts[:kept], ends[:kept], firsts[:-2])
