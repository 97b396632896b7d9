"""Read Label Studio's exports: JSON, with a task a record; JSON-MIN and CSV, with an annotation."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from outspace.errors import FormatError
from outspace.formats.lines import quote
from outspace.formats.reading import Place, Reading
from outspace.formats.standoff.records import (
    Entry,
    Mark,
    MarkedText,
    first,
    holds_spans,
    is_span,
    mark_of,
    named_key,
    only_predictions,
    shown,
    text_key,
)

_BOOKKEEPING = {
    "id", "annotation_id", "annotator", "created_at", "updated_at", "lead_time", "agreement",
    "history",
}  # fmt: skip
_UNPARSED_SPANS = re.compile(r"""\s*\[\s*\{\s*["']*(start|end)\b""")
_ADDRESS = re.compile(r"(/data/|(https?|s3|gs|azure-blob)://)\S+\.txt(\?\S*)?")


class _Annotation(NamedTuple):
    regions: list[tuple[str, Any]]  # the name of the control that drew each, and its value
    is_ground_truth: bool


class _Task(NamedTuple):
    place: Place
    id: object  # shared by the rows of one task
    data: dict[str, Any]
    annotations: list[_Annotation]


def matches(record: dict[str, Any]) -> bool:
    if "annotation_id" in record or isinstance(record.get("data"), dict):
        return True
    spans = (value[0] for value in record.values() if isinstance(value, list) and value)
    return any(is_span(span) and isinstance(span, dict) and "labels" in span for span in spans)


def read(entries: Sequence[Entry], reading: Reading) -> Iterator[MarkedText]:
    tasks = list(_tasks(entries))
    controls = {name for task in tasks for each in task.annotations for name, _ in each.regions}
    control = named_key(reading, controls)
    if control and control not in controls:
        raise FormatError(f"--label names none of the controls, {quote(', '.join(controls))}")
    drawn = {control} if control else {name for name in controls if "predict" not in name}
    if controls and not drawn:
        raise only_predictions(min(controls))
    for task in tasks:
        reading.lose("left out a task that has no annotation", task.place, not task.annotations)
    done = [(task, _agreed_marks(task, drawn)) for task in tasks if task.annotations]
    if not done and any(record.get("predictions") for _, record in entries):
        raise FormatError("the tasks hold only predictions; submit them, and then export them")
    key = text_key(((x.data, marks) for x, marks in done), done[0][0].place) if done else ""
    # Rows of one task repeat its id and its text. Joined exports may use an id twice.
    rows: dict[object, list[tuple[_Task, list[Mark]]]] = {}
    for task, marks in done:
        if not isinstance(text := task.data.get(key), str):
            raise task.place.error(f"this task has no text under {quote(key)}, as others do")
        if _ADDRESS.fullmatch(text):
            raise task.place.error(f"the text is in {quote(text)}; put it in the task itself")
        rows.setdefault((task.id, text), []).append((task, marks))
    for (task, marks), *others in rows.values():
        if others:
            task.annotations.extend(each for other, _ in others for each in other.annotations)
            marks = _agreed_marks(task, drawn)
        yield MarkedText(task.data[key], marks, task.place)


def _tasks(entries: Sequence[Entry]) -> Iterator[_Task]:
    """Yield a task for each record. A row of JSON-MIN or CSV has one annotation, or none."""
    controls = {key for _, record in entries for key, value in record.items() if holds_spans(value)}
    for number, (place, record) in enumerate(entries):
        if isinstance(data := record.get("data"), dict):
            given = first(record, ("annotations", "completions"), list) or []
            kept = [x for x in given if isinstance(x, dict) and not _is_cancelled(x)]
            yield _Task(place, number, data, [_annotation(each, place) for each in kept])
            continue
        record = {k: [v] if isinstance(v, dict) and is_span(v) else v for k, v in record.items()}
        for key, value in record.items():
            is_damaged = isinstance(value, str) and _UNPARSED_SPANS.match(value)
            if is_damaged or (key in controls and value and not holds_spans(value)):
                raise place.error(f"under {quote(key)}, {shown(value)} is not a list of spans")
        data = {k: v for k, v in record.items() if isinstance(v, str) and k not in _BOOKKEEPING}
        task = _Task(place, str(record["id"]) if "id" in record else number, data, [])
        if record.get("annotation_id", 0) not in (None, "") and not _is_cancelled(record):
            lists = (x for x in record.items() if holds_spans(x[1]))
            regions = [(control, value) for control, values in lists for value in values]
            task.annotations.append(_Annotation(regions, record.get("ground_truth") is True))
        yield task


def _is_cancelled(annotation: dict[str, Any]) -> bool:
    return bool(annotation.get("was_cancelled") or annotation.get("skipped"))


def _annotation(given: dict[str, Any], place: Place) -> _Annotation:
    results = first(given, ["result"], list) or []
    spans = [each for each in results if isinstance(each, dict) and is_span(each.get("value"))]
    if len({str(each["to_name"]) for each in spans if "to_name" in each}) > 1:
        raise place.error("the spans lie in several texts of one task; export each text alone")
    regions = [(str(each.get("from_name")), each["value"]) for each in spans]
    return _Annotation(regions, bool(given.get("ground_truth")))


def _agreed_marks(task: _Task, controls: set[str]) -> list[Mark]:
    """Return the marks of the ground truth, or else those that all annotations share."""
    counted = [each for each in task.annotations if each.is_ground_truth] or task.annotations
    views = [
        _marks([value for name, value in each.regions if name in controls], task.place)
        for each in counted
    ]
    if len(views) > 1 and len({frozenset(mark[:3] for mark in view) for view in views}) > 1:
        raise task.place.error(
            f"the {len(views)} annotations of this task differ; delete all but one, or mark one as "
            "the ground truth and export as JSON"
        )
    return views[0]


def _marks(values: list[Any], place: Place) -> list[Mark]:
    """Read regions. Choices or a taxonomy label only a region that has no plain label."""
    regions: dict[tuple[int, int], tuple[Mark, dict[str, Any]]] = {}
    for value in values:
        if not isinstance(value, dict):
            mark = mark_of(value, place)
            value = {"labels": [mark.label]}
        else:
            mark = mark_of(value | {"label": "?"}, place)
        _, by_kind = regions.setdefault(mark[:2], (mark, {}))
        for key, given in value.items():
            if given:
                kind = "labels" if key.endswith("labels") else key  # such as hypertextlabels
                by_kind.setdefault(kind, []).extend(given if isinstance(given, list) else [given])
    marks = []
    for mark, by_kind in regions.values():
        labels = first(by_kind, ("labels", "label", "taxonomy", "choices"), list) or ()
        names = ("/".join(map(str, each)) if isinstance(each, list) else each for each in labels)
        named = [mark_of([*mark[:2], name], place).label for name in names]
        marks += [Mark(*mark[:2], label, mark.covered) for label in named or [None]]
    return marks
