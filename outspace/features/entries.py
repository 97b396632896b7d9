"""Flattens the forms in which users give a sequence's features into one: sparse entries."""

from __future__ import annotations

import math
import numbers
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from outspace import limits
from outspace.features.numeric import finite_numbers, join_keys, name_key

_COLUMN = name_key("<column>")
_NUMBER = (float, int, numbers.Real, np.bool_)  # The concrete types first: they test faster.
_COLLECTION = (list, tuple, set, frozenset, np.ndarray)


class Entries(NamedTuple):
    """The non-zero features of a sequence, site by site."""

    counts: NDArray[np.int64]  # [T] entries a site
    keys: NDArray[np.uint32]
    values: NDArray[np.float64]
    width: int | None  # of a matrix; None if features have names
    sources: list[str] | NDArray[np.integer[Any]]  # each entry's name, or its column

    def name(self, entry: int) -> str:
        return str(self.sources[entry]) if self.width is None else f"x[{self.sources[entry]}]"


def flatten(sequence: Any) -> Entries:
    """Read a list of dicts or of string lists, a data frame, or a dense or sparse [T, D] matrix."""
    if hasattr(sequence, "tocsr"):
        return _from_sparse(sequence)
    if hasattr(sequence, "items") and not isinstance(sequence, Iterable):
        sequence = sequence.items()  # CRFsuite's ItemSequence
    if isinstance(sequence, str | bytes | Mapping | set) or not isinstance(sequence, Iterable):
        raise TypeError(f"expected a list of sites or a matrix, not {type(sequence).__name__}")
    if hasattr(sequence, "columns"):
        sequence = _records(sequence)
    elif hasattr(sequence, "__array__") and np.asarray(sequence).dtype.kind not in "OSU":
        return _from_dense(sequence)
    sites = list(sequence)
    _check_length(len(sites))
    first = sites[0] if sites else None
    if isinstance(first, list | tuple | np.ndarray) and any(isinstance(x, _NUMBER) for x in first):
        return _from_dense(sites)
    return _from_named(sites)


def _records(frame: Any) -> list[dict[str, Any]]:
    """A data frame's columns go by name, so that their order cannot matter."""
    names = list(map(str, frame.columns))
    if len(set(names)) < len(names):
        raise ValueError(f"two columns are named {max(names, key=names.count)!r}")
    return [dict(zip(names, row, strict=True)) for row in np.asarray(frame, dtype=object)]


def _check_length(length: int) -> None:
    if length > limits.MAX_SITES:
        raise ValueError(f"it has {length:,} sites; the limit is {limits.MAX_SITES:,}")


def _check_matrix(shape: tuple[int, ...]) -> None:
    if len(shape) != 2:
        raise ValueError(f"expected a [sites, features] matrix, not one of shape {shape}")
    _check_length(shape[0])


def _from_dense(data: Any) -> Entries:
    matrix = finite_numbers(data)
    if matrix.shape == (0,):
        return _from_named([])
    _check_matrix(matrix.shape)
    rows, columns = np.nonzero(matrix)
    counts = np.bincount(rows, minlength=len(matrix))
    values = matrix[rows, columns].astype(np.float64)
    return Entries(counts, join_keys(_COLUMN, columns), values, matrix.shape[1], columns)


def _from_sparse(data: Any) -> Entries:
    _check_matrix(data.shape)
    matrix = data.tocsr(copy=True)
    matrix.sum_duplicates()
    matrix.eliminate_zeros()
    counts = np.diff(matrix.indptr).astype(np.int64)
    values = finite_numbers(matrix.data).astype(np.float64)
    keys = join_keys(_COLUMN, matrix.indices)
    return Entries(counts, keys, values, int(matrix.shape[1]), matrix.indices)


def _from_named(sites: list[Any]) -> Entries:
    names: list[str] = []
    values: list[float] = []
    ends = [0]
    for position, site in enumerate(sites):
        if not isinstance(site, (Mapping, *_COLLECTION)):
            raise TypeError(
                f"site {position} is {type(site).__name__}, not a dict or list of features; "
                "pass a list of sequences, each a list of sites"
            )
        try:
            _collect("", site, names, values)
        except RecursionError:
            raise ValueError(f"the features of site {position} are nested too deeply") from None
        ends.append(len(names))
    keys = np.fromiter(map(name_key, names), np.uint32, len(names))
    return Entries(np.diff(ends), keys, np.array(values, np.float64), None, names)


def _collect(prefix: str, features: Any, names: list[str], values: list[float]) -> None:
    """Append a dict or a collection of strings, named as sklearn-crfsuite names them."""
    if not isinstance(features, Mapping):
        strings = [s if type(s) is str else _text(s, "a list of features holds") for s in features]
        if isinstance(features, set | frozenset):
            strings.sort()  # A set's order changes from run to run.
        names += [prefix + string for string in strings] if prefix else strings
        values += [1.0] * len(strings)
        return
    for key, value in features.items():
        name = prefix + (key if type(key) is str else _text(key, "features are named by"))
        if isinstance(value, str | bytes):
            names.append(f"{name}:{value if type(value) is str else _text(value)}")
            values.append(1.0)
        elif isinstance(value, _NUMBER):
            if value:
                names.append(name)
                values.append(_finite(name, value))
        elif isinstance(value, np.ndarray) and value.dtype.kind in "biuf":
            if not np.isfinite(value).all():
                raise ValueError(f"feature {name!r} is NaN or infinite")
            present = np.flatnonzero(value)
            names += map(_element_names(name, value.size).__getitem__, present.tolist())
            values += value.ravel()[present].tolist()
        elif isinstance(value, (Mapping, *_COLLECTION)):
            _collect(f"{name}:", value, names, values)
        else:
            raise TypeError(
                f"feature {name!r} is {type(value).__name__}, not a string, number, list or dict"
            )


def _text(string: Any, holder: str = "") -> str:
    """CRFsuite takes bytes and their text for the same feature."""
    if not isinstance(string, str | bytes):
        raise TypeError(f"{holder} strings, not {type(string).__name__} such as {string!r:.40}")
    return string.decode(errors="surrogateescape") if isinstance(string, bytes) else string


@lru_cache(maxsize=64)
def _element_names(name: str, size: int) -> list[str]:
    return [f"{name}[{at}]" for at in range(size)]


def _finite(name: str, value: Any) -> float:
    try:
        number = float(value)
    except OverflowError:
        number = math.inf
    if not math.isfinite(number):
        raise ValueError(f"feature {name!r} is NaN or infinite")
    return number
