"""Split one sentence of CoNLL-U into comments, word rows and written tokens."""

from __future__ import annotations

import re
from typing import NamedTuple

from outspace.errors import FormatError
from outspace.formats.lines import Paragraph, is_blank, quote

N_COLUMNS = 10
ID, FORM, LEMMA, UPOS, XPOS, FEATS, HEAD, DEPREL, DEPS, MISC = range(N_COLUMNS)
_RANGE_OR_EMPTY_NODE = re.compile(r"([0-9]{1,9})([-.])([0-9]{1,9})")


class WrittenToken(NamedTuple):
    """A token as the text spells it. It holds the sentence's words `first` to `stop - 1`."""

    form: str
    first: int
    stop: int
    space_after: bool


class Rows(NamedTuple):
    """A sentence's lines, sorted by kind. Empty nodes are in none of the lists."""

    comments: list[str]  # each with its #
    words: list[list[str]]  # [T, N_COLUMNS]
    places: list[int]  # [T] each word's index among the paragraph's lines
    ranges: list[tuple[int, list[str]]]  # the index and the row of each multiword token


def parse_rows(paragraph: Paragraph) -> Rows:
    """Sort a paragraph's lines. Raises FormatError for one that is no comment and no row."""
    rows = Rows([], [], [], [])
    for place, line in enumerate(paragraph.lines):
        if line.startswith("#"):
            rows.comments.append(line)
            continue
        if is_blank(line):
            continue
        row = line.strip(" \t").split("\t")
        if " " in line:
            row = [cell.strip(" ") or cell for cell in row]
        is_next_word = row[ID] == str(len(rows.words) + 1)
        if len(row) != N_COLUMNS:
            reason = (
                f"{quote(line)} has {len(row)} column(s), not {N_COLUMNS}; CoNLL-U takes tabs, "
                "not spaces, commas or semicolons, and a title or comment starts with #"
            )
        elif not is_next_word and not _RANGE_OR_EMPTY_NODE.fullmatch(row[ID]):
            reason = (
                f"expected word {len(rows.words) + 1} but found the ID {quote(row[ID])}; "
                "look for a header, a lost line, or a missing blank line between sentences"
            )
        elif "" in row:
            reason = f"column {row.index('') + 1} is empty; CoNLL-U writes _ for no value"
        else:
            if is_next_word:
                rows.words.append(row)
                rows.places.append(place)
            elif "-" in row[ID]:
                rows.ranges.append((place, row))
            continue
        raise FormatError(reason, line=paragraph.line + place)
    return rows


def written_tokens(rows: Rows, line: int) -> list[WrittenToken]:
    """List the tokens of the sentence that starts at `line`, and check its ranges."""
    tokens: list[WrittenToken] = []
    done = 0

    def add_single_words(stop: int) -> None:
        for at, word in enumerate(rows.words[done:stop], done):
            tokens.append(WrittenToken(word[FORM], at, at + 1, _has_space_after(word)))

    for place, row in rows.ranges:
        first, last = map(int, row[ID].split("-"))
        if not done < first <= last <= len(rows.words):
            reason = (
                f"the range {row[ID]} is backwards, overlaps another, or leaves "
                f"the sentence's {len(rows.words)} word(s)"
            )
            raise FormatError(reason, line=line + place)
        add_single_words(first - 1)
        is_apart = _has_space_after(row) and _has_space_after(rows.words[last - 1])
        tokens.append(WrittenToken(row[FORM], first - 1, last, is_apart))
        done = last
    add_single_words(len(rows.words))
    return tokens


def _has_space_after(row: list[str]) -> bool:
    return row[MISC] == "_" or "spaceafter=no" not in row[MISC].lower().split("|")
