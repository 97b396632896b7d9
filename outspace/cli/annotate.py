"""The command `outspace annotate`, which writes all that a pipeline finds in texts."""

from __future__ import annotations

import io
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import click

from outspace.annotation import html
from outspace.cli import destination, flags
from outspace.cli.base import Command, emit
from outspace.cli.job import STDIN, Job, Task
from outspace.cli.tag import FILES
from outspace.formats.lines import read_verbatim
from outspace.formats.streams import Batch, text_batches
from outspace.formats.writers import ANNOTATION_OUTPUTS, write_annotations

if TYPE_CHECKING:
    from outspace.components.runner import Annotator


@click.command(cls=Command)
@click.argument("files", nargs=-1, type=FILES)
@flags.models(default=["en-pos", "en-upos", "en-chunk", "en-ner"])
@click.option("--output", type=click.Choice(ANNOTATION_OUTPUTS), default="jsonl", show_default=True)
@flags.encoding
@click.option("--threads", type=click.IntRange(1, 1024), default=1, help="Work on this many.")
@destination.flags
def annotate(
    files: tuple[Path, ...],
    names: tuple[str, ...],
    output: str,
    encoding: str,
    threads: int,
    out_dir: Path | None,
    overwrite: bool,
    scheduler: str | None,
) -> None:
    """Find the sentences, tags, lemmas, phrases and entities in FILES, or standard input."""
    from outspace.pipelines import pipeline

    files = files or (STDIN,)
    destination.check(files, out_dir, overwrite, scheduler)
    try:
        job = AnnotateJob([pipeline(*names)], "text", output, encoding)
    except TypeError as error:
        raise ValueError(str(error)) from None
    if out_dir is None:
        for data in job.output(files, threads):
            emit(data)
    else:
        from outspace.cli.batch import write_files

        write_files(job, files, out_dir, threads, scheduler, names, overwrite)


class AnnotateJob(Job):
    """Writes all that a pipeline finds."""

    @cached_property
    def _annotator(self) -> Annotator:
        from outspace.pipelines import annotator_of

        return annotator_of(self.models[0])

    def tasks(self, paths: Sequence[Path]) -> Iterator[Task]:
        if self.format != "html":
            yield from super().tasks(paths)
            return
        yield html.HEAD.encode
        for path in paths:
            yield html.OPENING.encode
            yield from super().tasks([path])
            yield html.CLOSING.encode
        yield html.FOOT.encode

    def batches(self, stream: io.BufferedIOBase) -> Iterator[Batch]:
        parts = (text for _, text in read_verbatim(stream, self.encoding))
        return text_batches(parts, self._annotator.tokenizer, len(self._annotator.chains) > 1)

    def write(self, batch: Batch) -> bytes:
        self._annotator.apply(batch.document)
        errors = "replace" if self.format == "html" else "backslashreplace"
        return write_annotations(batch, self.format).encode(errors=errors)
