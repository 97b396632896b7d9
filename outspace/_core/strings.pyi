from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import Any, TypeVar, final

import numpy as np
from numpy.typing import NDArray

_Row = TypeVar("_Row", bound=tuple[Any, ...])
_Column = tuple[NDArray[np.int32], Sequence[str | None]]
_Values = list[Any] | tuple[NDArray[np.int32], Sequence[Any]] | NDArray[np.integer] | None

@final
class Cells:
    def __new__(cls, column: _Column | None, n_words: int) -> Cells: ...

@final
class ConlluLines:
    def __new__(
        cls,
        text: str,
        segments: tuple[list[str], NDArray[np.int64], NDArray[np.int64], NDArray[np.int64]],
        cells: Mapping[str, _Column],
        heads: NDArray[np.int32] | None,
        joined: NDArray[np.uint8],
        before: Iterable[_Column],
        after: Iterable[_Column],
        offset: int | None,
    ) -> ConlluLines: ...
    def write(self, id_prefix: bytes, number: int) -> bytes: ...

@final
class NameFilter:
    def __new__(cls, names: list[str], fold: Callable[[str], str]) -> NameFilter: ...
    def candidates(
        self, text: str, word_starts: NDArray[np.int64], word_ends: NDArray[np.int64]
    ) -> list[tuple[int, int]]: ...

@final
class Integers:
    def __new__(cls, array: NDArray[np.integer]) -> Integers: ...

@final
class Values:
    def __new__(cls, column: _Values) -> Values: ...

@final
class JsonRows:
    def __new__(
        cls, fields: dict[str, _Values], shifts: dict[str, int], spell: Callable[[Any], bytes]
    ) -> JsonRows: ...
    def array(self, first: int, stop: int) -> bytes: ...

@final
class ChunkFinder: ...

def listed(column: tuple[NDArray[np.int32], Sequence[Any]]) -> list[Any]: ...
def span_marks(
    starts: NDArray[np.int64], ends: NDArray[np.int64], chunks: list[Any]
) -> tuple[NDArray[np.int32], list[str]]: ...
def split_chunks(
    text: str, splits: Mapping[str, str], irregular: frozenset[str], marks: str
) -> tuple[list[str], bool]: ...
def word_offsets(words: list[str], text: str) -> tuple[NDArray[np.int64], NDArray[np.int64]]: ...
def column_chunks(
    ids: NDArray[np.int32],
    names: Sequence[Any],
    firsts: list[int],
    split: Callable[[Any], tuple[str, str]],
) -> tuple[list[int], list[int], list[str]]: ...
def text_spans(
    text: str,
    starts: NDArray[np.int64],
    ends: NDArray[np.int64],
    firsts: Iterable[int],
    afters: Iterable[int],
) -> tuple[list[int], list[int], list[str]]: ...
def named_rows(kind: type[_Row], first: _Values, *others: _Values) -> list[_Row]: ...
def plain_word(word: str) -> str: ...
def contested(
    words: list[str],
    scope: range,
    entities: list[_Row],
    types: Collection[str],
    people: Collection[str],
) -> list[_Row]: ...
def look_up(tables: list[Any], numbers: list[int], keys: list[Any]) -> list[Any]: ...
def find_chunks(tags: Iterable[tuple[str, str]]) -> tuple[list[int], list[int], list[str]]: ...
