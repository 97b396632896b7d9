from collections.abc import Callable, Iterable, Sequence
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
