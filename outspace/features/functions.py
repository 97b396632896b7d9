"""Encodes inputs through the user's feature function."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from outspace.arrays import Arrays
from outspace.features.encoder import Encoder, Sites


@dataclass(frozen=True)
class FunctionEncoder(Encoder):
    """`function` takes (tokens, i) for a chain, and the whole input for a grid."""

    function: Callable[..., Any]
    shape: str
    inner: Encoder

    @property
    def format_name(self) -> str:  # type: ignore[override]
        return self.inner.format_name

    def prepared(self, inputs: Sequence[Any]) -> list[Any]:
        return [apply(self.function, self.shape, item) for item in inputs]

    def encode(self, inputs: Sequence[Any], first: int = 0) -> Sites:
        return self.inner.encode(inputs, first)

    def names(self, item: Any) -> tuple[list[str], list[str]]:
        return self.inner.names(item)

    def state(self) -> tuple[dict[str, Any], Arrays]:
        return self.inner.state()


def apply(function: Callable[..., Any], shape: str, item: Any) -> Any:
    if shape == "grid":
        return function(item)
    if isinstance(item, str):
        raise TypeError("expected a list of tokens, not a str")
    tokens = list(item) if isinstance(item, tuple) else item
    return [function(tokens, position) for position in range(len(tokens))]
