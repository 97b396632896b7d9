"""A sentence a line, as word/TAG. The label follows the last slash.

A word is written verbatim unless it is empty or holds a space, tab or line end. Then it is
percent-encoded, and "%%" before its label says so: Upper%20Fernwick/%%NNP.
A tab between two spaces ends a cell, which a model of spans has labelled on its own.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import pairwise

from outspace import limits
from outspace.errors import FormatError
from outspace.formats.lines import Block, numbered_lines, quote, split_on_blanks, too_long
from outspace.formats.reading import Located, Reading

_ENCODED_WORD = "%%"  # No escaped label starts so.
_CELL_END = " \t "
_ESCAPES = {ord(character): f"%{ord(character):02X}" for character in "%/ \t\n\r"}
_ESCAPE = re.compile("|".join(_ESCAPES.values()))
_BLANK = re.compile("[ \t\n\r]")
_GLUED_TOKENS = re.compile(r"/[A-Z]{2,}\$?[,;].*/[A-Z]{2,}\$?[,;]", re.DOTALL)


def read(blocks: Iterable[Block], reading: Reading) -> Iterator[Located]:
    cells = ((n, cell) for n, line in numbered_lines(blocks) for cell in line.split(_CELL_END))
    for number, line in cells:
        items = split_on_blanks(line)
        if len(items) > limits.MAX_SITES:
            raise too_long(number)
        if number == 1 and len(items) == 1 and _GLUED_TOKENS.search(line[:200]):
            raise FormatError("separate tokens with spaces, not commas or semicolons", line=1)
        if items:
            yield Located([_read_token(item, number) for item in items], [number] * len(items))


def _read_token(item: str, line: int) -> tuple[str, str]:
    word, slash, label = item.rpartition("/")
    if slash and label.startswith(_ENCODED_WORD) and label != _ENCODED_WORD:
        return _unescape(word), _unescape(label.removeprefix(_ENCODED_WORD))
    word, label = split_token(item, line)
    return word, _unescape(label) if "%" in label else label


def unchained(token: tuple[str, str | None]) -> tuple[str, str | None]:
    """Keep only the last model's label, if a chain has joined several."""
    word, label = token
    return word, label and (label.rpartition("|")[2] or label)


def split_token(item: str, line: int) -> tuple[str, str]:
    word, _, label = item.rpartition("/")
    if not word or not label:
        reason = f"{quote(item)} is not word/TAG; look for a lost tag, or a title or comment line"
        raise FormatError(reason, line=line)
    return word, label


def _unescape(text: str) -> str:
    return _ESCAPE.sub(lambda match: chr(int(match[0][1:], 16)), text)


@lru_cache(maxsize=limits.MAX_LABELS)
def escape_label(label: str) -> str:
    """Spell a label so that it holds no slash and no blank."""
    if not label:
        raise FormatError("word/TAG cannot hold an empty label; write jsonl")
    return label.translate(_ESCAPES)


def write_tokens(words: Sequence[str], columns: Sequence[Sequence[str]]) -> list[str]:
    """Spell each word with its labels. Several are joined by "|", so the word stays whole."""
    labels = columns[0] if len(columns) == 1 else map("|".join, zip(*columns, strict=True))
    pairs = zip(words, map(escape_label, labels), strict=True)
    if all(words) and not _BLANK.search("".join(words)):
        return list(map("/".join, pairs))
    return [
        f"{word}/{label}"
        if word and not _BLANK.search(word)
        else f"{word.translate(_ESCAPES)}/{_ENCODED_WORD}{label}"
        for word, label in pairs
    ]


def write(
    words: Sequence[str], columns: Sequence[Sequence[str]], cell_starts: Sequence[int] = ()
) -> str:
    tokens, bounds = write_tokens(words, columns), pairwise([0, *cell_starts, None])
    return _CELL_END.join(" ".join(tokens[first:after]) for first, after in bounds) + "\n"
