"""Read the JSON Lines that `outspace annotate` writes: a sentence a record, with all its layers."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from outspace.formats import texts
from outspace.formats.lines import quote
from outspace.formats.reading import Located, Place, Reading
from outspace.formats.standoff.records import (
    Entry,
    MarkedText,
    cell_starts_of,
    checked,
    first,
    mark_of,
    shown,
)

_SPAN_LAYERS = ("entities", "chunks", "noun_phrases")
_NAMES_IN_CONLLU = {"NER": "entities", "Chunk": "chunks"}
_WIDEST_GAP = 1_000_000  # between two sentences of one span


def matches(record: dict[str, Any]) -> bool:
    match record:
        case {"text": str(), "start": int(), "tokens": list(), "noun_phrases": list()}:
            return True
    return False


def read(entries: Sequence[Entry], reading: Reading) -> Iterator[Located]:
    for place, record in entries:
        if not (matches(record) and all(map(_is_token, record["tokens"]))):
            raise place.error('this lacks the "text", "start" or "tokens" that annotate writes')
    tokens = [token for _, record in entries for token in record["tokens"]]
    layers = [name for name in _SPAN_LAYERS[:2] if any(record.get(name) for _, record in entries)]
    layers += [name for name in ("upos", "xpos") if any(token.get(name) for token in tokens)]
    layer = reading.label or (layers or _SPAN_LAYERS)[0]
    layer = _NAMES_IN_CONLLU.get(layer, layer)
    if not reading.label and layers[1:]:
        reading.remark(f"took the labels from {layer}, not {' or '.join(layers[1:])} (--label)")
    if layer in _SPAN_LAYERS:
        return texts.sentences(list(_marked(entries, layer)), reading, are_code_points=True)
    if tokens and layer.partition("+")[0] not in tokens[0]:
        raise entries[0][0].error(f"the tokens have no {quote(layer)}; see --label")
    return (
        _tagged(record["tokens"], layer, place) for place, record in entries if record["tokens"]
    )


def _is_token(token: Any) -> bool:
    match token:
        case {"text": str(), "start": int(), "end": int()}:
            return True
    return False


def _tagged(tokens: list[dict[str, Any]], layer: str, place: Place) -> Located:
    def label(token: dict[str, Any]) -> str | None:
        parts = (token.get(name) for name in layer.split("+"))  # as in upos+feats
        return checked("|".join(str(x) for x in parts if x not in (None, "", "_")), place) or None

    rows = [(checked(token["text"], place), label(token)) for token in tokens]
    return Located(list(rows), [place.line] * len(rows))


def _marked(entries: Sequence[Entry], layer: str) -> Iterator[MarkedText]:
    """Count offsets from each sentence, not from the file. Join those that a span runs across."""
    group: list[Entry] = []
    reach = 0
    for number, (place, record) in enumerate(entries, 1):
        if (spans := first(record, [layer], list)) is None:
            raise place.error(f"{shown(record.get(layer))} is not a list of {layer}")
        group.append((place, record))
        reach = max([reach, *(mark_of(span, place).end for span in spans)])
        if reach <= record["start"] + len(record["text"]) or number == len(entries):
            yield _joined(group, layer)
            group, reach = [], 0


def _joined(group: list[Entry], layer: str) -> MarkedText:
    text, origin, place = "", group[0][1]["start"], group[0][0]
    for _, record in group:
        if not 0 <= (gap := record["start"] - origin - len(text)) <= _WIDEST_GAP:
            raise place.error(f"one of the {layer} ends after its sentence")
        text += " " * gap + record["text"]
    marks = [mark_of(span, place) for _, record in group for span in record[layer]]
    marks = [mark._replace(start=mark.start - origin, end=mark.end - origin) for mark in marks]
    tokens = (token for _, record in group for token in record["tokens"])
    # The words of a multiword token share its offsets.
    offsets = list(dict.fromkeys((x["start"] - origin, x["end"] - origin) for x in tokens))
    edges = [0, *(edge for pair in offsets for edge in pair), len(text)]
    if edges != sorted(edges) or any(start == end for start, end in offsets):
        raise place.error("the offsets of the tokens do not fit the text")
    segments = texts.segments_at(text, [offsets])
    cell_starts = [
        record["tokens"][at]["start"] - origin
        for _, record in group
        for at in cell_starts_of(record, len(record["tokens"]))
    ]
    is_pretokenized = group[0][1].get("pretokenized") is True
    return MarkedText(text, marks, place, True, segments, cell_starts, is_pretokenized)
