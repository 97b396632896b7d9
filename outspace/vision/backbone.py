"""Run a pretrained vision model, to get a feature vector for each patch of an image."""

from __future__ import annotations

import inspect
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from outspace.errors import ModelError
from outspace.support.pretrained import best_device, pretrained, torch, transformers
from outspace.vision.patches import Grid, shrunk

_FEWEST_TOKENS, _MOST_TOKENS = 20, 40  # along a side
_USUAL_TOKEN = 16  # pixels along a side, for a convolutional model
_IMAGENET = {"image_mean": (0.485, 0.456, 0.406), "image_std": (0.229, 0.224, 0.225)}


class Backbone:
    """A Hugging Face image encoder. Raises ModelError unless `name` takes pixels."""

    def __init__(self, name: str) -> None:
        self._model = model = pretrained("AutoModel", name).float().to(best_device()).eval()
        takes = inspect.signature(model.forward).parameters
        if model.main_input_name != "pixel_values":
            raise ModelError(f"{name} is no model of images; try hf:facebook/dinov2-small")
        self._any_size = {key: True for key in ("interpolate_pos_encoding",) if key in takes}
        self._token = getattr(model.config, "patch_size", _USUAL_TOKEN)
        try:
            settings, _ = transformers.ImageProcessingMixin.get_image_processor_dict(name)
        except OSError:  # A folder may hold the weights alone.
            settings = {}
        self._mean, self._spread = (np.float32(settings.get(*each)) for each in _IMAGENET.items())
        # Tells it from other weights under the same name.
        self.checksum = sum(
            each.detach().cpu().double().abs().sum().item() for each in model.parameters()
        )

    def features(self, pixels: NDArray[Any], grid: Grid) -> NDArray[np.float32]:
        """Return the [rows, cols, D] vectors of the grid's patches."""
        functional = torch.nn.functional
        rows, cols = np.clip(grid, _FEWEST_TOKENS, _MOST_TOKENS).tolist()
        rgb = (shrunk(pixels, grid) - self._mean) / self._spread
        with torch.inference_mode():
            image = torch.as_tensor(rgb, device=self._model.device).permute(2, 0, 1)[None]
            size = rows * self._token, cols * self._token
            image = functional.interpolate(image, size, mode="bicubic", antialias=True)
            states = self._model(pixel_values=image, **self._any_size).last_hidden_state
            if states.ndim == 3:  # A transformer's tokens for the whole image come first.
                states = states[:, -rows * cols :].mT.unflatten(2, (rows, cols))
            cells = functional.adaptive_avg_pool2d(states.cpu(), grid)
        return np.ascontiguousarray(cells[0].permute(1, 2, 0))


backbone = lru_cache(maxsize=2)(Backbone)
