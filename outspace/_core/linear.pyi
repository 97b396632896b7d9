from collections.abc import Iterable, Sequence
from typing import final

from outspace._core.hashing import KeyIndex
from outspace._core.inputs import Input
from outspace._core.weights import Weights

@final
class Linear:
    clock: float
    label_rate: float
    def __new__(
        cls,
        cliques: Iterable[tuple[int, Sequence[int], int]],
        site_weights: Weights,
        contexts: KeyIndex,
        context_weights: Weights,
    ) -> Linear: ...
    @property
    def site_weights(self) -> Weights: ...
    @property
    def context_weights(self) -> Weights: ...
    @property
    def contexts(self) -> KeyIndex: ...
    def averaged(self) -> Linear: ...
    def shrink(self, share: float) -> None: ...

@final
class Potentials:
    def __new__(cls, linear: Linear, source: Input) -> Potentials: ...
    @property
    def linear(self) -> Linear: ...
    @property
    def source(self) -> Input: ...
    def context_weights(self, site: int, labels: Sequence[int]) -> list[float]: ...
