"""`outspace label`: write a mask and an overlay for each image."""

from __future__ import annotations

from functools import cache
from pathlib import Path
from typing import Any

import click

from outspace.cli import flags, receipts
from outspace.cli.base import (
    INPUT,
    INPUT_FILE,
    OUTPUT_FOLDER,
    Command,
    check_outputs,
    outputs_for,
    say,
)
from outspace.cli.data import images_in
from outspace.errors import FormatError
from outspace.formats.wordlists import read_entries

_SEARCH = [name for name in flags.SEARCH if name not in ("tag_dictionary", "sweep")]
classes_flag = click.option(
    "--classes", type=INPUT_FILE, help="For images, the names of the classes: one a line, from 0."
)


@click.command(cls=Command)
@click.argument("paths", metavar="IMAGE...", nargs=-1, required=True, type=INPUT)
@click.option("--model", "name", required=True, metavar="PATH", help="A model trained on images.")
@click.option("--out-dir", type=OUTPUT_FOLDER, default=".", help="[default: the current folder]")
@classes_flag
@click.option("--blocks", is_flag=True, help="Keep the borders of patches, not the image's edges.")
@click.option("--overwrite", is_flag=True, help="Replace files even if you made or changed them.")
@flags.encoding
@flags.options(_SEARCH)
def label(
    paths: tuple[Path, ...],
    name: str,
    out_dir: Path,
    classes: Path | None,
    blocks: bool,
    overwrite: bool,
    encoding: str,
    **search: Any,
) -> None:
    """Write a mask, and an overlay with a legend, for each IMAGE or each in a folder."""
    from outspace.vision import images, masks, patches

    (model,) = flags.load_chain([name], search, encoding)
    check_reads_images(model)
    names = class_names(classes, encoding, max(model.labels))
    files = images_in(paths)
    mask_paths, overlays = (outputs_for(files, out_dir, f".{x}.png") for x in ("mask", "overlay"))
    check_outputs(mask_paths + overlays, [*files, name, classes])
    settings = receipts.digest_of([blocks, names], [model])

    def write(file: Path, mask: Path, overlay: Path) -> receipts.Trouble | None:
        @cache
        def labelled() -> tuple[Any, Any]:
            pixels, cells = images.read_image(file), images.class_indices(model.predict([file])[0])
            if blocks:
                return pixels, patches.expand(cells, *pixels.shape[:2])
            return pixels, masks.refined(cells, pixels)

        # Where a corrected mask is kept, a new overlay would contradict it.
        trouble = receipts.write_once(
            file, mask, settings, lambda: [images.mask_png(labelled()[1])], overwrite
        ) or receipts.write_once(
            file, overlay, settings, lambda: [images.overlay_png(*labelled(), names)], overwrite
        )
        if trouble is None:
            say(f"{mask}\n{overlay}")
        return trouble

    troubles = list(map(write, files, mask_paths, overlays))
    receipts.tidy(mask_paths + overlays)
    receipts.report(troubles, len(files))


def class_names(path: Path | None, encoding: str, highest: int) -> list[str]:
    names = read_entries(path, encoding) if path else []
    if names and len(names) <= highest:
        raise FormatError(f"{len(names)} names are too few for classes 0 to {highest}", path)
    return names


def check_reads_images(model: Any) -> None:
    if not getattr(model, "grid", None) or not all(type(x) is int for x in model.labels):
        raise ValueError("this takes a model trained on images and masks, as by --task grid")
