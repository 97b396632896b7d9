"""The grid labeler, for images and for the user's own features."""

from __future__ import annotations

import os
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from outspace import images
from outspace.config import Options
from outspace.errors import FormatError
from outspace.estimator import Estimator, listed
from outspace.features import patches
from outspace.features.grids import GridEncoder
from outspace.features.numeric import blaming
from outspace.features.sites import Encoder
from outspace.frontend import Labelled
from outspace.predictor import Allowed


class GridLabeler(Estimator):
    """Labels each cell of a grid. Positions are (row, column), and outputs [rows, cols] arrays.

    With `grid`, inputs are images, cut into that many patches, and labels are masks of the same
    size: arrays or paths. Without it, inputs are [rows, cols, D] features and labels [rows, cols].

    >>> x = np.array([[[0], [1]], [[1], [0]]])
    >>> GridLabeler().fit([x] * 4, [x[:, :, 0]] * 4).predict([x])[0].tolist()
    [[0, 1], [1, 0]]
    """

    _kind = _shape = "grid"
    _foreign_options = (
        "gazetteers", "clusters", "tag_dictionary", "candidates", "levels", "tolerance",
    )  # fmt: skip

    def predict_marginals(
        self, X: Iterable[Any], *, allowed: Iterable[Allowed] | None = None
    ) -> list[NDArray[np.float64]]:
        """For each input, [rows, cols, labels] probabilities, in the order of `classes_`."""
        ratings = self._predictor.rated(listed(X), None if allowed is None else list(allowed))
        return [rated.classes.reshape(*rated.shape, -1) for rated in ratings]

    def _pair_up(self, inputs: list[Any], outputs: list[Any]) -> Labelled:
        from tqdm import tqdm

        options, data = Options(**self._params), Labelled(inputs, [], [], [])
        pairs = zip(inputs, outputs, strict=True)
        progress = tqdm(pairs, "images", len(inputs), leave=False, disable=None, delay=1)
        for index, (item, mask) in enumerate(progress):
            with blaming(f"{'image' if options.grid else 'grid'} {index}"):
                encodable, labels = _cells(item, mask, options)
            data.outputs.append(labels)
            data.encodable.append(encodable)
            data.gold.append([None if x == options.void else x for x in labels.ravel().tolist()])
        return data

    def _fit_vectors(self, inputs: list[Any], options: Options) -> Encoder:
        grid = None if callable(options.features) else options.grid
        return GridEncoder.fit(inputs, grid, options.seed)


def _cells(item: Any, mask: Any, options: Options) -> tuple[Any, NDArray[Any]]:
    """An input ready for its encoder, and the label of each of its cells."""
    labels = images.read_mask(mask) if _is_path(mask) else np.asarray(mask)
    grid, measures = options.grid, not callable(options.features)
    if grid is None:
        if _is_path(item) and measures:
            raise TypeError("to label image files, give a grid of patches, such as grid=(10, 10)")
        if labels.ndim != 2 or (measures and labels.shape != np.shape(item)[:2]):
            raise ValueError(f"its shape is {np.shape(item)}, but its labels' is {labels.shape}")
        return item, labels
    pixels = images.read_image(item) if _is_path(item) else np.asarray(item)
    # An array may hold the patches' own labels, as `predict` gives them.
    if labels.shape != pixels.shape[:2] and (_is_path(mask) or labels.shape != grid):
        image = os.fspath(item) if _is_path(item) else "the image"
        reason = f"the mask is {_size(labels)} pixels, but {image} is {_size(pixels)}"
        raise FormatError(reason, mask) if _is_path(mask) else ValueError(reason)
    with blaming(os.fspath(item) if _is_path(item) else "its pixels"):
        described = patches.describe(pixels, grid) if measures else item
    if labels.shape != grid:
        labels = patches.patch_labels(labels, grid, options.void)
    return described, labels


def _is_path(item: Any) -> bool:
    return isinstance(item, str | os.PathLike)


def _size(array: NDArray[Any]) -> str:
    return "×".join(map(str, array.shape[1::-1]))
