"""Map a function over items on several threads, keeping the results in order."""

from __future__ import annotations

import operator
import threading
from bisect import bisect_left
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence, Sized
from itertools import accumulate, pairwise, starmap
from typing import Any, TypeVar

from outspace._core.scoring import stop_when

Item = TypeVar("Item")
Result = TypeVar("Result")
_BATCH_WORDS = 30_000  # A trunk holds the units of a whole batch.


def map_in_order(
    function: Callable[[Item], Result], items: Iterable[Item], threads: int, slow: bool = False
) -> Iterator[Result]:
    """Yield `function(item)` for each item in order, reading only a few items ahead.

    If they may be `slow` to come, a thread of its own reads them, so that no result has to wait.
    An error, of the function or of the items, comes after all the earlier results.
    """
    if operator.index(threads) < 1:
        raise ValueError(f"threads must be at least 1: {threads}")
    if threads == 1:
        return (function(item) for item in items)  # `map` would end at a StopIteration.
    return _map_on_threads(function, items, threads, slow)


def map_groups(
    function: Callable[[list[Item]], list[Result]],
    groups: Iterable[list[Item]],
    threads: int,
    slow: bool = False,
) -> Iterator[Result]:
    """Like `map_in_order`, for a function that gives a result for each item of a group.

    A group that fails is tried again an item at a time, so an error is always of a single one.
    """

    def attempt(group: list[Item]) -> Iterable[Result]:
        try:
            return function(group)
        except Exception:
            if len(group) == 1:
                raise
        return (result for item in group for result in function([item]))

    return (each for results in map_in_order(attempt, groups, threads, slow) for each in results)


def grouped(
    items: Iterable[Item], size: Callable[[Item], float], full: float
) -> Iterator[list[Item]]:
    """Yield runs of items whose sizes add up to `full`. If the items fail, the earlier ones come.

    The first groups have at most 1, 2, 4... items, so that the first results need not wait.

    >>> list(map("".join, grouped("abcdefghij", len, 3)))
    ['a', 'bc', 'def', 'ghi', 'j']
    """
    group, total, most = list[Item](), 0.0, 1
    try:
        for item in items:
            group.append(item)
            if (total := total + size(item)) >= full or len(group) == most:
                yield group
                group, total, most = [], 0.0, 2 * len(group) if len(group) == most else most
    except Exception:
        yield from filter(None, [group])
        raise
    yield from filter(None, [group])


def batches(sentences: Sequence[Sized]) -> list[slice]:
    """Cut sentences into runs, at least one, that each enter the core once."""
    if sum(map(len, sentences)) <= _BATCH_WORDS:
        return [slice(0, None)]
    ends, cuts = list(accumulate(map(len, sentences), initial=0)), [0]
    while cuts[-1] < len(sentences):
        cuts.append(bisect_left(ends, ends[cuts[-1]] + _BATCH_WORDS))
    return list(starmap(slice, pairwise(cuts)))


def _map_on_threads(
    function: Callable[[Item], Result], items: Iterable[Item], threads: int, slow: bool
) -> Iterator[Result]:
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
    try:
        for item in items:
            pending.append(item)
            if len(pending) > n:
                yield pending.popleft()
    except Exception:
        yield from pending
        raise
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
