"""Run a pretrained vision model, to get a feature vector for each patch of an image."""

from __future__ import annotations

import inspect
import math
import os
from functools import cache, cached_property, lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from outspace.errors import ModelError
from outspace.support.pretrained import missing_weights, pretrained_model, torch, transformers
from outspace.vision.patches import Grid, Preprocessing, shrunk

_FEWEST_TOKENS, _MOST_TOKENS = 20, 40  # along a side
_USUAL_PATCH, _USUAL_SIDE = 16, 224  # in pixels, where a model declares none
_IMAGENET = {"image_mean": (0.485, 0.456, 0.406), "image_std": (0.229, 0.224, 0.225)}


class Backbone:
    """A Hugging Face image encoder. Raises ModelError unless `name` takes pixels."""

    def __init__(self, name: str, local_only: bool = True) -> None:
        model, missing = pretrained_model("AutoModel", name, local_files_only=local_only)
        if model.main_input_name != "pixel_values":
            raise ModelError(f"{name} is no model of images; try hf:facebook/dinov2-small")
        self._model, takes = model, inspect.signature(model.forward).parameters
        self._any_size = {key: True for key in ("interpolate_pos_encoding",) if key in takes}
        try:
            settings, _ = transformers.ImageProcessingMixin.get_image_processor_dict(
                name, local_files_only=local_only
            )
        except OSError:  # A folder may hold the weights alone.
            settings = {}
        patch = int(np.min(getattr(model.config, "patch_size", _USUAL_PATCH)))
        mean, spread = (np.resize(settings.get(*each), 3).tolist() for each in _IMAGENET.items())
        self.declared = Preprocessing(patch, mean, spread)

        weights = {key: each.detach() for key, each in model.named_parameters()}
        sums = {key: each.cpu().double().abs().sum().item() for key, each in weights.items()}
        self.checksum = sum(total for key, total in sums.items() if key not in missing)
        random = [weights[key] for key in missing if key in weights]
        self._random_sum = sum(sums.get(key, 0) for key in missing)
        self._random_norm = math.hypot(*(each.norm().item() for each in random))
        # A classifier's file has no pooler. That is harmless, unless the features depend on it.
        for each in random:
            each.fill_(math.nan)
        if random and self._trial()[1].isnan().any():
            raise missing_weights(name, missing)

    def has_checksum(self, checksum: float) -> bool:
        """Return whether a model that recorded `checksum` was trained on these weights."""
        # Files of format 2 counted the random weights too, whose sum varies by about their norm.
        with_random = abs(self.checksum + self._random_sum - checksum) < 6 * self._random_norm
        return with_random or math.isclose(self.checksum, checksum, rel_tol=1e-7)

    @cached_property
    def measured(self) -> Preprocessing:
        """The declared settings with the true stride, as pooling makes that exceed a patch."""
        side, states = self._trial()
        n_tokens = states.shape[-1] if states.ndim == 4 else math.isqrt(states.shape[1])
        return self.declared._replace(stride=round(side / n_tokens))

    def features(self, pixels: NDArray[Any], grid: Grid, how: Preprocessing) -> NDArray[np.float32]:
        """Return the [rows, cols, D] vectors of the grid's patches."""
        functional = torch.nn.functional
        rows, cols = np.clip(grid, _FEWEST_TOKENS, _MOST_TOKENS).tolist()
        mean, spread = np.array([how.mean, how.spread], np.float32)
        rgb = (shrunk(pixels, grid) - mean) / spread
        image = torch.as_tensor(rgb, device=self._model.device).permute(2, 0, 1)[None]
        size = rows * how.stride, cols * how.stride
        states = self._states(functional.interpolate(image, size, mode="bicubic", antialias=True))
        if states.ndim == 3:  # A transformer's tokens for the whole image come first.
            states = states[:, -rows * cols :].mT.unflatten(2, (rows, cols))
        cells = functional.adaptive_avg_pool2d(states, grid)
        return np.ascontiguousarray(cells[0].permute(1, 2, 0))

    def _trial(self) -> tuple[int, Any]:
        """Return the side of a blank image that suits the model, and the model's output for it."""
        usual = np.min(getattr(self._model.config, "image_size", _USUAL_SIDE))
        side = max(int(usual), 16 * self.declared.stride)
        return side, self._states(torch.zeros(1, 3, side, side, device=self._model.device))

    def _states(self, image: Any) -> Any:
        with torch.inference_mode():
            return self._model(pixel_values=image, **self._any_size).last_hidden_state.cpu()


@lru_cache(maxsize=2)
def backbone(name: str) -> Backbone:
    """Load a backbone from this machine: from a folder, or from Hugging Face's cache."""
    return Backbone(name)


@cache
def download(name: str) -> None:
    """Fetch a backbone that the user has named, unless it is a folder."""
    if not os.path.isdir(name):  # noqa: PTH112
        Backbone(name, local_only=False)
