"""Read and write photographs and label masks, with Pillow, which is imported on first use."""

from __future__ import annotations

import colorsys
import io
import os
import sys
import warnings
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, TypeGuard

import numpy as np
from numpy.typing import ArrayLike, NDArray

from outspace import limits
from outspace.errors import FormatError
from outspace.options import Path
from outspace.support.extras import require
from outspace.support.paths import expanded

if TYPE_CHECKING:
    from PIL.Image import Image

_PALETTE_SIZE = 256
_MAX_INDEX = 65_535  # PNG's deepest channel
_PNG_DEPTH_BYTE, _TIFF_DEPTH_TAG = 24, 258
_STRIP_PIXELS = 1 << 20
_LEGEND_LINE = 20  # pixels
_FIRST_COLOURS = (
    "4aa3ff", "1b7837", "8e44ad", "a6e22e", "00e0d0", "e6261f", "8c510a", "ff9f1a",
    "ff7ac8", "fff200", "20208c", "9a9a9a",
)  # fmt: skip


def is_source(item: object) -> TypeGuard[Path | Image]:
    """Whether `read_image` and `read_mask` take this: a path, or an image of Pillow's."""
    pillow = sys.modules.get("PIL.Image")
    return isinstance(item, str | os.PathLike) or bool(pillow and isinstance(item, pillow.Image))


def read_image(source: Path | Image) -> NDArray[Any]:
    """Read a photograph, upright, as [H, W] grey, [H, W, 3] RGB or [H, W, 4] RGBA.

    Pixels are uint8, or uint16 or float32 where the file's are. Raises FormatError unless
    the file is an image within the size limit.
    """
    image, path = _upright(source)
    mode = image.mode if image.mode in ("L", "F") or image.mode.startswith("I") else "RGB"
    if not mode.startswith("I") and (
        image.mode in ("LA", "PA", "RGBA") or "transparency" in image.info
    ):
        mode = "RGBA"

    def pixels_in(rows: slice) -> NDArray[Any]:
        strip = image.crop((0, rows.start, image.width, rows.stop))
        if mode.startswith("I"):
            return _as_uint16(np.asarray(strip), path)
        return np.asarray(strip.convert(mode))

    sample = pixels_in(slice(0, 1))
    pixels = np.empty((image.height, *sample.shape[1:]), sample.dtype)
    for rows in strips(image.height, image.width):
        pixels[rows] = pixels_in(rows)
    return pixels


def strips(length: int, breadth: int) -> Iterator[slice]:
    """Slice `length` into strips, so that a large photograph is never copied whole."""
    step = max(1, _STRIP_PIXELS // max(1, breadth))
    return (slice(start, min(start + step, length)) for start in range(0, length, step))


def read_mask(source: Path | Image) -> NDArray[np.int32]:
    """Read [H, W] class indices: a palette image's indices, or a grey image's values."""
    image, path = _upright(source)
    if len(image.getbands()) > 1:
        raise FormatError(
            f"a mask holds one class index a pixel, but this image is {image.mode}; "
            "save it as an indexed or grey PNG",
            path,
        )
    if image.mode == "F":
        raise FormatError("a mask holds whole numbers, but this image is floating-point", path)
    if image.format == "JPEG":
        raise FormatError("JPEG compression alters class indices; save the mask as a PNG", path)
    if _is_rescaled(image if isinstance(source, str | os.PathLike) else source, path):
        raise FormatError(
            "PGM, and grey of 2 or 4 bits, are rescaled on reading, which alters class indices; "
            "save the mask as an indexed or 8-bit PNG",
            path,
        )
    return np.asarray(image).astype(np.int32)


def read_pair(image: Path, mask: Path) -> tuple[NDArray[Any], NDArray[np.int32]]:
    """Read a photograph and its mask, which must have the same size once upright."""
    pixels, labels = read_image(image), read_mask(mask)
    if pixels.shape[:2] != labels.shape:
        raise FormatError(
            f"the mask is {_size(labels)} pixels, but {os.fspath(image)} is {_size(pixels)}", mask
        )
    return pixels, labels


def mask_png(labels: ArrayLike) -> bytes:
    """Encode [H, W] class indices as an indexed PNG, or as 16-bit grey if any is above 255."""
    _require_pillow()
    from PIL import Image

    indices = class_indices(labels)
    if indices.max() < _PALETTE_SIZE:
        image = Image.fromarray(indices.astype(np.uint8))
        image.putpalette(_colours(_PALETTE_SIZE).tobytes())
    else:
        image = Image.fromarray(indices)
    return _png(image)


def overlay_png(image: ArrayLike, labels: ArrayLike, names: Sequence[str] = ()) -> bytes:
    """Encode a PNG of `image` tinted by its [H, W] `labels`, with a legend on the right.

    The legend lists the classes that occur, as ``names[index]`` or else by number.
    """
    _require_pillow()
    from PIL import Image

    indices, pixels = class_indices(labels), pixels_of(image)
    if pixels.shape[:2] != indices.shape:
        sizes = f"the labels are {_size(indices)} pixels, but the image is {_size(pixels)}"
        raise ValueError(sizes)
    colours = _colours(int(indices.max()) + 1)
    entries = [
        (names[index] if index < len(names) else str(index), tuple(colours[index].tolist()))
        for index in np.unique(indices).tolist()
    ]
    height, width = indices.shape
    canvas = _canvas_with_legend(height, width, entries)
    for rows in strips(height, width):
        # Tinting a grey copy keeps each class near its legend colour.
        grey = as_rgb(pixels[rows]).mean(axis=2, keepdims=True)
        tinted = 0.45 * 255 * grey + 0.55 * colours[indices[rows]]
        canvas.paste(Image.fromarray(tinted.astype(np.uint8)), (0, rows.start))
    return _png(canvas)


def pixels_of(image: ArrayLike | Image) -> NDArray[Any]:
    """Return [H, W, 1 to 4] numbers, of the type that they came in."""
    pixels = read_image(image) if is_source(image) else np.asarray(image)
    if pixels.ndim == 2:
        pixels = pixels[:, :, None]
    if pixels.dtype.kind not in "biuf":
        raise TypeError(f"an image is a path or an array of numbers, not of {pixels.dtype}")
    if pixels.ndim != 3 or not 1 <= pixels.shape[2] <= 4 or pixels.size == 0:
        raise ValueError(
            f"an image has shape [height, width] or [height, width, 1 to 4], not {pixels.shape}"
        )
    if pixels.shape[0] * pixels.shape[1] > limits.MAX_IMAGE_PIXELS:
        raise ValueError(_too_large())
    return pixels


def as_rgb(image: ArrayLike | Image) -> NDArray[np.float32]:
    """Turn grey or RGB pixels, with or without alpha, into [H, W, 3] values from 0 to 1.

    White is 65535 in uint16, 255 in other integers and 1 in floats. Transparency shows white.
    """
    pixels = pixels_of(image)
    white = 1 if pixels.dtype.kind in "bf" else 65_535 if pixels.dtype.str[1:] == "u2" else 255
    low, high = pixels.min(), pixels.max()
    slack = 1e-3  # Resampling in floats overshoots a little.
    if not (low >= -slack and high <= white + slack):
        raise ValueError(
            f"{pixels.dtype} pixels must lie between 0 and {white}, but span {low} to {high}"
        )
    scaled = np.divide(pixels, white, dtype=np.float32)
    np.clip(scaled, 0, 1, out=scaled)
    if scaled.shape[2] in (2, 4):
        alpha = scaled[:, :, -1:]
        scaled = scaled[:, :, :-1] * alpha + (1 - alpha)  # exact where it is opaque
    return np.broadcast_to(scaled, (*scaled.shape[:2], 3))


def _require_pillow() -> None:
    require("PIL", "image", "an image file")


def _upright(source: Path | Image) -> tuple[Image, Path | None]:
    """Return the loaded image, rotated as its EXIF says, and its path for messages."""
    if isinstance(source, str | os.PathLike):
        return _load(source), source
    from PIL import ImageOps

    path = getattr(source, "filename", None) or None
    if source.width * source.height > limits.MAX_IMAGE_PIXELS:
        raise FormatError(_too_large(), path)
    image = ImageOps.exif_transpose(source) or source
    image.format = source.format
    return image, path


def _is_rescaled(image: Image, path: Path | None) -> bool:
    """Return whether Pillow may have stretched the file's grey values to the full range."""
    if image.mode == "L" and image.format == "TIFF":
        return image.getexif().get(_TIFF_DEPTH_TAG) in (2, 4)
    if image.mode == "L" and image.format == "PNG":
        if not path:  # Without the header, only the values show it.
            greys = np.unique(np.asarray(image))
            return bool((greys % 255).any() and not (greys % 17).any())
        with expanded(path).open("rb") as file:
            return file.read(_PNG_DEPTH_BYTE + 1)[-1] < 8
    return image.format == "PPM"


def _load(path: Path) -> Image:
    _require_pillow()
    from PIL import Image, ImageOps, UnidentifiedImageError

    # Opened here so that a missing file stays an OSError, apart from Pillow's decoding errors.
    with expanded(path).open("rb") as file, warnings.catch_warnings():
        warnings.simplefilter("ignore", Image.DecompressionBombWarning)  # Our limit is lower.
        try:
            image = Image.open(file)
            if image.width * image.height > limits.MAX_IMAGE_PIXELS:
                raise Image.DecompressionBombError
            image.load()
            ImageOps.exif_transpose(image, in_place=True)
        except Image.DecompressionBombError:
            raise FormatError(_too_large(), path) from None
        except UnidentifiedImageError:
            raise FormatError("not an image in any known format", path) from None
        except Exception as error:  # Pillow's decoders share no narrower base class.
            raise FormatError(f"damaged image: {error}", path) from error
    return image


def _png(image: Image) -> bytes:
    image.save(contents := io.BytesIO(), format="PNG")
    return contents.getvalue()


def _as_uint16(pixels: NDArray[Any], path: Path | None) -> NDArray[np.uint16]:
    if pixels.min() < 0 or pixels.max() > 65_535:
        raise FormatError("integer pixels must lie between 0 and 65535", path)
    return pixels.astype(np.uint16)


def class_indices(labels: ArrayLike) -> NDArray[np.uint16]:
    indices = np.asarray(labels)
    if indices.ndim != 2 or indices.size == 0 or indices.dtype.kind not in "biu":
        raise ValueError("a mask is a [height, width] array of integers")
    if indices.min() < 0 or indices.max() > _MAX_INDEX:
        raise ValueError(f"a mask file holds class indices from 0 to {_MAX_INDEX} only")
    return indices.astype(np.uint16, copy=False)


def _colours(count: int) -> NDArray[np.uint8]:
    """Return [count, 3] RGB: a dozen chosen colours, then hues a golden angle apart."""
    colours = [tuple(bytes.fromhex(code)) for code in _FIRST_COLOURS[:count]]
    for index in range(len(colours), count):
        rgb = colorsys.hsv_to_rgb(index * 0.618034 % 1, 0.9 - index % 2 * 0.4, 1 - index % 3 * 0.25)
        colours.append(tuple(round(255 * channel) for channel in rgb))
    return np.array(colours, dtype=np.uint8)


def _canvas_with_legend(
    height: int, width: int, entries: list[tuple[str, tuple[int, ...]]]
) -> Image:
    from PIL import Image, ImageDraw, ImageFont

    line = max(_LEGEND_LINE, height // 30)
    pad = line // 4
    font = ImageFont.load_default(size=0.7 * line)
    text_width = max(int(font.getlength(name)) for name, _ in entries)
    size = width + line + text_width + 3 * pad, max(height, len(entries) * line + pad)
    canvas = Image.new("RGB", size, "white")
    draw = ImageDraw.Draw(canvas)
    for row, (name, colour) in enumerate(entries):
        left, top = width + pad, row * line + pad
        draw.rectangle((left, top, left + line - pad, top + line - pad), fill=colour)
        draw.text((left + line + pad, top - 1), name, fill="black", font=font)
    return canvas


def _size(array: NDArray[Any]) -> str:
    return f"{array.shape[1]}x{array.shape[0]}"


def _too_large() -> str:
    return f"the image has more than {limits.MAX_IMAGE_PIXELS:,} pixels; scale it down"
