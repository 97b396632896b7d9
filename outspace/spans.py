"""Convert between spans and chunk tags, in the schemes IOB1, IOB2, IOBES, BMES and BILOU."""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from outspace._core.strings import find_chunks

# Each scheme's prefix for a chunk's first, inner and last token, and for a chunk of one token.
_PREFIXES = {"IOB1": "IIII", "IOB2": "BIIB", "IOBES": "BIES", "BILOU": "BILU"}
_CANONICAL = dict(zip("BIESLUMbieslum", "BIESESIBIESESI", strict=True))

CharacterSpan = tuple[int, int, str]  # start, exclusive end and label, in code points
Text = tuple[str, list[CharacterSpan]]


class Span(NamedTuple):
    """The tokens from `start` up to but not including `end`."""

    start: int
    end: int
    label: str


@dataclass(frozen=True)
class Scheme:
    """A tagging scheme, and how its tags are written."""

    name: str = "IOB2"
    lowercase: bool = False  # b-NP rather than B-NP
    outside: str = "O"
    separator: str = "-"  # or B_NP
    middle: bool = False  # M-NP rather than I-NP, which makes IOBES into BMES

    def __post_init__(self) -> None:
        if self.name not in _PREFIXES:
            raise ValueError(f"unknown scheme {self.name!r}; choose from {', '.join(_PREFIXES)}")
        if self.outside not in ("O", "o"):
            raise ValueError(f"the outside label is 'O' or 'o', not {self.outside!r}")
        if self.separator not in ("-", "_"):
            raise ValueError(f"the separator is '-' or '_', not {self.separator!r}")


@lru_cache(maxsize=4096)
def split(label: str) -> tuple[str, str]:
    """Return a chunk tag's prefix, one of "BIESO", and its type. Raises ValueError otherwise.

    >>> split("u-LOC"), split("B"), split("O")
    (('S', 'LOC'), ('B', ''), ('O', ''))
    """
    if label in ("O", "o"):
        return "O", ""
    if isinstance(label, str):
        prefix, separator, kind = label[:1], label[1:2], label[2:]
        if prefix in _CANONICAL and separator in (("-", "_") if kind else ("",)):
            return _CANONICAL[prefix], kind
    raise ValueError(f"{label!r} is not a chunk tag such as B-NP, I-NP or O")


def is_chunk_tag(label: str) -> bool:
    try:
        split(label)
    except ValueError:
        return False
    return True


def decode(labels: Iterable[str]) -> list[Span]:
    """Find the chunks as conlleval does: a label that continues nothing opens a chunk.

    >>> decode(["B-NP", "I-NP", "O", "I-VP"])
    [Span(start=0, end=2, label='NP'), Span(start=3, end=4, label='VP')]
    """
    return find_chunks(map(split, labels)).rows(Span)


def encode(spans: Iterable[tuple[int, int, str]], length: int, scheme: Scheme) -> list[str]:
    """Return `length` chunk tags for the spans. Raises ValueError if they overlap or overrun.

    >>> encode([Span(0, 2, "NP"), Span(3, 4, "VP")], 4, Scheme("BILOU"))
    ['B-NP', 'L-NP', 'O', 'U-VP']
    """
    spell = str.lower if scheme.lowercase else str.upper
    prefixes = _PREFIXES[scheme.name].replace("I", "M" if scheme.middle else "I")
    first, inner, last, single = map(spell, prefixes)
    labels = [scheme.outside] * length
    previous_end, previous_kind = 0, None
    for start, end, kind in sorted(spans):
        if not previous_end <= start < end <= length:
            raise ValueError(
                f"span {(start, end, kind)} is empty, overlaps another or exceeds {length} tokens"
            )
        suffix = scheme.separator + kind if kind else ""
        if end - start == 1:
            labels[start] = single + suffix
        else:
            labels[start:end] = [inner + suffix] * (end - start)
            labels[start], labels[end - 1] = first + suffix, last + suffix
        if scheme.name == "IOB1" and start == previous_end and kind == previous_kind:
            labels[start] = spell("B") + suffix
        previous_end, previous_kind = end, kind
    return labels


def trim(text: str, span: CharacterSpan) -> CharacterSpan:
    """Move a span's ends inwards past whitespace. Raises ValueError if it is not in the text."""
    start, end, label = span
    if not 0 <= start <= len(text) >= end >= 0:
        raise ValueError(f"the span {span} lies outside its {len(text)} characters, counted from 0")
    if start > end:
        raise ValueError(f"the span {span} ends before it starts, so it holds no text")
    return end - len(text[start:end].lstrip()), start + len(text[start:end].rstrip()), label


def without_overlaps(spans: Iterable[CharacterSpan]) -> list[CharacterSpan]:
    """Return the spans in order, less each that overlaps a longer (or else an earlier) one."""
    kept: list[CharacterSpan] = []
    for span in sorted(spans, key=lambda span: (span[0] - span[1], span)):
        at = bisect_left(kept, span)
        if not any(a < span[1] and span[0] < b for a, b, _ in kept[max(at - 1, 0) : at + 1]):
            kept.insert(at, span)
    return kept


def detect_scheme(label_sequences: Iterable[Iterable[str | None]]) -> Scheme:
    """Name the scheme that most of the labels follow. None is an unknown label.

    Raises ValueError for a label that is no chunk tag.
    """
    letters: Counter[str] = Counter()  # prefixes and separators, as written
    openers: Counter[str] = Counter()  # prefixes where a chunk is certain to start
    for labels in label_sequences:
        before: tuple[str, str] | None = ("O", "")
        for label in labels:
            if label is None:
                before = None
                continue
            prefix, kind = split(label)
            letters[label[0]] += 1
            letters[label[1:2]] += 1
            if before is not None and (before[0] == "O" or before[1] != kind):
                openers[prefix] += 1
            before = prefix, kind

    def count(spellings: str) -> int:
        return sum(letters[letter] for letter in spellings)

    # With explicit ends, every chunk has one; a stray few do not make a scheme.
    if 2 * count("ESLUeslu") > openers["B"] + openers["I"]:
        name = "BILOU" if count("LUlu") > count("ESes") else "IOBES"
    else:
        name = "IOB1" if openers["I"] > openers["B"] else "IOB2"
    outside = "o" if count("o") > count("O") else "O"
    separator = "_" if count("_") > count("-") else "-"
    middle = name == "IOBES" and count("Mm") > count("Ii")
    return Scheme(name, count("bieslum") > count("BIESLUM"), outside, separator, middle)
