from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeAlias, TypeVar, final

import numpy as np
from numpy.typing import NDArray
from typing_extensions import Self, Unpack, disjoint_base

from outspace._core.scoring import ExampleInput, Input, Linear, Potentials

_Result = TypeVar("_Result")

MOST_SITES: int
STEP_FOR_EACH_SITE: int

@disjoint_base
class Space:
    revisits: bool
    @property
    def source(self) -> Input: ...
    def restart(self, labels: Sequence[int] | None = None) -> int: ...
    def output(self) -> list[int]: ...
    def discrepancies(self) -> list[tuple[int, int]]: ...

@disjoint_base
class LabelSpace(Space):
    top_k: int
    gate: float
    def __new__(cls, classifier: Potentials, top_k: int = ..., gate: float = ...) -> Self: ...
    @property
    def classifier(self) -> Potentials: ...
    def errors(self, indices: NDArray[np.int32]) -> tuple[int, int, int]: ...

@final
class Flipbit(LabelSpace): ...

@final
class LimitedDiscrepancy(LabelSpace): ...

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
    def __new__(cls, source: Input) -> Hamming: ...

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

@final
class Frontier:
    def __new__(cls, space: Space, guide: Scorer, judge: Scorer | None = None) -> Frontier: ...
    @property
    def n_scored(self) -> int: ...
    def restart(self, labels: Sequence[int] | None = None) -> None: ...
    def successors(self) -> dict[tuple[int, int], float]: ...
    def take(self, site: int, label: int) -> None: ...

@final
class Sweep:
    def __new__(
        cls, potentials: Potentials, width: int, gate: float = ..., bonus: float = 0
    ) -> Sweep: ...
    def output(self) -> list[int]: ...

@disjoint_base
class Search:
    max_steps: int
    is_capped: bool
    time_limit: float
    def __init__(self, frontier: Frontier, max_steps: int, time_limit: float = ...) -> None: ...
    @property
    def frontier(self) -> Frontier: ...
    def begin_with(self, sweep: Sweep) -> None: ...
    def landing(self) -> list[int] | None: ...
    def search(self) -> list[int]: ...

@final
class Greedy(Search):
    is_lazy: bool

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

@final
class Lattice:
    def __new__(cls, source: Input) -> Lattice: ...
    @property
    def source(self) -> Input: ...
    @property
    def order(self) -> int: ...
    @property
    def best_score(self) -> float: ...
    @property
    def mean_score(self) -> float: ...

@final
class Level:
    def __new__(
        cls,
        potentials: Potentials,
        order: int,
        alpha: float = 0,
        previous: Level | None = None,
        most: int = 0,
        gate: float = ...,
    ) -> Level: ...
    @property
    def potentials(self) -> Potentials: ...
    @property
    def previous(self) -> Level | None: ...
    @property
    def order(self) -> int: ...
    @property
    def alpha(self) -> float: ...
    @property
    def n_scored(self) -> int: ...
    @property
    def n_kept(self) -> int: ...
    @property
    def n_missed(self) -> int: ...
    def max_marginals(self) -> dict[tuple[int, tuple[int, ...]], tuple[float, list[int]]]: ...
    def measure(self) -> tuple[float, float, float]: ...

@final
class Decoder:
    def __new__(
        cls, space: Space | None = None, search: Search | None = None, cascade: Level | None = None
    ) -> Decoder: ...
    @property
    def source(self) -> Input: ...
    @property
    def search(self) -> Search | None: ...
    def output(self, index: int, is_brief: bool = False) -> list[int]: ...
    def loss(self, loss: Scorer, indices: NDArray[np.int32]) -> float: ...

@final
class Rivals:
    def __new__(
        cls,
        space: LimitedDiscrepancy,
        cost: Scorer,
        screen: Potentials,
        reach: float = ...,
        time_limit: float = ...,
    ) -> Rivals: ...
    def gaps_from(self, labels: Sequence[int], unit: float = 1.0) -> NDArray[np.float32]: ...
    def around(
        self, decoder: Decoder, unit: float = 1.0
    ) -> tuple[list[int], NDArray[np.float32]]: ...

def least_probability(gaps: NDArray[np.float32]) -> float: ...

_Shares: TypeAlias = NDArray[np.float64]

@final
class Answers:
    def __new__(
        cls,
        decoder: Decoder,
        names: Iterable[Any],
        usual: Sequence[int],
        adjacent: Sequence[int],
        kinds: Sequence[int],
    ) -> Answers: ...
    def rate_by(self, rivals: Rivals, temperature: float) -> None: ...
    def labels(self) -> list[list[Any]]: ...
    def numbers(self) -> NDArray[np.int32]: ...
    def rated(self) -> tuple[list[list[Any]], _Shares, _Shares, _Shares]: ...
    def tagged(self, sentences: list[Any], rated: bool) -> list[list[tuple[Any, ...]]]: ...
    def slashed(self, names: tuple[str, ...]) -> str: ...

@final
class Pool:
    def __new__(cls, new_worker: Callable[[], Any], has_dictionary: bool) -> Pool: ...
    def add(self) -> None: ...
    def run(
        self,
        job: Callable[[Any], _Result],
        inputs: list[Any],
        allowed: Sequence[Any] | None = None,
        first: int = 0,
    ) -> _Result: ...

@disjoint_base
class Learner:
    def epoch(self, indices: NDArray[np.int32]) -> int: ...

@final
class ClassifierLearner(Learner):
    own_history: float
    def __new__(cls, space: LabelSpace, margin: float) -> ClassifierLearner: ...

@final
class FilterLearner(Learner):
    def __new__(cls, level: Level, margin: float, n_witnesses: int) -> FilterLearner: ...

@final
class ChainLearner(Learner):
    def __new__(cls, level: Level, margin: float) -> ChainLearner: ...

@disjoint_base
class Ranker(Learner):
    def __init__(
        self,
        linear: Linear | None,
        cost: Scorer,
        loss: Scorer,
        margin: float,
        completer: Search,
        attacker: Search,
    ) -> None: ...

@final
class SelectionRanker(Ranker):
    def __init__(
        self,
        oracle: Search,
        *ranker: Unpack[tuple[Linear | None, Scorer, Scorer, float, Search, Search]],
    ) -> None: ...

@final
class ImitationRanker(Ranker):
    def __init__(
        self,
        oracle: Beam,
        *ranker: Unpack[tuple[Linear | None, Scorer, Scorer, float, Search, Search]],
        is_thorough: bool = False,
    ) -> None: ...
