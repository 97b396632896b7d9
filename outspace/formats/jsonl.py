"""JSON Lines, an object a sentence, in the layouts of `tag` and of `annotate`."""

from __future__ import annotations

import json
from bisect import bisect_left
from collections.abc import Sequence
from typing import Any

from outspace.annotation.document import Chunk, Document, Sentence, Token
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


def write_annotations(document: Document, offset: int, n_before: int, file: str | None) -> str:
    """Write each sentence with an object for each token and span.

    Offsets count on from `offset`, and heads from `n_before` words.
    """

    def spelt(row: Chunk | Token | Sentence) -> dict[str, Any]:
        fields = zip(row._fields, row, strict=True)
        return dict(fields, start=offset + row.start, end=offset + row.end)

    tokens, lines = list(map(spelt, document.tokens)), []
    for name, tags in document.tags.items():
        for token, tag in zip(tokens, tags, strict=True):
            token[name] = tag
    for token in tokens if document.heads is not None else ():
        token["head"] = None if token["head"] is None else n_before + token["head"]
    sentences = document.sentences, document.by_sentence(tokens), cells_by_sentence(document)
    for sentence, own, cell_starts in zip(*sentences, strict=True):
        fields: dict[str, Any] = {"file": file} if file else {}
        fields |= {**spelt(sentence), "tokens": own}
        if cell_starts:
            fields["cell_starts"] = cell_starts
        if not document.has_layout:
            fields["pretokenized"] = True
        if document.heads is not None:
            fields["first_token"] = n_before
            n_before += len(own)
        for name in ("entities", "chunks", "noun_phrases"):
            found = getattr(document, name)
            first, after = (bisect_left(found, (at,)) for at in (sentence.start, sentence.end))
            fields[name] = list(map(spelt, found[first:after]))
        lines.append(_line(fields))
    return "".join(lines)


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
