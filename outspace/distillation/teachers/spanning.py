"""Find the best dependency tree under scores for single arcs, by Chu, Liu and Edmonds's method."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

Heads = NDArray[np.intp]


def best_tree(scores: NDArray[np.floating]) -> Heads:
    """Return each word's head in the best tree with one root, which is its own head.

    `scores` is [child, head], and finite. Its diagonal scores each word as the root.

    >>> best_tree(np.array([[1.0, 5.0], [5.0, 2.0]])).tolist()
    [1, 1]
    """
    n_words = len(scores)
    graph = np.full((n_words + 1, n_words + 1), -np.inf)  # Node 0 stands above the root.
    graph[1:, 1:], graph[1:, 0] = scores, scores.diagonal()
    np.fill_diagonal(graph, -np.inf)
    heads = _arborescence(graph)[1:]
    if np.count_nonzero(heads == 0) > 1:
        graph[1:, 0] -= n_words * np.ptp(scores) + 1  # A second root now costs more than it gains.
        heads = _arborescence(graph)[1:]
    return np.where(heads == 0, np.arange(n_words), heads - 1)


def _arborescence(graph: NDArray[np.float64]) -> Heads:
    """Give each node its best head; contract any cycle into one node, and solve that graph."""
    heads: Heads = graph.argmax(axis=1)
    heads[0] = 0
    cycle = _cycle_in(heads)
    if not len(cycle):
        return heads
    rest = np.setdiff1d(np.arange(len(graph)), cycle)
    entering = graph[np.ix_(cycle, rest)] - graph[cycle, heads[cycle], None]
    leaving = graph[np.ix_(rest, cycle)]
    smaller = np.full((len(rest) + 1, len(rest) + 1), -np.inf)  # The cycle is its last node.
    smaller[:-1, :-1] = graph[np.ix_(rest, rest)]
    smaller[-1, :-1], smaller[:-1, -1] = entering.max(axis=0), leaving.max(axis=1)
    *found, above_cycle = _arborescence(smaller).tolist()
    for node, head, best in zip(rest, found, leaving.argmax(axis=1), strict=True):
        heads[node] = rest[head] if head < len(rest) else cycle[best]
    heads[cycle[entering[:, above_cycle].argmax()]] = rest[above_cycle]
    return heads


def _cycle_in(heads: Heads) -> Heads:
    """Return the nodes of one cycle that does not hold node 0, or none."""
    ancestors = heads
    for _ in range(len(heads).bit_length()):
        ancestors = ancestors[ancestors]
    cycle = [first] if (first := ancestors.max()) else []
    while cycle and heads[cycle[-1]] != first:
        cycle.append(heads[cycle[-1]])
    return np.array(cycle, np.intp)
