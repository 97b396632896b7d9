"""Read word vectors in the text formats of word2vec, GloVe and fastText."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from outspace.errors import FormatError
from outspace.formats.lines import errors_in, filled_lines, quote, split_on_blanks
from outspace.options import Path

_HEADER = re.compile(r"([0-9]+)[ \t]+([0-9]+)")
_NUMBER = re.compile(r"-?[0-9.]*[0-9](e[-+]?[0-9]+)?")
_BATCH = 256  # vectors


def read_vectors(path: Path, encoding: str) -> Iterator[tuple[list[str], NDArray[np.float32]]]:
    """Yield portions of words with their vectors. The first line may give their count and size."""
    promised, size, n_words = None, None, 0
    lines = filled_lines(path, encoding)
    with errors_in(path):
        while batch := list(islice(lines, _BATCH)):
            words, vectors = [], []
            for number, line in batch:
                if size is None and (header := _HEADER.fullmatch(line.strip(" \t"))):
                    promised, size = map(int, header.groups())
                    continue
                cells = [""] * (line[0] == " ") + split_on_blanks(line)  # The word may be a space.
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


def _vector(cells: list[str], size: int, line: int) -> NDArray[np.float32]:
    """Parse the last `size` cells. Those before are the word, which may hold spaces in GloVe."""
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
