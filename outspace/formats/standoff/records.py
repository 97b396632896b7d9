"""The form that every reader of spans gives: a text with marks, whose offsets are unchecked."""

from __future__ import annotations

import json
import re
from collections.abc import Container, Mapping, Sequence
from typing import Any, NamedTuple

from outspace.formats import conllu
from outspace.formats.lines import quote
from outspace.formats.reading import Place, Reading
from outspace.tokenization.segments import Segments

Entry = tuple[Place, dict[str, Any]]  # an object of JSON, or a row of a table

# The names that tools give to each part, the likeliest first.
TEXT_KEYS = ("text", "data", "content", "sentence")
_START_KEYS = ("start", "start_offset", "start_char", "begin")
_END_KEYS = ("end", "end_offset", "end_char")
_LABEL_KEYS = ("label", "labels", "type", "entity_group", "entity", "tag")
_SURROGATE = re.compile("[\ud800-\udfff]")


class Mark(NamedTuple):
    """A span as the file has it."""

    start: int
    end: int
    label: str | None  # None where the labels of this stretch are unknown
    covered: str | None = None  # the text that the file says it covers
    continues: bool = False  # It is a further fragment of the mark before it.


class MarkedText(NamedTuple):
    text: str
    marks: list[Mark]
    place: Place
    is_complete: bool = True  # else the labels outside the marks are unknown
    segments: Segments | None = None  # if the file has tokens too
    # If it is one sentence of a longer text: the offsets at which its later cells start.
    cell_starts: list[int] | None = None


def first(record: Mapping[str, Any], keys: Sequence[str], kind: Any) -> Any:
    """Return the value of the first of `keys` that holds one of type `kind`, or None."""
    for key in keys:
        if isinstance(value := record.get(key), kind):
            return value
    return None


def named_key(reading: Reading, keys: Container[str]) -> str | None:
    """Return the key that `label` names. A field of CoNLL-U, a model's default, may be absent."""
    label = reading.label
    return label if label and (label in keys or label not in conllu.FIELDS) else None


def cell_starts_of(record: Mapping[str, Any], n_tokens: int) -> list[int]:
    """Return the tokens at which our own output says that a model of spans began anew."""
    given = first(record, ["cell_starts"], list) or ()
    return sorted({at for at in given if type(at) is int and 0 < at < n_tokens})


def is_span(value: Any) -> bool:
    """Whether a value has the shape of a span: a start and an end, as a list or an object."""
    if isinstance(value, dict):
        return not (value.keys().isdisjoint(_START_KEYS) or value.keys().isdisjoint(_END_KEYS))
    return isinstance(value, list) and len(value) > 2 and isinstance(value[0], int | float)


def holds_spans(value: Any) -> bool:
    return isinstance(value, list) and any(map(is_span, value))


def mark_of(given: Any, place: Place) -> Mark:
    """Read [start, end, label], or an object with those under any of their usual names."""
    parts, covered = given, None
    if isinstance(given, dict):
        ends = first(given, ["offsets"], list) or [
            first(given, keys, int | float | str) for keys in (_START_KEYS, _END_KEYS)
        ]
        parts = [*ends, first(given, _LABEL_KEYS, str | int | list)]
        covered = first(given, ["text"], str)
    match parts:
        case [start, end, (str(label) | int(label) | [str(label)]), *_] if (
            _is_whole(start) and _is_whole(end) and str(label).strip()
        ):
            return Mark(int(start), int(end), checked(str(label).strip(), place), covered)
    raise place.error(f"{shown(given)} is not a start, an end and one label")


def checked(text: str, place: Place) -> str:
    """Return a string of JSON, unless it is one that no encoding can write."""
    if not text.isascii() and _SURROGATE.search(text):
        raise place.error(f"{quote(text)} holds half of a surrogate pair")
    return text


def shown(value: Any) -> str:
    return quote(json.dumps(value, default=str))


def _is_whole(number: Any) -> bool:
    if isinstance(number, str):
        return number.isdecimal() and len(number) < 19
    return type(number) is int or (type(number) is float and number.is_integer())
