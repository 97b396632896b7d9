"""Cut long sequences into short ones for training.

The weights change once for each input, and whole inputs are held out. So one long input, such as
a file without blank lines, would teach far less than the same sites as many short ones.
"""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from outspace.features.encoder import Sites
from outspace.search.labels import UNKNOWN

_LONGEST, _PIECE = 160, 20  # sites


def cut(
    sites: Sites, gold: NDArray[np.int32], grammar: NDArray[np.bool_] | None, n_train: int
) -> tuple[Sites, int]:
    """Return the cut sites, and how many pieces the first `n_train` inputs became.

    No cut falls inside a chunk, and features still see across a cut.
    """
    starts = np.append(0, sites.shapes[:, 1].cumsum())
    may_start = (
        np.ones(len(gold), bool) if grammar is None else grammar[0, gold] & (gold != UNKNOWN)
    )
    places, cuts = np.flatnonzero(may_start), [starts]
    for index in np.flatnonzero(np.diff(starts) > _LONGEST):
        first, end = starts[index : index + 2]
        nearest = places.searchsorted(range(first + _PIECE, end - _PIECE // 2, _PIECE))
        found = np.unique(places[nearest[nearest < len(places)]])
        cuts.append(found[found < end])
    bounds = np.sort(np.concatenate(cuts))
    n_more = sum(int((each < starts[n_train]).sum()) for each in cuts[1:])
    shapes = np.stack([np.ones_like(bounds[1:]), np.diff(bounds)], axis=1).astype(np.int32)
    return sites._replace(shapes=shapes), n_train + n_more
