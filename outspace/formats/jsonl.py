"""JSON Lines: an object a sentence. It can hold any word and any label."""

from __future__ import annotations

import json
from collections.abc import Sequence

from outspace.formats.record import Record
from outspace.spans import decode

_encode = json.JSONEncoder(ensure_ascii=False, allow_nan=False).encode


def write(
    record: Record,
    columns: Sequence[Sequence[str]],
    *,
    chunks: bool,
    confidences: Sequence[float] | None,
    rank: int | None,
    cost: float | None,
) -> str:
    offsets = record.offsets()
    fields = {
        "line": record.line,
        "start": record.start,
        "text": record.text,
        "tokens": record.words,
        "offsets": offsets,
        "earlier_labels": columns[:-1] or None,
        "labels": columns[-1],
        "confidences": None if confidences is None else [round(float(p), 4) for p in confidences],
        "spans": _spans(columns[-1], offsets) if chunks else None,
        "rank": rank,
        "cost": None if cost is None else float(cost),
    }
    line = _encode({name: value for name, value in fields.items() if value is not None})
    for line_break in "\x85\u2028\u2029":  # Legal in JSON, but some readers end a line there.
        line = line.replace(line_break, f"\\u{ord(line_break):04x}")
    return line + "\n"


def _spans(labels: Sequence[str], offsets: list[tuple[int, int]] | None) -> list[dict[str, object]]:
    return [
        span._asdict()
        | ({"offsets": (offsets[span.start][0], offsets[span.end - 1][1])} if offsets else {})
        for span in decode(labels)
    ]
