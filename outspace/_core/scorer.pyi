from collections.abc import Callable, Sequence
from typing import final

from typing_extensions import disjoint_base

from outspace._core.inputs import ExampleInput, Input
from outspace._core.linear import Potentials

@disjoint_base
class Scorer:
    @property
    def source(self) -> Input: ...
    def score(self, labels: Sequence[int]) -> float: ...

@final
class Cost(Scorer):
    def __new__(cls, potentials: Potentials) -> Cost: ...
    @property
    def potentials(self) -> Potentials: ...

@final
class Hamming(Scorer):
    def __new__(cls, example: ExampleInput) -> Hamming: ...

@final
class ChunkF1(Scorer):
    def __new__(
        cls, example: ExampleInput, opens: Sequence[bool], continues: Sequence[bool]
    ) -> ChunkF1: ...

@final
class Callback(Scorer):
    def __new__(
        cls,
        source: Input,
        rate: Callable[[list[int]], float],
        update: Callable[[list[int], list[int]], None] | None = None,
    ) -> Callback: ...

@final
class Sum(Scorer):
    def __new__(cls, first: Scorer, second: Scorer, scale: float = 1) -> Sum: ...
