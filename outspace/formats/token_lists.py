"""Read records that list tokens and their tags, as Hugging Face and `outspace tag` write them."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

from outspace import limits
from outspace.formats.lines import quote, too_long
from outspace.formats.reading import Located, Place, Reading, without_blank_words
from outspace.formats.standoff.records import (
    Entry,
    cell_starts_of,
    checked,
    first,
    holds_spans,
    named_key,
)
from outspace.spans import decode, is_chunk_tag, split

# The names that tools give to each part, the likeliest first.
WORD_KEYS = ("tokens", "words", "token", "sentence")
_MAIN_KEYS = ("labels", "ner_tags", "tags", "ner", "label")  # None of these outranks another.
_TAG_KEYS = (*_MAIN_KEYS, "upos", "pos_tags", "chunk_tags", "xpos", "pos")
_CHUNK_NAMES = ("ner", "chunk", "ent", "iob", "bio")
_GOLD_KEY = re.compile("gold|true|truth|correct|manual|human|review", re.IGNORECASE)
_LABELS_KEY = re.compile("tag|label", re.IGNORECASE)
_OTHER_KEY = re.compile("pred|model|system|guess|chunk|pos|^words?$|^tokens?$", re.IGNORECASE)


def tag_key(entries: Sequence[Entry], reading: Reading) -> str | None:
    """Choose the key of the whole file's tags. Return None if it does not list tokens and tags."""
    columns: dict[str, list[Any]] = {}  # each key's first list of tags
    for _, record in entries:
        words = first(record, WORD_KEYS, list)
        if words and isinstance(words[0], str):
            columns |= {k: v for k, v in record.items() if k not in columns and _holds_tags(v)}
    if named := named_key(reading, columns):
        return named if named in columns else None
    own = [key for key in columns if key not in _TAG_KEYS and _is_own_key(key, columns[key])]
    if own and any(holds_spans(value) for _, record in entries for value in record.values()):
        own = [key for key in own if _GOLD_KEY.search(key)]  # The others only repeat the spans.
    keys = [key for key in (*_MAIN_KEYS, *own, *_TAG_KEYS[len(_MAIN_KEYS) :]) if key in columns]
    if not keys:
        return None
    mains = [key for key in keys if key in _MAIN_KEYS or _GOLD_KEY.search(key)] or own
    rivals = [key for key in mains if not _are_numbers(columns[key])]
    for place, record in entries if len(rivals) > 1 else ():
        given = [record[key] for key in rivals if key in record]
        if any(tags != given[0] for tags in given):
            raise place.error(f"{' and '.join(rivals)} hold labels; choose one with --label")
    key = (rivals or keys)[0]
    if others := [other for other in keys if other != key]:
        reading.remark(f"took the labels from {key}, not {' or '.join(others)} (--label)")
    return key


def _is_own_key(key: str, tags: list[Any]) -> bool:
    """Whether a key that no tool uses holds entity tags, or labels that it calls right."""
    if _OTHER_KEY.search(key) or not all(isinstance(tag, str) for tag in tags):
        return False
    return all(map(is_chunk_tag, tags)) or bool(_GOLD_KEY.search(key) and _LABELS_KEY.search(key))


def read(entries: Sequence[Entry], key: str, reading: Reading) -> Iterator[Located]:
    lists = (record.get(key) for _, record in entries)
    is_numbered = any(isinstance(tags, list) and _has_numbers(tags) for tags in lists)
    may_be_chunks = key in _MAIN_KEYS and key != reading.label and "line" not in entries[0][1]
    if is_numbered and (may_be_chunks or any(name in key.lower() for name in _CHUNK_NAMES)):
        raise entries[0][0].error(
            f"{quote(key)} holds numbers, which mark no entities; export names like B-PER"
            + f", or give --label {key} if they are classes of words" * (key in ("labels", "tags"))
        )
    for place, record in entries:
        if record.get("rank", 1) != 1 and "cost" in record:
            reading.lose("left out an output ranked below the first", place)
        elif record.get("answer") in ("reject", "ignore"):
            reading.lose("left out a text that was rejected or ignored", place)
        else:
            for cell in _cells(_sentence(record, key, place), record):
                yield from without_blank_words(cell, reading)


def _sentence(record: dict[str, Any], key: str, place: Place) -> Located:
    if key not in record and key in _MAIN_KEYS:  # Joined files may differ in what they call it.
        key = next((other for other in _MAIN_KEYS if other in record), key)
    words, tags = first(record, WORD_KEYS, list), record.get(key, "")
    if words is None or not (tags in (None, []) or _holds_tags(tags, or_nulls=True)):
        raise place.error(f"this lacks the lists of tokens and {quote(key)} that others have")
    tags = [None] * len(words) if tags is None else tags
    if len(words) != len(tags):
        raise place.error(f"there are {len(words)} tokens but {len(tags)} {key}")
    if len(words) > limits.MAX_SITES:
        raise too_long(place.line)
    if "" in tags or not all(isinstance(word, str) for word in words):
        raise place.error("every token must be a string, and no label may be empty")
    labels = [None if tag is None else checked(str(tag), place) for tag in tags]
    if key == "labels" and _spans_disagree(record, labels):
        raise place.error('"spans" and "labels" disagree; correct both, or delete "spans"')
    tokens = [(checked(word, place), label) for word, label in zip(words, labels, strict=True)]
    return Located(list(tokens), [place.line] * len(tokens))


def _cells(sentence: Located, record: dict[str, Any]) -> Iterator[Located]:
    """Divide our own output as the model read it, except inside a span that was since corrected."""
    tokens, lines, _ = sentence
    starts = (at for at in cell_starts_of(record, len(tokens)) if not _continues(tokens[at][-1]))
    for start, end in pairwise([0, *starts, len(tokens)]):
        yield Located(tokens[start:end], lines[start:end])


def _continues(label: Any) -> bool:
    return is_chunk_tag(label) and split(label)[0] in "IE"


def _spans_disagree(record: dict[str, Any], labels: list[Any]) -> bool:
    """Our own output has its chunks twice, and a correction may have reached only one."""
    spans, offsets = record.get("spans"), record.get("offsets")
    if "line" not in record or not isinstance(spans, list):
        return False
    try:
        expected = [span._asdict() for span in decode(label or "O" for label in labels)]
    except ValueError:  # The label is reported by whoever needs chunk tags.
        return False
    try:
        spans = sorted(spans, key=lambda span: span["start"])
        for span, given in zip(expected, spans, strict=True):
            if offsets and "offsets" in given:
                span["offsets"] = [offsets[span["start"]][0], offsets[span["end"] - 1][1]]
            if any(given[name] != value for name, value in span.items()):
                return True
    except (LookupError, TypeError, ValueError):  # They differ in number, or one is malformed.
        return True
    return False


def _holds_tags(value: Any, or_nulls: bool = False) -> bool:
    is_flat = isinstance(value, list) and not any(isinstance(tag, list | dict) for tag in value)
    return is_flat and (or_nulls or bool(value))


def _has_numbers(tags: list[Any]) -> bool:
    """Whether tags are numbers, even as strings. A lone "0" may be a slip for "O"."""
    is_typed = any(isinstance(tag, int | float) for tag in tags)
    return is_typed or (_are_numbers(tags) and any(tag not in ("0", None) for tag in tags))


def _are_numbers(tags: list[Any]) -> bool:
    known = {str(tag) for tag in tags if tag is not None}
    return bool(known) and all(tag.lstrip("-").replace(".", "", 1).isdigit() for tag in known)
