"""One sentence of a file, with all that is needed to write it back."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from outspace.tokenization.segments import locate


@dataclass(slots=True)
class Record:
    """One sentence of input. It has no words if its lines were blank or held no tokens."""

    line: int  # where it starts, from 1
    words: list[str]
    # Input of plain text:
    text: str | None = None  # the line, or the sentence of running text
    start: int | None = None  # running text only: characters of input before `text`
    number: int | None = None  # unused, but in the pickles of release 1.1.0
    space_after: bool = True  # likewise
    # Input in columns:
    separator: str = "\t"
    rows: Sequence[Sequence[str]] = ()  # [T] each word's line, from the word on
    source: Sequence[str] = ()  # the lines as read, comments and the closing blank included
    places: Sequence[int] = ()  # [T] each word's index in `source`
    # CRFsuite's input, whose "words" are its first column:
    attributes: Sequence[dict[str, float]] = ()  # [T]

    def lines(self) -> list[int]:
        """Input in columns: each word's line."""
        return [self.line + place for place in self.places]

    def offsets(self) -> list[tuple[int, int]] | None:
        """Each word's (start, end) in `text`, or None if the input was in columns."""
        return None if self.text is None else locate(self.words, self.text)
