"""Read objects that hold a text and a list of spans, as doccano and spaCy write them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from outspace.formats.lines import quote
from outspace.formats.reading import Place, Reading
from outspace.formats.standoff.records import (
    TEXT_KEYS,
    Entry,
    Mark,
    MarkedText,
    first,
    holds_spans,
    mark_of,
    named_key,
    only_predictions,
    text_key,
)
from outspace.formats.standoff.tasks import PREDICTED_KEY

_USUAL_KEYS = ("entities", "ents", "spans", "label", "labels", "ner", "annotations")
_NO_GOLD = ("tokens", "words", "sents", "sentences", "offset", "meta.")  # starts of keys
_UNLESS_APPROVED = "if only approved texts were exported, take them all with --label label"


def read(entries: Sequence[Entry], reading: Reading) -> Iterator[MarkedText]:
    lists = [_flattened(record) for _, record in entries]
    keys = _span_keys(entries, lists, reading)
    text_keys, n_empty = _text_keys(entries, lists, keys), 0
    is_vouched_for = keys == [reading.label]
    if entries and not is_vouched_for and all(_is_as_predicted(own, keys) for own in lists):
        raise entries[0][0].error(f"every text's spans are still the model's; {_UNLESS_APPROVED}")
    for (place, record), own in zip(entries, lists, strict=True):
        text, spans = first(record, text_keys, str), first(own, keys, list)
        if spans is None and text is not None and any(own.get(key, 0) is None for key in keys):
            reading.lose("left out a text whose spans are null", place)
        elif spans is not None and text is None:
            raise place.error('these spans have no "text" beside them')
        elif text is not None and spans is None and any(first(x, keys, list) for x in lists):
            raise place.error(
                f"this lacks the {quote(keys[0])} that others have; give [] if the text holds no "
                "span, or null if nobody has looked"
            )
        elif spans is None or text is None:
            raise place.error(
                f"the keys {quote(', '.join(record))} are neither tokens and labels, nor text and "
                "spans; --label names the key that holds the labels"
            )
        elif not is_vouched_for and _is_as_predicted(own, keys):
            what = "left out a text whose spans are still the model's"
            reading.lose(f"{what}; {_UNLESS_APPROVED}", place)
        else:
            n_empty += not spans
            yield MarkedText(text, _agreed_marks(spans, text, place), place)
    if n_empty:  # doccano can export texts that nobody has looked at.
        reading.remark(f"{n_empty:,} of {len(entries):,} texts have no span, and count as reviewed")


def _is_as_predicted(record: dict[str, Any], keys: list[str]) -> bool:
    """Whether `outspace review` wrote these very spans. No export says if somebody approved."""
    predicted, spans = first(record, [PREDICTED_KEY], list), first(record, keys, list)
    if predicted is None or spans is None:
        return False
    return sorted(map(str, predicted)) == sorted(map(str, spans))


def _flattened(record: dict[str, Any]) -> dict[str, Any]:
    """Return the record, with what its objects hold under keys such as spaCy's spans.sc."""
    groups = ((key, group) for key, group in record.items() if isinstance(group, dict))
    inner = {f"{key}.{name}": value for key, group in groups for name, value in group.items()}
    return record | inner if inner else record


def _text_keys(
    entries: Sequence[Entry], lists: list[dict[str, Any]], keys: list[str]
) -> Sequence[str]:
    """Return the usual keys of a text or, if the file has none of them, the one that fits."""
    if any(first(own, TEXT_KEYS, str) is not None for own in lists):
        return TEXT_KEYS
    marked = [
        (record, [mark_of(span, place) for span in spans])
        for (place, record), own in zip(entries, lists, strict=True)
        if holds_spans(spans := first(own, keys, list))
    ]
    return [text_key(marked, entries[0][0])] if marked else TEXT_KEYS


def _agreed_marks(spans: list[Any], text: str, place: Place) -> list[Mark]:
    """Read the spans of one text. doccano lists those of all its users together."""
    marks = [mark_of(span, place, text) for span in spans]
    views: dict[str, set[tuple[Any, ...]]] = {}
    for span, mark in zip(spans, marks, strict=True):
        if isinstance(span, dict) and "user" in span:
            views.setdefault(str(span["user"]), set()).add(mark[:3])
    if len(set(map(frozenset, views.values()))) > 1:
        raise place.error(f"the spans of this text's {len(views)} users differ; keep those of one")
    return marks


def _span_keys(
    entries: Sequence[Entry], lists: list[dict[str, Any]], reading: Reading
) -> list[str]:
    """Return the keys that hold this file's spans. No record may have two that differ."""
    if named := named_key(reading, {key for own in lists for key in own}):
        return [named]
    filled = {key for own in lists for key, value in own.items() if holds_spans(value)}
    layers = sorted(key for key in filled - {PREDICTED_KEY} if not key.startswith(_NO_GOLD))
    keys = [key for key in layers if not key.startswith("predict")]
    if layers and not keys:
        raise only_predictions(layers[0])
    for (place, _), own in zip(entries if len(keys) > 1 else (), lists, strict=False):
        present = [key for key in keys if isinstance(own.get(key), list)]
        if any(own[key] != own[present[0]] for key in present):
            raise place.error(f"{quote(' and '.join(present))} hold spans; choose one with --label")
    return keys or list(_USUAL_KEYS)
