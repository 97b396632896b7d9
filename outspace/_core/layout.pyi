from collections.abc import Sequence
from typing import final

@final
class Layout:
    def __new__(cls, offsets: Sequence[tuple[int, int]]) -> Layout: ...
    @property
    def n_neighbours(self) -> int: ...
    @property
    def n_sites(self) -> int: ...
