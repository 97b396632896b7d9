from typing import final

from typing_extensions import disjoint_base

from outspace._core.frontier import Frontier

@disjoint_base
class Search:
    max_steps: int
    time_limit: float
    def __init__(self, frontier: Frontier, max_steps: int, time_limit: float = ...) -> None: ...
    @property
    def frontier(self) -> Frontier: ...
    def search(self) -> list[int]: ...

@final
class Greedy(Search): ...

@final
class Beam(Search):
    width: int
    patience: int
    floor: float
    def __init__(
        self,
        frontier: Frontier,
        max_steps: int,
        time_limit: float = ...,
        width: int = 1,
        patience: int = ...,
    ) -> None: ...
    def outputs(self, n: int) -> list[tuple[float, list[int]]]: ...
