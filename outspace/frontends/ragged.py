"""Predictions of unequal length, in a list that scikit-learn can still join and reorder."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray


class Ragged(list[Any]):
    """A list that NumPy takes as an array of objects, as `cross_val_predict` needs."""

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[np.object_]:
        return np.fromiter(self, object, len(self))


def listed(outputs: list[Any]) -> list[Any]:
    shapes = {getattr(output, "shape", None) or len(output) for output in outputs}
    return Ragged(outputs) if len(shapes) > 1 else outputs
