"""Gazetteers and word clusters, which give each token a further column."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from outspace._core.scoring import PHRASE_NAMES, clusters_of, phrase_marks
from outspace.features import presets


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
                node.setdefault(PHRASE_NAMES, []).append((f"B-{name}", f"I-{name}"))

    def __call__(self, words: list[str]) -> list[str]:
        """Return each word's chunk tags for the lists that hold it.

        >>> Gazetteers({"city": ["New York", "York"]})(["in", "new", "York"])
        ['', 'B-city', 'B-city|I-city']
        """
        return phrase_marks(self._trie, words)


class Clusters:
    """Looks each word up as written, and then in lower case."""

    def __init__(self, clusters: Mapping[str, Any]) -> None:
        if not all(isinstance(word, str) for word in clusters):
            raise TypeError("clusters must be a dict from words to their clusters")
        self.clusters = {word: str(cluster) for word, cluster in sorted(clusters.items())}

    def __call__(self, words: list[str]) -> list[str]:
        return clusters_of(self.clusters, words)


class Lexicons(NamedTuple):
    gazetteers: Gazetteers | None = None
    clusters: Clusters | None = None

    @classmethod
    def of(cls, named: Mapping[str, Any]) -> Lexicons:
        """Build them from the options `gazetteers` and `clusters`."""
        lists, clusters = named["gazetteers"], named["clusters"]
        return cls(Gazetteers(lists) if lists else None, Clusters(clusters) if clusters else None)

    @property
    def given(self) -> list[Gazetteers | Clusters]:
        return [lexicon for lexicon in self if lexicon is not None]

    def state(self) -> dict[str, Any]:
        return {
            "gazetteers": self.gazetteers and self.gazetteers.lists,
            "clusters": self.clusters and self.clusters.clusters,
        }

    def templates(self, column: int) -> list[str]:
        """Return the templates that read their columns, of which `column` is the first."""
        lines = presets.around(column) if self.gazetteers else []
        return lines + (presets.for_clusters(column + bool(lines)) if self.clusters else [])

    def features(self, words: list[str]) -> list[list[str]]:
        """Return the same features as strings, for a model with a feature function."""
        sites: list[list[str]] = [[] for _ in words]
        for name, lexicon in self._asdict().items():
            sizes = (None, *presets.CLUSTER_PREFIXES) if name == "clusters" else (None,)
            for at, mark in enumerate(lexicon(words) if lexicon else ()):
                for near in range(max(0, at - 1), min(len(words), at + 2) if mark else 0):
                    sites[near] += [f"{name}{n or ''}[{at - near}]={mark[:n]}" for n in sizes]
        return sites
