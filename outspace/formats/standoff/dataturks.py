"""Read DataTurks' exports, where a span has a list of labels, and its end is inclusive."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from outspace.formats.reading import Place, Reading
from outspace.formats.standoff.records import Entry, Mark, MarkedText, mark_of, shown


def matches(record: dict[str, Any]) -> bool:
    match record:
        case {"content": str(), "annotation": [{"points": _}, *_]}:
            return True
    return False


def read(entries: Sequence[Entry], reading: Reading) -> Iterator[MarkedText]:
    for place, record in entries:
        match record:
            case {"content": str(text), "annotation": list(annotations)}:
                marks = [mark for each in annotations for mark in _marks(each, text, place)]
                yield MarkedText(text, marks, place)
            case {"content": str(), "annotation": None}:
                reading.lose("left out a task that has no annotation", place)
            case _:
                raise place.error('this lacks the "content" and "annotation" of the other records')


def _marks(annotation: Any, text: str, place: Place) -> Iterator[Mark]:
    match annotation:
        case {"points": list(points), "label": str() | list() as given}:
            labels = [given] if isinstance(given, str) else given
        case _:
            raise place.error(f"{shown(annotation)} is not a label with points")
    for point in points:
        for label in labels or ["?"]:
            mark = mark_of(point | {"label": label} if isinstance(point, dict) else point, place)
            # Files that were mended for spaCy keep the layout, but not the inclusive ends.
            end = mark.end + (text[mark.start : mark.end] != mark.covered)
            yield mark._replace(end=end, label=mark.label if labels else None)
