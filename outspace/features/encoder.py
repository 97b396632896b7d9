"""The interface of encoders, which turn inputs into hashed features, and their result, Sites."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Sequence
from typing import Any, ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray

from outspace._core.scoring import ExampleInput, Examples, Input, Layout, Mask, Packed
from outspace.support.arrays import Arrays

# Makes the user's inputs the batch of a source. Errors count them from the number given.
Loader = Callable[[Sequence[Any], int], None]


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
    # A network's scores [S, 2, stride], without and with its refiner, and its sure labels [S].
    network: tuple[NDArray[Any], NDArray[Any]] | None = None

    def early(self) -> Sites:
        """Drop the `cost:` features, which the classifier does not see."""
        late = self.starts[1:, None] - np.arange(1, self.n_late + 1)
        return self._replace(
            starts=self.starts - self.n_late * np.arange(len(self.starts)),
            keys=np.delete(self.keys, late),
            values=None if self.values is None else np.delete(self.values, late),
            n_late=0,
        )


class Encoder(ABC):
    """Turns inputs into features. Immutable once built, so threads may share it."""

    format_name: ClassVar[str]  # in model files
    n_columns: int | None = None  # that it reads of a token, if templates decide that
    n_summed = 1  # features of a site that its Input may add up in 16 bits
    n_late = 0  # features of a site that only the cost sees

    @property
    def options(self) -> dict[str, Any]:
        """The options that it holds, as a model file restores them."""
        return {}

    def prepared(self, inputs: Sequence[Any]) -> Sequence[Any]:
        """The inputs as `encode` takes them: after the user's feature function, if any."""
        return inputs

    @abstractmethod
    def encode(self, inputs: Sequence[Any], first: int = 0) -> Sites:
        """Raise ValueError or TypeError for a malformed input, counting them from `first`."""

    def encode_for_training(
        self, inputs: Sequence[Any], words: Collection[str]
    ) -> tuple[Encoder, Sites]:
        """Encode so that no weight reveals a long number, and return the encoder to keep.

        `words` are those of the inputs, if they are text.
        """
        return self, self.encode(inputs)

    @abstractmethod
    def names(self, item: Any) -> tuple[list[str], list[str]]:
        """Readable names for `keys` and for the flattened `edges` of ``encode([item])``."""

    @abstractmethod
    def state(self) -> tuple[dict[str, Any], Arrays]:
        """JSON and arrays from which the class's `from_state` rebuilds this encoder."""

    def source(self, layout: Layout, mask: Mask, summed: Packed | None) -> Input:
        """Make the core's Input for `loader`. `summed` are the weights that score every site."""
        return ExampleInput(layout, mask)

    def loader(self, source: Any) -> Loader:
        return lambda inputs, first: source.load(
            Examples(self.encode(self.prepared(inputs), first))
        )
