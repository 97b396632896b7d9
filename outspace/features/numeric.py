"""Hashing, quantile bins and checks, shared by the encoders of numeric features."""

from __future__ import annotations

import zlib
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from outspace.support.arrays import Arrays, stored

BINS = 10


def name_key(name: str) -> int:
    return zlib.crc32(name.encode("utf-8", "surrogatepass"))


def join_keys(keys: ArrayLike, numbers: ArrayLike) -> NDArray[np.uint32]:
    """Hash each key with a small number, broadcasting. The mixer is MurmurHash3's finalizer."""
    salt = (np.atleast_1d(numbers).astype(np.uint32) + np.uint32(1)) * np.uint32(0x9E3779B1)
    mixed = np.asarray(keys, dtype=np.uint32) + salt
    mixed ^= mixed >> 16
    mixed *= np.uint32(0x85EBCA6B)
    mixed ^= mixed >> 13
    mixed *= np.uint32(0xC2B2AE35)
    mixed ^= mixed >> 16
    return mixed


BIAS_NAME = "<bias>"
BIAS = name_key(BIAS_NAME)


def quantile_cuts(values: NDArray[Any], bins: int = BINS) -> NDArray[np.float64]:
    """[BINS - 1] rising cuts that split `values` into up to `bins` bins; spare cuts are inf.

    Every cut is one of the values, and the least of its bin. A value that fills several
    quantiles gets a bin to itself, so that rare values on either side of it stand out.
    """
    cuts = np.full(BINS - 1, np.inf)
    if len(values):
        ordered = np.sort(values)
        quantiles = ordered[np.arange(bins) * len(ordered) // bins]
        repeated = quantiles[1:][quantiles[1:] == quantiles[:-1]]
        after = np.searchsorted(ordered, repeated, side="right")
        found = np.union1d(quantiles, ordered[after[after < len(ordered)]])[1:]
        cuts[: len(found)] = found
    return cuts


def bin_of(values: NDArray[Any], cuts: NDArray[np.float64]) -> NDArray[np.uint8]:
    """The bin of each value. The last axis of `cuts` holds the cuts; the others broadcast."""
    bins = np.zeros(values.shape, dtype=np.uint8)
    for cut in np.ascontiguousarray(np.moveaxis(cuts, -1, 0)):
        bins += values >= cut
    return bins


def bin_name(name: str, cuts: NDArray[np.float64], index: int) -> str:
    bounds = [-np.inf, *cuts, np.inf]
    return f"{name} in [{bounds[index]:.6g}, {bounds[index + 1]:.6g})"


def finite_numbers(data: Any) -> NDArray[Any]:
    """Return `data` as an array, or raise unless it holds only finite real numbers."""
    try:
        array = np.asarray(data)
    except ValueError:
        raise ValueError("its rows differ in length") from None
    if array.dtype.kind not in "biuf":
        raise TypeError(f"features must be real numbers, not {array.dtype}")
    if not np.isfinite(array).all():
        raise ValueError("a feature is NaN or infinite")
    return array


def stored_cuts(arrays: Arrays, name: str, count: int | None) -> NDArray[np.float64]:
    cuts = stored(arrays, name, np.float64, count, BINS - 1)
    if (cuts[:, 1:] < cuts[:, :-1]).any():
        raise ValueError(f"the encoder's array {name!r} is out of order")
    return cuts
