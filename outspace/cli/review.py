"""The command `outspace review`, which finds labels to check and sentences to label."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from outspace.cli import flags
from outspace.cli.base import INPUT, Command, say_json, say_table
from outspace.cli.data import Reader, with_reader
from outspace.cli.job import STDIN, name_of, open_input
from outspace.cli.tag import FILES, input_flag, input_of
from outspace.cli.tagging import TagJob, load_models
from outspace.cli.train import new_model, task_flag
from outspace.formats.lines import errors_in

_CONTEXT = 3  # words on either side
_top = click.option("--top", default=20, type=click.IntRange(1), help="How many to list.")


@click.group()
def review() -> None:
    """Find the labels to check, or the sentences to label next."""


@review.command(cls=Command)
@click.argument("files", nargs=-1, required=True, type=INPUT)
@_top
@click.option("--folds", default=5, type=click.IntRange(2), help="How many models to train.")
@task_flag()
@flags.as_json
@with_reader
@flags.options(flags.TRAINING)
def labelled(
    files: tuple[Path, ...],
    top: int,
    folds: int,
    task: str | None,
    as_json: bool,
    reader: Reader,
    **values: Any,
) -> None:
    """List the labels in FILES that are most likely to be wrong."""
    from outspace.review import likely_mislabelled

    data = reader.read(files)
    model, rows = new_model(data, task, flags.chosen(values, reader.encoding)), []
    for suspect in likely_mislabelled(model, data.inputs, data.labels, n=top, folds=folds):
        path, number = data.origins[suspect.number]
        row = {"score": round(suspect.score, 4), "file": str(path), "input": number}
        row.update(position=suspect.position, given=suspect.given, suggested=suspect.suggested)
        if data.spec.is_text and isinstance(at := suspect.position, int):
            words = [token[0] for token in data.inputs[suspect.number]]
            words[at] = f"[{words[at]}]"
            row["context"] = " ".join(words[max(at - _CONTEXT, 0) : at + _CONTEXT + 1])
        rows.append(row)
    _print(rows, as_json)


@review.command(cls=Command)
@click.argument("files", nargs=-1, type=FILES)
@flags.models(default=["en-pos"])
@_top
@input_flag
@flags.encoding
@flags.as_json
def unlabelled(
    files: tuple[Path, ...],
    names: tuple[str, ...],
    top: int,
    input: str | None,
    encoding: str,
    as_json: bool,
) -> None:
    """List the sentences of FILES, or standard input, that are most worth labelling."""
    from outspace.review import worth_labelling

    files = files or (STDIN,)
    models = load_models(names, {}, encoding)
    job = TagJob.for_reading(models, input or input_of(files), encoding)
    places: list[tuple[str, int]] = []

    def inputs() -> Iterator[Any]:
        for path in files:
            with open_input(path) as stream, errors_in(name := name_of(path)):
                for record, tokens in job.sentences(stream):
                    places.append((name, record.line))
                    yield tokens

    rows = []
    for doubt in worth_labelling(models[-1], inputs(), top):
        file, line = places[doubt.number]
        row = {"expected_errors": round(doubt.expected_errors, 2), "file": file, "line": line}
        if job.input != "crfsuite":
            row["text"] = " ".join(x if isinstance(x, str) else x[0] for x in doubt.input)
        rows.append(row)
    _print(rows, as_json)


def _print(rows: list[dict[str, Any]], as_json: bool) -> None:
    if as_json:
        say_json(rows)
    elif rows:
        headings = [name.replace("_", " ").capitalize() for name in rows[0]]
        say_table([headings, *(list(row.values()) for row in rows)])
