"""Open a model by its bundled name or its path, and write one."""

from __future__ import annotations

import os
import pathlib
from collections.abc import Mapping
from contextlib import nullcontext
from typing import IO, Any

from outspace.errors import ModelError
from outspace.options import Path
from outspace.prediction.predictor import Predictor
from outspace.storage import contents
from outspace.storage.contents import Saved
from outspace.support.paths import expanded

_HEADS = ("en-parse", "en-ner", "en-chunk")  # Their files borrow arrays from that of en.
BUNDLED = ("en", *_HEADS, "en-pos", "en-upos")
FOLDER = pathlib.Path(__file__).parent.parent / "models"


def file_name(bundled: str) -> str:
    return f"{bundled}.head" if bundled in _HEADS else f"{bundled}.bin"


def open_predictor(model: Path | IO[bytes], functions: Mapping[str, Any]) -> Predictor:
    found = open_model(model, functions)
    if not isinstance(found, Predictor):
        raise ModelError(f"{model} holds a {found.kind}, where a model of labels is needed")
    return found


def open_model(model: Path | IO[bytes], functions: Mapping[str, Any]) -> Saved:
    if isinstance(model, str | os.PathLike):
        with _open(model) as file, _open("en") if model in _HEADS else nullcontext() as lender:
            return _parse(file, functions, os.fspath(model), lender)
    if not hasattr(model, "read"):
        raise TypeError(f"expected a model's name, path or binary file, not {type(model).__name__}")
    return _parse(model, functions, "the model")


def write_model(path: Path | IO[bytes], data: bytes) -> None:
    """Write to a path or a binary file. If that fails, an older file at the path stays whole."""
    from outspace.support.atomic import replacing

    with replacing(path) if isinstance(path, str | os.PathLike) else nullcontext(path) as file:
        file.write(data)


def _parse(
    file: IO[bytes], functions: Mapping[str, Any], name: str, lender: IO[bytes] | None = None
) -> Saved:
    try:
        return contents.parse(file, functions, lender)
    except ModelError as error:
        raise ModelError(f"cannot load {name}: {error}") from None


def _open(model: Path) -> IO[bytes]:
    try:
        return (FOLDER / file_name(str(model)) if model in BUNDLED else expanded(model)).open("rb")
    except FileNotFoundError:
        raise ModelError(
            f"cannot load {os.fspath(model)}: there is no such file, and the bundled models are "
            + ", ".join(BUNDLED)
        ) from None
    except OSError as error:
        raise ModelError(f"cannot load {os.fspath(model)}: {error.strerror}") from None
