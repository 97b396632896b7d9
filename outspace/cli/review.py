"""The command `outspace review`, which finds labels to check and sentences to label."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import click

from outspace import spans
from outspace.annotation.document import Chunk, Document
from outspace.cli import flags
from outspace.cli.base import INPUT, Command, emit, say_json, say_table
from outspace.cli.data import Reader, with_reader
from outspace.cli.job import STDIN, name_of, open_input
from outspace.cli.tag import FILES, input_flag, input_of
from outspace.cli.tagging import TagJob, load_models
from outspace.cli.train import new_model, task_flag
from outspace.components.model import Tokens
from outspace.formats.lines import errors_in
from outspace.formats.record import Record
from outspace.frontends.base import chain_of, predictor_of
from outspace.prediction.columns import SPAN_ROLES
from outspace.tokenization.segments import Segments

_CONTEXT = 3  # words on either side
_UNTYPED = "CHUNK"  # Both tools need a label.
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
@click.option(
    "--output",
    type=click.Choice(["label-studio", "label-studio-config", "doccano"]),
    help="Write the sentences with their predicted spans, for this tool to import; or, reading "
    "nothing, the labelling config that Label Studio needs for them.",
)
@flags.encoding
@flags.as_json
def unlabelled(
    files: tuple[Path, ...],
    names: tuple[str, ...],
    top: int,
    input: str | None,
    output: str | None,
    encoding: str,
    as_json: bool,
) -> None:
    """List the sentences of FILES, or standard input, that are most worth labelling."""
    from outspace.formats.standoff import tasks
    from outspace.review import most_doubtful

    if output and as_json:
        raise click.UsageError("choose one of --output and --json")
    files = files or (STDIN,)
    models = load_models(names, {}, encoding)
    job, model = TagJob.for_reading(models, input or input_of(files), encoding), models[-1]
    if output and (predictor_of(model).writes not in SPAN_ROLES or job.input == "crfsuite"):
        raise click.UsageError("--output needs a chunker last, such as --model en-ner")
    if output == "label-studio-config":
        types = {spans.split(label)[1] for label in model.labels} - {""}
        emit(tasks.label_studio_config(sorted(types) or [_UNTYPED]).encode())
        return

    rows, texts = [], []
    for doubt, (file, record) in most_doubtful(model, _distinct_sentences(job, files), top):
        origin = {"file": file, "line": record.line}
        rows.append({"expected_errors": round(doubt.expected_errors, 2), **origin})
        if output:
            texts.append(tasks.Task(*_predicted(job, record, doubt.input), origin))
        elif job.input != "crfsuite":
            rows[-1]["text"] = " ".join(record.words)
    if output:
        emit((tasks.for_doccano if output == "doccano" else tasks.for_label_studio)(texts).encode())
    else:
        _print(rows, as_json)


def _distinct_sentences(
    job: TagJob, files: Sequence[Path]
) -> Iterator[tuple[Tokens, tuple[str, Record]]]:
    """Yield inputs with their sources. A repeated one, such as a mail's footer, comes once."""
    seen = set()
    for path in files:
        with open_input(path) as stream, errors_in(name := name_of(path)):
            for record, tokens in job.sentences(stream):
                if (key := hash(repr(list(tokens)))) not in seen:
                    seen.add(key)
                    yield tokens, (name, record)


def _predicted(job: TagJob, record: Record, tokens: Tokens) -> tuple[str, list[Chunk]]:
    """Return a sentence as it was written, and the last model's spans in it."""
    text = " ".join(record.words) if record.text is None else record.text
    document = Document(text, Segments.of([record.words], text))
    document.inputs, document.has_layout = [tokens], job.input in ("lines", "text")
    (column,) = chain_of(job.models[-1:]).apply(document).columns
    return text, [x._replace(label=x.label or _UNTYPED) for x in document.spans_in(column)]


def _print(rows: list[dict[str, Any]], as_json: bool) -> None:
    if as_json:
        say_json(rows)
    elif rows:
        headings = [name.replace("_", " ").capitalize() for name in rows[0]]
        say_table([headings, *(list(row.values()) for row in rows)])
