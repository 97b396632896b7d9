from array import array
from collections.abc import Callable, Iterable
from typing import Any, final

import numpy as np
from numpy.typing import NDArray
from typing_extensions import disjoint_base

from outspace._core.scoring import Input
from outspace._core.searching import Learner, Scorer, Space

PAST_THE_END: int

class EndlessOutput(ValueError): ...

@final
class Scales:
    def norm(self) -> float: ...

@final
class Weights:
    clock: float
    def __new__(
        cls, keys: NDArray[np.uint32] | None = None, values: Iterable[float] = ()
    ) -> Weights: ...
    def of(self, name: str) -> float: ...
    def averaged(self) -> tuple[NDArray[np.uint32], array[float]]: ...

@final
class Trie: ...

@final
class ProblemInput(Input):
    most_for_one: int
    most_kept: int
    classifier: Weights | None
    most_decisions: int
    dropout: float
    random_state: int
    def __init__(
        self,
        problem: Any,
        inputs: list[Any],
        golds: list[tuple[int, ...]] | None,
        name: Callable[[int], str],
        longest: int,
    ) -> None: ...
    def n_bytes(self) -> int: ...
    def observe(self, scales: Scales, of_outputs: Scales) -> None: ...
    def n_mistakes(self) -> int: ...
    def gaps(self, top_k: int) -> list[float]: ...

@final
class ProblemSpace(Space):
    def __new__(
        cls, example: ProblemInput, reconsiders: bool = True, top_k: int = ..., gate: float = ...
    ) -> ProblemSpace: ...

@final
class Steps:
    def __new__(
        cls, scales: Scales, rate: float, output_scales: Scales, output_rate: float
    ) -> Steps: ...

@disjoint_base
class ProblemScorer(Scorer): ...

@final
class ProblemLoss(ProblemScorer):
    def __new__(cls, example: ProblemInput, scale: float = 1) -> ProblemLoss: ...

@final
class ProblemCost(ProblemScorer):
    def __new__(
        cls, example: ProblemInput, weights: Weights, steps: Steps | None = None
    ) -> ProblemCost: ...

@final
class DecisionLearner(Learner):
    def __new__(
        cls, example: ProblemInput, weights: Weights, steps: Steps, margin: float
    ) -> DecisionLearner: ...
