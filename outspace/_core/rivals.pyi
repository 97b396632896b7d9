from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from outspace._core.scorer import Scorer
from outspace._core.space import Space

def cost_gaps(cost: Scorer, labels: Sequence[int], *spaces: Space) -> NDArray[np.float32]: ...
