"""Running text to sentences, a line at a time."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from outspace import limits
from outspace.errors import FormatError
from outspace.formats.lines import Block, too_long
from outspace.formats.record import Record
from outspace.formats.tokenizer import TITLES, tokenize

_STOP = re.compile(
    r"""
    (?<![.?!…।؟۔]) (?P<stop>[.?!…।؟۔]+)
    (?P<closers>["')\]”’»]* (?:\ (?:''|[)”»]|-RRB-|:-?[()]))*) (?=\s|\Z)
  | [。！？]+ [」』）”]*                    # These need no space after them.
    """,
    re.VERBOSE,
)
_NEXT_WORD = re.compile(r"\s*(\S{0,12})")
_TITLES = frozenset(f"{title}." for title in TITLES.split())
# Capitalised after an abbreviation, these start a sentence rather than continue a name.
_OPENER = re.compile(r"(The|This|That|There|These|It|I|We|He|She|They|You|But|And|If|In|However)\b")


def _ends_sentence(line: str, match: re.Match[str]) -> bool:
    stop = match["stop"]
    if stop is None:
        return True
    next_word = _NEXT_WORD.match(line, match.end())
    following = next_word[1] if next_word else ""
    if stop == "." and not match["closers"]:
        last_token = tokenize(line[max(match.end() - 20, 0) : match.end()].split()[-1])[-1]
        if last_token != ".":
            return last_token not in _TITLES and _OPENER.match(following) is not None
        return not (following[:1].isdigit() and line.endswith("No.", 0, match.end()))
    if stop.startswith(("..", "…")):
        return following[:1].isupper()
    return not (match["closers"] and following[:1].islower())


def _pieces(line: str) -> Iterator[tuple[str, bool]]:
    """Cut a line and its line feed into pieces, saying of each whether it ends a sentence."""
    start = 0
    for match in _STOP.finditer(line):
        if _ends_sentence(line, match):
            yield line[start : match.end()], True
            start = match.end()
    yield line[start:] + "\n", not line.strip()


def sentence_batches(blocks: Iterable[Block]) -> Iterator[list[Record]]:
    """Yield the sentences that each block completes.

    A blank line always ends a sentence. No decision looks past the end of a line, so a sentence
    that ends there is yielded at once, and the result does not depend on where blocks end.
    """
    pieces: list[str] = []
    first_line = start = offset = 0
    for block in blocks:
        batch = []
        for number, line in block.numbered():
            for piece, is_last in _pieces(line):
                offset += len(piece)
                if pieces:
                    pieces.append(piece)
                elif opening := piece.lstrip():
                    pieces, first_line, start = [opening], number, offset - len(opening)
                if pieces and offset - start > limits.MAX_LINE_LENGTH:
                    reason = f"the sentence is longer than {limits.MAX_LINE_LENGTH:,} characters"
                    raise FormatError(reason, line=first_line)
                if pieces and is_last:
                    batch.append(_record(pieces, first_line, start))
                    pieces = []
        if batch:
            yield batch
    if pieces:
        yield [_record(pieces, first_line, start)]


def _record(pieces: list[str], line: int, start: int) -> Record:
    text = "".join(pieces).rstrip()
    words = tokenize(text)
    if len(words) > limits.MAX_SITES:
        raise too_long(line)
    return Record(line, words, text, start)


def split_sentences(text: str) -> list[Record]:
    r"""Split and tokenize running text. Each record's `start` is an index into `text`.

    >>> [(each.start, each.text) for each in split_sentences("Dr. Lee left. Why\nnot?")]
    [(0, 'Dr. Lee left.'), (14, 'Why\nnot?')]
    """
    return [record for batch in sentence_batches([Block(1, text + "\n")]) for record in batch]
