"""Word vectors in the text formats of word2vec, GloVe and fastText."""

from __future__ import annotations

import re
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from outspace.errors import FormatError
from outspace.formats.lines import errors_in, is_blank, open_binary, quote, read_blocks
from outspace.options import Path

_HEADER = re.compile(r"([0-9]+)[ \t]+([0-9]+)")
_NUMBER = re.compile(r"-?[0-9.]*[0-9](e[-+]?[0-9]+)?")
_BLANKS = re.compile(r"[ \t]+")


def read_vectors(path: Path, encoding: str) -> Iterator[tuple[list[str], NDArray[np.float32]]]:
    """Yield portions of words with their vectors. The first line may give their count and size."""
    promised, size, n_words = None, None, 0
    with open_binary(path) as stream, errors_in(path):
        for block in read_blocks(stream, encoding):
            words, vectors = [], []
            for number, line in block.numbered():
                if is_blank(line):
                    continue
                line = line.rstrip(" \t")
                if size is None and (header := _HEADER.fullmatch(line)):
                    promised, size = map(int, header.groups())
                    continue
                cells = line.split(" ") if "\t" not in line and "  " not in line else _cells(line)
                size = len(cells) - 1 if size is None else size
                vectors.append(_vector(cells, size, number))
                words.append(" ".join(cells[:-size]))
            n_words += len(words)
            if words:
                yield words, np.array(vectors)
        if not n_words:
            raise FormatError("there are no vectors")
        if promised not in (None, n_words):
            raise FormatError(f"it promises {promised:,} vectors, but has {n_words:,}", line=1)


def _cells(line: str) -> list[str]:
    return _BLANKS.split(line)


def _vector(cells: list[str], size: int, line: int) -> NDArray[np.float32]:
    """GloVe has a few words with spaces in them, but none that ends in a number."""
    try:
        with np.errstate(over="ignore"):
            vector = np.array(cells[-size:], np.float32)
        is_whole = 0 < size < len(cells) and bool(np.isfinite(vector).all())
    except ValueError:
        is_whole = False
    if not is_whole or (len(cells) > size + 1 and _NUMBER.fullmatch(cells[-size - 1])):
        raise FormatError(
            f"{quote(' '.join(cells))} is not a word and {size or 'its'} numbers between spaces; "
            "vectors must be text, as word2vec, GloVe and fastText write it",
            line=line,
        )
    return vector
