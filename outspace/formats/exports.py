"""Parse JSON and JSON Lines, and hand the records to the reader for the tool that wrote them."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

from outspace.errors import FormatError
from outspace.formats import texts, token_lists
from outspace.formats.lines import Block, is_blank, numbered_lines
from outspace.formats.reading import Located, Place, Reading
from outspace.formats.standoff import annotated, dataturks, generic, label_studio, prodigy
from outspace.formats.standoff.records import TEXT_KEYS, Entry, first, shown

_WRAPPER_KEYS = ("data", "examples", "annotations", "sentences")  # of an object around the records


def read(blocks: Iterable[Block], reading: Reading) -> Iterator[Located]:
    entries = []
    for line, value in _values(numbered_lines(blocks)):
        records = list(_records(value))
        for number, record in enumerate(records, 1):
            place = Place(line, number if len(records) > 1 else None)
            if not isinstance(record, dict):
                raise place.error(f"{shown(record)} is not a labelled text or sentence")
            entries.append((place, record))
    return _sentences(entries, reading)


def read_records(rows: Iterable[tuple[int, dict[str, Any]]], reading: Reading) -> Iterator[Located]:
    """Read the rows of a table, each with its line, as if they were objects of JSON."""
    return _sentences([(Place(line), record) for line, record in rows], reading)


def _sentences(entries: list[Entry], reading: Reading) -> Iterator[Located]:
    """Choose one reader for the whole file, so that a record's gaps cannot change its meaning."""
    records = [record for _, record in entries]
    if any(map(annotated.matches, records)):
        return annotated.read(entries, reading)
    if key := token_lists.tag_key(entries, reading):
        return token_lists.read(entries, key, reading)
    tool = next(
        (x for x in (prodigy, dataturks, label_studio) if any(map(x.matches, records))), generic
    )
    return texts.sentences(list(tool.read(entries, reading)), reading)


def _values(lines: Iterator[tuple[int, str]]) -> Iterator[tuple[int, Any]]:
    """Parse each line or, if the first is not JSON by itself, the whole file."""
    for count, (number, line) in enumerate(each for each in lines if not is_blank(each[1])):
        try:
            value = _parse(line, number)
        except FormatError:
            if count:
                raise
            value = _parse("\n".join(chain([line], (rest for _, rest in lines))), number)
        yield number, value


def _parse(text: str, line: int) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        reason = f"not JSON at character {error.colno}: {error.msg}; look for a title or a cut line"
        # A line of JSON Lines that was cut short shows only at the start of the next.
        raise FormatError(
            reason, line=line + max(error.lineno - 1 - (error.colno == 1), 0)
        ) from None
    except (RecursionError, ValueError):
        raise FormatError("the JSON is nested too deep or holds a huge number", line=line) from None


def _records(value: Any, is_outermost: bool = True) -> Iterator[Any]:
    """Yield the records that a JSON value holds, as one object for each text or sentence."""
    match value:
        case [str(text), dict(notes)]:  # spaCy's training examples
            yield {**notes, "text": text}
        case [[str(), str() | None], *_] if all(isinstance(x, list) and len(x) == 2 for x in value):
            yield {"tokens": [word for word, _ in value], "labels": [tag for _, tag in value]}
        case list() if is_outermost:
            yield from chain.from_iterable(_records(item, False) for item in value)
        case dict() if not (
            first(value, TEXT_KEYS, str | dict) is not None
            or first(value, token_lists.WORD_KEYS, list)
        ):
            inner = first(value, _WRAPPER_KEYS, list)
            yield from chain.from_iterable(_records(x, False) for x in inner) if inner else [value]
        case _ if value not in (None, []):
            yield value
