"""Map a function over items on several threads, keeping the results in order."""

from __future__ import annotations

import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

from outspace._core.scoring import stop_when

Item = TypeVar("Item")
Result = TypeVar("Result")


def map_in_order(
    function: Callable[[Item], Result], items: Iterable[Item], threads: int, slow: bool = False
) -> Iterator[Result]:
    """Yield `function(item)` for each item in order, reading only a few items ahead.

    If they may be `slow` to come, a thread of its own reads them, so that no result has to wait.
    """
    if threads == 1:
        yield from (function(item) for item in items)  # `map` would end at a StopIteration.
        return
    from concurrent.futures import ThreadPoolExecutor

    abandoned = threading.Event()
    executor = ThreadPoolExecutor(threads, initializer=stop_when, initargs=(abandoned,))
    futures = (executor.submit(function, item) for item in items)
    try:
        for future in (_read_by_thread if slow else _read_ahead)(futures, 2 * threads):
            yield future.result()
    finally:
        abandoned.set()
        executor.shutdown(wait=False, cancel_futures=True)


def _read_ahead(items: Iterator[Item], n: int) -> Iterator[Item]:
    pending: deque[Item] = deque()
    for item in items:
        pending.append(item)
        if len(pending) > n:
            yield pending.popleft()
    yield from pending


def _read_by_thread(items: Iterator[Item], n: int) -> Iterator[Item]:
    from queue import Queue

    pending: Queue[Any] = Queue(n)

    def read() -> None:
        try:
            for item in items:
                pending.put(item)
            pending.put(None)
        except Exception as error:
            pending.put(error)

    threading.Thread(target=read, daemon=True).start()
    for item in iter(pending.get, None):
        if isinstance(item, Exception):
            raise item
        yield item
