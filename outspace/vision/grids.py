"""Encode grids of feature vectors: the user's own, or those of an image's patches.

A cell fires the quantile bin of each feature, and random conjunctions of thresholds, which
let a linear model see interactions. Where cells take only a few distinct vectors, it fires
the identity of its own and of its eight neighbours' instead of the conjunctions.
"""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from outspace.errors import blaming
from outspace.features import numeric
from outspace.features.encoder import Encoder, Sites
from outspace.features.numeric import BINS, join_keys, name_key
from outspace.support.arrays import Arrays, stored
from outspace.vision import patches
from outspace.vision.patches import Grid

_CONJUNCTIONS = 110
_THRESHOLDS = 6  # in a conjunction
_MAX_CATEGORIES = 64
_CELLS_PER_CATEGORY = 4  # With fewer, the vectors may be few just because the data is small.
_NEIGHBOURS = {
    "here": (0, 0), "left": (0, -1), "above": (-1, 0), "right": (0, 1), "below": (1, 0),
    "above left": (-1, -1), "above right": (-1, 1), "below left": (1, -1), "below right": (1, 1),
}  # fmt: skip
_EDGES = ("left", "above")
_PATCH_CONTRASTS = ("colour contrast", "texture contrast", "height")
_VECTOR_CONTRASTS = ("mean contrast", "greatest contrast")
_BIN, _CONJUNCTION, _IDENTITY, _CONTRAST, _ENDS = (
    name_key(f"<{kind}>") for kind in ("bin", "conjunction", "identity", "contrast", "ends")
)


@dataclass(frozen=True, eq=False)
class GridEncoder(Encoder):
    """Encoder for images, or for [rows, cols, D] arrays if `grid` is None. Build one with `fit`.

    An image is pixels, a path, or the result of `patches.describe`. Measuring is the slow
    step, so describe each training image once and give the result to `fit` and `encode`.
    """

    format_name = "grids"

    grid: Grid | None
    categorical: bool
    cuts: NDArray[np.float64]  # [D, BINS - 1]
    columns: NDArray[np.int32]  # [C, _THRESHOLDS] the features that each conjunction tests
    thresholds: NDArray[np.float64]  # [C, _THRESHOLDS]
    contrast_cuts: NDArray[np.float64]  # [contrasts, BINS - 1]

    @classmethod
    def fit(cls, inputs: Sequence[Any], grid: Grid | None = None, seed: int = 0) -> GridEncoder:
        """Learn the bins and draw the conjunctions. Errors name the input, counted from 0."""
        grid = None if grid is None else patches.checked_grid(grid)
        arrays = _cell_arrays(inputs, grid, depth=None)
        if not arrays:
            raise ValueError("there are no training grids")
        cells = np.concatenate([array.reshape(-1, array.shape[2]) for array in arrays])
        cuts = np.array([numeric.quantile_cuts(column) for column in cells.T])
        categorical = grid is None and _few_distinct(cells)
        columns, thresholds = _draw_conjunctions(cuts, 0 if categorical else _CONJUNCTIONS, seed)
        samples = []
        for array in arrays:
            contrasts = _contrasts(array, numeric.bin_of(array, cuts), grid)
            inside = (contrasts[:, 1:, 0], contrasts[1:, :, 1])
            samples += [part.reshape(-1, contrasts.shape[3]) for part in inside]
        contrast_cuts = np.array([numeric.quantile_cuts(c) for c in np.concatenate(samples).T])
        return cls(grid, categorical, cuts, columns, thresholds, contrast_cuts)

    @classmethod
    def from_state(cls, meta: dict[str, Any], arrays: Arrays) -> GridEncoder:
        """Rebuild what `state` described. Raises ValueError if anything is amiss."""
        if not isinstance(meta, dict) or meta.keys() != {"grid", "categorical"}:
            raise ValueError("the encoder's settings are malformed")
        grid = None if meta["grid"] is None else patches.checked_grid(meta["grid"])
        categorical = meta["categorical"]
        if not isinstance(categorical, bool) or (categorical and grid):
            raise ValueError("the encoder's settings are malformed")
        cuts = numeric.stored_cuts(arrays, "cuts", len(patches.feature_names()) if grid else None)
        columns = stored(arrays, "columns", np.int32, None, _THRESHOLDS)
        if not len(cuts) or len(columns) > _CONJUNCTIONS:
            raise ValueError("the encoder has an impossible number of features")
        if ((columns < 0) | (columns >= len(cuts))).any():
            raise ValueError("the encoder's conjunctions test features that do not exist")
        thresholds = stored(arrays, "thresholds", np.float64, *columns.shape)
        contrast_cuts = numeric.stored_cuts(arrays, "contrast_cuts", len(_contrast_names(grid)))
        return cls(grid, categorical, cuts, columns, thresholds, contrast_cuts)

    def state(self) -> tuple[dict[str, Any], Arrays]:
        grid = None if self.grid is None else list(self.grid)
        return {"grid": grid, "categorical": self.categorical}, {
            "cuts": self.cuts,
            "columns": self.columns,
            "thresholds": self.thresholds,
            "contrast_cuts": self.contrast_cuts,
        }

    def encode(self, inputs: Sequence[Any], first: int = 0) -> Sites:
        arrays = _cell_arrays(inputs, self.grid, len(self.cuts), first)
        shapes = np.array([array.shape[:2] for array in arrays], dtype=np.int32).reshape(-1, 2)
        n_sites = int(shapes.prod(axis=1).sum())
        n_keys = 1 + len(self.cuts) + len(self.columns) + self.categorical * len(_NEIGHBOURS)
        n_edge_keys = len(self.contrast_cuts) + self.categorical
        keys = np.empty((n_sites, n_keys), dtype=np.uint32)
        edges = np.empty((n_sites, len(_EDGES), n_edge_keys), dtype=np.uint32)
        end = 0
        for array in arrays:
            start, end = end, end + array.shape[0] * array.shape[1]
            site_keys, edge_keys = self._keys(array)
            keys[start:end] = site_keys.reshape(-1, n_keys)
            edges[start:end] = edge_keys.reshape(-1, *edges.shape[1:])
        starts = np.arange(n_sites + 1, dtype=np.int64) * n_keys
        return Sites(shapes, starts, keys.ravel(), None, edges)

    def names(self, item: Any) -> tuple[list[str], list[str]]:
        (array,) = _cell_arrays([item], self.grid, len(self.cuts))
        features = (
            patches.feature_names() if self.grid else [f"x[{i}]" for i in range(len(self.cuts))]
        )
        bins = numeric.bin_of(array, self.cuts)
        contrasts = numeric.bin_of(_contrasts(array, bins, self.grid), self.contrast_cuts)
        kinds = _contrast_names(self.grid)
        sites, edges = [], []
        for row, col in np.ndindex(*array.shape[:2]):
            sites.append(numeric.BIAS_NAME)
            sites += map(numeric.bin_name, features, self.cuts, bins[row, col])
            for columns, thresholds in zip(self.columns, self.thresholds, strict=True):
                tests = (
                    f"{features[i]} {'>=' if array[row, col, i] >= cut else '<'} {cut:.6g}"
                    for i, cut in zip(columns, thresholds, strict=True)
                )
                sites.append(" & ".join(tests))
            seen = _neighbour_names(array, row, col) if self.categorical else {}
            sites += seen.values()
            for edge, binned in zip(_EDGES, contrasts[row, col], strict=True):
                described = map(numeric.bin_name, kinds, self.contrast_cuts, binned)
                edges += [f"{edge}: {text}" for text in described]
                if self.categorical:
                    edges.append(f"{seen['here']} & {seen[edge]}")
        return sites, edges

    def _keys(self, array: NDArray[Any]) -> tuple[NDArray[np.uint32], NDArray[np.uint32]]:
        """Return the keys of the sites, [rows, cols, F], and of the edges, [rows, cols, 2, F]."""
        bins = numeric.bin_of(array, self.cuts)
        outcomes = np.zeros((*array.shape[:2], len(self.columns)), dtype=np.uint8)
        for columns, thresholds in zip(self.columns.T, self.thresholds.T, strict=True):
            outcomes = 2 * outcomes + (array[:, :, columns] >= thresholds)
        bias = np.full((*array.shape[:2], 1), numeric.BIAS, dtype=np.uint32)
        sites = [bias, _slot_keys(_BIN, bins), _slot_keys(_CONJUNCTION, outcomes)]
        contrasts = numeric.bin_of(_contrasts(array, bins, self.grid), self.contrast_cuts)
        edges = [_slot_keys(_CONTRAST, contrasts)]
        if self.categorical:
            around = _identities_around(array)
            sites.append(_slot_keys(_IDENTITY, around))
            here = join_keys(_ENDS, around[:, :, :1])
            edges.append(join_keys(here, around[:, :, 1:3])[..., None])
        sides = np.arange(len(_EDGES))[:, None]
        return np.concatenate(sites, axis=2), join_keys(np.concatenate(edges, axis=3), sides)


def _cell_arrays(
    inputs: Sequence[Any], grid: Grid | None, depth: int | None, first: int = 0
) -> list[NDArray[Any]]:
    """Return each input as [rows, cols, depth]; with `depth` None, the first input sets it."""
    arrays = []
    for index, item in enumerate(inputs, first):
        with blaming(f"{'image' if grid else 'grid'} {index}"):
            array = patches.describe(item, grid).features if grid else _own_features(item)
            depth = depth or array.shape[2]
            if array.shape[2] != depth:
                raise ValueError(f"expected {depth} features a cell, not {array.shape[2]}")
        arrays.append(array)
    return arrays


def _own_features(item: Any) -> NDArray[Any]:
    if isinstance(item, str | os.PathLike):
        raise TypeError("to label image files, give a grid of patches, such as grid=(10, 10)")
    array = numeric.finite_numbers(item)
    if array.ndim != 3 or array.size == 0:
        raise ValueError(f"expected a non-empty [rows, cols, features] array, not {array.shape}")
    patches.checked_grid(array.shape[:2])
    return array


def _slot_keys(kind: int, codes: NDArray[Any]) -> NDArray[np.uint32]:
    """Hash each code with its place on the last axis."""
    return join_keys(join_keys(kind, np.arange(codes.shape[-1])), codes)


def _draw_conjunctions(
    cuts: NDArray[np.float64], most: int, seed: int
) -> tuple[NDArray[np.int32], NDArray[np.float64]]:
    n_cuts = np.isfinite(cuts).sum(axis=1)
    varying = np.flatnonzero(n_cuts)
    count = min(most, BINS * max(0, len(varying) - 1))  # One feature has nothing to interact with.
    rng = np.random.default_rng(seed)
    columns = varying[rng.integers(max(1, len(varying)), size=(count, _THRESHOLDS))]
    # Cuts near the median split the cells most evenly.
    picks = (rng.beta(2, 2, columns.shape) * n_cuts[columns]).astype(np.intp)
    return columns.astype(np.int32), cuts[columns, picks]


def _contrast_names(grid: Grid | None) -> tuple[str, ...]:
    return _PATCH_CONTRASTS if grid else _VECTOR_CONTRASTS


def _contrasts(array: NDArray[Any], bins: NDArray[np.uint8], grid: Grid | None) -> NDArray[Any]:
    """Return [rows, cols, 2, contrasts] across each cell's left and upper edges."""
    if grid is None:
        gaps = _gaps(bins.astype(np.int8))
        return np.stack([gaps.mean(axis=3), gaps.max(axis=3)], axis=3)
    column = patches.feature_names().index
    colour = _gaps(array[:, :, [column(name) for name in patches.COLOUR]]).sum(axis=3)
    texture = _gaps(bins[:, :, [column(name) for name in patches.TEXTURE]].astype(np.int8))
    height = np.broadcast_to(array[:, :, [column("row")]], colour.shape)
    return np.stack([colour, texture.mean(axis=3), height], axis=3)


def _gaps(array: NDArray[Any]) -> NDArray[Any]:
    """Return [rows, cols, 2, D] distances to the cells to the left and above; 0 at the border."""
    gaps = np.zeros((*array.shape[:2], len(_EDGES), array.shape[2]), dtype=array.dtype)
    gaps[:, 1:, 0] = np.abs(np.diff(array, axis=1))
    gaps[1:, :, 1] = np.abs(np.diff(array, axis=0))
    return gaps


def _few_distinct(cells: NDArray[Any]) -> bool:
    most = min(_MAX_CATEGORIES, len(cells) // _CELLS_PER_CATEGORY)
    return len(np.unique(_identities(cells))) <= most


def _identities(array: NDArray[Any]) -> NDArray[np.uint32]:
    """Hash each vector on the last axis, in the same way whichever numeric type holds it."""
    hashes = np.full(array.shape[:-1], _IDENTITY, dtype=np.uint32)
    for feature in np.moveaxis(array, -1, 0):
        bits = (feature.astype(np.float64) + 0.0).view(np.uint64)  # Adding 0 turns -0 into 0.
        hashes = join_keys(join_keys(hashes, bits >> np.uint64(32)), bits)
    return hashes


def _identities_around(array: NDArray[Any]) -> NDArray[np.uint32]:
    """Return the [rows, cols, 9] hashes of each cell's _NEIGHBOURS; 0 outside the grid."""
    rows, cols = array.shape[:2]
    padded = np.pad(_identities(array), 1)
    views = [padded[1 + y :, 1 + x :][:rows, :cols] for y, x in _NEIGHBOURS.values()]
    return np.stack(views, axis=2)


def _neighbour_names(array: NDArray[Any], row: int, col: int) -> dict[str, str]:
    names = {}
    for place, (y, x) in _NEIGHBOURS.items():
        inside = 0 <= row + y < array.shape[0] and 0 <= col + x < array.shape[1]
        names[place] = f"{place}={array[row + y, col + x].tolist() if inside else 'outside'}"
    return names
