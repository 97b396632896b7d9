from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeVar, final

import numpy as np
from numpy.typing import NDArray

_Row = TypeVar("_Row", bound=tuple[Any, ...])
_Column = tuple[NDArray[np.int32], Sequence[str | None]]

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

def named_rows(kind: type[_Row], *columns: list[Any]) -> list[_Row]: ...
def look_up(tables: list[Any], numbers: list[int], keys: list[Any]) -> list[Any]: ...
def find_chunks(tags: Iterable[tuple[str, str]]) -> tuple[list[int], list[int], list[str]]: ...
