"""Choose the reader of a data set, by the user's word, the file's name or its first character."""

from __future__ import annotations

import io
from collections.abc import Iterator
from itertools import chain

from outspace.formats.datasets import delimited, json_lines
from outspace.formats.datasets.fields import TextRecord
from outspace.formats.lines import read_verbatim, whole_lines


def read_records(
    stream: io.BufferedIOBase, format: str | None, field: str, encoding: str
) -> Iterator[TextRecord]:
    """Yield the records of "jsonl", "csv", "tsv" or "parquet". Raises FormatError at a bad one."""
    opening = stream.peek(4) if not format and isinstance(stream, io.BufferedReader) else b""
    if format == "parquet" or opening.startswith(b"PAR1\x15"):
        from outspace.formats.datasets import parquet

        yield from parquet.read(stream, field, encoding)
        return
    # Not splitlines(), which also breaks at U+0085 and U+2028.
    pieces = (
        (line, io.StringIO(text, newline="").readlines())
        for line, text in whole_lines(read_verbatim(stream, encoding))
    )
    seen, start = [], ""
    while not start and (piece := next(pieces, None)):
        seen.append(piece)
        start = "".join(piece[1]).lstrip()[:2]
    if format == "jsonl" or (not format and start.startswith(("{", "[{", "[\n", "[\r"))):
        yield from json_lines.read(chain(seen, pieces), field)
    else:
        lines = chain.from_iterable(lines for _, lines in chain(seen, pieces))
        yield from delimited.read(lines, field, "\t" if format == "tsv" else ",")
