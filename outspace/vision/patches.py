"""Cut an image into a grid of patches, and measure colour, texture and context in each.

Pixel row y of H belongs to grid row ``y * rows // H``, and likewise for columns.
"""

from __future__ import annotations

import operator
import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from outspace import limits
from outspace.errors import FormatError
from outspace.options import Path
from outspace.vision import images

Grid = tuple[int, int]
Plane = NDArray[np.floating[Any]]  # one number a pixel, or one a patch
Describer = Callable[[NDArray[Any], Grid], NDArray[np.float32]]  # from pixels to [rows, cols, D]

# The features whose contrast between neighbours hints at a boundary.
COLOUR = ("L", "a", "b")
TEXTURE = ("gradient1", "gradient4", "upright2", "coherence2", "fineness2", "pattern1.9")

_WORKING_SIDE = 320  # Images over twice this are shrunk, so that texture has one scale.
_XYZ_FROM_RGB = np.array(  # sRGB, relative to D65 white
    [[0.4339, 0.3762, 0.1899], [0.2126, 0.7152, 0.0722], [0.0178, 0.1095, 0.8727]], np.float32
)
_CROSS = ((-1, 0), (1, 0), (0, -1), (0, 1))
_RING = ((-1, -1), (-1, 0), (-1, 1), (0, 1), (1, 1), (1, 0), (1, -1), (0, -1))
# What a patch is told about its surroundings.
_SUMMARY = (
    "L", "a", "b", "gradient1", "direction1.0", "direction1.4", "coherence2", "pattern1.9",
    "chroma gradient",
)  # fmt: skip


@dataclass(frozen=True, eq=False)
class Patches:
    """An image as `describe` measured it. An encoder takes one in place of the image."""

    features: NDArray[np.float32]  # [rows, cols, D]
    describer: Describer | None = None  # that gave them


class Preprocessing(NamedTuple):
    """How an image is prepared for a backbone."""

    stride: int  # pixels from one of the backbone's outputs to the next
    mean: list[float]  # of each colour
    spread: list[float]


def measured(pixels: NDArray[Any], grid: Grid) -> NDArray[np.float32]:
    """Return each patch's colour and texture features, in the order of `feature_names`."""
    return np.stack(list(_measure(shrunk(pixels, grid), grid).values()), axis=2, dtype=np.float32)


def describe(
    image: ArrayLike | Path | Patches, grid: Grid, describer: Describer = measured
) -> Patches:
    """Measure every patch of an image, given as pixels or a path. Patches pass through."""
    grid = checked_grid(grid)
    if isinstance(image, Patches):
        if image.features.shape[:2] != grid:
            raise ValueError(f"described on a grid of {image.features.shape[:2]}, not {grid}")
        return image
    if isinstance(image, str | os.PathLike):
        pixels = images.read_image(image)
        try:
            return describe(pixels, grid, describer)
        except ValueError as error:
            raise FormatError(str(error), image) from None
    pixels = images.pixels_of(image)
    _check_fits(pixels.shape, grid)
    return Patches(describer(pixels, grid), describer)


@cache
def feature_names() -> tuple[str, ...]:
    """Return the names of the features that `measured` gives, in order."""
    return tuple(_measure(np.zeros((1, 1, 3), dtype=np.float32), (1, 1)))


def patch_labels(mask: ArrayLike, grid: Grid, void: int | None) -> NDArray[np.int64]:
    """Return the commonest label of each patch, void pixels aside; `void` if it has no others.

    Ties go to the lowest label.

    >>> patch_labels([[1, 9, 9, 9], [9, 9, 9, 9]], (1, 2), void=9).tolist()
    [[1, 9]]
    """
    grid, pixels = checked_grid(grid), np.asarray(mask)
    if pixels.ndim != 2 or pixels.dtype.kind not in "biu":
        raise ValueError(
            "a mask is a [height, width] array of integer class indices, "
            f"not {pixels.dtype} of shape {pixels.shape}"
        )
    _check_fits(pixels.shape, grid)
    labels = np.unique(pixels).tolist()
    if len(labels) > limits.MAX_LABELS:
        raise ValueError(f"the mask has {len(labels):,} labels; the limit is {limits.MAX_LABELS:,}")
    pool = _Pool(pixels.shape, grid)
    best = np.full(grid, void or 0, dtype=np.int64)
    most = np.zeros(grid, dtype=np.int64)
    for label in labels:
        if label != void:
            count = np.bincount(pool.patch[pixels == label], minlength=best.size).reshape(grid)
            best[count > most] = label
            most = np.maximum(most, count)
    return best


def expand(labels: ArrayLike, height: int, width: int) -> NDArray[Any]:
    """Give every pixel its patch's label: [rows, cols] to [height, width]."""
    cells = np.asarray(labels)
    rows, cols = cells.shape
    _check_fits((height, width), (rows, cols))
    return cells[np.ix_(_owners(height, rows), _owners(width, cols))]


def checked_grid(grid: Any) -> Grid:
    """Return `grid` as a pair of ints, or raise ValueError."""
    try:
        rows, cols = map(operator.index, grid)
    except (TypeError, ValueError):
        raise ValueError(f"grid must be (rows, columns), not {grid!r}") from None
    if rows < 1 or cols < 1 or rows * cols > limits.MAX_SITES:
        raise ValueError(f"a grid has from 1 to {limits.MAX_SITES:,} cells, not {rows} by {cols}")
    return rows, cols


def _measure(rgb: Plane, grid: Grid) -> dict[str, Plane]:
    lab = lab_planes(rgb)
    pool = _Pool(lab[0].shape, grid)
    planes = _colour(lab, pool) | _texture(lab, pool)
    return planes | _context(planes) | _position(grid)


def _check_fits(shape: tuple[int, ...], grid: Grid) -> None:
    if shape[0] < grid[0] or shape[1] < grid[1]:
        raise ValueError(
            f"{shape[0]} rows by {shape[1]} columns of pixels are too few for a grid of "
            f"{grid[0]} by {grid[1]} patches"
        )


def _owners(pixels: int, parts: int) -> NDArray[np.int64]:
    return np.arange(pixels, dtype=np.int64) * parts // pixels


def _box_means(plane: Plane, parts: int, axis: int) -> Plane:
    sizes = np.bincount(_owners(plane.shape[axis], parts))
    sums = np.add.reduceat(plane, np.cumsum(sizes) - sizes, axis=axis)
    means: Plane = (sums.swapaxes(axis, -1) / sizes.astype(np.float32)).swapaxes(axis, -1)
    return means


class _Pool:
    """Sums up pixels patch by patch."""

    def __init__(self, shape: tuple[int, ...], grid: Grid) -> None:
        self.grid = grid
        self.patch = _owners(shape[0], grid[0])[:, None] * grid[1] + _owners(shape[1], grid[1])

    def mean(self, plane: Plane) -> Plane:
        return _box_means(_box_means(plane, self.grid[1], 1), self.grid[0], 0)

    def spread(self, plane: Plane) -> Plane:
        return np.sqrt(np.maximum(self.mean(plane * plane) - self.mean(plane) ** 2, 0))

    def histogram(
        self, name: str, codes: NDArray[Any], n_codes: int, weights: Plane | None = None
    ) -> dict[str, Plane]:
        """Return each code's fraction of a patch's pixels, or of their weight."""
        counts = np.bincount(
            (self.patch * n_codes + codes).ravel(),
            None if weights is None else weights.ravel(),
            minlength=self.grid[0] * self.grid[1] * n_codes,
        ).reshape(*self.grid, n_codes)
        fractions = counts / (counts.sum(axis=2, keepdims=True) + 1e-3)
        return {f"{name}.{code}": fractions[:, :, code] for code in range(n_codes)}


def shrunk(pixels: NDArray[Any], grid: Grid, longest: int = _WORKING_SIDE) -> Plane:
    """Return the image as RGB, shrunk to a side of about `longest` if it had over twice that.

    The first axis shrinks strip by strip, since floats take four times the room.
    """
    rgb: Plane | None = None
    for axis, parts in enumerate(grid):
        shape = pixels.shape if rgb is None else rgb.shape
        # A multiple of `parts`, so that no pixel changes patch.
        side = parts * max(4, longest * shape[axis] // max(*shape[:2], 3) // parts)
        if shape[axis] <= 2 * side:
            continue
        if rgb is None:
            cuts = images.strips(shape[1 - axis], shape[axis])
            strips = (images.as_rgb(pixels[cut] if axis else pixels[:, cut]) for cut in cuts)
            rgb = np.concatenate([_box_means(strip, side, axis) for strip in strips], 1 - axis)
        else:
            rgb = _box_means(rgb, side, axis)
    return images.as_rgb(pixels) if rgb is None else rgb


def lab_planes(rgb: Plane) -> list[Plane]:
    """Convert sRGB to the three planes of CIELAB."""
    rgb = np.ascontiguousarray(rgb.transpose(2, 0, 1))
    linear = np.where(rgb > 0.04045, ((rgb + 0.055) / 1.055) ** 2.4, rgb / 12.92)
    xyz = np.einsum("ij,jhw->ihw", _XYZ_FROM_RGB, linear)
    x, y, z = np.where(xyz > 0.008856, np.cbrt(xyz), 7.787 * xyz + 16 / 116)
    return [116 * y - 16, 500 * (x - y), 200 * (y - z)]


def _colour(lab: list[Plane], pool: _Pool) -> dict[str, Plane]:
    lightness, a, b = lab
    chroma = np.sqrt(a * a + b * b)
    planes = {"chroma": pool.mean(chroma)}
    for name, plane in zip("Lab", lab, strict=True):
        planes[name] = pool.mean(plane)
        planes[f"{name} spread"] = pool.spread(plane)
    planes["hue"] = np.arctan2(planes["b"].round(2), planes["a"].round(2))
    planes["saturation"] = planes["chroma"] / (planes["L"] + 10)
    hues = np.where(chroma > 4, _sector(np.arctan2(b, a), 2 * np.pi, 8), 8)  # 8 is grey.
    planes |= pool.histogram("hue", hues, 9)
    return planes | pool.histogram("lightness", np.clip(lightness / 17, 0, 5).astype(np.intp), 6)


def _texture(lab: list[Plane], pool: _Pool) -> dict[str, Plane]:
    lightness, a, b = lab
    colour_slopes = (*_slopes(a, 2), *_slopes(b, 2))
    planes = {"chroma gradient": pool.mean(np.sqrt(sum(slope**2 for slope in colour_slopes)))}
    for step in (1, 2, 4):
        down, across = _slopes(lightness, step)
        energy = down * down + across * across
        gradient = np.sqrt(energy)
        mean = planes[f"gradient{step}"] = pool.mean(gradient)
        planes[f"unevenness{step}"] = pool.spread(gradient) / (mean + 0.1)
        # The structure tensor: how far the gradients share one direction, and which.
        total = pool.mean(energy) + 0.1
        upright = planes[f"upright{step}"] = pool.mean(across * across - down * down) / total
        planes[f"coherence{step}"] = np.hypot(upright, 2 * pool.mean(across * down) / total)
        if step > 1:
            planes[f"fineness{step}"] = planes[f"gradient{step // 2}"] / (mean + 0.1)
        if step < 4:
            directions = _sector(np.arctan2(down, across), np.pi, 8)
            planes |= pool.histogram(f"direction{step}", directions, 8, gradient)
            planes |= pool.histogram(f"pattern{step}", _patterns(lightness, step), 10)
        if step == 1:
            strengths = np.clip(np.log2(gradient + 0.5) / 1.3 + 0.5, 0, 4).astype(np.intp)
            planes |= pool.histogram("strength", strengths, 5)
            planes["fall"] = pool.mean(down)
        lightness = _blur(lightness, step)
    return planes


def _context(planes: dict[str, Plane]) -> dict[str, Plane]:
    context = {}
    for name in _SUMMARY:
        plane = planes[name]
        above, below, left, right = _around(plane, 1, _CROSS)
        seen = np.arange(1, len(plane) + 1)[:, None]
        views = {
            "above": above,
            "below": below,
            "beside": (left + right) / 2,
            "nearby": _blur(plane, 1),
            "in the region": _blur(_blur(plane, 1), 2),
            "in the row": plane.mean(axis=1, keepdims=True),
            "up to the top": np.cumsum(plane, axis=0) / seen,
            "down to the bottom": (np.cumsum(plane[::-1], axis=0) / seen)[::-1],
            "in the image": plane.mean(),
            "against the image": plane - plane.mean(),
        }
        for place, view in views.items():
            context[f"{name} {place}"] = np.broadcast_to(view, plane.shape)
    for name in ("L", "b", "gradient1"):
        plane = planes[name]
        context[f"{name} against the top"] = plane - plane[0].mean()
        context[f"{name} against the bottom"] = plane - plane[-1].mean()
        spread = plane.std(axis=1, keepdims=True)
        context[f"{name} spread in the row"] = np.broadcast_to(spread, plane.shape)
    return context


def _position(grid: Grid) -> dict[str, Plane]:
    row, col = np.indices(grid) + 0.5
    y, x = row / grid[0], np.abs(col / grid[1] - 0.5)
    return {"row": y, "off centre": x, "radius": np.hypot(y - 0.5, x)}


def _around(plane: Plane, step: int, offsets: Iterable[tuple[int, ...]]) -> list[Plane]:
    """Return `plane` shifted by `step` times each (down, across) offset; the border repeats."""
    padded = np.pad(plane, step, mode="edge")
    height, width = plane.shape
    return [padded[step * (1 + y) :, step * (1 + x) :][:height, :width] for y, x in offsets]


def _slopes(plane: Plane, step: int) -> tuple[Plane, Plane]:
    above, below, left, right = _around(plane, step, _CROSS)
    return below - above, right - left


def _blur(plane: Plane, step: int) -> Plane:
    views = _around(plane, step, product((-1, 0, 1), repeat=2))
    return sum(views[1:], views[0]) / 9


def _sector(angle: Plane, period: float, count: int) -> NDArray[np.intp]:
    sectors: NDArray[np.intp] = np.rint(angle * (count / period)).astype(np.intp)
    return sectors % count


def _patterns(plane: Plane, step: int) -> NDArray[np.uint8]:
    """Uniform local binary patterns: the length of the one brighter arc, or 9 if it is broken."""
    level = plane + 0.3  # Compression noise in a flat area is not a pattern.
    brighter = np.array([neighbour > level for neighbour in _around(plane, step, _RING)])
    changes = (brighter != np.roll(brighter, 1, axis=0)).sum(axis=0, dtype=np.uint8)
    return np.where(changes <= 2, brighter.sum(axis=0, dtype=np.uint8), np.uint8(9))
