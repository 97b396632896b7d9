"""Labelled data, as the commands that train and score find and check it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from functools import wraps
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import click

from outspace.cli import flags
from outspace.cli.doubts import check_file
from outspace.errors import FormatError
from outspace.formats import conllu
from outspace.formats.corpus import FORMATS, Corpus, read
from outspace.frontends.base import kind_of

_IMAGES = (".png", ".jpg", ".jpeg", ".tif", ".tiff", ".bmp", ".gif", ".webp", ".ppm", ".pgm")


class Data(NamedTuple):
    """`inputs` are sentences with their labels inside, or else go with `labels`."""

    kind: str  # "text", "attributes" or "images"
    inputs: list[Any]
    labels: list[Any] | None
    origins: list[tuple[Path, int]]  # each input's file, and its number there from 1
    lines: list[Sequence[int]]  # the line of each token of each input; an image has none

    @property
    def files(self) -> list[Path]:
        masks = self.labels if self.kind == "images" else None
        return [*{path for path, _ in self.origins}, *(masks or ())]


@dataclass(frozen=True)
class Reader:
    format: str | None
    label: str | None
    columns: tuple[int, ...] | None
    unknown: str | None
    encoding: str
    masks: Path | None

    def read(self, paths: Sequence[Path], model: Any = None, usual_label: str = "upos") -> Data:
        """A trained `model` tells which of CoNLL-U's fields is meant, and must fit the data."""
        if self.masks is not None:
            data = _image_pairs(paths, self.masks)
        elif any(map(_is_image, paths)) or (model is not None and kind_of(model) == "grid"):
            raise click.UsageError("images need --masks, the folder that holds their masks")
        else:
            label = self.label or (usual_label if model is None else conllu.field_for(model.labels))
            options: dict[str, Any] = {"label": label, "unknown": self.unknown}
            data = self._sentences([read(p, self.format, self.encoding, **options) for p in paths])
        if model is not None and data.kind != _READS[kind_of(model)]:
            raise ValueError(f"the model reads {_READS[kind_of(model)]}, not {data.kind}")
        return data

    def _sentences(self, corpora: list[Corpus]) -> Data:
        formats = {corpus.format for corpus in corpora}
        if "crfsuite" in formats and (len(formats) > 1 or self.columns):
            raise ValueError("attribute files go with neither other formats nor --columns")
        if self.label and "conllu" not in formats:
            raise click.UsageError("--label picks a field of CoNLL-U; use --columns for CoNLL")
        sentences: list[Any] = []
        origins = []
        lines: list[Sequence[int]] = []
        for corpus in chain.from_iterable(each.by_file() for each in corpora):
            path = corpus.files[0]
            located = list(corpus.located(corpus.reading(path)))
            found = self._picked([each.tokens for each in located], corpus)
            lines += [each.lines for each in located]
            if sentences and found and len(found[0][0]) != len(sentences[0][0]):
                widths = len(found[0][0]), len(sentences[0][0])
                raise FormatError(
                    "has {} columns where earlier files have {}".format(*widths), path
                )
            sentences += found
            origins += [(path, number + 1) for number in range(len(found))]
        if all(token[-1] is None for token in chain.from_iterable(sentences)):
            field = f" in the field {corpora[0].label}; see --label" * ("conllu" in formats)
            raise FormatError(f"there are no labelled tokens{field}", corpora[0].files[0])
        if "crfsuite" not in formats:
            return Data("text", sentences, None, origins, lines)
        inputs, labels = ([[token[at] for token in each] for each in sentences] for at in (0, 1))
        return Data("attributes", inputs, labels, origins, lines)

    def _picked(self, sentences: list[Any], corpus: Corpus) -> list[Any]:
        if not sentences:
            return sentences
        if self.columns is None:
            if corpus.format in ("conll", "crfsuite"):
                check_file(list(chain.from_iterable(sentences)), corpus.files[0])
            return sentences
        if len(self.columns) < 2 or len(set(self.columns)) < len(self.columns):
            raise click.UsageError("--columns lists the word and then the label, such as 0,2")
        if max(self.columns) >= (width := len(sentences[0][0])):
            reason = f"there is no column {max(self.columns)}, only 0 to {width - 1}"
            raise FormatError(reason, corpus.files[0])

        def picked(token: Any) -> tuple[Any, ...]:
            # The reader has already hidden the marker in the file's last column.
            *cells, label = (token[at] or self.unknown for at in self.columns or ())
            return *cells, None if label == self.unknown else label

        return [list(map(picked, sentence)) for sentence in sentences]


_READS = {"tagger": "text", "chunker": "text", "sequence": "attributes", "grid": "images"}
_FLAGS = flags.together(
    click.option("--format", type=click.Choice(FORMATS), help="[default: by the extension]"),
    click.option(
        "--label",
        type=click.Choice(conllu.FIELDS),
        help="The field of CoNLL-U.  [default: upos, or the one that suits a trained model]",
    ),
    click.option(
        "--columns",
        type=flags.numbers,
        metavar="N,N...",
        help="The columns to use, counted from 0: the word first, the label last.",
    ),
    click.option("--unknown", metavar="MARKER", help="The label that stands for an unknown one."),
    flags.encoding,
    click.option(
        "--masks",
        type=click.Path(exists=True, file_okay=False, path_type=Path),
        help="For images: the folder with a mask of the same name for each.",
    ),
)


def with_reader(command: Callable[..., None]) -> Callable[..., None]:
    """Add the flags that say how to read labelled data, and pass them on as `reader`."""

    @wraps(command)
    def wrapper(**values: Any) -> None:
        reader = Reader(**{field.name: values.pop(field.name) for field in fields(Reader)})
        command(reader=reader, **values)

    return _FLAGS(wrapper)


def images_in(paths: Sequence[Path]) -> list[Path]:
    """The files, and the images directly inside the folders."""
    found = []
    for path in paths:
        images = sorted(filter(_is_image, path.iterdir())) if path.is_dir() else [path]
        if not images:
            raise FormatError("the folder holds no images", path)
        found += images
    return found


def _is_image(path: Path) -> bool:
    return path.suffix.lower() in _IMAGES and not path.name.startswith(".")


def _image_pairs(paths: Sequence[Path], folder: Path) -> Data:
    candidates: dict[str, list[Path]] = {}
    for mask in images_in([folder]):
        # `outspace label` calls the mask of a.jpg a.jpg.mask.png.
        candidates.setdefault(mask.stem.removesuffix(".mask"), []).append(mask)
    images, masks = images_in(paths), []
    for image in images:
        named = candidates.get(image.name) or candidates.get(image.stem, [])
        found = [mask for mask in named if not mask.samefile(image)]
        if len(found) != 1:
            reason = f"{folder} has {len(found)} masks of this name, such as {image.stem}.png"
            raise FormatError(f"{reason}, where one is needed", image)
        masks += found
    return Data("images", images, masks, [(image, 1) for image in images], [()] * len(images))
