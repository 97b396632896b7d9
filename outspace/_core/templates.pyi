from collections.abc import Iterable, Sequence
from typing import TypeAlias, final

from outspace._core.words import TRANSFORMS as TRANSFORMS

_Template: TypeAlias = tuple[int, Sequence[tuple[int, int, str, int]]]

@final
class Templates:
    def __new__(
        cls, n_columns: int, sites: Sequence[_Template], edges: Iterable[_Template], n_late: int = 0
    ) -> Templates: ...
