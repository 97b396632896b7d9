"""Put off the work that fills a document's columns until somebody reads them."""

from __future__ import annotations

import threading
from collections.abc import Iterator, MutableMapping
from typing import Any, Protocol, TypeVar

Column = TypeVar("Column")


class Step(Protocol):
    """What a document needs to know of a component."""

    @property
    def reads(self) -> tuple[str, ...]: ...

    @property
    def writes(self) -> tuple[str, ...]: ...

    def apply(self, document: Any) -> None: ...


class PendingSteps:
    """The steps that one document is waiting for, in their pipeline's order.

    Whichever is asked for first, each sees the columns as it would if all ran in order. A step that
    raises an exception stays pending. The document is an argument, so that the two make no cycle.
    """

    def __init__(self) -> None:
        self.steps: list[Step] = []
        self._running: Step | None = None  # the innermost, since one may set off earlier ones
        self._lock = threading.RLock()

    def run(self, document: Any, column: str | None = None) -> None:
        """Run the steps that write a column, or all. From within a step, only earlier ones."""
        if not self.steps:
            return
        with self._lock:
            for step in self._earlier():
                if column is None or column in step.writes:
                    self._run(step, document)

    def run_unless_running(self, document: Any) -> None:
        """Run all the steps, unless the caller is one of them."""
        with self._lock:
            if self._running is None:
                self.run(document)

    def _earlier(self) -> list[Step]:
        return self.steps[: None if self._running is None else self.steps.index(self._running)]

    def _run(self, step: Step, document: Any) -> None:
        outer, self._running = self._running, step
        try:
            if replaced := set(step.reads).intersection(step.writes):
                for other in self._earlier():
                    if other in self.steps and replaced.intersection(other.reads):
                        self._run(other, document)
            step.apply(document)
            self.steps.remove(step)
        finally:
            self._running = outer


class LazyColumns(MutableMapping[str, Column]):
    """A view of a document's columns. Their names are known at once, and reading one fills it."""

    def __init__(self, columns: dict[str, Any], pending: PendingSteps, document: Any) -> None:
        self._columns, self._pending, self._document = columns, pending, document

    def __getitem__(self, name: str) -> Column:
        self._pending.run(self._document, name)
        column: Column = self._columns[name]
        return column

    def get(self, name: str, default: Any = None) -> Any:
        """Mapping's own would take a KeyError from within a step for a missing column."""
        return self[name] if name in self._columns else default

    def __setitem__(self, name: str, column: Column) -> None:
        self._pending.run(self._document, name)  # It would overwrite this later.
        self._columns[name] = column

    def __delitem__(self, name: str) -> None:
        self._pending.run(self._document)
        del self._columns[name]

    def __contains__(self, name: object) -> bool:
        return name in self._columns

    def __iter__(self) -> Iterator[str]:
        return iter(self._columns)

    def __len__(self) -> int:
        return len(self._columns)
