"""Decode a stream of bytes into numbered lines, as they arrive, for every reader.

Readers raise FormatError with a line; `errors_in` adds the file's name.
"""

from __future__ import annotations

import codecs
import gzip
import io
import os
import re
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from typing import NamedTuple

from outspace import limits
from outspace.errors import FormatError
from outspace.support.paths import expanded

BLOCK_BYTES = 1 << 17
_GZIP_ERRORS = gzip.BadGzipFile, EOFError, zlib.error
_BYTE_ORDER_MARKS = re.compile("^\ufeff+", re.MULTILINE)  # Joined files have them inside.


class Block(NamedTuple):
    """Whole lines, each ending in a line feed."""

    line: int  # the number of the first, from 1
    text: str

    def numbered(self) -> Iterator[tuple[int, str]]:
        # Not splitlines(), which also breaks at U+0085 and U+2028.
        return enumerate(self.text[:-1].split("\n"), self.line)


class Paragraph(NamedTuple):
    """Lines up to and including a blank one, which the end of the input may leave out."""

    line: int
    lines: list[str]


def open_binary(path: str | os.PathLike[str]) -> io.BufferedIOBase:
    """Open a file for `read_blocks`, unpacking it if its name ends in .gz."""
    path = expanded(path)
    return gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb")


def read_bytes(path: str | os.PathLike[str]) -> bytes:
    """Return a whole file, unpacked if its name ends in .gz."""
    with open_binary(path) as stream:
        try:
            return stream.read()
        except _GZIP_ERRORS as error:
            raise FormatError(f"damaged gzip data: {error}") from None


@contextmanager
def errors_in(path: str | os.PathLike[str] | None) -> Iterator[None]:
    """Name `path` in any FormatError that names no file yet."""
    try:
        yield
    except FormatError as error:
        raise FormatError(error.reason, error.path or path, error.line) from None


def read_verbatim(stream: io.BufferedIOBase, encoding: str) -> Iterator[tuple[int, str]]:
    """Yield each piece of text with its first line. Only a leading byte order mark is dropped."""
    for at, (line, text) in enumerate(_decode(stream, encoding, "strict", translate=False)):
        yield line, text if at else text.removeprefix("\ufeff")


def whole_lines(parts: Iterable[tuple[int, str]]) -> Iterator[tuple[int, str]]:
    """Regroup a stream's pieces so that each ends with a line, or with the stream."""
    line, unfinished, length = 1, list[str](), 0
    for line, text in parts:
        if cut := max(text.rfind("\n"), text.rfind("\r")) + 1:
            yield line, "".join([*unfinished, text[:cut]])
            line, unfinished, length = line + _count_line_ends(text), [], 0
        unfinished.append(text[cut:])
        if (length := length + len(text) - cut) > limits.MAX_LINE_LENGTH:
            reason = f"the line is longer than {limits.MAX_LINE_LENGTH:,} characters"
            raise FormatError(reason, line=line)
    if length:
        yield line, "".join(unfinished)


def read_blocks(
    stream: io.BufferedIOBase,
    encoding: str = "utf-8",
    errors: str = "strict",
    *,
    limit_lines: bool = True,
) -> Iterator[Block]:
    """Yield the whole lines that are available now, without waiting for more.

    CR LF and CR become LF, byte order marks are dropped, and the last line gets its LF.
    """
    unfinished: list[str] = []
    length = 0
    for line, text in _decode(stream, encoding, errors, translate=True):
        head, newline, _ = text.partition("\n")
        if limit_lines and length + len(head) > limits.MAX_LINE_LENGTH:
            reason = f"the line is longer than {limits.MAX_LINE_LENGTH:,} characters"
            raise FormatError(reason, line=line)
        if newline:
            whole, _, text = text.rpartition("\n")
            yield _block(line, [*unfinished, whole])
            line, unfinished, length = line + whole.count("\n") + 1, [], 0
        unfinished.append(text)
        length += len(text)
    if length:
        yield _block(line, unfinished)


def check_encoding(encoding: str) -> None:
    try:
        "a".encode(encoding)
    except (LookupError, UnicodeError):
        raise ValueError(f"unknown text encoding {encoding!r}") from None


def _decode(
    stream: io.BufferedIOBase, encoding: str, errors: str, translate: bool
) -> Iterator[tuple[int, str]]:
    check_encoding(encoding)
    decoder = io.IncrementalNewlineDecoder(
        codecs.getincrementaldecoder(encoding)(errors), translate
    )
    line, is_final = 1, False
    try:
        while not is_final:
            is_final = not (data := stream.read1(BLOCK_BYTES))
            if text := decoder.decode(data, is_final):
                yield line, text
                line += _count_line_ends(text)
    except UnicodeError as error:
        sound = error.object[: error.start] if isinstance(error, UnicodeDecodeError) else b""
        reason = f"the text is not {encoding}; name its encoding, such as cp1252 or utf-16"
        raise FormatError(reason, line=line + len(re.findall(rb"\r\0*\n|[\r\n]", sound))) from None
    except _GZIP_ERRORS as error:
        raise FormatError(f"damaged gzip data: {error}", line=line) from None


def _count_line_ends(text: str) -> int:
    return text.count("\n") + ("\r" in text and text.count("\r") - text.count("\r\n"))


def _block(line: int, pieces: list[str]) -> Block:
    text = "".join([*pieces, "\n"])
    return Block(line, _BYTE_ORDER_MARKS.sub("", text) if "\ufeff" in text else text)


def numbered_lines(blocks: Iterable[Block]) -> Iterator[tuple[int, str]]:
    return chain.from_iterable(block.numbered() for block in blocks)


def filled_lines(
    path: str | os.PathLike[str], encoding: str, errors: str = "strict"
) -> Iterator[tuple[int, str]]:
    """Yield the number and text of each line of a file that is not blank."""
    with open_binary(path) as stream, errors_in(path):
        lines = numbered_lines(read_blocks(stream, encoding, errors))
        yield from (line for line in lines if not is_blank(line[1]))


def is_blank(line: str) -> bool:
    return not line.strip(" \t")


def paragraph_batches(
    blocks: Iterable[Block], is_last: Callable[[str], bool] = is_blank
) -> Iterator[list[Paragraph]]:
    """Yield the paragraphs that each block completes. Every line is in exactly one."""
    current = Paragraph(1, [])
    for block in blocks:
        batch = []
        for number, line in block.numbered():
            current.lines.append(line)
            if is_last(line):
                batch.append(current)
                current = Paragraph(number + 1, [])
            elif len(current.lines) > limits.MAX_SITES:
                raise too_long(current.line)
        if batch:
            yield batch
    if current.lines:
        yield [current]


def paragraphs(blocks: Iterable[Block]) -> Iterator[Paragraph]:
    return chain.from_iterable(paragraph_batches(blocks))


def split_on_blanks(line: str) -> list[str]:
    """Split at ASCII spaces and tabs only: a no-break space is part of its word."""
    parts = line.replace("\t", " ").split(" ")
    return [part for part in parts if part] if "" in parts else parts


def too_long(line: int) -> FormatError:
    reason = f"the sentence has more than {limits.MAX_SITES:,} tokens; are its breaks missing?"
    return FormatError(reason, line=line)


def quote(text: str) -> str:
    """Show a piece of input in a message, however long it is."""
    return repr(text if len(text) <= 60 else text[:57] + "...")
