"""Many files into a folder, here or on a Dask cluster. Each output appears whole or not at all."""

from __future__ import annotations

import hashlib
import io
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import click
from tqdm import tqdm

import outspace
from outspace.cli.base import check_outputs, describe, outputs_for
from outspace.cli.job import Job
from outspace.formats.atomic import discard_drafts, replacing

_RECEIPTS = ".outspace"  # a folder among the outputs, with a small file for each


def tag_files(
    job: Job,
    files: Sequence[Path],
    folder: Path,
    threads: int,
    scheduler: str | None,
    other_inputs: Sequence[str | Path],
) -> None:
    """A bad file is reported, and does not keep the others from being tagged."""
    outputs = outputs_for(files, folder, f".{job.writer.output}")
    check_outputs(outputs, [*files, *other_inputs])
    (folder / _RECEIPTS).mkdir(exist_ok=True)
    settings = _digest_of_job(job)
    tasks = [
        (path.absolute(), output.absolute(), settings, threads)
        for path, output in zip(files, outputs, strict=True)
    ]
    here = (_tag_file(job, *task) for task in tasks)
    results = here if scheduler is None else _on_cluster(scheduler, job, tasks)
    progress = tqdm(results, "files", len(tasks), leave=False, disable=None)
    failures = sorted(filter(None, progress))
    for place in (folder, folder / _RECEIPTS):
        discard_drafts(place, outputs)
    if failures:
        summary = f"{len(failures)} of {len(files)} files could not be tagged"
        raise click.ClickException("\n".join([summary, *failures]))


def _on_cluster(
    address: str, job: Job, tasks: Sequence[tuple[Path, Path, str, int]]
) -> Iterator[str | None]:
    from outspace.cluster import run_on

    for number, future in run_on(address, _tag_file, job, tasks):
        try:
            yield future.result()
        except Exception as error:  # Workers kept dying, the scheduler left, and the like.
            yield f"{tasks[number][0]}: {type(error).__name__}: {error}"


def _tag_file(job: Job, path: Path, output: Path, settings: str, threads: int) -> str | None:
    """Return what went wrong, if anything."""
    receipt = output.parent / _RECEIPTS / output.name
    try:
        if not path.is_file():
            return f"{path}: not a regular file, or not one that the worker can see"
        source = f"{settings} {_digest_of_file(path)}"

        def statement() -> bytes:
            # With the output's digest, an old receipt cannot vouch for a newer or edited output.
            return f"{source} {_digest_of_file(output)}\n".encode()

        if output.is_file() and receipt.is_file() and receipt.read_bytes() == statement():
            return None
        with replacing(output) as file:
            file.writelines(job.output(path, threads))
        with replacing(receipt) as file:
            file.write(statement())
    except (ValueError, OSError) as error:
        return describe(error)
    return None


def _digest_of_job(job: Job) -> str:
    digest = hashlib.sha256(f"{outspace.__version__} {replace(job, models=())!a}".encode())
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
