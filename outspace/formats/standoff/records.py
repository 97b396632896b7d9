"""The form that every reader of spans gives: a text with marks, whose offsets are unchecked."""

from __future__ import annotations

import json
import re
from collections import Counter
from collections.abc import Container, Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from outspace.errors import FormatError
from outspace.formats import conllu
from outspace.formats.lines import quote
from outspace.formats.reading import Place, Reading
from outspace.tokenization.segments import Segments

Entry = tuple[Place, dict[str, Any]]  # an object of JSON, or a row of a table

# The names that tools give to each part, the likeliest first.
TEXT_KEYS = ("text", "data", "content", "sentence")
_ENDINGS = ("", "_offset", "_char", "_index", "_idx", "_pos", "Offset", "Char", "Index")
_START_KEYS, _END_KEYS = (
    tuple(name + ending for name in names for ending in _ENDINGS)
    for names in (("start", "begin", "Start", "Begin"), ("end", "End"))
)
_LABEL_KEYS = (
    "label", "labels", "type", "entity_group", "entity_type", "entity", "tag", "category", "class",
    "Label", "Type",
)  # fmt: skip
_LOOSE_QUOTE_KEYS = ("value", "word", "mention", "surface", "quote", "entity")  # maybe normalised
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
    is_pretokenized: bool = False  # Its segments were given, and no tokenizer may replace them.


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


def only_predictions(key: str) -> FormatError:
    return FormatError(
        f"the only spans are under {quote(key)}, like a model's; to take them, name it with --label"
    )


def cell_starts_of(record: Mapping[str, Any], n_tokens: int) -> list[int]:
    """Return the tokens at which our own output says that a model of spans began anew."""
    given = first(record, ["cell_starts"], list) or ()
    return sorted({at for at in given if type(at) is int and 0 < at < n_tokens})


def is_span(value: Any) -> bool:
    """Whether a value has the shape of a span: a start and an end, as a list or an object."""
    if isinstance(value, dict):
        return all(_keys_of_ends(tuple(value)))
    match value:
        case [int() | float(), _, _, *_] | [str(), int(), int(), *_]:
            return True
    return False


def holds_spans(value: Any) -> bool:
    return isinstance(value, list) and any(map(is_span, value))


def text_key(records: Iterable[tuple[Mapping[str, Any], list[Mark]]], place: Place) -> str:
    """Return the key of the string that the spans quote, or else that is named like a text."""
    scores: Counter[str] = Counter()
    for record, marks in records:
        for key, text in record.items():
            if isinstance(text, str):
                quotes = (m.covered for m in marks[:3] if m.covered)
                fits = all(mark.end <= 2 * len(text) for mark in marks)
                scores[key] += fits + sum(each in text for each in quotes)
                scores[key] += any(m.covered == text[m.start : m.end] for m in marks[:3])
    highest = max(scores.values(), default=0)
    keys = [key for key, score in scores.items() if score == highest]
    keys = [key for name in TEXT_KEYS for key in keys if key.lower() == name][:1] or keys
    if len(keys) != 1:
        raise place.error('cannot tell which key holds the text of the spans; call it "text"')
    return keys[0]


def mark_of(given: Any, place: Place, text: str = "") -> Mark:
    """Read [start, end, label], or an object with those under any of their usual names."""
    parts, covered = given, None
    if isinstance(given, dict):
        ends = first(given, ["offsets"], list) or [
            first(given, keys, int | float | str) for keys in _keys_of_ends(tuple(given))
        ]
        parts = [*ends, first(given, _LABEL_KEYS, str | int | list)]
        covered = first(given, ("text", "Text"), str)
    elif isinstance(given, list) and is_span(given) and isinstance(given[0], str):
        parts = [*given[1:3], given[0]]
    match parts:
        case [start, end, (str(label) | int(label) | [str(label)]), *_] if (
            _is_whole(start) and _is_whole(end) and str(label).strip()
        ):
            start, end = int(start), int(end)
            if covered is None and text and isinstance(given, dict):
                pieces = text[start:end], text[start : end + 1]
                covered = next((x for x in map(given.get, _LOOSE_QUOTE_KEYS) if x in pieces), None)
            return Mark(start, end, checked(str(label).strip(), place), covered)
    raise place.error(f"{shown(given)} is not a start, an end and one label")


def checked(text: str, place: Place) -> str:
    """Return a string of JSON, unless it is one that no encoding can write."""
    if not text.isascii() and _SURROGATE.search(text):
        raise place.error(f"{quote(text)} holds half of a surrogate pair")
    return text


def shown(value: Any) -> str:
    return quote(json.dumps(value, default=str))


@lru_cache(maxsize=256)
def _keys_of_ends(keys: tuple[str, ...]) -> list[list[str]]:
    """Return those of an object's keys that may hold its start, and those for its end."""
    return [[key for key in usual if key in keys] for usual in (_START_KEYS, _END_KEYS)]


def _is_whole(number: Any) -> bool:
    if isinstance(number, str):
        return number.isdecimal() and len(number) < 19
    return type(number) is int or (type(number) is float and number.is_integer())
