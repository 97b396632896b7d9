"""Fetch and check the named arrays of a model file."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

Arrays = Mapping[str, NDArray[Any]]


def stored(arrays: Arrays, name: str, dtype: type, *shape: int | None) -> NDArray[Any]:
    """Fetch an array of a model file, checking its type and shape; None allows any length."""
    array = arrays.get(name)
    if (
        not isinstance(array, np.ndarray)
        or array.dtype != dtype
        or array.ndim != len(shape)
        or any(want not in (None, got) for want, got in zip(shape, array.shape, strict=True))
        or (array.dtype.kind == "f" and np.isnan(array).any())
    ):
        raise ValueError(f"the array {name!r} is missing or malformed")
    return array
