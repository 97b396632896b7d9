"""Keep long numbers, such as those of accounts and phones, out of what a model stores.

A feature is stored as a hash, which does not hide a number: all of them can be tried in seconds.
So templates read the digits of such a token as zeros, and named features that hold one are left
out of training.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from outspace._core.scoring import LONG_NUMBER, has_long_number
from outspace.features.numeric import name_key

# In a feature's name, other digits may be offsets and sizes, so these must stand together.
_NUMBER = re.compile(rf"\d(?:[-./, ]?\d){{{LONG_NUMBER - 1},}}")


def columns_to_fold(sentences: Sequence[Any], n_columns: int) -> tuple[int, ...]:
    """Return the word's column, and each other one that does not hold the bits of clusters."""

    def holds_bits(column: int) -> bool:
        cells = {token[column] for token in chain.from_iterable(sentences)}
        numbers = [cell for cell in cells if isinstance(cell, str) and has_long_number(cell)]
        return bool(numbers) and not "".join(numbers).strip("01")

    return (0, *(column for column in range(1, n_columns) if not holds_bits(column)))


def private_names(inputs: Iterable[Iterable[str]], words: Collection[str]) -> set[str]:
    """Find the feature names with a long number that is in `words`, or is in only one input.

    A number that many inputs share, and that is no word, is a code which the user means to teach.
    """
    n_inputs = Counter(chain.from_iterable(map(set, inputs)))
    in_words = {_digits(word) for word in words if has_long_number(word)}
    in_words |= {_digits(number) for word in words for number in _NUMBER.findall(word)}

    def is_private(name: str) -> bool:
        if n_inputs[name] == 1 and _NUMBER.search(name):
            return True
        return any(_digits(part) in in_words for part in _parts(name)) if in_words else False

    return set(filter(is_private, filter(has_long_number, n_inputs)))


def listed_words(uses: Iterable[tuple[str, int]], fewest: int = 2) -> NDArray[np.uint32]:
    """Return the sorted keys of the words that a model may admit to knowing."""
    words = (word for word, count in uses if count >= fewest and not has_long_number(word))
    return np.unique(np.fromiter(map(name_key, words), np.uint32))


def _parts(name: str) -> list[str]:
    """Return the numbers in a name, and the words, whose digits may lie between letters."""
    return _NUMBER.findall(name) + re.split(r"[\s:=|+]", name)


def _digits(text: str) -> str:
    return "".join(filter(str.isdecimal, text))
