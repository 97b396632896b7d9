"""Signs, in a whole labelled file, that it does not hold what the user thinks it does.

None is proof, so each gives only a warning, or an error that --columns overrules.
"""

from __future__ import annotations

import unicodedata
from collections import Counter
from pathlib import Path
from typing import Any

from outspace.cli.base import warn
from outspace.errors import FormatError
from outspace.formats import opening

_ENOUGH_TOKENS = 20  # to judge a column by


def check_file(tokens: list[Any], path: Path) -> None:
    known = [token for token in tokens if token[-1] is not None]
    labels = Counter(token[-1] for token in known)
    if isinstance(tokens[0][0], str):
        _check_order(known[: opening.TOKENS], path)
    if len(tokens[0]) > 2 and len(known) >= _ENOUGH_TOKENS:
        _check_last_column(known, labels, path)
    rare = [label for label, count in labels.items() if count == 1]
    # Where few labels occur only once, it is unlikely to be chance that the very first does.
    if tokens[0][-1] in rare and len(known) >= _ENOUGH_TOKENS * len(rare):
        warn(f"{path}: only the first line has the label {rare[0]!a}; is it a title or header?")
    usual = {_folded(label): label for label, count in labels.items() if count > 1}
    for label in rare:
        if meant := usual.get(_folded(label)):
            warn(f"{path}: the label {label!a} occurs only once; should it be {meant!a}?")


def _check_order(tokens: list[Any], path: Path) -> None:
    if opening.are_swapped({token[0] for token in tokens}, [token[-1] for token in tokens]):
        raise FormatError(
            "the last column looks like words and the first like labels; say which is which, "
            f"the word first, as in --columns {len(tokens[0]) - 1},0",
            path,
        )


def _check_last_column(tokens: list[Any], labels: Counter[str], path: Path) -> None:
    before = {token[-2] for token in tokens}
    if len(labels) == 1 < len(before):
        sign = "has only one value"
    elif len(labels) > 0.9 * len(tokens) > 2 * len(before):
        sign = "is nearly all different values"
    elif opening.spell_chunks(before) and not opening.spell_chunks(labels):
        sign = "follows one of chunk tags"
    else:
        return
    every = ",".join(map(str, range(len(tokens[0]))))
    raise FormatError(
        f"the last column {sign}, so it does not look like the label; leave it out with "
        f"--columns {every.rpartition(',')[0]}, or insist with --columns {every}",
        path,
    )


def _folded(label: str) -> str:
    return unicodedata.normalize("NFKC", label).casefold().removesuffix(".")
