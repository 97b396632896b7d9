"""The tagging command, `outspace-tag` or `outspace tag`."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from outspace import __version__
from outspace.cli import destination, flags
from outspace.cli.base import SETTINGS, Command, UserPath, emit
from outspace.cli.job import STDIN
from outspace.cli.tagging import TagJob, load_models
from outspace.formats import conllu
from outspace.formats.corpus import format_of
from outspace.formats.streams import COLUMN_INPUTS, INPUTS
from outspace.formats.writers import OUTPUTS, Writer
from outspace.frontends.base import predictor_of
from outspace.prediction.columns import SPAN_ROLES

FILES = UserPath(exists=True, dir_okay=False, allow_dash=True, path_type=Path)
_OWN_OUTPUTS = {"conll": "conll", "conllu": "conllu", "crfsuite": "conll"}
input_flag = click.option(
    "--input",
    type=click.Choice(INPUTS),
    help="lines: a sentence a line; tokens: the same, split at spaces; text: running text.  "
    "[default: lines, or what the extension says]",
)


@click.command(cls=Command, context_settings=SETTINGS)
@click.argument("files", nargs=-1, type=FILES)
@flags.models(default=["en-pos"])
@input_flag
@click.option("--output", type=click.Choice(OUTPUTS), help="[default: slash, or the input's own]")
@flags.encoding
@click.option("--threads", type=click.IntRange(1, 1024), default=1, help="Tag on this many.")
@click.option("--keep-labels", is_flag=True, help="Keep the input's labels, and fill in the rest.")
@click.option("--unknown", default="_", show_default=True, help="Marks a label to fill in.")
@click.option(
    "--field",
    "fields",
    multiple=True,
    help="Where a model's labels go in CoNLL-U: upos, xpos, upos+feats or a name in MISC. "
    "One for each model.",
)
@click.option("--confidence", is_flag=True, help="Give each label's probability, in jsonl.")
@click.option("--nbest", type=click.IntRange(1, 100_000), help="Give this many outputs, in jsonl.")
@destination.flags
@flags.options(flags.SEARCH)
@click.version_option(__version__, message="outspace %(version)s")
def tag(
    files: tuple[Path, ...],
    names: tuple[str, ...],
    input: str | None,
    output: str | None,
    encoding: str,
    threads: int,
    keep_labels: bool,
    unknown: str,
    fields: tuple[str, ...],
    confidence: bool,
    nbest: int | None,
    out_dir: Path | None,
    overwrite: bool,
    scheduler: str | None,
    **search: Any,
) -> None:
    """Tag FILES, or standard input."""
    files = files or (STDIN,)
    input = input or input_of(files)
    output = output or ("jsonl" if confidence or nbest else _OWN_OUTPUTS.get(input, "slash"))
    mistakes = {
        "choose one of --confidence and --nbest": confidence and nbest,
        "--confidence and --nbest need --output jsonl": (confidence or nbest) and output != "jsonl",
        "--keep-labels needs input in columns": keep_labels and input not in COLUMN_INPUTS,
        "give --field once for each --model": fields and len(fields) != len(names),
    }
    for message in filter(mistakes.get, mistakes):
        raise click.UsageError(message)
    destination.check(files, out_dir, overwrite, scheduler)

    models = load_models(names, search, encoding)
    roles = [predictor_of(model).writes for model in models]
    chunks = roles[-1] in SPAN_ROLES
    if output == "brackets" and not chunks:
        raise click.UsageError("--output brackets needs a chunker last, such as --model en-chunk")
    fields = tuple(name.lower() if name.lower() in conllu.LABEL_FIELDS else name for name in fields)
    # Entities go in Chunk as well, unless the chain has phrases to put there.
    usual = (role if role != "entity" or "chunk" in roles else "chunk" for role in roles)
    fields = fields or tuple(map(conllu.field_for, usual))
    writer = Writer(output, input, fields, replace_last=keep_labels, chunks=chunks)
    job = TagJob(models, input, output, encoding, writer, keep_labels, unknown, confidence, nbest)
    if out_dir is None:
        _print(job, files, threads)
    else:
        from outspace.cli.batch import write_files

        other_inputs: list[str | Path] = [*names, *flags.files_of(search)]
        write_files(job, files, out_dir, threads, scheduler, other_inputs, overwrite)


def input_of(
    files: Sequence[Path], known: Sequence[str] = COLUMN_INPUTS, usual: str = "lines"
) -> str:
    """Choose the input format: the `usual`, unless the extensions name a `known` one."""
    found = {x if x and x in known else usual for x in map(format_of, files)}
    if len(found) > 1:
        raise click.UsageError(f"the files look like {' and '.join(sorted(found))}; give --input")
    return found.pop()


def _print(job: TagJob, files: Sequence[Path], threads: int) -> None:
    last = b""
    for number, path in enumerate(files, 1):
        if len(files) > 1:
            job = replace(job, writer=replace(job.writer, id_prefix=f"{number}-"))
        # Or the last sentence of a file without a closing blank line would run into the next.
        if job.format in COLUMN_INPUTS and last and last.splitlines()[-1].strip():
            emit(last := b"\n")
        for last in filter(None, job.output([path], threads)):
            emit(last)
