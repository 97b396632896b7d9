from typing import final

import numpy as np
from numpy.typing import NDArray
from typing_extensions import disjoint_base

from outspace._core.cascade import Level
from outspace._core.space import Space

@disjoint_base
class Learner:
    def epoch(self, indices: NDArray[np.int32]) -> int: ...

@final
class ClassifierLearner(Learner):
    own_history: float
    def __new__(cls, space: Space, margin: float) -> ClassifierLearner: ...

@final
class FilterLearner(Learner):
    def __new__(cls, level: Level, margin: float, n_witnesses: int) -> FilterLearner: ...

@final
class ChainLearner(Learner):
    def __new__(cls, level: Level, margin: float) -> ChainLearner: ...
