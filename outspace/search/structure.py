"""The structures that an output can have: a chain of sites, or a grid of them.

A site is a place that takes one label: a token, or a cell. The core numbers sites row by row, and
treats a chain as a grid of one row. A Structure says which earlier sites each one sees, and
converts between the core's numbering and the user's positions and outputs.
"""

from __future__ import annotations

import operator
import zlib
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sized
from typing import Any, ClassVar, NamedTuple

import numpy as np

from outspace._core.scoring import Layout
from outspace.limits import MAX_ORDER
from outspace.options import Position

Offset = tuple[int, int]  # rows up, columns left

NO_EDGE_GROUP = -1
_LEFT, _ABOVE = (0, 1), (1, 0)
_DIRECTIONS = {_LEFT: "left", _ABOVE: "above", (1, 1): "above left", (1, -1): "above right"}


class Clique(NamedTuple):
    """A site and some earlier neighbours, perhaps with the features of the edge to one."""

    neighbours: tuple[int, ...]
    edge_group: int = NO_EDGE_GROUP

    @property
    def seed(self) -> int:
        return zlib.crc32(bytes([self.edge_group + 1, *self.neighbours]))


def reach(cliques: Iterable[Clique]) -> int:
    """Count the listed neighbours that the cliques need. In a chain, that is their order."""
    return max((max(clique.neighbours) + 1 for clique in cliques), default=0)


class Structure(ABC):
    """The neighbours, cliques, positions and form of one kind of output."""

    is_sequence: ClassVar[bool]  # Only a sequence has exact inference, and can be cut in pieces.
    neighbours: ClassVar[list[Offset]]  # Model files refer to each by its place in this list.
    sides: ClassVar[list[Offset]]  # the adjacent neighbours, to which an edge leads
    outside: ClassVar[str]  # what explanations call a neighbour beyond the input

    def cliques(self, order: int, *, edges: bool) -> tuple[Clique, ...]:
        """Return the cliques of a score that sees `order` earlier labels in each direction.

        >>> CHAIN.cliques(2, edges=False)
        (Clique(neighbours=(0,), edge_group=-1), Clique(neighbours=(0, 1), edge_group=-1))
        """
        found = [Clique(tuple(map(self.neighbours.index, group))) for group in self._groups(order)]
        if edges and order:
            found += [Clique((side,), side) for side in range(len(self.sides))]
        return tuple(found)

    def _groups(self, order: int) -> list[list[Offset]]:
        return [
            [(up * far, left * far) for far in range(1, length + 1)]
            for length in range(1, order + 1)
            for up, left in self.sides
        ]

    def layout(self, cliques: Iterable[Clique]) -> Layout:
        """Return the core's table of the neighbours that these cliques read."""
        return Layout(self.neighbours[: max(1, reach(cliques))])

    @abstractmethod
    def title(self, clique: Clique) -> str:
        """Name a clique's labels in an explanation."""

    @abstractmethod
    def site(self, position: Any, rows: int, cols: int) -> int:
        """Return the site at a user's position. Raises TypeError or ValueError."""

    @abstractmethod
    def position(self, site: int, cols: int) -> Position:
        """Return the user's position of a site."""

    @abstractmethod
    def output(self, labels: list[Any], rows: int) -> Any:
        """Arrange the labels of one input as users get them."""

    @abstractmethod
    def size(self, item: Any) -> int:
        """Estimate how many sites an input has, without reading it."""


class ChainStructure(Structure):
    """Sites in a row. A position is an index, and an output is a list."""

    is_sequence, outside = True, "<start>"
    neighbours: ClassVar = [(0, distance) for distance in range(1, MAX_ORDER + 1)]
    sides: ClassVar = [_LEFT]

    def title(self, clique: Clique) -> str:
        return "labels"

    def site(self, position: Any, rows: int, cols: int) -> int:
        try:
            site = operator.index(position)
        except TypeError:
            raise TypeError(f"a position is a whole number, not {position!r}") from None
        if not 0 <= site < cols:
            raise _outside(position, f"length {cols}")
        return site

    def position(self, site: int, cols: int) -> Position:
        return site

    def output(self, labels: list[Any], rows: int) -> Any:
        return labels

    def size(self, item: Any) -> int:
        if type(item) is tuple:
            return len(item)
        if hasattr(item, "shape"):  # A sparse matrix has no len.
            return int(item.shape[0]) if item.shape else 0
        return len(item) if isinstance(item, Sized) else 0  # The encoder will refuse it.


class GridStructure(Structure):
    """Sites in rows and columns. A position is (row, column), and an output is an array."""

    is_sequence, outside = False, "<outside>"
    neighbours: ClassVar = [
        *_DIRECTIONS,
        *(offset for far in range(2, MAX_ORDER + 1) for offset in ((0, far), (far, 0))),
    ]
    sides: ClassVar = [_LEFT, _ABOVE]

    def _groups(self, order: int) -> list[list[Offset]]:
        """Add diagonals and corners at order 2, and squares at order 3."""
        groups = super()._groups(order)
        if order >= 2:
            groups += [[(1, 1)], [(1, -1)], [_LEFT, _ABOVE]]
        if order >= 3:
            groups.append([_LEFT, _ABOVE, (1, 1)])
        return groups

    def title(self, clique: Clique) -> str:
        offsets = [self.neighbours[each] for each in reversed(clique.neighbours)]
        names = (_DIRECTIONS.get(o) or f"{max(o)} {'above' if o[0] else 'left'}" for o in offsets)
        return f"labels ({', '.join(names)}, here)"

    def site(self, position: Any, rows: int, cols: int) -> int:
        try:
            row, col = map(operator.index, position)
        except (TypeError, ValueError):
            raise TypeError(f"a position is a (row, column) pair, not {position!r}") from None
        if not (0 <= row < rows and 0 <= col < cols):
            raise _outside(position, f"{rows}×{cols} cells")
        return row * cols + col

    def position(self, site: int, cols: int) -> Position:
        return divmod(site, cols)

    def output(self, labels: list[Any], rows: int) -> Any:
        return np.array(labels).reshape(rows, -1)

    def size(self, item: Any) -> int:
        return 500  # typical; an image's sites are unknown until it is read


def _outside(position: Any, size: str) -> ValueError:
    return ValueError(f"position {position} lies outside an input of {size}; count from 0")


CHAIN, GRID = ChainStructure(), GridStructure()
