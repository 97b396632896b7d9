"""Files about words: tag dictionaries, word clusters, and lists with an entry a line."""

from __future__ import annotations

import re
from pathlib import Path

from outspace.errors import FormatError
from outspace.formats.lines import (
    errors_in,
    is_blank,
    numbered_lines,
    open_binary,
    quote,
    read_blocks,
    split_on_blanks,
    split_on_tabs,
)

_BITS = re.compile("[01]+")
_QUOTED = re.compile(r'[ \t]*".+"[ \t]*')
_SEPARATORS = "separated by tabs or spaces, not commas or semicolons, and with no title or header"


def read_entries(path: Path, encoding: str) -> list[str]:
    """The lines that are not blank: a gazetteer's phrases, or the names of classes."""
    entries = []
    for number, line in _lines(path, encoding):
        if len(split_on_tabs(line)) > 1:
            reason = f"{quote(line)} has several columns; write one entry a line"
            raise FormatError(reason, path, number)
        entries.append(line.strip(" \t"))
    return entries


def read_tag_dictionary(path: Path, encoding: str) -> dict[str, set[str]]:
    """Lines of a word and its labels. A word with a space in it is followed by a tab."""
    dictionary: dict[str, set[str]] = {}
    for number, line in _lines(path, encoding):
        word, *cells = _cells(line)
        if not cells:
            reason = f"{quote(line)} is not a word and its labels, {_SEPARATORS}"
            raise FormatError(reason, path, number)
        dictionary.setdefault(word, set()).update(*map(split_on_blanks, cells))
    return dictionary


def read_clusters(path: Path, encoding: str) -> dict[str, str]:
    """Lines of `word cluster`, or of `bits word count` as Brown clustering writes them."""
    rows = [(number, line, _cells(line)) for number, line in _lines(path, encoding)]
    width = 3 if len(rows[0][2]) == 3 else 2
    clusters: dict[str, str] = {}
    for number, line, cells in rows:
        if len(cells) != width or (width == 3 and not _BITS.fullmatch(cells[0])):
            reason = f"{quote(line)} is not like `word cluster` or `bits word count` throughout"
            raise FormatError(f"{reason}, {_SEPARATORS}", path, number)
        word, cluster = cells if width == 2 else (cells[1], cells[0])
        if clusters.setdefault(word, cluster) != cluster:
            reason = f"{quote(word)} is in two clusters; the word must be the first of two columns"
            raise FormatError(reason, path, number)
    return clusters


def _cells(line: str) -> list[str]:
    return split_on_tabs(line) if "\t" in line.strip(" \t") else split_on_blanks(line)


def _lines(path: Path, encoding: str) -> list[tuple[int, str]]:
    with open_binary(path) as stream, errors_in(path):
        numbered = numbered_lines(read_blocks(stream, encoding))
        lines = [(number, line) for number, line in numbered if not is_blank(line)]
    if not lines:
        raise FormatError("the file is empty", path)
    if all(_QUOTED.fullmatch(line) for _, line in lines):
        raise FormatError("every entry is in quotes; save the file without them", path, lines[0][0])
    return lines
