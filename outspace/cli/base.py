"""What all commands share: how they fail, print and protect the user's files."""

from __future__ import annotations

import json
import os
import re
import signal
import sys
import tempfile
import warnings
import zipfile
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import click

from outspace.errors import FormatError, shown
from outspace.support.paths import expanded


class UserPath(click.Path):
    """Expands a leading ~, which a shell leaves alone in --out-dir=~/x."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        return super().convert(expanded(value) if str(value)[:1] == "~" else value, param, ctx)


INPUT = UserPath(exists=True, path_type=Path)
INPUT_FILE = UserPath(exists=True, dir_okay=False, path_type=Path)
OUTPUT_FILE = UserPath(dir_okay=False, readable=False, path_type=Path)
OUTPUT_FOLDER = UserPath(file_okay=False, path_type=Path)
# Control characters other than a tab or a line end.
_CONTROL = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]|\r(?!\n)")
SETTINGS = {"help_option_names": ["-h", "--help"], "max_content_width": 100}


class Command(click.Command):
    """Reports a user's mistake in a line, without a traceback."""

    def invoke(self, ctx: click.Context) -> Any:
        try:
            with warnings.catch_warnings():
                warnings.showwarning = lambda message, *_, **__: warn(str(message))
                return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly
        except click.ClickException as error:
            if _CONTROL.search(error.message):
                raise click.ClickException(harmless(error.message)) from None
            raise
        except (ValueError, OSError, ImportError, MemoryError) as error:
            raise click.ClickException(harmless(describe(error))) from None
        except KeyboardInterrupt:
            # Drafts are gone by now. Dying of the signal waits for no thread, and stops a script.
            signal.signal(signal.SIGINT, signal.SIG_DFL)
            signal.raise_signal(signal.SIGINT)


def describe(error: Exception) -> str:
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    if isinstance(error, FormatError) and "encoding" in error.reason:
        return f"{error} (--encoding)"
    return "out of memory" if isinstance(error, MemoryError) else str(error)


def harmless(text: str) -> str:
    """Spell control characters as JSON does, so that they cannot steer a terminal."""
    return _CONTROL.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


def emit(data: bytes) -> None:
    """Write to standard output now. After a failure no buffer is left to fail again at exit."""
    if sys.stdout is None:
        raise ValueError("standard output is closed")
    if sys.stdout.isatty():
        data = harmless(data.decode(errors="backslashreplace")).encode()
    out, unwritten = getattr(sys.stdout.buffer, "raw", sys.stdout.buffer), memoryview(data)
    while unwritten:
        unwritten = unwritten[out.write(unwritten) :]


def say(text: str = "") -> None:
    """Print in UTF-8, whatever the locale."""
    emit(f"{text}\n".encode(errors="backslashreplace"))


def warn(text: str, heading: str = "Warning") -> None:
    click.echo(f"{heading}: {harmless(text)}", err=True)


def say_json(data: Any) -> None:
    say(json.dumps(data, allow_nan=False))


def say_table(rows: Iterable[Sequence[Any]], numbers_from: int | None = None) -> None:
    """Align columns to the left, or from column `numbers_from` onwards to the right."""
    cells = [[shown(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        padded = (
            cell.ljust(width) if numbers_from is None or at < numbers_from else cell.rjust(width)
            for at, (cell, width) in enumerate(zip(row, widths, strict=True))
        )
        say("  ".join(padded).rstrip())


def check_outputs(
    outputs: Sequence[Path], inputs: Iterable[str | Path | None], kind: str | None = None
) -> None:
    """Refuse, before any work, outputs that are inputs too or that cannot be written.

    A "model" or "plot" replaces only another of that `kind`. If its name is forgotten before a
    wildcard, the first data file takes its place.
    """
    taken = {identity(path) for path in inputs if path and Path(path).is_file()}
    for output in outputs:
        if output.is_file() and identity(output) in taken:
            raise ValueError(f"{output} is an input too, and would be overwritten")
        if kind and output.is_file() and output.stat().st_size and not _holds(output, kind):
            raise ValueError(
                f"{output} exists and is no {kind}, so it is not replaced; is the {kind}'s name "
                "missing? Else choose another, or delete that file"
            )
    files = (output for output in outputs if output.is_file() or not output.exists())
    for folder, output in {output.resolve().parent: output for output in files}.items():
        try:
            tempfile.TemporaryFile(dir=folder).close()
        except OSError as error:
            raise ValueError(f"cannot write {output}: {error.strerror}") from None


def _holds(path: Path, kind: str) -> bool:
    if kind == "plot":  # Each of its formats names the library that drew it, at one end.
        with path.open("rb") as file:
            head = file.read(4096)
            file.seek(max(path.stat().st_size - 65_536, 0))
            return re.search(rb"Matplotlib v.{,40}matplotlib\.org", head + file.read()) is not None
    try:
        with zipfile.ZipFile(path) as archive:
            return "model.json" in archive.namelist()
    except zipfile.BadZipFile:
        return False


def identity(file: str | Path | int) -> tuple[int, int]:
    """Return what is the same for all names, links and descriptors of one file."""
    status = os.stat(file)  # noqa: PTH116
    return status.st_dev, status.st_ino


def outputs_for(inputs: Sequence[Path], folder: Path, ending: str) -> list[Path]:
    """Make `folder`, and return a name in it for each input, with `ending` added."""
    sources: dict[str, Path] = {}
    outputs = [folder / (path.name.removesuffix(".gz") + ending) for path in inputs]
    for path, output in zip(inputs, outputs, strict=True):
        if (name := output.name.casefold()) in sources:  # Some file systems ignore case.
            raise ValueError(f"{sources[name]} and {path} would both be written to {output}")
        sources[name] = path
    folder.mkdir(parents=True, exist_ok=True)
    return outputs
