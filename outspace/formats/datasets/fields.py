"""A record of a data set, and the rules for its fields that all formats share."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

from outspace.errors import FormatError
from outspace.formats.jsonl import ANNOTATION
from outspace.formats.lines import quote

_MOST_LISTED = 30  # fields in a message
_KINDS = {bool: "true or false", list: "a list", tuple: "an object", dict: "an object"}


class TextRecord(NamedTuple):
    place: str  # for messages, such as "line 3"
    text: str
    fields: str  # all of them, as a JSON object
    is_latest: bool = False  # The next may be long in coming.


def places_of(wanted: str, names: Sequence[str]) -> list[int]:
    """Find the fields with this name or, if there is none, with it in another case or padded."""
    if wanted in names:
        return [at for at, name in enumerate(names) if name == wanted]
    wanted = wanted.strip().casefold()
    return [at for at, name in enumerate(names) if name.strip().casefold() == wanted]


def text_place(wanted: str, names: Sequence[str]) -> int:
    """Return the index of the text's field. Raises FormatError if the names cannot be used."""
    if not (places := places_of(wanted, names)):
        raise no_field(wanted, names)
    if len(places) > 1:
        raise FormatError(f"{len(places)} fields are named {quote(wanted)}; rename all but one")
    if ANNOTATION in names:
        raise FormatError(
            f"there is a field {ANNOTATION!r} already, which would be lost; rename it"
        )
    return places[0]


def no_field(wanted: str, names: Sequence[str]) -> FormatError:
    listed = ", ".join(map(quote, names[:_MOST_LISTED])) + ", ..." * (len(names) > _MOST_LISTED)
    return FormatError(f"there is no field {quote(wanted)}; the fields are {listed or 'none'}")


def check_distinct(names: Sequence[str]) -> None:
    for name, count in Counter(names).items():
        if count > 1:
            named = f"are named {quote(name)}" if name else "have no name"
            raise FormatError(f"{count} fields {named}, but JSON needs a name for each")


def text_of(value: Any, field: str) -> str:
    """Return a field's text, which is empty for a null or for NaN, as pandas marks a gap."""
    if isinstance(value, str):
        return value
    if value is None or value != value:
        return ""
    kind = _KINDS.get(type(value), "a number" if isinstance(value, int | float) else None)
    raise FormatError(f"the field {quote(field)} holds {kind or type(value).__name__}, not text")
