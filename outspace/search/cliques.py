"""Which earlier sites each site sees, and the cliques that a score of some order covers."""

from __future__ import annotations

import zlib
from collections.abc import Iterable
from typing import NamedTuple

from outspace._core.scoring import Layout
from outspace.limits import MAX_ORDER

NO_EDGE_GROUP = -1
_LEFT, _ABOVE = (0, 1), (1, 0)
# As (rows up, columns left). Model files refer to neighbours by their place in these lists.
NEIGHBOURS = {
    "chain": [(0, distance) for distance in range(1, MAX_ORDER + 1)],
    "grid": [_LEFT, _ABOVE, (1, 1), (1, -1)]
    + [offset for far in range(2, MAX_ORDER + 1) for offset in ((0, far), (far, 0))],
}


class Clique(NamedTuple):
    """A site and some earlier neighbours, perhaps with the features of the edge to one."""

    neighbours: tuple[int, ...]
    edge_group: int = NO_EDGE_GROUP

    @property
    def seed(self) -> int:
        return zlib.crc32(bytes([self.edge_group + 1, *self.neighbours]))


def cliques_of(shape: str, order: int, *, edges: bool) -> tuple[Clique, ...]:
    """Runs of up to `order` earlier labels; in a grid also diagonals, corners and squares.

    >>> cliques_of("chain", 2, edges=False)
    (Clique(neighbours=(0,), edge_group=-1), Clique(neighbours=(0, 1), edge_group=-1))
    """
    sides = [_LEFT] if shape == "chain" else [_LEFT, _ABOVE]
    groups = [
        [(up * far, left * far) for far in range(1, length + 1)]
        for length in range(1, order + 1)
        for up, left in sides
    ]
    if shape == "grid" and order >= 2:
        groups += [[(1, 1)], [(1, -1)], [_LEFT, _ABOVE]]
    if shape == "grid" and order >= 3:
        groups.append([_LEFT, _ABOVE, (1, 1)])
    found = [Clique(tuple(map(NEIGHBOURS[shape].index, group))) for group in groups]
    if edges and order:
        found += [Clique((side,), side) for side in range(len(sides))]
    return tuple(found)


def possible_cliques(shape: str) -> set[Clique]:
    return set(cliques_of(shape, MAX_ORDER, edges=True))


def reach(all_cliques: Iterable[Clique]) -> int:
    """How many of the listed neighbours they need. In a chain, that is their order."""
    return max((max(clique.neighbours) + 1 for clique in all_cliques), default=0)


def layout(shape: str, all_cliques: Iterable[Clique]) -> Layout:
    return Layout(NEIGHBOURS[shape][: max(1, reach(all_cliques))])
