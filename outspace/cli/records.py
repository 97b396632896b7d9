"""The job of `outspace annotate --text-field`: a line of JSON for each record of a data set."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import click

from outspace.cli.job import Job, name_of, open_input
from outspace.errors import blaming
from outspace.formats import jsonl
from outspace.formats.lines import errors_in
from outspace.support.threads import grouped, map_groups

if TYPE_CHECKING:
    from outspace.formats.datasets.fields import TextRecord

RECORD_INPUTS = ("jsonl", "csv", "tsv", "parquet")
_EXTENSIONS = {f".{name}": name for name in RECORD_INPUTS} | {".json": "jsonl", ".ndjson": "jsonl"}
_SHEETS = (".xlsx", ".xlsm", ".xls", ".ods")


def check_options(
    files: Sequence[Path], input: str | None, text_field: str | None, output: str
) -> None:
    """Refuse to read records as prose, or prose as records."""
    mistakes = {
        f"--input {input} needs --text-field": text_field is None and input in RECORD_INPUTS,
        f"--text-field reads records, not --input {input}": (
            text_field is not None and input not in (None, *RECORD_INPUTS)
        ),
        f"--text-field writes JSON Lines, as {output} has no place for the other fields": (
            text_field is not None and output != "jsonl"
        ),
    }
    for message in filter(mistakes.get, mistakes):
        raise click.UsageError(message)
    for path in () if input else files:
        if _extension(path) in _SHEETS:
            raise click.UsageError(
                f"{path} is a spreadsheet; save it as CSV, and give --text-field"
            )
        if _extension(path) in _EXTENSIONS and text_field is None:
            raise click.UsageError(
                f"{path} looks like records; name the field to annotate with --text-field, "
                "or read it as prose with --input text"
            )


@dataclass(frozen=True)
class RecordJob(Job):
    """Adds the annotation of one field to each record. An empty `input` leaves the format open."""

    text_field: str

    def output(self, paths: Sequence[Path], threads: int = 1) -> Iterator[bytes]:
        from outspace.pipelines import GROUP_SIZE, annotator_of, documents_of

        annotator = annotator_of(self.models[0])

        def size(named: tuple[str, TextRecord]) -> float:
            return math.inf if named[1].is_latest else len(named[1].fields)

        def write(group: list[tuple[str, TextRecord]]) -> list[bytes]:
            names, records = zip(*group, strict=True)
            with blaming(f"{names[0]}, {records[0].place}"):
                documents = documents_of(annotator, [record.text for record in records])
            lines = map(jsonl.write_with_annotation, (x.fields for x in records), documents)
            return [line.encode(errors="backslashreplace") for line in lines]

        is_slow = not all(path.is_file() for path in paths)
        return map_groups(write, grouped(self._records(paths), size, GROUP_SIZE), threads, is_slow)

    def _records(self, paths: Sequence[Path]) -> Iterator[tuple[str, TextRecord]]:
        """Yield each record with the name of its input."""
        from outspace.formats.datasets.reader import read_records

        for path in paths:
            format = self.input or _EXTENSIONS.get(_extension(path))
            with open_input(path) as stream, errors_in(name := name_of(path)):
                for record in read_records(stream, format, self.text_field, self.encoding):
                    yield name, record


def _extension(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix
