"""A whole string's words and sentences, with their places in arrays."""

from __future__ import annotations

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from outspace._core.scoring import split_chunks, word_offsets
from outspace.tokenization.english.breaks import breaks_in, plain_text
from outspace.tokenization.english.words import (
    CLOSING_MARKS,
    FUSED_WORDS,
    TOKENIZED_ENDINGS,
    recent_splits,
    tokenize,
)


class Segments(NamedTuple):
    """Offsets count code points: `text[starts[i]:ends[i]] == words[i]`."""

    words: list[str]  # [T]
    starts: NDArray[np.int64]  # [T]
    ends: NDArray[np.int64]  # [T]
    sentence_starts: NDArray[np.int64]  # [S + 1] into `words`; the last is T


def segment(text: str, sentences: bool = True) -> Segments:
    """Split text as `split_sentences` does, or without `sentences` as `tokenize` does.

    No sentence is empty, so a text without words has none.

    >>> words, starts, ends, sentence_starts = segment("Don't! Go.")
    >>> words, starts.tolist(), sentence_starts.tolist()
    (['Do', "n't", '!', 'Go', '.'], [0, 2, 5, 7, 9], [0, 3, 5])
    """
    plain = plain_text(text + "\n")
    words: list[str] = []
    sentence_starts = [0]
    for start, end in pairwise([0, *(breaks_in(plain) if sentences else ()), len(plain)]):
        if tokens := _tokens(plain[start:end]):
            words += tokens
            sentence_starts.append(len(words))
    return Segments(words, *word_offsets(words, plain), np.array(sentence_starts, np.int64))


def _tokens(sentence: str) -> list[str]:
    """What `tokenize` gives, by a compiled loop if each chunk can be split on its own."""
    tokens = split_chunks(sentence, recent_splits, FUSED_WORDS, CLOSING_MARKS)
    if tokens is None or (tokens and sentence.rsplit(None, 1)[-1] in TOKENIZED_ENDINGS):
        return tokenize(sentence)
    return tokens
