"""Encodes inputs through the user's feature function."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from outspace.features.encoder import Encoder, Sites
from outspace.features.lexicons import Lexicons
from outspace.support.arrays import Arrays


@dataclass(frozen=True)
class FunctionEncoder(Encoder):
    """Calls `function` with (tokens, i) if `by_site`, and else once with the whole input."""

    function: Callable[..., Any] | None  # None until the user hands it to a loaded model
    by_site: bool
    inner: Encoder
    lexicons: Lexicons

    @property
    def format_name(self) -> str:  # type: ignore[override]
        return self.inner.format_name

    @property
    def options(self) -> dict[str, Any]:
        return self.lexicons.state()

    def prepared(self, inputs: Sequence[Any]) -> list[Any]:
        assert self.function is not None
        return [apply(self.function, self.by_site, self.lexicons, item) for item in inputs]

    def encode(self, inputs: Sequence[Any], first: int = 0) -> Sites:
        return self.inner.encode(inputs, first)

    def encode_for_training(
        self, inputs: Sequence[Any], words: Collection[str]
    ) -> tuple[Encoder, Sites]:
        return self, self.inner.encode_for_training(inputs, words)[1]

    def names(self, item: Any) -> tuple[list[str], list[str]]:
        return self.inner.names(item)

    def state(self) -> tuple[dict[str, Any], Arrays]:
        settings, arrays = self.inner.state()
        return settings | ({"lexicons": self.options} if self.lexicons.given else {}), arrays


def apply(function: Callable[..., Any], by_site: bool, lexicons: Lexicons, item: Any) -> Any:
    if not by_site:
        return function(item)
    if isinstance(item, str):
        raise TypeError("expected a list of tokens, not a str")
    tokens = list(item) if isinstance(item, tuple) else item
    sites = [function(tokens, position) for position in range(len(tokens))]
    if not lexicons.given:
        return sites
    words = [token if isinstance(token, str) else token[0] for token in tokens]
    return list(map(_with_more, sites, lexicons.features(words)))


def _with_more(site: Any, more: list[str]) -> Any:
    if isinstance(site, Mapping):
        return {**site, "<lexicon>": more}
    is_numeric = isinstance(site, list | tuple) and site and not isinstance(site[0], str | bytes)
    return {"x": np.asarray(site) if is_numeric else site, "<lexicon>": more}
