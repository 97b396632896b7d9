"""The command `outspace annotate`, which writes all that a pipeline finds in texts."""

from __future__ import annotations

import io
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import click

from outspace.cli import destination, flags
from outspace.cli.base import INPUT_FILE, Command, emit
from outspace.cli.job import STDIN, Job, Task, TextJob
from outspace.cli.records import RECORD_INPUTS, RecordJob, check_options
from outspace.cli.tag import FILES, input_of
from outspace.formats.streams import DOCUMENT_INPUTS, Batch, read_documents
from outspace.formats.writers import ANNOTATION_OUTPUTS, write_annotations

if TYPE_CHECKING:
    from outspace.components.runner import Annotator


@click.command(cls=Command)
@click.argument("files", nargs=-1, type=FILES)
@flags.models(default=["en"])
@click.option(
    "--input",
    type=click.Choice([*DOCUMENT_INPUTS, *RECORD_INPUTS]),
    help="text: running text; lines: a sentence a line; tokens: the same, split at spaces; conllu: "
    "its words are annotated afresh. The others are records, for --text-field.  "
    "[default: text, or what the extension says]",
)
@click.option(
    "--text-field",
    metavar="NAME",
    help="Read records, annotate this field of each, and keep the others.",
)
@click.option("--output", type=click.Choice(ANNOTATION_OUTPUTS), default="jsonl", show_default=True)
@click.option(
    "--names",
    "name_files",
    type=INPUT_FILE,
    multiple=True,
    help="Known names: CSV or TSV, with a label and a name in each row. It may be repeated.",
)
@click.option(
    "--patterns",
    "pattern_files",
    type=INPUT_FILE,
    multiple=True,
    help="The same, with a regular expression for a name.",
)
@flags.encoding
@click.option("--threads", type=click.IntRange(1, 1024), default=1, help="Work on this many.")
@destination.flags
def annotate(
    files: tuple[Path, ...],
    names: tuple[str, ...],
    input: str | None,
    text_field: str | None,
    output: str,
    name_files: tuple[Path, ...],
    pattern_files: tuple[Path, ...],
    encoding: str,
    threads: int,
    out_dir: Path | None,
    overwrite: bool,
    scheduler: str | None,
) -> None:
    """Find the sentences, tags, lemmas, trees and spans in FILES, or standard input."""
    from outspace.components.names import KnownNames
    from outspace.pipelines import annotator_of, pipeline

    files = files or (STDIN,)
    destination.check(files, out_dir, overwrite, scheduler)
    check_options(files, input, text_field, output)
    try:
        models = [pipeline(*names)]
    except TypeError as error:
        raise ValueError(str(error)) from None
    if name_files or pattern_files:
        listed = KnownNames.read(name_files, pattern_files, encoding)
        models[0].names = KnownNames.joined([models[0].names, listed])
    assert annotator_of(models[0]).chains  # for its errors
    job: Job
    if text_field is None:
        job = AnnotateJob(models, input or input_of(files, ["conllu"], "text"), output, encoding)
    else:
        job = RecordJob(models, input or "", output, encoding, text_field)
    if out_dir is None:
        for data in job.output(files, threads):
            emit(data)
    else:
        from outspace.cli.batch import write_files

        other_inputs: list[str | Path] = [*names, *name_files, *pattern_files]
        write_files(job, files, out_dir, threads, scheduler, other_inputs, overwrite)


@dataclass(frozen=True)
class AnnotateJob(TextJob):
    """Writes all that a pipeline finds."""

    @property
    def _annotator(self) -> Annotator:
        from outspace.pipelines import annotator_of

        return annotator_of(self.models[0])

    def tasks(self, paths: Sequence[Path]) -> Iterator[Task]:
        if self.format != "html":
            yield from super().tasks(paths)
            return
        from outspace.annotation import html

        yield html.HEAD.encode
        for path in paths:
            yield html.OPENING.encode
            yield from super().tasks([path])
            yield html.CLOSING.encode
        yield html.FOOT.encode

    def batches(self, stream: io.BufferedIOBase) -> Iterator[Batch]:
        annotator = self._annotator
        return read_documents(
            stream, self.input, self.encoding, annotator.tokenizer, annotator.passages
        )

    def write(self, batch: Batch) -> bytes:
        self._annotator.apply(batch.document, by_line=self.input != "text")
        return write_annotations(batch, self.format, self.input)
