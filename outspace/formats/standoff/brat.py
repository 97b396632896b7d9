"""Read brat's standoff format: an .ann file of annotations, with their text in a .txt beside it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path

from outspace.errors import FormatError
from outspace.formats import texts
from outspace.formats.lines import (
    errors_in,
    is_blank,
    numbered_lines,
    open_binary,
    quote,
    read_blocks,
)
from outspace.formats.reading import Located, Place, Reading
from outspace.formats.standoff.records import Mark, MarkedText

_FRAGMENT = r"[0-9]{1,18} [0-9]{1,18}"
_TEXT_BOUND = re.compile(rf"T\S*\s+(\S+) ({_FRAGMENT}(?:; ?{_FRAGMENT})*)(?:\s(.*))?")
# Relations, events, attributes, normalizations, notes and equivalences only refer to spans.
_REFERENCE = re.compile(r"(?:[REAMN#]\S*\t|[REAMN#][0-9]+ |\*\s).*")


def read(path: Path, reading: Reading) -> Iterator[Located]:
    marks: list[Mark] = []
    with open_binary(path) as stream:
        for number, line in numbered_lines(read_blocks(stream, reading.encoding)):
            if match := _TEXT_BOUND.fullmatch(line):
                marks += _fragments(*match.groups())
            elif not (is_blank(line) or _REFERENCE.fullmatch(line)):
                reason = f"{quote(line)} is not an annotation such as 'T1<tab>Person 0 3<tab>Ann'"
                raise FormatError(reason, line=number)
    text = _text_beside(path, reading.encoding)
    # brat counts a byte order mark, but an editor may have added one since.
    is_counted = any(
        mark.covered in (text[mark.start : mark.end], text.replace("\r\n", "\n")[slice(*mark[:2])])
        for mark in marks[:3]
    )
    text = text if is_counted else text.removeprefix("\ufeff")
    return texts.sentences([MarkedText(text, marks, Place(1))], reading)


def _fragments(label: str, offsets: str, covered: str | None) -> Iterator[Mark]:
    """Yield a mark for each fragment of a span. `covered` has their texts, a space apart."""
    fragments = [tuple(map(int, each.split())) for each in offsets.split(";")]
    at = 0
    for number, (start, end) in enumerate(fragments, 1):
        own = (covered or "")[at : at + end - start if number < len(fragments) else None]
        yield Mark(start, end, label, own.strip() or None, continues=number > 1)
        at += end - start + 1


def _text_beside(path: Path, encoding: str) -> str:
    """Read the text with its line ends as they are, since the offsets count them."""
    stem = re.sub(r"(?i)\.ann(\.gz)?$", "", path.name)
    beside = (path.with_name(stem + ending) for ending in (".txt", ".TXT", ".txt.gz"))
    if (found := next(filter(Path.is_file, beside), None)) is None:
        raise FormatError(f"its text must be beside it, in {stem}.txt")
    with open_binary(found) as stream, errors_in(found):
        for _ in read_blocks(stream, encoding, limit_lines=False):
            pass  # for its errors, which name the line
        stream.seek(0)
        return stream.read().decode(encoding)
