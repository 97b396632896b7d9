"""Misreadings that no single line gives away, but the opening of a labelled file does."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from typing import Any

from outspace.errors import FormatError
from outspace.formats.lines import quote
from outspace.formats.record import Record
from outspace.spans import is_chunk_tag

TOKENS = 1_000  # in an opening
_LEAST_AFTER_TITLE = 5
_LEAST_TO_COUNT = 40
_PLAIN_WORD = re.compile("[a-z]{3}")


def checked(records: Iterable[Record], check: Callable[[list[Record]], None]) -> Iterator[Record]:
    """Pass on the records that have words, and `check` the opening once it is complete."""
    opening, n_tokens = [], 0
    for record in records:
        if record.words:
            if n_tokens < TOKENS:
                opening.append(record)
                if (n_tokens := n_tokens + len(record.words)) >= TOKENS:
                    check(opening)
            yield record
    if 0 < n_tokens < TOKENS:
        check(opening)


def spell_chunks(labels: Collection[Any]) -> bool:
    """Whether these are chunk tags. Bare letters such as B, I and S could be anything."""
    return all(map(is_chunk_tag, labels)) and any(len(label) > 1 for label in labels)


def is_unlike(first: str, rest: Sequence[str]) -> bool:
    """A title or header can have a token's shape, but then its label is of another make."""
    others = set(rest)
    if len(rest) < _LEAST_AFTER_TITLE or is_chunk_tag(first) or not any(map(str.isalnum, first)):
        return False
    among_chunks = spell_chunks(others) and len(first) > 3  # Shorter, it may mark an unknown.
    among_capitals = len(others) > 2 and all(label == label.upper() for label in others)
    return among_chunks or (among_capitals and bool(_PLAIN_WORD.search(first)))


def refuse_title(labels: Sequence[str], line: int) -> None:
    if is_unlike(labels[0], labels[1:]):
        reason = f"{quote(labels[0])} is unlike the labels that follow"
        raise FormatError(f"{reason}; remove any title or header line", line=line)


def are_swapped(inputs: Collection[str], labels: Sequence[str]) -> bool:
    """Whether the labels are as varied as words, and the distinct `inputs` as few as labels."""
    n_distinct = len(set(labels))
    is_varied = len(labels) >= _LEAST_TO_COUNT and n_distinct > len(labels) / 4
    # Letters are few, and may well have many labels.
    return is_varied and n_distinct > 1.5 * len(inputs) and any(len(x) > 1 for x in inputs)
