"""Labelled inputs, in the one form that every front end hands to training and scoring."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from outspace.features.encoder import Sites
from outspace.options import Options
from outspace.search.labels import PlainCoding


class Labelled(NamedTuple):
    inputs: list[Any]  # as the user's functions take them
    outputs: list[Any]  # likewise
    encodable: list[Any]  # the inputs, perhaps with slow work already done
    gold: list[Sequence[Any]]  # the labels row by row, None where unknown

    def subset(self, indices: Sequence[int]) -> Labelled:
        return Labelled(*([column[index] for index in indices] for column in self))

    def followed_by(self, other: Labelled) -> Labelled:
        return Labelled(*(own + more for own, more in zip(self, other, strict=True)))

    def predictable(self, options: Options) -> list[Any]:
        """Return the cheapest form of the inputs that a Predictor with these options takes."""
        return self.inputs if options.judge_whole_outputs else self.encodable

    def numbered(self, coding: PlainCoding, sites: Sites) -> NDArray[np.int32]:
        """Check that the gold labels fit `sites`, and return their numbers in one array."""
        for index, shape in enumerate(map(tuple, sites.shapes.tolist())):
            output, n_labels = self.outputs[index], len(self.gold[index])
            if isinstance(output, np.ndarray) and shape != output.shape:
                raise ValueError(  # A feature function may have turned the grid.
                    f"grid {index}: its features' shape is {shape}, "
                    f"but its labels' is {output.shape}"
                )
            if shape[0] * shape[1] != n_labels:
                raise ValueError(
                    f"sequence {index} has {shape[1]} positions, but {n_labels} labels"
                )
        return coding.encode(self.gold)
