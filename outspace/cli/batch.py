"""Many files into a folder, here or on a Dask cluster. Each output appears whole or not at all."""

from __future__ import annotations

import hashlib
import io
from collections.abc import Iterator, Sequence
from dataclasses import fields
from pathlib import Path
from typing import NamedTuple

import click
from tqdm import tqdm

import outspace
from outspace.cli.base import check_outputs, describe, outputs_for, warn
from outspace.cli.job import Job
from outspace.support.atomic import discard_drafts, replacing

_RECEIPTS = ".outspace"  # a folder among the outputs, with a small file for each


class _Trouble(NamedTuple):
    message: str
    is_failure: bool = True  # The input has no output that stems from this job.


def write_files(
    job: Job,
    files: Sequence[Path],
    folder: Path,
    threads: int,
    scheduler: str | None,
    other_inputs: Sequence[str | Path],
    overwrite: bool = False,
) -> None:
    """A bad file is reported, and does not keep the others from being tagged."""
    outputs = outputs_for(files, folder, f".{job.format}")
    check_outputs(outputs, [*files, *other_inputs])
    (folder / _RECEIPTS).mkdir(exist_ok=True)
    settings = _digest_of_job(job)
    tasks = [
        (path.absolute(), output.absolute(), settings, threads, overwrite)
        for path, output in zip(files, outputs, strict=True)
    ]
    here = (_tag_file(job, *task) for task in tasks)
    results = here if scheduler is None else _on_cluster(scheduler, job, tasks)
    progress = tqdm(results, "files", len(tasks), leave=False, disable=None)
    troubles = sorted(filter(None, progress))
    for place in (folder, folder / _RECEIPTS):
        discard_drafts(place, outputs)
    for trouble in troubles:
        if not trouble.is_failure:
            warn(trouble.message)
    if failures := [trouble.message for trouble in troubles if trouble.is_failure]:
        summary = f"{len(failures)} of {len(files)} files could not be tagged"
        raise click.ClickException("\n".join([summary, *failures]))


def _on_cluster(
    address: str, job: Job, tasks: Sequence[tuple[Path, Path, str, int, bool]]
) -> Iterator[_Trouble | None]:
    from outspace.support.cluster import run_on

    for number, future in run_on(address, _tag_file, job, tasks):
        try:
            yield future.result()
        except Exception as error:  # Workers kept dying, the scheduler left, and the like.
            yield _Trouble(f"{tasks[number][0]}: {type(error).__name__}: {error}")


def _tag_file(
    job: Job, path: Path, output: Path, settings: str, threads: int, overwrite: bool
) -> _Trouble | None:
    """A receipt holds the digests of the job, the input, the output and the output it replaced."""
    receipt = output.parent / _RECEIPTS / output.name
    try:
        if not path.is_file():
            return _Trouble(f"{path}: not a regular file, or not one that the worker can see")
        source = [settings, _digest_of_file(path)]
        stated = receipt.read_text("latin-1").split() if receipt.is_file() else []
        found = _digests_if_any(output)
        if found and stated[:3] == source + found:
            return None
        is_ours = set(found) <= set(stated[2:])
        if not is_ours and not overwrite:
            cause = (
                "it was changed after outspace wrote it" if stated else "outspace did not write it"
            )
            message = f"kept {output}, as {cause}; --overwrite replaces it"
            return _Trouble(message, is_failure=stated[:2] != source)
        with replacing(output) as file:
            digest = hashlib.sha256()
            for data in job.output([path], threads):
                file.write(data)
                digest.update(data)
            if not overwrite and _digests_if_any(output) not in (found, []):
                raise ValueError(f"kept {output}, as it was changed while its input was tagged")
            # The receipt goes first, so whichever output a crash leaves is known for ours.
            with replacing(receipt) as note:
                digests = [*source, digest.hexdigest(), *(found if is_ours else ())]
                note.write(f"{' '.join(digests)}\n".encode())
    except (ValueError, OSError) as error:
        return _Trouble(describe(error))
    return None


def _digests_if_any(output: Path) -> list[str]:
    return [_digest_of_file(output)] if output.is_file() else []


def _digest_of_job(job: Job) -> str:
    settings = [getattr(job, field.name) for field in fields(job) if field.name != "models"]
    digest = hashlib.sha256(f"{outspace.__version__} {settings!a}".encode())
    for model in job.models:
        model.save(saved := io.BytesIO())  # with its search options
        digest.update(saved.getvalue())
    return digest.hexdigest()


def _digest_of_file(path: Path) -> str:
    digest = hashlib.sha256()
    with path.open("rb") as file:
        while data := file.read(1 << 20):
            digest.update(data)
    return digest.hexdigest()
