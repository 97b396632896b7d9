"""Read JSON Lines. A record's own spelling is kept, so no number loses a digit."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator

from outspace.errors import FormatError
from outspace.formats.datasets.fields import TextRecord, text_of, text_place
from outspace.formats.lines import quote

# An object becomes a tuple of pairs, which shows repeated keys. `int` refuses very long numbers.
_decode = json.JSONDecoder(object_pairs_hook=tuple, parse_int=float).decode
# Python writes these numbers, which JSON lacks.
_STRING_OR_CONSTANT = re.compile(r'("[^"\\]*(?:\\.[^"\\]*)*")|NaN|-?Infinity')


def read(pieces: Iterable[tuple[int, list[str]]], field: str) -> Iterator[TextRecord]:
    """Yield the records of some lines at a time, which come with the number of the first."""
    for first, lines in pieces:
        stripped = enumerate((line.strip("\ufeff \t\r\n") for line in lines), first)
        filled = [(number, line) for number, line in stripped if line]
        for number, line in filled:
            try:
                text = _text_in(line, field)
            except FormatError as error:
                raise FormatError(error.reason, line=number) from None
            if "NaN" in line or "Infinity" in line:
                line = _STRING_OR_CONSTANT.sub(lambda found: found[1] or f'"{found[0]}"', line)
            yield TextRecord(f"line {number}", text, line, number == filled[-1][0])


def _text_in(line: str, field: str) -> str:
    if line[0] != "{" or line == "{":
        hint = "; jq -c '.[]' makes lines of a list" * (line[0] == "[")
        raise FormatError(f"a line must be one whole JSON object, not {quote(line)}{hint}")
    try:
        pairs = _decode(line)
    except json.JSONDecodeError as error:
        reason = f"{error.msg.removesuffix(' at')} at character {error.pos + 1}"
        raise FormatError(f"the line is not JSON: {reason}") from None
    except RecursionError:
        raise FormatError("the record is nested too deeply") from None
    name, value = pairs[text_place(field, [name for name, _ in pairs])]
    return text_of(value, name)
