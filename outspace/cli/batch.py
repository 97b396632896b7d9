"""Run a job on many files into a folder, here or on a Dask cluster."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import fields
from pathlib import Path

from tqdm import tqdm

from outspace.cli import receipts
from outspace.cli.base import check_outputs, outputs_for
from outspace.cli.job import Job
from outspace.cli.receipts import Trouble


def write_files(
    job: Job,
    files: Sequence[Path],
    folder: Path,
    threads: int,
    scheduler: str | None,
    other_inputs: Sequence[str | Path],
    overwrite: bool = False,
) -> None:
    """Write an output for each file. A bad one is reported, and does not stop the others."""
    outputs = outputs_for(files, folder, f".{job.format}")
    check_outputs(outputs, [*files, *other_inputs])
    options = [getattr(job, field.name) for field in fields(job) if field.name != "models"]
    settings = receipts.digest_of(options, job.models)
    tasks = [
        (path.absolute(), output.absolute(), settings, threads, overwrite)
        for path, output in zip(files, outputs, strict=True)
    ]
    here = (_write_file(job, *task) for task in tasks)
    results = here if scheduler is None else _on_cluster(scheduler, job, tasks)
    troubles = list(tqdm(results, "files", len(tasks), leave=False, disable=None))
    receipts.tidy(outputs)
    receipts.report(troubles, len(files))


def _on_cluster(
    address: str, job: Job, tasks: Sequence[tuple[Path, Path, str, int, bool]]
) -> Iterator[Trouble | None]:
    from outspace.support.cluster import run_on

    for number, future in run_on(address, _write_file, job, tasks):
        try:
            yield future.result()
        except Exception as error:  # Workers kept dying, the scheduler left, and the like.
            yield Trouble(f"{tasks[number][0]}: {type(error).__name__}: {error}")


def _write_file(
    job: Job, path: Path, output: Path, settings: str, threads: int, overwrite: bool
) -> Trouble | None:
    return receipts.write_once(
        path, output, settings, lambda: job.output([path], threads), overwrite
    )
