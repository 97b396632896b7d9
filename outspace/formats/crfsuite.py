"""CRFsuite's attribute files: label<TAB>attribute[:weight]..., a blank line after a sequence."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Iterator

from outspace.errors import FormatError
from outspace.formats.lines import Block, is_blank, paragraphs, quote

_ESCAPE = re.compile(r"\\([:\\])")
_QUOTED = re.compile(r'"[^\t]+"\t"')
_ESCAPE_OR_COLON = re.compile(r"\\[:\\]|:")


def read(blocks: Iterable[Block]) -> Iterator[list[tuple[dict[str, float], str]]]:
    is_first = True
    for first, lines in paragraphs(blocks):
        sequence = [
            _read_item(line, number)
            for number, line in enumerate(lines, first)
            if not is_blank(line)
        ]
        if not sequence:
            continue
        # An item may lack attributes, but a file that opens so is something else.
        if is_first and (not sequence[0][0] or _QUOTED.match(lines[0])):
            raise _not_an_item(lines[0], first)
        is_first = False
        yield sequence


def _read_item(line: str, number: int) -> tuple[dict[str, float], str]:
    label, *fields = (field.strip(" ") for field in line.split("\t"))
    if not label or (not fields and " " in label):
        raise _not_an_item(line, number)
    attributes: dict[str, float] = {}
    for field in filter(None, fields):
        name, weight = _read_attribute(field, number)
        attributes[name] = attributes.get(name, 0.0) + weight
    return attributes, _unescape(label)


def _read_attribute(field: str, line: int) -> tuple[str, float]:
    if ":" in field:
        for match in _ESCAPE_OR_COLON.finditer(field):
            if match[0] == ":":
                return _unescape(field[: match.start()]), _weight(field, match.end(), line)
    return _unescape(field), 1.0


def _weight(field: str, start: int, line: int) -> float:
    try:
        weight = float(field[start:])
    except ValueError:
        weight = math.nan
    if not math.isfinite(weight):
        reason = f"the weight in {quote(field)} is not a finite number; write a colon as \\:"
        raise FormatError(reason, line=line)
    return weight


def _unescape(text: str) -> str:
    return _ESCAPE.sub(r"\1", text) if "\\" in text else text


def _not_an_item(line: str, number: int) -> FormatError:
    return FormatError(
        f"{quote(line)} is not a label and its attributes; remove any title line or quotes, "
        "and separate columns with tabs, not spaces, commas or semicolons",
        line=number,
    )
