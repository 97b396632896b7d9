from collections.abc import Iterable, Mapping, Sequence
from typing import Any, final

import numpy as np
from numpy.typing import NDArray

from outspace._core.scoring import Dense, Input, TextInput, WeightTable
from outspace._core.searching import Decoder, Scorer, Space

STEPS_PER_NAT: int
MOST_RELATIONS: int
LONGEST_PIECE: int
FEATURES: tuple[tuple[str, str, str | None, str | None], ...]

def distance_buckets() -> list[int]: ...
def arc_parts(label: int) -> tuple[int, int]: ...

@final
class TagHead:
    def __new__(cls, coarse: Dense, fine: Iterable[Dense]) -> TagHead: ...

@final
class ArcHead:
    def __new__(
        cls, project: Dense, relations: Dense, factor: int, distances: NDArray[np.int16]
    ) -> ArcHead: ...
    @property
    def n_relations(self) -> int: ...

@final
class ArcScores:
    def __new__(cls, head: ArcHead) -> ArcScores: ...

@final
class TreeInput(Input):
    def __init__(
        self,
        words: TextInput,
        tags: TagHead,
        arcs: ArcHead,
        joining_relation: int,
        weights: WeightTable | None = None,
        scale: float = 1,
    ) -> None: ...
    def load(self, sentences: Iterable[Iterable[Any]]) -> None: ...
    def allow_arcs(self, index: int, wanted: Mapping[int, Iterable[tuple[int, int]]]) -> None: ...
    def set_gold(self, trees: Iterable[Sequence[tuple[int, int]]]) -> None: ...
    def tree(self, labels: Sequence[int]) -> list[tuple[int, int]]: ...
    def arc_score(self, site: int, label: int) -> int: ...
    def analyses(
        self, decoder: Decoder
    ) -> tuple[NDArray[np.int32], NDArray[np.int32], NDArray[np.int32]]: ...

@final
class TreeSpace(Space):
    top_k: int
    gate: float
    effort: float
    def __new__(
        cls, sentence: TreeInput, reconsiders: bool = True, top_k: int = ..., gate: float = ...
    ) -> TreeSpace: ...

@final
class TreeCost(Scorer):
    def __new__(
        cls, sentence: TreeInput, weights: NDArray[np.float32], rate: float = 0
    ) -> TreeCost: ...
    def features(
        self, labels: Sequence[int]
    ) -> list[tuple[int, int, tuple[int, int, int], int]]: ...
