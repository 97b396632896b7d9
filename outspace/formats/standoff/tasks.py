"""Write texts with predicted spans, as Label Studio and doccano import them for correction."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping, Sequence
from html import escape
from typing import Any, NamedTuple

from outspace.annotation.document import Chunk

# doccano exports imported spans as it does a person's, but it hands back any other key untouched.
PREDICTED_KEY = "predicted_by_outspace"
_CONTROL, _TEXT = "label", "text"  # as in Label Studio's own template for named entities


class Task(NamedTuple):
    text: str
    spans: Sequence[Chunk]
    origin: Mapping[str, Any]  # further fields, which both tools keep


def for_doccano(tasks: Iterable[Task]) -> str:
    """Return JSON Lines. doccano counts UTF-16 units."""
    lines = []
    for text, spans, origin in tasks:
        rows = [[_units(text[:start]), _units(text[:end]), label] for start, end, label, _ in spans]
        lines.append(json.dumps({"text": text, "label": rows, **origin, PREDICTED_KEY: rows}))
    return "".join(f"{line}\n" for line in lines)


def for_label_studio(tasks: Iterable[Task]) -> str:
    """Return a list in JSON, with a task a line. Label Studio counts code points."""
    lines = []
    for number, (text, spans, origin) in enumerate(tasks):
        regions = [
            {
                "id": f"{number}-{start}",
                "from_name": _CONTROL,
                "to_name": _TEXT,
                "type": "labels",
                "value": {"start": start, "end": end, "text": covered, "labels": [label]},
            }
            for start, end, label, covered in spans
        ]
        predictions = [{"model_version": "outspace", "result": regions}]
        lines.append(json.dumps({"data": {_TEXT: text, **origin}, "predictions": predictions}))
    return "[\n" + ",\n".join(lines) + "\n]\n"


def label_studio_config(types: Iterable[str]) -> str:
    """Return the labelling config under which Label Studio shows those predictions."""
    labels = "".join(f'    <Label value="{escape(name)}"/>\n' for name in types)
    return (
        "<View>\n"
        "  <Style>.htx-text { white-space: pre-wrap; }</Style>\n"
        f'  <Labels name="{_CONTROL}" toName="{_TEXT}">\n{labels}  </Labels>\n'
        f'  <Text name="{_TEXT}" value="${_TEXT}"/>\n'
        "</View>\n"
    )


def _units(text: str) -> int:
    return len(text.encode("utf-16-le", "surrogatepass")) // 2
