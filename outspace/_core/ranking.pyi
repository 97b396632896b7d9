from typing import final

from typing_extensions import Unpack, disjoint_base

from outspace._core.learners import Learner
from outspace._core.linear import Linear
from outspace._core.scorer import Scorer
from outspace._core.search import Beam, Search

@disjoint_base
class Ranker(Learner):
    def __init__(
        self,
        linear: Linear,
        cost: Scorer,
        loss: Scorer,
        margin: float,
        completer: Search,
        attacker: Search,
    ) -> None: ...

@final
class SelectionRanker(Ranker):
    def __init__(
        self, oracle: Search, *ranker: Unpack[tuple[Linear, Scorer, Scorer, float, Search, Search]]
    ) -> None: ...

@final
class ImitationRanker(Ranker):
    def __init__(
        self, oracle: Beam, *ranker: Unpack[tuple[Linear, Scorer, Scorer, float, Search, Search]]
    ) -> None: ...
