"""Cut sentences into windows of word pieces that a transformer can hold."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, chain
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from outspace.distillation.teachers.soft_labels import Sentences
from outspace.errors import ModelError

_WIDEST = 256  # pieces; attention costs the square of this
_ENDS = 4  # pieces to keep at either end of a long word


class Window(NamedTuple):
    pieces: list[int]
    start: int  # of the words that it answers for, counted through all the sentences
    firsts: list[int]  # the place of each such word's first piece
    lasts: list[int]


class Batch(NamedTuple):
    pieces: NDArray[np.int64]  # [windows, longest]
    is_piece: NDArray[np.int64]  # 0 for padding
    words: NDArray[np.int64]
    firsts: NDArray[np.int64]  # [words] into the flattened pieces
    lasts: NDArray[np.int64]


class WindowBuilder:
    def __init__(self, tokenizer: Any, n_positions: int, n_pieces: int) -> None:
        self.tokenizer, self._n_pieces = tokenizer, n_pieces
        framed = tokenizer(["a"], is_split_into_words=True, return_special_tokens_mask=True)
        pieces, is_special = framed["input_ids"], framed["special_tokens_mask"]
        if 0 not in is_special:
            raise self._unfit("has no vocabulary")
        self._opening = pieces[: is_special.index(0)]
        self._closing = pieces[len(pieces) - is_special[::-1].index(0) :]
        # RoBERTa's first two positions are not for pieces.
        width = min(_WIDEST, n_positions - 2, tokenizer.model_max_length)
        self._capacity = width - len(self._opening) - len(self._closing)
        self._ends = max(1, min(_ENDS, self._capacity // 8))

    def check(self, sentences: Sentences) -> None:
        """Raise ModelError if the tokenizer does not fit these sentences, or the model."""
        words = list(self._pieces(list(chain.from_iterable(sentences))))
        unknown = self.tokenizer.unk_token_id or 0
        if 2 * sum(set(pieces) == {unknown} for pieces in words) > len(words):
            raise self._unfit("knows few of the words; it is missing, or for another script")
        if max(map(max, words)) >= self._n_pieces:
            raise self._unfit("has more pieces than the model")

    def _unfit(self, reason: str) -> ModelError:
        return ModelError(f"the tokenizer of {self.tokenizer.name_or_path} {reason}")

    def sizes(self, sentences: Sentences) -> list[int]:
        """Count each sentence's pieces, with those that frame it."""
        pieces_of, framing = self._pieces_by_word(sentences), len(self._opening + self._closing)
        return [framing + sum(len(pieces_of[word]) for word in each) for each in sentences]

    def windows(self, sentences: Sentences) -> list[Window]:
        pieces_of = self._pieces_by_word(sentences)
        starts = accumulate(map(len, sentences), initial=0)
        return [
            window
            for sentence, start in zip(sentences, starts, strict=False)
            for window in self._cover([pieces_of[word] for word in sentence], start)
        ]

    def batch(self, windows: Sequence[Window]) -> Batch:
        width = max(len(window.pieces) for window in windows)
        pieces = np.full((len(windows), width), self.tokenizer.pad_token_id or 0, np.int64)
        is_piece = np.zeros_like(pieces)
        places = []
        for row, (own, start, firsts, lasts) in enumerate(windows):
            pieces[row, : len(own)], is_piece[row, : len(own)] = own, 1
            places += [
                (start + at, row * width + first, row * width + last)
                for at, (first, last) in enumerate(zip(firsts, lasts, strict=True))
            ]
        return Batch(pieces, is_piece, *np.array(places, np.int64).T)

    def _pieces_by_word(self, sentences: Sentences) -> dict[str, list[int]]:
        words = list(dict.fromkeys(chain.from_iterable(sentences)))
        return dict(zip(words, self._pieces(words), strict=True))

    def _pieces(self, words: list[str]) -> Iterator[list[int]]:
        """Yield each word's pieces: at least one, even if the tokenizer would drop the word."""
        if not words:
            return
        cleaned = [[word.encode(errors="replace").decode()] for word in words]
        cut = self.tokenizer(cleaned, is_split_into_words=True, add_special_tokens=False)
        for pieces in cut["input_ids"]:
            if len(pieces) > 2 * self._ends:
                pieces = pieces[: self._ends] + pieces[-self._ends :]
            yield pieces or [self.tokenizer.unk_token_id or 0]

    def _cover(self, words: list[list[int]], start: int) -> Iterator[Window]:
        """Cover a sentence with overlapping windows, so that every word has some context."""
        edges = np.array([0, *accumulate(map(len, words))])
        margin, done = self._capacity // 4, 0
        while done < len(words):
            left = int(edges.searchsorted(edges[done] - margin))
            right = int(edges.searchsorted(edges[left] + self._capacity, "right")) - 1
            end = right
            if right < len(words):
                end = max(done + 1, int(edges.searchsorted(edges[right] - margin)))
            places = edges[done : end + 1] - edges[left] + len(self._opening)
            pieces = [*self._opening, *chain.from_iterable(words[left:right]), *self._closing]
            yield Window(pieces, start + done, places[:-1].tolist(), (places[1:] - 1).tolist())
            done = end


def group_by_length(
    sizes: Sequence[int], n_pieces: int, order: Iterable[int] | None = None
) -> list[list[int]]:
    """Group items of similar size into batches of about `n_pieces`, and return their numbers.

    `order` decides among items of one size.
    """
    groups: list[list[int]] = []
    for number in sorted(order or range(len(sizes)), key=sizes.__getitem__):
        if not groups or (len(groups[-1]) + 1) * sizes[number] > n_pieces:
            groups.append([])
        groups[-1].append(number)
    return groups
