"""Opens saved and bundled models."""

from __future__ import annotations

import os
import pathlib
from typing import IO, Any

import outspace
from outspace.errors import ModelError
from outspace.options import Path
from outspace.storage import schema

BUNDLED = ("en-pos", "en-upos", "en-chunk")
_FOLDER = pathlib.Path(__file__).parent / "models"
_FRONT_ENDS = {
    "tagger": "Tagger",
    "chunker": "Chunker",
    "sequence": "SequenceLabeler",
    "grid": "GridLabeler",
}


def load(model: Path | IO[bytes], **options: Any) -> Any:
    """Return the front end that was saved, given a bundled name, a path or a binary file.

    A file holds no code, so pass again any `features`, `output_features` or `penalties` functions.
    Other options are those of `with_search`. Raises ModelError if the model cannot be used.

    >>> load("en-pos").tag(["It", "works"])
    [('It', 'PRP'), ('works', 'VBZ')]
    """
    functions = {name: options.pop(name) for name in schema.FUNCTIONS if name in options}
    if isinstance(model, str | os.PathLike):
        with _open(model) as file:
            kind, predictor = _parse(file, functions, os.fspath(model))
    elif hasattr(model, "read"):
        kind, predictor = _parse(model, functions, "the model")
    else:
        raise TypeError(f"expected a model's name, path or binary file, not {type(model).__name__}")
    front_end = getattr(outspace, _FRONT_ENDS[kind])._around(predictor)
    return front_end.with_search(**options) if options else front_end


def _parse(file: IO[bytes], functions: dict[str, Any], name: str) -> tuple[str, Any]:
    try:
        return schema.parse(file, functions)
    except ModelError as error:
        raise ModelError(f"cannot load {name}: {error}") from None


def _open(model: Path) -> IO[bytes]:
    try:
        return (_FOLDER / f"{model}.bin" if model in BUNDLED else pathlib.Path(model)).open("rb")
    except FileNotFoundError:
        raise ModelError(
            f"cannot load {os.fspath(model)}: there is no such file, and the bundled models are "
            + ", ".join(BUNDLED)
        ) from None
    except OSError as error:
        raise ModelError(f"cannot load {os.fspath(model)}: {error.strerror}") from None
