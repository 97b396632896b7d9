"""Gazetteers and word clusters, which give each token a further column."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

_NAMES = ""  # in a node of the trie: no word is empty


class Gazetteers:
    """Marks the tokens of listed phrases, whatever their case."""

    def __init__(self, lists: Mapping[str, Iterable[str]]) -> None:
        self.lists: dict[str, list[str]] = {}
        self._trie: dict[str, Any] = {}
        for name, phrases in sorted(lists.items()):
            listed = [] if isinstance(phrases, str) else list(phrases)
            if isinstance(phrases, str) or not all(isinstance(p, str) for p in [name, *listed]):
                raise TypeError(f"gazetteer {name!r} must be a list of phrases, each a str")
            self.lists[name] = sorted({" ".join(p.lower().split()) for p in listed} - {""})
            if not self.lists[name]:
                raise ValueError(
                    f"gazetteer {name!r} is empty; an open file or a generator serves only once"
                )
            for phrase in self.lists[name]:
                node = self._trie
                for word in phrase.split():
                    node = node.setdefault(word, {})
                node.setdefault(_NAMES, []).append(name)

    def __call__(self, words: Sequence[str]) -> list[str]:
        """
        >>> Gazetteers({"city": ["New York", "York"]})(["in", "new", "York"])
        ['', 'B-city', 'B-city|I-city']
        """
        lowered = [word.lower() for word in words]
        marks: list[set[str]] = [set() for _ in words]
        for start in range(len(words)):
            node, end = self._trie, start
            while end < len(words) and lowered[end] and lowered[end] in node:
                node, end = node[lowered[end]], end + 1
                for name in node.get(_NAMES, ()):
                    for position in range(start, end):
                        marks[position].add(f"{'I' if position > start else 'B'}-{name}")
        return ["|".join(sorted(found)) for found in marks]


class Clusters:
    """Looks each word up as written, and then in lower case."""

    def __init__(self, clusters: Mapping[str, Any]) -> None:
        if not all(isinstance(word, str) for word in clusters):
            raise TypeError("clusters must be a dict from words to their clusters")
        self.clusters = {word: str(cluster) for word, cluster in sorted(clusters.items())}

    def __call__(self, words: Sequence[str]) -> list[str]:
        return [self.clusters.get(word) or self.clusters.get(word.lower(), "") for word in words]
