from typing import final

import numpy as np
from numpy.typing import NDArray

@final
class Packed:
    def __new__(
        cls,
        n_labels: int,
        step: float,
        keys: NDArray[np.uint32],
        counts: NDArray[np.uint16],
        labels: NDArray[np.uint16],
        values: NDArray[np.float32],
    ) -> Packed: ...
    @property
    def step(self) -> float: ...
    @property
    def largest(self) -> int: ...
    def weight(self, key: int, label: int) -> float: ...
