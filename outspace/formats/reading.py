"""What every reader of labelled files takes (a `Reading`) and yields (`Located` sentences)."""

from __future__ import annotations

import warnings
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from outspace.errors import FormatError
from outspace.spans import is_chunk_tag, split
from outspace.tokenization.rules import RuleTokenizer

if TYPE_CHECKING:
    from outspace.annotation.gold import GoldText


class Place(NamedTuple):
    """Where a record stands in its file."""

    line: int
    record: int | None = None  # its number from 1, if it is one of a list

    def error(self, reason: str, path: Path | None = None) -> FormatError:
        return FormatError(f"record {self.record}: " * bool(self.record) + reason, path, self.line)

    def within(self, path: Path | None) -> str:
        return f"{path}, line {self.line}" + f", record {self.record}" * bool(self.record)


class Located(NamedTuple):
    """A labelled sentence, and where it came from."""

    tokens: list[tuple[Any, ...]]
    lines: Sequence[int]  # [T] from 1
    text: GoldText | None = None  # Sentences that were cut from one text share the object.


@dataclass
class Reading:
    """The options for one pass over a file, and the notes and warnings that the pass gathers."""

    path: Path | None = None
    label: str | None = None
    unknown: str | None = None
    columns: tuple[int, ...] | None = None  # those asked for, and then those taken
    tokenizer: RuleTokenizer | None = None  # of a trained model, for texts with spans
    encoding: str = "utf-8"
    left_out: dict[int, str] = field(default_factory=dict)  # what each other column holds
    remarks: list[str] = field(default_factory=list)  # choices that lose nothing
    _losses: Counter[str] = field(default_factory=Counter)
    _first_places: dict[str, Place] = field(default_factory=dict)

    def remark(self, text: str) -> None:
        if text not in self.remarks:
            self.remarks.append(text)

    def lose(self, what: str, where: int | Place, count: int = 1) -> None:
        """Record that something in the file does not reach the sentences as it was written."""
        if count:
            self._losses[what] += count
            self._first_places.setdefault(what, Place(where) if isinstance(where, int) else where)

    def warn_of_losses(self) -> None:
        for what, count in self._losses.items():
            reason = f"{what} ({count:,} in all)" if count > 1 else what
            warnings.warn(str(self._first_places[what].error(reason, self.path)), stacklevel=2)


def without_blank_words(sentence: Located, reading: Reading) -> Iterator[Located]:
    """Yield the sentence less its blank words, if any remain. A B- tag moves to the next word."""
    if all(token[0].strip(" \t\n") for token in sentence.tokens):
        yield from [sentence] if sentence.tokens else ()
        return
    tokens, lines, opener = [], [], None
    for token, line in zip(sentence.tokens, sentence.lines, strict=True):
        prefix, kind = split(token[-1]) if is_chunk_tag(token[-1]) else ("O", "")
        continues = opener is not None and (prefix, kind) == ("I", split(opener)[1])
        if token[0].strip(" \t\n"):
            tokens.append((*token[:-1], opener) if continues else token)
            lines.append(line)
            opener = None
        else:
            reading.lose("left out a token whose word is blank", line)
            opener = token[-1] if prefix == "B" else opener if continues else None
    if tokens:
        yield Located(tokens, lines)
