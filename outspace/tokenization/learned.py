"""A tokenizer and sentence splitter that was learned from a treebank."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache, partial

import numpy as np
from numpy.typing import NDArray

from outspace import limits
from outspace._core.lexical import Cuts, Segmenter, Vocabulary
from outspace.support.arrays import Arrays, stored
from outspace.support.choices import ChoiceModel
from outspace.support.state import State
from outspace.tokenization.base import Tokenizer
from outspace.tokenization.letters import ALPHABET
from outspace.tokenization.multiword import LONGEST_EDIT, Edit, apply_edits
from outspace.tokenization.segments import Segments

_MOST_CACHED = 50_000  # multiword tokens
_UNWRITABLE = re.compile("[\n\r\ud800-\udfff]")
_LONG_SENTENCE = 1_000  # characters


class LearnedTokenizer(Tokenizer):
    """Finds tokens, sentences and the words of multiword tokens as a treebank does.

    A word that holds spaces has them single and plain, whatever the text has.
    """

    def __init__(self, edits: Sequence[Edit], arrays: Arrays) -> None:
        """Raises ValueError if the edits or arrays are malformed."""
        if not edits or edits[0] != Edit() or not all(map(_is_well_formed, edits)):
            raise ValueError("the edits of multiword tokens are malformed")
        self._edits, self._arrays = edits, arrays
        self._cuts = Cuts(ALPHABET, [edit.cut for edit in edits])
        self._vocabulary = Vocabulary(stored(arrays, "words", np.uint32, None))
        sizes = {"tokens": 2, "sentences": 2, "edits": len(edits)}
        self._choices = [ChoiceModel(size, arrays, name) for name, size in sizes.items()]
        self._expand = lru_cache(_MOST_CACHED)(partial(_expanded, edits))

    def split(self, text: str, sentences: bool = True) -> Segments:
        return self._split(text, sentences)[0]

    def split_lines(self, text: str) -> Segments:
        segments = self.split(text.replace("\n", "\N{PARAGRAPH SEPARATOR}"), sentences=False)
        line_starts = np.cumsum([0, *(len(line) + 1 for line in text.split("\n")[:-1])])
        return segments._replace(sentence_starts=np.searchsorted(segments.starts, line_starts))

    def settled(self, text: str, start: int, seen: int) -> tuple[int, Segments] | None:
        if found := super().settled(text, start, seen):
            return found
        # A long sentence is read again only when it has doubled, so that time stays linear.
        length, tried = len(text) - start, seen - start
        if _LONG_SENTENCE < length < limits.MAX_SITES and length.bit_length() == tried.bit_length():
            return None
        (words, starts, ends, firsts), n_sentences = self._split(text[start:], True)
        if not (n := int(firsts[n_sentences])):
            return None
        return int(ends[n - 1]), Segments(
            words[:n], starts[:n], ends[:n], firsts[: n_sentences + 1]
        )

    def _split(self, text: str, sentences: bool) -> tuple[Segments, int]:
        """Split the text, and count the sentences that no continuation could change."""
        composed = _composed(text)
        tokens, ends, edits = (choice.chooser() for choice in self._choices)
        segmenter = Segmenter(ALPHABET, self._vocabulary, self._cuts, tokens, ends, edits, composed)
        segmenter.run(sentences)
        segments = Segments(*segmenter.words(self._expand))
        if composed != text:
            segments = _in_original(segments, composed, text)
        return segments, segmenter.n_settled

    def state(self) -> State:
        return State({"edits": [list(edit) for edit in self._edits]}, self._arrays)

    @classmethod
    def from_state(cls, state: State) -> LearnedTokenizer:
        return cls([Edit(*edit) for edit in state.settings["edits"]], state.arrays)


def _is_well_formed(edit: Edit) -> bool:
    *texts, erases = edit
    return isinstance(erases, bool) and all(
        isinstance(text, str) and len(text) <= LONGEST_EDIT and not _UNWRITABLE.search(text)
        for text in texts
    )


def _expanded(edits: Sequence[Edit], token: str, chosen: Sequence[tuple[int, int]]) -> list[str]:
    return apply_edits(token, [(at, edits[number]) for at, number in chosen])


def _composed(text: str) -> str:
    """Return the NFC, but for long runs of accents, which take quadratic time to sort."""
    if unicodedata.is_normalized("NFC", text):
        return text
    accents = [c for c in set(text) if unicodedata.combining(unicodedata.normalize("NFD", c)[0])]
    parts = re.split(f"([{''.join(sorted(accents))}]{{32,}})", text) if accents else [text]
    parts[::2] = [unicodedata.normalize("NFC", part) for part in parts[::2]]
    return "".join(parts)


def _in_original(segments: Segments, composed: str, text: str) -> Segments:
    """Carry words and offsets over from the NFC of a text to the text, through their one NFD."""
    words, starts, ends, firsts = segments
    places = np.searchsorted(_decomposed_offsets(text), _decomposed_offsets(composed))
    new_starts, new_ends = places[starts], places[ends]
    spans = np.column_stack([starts, ends, new_starts, new_ends]).tolist()
    words = [
        text[new_start:new_end] if word == composed[start:end] else word
        for word, (start, end, new_start, new_end) in zip(words, spans, strict=True)
    ]
    return Segments(words, new_starts, new_ends, firsts)


def _decomposed_offsets(text: str) -> NDArray[np.int64]:
    lengths = {letter: len(unicodedata.normalize("NFD", letter)) for letter in set(text)}
    return np.cumsum([0, *map(lengths.__getitem__, text)])
