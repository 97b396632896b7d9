"""Read CRFsuite's attribute files, where a line is label<TAB>attribute[:weight]..."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from outspace.errors import FormatError
from outspace.formats.lines import Block, Paragraph, is_blank, paragraphs, quote
from outspace.formats.reading import Located, Reading
from outspace.formats.record import Record
from outspace.formats.tables import checks

_SAMPLE_SEQUENCES = 50
_SEQUENCE_WEIGHT = re.compile(r"@weight(:[^\t]*)?[ \t]*")
_ESCAPE = re.compile(r"\\([:\\])")
_QUOTED = re.compile(r'"[^\t]+"\t"')
_BARE_TAG = re.compile(r"[A-Z][-A-Z$]*|\W+")
_NAME_AND_VALUE = re.compile(r"[^=:]+(=|:-?[0-9.]+$)")
_ESCAPE_OR_COLON = re.compile(r"\\[:\\]|:")


class Parser:
    """Turns the paragraphs of one file into records, with the labels in place of words."""

    def __init__(self, is_labelled: bool = False) -> None:
        self._is_labelled = is_labelled
        self._is_first = True

    def parse(self, paragraph: Paragraph) -> Record:
        first, lines = paragraph
        places = []
        for place, line in enumerate(lines):
            if weight := _SEQUENCE_WEIGHT.fullmatch(line):
                if self._is_labelled and not re.fullmatch(r"(: *1(\.0*)? *)?", weight[1] or ""):
                    reason = "sequences cannot have weights; remove @weight, or repeat the sequence"
                    raise FormatError(reason, line=first + place)
            elif not is_blank(line):
                places.append(place)
        items = [_read_item(lines[place], first + place) for place in places]
        if items and self._is_first:
            # An item may lack attributes, but a file that opens so is something else.
            if not items[0][0] or _QUOTED.match(lines[places[0]]):
                raise _not_an_item(lines[places[0]], first + places[0])
            self._is_first = False
        labels, attributes = [item[1] for item in items], [item[0] for item in items]
        return Record(first, labels, places=places, attributes=attributes)


def read(blocks: Iterable[Block], reading: Reading) -> Iterator[Located]:
    records = (
        each for each in map(Parser(is_labelled=True).parse, paragraphs(blocks)) if each.words
    )
    if sample := list(islice(records, _SAMPLE_SEQUENCES)):
        _check_label_is_first(sample)
    for record in chain(sample, records):
        yield Located(list(zip(record.attributes, record.words, strict=True)), record.lines())


def _check_label_is_first(records: list[Record]) -> None:
    labels = [label for record in records for label in record.words]
    items = [item for record in records for item in record.attributes]
    lasts = {next(reversed(item), "") for item in items}
    ends_in_tags = checks.spell_chunks(lasts) or all(map(_BARE_TAG.fullmatch, lasts))
    starts_with_attributes = all(map(_NAME_AND_VALUE.match, labels))
    if (ends_in_tags and starts_with_attributes) or checks.are_swapped(set().union(*items), labels):
        reason = f"{quote(labels[0])} does not look like a label, which must be the first column"
        raise FormatError(reason, line=records[0].line)
    checks.refuse_title(labels, records[0].line)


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
