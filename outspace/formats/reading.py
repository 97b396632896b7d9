"""What passes between a corpus and the reader of one labelled file."""

from __future__ import annotations

import warnings
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from outspace.errors import FormatError

CharacterSpan = tuple[int, int, str]  # start, end, label
Text = tuple[str, list[CharacterSpan]]


class Located(NamedTuple):
    """A labelled sentence, and where it came from."""

    tokens: list[tuple[Any, ...]]
    lines: Sequence[int]  # [T] from 1
    text: Text | None = None  # Sentences that were cut from one text share the object.


@dataclass
class Reading:
    """One pass over a file: what the user asked for, and what the reader has to tell."""

    path: Path | None = None
    label: str = "upos"
    unknown: str | None = None
    columns: tuple[int, ...] | None = None  # those asked for, and then those taken
    left_out: dict[int, str] = field(default_factory=dict)  # what each other column holds
    remarks: list[str] = field(default_factory=list)  # choices that lose nothing
    _losses: Counter[str] = field(default_factory=Counter)
    _first_lines: dict[str, int] = field(default_factory=dict)

    def remark(self, text: str) -> None:
        if text not in self.remarks:
            self.remarks.append(text)

    def lose(self, what: str, line: int) -> None:
        """Record that something in the file does not reach the sentences as it was written."""
        self._losses[what] += 1
        self._first_lines.setdefault(what, line)

    def warn_of_losses(self) -> None:
        for what, count in self._losses.items():
            reason = f"{what} ({count:,} in all)" if count > 1 else what
            warnings.warn(
                str(FormatError(reason, self.path, self._first_lines[what])), stacklevel=2
            )
