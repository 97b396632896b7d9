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

    __slots__ = ("_lock", "_running", "_steps", "_writers")

    def __init__(self) -> None:
        self._steps: list[Step | None] = []  # None once it has run
        self._writers: dict[str, int] = {}  # for each column, the last step that writes it
        self._running: int | None = None  # the innermost, since one may set off earlier ones
        self._lock = threading.RLock()

    def add(self, step: Step) -> None:
        for column in step.writes:
            self._writers[column] = len(self._steps)
        self._steps.append(step)

    def run(self, document: Any, column: str | None = None) -> None:
        """Run the steps that write a column, or all. From within a step, only earlier ones."""
        if column is not None:
            last = self._writers.get(column)
            if last is None or self._steps[last] is None:  # It ran after all other writers.
                return
        with self._lock:
            for at in range(len(self._steps) if self._running is None else self._running):
                step = self._steps[at]
                if step is not None and (column is None or column in step.writes):
                    self._run(at, step, document)

    def run_unless_running(self, document: Any) -> None:
        """Run all the steps, unless the caller is one of them."""
        with self._lock:
            if self._running is None:
                self.run(document)

    def _run(self, at: int, step: Step, document: Any) -> None:
        outer, self._running = self._running, at
        try:
            if step.reads and (replaced := set(step.reads).intersection(step.writes)):
                for earlier in range(at):
                    other = self._steps[earlier]
                    if other is not None and replaced.intersection(other.reads):
                        self._run(earlier, other, document)
            step.apply(document)
            self._steps[at] = None
        finally:
            self._running = outer


class LazyColumns(MutableMapping[str, Column]):
    """A view of a document's columns. Their names are known at once, and reading one fills it."""

    __slots__ = ("_columns", "_document", "_pending")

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
