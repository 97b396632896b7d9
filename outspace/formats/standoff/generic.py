"""Read objects that hold a text and a list of spans, as doccano and spaCy write them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from outspace.formats.lines import quote
from outspace.formats.reading import Reading
from outspace.formats.standoff.records import (
    TEXT_KEYS,
    Entry,
    MarkedText,
    first,
    holds_spans,
    mark_of,
    named_key,
)

_USUAL_KEYS = ("entities", "ents", "spans", "label", "labels", "ner", "annotations")
_NO_GOLD = ("tokens", "words", "sents", "sentences", "offset", "predict")  # starts of keys


def read(entries: Sequence[Entry], reading: Reading) -> Iterator[MarkedText]:
    lists = [_lists_in(record) for _, record in entries]
    keys = _span_keys(entries, lists, reading)
    n_empty = 0
    for (place, record), own in zip(entries, lists, strict=True):
        text, spans = first(record, TEXT_KEYS, str), first(own, keys, list)
        if spans is None and text is not None and any(own.get(key, 0) is None for key in keys):
            reading.lose("left out a text whose spans are null", place)
        elif spans is not None and text is None:
            raise place.error('these spans have no "text" beside them')
        elif spans is None or text is None:
            raise place.error(
                f"the keys {quote(', '.join(record))} are neither tokens and labels, nor text and "
                "spans; --label names the key that holds the labels"
            )
        else:
            n_empty += not spans
            yield MarkedText(text, [mark_of(span, place) for span in spans], place)
    if n_empty:  # doccano can export texts that nobody has looked at.
        reading.remark(f"{n_empty:,} of {len(entries):,} texts have no span, and count as reviewed")


def _lists_in(record: dict[str, Any]) -> dict[str, Any]:
    """Return the record, with each of spaCy's span groups under a key such as spans.sc."""
    if isinstance(groups := record.get("spans"), dict):
        return record | {f"spans.{name}": spans for name, spans in groups.items()}
    return record


def _span_keys(
    entries: Sequence[Entry], lists: list[dict[str, Any]], reading: Reading
) -> list[str]:
    """Return the keys that hold this file's spans. No record may have two that differ."""
    if named := named_key(reading, {key for own in lists for key in own}):
        return [named]
    filled = {key for own in lists for key, value in own.items() if holds_spans(value)}
    keys = sorted(key for key in filled if not key.startswith(_NO_GOLD))
    for (place, _), own in zip(entries if len(keys) > 1 else (), lists, strict=False):
        present = [key for key in keys if isinstance(own.get(key), list)]
        if any(own[key] != own[present[0]] for key in present):
            raise place.error(f"{quote(' and '.join(present))} hold spans; choose one with --label")
    return keys or list(_USUAL_KEYS)
