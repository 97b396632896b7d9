import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import Any, TypeVar, final

import numpy as np
from numpy.typing import NDArray

_Row = TypeVar("_Row", bound=tuple[Any, ...])
_Column = tuple[NDArray[np.int32], Sequence[str | None]]
_Values = list[Any] | tuple[NDArray[np.int32], Sequence[Any]] | NDArray[np.integer] | None
_Offsets = NDArray[np.int64]
_Segments = tuple[list[str], _Offsets, _Offsets, _Offsets]
_Span = tuple[int, int, Any]

@final
class Cells:
    def __new__(cls, column: _Column | None, n_words: int) -> Cells: ...

@final
class ConlluLines:
    def __new__(
        cls,
        text: str,
        segments: _Segments,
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
class Output: ...

@final
class Words:
    def __new__(cls, text: str) -> Words: ...

@final
class WordSet:
    def __new__(cls, words: Iterable[str]) -> WordSet: ...
    def places_in(self, words: list[str]) -> list[int]: ...

@final
class ChunkSplitter:
    def __new__(
        cls, splits: dict[str, str], irregular: Iterable[str], abbreviations: Iterable[str]
    ) -> ChunkSplitter: ...
    def words(self, text: str) -> tuple[list[str], bool]: ...
    def sentences(
        self,
        text: str,
        bounds: Iterable[tuple[int, int]],
        revise: Callable[[list[str], bool], Iterable[list[str]]],
        openers: WordSet,
        cues: WordSet,
    ) -> _Segments: ...

@final
class MarkFinder:
    def __new__(
        cls, pattern: re.Pattern[str], first: re.Pattern[str], abbreviations: Iterable[str]
    ) -> MarkFinder: ...
    def marks(self, text: str, at: int) -> list[int | re.Match[str]]: ...

@final
class TagLemmas:
    def __new__(
        cls,
        lemmas: dict[str, str],
        exceptions: Iterable[str],
        keeps_lower: bool,
        keeps_capital: bool,
    ) -> TagLemmas: ...

@final
class Spans:
    def __new__(cls, rows: Iterable[tuple[Any, ...]] = ()) -> Spans: ...
    def __len__(self) -> int: ...
    def where(self, wanted: Callable[[Any], object]) -> Spans: ...
    def in_text(self, starts: _Offsets, ends: _Offsets) -> Spans: ...
    def rows(self, kind: type[_Row], text: str | None = None) -> list[_Row]: ...
    def marks(self, starts: _Offsets, ends: _Offsets) -> tuple[NDArray[np.int32], list[Any]]: ...

@final
class Mentions:
    def __new__(
        cls,
        words: list[str],
        scope: range,
        entities: Spans,
        types: Collection[str],
        people: Collection[str],
    ) -> Mentions: ...
    def repeated(
        self, only_disputed: bool
    ) -> list[tuple[tuple[str, ...], list[_Span], list[_Span]]]: ...

def beyond_latin(strings: Iterable[str | None]) -> list[str]: ...
def listed(column: tuple[NDArray[np.int32], Sequence[Any]]) -> list[Any]: ...
def named_rows(kind: type[_Row], first: _Values, *others: _Values) -> list[_Row]: ...
def look_up(tables: list[Any], numbers: list[int], keys: list[Any]) -> list[Any]: ...
def word_offsets(words: list[str], text: str) -> tuple[_Offsets, _Offsets]: ...
def tagged_lemmas(
    words: list[str], ids: NDArray[np.int32], tables: list[TagLemmas]
) -> list[str]: ...
def find_chunks(tags: Iterable[tuple[str, str]]) -> Spans: ...
def column_chunks(
    ids: NDArray[np.int32],
    names: Sequence[Any],
    firsts: list[int],
    split: Callable[[Any], tuple[str, str]],
) -> Spans: ...
