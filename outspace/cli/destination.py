"""Where the commands that label text write: standard output, or a folder."""

from __future__ import annotations

import os
import stat
from collections.abc import Sequence
from pathlib import Path

import click

from outspace.cli.base import OUTPUT_FOLDER, identity
from outspace.cli.flags import together
from outspace.cli.job import STDIN, name_of

_STDIN, _STDOUT = 0, 1  # their descriptors

flags = together(
    click.option(
        "--out-dir", type=OUTPUT_FOLDER, help="Write a file for each input; skip the done."
    ),
    click.option(
        "--overwrite", is_flag=True, help="In --out-dir, replace edited and foreign files."
    ),
    click.option("--scheduler", metavar="ADDRESS", help="Work on the files on this Dask cluster."),
)


def check(
    files: Sequence[Path], out_dir: Path | None, overwrite: bool, scheduler: str | None
) -> None:
    mistakes = {
        "--scheduler needs --out-dir": scheduler and not out_dir,
        "--overwrite needs --out-dir": overwrite and not out_dir,
        "--out-dir needs files, not standard input": out_dir and STDIN in files,
    }
    for message in filter(mistakes.get, mistakes):
        raise click.UsageError(message)
    for path in () if out_dir else files:
        source = _STDIN if path == STDIN else path
        # A terminal is often both, and does no harm.
        if stat.S_ISREG(os.stat(source).st_mode) and identity(source) == identity(_STDOUT):  # noqa: PTH116
            raise ValueError(f"{name_of(path)} is both an input and the output")
