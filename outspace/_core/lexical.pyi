from collections.abc import Callable, Iterable, Sequence
from enum import IntEnum
from typing import final

import numpy as np
from numpy.typing import NDArray

from outspace._core.scoring import Packed, WeightTable

@final
class Gate:
    def __new__(
        cls, n_labels: int, keys: NDArray[np.uint32], labels: NDArray[np.int32]
    ) -> Gate: ...
    @property
    def n_labels(self) -> int: ...

@final
class Chooser:
    def __new__(cls, gate: Gate | None = None, weights: Packed | None = None) -> Chooser: ...
    def places(self) -> NDArray[np.uint32]: ...
    def questions(self) -> tuple[NDArray[np.uint32], int]: ...

def learn_choices(
    log: Chooser,
    rows: NDArray[np.uint32],
    order: NDArray[np.int64],
    weights: WeightTable,
    clock: float,
    rate: float,
    margin: float,
) -> None: ...

@final
class Vocabulary:
    def __new__(
        cls, keys: NDArray[np.uint32], folds: NDArray[np.uint8] | None = None
    ) -> Vocabulary: ...

@final
class Alphabet:
    def __new__(cls, describe: Callable[[str], tuple[int, int]]) -> Alphabet: ...
    def key(self, word: str, tag: int = 0) -> int: ...

@final
class Reader:
    def __new__(cls, alphabet: Alphabet, text: str) -> Reader: ...

@final
class Cuts:
    def __new__(cls, alphabet: Alphabet, cuts: Iterable[str]) -> Cuts: ...

@final
class Segmenter:
    def __new__(
        cls,
        alphabet: Alphabet,
        vocabulary: Vocabulary,
        cuts: Cuts,
        token_ends: Chooser,
        sentence_ends: Chooser,
        edits: Chooser,
        text: str,
        gold: NDArray[np.int32] | None = None,
    ) -> Segmenter: ...
    @property
    def n_settled(self) -> int: ...
    def run(self, sentences: bool = True) -> None: ...
    def words(
        self, expand: Callable[[str, tuple[tuple[int, int], ...]], Iterable[str]]
    ) -> tuple[list[str], NDArray[np.int64], NDArray[np.int64], NDArray[np.int64]]: ...

def lemma_key(lemma: str, upos: str | None) -> int: ...
def pair_key(letters: str) -> int: ...
def table_keys(form: str, upos: str | None, feats: str | None, xpos: str | None) -> list[int]: ...

@final
class Edits:
    def __new__(cls, edits: Iterable[tuple[str, str]], at_start: bool) -> Edits: ...

@final
class LemmaFinder:
    def __new__(
        cls,
        prefixes: Sequence[tuple[str, str]],
        suffixes: Sequence[tuple[str, str]],
        case_chooser: Chooser,
        prefix_chooser: Chooser,
        suffix_chooser: Chooser,
        vocabulary: Vocabulary,
        keys: NDArray[np.uint32],
        rules: NDArray[np.int32],
    ) -> LemmaFinder: ...
    def lemmas(
        self,
        forms: list[str],
        upos: list[str | None],
        feats: list[str | None],
        xpos: list[str | None],
    ) -> list[str]: ...
    def follow(
        self,
        words: list[tuple[str, str | None, str | None, str | None]],
        rules: NDArray[np.int32],
        folds: list[int],
    ) -> None: ...

class Part(IntEnum):
    OTHER = 0
    NOUN = 1
    PRONOUN = 2
    NUMBER = 3
    DETERMINER = 4
    ADJECTIVE = 5
    ADVERB = 6
    VERB = 7
    PREPOSITION = 8
    TO = 9
    PARTICLE = 10
    POSSESSIVE = 11
    CONJUNCTION = 12
    INTERJECTION = 13
    HYPHEN = 14
    QUOTE = 15
    OPENING = 16
    CLOSING = 17
    AMPERSAND = 18
    NEGATION = 19
    FOCUS = 20
    CLAUSAL = 21

class Role(IntEnum):
    OTHER = 0
    ARGUMENT = 1
    DETERMINER = 2
    MODIFIER = 3
    COMPOUND = 4
    NAME = 5
    MEASURE = 6
    ADVERB = 7
    AUXILIARY = 8
    COPULA = 9
    CASE = 10
    MARKER = 11
    FIXED = 12
    COMPLEMENT = 13
    CONJUNCT = 14
    LINK = 15
    PUNCTUATION = 16
    SUBJECT = 17
    RECIPIENT = 18

class Phrase(IntEnum):
    NONE = 0
    NP = 1
    VP = 2
    PP = 3
    ADVP = 4
    ADJP = 5
    SBAR = 6
    PRT = 7
    CONJP = 8
    INTJ = 9

def phrase_tags(
    words: list[str],
    tags: NDArray[np.int32],
    relations: NDArray[np.int32],
    heads: NDArray[np.int32],
    cells: NDArray[np.int64],
    parts: bytes,
    roles: bytes,
    spelt: dict[str, int],
) -> NDArray[np.int32]: ...
