"""Encodes inputs through the user's feature function."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from outspace.features.sites import Arrays, Encoder, Sites


@dataclass(frozen=True)
class FunctionEncoder:
    """`function` takes (tokens, i) for a chain, and the whole input for a grid."""

    function: Callable[..., Any]
    shape: str
    inner: Encoder

    def encode(self, inputs: Sequence[Any]) -> Sites:
        return self.inner.encode(applied(self, inputs))

    def names(self, item: Any) -> tuple[list[str], list[str]]:
        return self.inner.names(apply(self.function, self.shape, item))

    def state(self) -> tuple[dict[str, Any], Arrays]:
        return self.inner.state()


def applied(encoder: Encoder, inputs: Sequence[Any]) -> list[Any]:
    """The inputs of `inner(encoder)`. Running a feature function apart spares its exceptions."""
    if not isinstance(encoder, FunctionEncoder):
        return list(inputs)
    return [apply(encoder.function, encoder.shape, item) for item in inputs]


def inner(encoder: Encoder) -> Encoder:
    return encoder.inner if isinstance(encoder, FunctionEncoder) else encoder


def apply(function: Callable[..., Any], shape: str, item: Any) -> Any:
    if shape == "grid":
        return function(item)
    if isinstance(item, str):
        raise TypeError("expected a list of tokens, not a str")
    return [function(item, position) for position in range(len(item))]
