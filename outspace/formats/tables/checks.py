"""Tests on a file's first labels that reveal a title read as a token, or swapped columns."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from typing import Any

from outspace.errors import FormatError
from outspace.formats.lines import quote
from outspace.spans import is_chunk_tag

SAMPLE_ROWS = 1_000  # that settle how a file is read


def spell_chunks(labels: Collection[Any]) -> bool:
    """Whether these are chunk tags. Bare letters such as B, I and S could be anything."""
    return all(map(is_chunk_tag, labels)) and any(len(label) > 1 for label in labels)


def is_unlike(first: str, rest: Sequence[str]) -> bool:
    """Whether `first` is a plain word, though five or more labels follow that are all tags."""
    others = set(rest)
    if len(rest) < 5 or is_chunk_tag(first) or not any(map(str.isalnum, first)):
        return False
    among_chunks = spell_chunks(others) and len(first) > 3  # Shorter, it may mark an unknown.
    among_capitals = len(others) > 2 and all(label == label.upper() for label in others)
    return among_chunks or (among_capitals and bool(re.search("[a-z]{3}", first)))


def refuse_title(labels: Sequence[str], line: int) -> None:
    if is_unlike(labels[0], labels[1:]):
        reason = f"{quote(labels[0])} is unlike the labels that follow"
        raise FormatError(f"{reason}; remove any title or header line", line=line)


def are_swapped(inputs: Collection[str], labels: Sequence[str]) -> bool:
    """Whether 40 or more labels are as varied as words, and the distinct `inputs` are fewer."""
    is_varied = len(labels) >= 40 and len(set(labels)) > max(len(labels) / 4, 1.5 * len(inputs))
    return is_varied and any(len(x) > 1 for x in inputs)  # Letters may well have many labels.
