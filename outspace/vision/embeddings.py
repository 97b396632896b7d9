"""Encode images by the vectors that a pretrained backbone gives their patches."""

from __future__ import annotations

import math
import pathlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from outspace.errors import ModelError, blaming
from outspace.features import numeric
from outspace.features.encoder import Encoder, Sites
from outspace.features.numeric import join_keys, name_key
from outspace.support.arrays import Arrays, stored
from outspace.vision import patches
from outspace.vision.patches import Grid, Patches

_NORM = 384  # the mean squared length of a cell's vector
_BIAS = 2.0
_EDGES = ("left", "above")
_UNIT, _CONTRAST = name_key("<unit>"), name_key("<contrast>")


def describer(name: str) -> patches.Describer:
    from outspace.vision.backbone import backbone  # Opening a model needs no PyTorch.

    return backbone(name).features


@dataclass(frozen=True, eq=False)
class EmbeddingEncoder(Encoder):
    """Encodes a cell by its standardised vector, and an edge by its cells' cosine similarity."""

    format_name = "embeddings"

    name: str  # of the backbone, which the model file does not hold
    checksum: float
    grid: Grid
    mean: NDArray[np.float32]  # [D]
    scale: NDArray[np.float32]  # [D]
    cuts: NDArray[np.float64]  # [1, BINS - 1] of the similarities

    @classmethod
    def fit(cls, inputs: Sequence[Patches], name: str, grid: Grid) -> EmbeddingEncoder:
        from outspace.vision.backbone import backbone

        cells = np.stack([each.features for each in inputs])
        mean, spread = cells.mean(axis=(0, 1, 2)), cells.std(axis=(0, 1, 2))
        scale = np.float32((_NORM / len(mean)) ** 0.5) / (spread + np.float32(1e-6))
        cosines = np.stack([_similarities((each - mean) * scale) for each in cells])
        cuts = numeric.quantile_cuts(cosines[np.isfinite(cosines)])[None]
        folder = pathlib.Path(name)
        lasting = str(folder.resolve()) if folder.is_dir() else name
        return cls(lasting, backbone(name).checksum, grid, mean, scale, cuts)

    @classmethod
    def from_state(cls, meta: dict[str, Any], arrays: Arrays) -> EmbeddingEncoder:
        mean = stored(arrays, "mean", np.float32, None)
        scale = stored(arrays, "scale", np.float32, len(mean))
        numeric.finite_numbers([mean, scale])
        grid, cuts = patches.checked_grid(meta["grid"]), numeric.stored_cuts(arrays, "cuts", 1)
        return cls(str(meta["backbone"]), float(meta["checksum"]), grid, mean, scale, cuts)

    def state(self) -> tuple[dict[str, Any], Arrays]:
        meta = {"backbone": self.name, "checksum": self.checksum, "grid": list(self.grid)}
        return meta, {"mean": self.mean, "scale": self.scale, "cuts": self.cuts}

    @property
    def options(self) -> dict[str, Any]:
        return {"features": f"hf:{self.name}"}

    def encode(self, inputs: Sequence[Any], first: int = 0) -> Sites:
        n_cells, depth = math.prod(self.grid), len(self.mean)
        values = np.full((len(inputs), n_cells, 1 + depth), _BIAS, np.float32)
        edges = np.empty((len(inputs), n_cells, len(_EDGES), 1), np.uint32)
        for at, item in enumerate(inputs):
            vectors = self._vectors(item, first + at)
            values[at, :, 1:] = vectors.reshape(n_cells, depth)
            bins = numeric.bin_of(_similarities(vectors), self.cuts).reshape(n_cells, len(_EDGES))
            edges[at, :, :, 0] = join_keys(join_keys(_CONTRAST, np.arange(len(_EDGES))), bins)
        keys = np.append(np.uint32(numeric.BIAS), join_keys(_UNIT, np.arange(depth)))
        n_sites = len(inputs) * n_cells
        return Sites(
            np.tile(np.array(self.grid, np.int32), (len(inputs), 1)),
            np.arange(n_sites + 1, dtype=np.int64) * len(keys),
            np.tile(keys, n_sites),
            values.ravel(),
            edges.reshape(n_sites, len(_EDGES), 1),
        )

    def names(self, item: Any) -> tuple[list[str], list[str]]:
        cosines = _similarities(self._vectors(item, 0))
        bins = numeric.bin_of(cosines, self.cuts).reshape(-1, len(_EDGES))
        units = [numeric.BIAS_NAME, *(f"unit {unit}" for unit in range(len(self.mean)))]
        edges = [
            f"{edge}: {numeric.bin_name('likeness', self.cuts[0], index)}"
            for cell in bins
            for edge, index in zip(_EDGES, cell, strict=True)
        ]
        return units * len(bins), edges

    def _vectors(self, item: Any, index: int) -> NDArray[np.float32]:
        from outspace.vision.backbone import backbone

        if not math.isclose(backbone(self.name).checksum, self.checksum, rel_tol=1e-7):
            raise ModelError(f"{self.name} no longer has the weights that the model learned with")
        with blaming(f"image {index}"):
            features = patches.describe(item, self.grid, describer(self.name)).features
            return numeric.finite_numbers((features - self.mean) * self.scale)


def _similarities(vectors: NDArray[np.float32]) -> NDArray[np.float32]:
    """Return [rows, cols, 2] cosines with the cells to the left and above; -inf at the border."""
    units = vectors / (np.linalg.norm(vectors, axis=2, keepdims=True) + 1e-6)
    cosines = np.full((*units.shape[:2], len(_EDGES)), -np.inf, np.float32)
    cosines[:, 1:, 0] = (units[:, 1:] * units[:, :-1]).sum(axis=2)
    cosines[1:, :, 1] = (units[1:] * units[:-1]).sum(axis=2)
    return cosines
