"""Check the arcs that a user allows, and turn them into the engine's numbers."""

from __future__ import annotations

import operator
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from outspace.prediction.constraints import Allowed

Arcs = dict[int, list[tuple[int, int]]]  # for some words, their (head or -1, relation) pairs

_ROOT = -1


def numbered_arcs(allowed: Allowed, n_words: int, relations: Sequence[str]) -> Arcs:
    """A word is given one (head, relation) pair, or several. A relation of None is any."""
    if not isinstance(allowed, Mapping):
        raise TypeError(
            f"allowed must be a dict from positions to arcs, not a {type(allowed).__name__}"
        )
    arcs = {}
    for position, given in allowed.items():
        site = _site(position, n_words)
        if given is None:
            continue
        pairs = [given] if _is_pair(given) else given
        if not isinstance(pairs, Iterable) or not all(map(_is_pair, pairs := list(pairs))):
            raise TypeError(f"position {site} needs (head, relation) pairs, not {given!r:.60}")
        if not pairs:
            raise ValueError(f"no arc is allowed at position {site}")
        arcs[site] = sorted(
            {arc for head, name in pairs for arc in _arcs(site, head, name, n_words, relations)}
        )
    return arcs


def narrowed_to_a_tree(arcs: Arcs, n_words: int) -> Arcs:
    """Keep one head of each word, so that they fit together. Raises ValueError if none do."""
    below = defaultdict(list)
    for site, pairs in arcs.items():
        for head in dict.fromkeys(head for head, _ in pairs):
            below[head].append(site)
    heads: dict[int, int] = {}

    def hang_from(tops: list[int]) -> None:
        for top in tops:  # It grows as words are reached.
            reached = [site for site in below[top] if site not in heads]
            heads.update(dict.fromkeys(reached, top))
            tops += reached

    # A free word can hang from anything. Of the rest, only the last that had to start a tree of
    # its own can be above all the others.
    hang_from([site for site in range(n_words) if site not in arcs])
    hanging, root = dict(heads), None
    for site in below[_ROOT]:
        if site not in heads:
            heads[root := site] = _ROOT
            hang_from([site])
    if root is not None:
        heads = hanging | {root: _ROOT}
        hang_from([root])
    if stranded := sorted(arcs.keys() - heads.keys()):
        cause = "a second root or a cycle" if root is not None else "a cycle"
        raise ValueError(f"no tree has the allowed arcs: position {stranded[0]} leads to {cause}")
    return {site: [arc for arc in arcs[site] if arc[0] == heads[site]] for site in arcs}


def _is_pair(given: Any) -> bool:
    return isinstance(given, tuple | list) and len(given) == 2 and isinstance(given[1], str | None)


def _site(position: Any, n_words: int) -> int:
    if not 0 <= operator.index(position) < n_words:
        raise ValueError(f"there is no position {position} in a sentence of {n_words} words")
    return operator.index(position)


def _arcs(
    site: int, head: Any, name: str | None, n_words: int, relations: Sequence[str]
) -> list[tuple[int, int]]:
    if head is None:
        if name not in (None, relations[0]):
            raise ValueError(
                f"position {site}: a root has the relation {relations[0]!r}, not {name!r}"
            )
        return [(_ROOT, 0)]
    if _site(head, n_words) == site:
        raise ValueError(f"position {site} cannot be its own head; a root's head is None")
    numbers = [n for n in range(1, len(relations)) if name in (None, relations[n])]
    if not numbers:
        raise ValueError(
            f"position {site}: a word with a head cannot have the relation {name!r}; "
            f"the model has {', '.join(relations[1:])}"
        )
    return [(operator.index(head), number) for number in numbers]
