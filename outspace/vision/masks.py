"""Upsample the labels of patches to pixels, with borders that follow the image's edges.

Each pixel's label spreads along rows and columns, and fades with distance and at changes of colour,
as in Gastal and Oliveira's "Domain Transform" (2011). A pixel takes the label that is strongest.
"""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from outspace.vision import images, patches

_WORKING_SIDE = 640
_REACH = 2.0  # patches
_COLOUR_REACH = 80.0  # in CIELAB units
_PASSES = 2
_LABELS_AT_ONCE = 8


def refined(cells: NDArray[Any], image: Any) -> NDArray[Any]:
    """Return [H, W] labels, given [rows, cols] labels and the image, as pixels or a path."""
    pixels = images.pixels_of(image)
    grid = patches.checked_grid(cells.shape)
    lab = np.stack(patches.lab_planes(patches.shrunk(pixels, grid, _WORKING_SIDE)), axis=2)
    height, width, _ = lab.shape
    distances = [_distances(lab, grid[0]), _distances(lab.swapaxes(0, 1), grid[1])]
    blocks, labels = patches.expand(cells, height, width), np.unique(cells)
    best, strength = blocks.copy(), np.zeros((height, width), np.float32)
    for first in range(0, len(labels), _LABELS_AT_ONCE):
        some = labels[first : first + _LABELS_AT_ONCE]
        votes = _spread((blocks[:, :, None] == some).astype(np.float32), distances)
        strongest = votes.max(axis=2)
        best = np.where(strongest > strength, some[votes.argmax(axis=2)], best)
        strength = np.maximum(strength, strongest)
    return patches.expand(best, *pixels.shape[:2])


def _distances(lab: NDArray[Any], n_patches: int) -> NDArray[Any]:
    """Return the distance in space and colour from each row of pixels to the next."""
    colour = np.linalg.norm(np.diff(lab, axis=0), axis=2, keepdims=True)
    distances: NDArray[Any] = n_patches / (_REACH * len(lab)) + colour / _COLOUR_REACH
    return distances


def _spread(votes: NDArray[np.float32], distances: list[NDArray[Any]]) -> NDArray[np.float32]:
    for number in range(_PASSES):  # Each reaches half as far, to smooth the streaks of the last.
        for apart in distances:
            kept = np.exp(-(2.0 ** (number + 1)) * apart)
            down, up = votes.copy(), votes.copy()
            for row in range(1, len(votes)):
                down[row] += kept[row - 1] * down[row - 1]
                up[-1 - row] += kept[-row] * up[-row]
            votes = down + up - votes
            votes = np.ascontiguousarray(votes.swapaxes(0, 1))
    return votes
