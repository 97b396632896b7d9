"""Write outputs into a folder, and replace only what outspace made from the same input."""

from __future__ import annotations

import hashlib
import io
import os
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import click

import outspace
from outspace.cli.base import describe, warn
from outspace.support.atomic import discard_drafts, replacing

_FOLDER = ".outspace"  # among the outputs, with a receipt for each


class Trouble(NamedTuple):
    message: str
    is_failure: bool = True  # The input has no output that stems from this job.


def digest_of(settings: Sequence[Any], models: Iterable[Any]) -> str:
    """Sum up all that decides an output, the input aside."""
    digest = hashlib.sha256(f"{outspace.__version__} {settings!a}".encode())
    for model in models:
        model.save(saved := io.BytesIO())  # with its search options
        digest.update(saved.getvalue())
    return digest.hexdigest()


def write_once(
    source: Path,
    output: Path,
    settings: str,
    produce: Callable[[], Iterable[bytes]],
    overwrite: bool = False,
) -> Trouble | None:
    """Write what `produce` yields, whole or not at all, unless the output is up to date.

    A receipt holds the digests of the settings, the input, the output and the output that it
    replaced. Its second line is the input's path from the output's folder.
    """
    receipt = output.parent / _FOLDER / output.name
    try:
        if not source.is_file():
            return Trouble(f"{source}: not a regular file, or not one that the worker can see")
        origin, made_from = _path_from(output.parent, source), [settings, _digest_of_file(source)]
        digests, _, named = (receipt.read_bytes() if receipt.is_file() else b"").partition(b"\n")
        stated, found = digests.decode("latin-1").split(), _digests_if_any(output)
        if found and stated[:3] == made_from + found:
            return None
        is_unchanged = set(found) <= set(stated[2:])
        if found and not overwrite:
            cause = None
            if not stated:
                cause = "outspace did not write it"
            elif not is_unchanged:
                cause = "it was changed after outspace wrote it"
            elif named != origin and stated[1] != made_from[1]:
                cause = f"it was made from {os.fsdecode(named) or 'what may be another file'}"
            if cause:
                message = f"kept {output}, as {cause}; --overwrite replaces it"
                return Trouble(message, is_failure=stated[:2] != made_from)
        receipt.parent.mkdir(exist_ok=True)
        with replacing(output) as file:
            digest = hashlib.sha256()
            for data in produce():
                file.write(data)
                digest.update(data)
            if not overwrite and _digests_if_any(output) not in (found, []):
                raise ValueError(f"kept {output}, as it was changed while its input was labelled")
            # The receipt goes first, so whichever output a crash leaves is known for ours.
            with replacing(receipt) as note:
                listed = [*made_from, digest.hexdigest(), *(found if is_unchanged else ())]
                note.write(" ".join(listed).encode() + b"\n" + origin)
    except (ValueError, OSError) as error:
        return Trouble(describe(error))
    return None


def tidy(outputs: Sequence[Path]) -> None:
    """Remove the drafts that killed runs left of these outputs."""
    for folder in {output.parent for output in outputs}:
        for place in (folder, folder / _FOLDER):
            discard_drafts(place, outputs)


def report(results: Iterable[Trouble | None], n_files: int) -> None:
    """Warn of each corrected output that was kept, and fail if an input has none."""
    troubles = sorted(filter(None, results))
    for trouble in troubles:
        if not trouble.is_failure:
            warn(trouble.message)
    if failures := [trouble.message for trouble in troubles if trouble.is_failure]:
        summary = f"{len(failures)} of {n_files} files could not be tagged"
        raise click.ClickException("\n".join([summary, *failures]))


def _path_from(folder: Path, source: Path) -> bytes:
    try:
        return os.fsencode(os.path.relpath(source.resolve(), folder.resolve()))
    except ValueError:  # on another drive
        return os.fsencode(source.resolve())


def _digests_if_any(output: Path) -> list[str]:
    return [_digest_of_file(output)] if output.is_file() else []


def _digest_of_file(path: Path) -> str:
    digest = hashlib.sha256()
    with path.open("rb") as file:
        while data := file.read(1 << 20):
            digest.update(data)
    return digest.hexdigest()
