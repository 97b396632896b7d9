"""The interface of a pipeline's steps."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from typing import Any

from outspace.annotation.document import Document


class Component(ABC):
    """Reads a Document's words and some of its columns, and writes others."""

    reads: tuple[str, ...] = ()
    writes: tuple[str, ...]  # "head" stands for `Document.heads`
    # Whether it gives the same result at any later time, and so may wait until that is read.
    may_wait = True

    @abstractmethod
    def apply(self, document: Document) -> None:
        """Fill the columns. Several threads may call this at once, each with its own document."""

    def apply_all(self, documents: Sequence[Document]) -> None:
        """Do as `apply` does to each. A model overrides this to enter the core only once."""
        for document in documents:
            self.apply(document)

    def info(self) -> dict[str, Any]:
        """Return facts for `outspace info`, as plain data."""
        return {}

    def labels(self, column: str) -> Collection[Any]:
        """Return all that it may write in a column, or nothing if that is no closed set."""
        return ()
