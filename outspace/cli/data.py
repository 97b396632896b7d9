"""Read and check labelled data for the commands that train and score, and define its flags."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields, replace
from functools import wraps
from itertools import chain, groupby
from operator import itemgetter
from pathlib import Path
from typing import Any, NamedTuple

import click

from outspace.cli import doubts, flags
from outspace.cli.base import UserPath, warn
from outspace.errors import FormatError
from outspace.formats import conllu, slash
from outspace.formats.corpus import FORMATS, SINGLE_LABEL, TABLES, Corpus, read
from outspace.formats.reading import Reading
from outspace.formats.tables.schema import infer_schema
from outspace.frontends.base import predictor_of, spec_of
from outspace.prediction.tasks import GRID_LABELLING, SEQUENCE_LABELLING, TAGGING, TaskSpec
from outspace.tokenization.rules import RuleTokenizer, tokenizer_of

_IMAGES = (".png", ".jpg", ".jpeg", ".tif", ".tiff", ".bmp", ".gif", ".webp", ".ppm", ".pgm")


class Data(NamedTuple):
    """Labelled examples: `inputs` go with `labels`, or are sentences with labels inside."""

    spec: TaskSpec  # of a model that reads such inputs; TAGGING for any sentences
    inputs: list[Any]
    labels: list[Any] | None
    origins: list[tuple[Path, int]]  # each input's file, and its number there from 1
    lines: list[Sequence[int]]  # the line of each token of each input; an image has none

    @property
    def has_images(self) -> bool:
        return self.spec is GRID_LABELLING

    @property
    def files(self) -> list[Path]:
        masks = self.labels if self.has_images else None
        return [*{path for path, _ in self.origins}, *(masks or ())]


class _File(NamedTuple):
    path: Path
    sentences: list[Any]
    lines: list[Sequence[int]]
    reading: Reading

    @property
    def width(self) -> int:
        return len(self.sentences[0][0])


@dataclass(frozen=True)
class Reader:
    """The flags that say how to read labelled data."""

    format: str | None
    label: str | None
    columns: tuple[int, ...] | None
    unknown: str | None
    encoding: str
    masks: Path | None
    task: str | None = None  # what the data is to train, if the user has said

    def read(
        self, paths: Sequence[Path], model: Any = None, usual_label: str | None = None
    ) -> Data:
        """Read the files. A trained `model` picks CoNLL-U's field, and must fit the data."""
        if self.masks is not None:
            data = _image_pairs(paths, self.masks)
        elif any(map(_is_image, paths)) or (model is not None and spec_of(model) is GRID_LABELLING):
            raise click.UsageError("images need --masks, the folder that holds their masks")
        else:
            if model is not None:
                usual_label = conllu.field_for(predictor_of(model).writes)
            data = self._sentences([self._corpus(path, usual_label) for path in paths], model)
        if model is not None and data.spec.data_kind != spec_of(model).data_kind:
            raise ValueError(
                f"the model reads {spec_of(model).data_kind}, not {data.spec.data_kind}"
            )
        return data

    def _corpus(self, path: Path, usual_label: str | None) -> Corpus:
        if self.columns and len(set(self.columns)) < max(len(self.columns), 2):
            raise click.UsageError("--columns lists the word and then the label, such as 0,2")
        options: dict[str, Any] = {"unknown": self.unknown, "columns": self.columns}
        corpus = read(path, self.format, self.encoding, label=self.label, **options)
        has_fields = corpus.format not in TABLES
        return replace(corpus, label=usual_label) if has_fields and not self.label else corpus

    def _sentences(self, corpora: list[Corpus], model: Any) -> Data:
        formats = {corpus.format for corpus in corpora}
        # In an attribute file, --columns 0,1 only insists on the usual reading.
        if "crfsuite" in formats and (len(formats) > 1 or self.columns not in (None, (0, 1))):
            raise ValueError("attribute files go with neither other formats nor other --columns")
        n_needed = getattr(model, "n_columns", None) or 1
        is_text = model is not None and spec_of(model).is_text
        tokenizer = tokenizer_of(predictor_of(model).options) if is_text else None
        found = (self._file(x, path, n_needed, tokenizer) for x in corpora for path in x.files)
        files = [file for file in found if file.sentences]
        if formats == {"slash"} and is_text and not any("|" in str(x) for x in model.labels):
            for sentence in chain.from_iterable(file.sentences for file in files):
                sentence[:] = map(slash.unchained, sentence)
        is_ignored = formats <= {*SINGLE_LABEL} or not any(file.reading.label for file in files)
        if self.label and files and is_ignored:
            raise click.UsageError("--label is for CoNLL-U, JSON and headings; try --columns")
        if self.columns is None:
            _drop_uninformative_columns(files, n_needed)
            for file in files if model is None else ():
                doubts.check_features(file.sentences, file.path, file.reading.columns or ())
            _say_what_was_taken(files)
        for file in files:
            if file.width != files[0].width:
                reason = f"has {file.width} columns where earlier files have {files[0].width}"
                raise FormatError(reason, file.path)
        data = _joined(files)
        if all(token[-1] is None for token in chain.from_iterable(data.inputs)):
            field = f" in the field {corpora[0].label or 'upos'}; see --label"
            reason = "there are no labelled tokens" + field * ("conllu" in formats)
            raise FormatError(reason, corpora[0].files[0])
        if model is None:
            doubts.check_variety(data.inputs, files[0].path)
        if "crfsuite" not in formats:
            if model is None:
                doubts.check_chunk_tags(data.inputs, data.origins, data.lines, self.task)
            elif spec_of(model).is_chunked:
                doubts.check_chunk_tags(data.inputs, data.origins, data.lines, None, trained=True)
            return data
        inputs, labels = ([[token[at] for token in each] for each in data.inputs] for at in (0, 1))
        return data._replace(spec=SEQUENCE_LABELLING, inputs=inputs, labels=labels)

    def _file(
        self, corpus: Corpus, path: Path, n_needed: int, tokenizer: RuleTokenizer | None
    ) -> _File:
        reading = replace(corpus.reading(path), tokenizer=tokenizer)
        found = list(corpus.located(reading))
        taken = reading.columns or ()
        is_too_narrow = bool(taken) and len(taken) <= n_needed and corpus.columns is None
        if is_too_narrow and (taken[0], taken[-1]) == (0, n_needed):
            # The model was trained on the columns in between, too.
            whole = replace(corpus, columns=tuple(range(n_needed + 1)))
            return self._file(whole, path, n_needed, None)
        sentences, lines = [each.tokens for each in found], [each.lines for each in found]
        is_table = corpus.format in TABLES and bool(taken)
        if sentences and self.columns is None and (is_table or corpus.format == "crfsuite"):
            doubts.check_file(sentences, lines, path, taken or (0, 1))
        return _File(path, sentences, lines, reading)


def _drop_uninformative_columns(files: list[_File], n_needed: int) -> None:
    """Drop the columns that say nothing in any file of a width, unless the model reads them."""
    for width in {file.width for file in files} - {2}:
        alike = [file for file in files if file.width == width]
        tokens = [token for file in alike for each in file.sentences for token in each]
        dropped = infer_schema(tokens, ["word"], columns=tuple(range(width))).uninformative
        pick = itemgetter(*(at for at in range(width) if at not in dropped))
        for _, sentences, _, reading in alike:
            if dropped and reading.columns and width - len(dropped) > n_needed:
                reading.left_out |= {reading.columns[at]: dropped[at].value for at in dropped}
                reading.columns = pick(reading.columns)
                sentences[:] = [list(map(pick, each)) for each in sentences]


def _say_what_was_taken(files: list[_File]) -> None:
    """Print which columns were left out, in one line for each run of files that are alike."""
    for note, alike in groupby(files, lambda file: _described(file.reading)):
        first, *others = alike
        if note:
            more = f" and {len(others):,} more" if others else ""
            warn(f"{first.path}{more}: {note}", "Note")


def _described(reading: Reading) -> str:
    if reading.columns is None or not (reading.left_out or reading.remarks):
        return "; ".join(reading.remarks)
    word, *_, label = reading.columns
    listed = ",".join(map(str, reading.columns))
    parts = [f"took column {word} as the word and {label} as the label (--columns {listed})"]
    if reading.left_out:
        others = (f"{at} ({role})" for at, role in sorted(reading.left_out.items()))
        parts.append(f"left out column {', '.join(others)}")
    return "; ".join([*parts, *reading.remarks])


def _joined(files: list[_File]) -> Data:
    return Data(
        TAGGING,
        [sentence for file in files for sentence in file.sentences],
        None,
        [(file.path, number + 1) for file in files for number in range(len(file.sentences))],
        [lines for file in files for lines in file.lines],
    )


_FLAGS = flags.together(
    click.option(
        "--format", type=click.Choice(FORMATS), help="[default: by the extension or the content]"
    ),
    click.option(
        "--label",
        metavar="FIELD",
        help=f"Of CoNLL-U, {', '.join(conllu.FIELDS)} or a name in MISC; of JSON, a key; "
        "of a table, a heading.  "
        "[default: upos, or the one that suits a trained model]",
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
        type=UserPath(exists=True, file_okay=False, path_type=Path),
        help="For images: the folder with a mask of the same name for each.",
    ),
)


def with_reader(command: Callable[..., None]) -> Callable[..., None]:
    """Add the flags that say how to read labelled data, and pass them on as `reader`."""

    @wraps(command)
    def wrapper(**values: Any) -> None:
        own = {each.name: values.pop(each.name) for each in fields(Reader) if each.name != "task"}
        command(reader=Reader(**own, task=values.get("task")), **values)

    return _FLAGS(wrapper)


def images_in(paths: Sequence[Path]) -> list[Path]:
    """Return the files, and the images directly inside the folders."""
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
    return Data(GRID_LABELLING, images, masks, [(x, 1) for x in images], [()] * len(images))
