"""Recognise what a column holds from its cells: counts, offsets, ids, words or chunk tags."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import groupby, pairwise

from outspace.formats.tables.cells import as_integer
from outspace.formats.tables.checks import spell_chunks
from outspace.spans import is_chunk_tag

Column = Sequence[str]

_PHRASE_TYPES = {"NP", "VP", "PP", "NC", "VC"}


def are_chunk_tags(column: Column) -> bool:
    """Whether a column holds chunk tags, and not the letters of a word such as "bio"."""
    return len(column) > 2 and all(map(is_chunk_tag, column)) and not all(map(str.islower, column))


def are_varied_words(column: Column) -> bool:
    distinct = set(column)
    is_varied = len(distinct) > max(min(len(column) / 2, 100), 2)
    return is_varied and 2 * sum(map(str.isalpha, distinct)) > len(distinct)


def are_ranges(column: Column) -> bool:
    return all(re.fullmatch("[0-9]+[-:][0-9]+", cell) for cell in column)


def are_offsets(starts: Column, ends: Column) -> bool:
    spans = list(zip(_integers(starts), _integers(ends), strict=False))
    n_following = sum(before[1] <= after[0] for before, after in pairwise(spans))
    return 2 < len(starts) == sum(start < end for start, end in spans) <= 2 * n_following


def counts_up(column: Column) -> bool:
    """Whether numbers rise by one or restart at 0 or 1, but for a few deleted or spoilt rows."""
    steps = list(pairwise(_integers(column)))
    n_up = sum(after == before + 1 for before, after in steps)
    n_restarts = sum(after <= min(before, 1) for before, after in steps)
    rises = n_up > sum(after == before for before, after in steps)
    return rises and len(steps) + 1 >= 0.9 * len(column) and n_up + n_restarts > 0.8 * len(steps)


def _integers(column: Column) -> list[int]:
    return [number for number in map(as_integer, column) if number is not None]


def are_unique_ids(column: Column) -> bool:
    """Whether each value has a digit, and fills one run of several rows, or one of many rows."""
    runs = [name for name, _ in groupby(column)]
    are_names = all(re.search("[0-9]", name) for name in runs)
    is_long_enough = 1 < len(runs) <= len(column) / 2 or len(runs) == len(column) > 8
    return are_names and is_long_enough and len(runs) == len(set(runs))


def is_nested(inner: Column, outer: Column) -> bool:
    """Whether `inner` tags some of the words of `outer`'s entities, and mostly in another way."""
    if not (spell_chunks(set(outer)) and all(map(is_chunk_tag, set(inner)))):
        return False
    if any(tag[2:] in _PHRASE_TYPES for tag in set(outer)):  # Entities do lie within phrases.
        return False
    pairs = [pair for pair in zip(inner, outer, strict=True) if pair[0] != "O"]
    n_outside, n_same = sum(b == "O" for _, b in pairs), sum(a == b for a, b in pairs)
    is_sparser = len(pairs) < len(outer) - outer.count("O")
    return is_sparser and n_outside <= 0.1 * len(pairs) and n_same <= 0.5 * len(pairs)


def share_labels(column: Column, labels: Column) -> bool:
    """Whether a column draws on the same labels, as predictions or a second opinion do."""
    own, others = set(filter(None, column)), set(filter(None, labels))
    if spell_chunks(own) and all(map(is_chunk_tag, others)):
        types, other_types = ({tag[2:] for tag in each} - {""} for each in (own, others))
        return bool(types & other_types) or not (other_types or types & _PHRASE_TYPES)
    own = {cell for cell in own if cell != "O" and any(map(str.isalpha, cell))}
    return 0 < len(own) <= 2 * len(own & others)
