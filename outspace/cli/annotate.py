"""`outspace annotate`."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from outspace import limits
from outspace.cli import destination, flags
from outspace.cli.base import Command, emit
from outspace.cli.job import STDIN, Piece, name_of, open_input
from outspace.cli.tag import FILES
from outspace.errors import FormatError
from outspace.formats.lines import errors_in, read_verbatim
from outspace.frontends.base import predictor_of
from outspace.support.threads import map_in_order

if TYPE_CHECKING:
    from outspace.components.runner import Annotator
    from outspace.formats.writers import Place
    from outspace.tokenization.base import Splitting
    from outspace.tokenization.segments import Segments

_UP_TO_BLANK_LINE = re.compile(r".*(?:\n|\r(?!\n))[ \t]*(?:\n|\r\n?)", re.DOTALL)
_LONG_PARAGRAPH = 200_000  # characters


@click.command(cls=Command)
@click.argument("files", nargs=-1, type=FILES)
@flags.models(default=["en-pos", "en-upos", "en-chunk", "en-ner"])
@click.option(
    "--output", type=click.Choice(["jsonl", "conllu", "html"]), default="jsonl", show_default=True
)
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
        job = Annotation(pipeline(*names).models, output, encoding)
    except TypeError as error:
        raise ValueError(str(error)) from None
    if out_dir is None:
        for data in job.outputs(files, threads):
            emit(data)
    else:
        from outspace.cli.batch import write_files

        write_files(job, files, out_dir, threads, scheduler, names, overwrite)


@dataclass(frozen=True)
class Annotation:
    """Everything that decides the output, the input aside. It pickles."""

    models: Sequence[Any]
    format: str
    encoding: str

    def output(self, path: Path, threads: int = 1) -> Iterator[bytes]:
        return self.outputs([path], threads)

    def outputs(self, paths: Sequence[Path], threads: int) -> Iterator[bytes]:
        """Yield each part of the output as soon as its input has arrived."""
        return map_in_order(lambda piece: piece(), self._pieces(paths), threads, slow=True)

    def _pieces(self, paths: Sequence[Path]) -> Iterator[Piece]:
        from outspace.annotation import html
        from outspace.components.runner import Annotator
        from outspace.formats.writers import Place

        def markup(text: str) -> Piece:
            return (text if self.format == "html" else "").encode

        annotator, n_sentences = Annotator(list(map(predictor_of, self.models))), 0
        yield markup(html.HEAD)
        for path in paths:
            yield markup(html.OPENING)
            name, n_characters = name_of(path) if len(paths) > 1 else None, 0
            with open_input(path) as stream, errors_in(name_of(path)):
                parts = read_verbatim(stream, self.encoding)
                for text, following in _passages(parts, annotator.splitting):
                    segments = annotator.splitting.segment(text)
                    place = Place(name, n_characters, n_sentences, following)
                    yield partial(self._write, annotator, text, segments, place)
                    n_characters += len(text)
                    n_sentences += len(segments.sentence_starts) - 1
            yield markup(html.CLOSING)
        yield markup(html.FOOT)

    def _write(self, annotator: Annotator, text: str, segments: Segments, place: Place) -> bytes:
        from outspace.annotation import html
        from outspace.formats import writers

        document = annotator(text, segments)
        if self.format == "html":
            return html.marked(text, document.entities).encode(errors="replace")
        write = writers.jsonl if self.format == "jsonl" else writers.conllu
        return "".join(write(document, place)).encode(errors="backslashreplace")


def _passages(parts: Iterable[tuple[int, str]], splitting: Splitting) -> Iterator[tuple[str, str]]:
    """The text cut between paragraphs, or a long one's sentences; each with the next character."""
    text = ""
    for line, more in parts:
        text += more
        cut = match.end() if (match := _UP_TO_BLANK_LINE.match(text)) else 0
        if not cut and len(text) > _LONG_PARAGRAPH:
            _, starts, _, firsts = splitting.segment(text)
            openings = starts[firsts[1:-1]].tolist()
            cut = max(openings or [0], key=lambda at: (text[at - 1] in "\r\n", at))
        if cut:
            yield text[:cut], text[cut : cut + 1]
            text = text[cut:]
        elif len(text) > limits.MAX_LINE_LENGTH:
            reason = f"the sentence is longer than {limits.MAX_LINE_LENGTH:,} characters"
            raise FormatError(reason, line=line)
    if text:
        yield text, ""
