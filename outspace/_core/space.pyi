from collections.abc import Sequence
from typing import final

import numpy as np
from numpy.typing import NDArray
from typing_extensions import Self, disjoint_base

from outspace._core.inputs import Input
from outspace._core.linear import Potentials

@disjoint_base
class Space:
    top_k: int
    gate: float
    revisits: bool
    def __new__(cls, classifier: Potentials, top_k: int = ..., gate: float = ...) -> Self: ...
    @property
    def classifier(self) -> Potentials: ...
    @property
    def source(self) -> Input: ...
    def restart(self, labels: Sequence[int] | None = None) -> int: ...
    def output(self) -> list[int]: ...
    def discrepancies(self) -> list[tuple[int, int]]: ...
    def errors(self, indices: NDArray[np.int32]) -> tuple[int, int, int]: ...

@final
class Flipbit(Space): ...

@final
class LimitedDiscrepancy(Space): ...
