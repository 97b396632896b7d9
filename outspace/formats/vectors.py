"""Read word vectors in the text formats of word2vec, GloVe and fastText."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import chain, islice, takewhile
from statistics import mode

import numpy as np
from numpy.typing import NDArray

from outspace.errors import FormatError
from outspace.formats.lines import errors_in, filled_lines, quote, split_on_blanks
from outspace.formats.reading import Reading
from outspace.formats.tables.cells import is_number
from outspace.options import Path
from outspace.support.paths import expanded

_BATCH_ROWS = 256
_HEADER = re.compile(r"[ \t]*([0-9]{1,18})[ \t]+([0-9]{1,18})[ \t]*")
_UNDECODED = re.compile("[\udc80-\udcff]")  # as "surrogateescape" gives bytes
_BINARY = re.compile("[\0-\x08\udc80-\udcff]")


def read_vectors(path: Path, encoding: str) -> Iterator[tuple[list[str], NDArray[np.float32]]]:
    """Yield batches of words with their vectors. The first line may give their count and size.

    Published files have a few bad rows, which are left out with a warning that counts them. If
    half of a batch is bad, or most words outside ASCII are, the file is refused.
    """
    reading = Reading(expanded(path))
    lines = filled_lines(path, encoding, "surrogateescape")
    with errors_in(path):
        sample = list(islice(lines, _BATCH_ROWS))
        header = _HEADER.fullmatch(sample[0][1]) if sample else None
        if not (sample := sample[bool(header) :]):
            raise FormatError("there are no vectors")
        size = int(header[2]) if header else mode(_count_numbers(line) for _, line in sample)
        lines = chain(sample, lines)
        n_rows = n_good = n_accented = 0
        undecoded = []
        while batch := list(islice(lines, _BATCH_ROWS)):
            words, vectors, bad = [], [], []
            for number, line in batch:
                word, vector = _parse(line, size)
                if vector is None:
                    bad.append((number, line))
                    reading.lose(f"left out a row that is not a word and {size} numbers", number)
                elif _UNDECODED.search(word):
                    reading.lose(f"left out a word that is not {encoding}", number)
                    # word2vec cuts long words, even within a character.
                    undecoded += [number] * bool(re.search("[\udc80-\udcff][^\udc80-\udcff]", word))
                else:
                    words.append(word)
                    vectors.append(vector)
                    n_accented += not word.isascii()
            n_rows, n_good = n_rows + len(batch), n_good + len(words)
            if bad and (2 * n_good <= n_rows or 2 * len(bad) >= _BATCH_ROWS):
                raise _not_vectors(bad, size)
            if words:
                yield words, np.array(vectors)
        if len(undecoded) > n_accented or not n_good:
            reason = f"the text is not {encoding}; name its encoding, such as cp1252"
            raise FormatError(reason, line=undecoded[0] if undecoded else 1)
    if header and n_rows < int(header[1]):
        reading.lose(f"it promises {int(header[1]):,} vectors, but has {n_rows:,}", 1)
    reading.warn_of_losses()


def _cells(line: str) -> list[str]:
    return [""] * (line[0] in " \t") + split_on_blanks(line)  # The word may be a space.


def _count_numbers(line: str) -> int:
    return sum(1 for _ in takewhile(is_number, reversed(_cells(line)[1:])))


def _parse(line: str, size: int) -> tuple[str, NDArray[np.float32] | None]:
    """Return the word, which may hold spaces as "Route 66" does, and its vector if it is sound."""
    cells = _cells(line)
    if not 0 < size < len(cells):
        return "", None
    word = cells[:-size]
    numbers = list(takewhile(is_number, reversed(word[1:])))
    if len(numbers) > 1 or not all(map(str.isdigit, numbers)):
        return "", None  # The vector is too long.
    try:
        with np.errstate(over="ignore"):
            vector = np.array(cells[-size:], np.float32)
    except ValueError:
        return "", None
    return " ".join(word), vector if np.isfinite(vector).all() else None


def _not_vectors(bad: list[tuple[int, str]], size: int) -> FormatError:
    number, line = bad[0]
    if 2 * sum(bool(_BINARY.search(text)) for _, text in bad) > len(bad):
        reason = "the file is binary, as .bin files are, or in UTF-16"
    else:
        reason = f"{quote(line)} is not a word and {size or 'its'} numbers between spaces"
    way = "vectors must be text, as word2vec, GloVe and fastText write it"
    return FormatError(f"{reason}; {way}", line=number)
