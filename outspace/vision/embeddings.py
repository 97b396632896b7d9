"""Encode images by the vectors that a pretrained backbone gives their patches."""

from __future__ import annotations

import math
import os
import pathlib
import shlex
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from outspace.errors import ModelError, blaming, shown
from outspace.features import numeric
from outspace.features.encoder import Encoder, Sites
from outspace.features.numeric import join_keys, name_key
from outspace.support.arrays import Arrays, stored
from outspace.support.atomic import replacing
from outspace.support.paths import default_cache, folder_or_name
from outspace.vision import patches
from outspace.vision.patches import Grid, Patches, Preprocessing

if TYPE_CHECKING:
    from outspace.vision.backbone import Backbone

_NORM = 384  # the mean squared length of a cell's vector
_BIAS = 2.0
_LONGEST_STRIDE = 64
_EDGES = ("left", "above")
_UNIT, _CONTRAST = name_key("<unit>"), name_key("<contrast>")


@dataclass(frozen=True)
class BackboneDescriber:
    """Describes patches with the backbone that has this name and checksum. It downloads nothing."""

    name: str
    checksum: float
    preprocessing: Preprocessing | None  # None in files of format 2: as the backbone declares

    def __call__(self, pixels: NDArray[Any], grid: Grid) -> NDArray[np.float32]:
        found = self.find()
        return found.features(pixels, grid, self.preprocessing or found.declared)

    def find(self) -> Backbone:
        """Load the backbone from where it is named, or from where this machine last had it."""
        from outspace.vision.backbone import backbone  # Opening a model needs no PyTorch.

        places, note = [folder_or_name(self.name)], _note_for(self.checksum)
        if note.is_file():
            places.append(os.fsdecode(note.read_bytes()))
        errors = []
        for place in sorted(places, key=os.path.isdir, reverse=True):
            try:
                if (found := backbone(place)).has_checksum(self.checksum):
                    return found
                errors.append(f"{place} no longer has the weights that the model learned with")
            except ModelError as error:
                errors.append(str(error) if os.path.isdir(place) else "")  # noqa: PTH112
        raise ModelError(shown(errors[0] or _absent(self.name)))


def describer(name: str, trained: Encoder | None = None) -> BackboneDescriber:
    """Return the describer of a `trained` encoder, or else a new one, downloading its backbone."""
    if isinstance(trained, EmbeddingEncoder):
        return trained.describer
    from outspace.vision.backbone import backbone, download

    download(name := folder_or_name(name))
    return BackboneDescriber(name, backbone(name).checksum, backbone(name).measured)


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
    preprocessing: Preprocessing | None

    @classmethod
    def fit(cls, inputs: Sequence[Patches], name: str, grid: Grid) -> EmbeddingEncoder:
        cells = np.stack([each.features for each in inputs])
        mean, spread = cells.mean(axis=(0, 1, 2)), cells.std(axis=(0, 1, 2))
        scale = np.float32((_NORM / len(mean)) ** 0.5) / (spread + np.float32(1e-6))
        cosines = np.stack([_similarities((each - mean) * scale) for each in cells])
        cuts = numeric.quantile_cuts(cosines[np.isfinite(cosines)])[None]
        used = inputs[0].describer
        if not isinstance(used, BackboneDescriber):
            used = describer(name)
        return cls(used.name, used.checksum, grid, mean, scale, cuts, used.preprocessing)

    @classmethod
    def from_state(cls, meta: dict[str, Any], arrays: Arrays) -> EmbeddingEncoder:
        mean = stored(arrays, "mean", np.float32, None)
        scale = stored(arrays, "scale", np.float32, len(mean))
        numeric.finite_numbers([mean, scale])
        grid, cuts = patches.checked_grid(meta["grid"]), numeric.stored_cuts(arrays, "cuts", 1)
        how = _checked(Preprocessing(*meta["preprocessing"])) if "preprocessing" in meta else None
        return cls(str(meta["backbone"]), float(meta["checksum"]), grid, mean, scale, cuts, how)

    def state(self) -> tuple[dict[str, Any], Arrays]:
        """A folder's path stays out of the file. It is noted in this machine's cache instead."""
        if os.path.isdir(place := folder_or_name(self.name)):  # noqa: PTH112
            with suppress(OSError):
                _note_for(self.checksum).parent.mkdir(parents=True, exist_ok=True)
                with replacing(_note_for(self.checksum)) as file:
                    file.write(os.fsencode(place))
        meta = {"backbone": _bare(self.name), "checksum": self.checksum, "grid": list(self.grid)}
        meta |= {"preprocessing": list(self.preprocessing)} if self.preprocessing else {}
        return meta, {"mean": self.mean, "scale": self.scale, "cuts": self.cuts}

    @property
    def options(self) -> dict[str, Any]:
        return {"features": f"hf:{_bare(self.name)}"}

    @property
    def describer(self) -> BackboneDescriber:
        return BackboneDescriber(self.name, self.checksum, self.preprocessing)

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
        self.describer.find()  # for its errors, which are not the image's
        with blaming(f"image {index}"):
            features = patches.describe(item, self.grid, self.describer).features
            return numeric.finite_numbers((features - self.mean) * self.scale)


def _bare(name: str) -> str:
    """Return a folder's own name, or a name on the Hub as it is."""
    path = pathlib.Path(folder_or_name(name))
    return path.name if path.is_absolute() else name


def _note_for(checksum: float) -> pathlib.Path:
    return default_cache() / "backbones" / repr(checksum)


def _absent(name: str) -> str:
    return (
        f"cannot load the model's backbone, {name}, which is not on this machine. If it is on the "
        f"Hugging Face Hub and you trust it, fetch it: hf download -- {shlex.quote(name)}. If it "
        "is a folder, put it in the current one, or use outspace.load(path, features=folder)"
    )


def _checked(how: Preprocessing) -> Preprocessing:
    colours = numeric.finite_numbers([how.mean, how.spread])
    fits = type(how.stride) is int and 1 <= how.stride <= _LONGEST_STRIDE
    if not (fits and colours.shape == (2, 3) and colours[1].min() > 0):
        raise ValueError("the backbone's preprocessing is malformed")
    return how


def _similarities(vectors: NDArray[np.float32]) -> NDArray[np.float32]:
    """Return [rows, cols, 2] cosines with the cells to the left and above; -inf at the border."""
    units = vectors / (np.linalg.norm(vectors, axis=2, keepdims=True) + 1e-6)
    cosines = np.full((*units.shape[:2], len(_EDGES)), -np.inf, np.float32)
    cosines[:, 1:, 0] = (units[:, 1:] * units[:, :-1]).sum(axis=2)
    cosines[1:, :, 1] = (units[1:] * units[:-1]).sum(axis=2)
    return cosines
