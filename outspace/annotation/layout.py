"""A document as plain JSON types, which docs/collections.md describes, and the way back."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Mapping
from itertools import pairwise
from operator import itemgetter
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from outspace.tokenization.segments import Segments

VERSION = 1
SPAN_LISTS = ("entities", "noun_phrases", "chunks")

_NULL = type(None)
_LABEL = (str, int, _NULL)
_COLUMNS = {
    "xpos": _LABEL,
    "upos": _LABEL,
    "lemma": (str, _NULL),
    "feats": (str, _NULL),
    "deprel": (str, _NULL),
}
_KINDS = {str: "a string", int: "a whole number", list: "a list", dict: "an object"}


class Annotated(Protocol):
    """What `to_dict` reads of a Document, beside its SPAN_LISTS."""

    text: str
    segments: Segments

    @property
    def tokens(self) -> list[Any]: ...

    @property
    def tags(self) -> dict[str, list[Any]]: ...


class Parts(NamedTuple):
    """All that makes a Document."""

    text: str
    segments: Segments
    columns: dict[str, list[Any]]  # the fields of tokens that have a value
    tags: dict[str, list[Any]]
    heads: NDArray[np.int32] | None
    spans: dict[str, list[tuple[int, int, str, str]]]  # for each of SPAN_LISTS


def to_dict(document: Annotated) -> dict[str, Any]:
    text, (_, starts, ends, firsts) = document.text, document.segments
    lefts, rights = starts.tolist(), ends.tolist()
    record: dict[str, Any] = {"version": VERSION, "text": text}
    record["sentences"] = [
        {
            "text": text[lefts[first] : rights[after - 1]],
            "start": lefts[first],
            "end": rights[after - 1],
            "start_token": first,
            "end_token": after,
        }
        for first, after in pairwise(firsts.tolist())
    ]
    # A display makes each twice as fast as `_asdict` would.
    record["tokens"] = [
        {
            "text": word,
            "start": start,
            "end": end,
            "xpos": xpos,
            "upos": upos,
            "lemma": lemma,
            "feats": feats,
            "head": head,
            "deprel": deprel,
        }
        for word, start, end, xpos, upos, lemma, feats, head, deprel in document.tokens
    ]
    for name in SPAN_LISTS:
        record[name] = [
            {
                "text": covered,
                "start": start,
                "end": end,
                "label": label,
                "start_token": bisect_right(rights, start),
                "end_token": bisect_left(lefts, end),
            }
            for start, end, label, covered in getattr(document, name)
        ]
    if document.tags:  # Parquet cannot hold an empty object.
        record["tags"] = {name: list(labels) for name, labels in document.tags.items()}
    return record


def parts_of(record: Mapping[str, Any]) -> Parts:
    """Check what `to_dict` gave, after any journey. A ValueError names the faulty item."""
    if not isinstance(record, Mapping):
        raise TypeError(f"expected a dict such as to_dict gives, not {type(record).__name__}")
    if "tokens" not in record and "annotation" in record:
        raise ValueError("this is a whole record; its document is under 'annotation'")
    if (version := _member(record, "version", int)) != VERSION:
        raise ValueError(f"the layout has version {version}, but this outspace reads {VERSION}")
    text, tokens = _member(record, "text", str), _Objects(record, "tokens")
    starts, ends = tokens.offsets(text)
    for at in range(1, len(starts)):
        if starts[at] < starts[at - 1] or ends[at] < ends[at - 1]:
            raise ValueError(f"tokens[{at}] lies before the token that it follows")
    firsts = _sentence_starts(_Objects(record, "sentences"), text, starts, ends)
    arrays = (np.array(each, np.int64) for each in (starts, ends, firsts))
    columns = {name: tokens.values(name, *kinds) for name, kinds in _COLUMNS.items()}
    columns = {name: x for name, x in columns.items() if x.count(None) < len(x)}
    heads = _heads(tokens.values("head", int, _NULL), firsts)
    has_trees = "deprel" in columns or (heads >= 0).any()
    return Parts(
        text,
        Segments(tokens.values("text", str), *arrays),
        columns,
        _tags(record, len(starts)),
        heads if has_trees else None,
        {name: _spans(_Objects(record, name), text) for name in SPAN_LISTS},
    )


def _member(record: Mapping[str, Any], key: str, kind: type) -> Any:
    if key not in record:
        raise ValueError(f"the document has no {key!r}")
    if type(record[key]) is not kind:
        raise ValueError(f"{key!r} must be {_KINDS[kind]}, not {record[key]!r:.60}")
    return record[key]


class _Objects:
    """One of a document's lists, which is read and checked a key at a time."""

    def __init__(self, record: Mapping[str, Any], name: str) -> None:
        self.name, self._items = name, _member(record, name, list)
        _check_kinds(self._items, (dict,), name + "[{}]")

    def values(self, key: str, *kinds: type) -> list[Any]:
        values = [item.get(key) for item in self._items]
        _check_kinds(values, kinds, f"{self.name}[{{}}][{key!r}]")
        return values

    def offsets(self, text: str) -> tuple[list[int], list[int]]:
        starts, ends = self.values("start", int), self.values("end", int)
        for at, (start, end) in enumerate(zip(starts, ends, strict=True)):
            if not 0 <= start <= end <= len(text):
                raise ValueError(
                    f"{self.name}[{at}] runs from {start} to {end}, "
                    f"which is no part of a text of {len(text)} characters"
                )
        return starts, ends

    def texts(self, text: str, starts: list[int], ends: list[int]) -> list[str]:
        """Return the text at these offsets, which any item that quotes it must agree with."""
        covered = [text[start:end] for start, end in zip(starts, ends, strict=True)]
        for at, quoted in enumerate(self.values("text", str, _NULL)):
            if quoted not in (None, covered[at]):
                raise ValueError(
                    f"{self.name}[{at}] is {quoted!r:.60}, "
                    f"but the text has {covered[at]!r:.60} in its place"
                )
        return covered


def _check_kinds(values: list[Any], kinds: tuple[type, ...], place: str) -> None:
    """`place` names a value, with {} for its index."""
    if not set(map(type, values)).issubset(kinds):
        at = next(at for at, value in enumerate(values) if type(value) not in kinds)
        where = place.replace("{}", str(at))
        raise ValueError(f"{where} must be {_KINDS[kinds[0]]}, not {values[at]!r:.60}")


def _sentence_starts(
    sentences: _Objects, text: str, starts: list[int], ends: list[int]
) -> list[int]:
    firsts, afters = sentences.values("start_token", int), sentences.values("end_token", int)
    bounds = [*firsts, len(starts)]
    if bounds != [0, *afters] or any(first >= after for first, after in pairwise(bounds)):
        raise ValueError(f"the sentences must hold each of the {len(starts)} tokens once, in order")
    sentences.texts(text, [starts[at] for at in firsts], [ends[at - 1] for at in afters])
    return bounds


def _heads(given: list[int | None], firsts: list[int]) -> NDArray[np.int32]:
    for first, after in pairwise(firsts):
        for at, head in enumerate(given[first:after], first):
            if head is not None and not first <= head < after:
                raise ValueError(f"tokens[{at}] has the head {head}, which is not in its sentence")
    heads = np.array([-1 if head is None else head for head in given], np.int32)
    ancestors = np.append(heads, np.int32(-1))  # so that above a root there is nothing either
    for _ in range(len(heads).bit_length()):
        ancestors = ancestors[ancestors]
    if ancestors.max() >= 0:
        raise ValueError(f"tokens[{ancestors.max()}] is its own ancestor")
    return heads


def _tags(record: Mapping[str, Any], n_tokens: int) -> dict[str, list[Any]]:
    tags = {} if record.get("tags") is None else _member(record, "tags", dict)
    for name, labels in tags.items():
        if not isinstance(name, str) or type(labels) is not list or len(labels) != n_tokens:
            raise ValueError(f"tags[{name!r}] must be a list with a label for each token")
        _check_kinds(labels, _LABEL, f"tags[{name!r}][{{}}]")
    return {name: list(labels) for name, labels in tags.items()}


def _spans(spans: _Objects, text: str) -> list[tuple[int, int, str, str]]:
    starts, ends = spans.offsets(text)
    labels, texts = spans.values("label", str), spans.texts(text, starts, ends)
    return sorted(zip(starts, ends, labels, texts, strict=True), key=itemgetter(0))
