"""Read what Prodigy's db-out writes: a row for each answer, and maybe several for one text."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

from outspace.formats.reading import Place, Reading
from outspace.formats.standoff.records import Entry, Mark, MarkedText, first, mark_of, named_key

_REFUSALS = ("reject", "ignore")
_VIEWS_OF_TEXTS = ("classification", "choice", "text")


def matches(record: dict[str, Any]) -> bool:
    return "_view_id" in record or record.get("answer") in ("accept", *_REFUSALS)


def read(entries: Sequence[Entry], reading: Reading) -> Iterator[MarkedText]:
    key = named_key(reading, {key for _, record in entries for key in record}) or "spans"
    by_text: dict[object, list[Entry]] = {}
    for number, (place, record) in enumerate(entries):
        if record.get("answer") in _REFUSALS:
            reading.lose("left out a text that was rejected or ignored", place)
        elif record.get("_view_id") in _VIEWS_OF_TEXTS and not record.get(key):
            reading.lose("left out an answer that classifies a whole text", place)
        elif record.get("answer", "accept") != "accept" or first(record, ["text"], str) is None:
            raise place.error('this needs a "text", and an "answer" of accept, reject or ignore')
        else:
            is_merged = "_input_hash" in record or not _is_complete(record)
            by_text.setdefault(record["text"] if is_merged else number, []).append((place, record))
    for rows in by_text.values():
        marks = [_marks(record, key, place) for place, record in rows]
        views: dict[str, set[tuple[Any, ...]]] = {}  # of the whole text, by annotator
        for (_, record), own in zip(rows, marks, strict=True):
            if _is_complete(record):
                annotator = str(record.get("_annotator_id") or record.get("_session_id"))
                views.setdefault(annotator, set()).update(mark[:3] for mark in own)
        if len(set(map(frozenset, views.values()))) > 1:
            reason = "the annotators of this text differ; settle on one answer with prodigy review"
            raise rows[-1][0].error(reason)
        if _contradict(marks):
            raise rows[-1][0].error("the answers for this text mark the same words differently")
        place, record = rows[0]
        yield MarkedText(
            record["text"], [mark for own in marks for mark in own], place, bool(views)
        )


def _contradict(answers: list[list[Mark]]) -> bool:
    """Whether spans overlap, though no one answer has both."""
    rows: dict[tuple[Any, ...], set[int]] = {}
    for number, marks in enumerate(answers if len(answers) > 1 else ()):
        for mark in marks:
            rows.setdefault(mark[:3], set()).add(number)
    return any(b[0] < a[1] and rows[a].isdisjoint(rows[b]) for a, b in pairwise(sorted(rows)))


def _is_complete(record: dict[str, Any]) -> bool:
    """Whether the whole text was judged. The "ner" view asks only about the spans that it shows."""
    return record.get("_view_id") not in ("ner", "spans") or bool(record.get("no_missing"))


def _marks(record: dict[str, Any], key: str, place: Place) -> list[Mark]:
    spans = first(record, [key, "entities", "label"], list) or []
    kept = (x for x in spans if not (isinstance(x, dict) and x.get("answer") in _REFUSALS))
    return [mark_of(span, place) for span in kept]
