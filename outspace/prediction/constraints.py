"""From the user's `allowed` and tag dictionary to the engine's mask."""

from __future__ import annotations

import operator
from collections.abc import Iterable, Iterator, Mapping
from itertools import repeat, zip_longest
from typing import Any

import numpy as np
from numpy.typing import NDArray

from outspace.search.labels import PlainCoding

Position = int | tuple[int, int]  # in a sequence, or (row, column) in a grid
# The label or labels permitted at some positions of one input.
Allowed = Mapping[Any, Any] | None

_MISSING: Any = object()


def paired(
    inputs: Iterable[Any], allowed: Iterable[Allowed] | None
) -> Iterator[tuple[Any, Allowed]]:
    """Each input with its constraints, lazily."""
    if allowed is None:
        yield from zip(inputs, repeat(None))
        return
    if isinstance(allowed, Mapping | str):
        raise TypeError("allowed must be a list with a dict, or None, for each input")
    for count, (item, given) in enumerate(zip_longest(inputs, allowed, fillvalue=_MISSING)):
        if item is _MISSING:
            raise ValueError(f"there are more constraints than inputs, which number {count}")
        if given is _MISSING:
            raise ValueError(f"there are more inputs than constraints, which number {count}")
        yield item, given


def by_site(allowed: Allowed, on_grid: bool, rows: int, cols: int) -> dict[int, list[Any]]:
    """The labels permitted at each constrained site. None permits any."""
    if not isinstance(allowed, Mapping | None):
        raise TypeError(f"allowed must be a dict from positions to labels, not {allowed!r:.60}")
    wanted = {}
    for position, labels in (allowed or {}).items():
        site = _site(position, on_grid, rows, cols)
        if labels is not None:
            several = isinstance(labels, Iterable) and not isinstance(labels, str)
            wanted[site] = list(labels) if several else [labels]
            if not wanted[site]:
                raise ValueError(f"no label is allowed at position {position}")
    return wanted


def listed(dictionary: Mapping[str, Any] | None, tokens: Any) -> dict[int, Any]:
    """The labels that a tag dictionary permits at each site whose word it has."""
    if not dictionary:
        return {}
    words = map(word_of, tokens)
    return {site: dictionary[word] for site, word in enumerate(words) if word in dictionary}


def check_dictionary(dictionary: Mapping[str, Any] | None, coding: PlainCoding) -> None:
    classes = set(coding.classes)
    for word, labels in (dictionary or {}).items():
        for label in labels:
            if label not in classes:
                raise ValueError(
                    f"the tag dictionary gives {word!r} the label {label!r}, which the model lacks"
                )


def word_of(token: Any) -> str:
    """With a feature function, a token may be anything."""
    return str(token[0] if isinstance(token, tuple | list) else token)


def restrict(mask: NDArray[np.bool_], coding: PlainCoding, wanted: Mapping[int, Any]) -> None:
    """Narrow one input's [T, K] `mask`. Raises ValueError if no well-formed output is left."""
    for site in sorted(wanted):
        coding.restrict(mask, site, wanted[site])
    grammar = coding.grammar
    if grammar is None or not wanted:
        return
    following = grammar[0]
    for site, row in enumerate(mask):
        following = grammar[1:][following[:-1] & row].any(axis=0)
        if not following[-1 if site == len(mask) - 1 else slice(None)].any():
            near = (f"{at}: {wanted[at]}" for at in range(site - 1, site + 2) if at in wanted)
            raise ValueError(
                f"no well-formed chunks fit the constraints around position {site} "
                f"({{{', '.join(near)}}})"
            )


def _site(position: Any, on_grid: bool, rows: int, cols: int) -> int:
    try:
        row, col = map(operator.index, position if on_grid else (0, position))
    except (TypeError, ValueError):
        kind = "a (row, column) pair" if on_grid else "a whole number"
        raise TypeError(f"a position is {kind}, not {position!r}") from None
    if not (0 <= row < rows and 0 <= col < cols):
        size = f"{rows}×{cols} cells" if on_grid else f"length {cols}"
        raise ValueError(f"position {position} lies outside an input of {size}; count from 0")
    return row * cols + col
