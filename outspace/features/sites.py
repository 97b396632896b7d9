"""What every encoder gives the engine."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

Arrays = Mapping[str, NDArray[Any]]


class Sites(NamedTuple):
    """The hashed features of N inputs with S sites in all, each input row by row.

    A site has one group of edge features for each neighbour it is paired with: the site to its
    left and, in a grid, the site above. The cost joins them with the labels at both ends.
    """

    shapes: NDArray[np.int32]  # [N, 2] rows and columns; a sequence of T is (1, T)
    starts: NDArray[np.int64]  # [S + 1] into keys and values
    keys: NDArray[np.uint32]
    values: NDArray[np.float32] | None  # None when every value is 1
    edges: NDArray[np.uint32]  # [S, groups, features per group]; the last may be 0
    n_late: int = 0  # the last features of every site, which the classifier does without

    def early(self) -> Sites:
        """Without the late features."""
        late = self.starts[1:, None] - np.arange(1, self.n_late + 1)
        return self._replace(
            starts=self.starts - self.n_late * np.arange(len(self.starts)),
            keys=np.delete(self.keys, late),
            values=None if self.values is None else np.delete(self.values, late),
            n_late=0,
        )


class Encoder(Protocol):
    """Turns inputs into Sites. Immutable once built, so threads may share it."""

    def encode(self, inputs: Sequence[Any]) -> Sites:
        """Raise ValueError or TypeError, naming the input, if one is malformed."""

    def names(self, item: Any) -> tuple[list[str], list[str]]:
        """Readable names for `keys` and for the flattened `edges` of ``encode([item])``."""

    def state(self) -> tuple[dict[str, Any], Arrays]:
        """JSON and arrays from which the class's `from_state` rebuilds this encoder."""
