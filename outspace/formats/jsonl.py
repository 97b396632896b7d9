"""JSON Lines, an object a sentence, in the layouts of `tag` and of `annotate`."""

from __future__ import annotations

import json
from bisect import bisect_left
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from outspace._core.strings import JsonRows
from outspace.annotation.document import Chunk, Document
from outspace.formats.record import Record
from outspace.spans import decode

ANNOTATION = "annotation"  # the field that a record's document goes in
_encode = json.JSONEncoder(ensure_ascii=False, allow_nan=False).encode


def write(
    record: Record,
    columns: Sequence[Sequence[str]],
    chunks: bool = False,
    cell_starts: Sequence[int] = (),
    *,
    confidences: Sequence[float] | None = None,
    rank: int | None = None,
    cost: float | None = None,
) -> str:
    """Write a sentence with lists of words and labels. Offsets count from its start."""
    offsets = record.offsets()
    fields = {
        "line": record.line,
        "start": record.start,
        "text": record.text,
        "tokens": record.words,
        "offsets": offsets,
        "cell_starts": cell_starts or None,
        "earlier_labels": columns[:-1] or None,
        "labels": columns[-1],
        "confidences": None if confidences is None else [round(float(p), 4) for p in confidences],
        "spans": _spans(columns[-1], offsets) if chunks else None,
        "rank": rank,
        "cost": None if cost is None else float(cost),
    }
    return _line({name: value for name, value in fields.items() if value is not None})


def write_annotations(document: Document, offset: int, n_before: int, file: str | None) -> bytes:
    """Write each sentence with an object for each token and span.

    Offsets count on from `offset`, and heads from `n_before` words.
    """
    _, starts, ends, firsts = document.segments
    shifts = {"start": offset, "end": offset, "head": n_before}
    tokens = JsonRows({**document.token_columns(), **document.tags}, shifts, _spelt)
    lists = []
    for name in ("entities", "chunks", "noun_phrases"):
        found = getattr(document, name)
        columns = {field: [span[at] for span in found] for at, field in enumerate(Chunk._fields)}
        lists.append((name.encode(), columns["start"], JsonRows(dict(columns), shifts, _spelt)))
    opening = b'{"file": %b, ' % _spelt(file) if file else b"{"
    sentences, parts = zip(pairwise(firsts.tolist()), cells_by_sentence(document), strict=True), []
    for (first, after), cell_starts in sentences:
        start, end = starts.item(first), ends.item(after - 1)
        fields = _spelt(document.text[start:end]), offset + start, offset + end
        parts += [opening, b'"text": %b, "start": %d, "end": %d, "tokens": ' % fields]
        parts.append(tokens.array(first, after))
        if cell_starts:
            parts.append(b', "cell_starts": %b' % _spelt(cell_starts))
        if not document.has_layout:
            parts.append(b', "pretokenized": true')
        if document.heads is not None:
            parts.append(b', "first_token": %d' % (n_before + first))
        for key, lefts, rows in lists:
            own = rows.array(bisect_left(lefts, start), bisect_left(lefts, end))
            parts.append(b', "%b": %b' % (key, own))
        parts.append(b"}\n")
    return b"".join(parts)


def cells_by_sentence(document: Document) -> list[list[int]]:
    """For each sentence, list the later words at which the models of spans began anew."""
    firsts = document.segments.sentence_starts.tolist()
    found: list[list[int]] = [[] for _ in firsts[1:]]
    for at in sorted(set().union(*document.cells.values()).difference(firsts)):
        number = bisect_left(firsts, at) - 1
        found[number].append(at - firsts[number])
    return found


def write_with_annotation(fields: str, document: Document) -> str:
    """Write a record, whose `fields` are a JSON object already, with its document added."""
    return _ended(f'{fields[:-1]}, "{ANNOTATION}": {_encode(document.to_dict())}}}')


def _spelt(value: Any) -> bytes:
    return _ended(_encode(value))[:-1].encode(errors="backslashreplace")


def _line(fields: dict[str, Any]) -> str:
    return _ended(_encode(fields))


def _ended(line: str) -> str:
    for line_break in "\x85\u2028\u2029":  # Legal in JSON, but some readers end a line there.
        line = line.replace(line_break, f"\\u{ord(line_break):04x}")
    return line + "\n"


def _spans(labels: Sequence[str], offsets: list[tuple[int, int]] | None) -> list[dict[str, object]]:
    return [
        span._asdict()
        | ({"offsets": (offsets[span.start][0], offsets[span.end - 1][1])} if offsets else {})
        for span in decode(labels)
    ]
