"""The grid labeler, for images and for the user's own features."""

from __future__ import annotations

import os
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from outspace.errors import blaming
from outspace.frontends.estimator import Estimator
from outspace.options import Options
from outspace.prediction.constraints import Allowed
from outspace.prediction.tasks import GRID_LABELLING
from outspace.training.data import Labelled
from outspace.vision import embeddings, images, masks, patches

_VOID_MARKS = {255, 65_535, -100}  # of 8-bit masks, of 16-bit ones, and of PyTorch's losses


class GridLabeler(Estimator):
    """Labels each cell of a grid. Positions are (row, column), and outputs [rows, cols] arrays.

    With `grid`, inputs are images, cut into that many patches, and labels are masks of the same
    size: arrays or paths. Without it, inputs are [rows, cols, D] features and labels [rows, cols].
    `features="hf:facebook/dinov2-small"` describes the patches with a pretrained backbone.

    >>> x = np.array([[[0], [1]], [[1], [0]]])
    >>> GridLabeler().fit([x] * 4, [x[:, :, 0]] * 4).predict([x])[0].tolist()
    [[0, 1], [1, 0]]
    """

    _spec = GRID_LABELLING

    def predict_marginals(
        self, X: Iterable[Any], *, allowed: Iterable[Allowed] | None = None
    ) -> list[NDArray[np.float64]]:
        """For each input, [rows, cols, labels] probabilities, in the order of `classes_`."""
        ratings = self._predictor.rated(self._inputs(X), allowed)
        return [rated.classes.reshape(*rated.shape, -1) for rated in ratings]

    def predict_masks(
        self, X: Iterable[Any], *, allowed: Iterable[Allowed] | None = None
    ) -> list[NDArray[Any]]:
        """For each image, the label of every pixel. Borders follow its edges, not the patches."""
        if self._predictor.options.grid is None:
            raise ValueError("masks are for a model of images, which has a grid")
        items = list(self._inputs(X))
        pairs = zip(self.predict(items, allowed=allowed), items, strict=True)
        return [masks.refined(cells, item) for cells, item in pairs]

    @property
    def _reads_images(self) -> bool:
        options = Options(**self._params)
        return options.grid is not None and not callable(options.features)

    def _inputs(self, inputs: Iterable[Any]) -> Iterable[Any]:
        if not self._reads_images:
            return super()._inputs(inputs)
        # Each row of a colour image would pass for a narrow grey one.
        if isinstance(inputs, np.ndarray) and inputs.ndim == 3 and inputs.shape[2] <= 4:
            raise TypeError("expected a list of images, not one image")
        return map(_as_saved, super()._inputs(inputs))

    def _describer(self, options: Options) -> patches.Describer:
        """A trained model keeps its own backbone, so that a model file starts no download."""
        if not options.backbone:
            return patches.measured
        trained = self._trained
        if trained is None or trained.options.backbone != options.backbone:
            return embeddings.describer(options.backbone)
        return embeddings.describer(options.backbone, trained.encoder)

    def _pair_up(self, inputs: list[Any], outputs: list[Any]) -> Labelled:
        from outspace.support.progress import Progress

        options, data = Options(**self._params), Labelled(inputs, [], [], [])
        describer = self._describer(options)
        pairs = zip(inputs, outputs, strict=True)
        values = set(self.labels if self._trained else ())
        progress = Progress(pairs, "images", len(inputs), leave=False, disable=None, delay=1)
        for index, (item, mask) in enumerate(progress):
            files = "".join(f", {os.fspath(each)}" for each in (item, mask) if _is_path(each))
            with blaming(f"{'image' if options.grid else 'grid'} {index}{files}"):
                encodable, labels, whole = _cells(item, mask, options, describer)
            if whole.dtype.kind in "iu":
                values.update(np.unique(whole).tolist())
            data.outputs.append(labels)
            data.encodable.append(encodable)
            data.gold.append([None if x == options.void else x for x in labels.ravel().tolist()])
        if options.void is None:
            _check_no_void(values)
        return data


def _check_no_void(values: set[Any]) -> None:
    """Refuse a usual mark of unlabelled pixels that lies far from two or more other classes."""
    numbers = {value for value in values if isinstance(value, int)}
    for mark in sorted(numbers & _VOID_MARKS):
        others = np.array(sorted(numbers - {mark}))
        # Grey levels such as 0, 128 and 255 are evenly spaced, and all are classes.
        if len(others) > 1 and abs(others - mark).min() > 2 * np.diff(others).max():
            raise ValueError(
                f"the masks have the value {mark}, far from the classes {others[0]} to "
                f"{others[-1]}. If it marks unlabelled pixels, set void={mark} (--void {mark}); "
                "if it is a class, set void to a value that no mask has, such as -1"
            )


def _cells(
    item: Any, mask: Any, options: Options, describer: patches.Describer
) -> tuple[Any, NDArray[Any], NDArray[Any]]:
    """Return an input ready for its encoder, the label of each cell, and the whole mask."""
    grid, has_function = options.grid, callable(options.features)
    if grid is None:
        labels = _mask(mask)
        if _is_path(item) and not has_function:
            raise TypeError("to label image files, give a grid of patches, such as grid=(10, 10)")
        if labels.ndim != 2 or not (has_function or labels.shape == np.shape(item)[:2]):
            raise ValueError(f"its shape is {np.shape(item)}, but its labels' is {labels.shape}")
        return item, labels, labels
    if isinstance(item, patches.Patches) and np.shape(mask) == grid:
        return patches.describe(item, grid), np.asarray(mask), np.asarray(mask)
    pixels, whole = _image_and_mask(item, mask, grid)
    labels = whole if whole.shape == grid else patches.patch_labels(whole, grid, options.void)
    return item if has_function else patches.describe(pixels, grid, describer), labels, whole


def _image_and_mask(item: Any, mask: Any, grid: patches.Grid) -> tuple[NDArray[Any], NDArray[Any]]:
    if _is_path(item) and _is_path(mask):
        return images.read_pair(item, mask)
    pixels, labels = images.pixels_of(item), _mask(mask)
    # The labels may be the patches' own, as `predict` gives them.
    if labels.shape not in (pixels.shape[:2], grid):
        raise ValueError(
            f"the mask's shape is {labels.shape}, "
            f"neither the image's {pixels.shape[:2]} nor the grid's {grid}"
        )
    return pixels, labels


def _as_saved(image: Any) -> Any:
    """As an array, a Pillow image loses its palette and its orientation. A path is read later."""
    return images.read_image(image) if images.is_source(image) and not _is_path(image) else image


def _mask(mask: Any) -> NDArray[Any]:
    return images.read_mask(mask) if images.is_source(mask) else np.asarray(mask)


def _is_path(item: Any) -> bool:
    return isinstance(item, str | os.PathLike)
