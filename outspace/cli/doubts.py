"""Check whole labelled files for signs of a wrong column or a mistyped label.

A sign is not proof, so each error names a flag that overrules it.
"""

from __future__ import annotations

import unicodedata
from collections import Counter
from collections.abc import Sequence
from itertools import chain, islice
from operator import eq
from pathlib import Path
from typing import Any

from outspace.errors import FormatError
from outspace.formats.lines import quote
from outspace.formats.tables import checks
from outspace.formats.tables.cells import is_number
from outspace.formats.tables.columns import share_labels
from outspace.spans import is_chunk_tag

_ENOUGH_TOKENS = 20  # to judge a column by


def check_variety(sentences: list[Any], path: Path) -> None:
    labels = {token[-1] for sentence in sentences for token in sentence} - {None}
    is_sample = sum(map(len, sentences)) < _ENOUGH_TOKENS and labels != {"O"}
    if len(labels) == 1 and not is_sample:
        raise FormatError(
            f"every label is {quote(labels.pop())}, so there is nothing to learn; "
            "were the annotations exported, and is this the right column?",
            path,
        )


def check_features(sentences: list[Any], path: Path, columns: Sequence[int]) -> None:
    """Refuse to learn labels from a column that mostly repeats them, as gold does predictions."""
    tokens = islice(chain.from_iterable(sentences), checks.SAMPLE_ROWS)
    _, *features, labels = zip(*tokens, strict=True)
    for at, cells in zip(columns[1:], features, strict=False):
        n_same = sum(map(eq, cells, labels))
        if None not in labels and 2 * n_same > len(labels) and share_labels(cells, labels):
            word, every = columns[0], ",".join(map(str, columns))
            raise FormatError(
                f"columns {at} and {columns[-1]} hold the same kind of label, as gold and "
                f"predictions do; choose with --columns {word},{at} or {word},{columns[-1]}, or "
                f"learn one from the other with --columns {every}",
                path,
            )


def check_chunk_tags(
    sentences: list[Any],
    origins: Sequence[tuple[Path, int]],
    lines: Sequence[Sequence[int]],
    task: str | None,
    trained: bool = False,
) -> None:
    """Refuse the first label that is no chunk tag, where chunks are meant or seem to be."""
    counts = Counter(token[-1] for sentence in sentences for token in sentence)
    labels = counts.keys() - {None, "O", "o"}
    strays = {label for label in labels if not is_chunk_tag(label)}
    typed = {label for label in labels if checks.spell_chunks([label])}
    opens_chunks = any(label[0] in "BI" for label in typed)
    seems_chunked = 2 * len(typed) + opens_chunks > len(labels)
    if not strays or not (task == "chunk" if task else seems_chunked):
        return
    if typed or task != "chunk":
        ways = "correct it (the letter O is outside), or name it with --unknown"
        ways += "" if task or trained else ", or train a tagger with --task tag"
    else:
        ways = "pick other labels with --columns or --label"
    for sentence, (path, _), numbers in zip(sentences, origins, lines, strict=True):
        for (*_, label), line in zip(sentence, numbers, strict=True):
            if label in strays:
                reason = f"{quote(label)} is not a chunk tag such as B-NP, I-NP or O"
                raise FormatError(f"{reason} ({counts[label]:,} in all); {ways}", path, line)


def check_file(
    sentences: list[Any], lines: list[Sequence[int]], path: Path, columns: Sequence[int]
) -> None:
    """Check one file's labels. `columns` gives the file's column for each cell of a token."""
    tokens = list(chain.from_iterable(sentences))
    known = [token for token in tokens if token[-1] is not None]
    words, last_cells = ([token[at] for token in known[: checks.SAMPLE_ROWS]] for at in (0, -1))
    if isinstance(tokens[0][0], str) and checks.are_swapped(set(words), last_cells):
        reason = "the last column looks like words and the first like labels; say which is which"
        way = f"the word first, as in --columns {columns[-1]},{columns[0]}"
        raise FormatError(f"{reason}, {way}", path)
    if len(tokens[0]) > 2 and len(known) >= _ENOUGH_TOKENS:
        _check_last_column(known, path, columns)
    if doubt := _doubtful_label([token[-1] for token in tokens], is_alone=len(sentences[0]) == 1):
        at, reason = doubt
        line = list(chain.from_iterable(lines))[at]
        insist = f"--columns {','.join(map(str, columns))}"
        raise FormatError(f"{reason} If it is right, insist with {insist}", path, line)


def _doubtful_label(labels: list[Any], is_alone: bool) -> tuple[int, str] | None:
    """Find a label that occurs once, and looks like part of a title or like a slip of the pen."""
    counts = Counter(label for label in labels if label is not None)
    rare = [label for label, count in counts.items() if count == 1]
    usual = {_folded(label): label for label, count in counts.items() if count > 1}
    for label in rare:
        if (meant := usual.get(_folded(label))) and (len(label) > 1 or meant == "O"):
            reason = f"the label {label!a} occurs only once; should it be {meant!a}?"
            return labels.index(label), reason
    # Where few labels occur only once, it is unlikely to be chance that the very first does.
    if (first := labels[0]) in rare and counts.total() >= _ENOUGH_TOKENS * len(rare):
        others = counts.keys() - {first}
        cases = {(label.isupper(), label.islower()) for label in others}
        is_odd = (first.isupper(), first.islower()) not in cases or is_alone
        if (is_odd or len(first) > max(map(len, others)) + 1) and not is_chunk_tag(first):
            return 0, f"only the first line has the label {first!a}; is it a title or header?"
    return None


def _check_last_column(tokens: list[Any], path: Path, columns: Sequence[int]) -> None:
    before, labels = ({token[at] for token in tokens} for at in (-2, -1))
    if len(labels) == 1 < len(before) and not all(map(is_number, before)):
        sign = "has only one value"
    elif len(labels) > 0.9 * len(tokens) > 2 * len(before):
        sign = "is nearly all different values"
    elif checks.spell_chunks(before) and not checks.spell_chunks(labels):
        sign = "follows one of chunk tags"
    else:
        return
    every = ",".join(map(str, columns))
    raise FormatError(
        f"the last column {sign}, so it does not look like the label; leave it out with "
        f"--columns {every.rpartition(',')[0]}, or insist with --columns {every}",
        path,
    )


def _folded(label: str) -> str:
    return unicodedata.normalize("NFKC", label).casefold().removesuffix(".")
