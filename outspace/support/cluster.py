"""Run tasks on a Dask cluster, whose workers each receive a large argument only once."""

from __future__ import annotations

import pickle
import warnings
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from outspace.support.extras import require

distributed = require("distributed", "dask", "a cluster")
cloudpickle = require("cloudpickle", "dask", "a cluster")
delayed = require("dask.delayed", "dask", "a cluster").delayed


def shared(value: Any) -> Any:
    """Wrap `value` in a task, whose result each worker fetches once.

    Unlike scattered data, it can be computed again when the workers that held it have died.
    """
    return delayed(pickle.loads, pure=True)(cloudpickle.dumps(value))


def run_on(
    address: str, function: Callable[..., Any], value: Any, tasks: Iterable[tuple[Any, ...]]
) -> Iterator[tuple[int, Any]]:
    """Call `function(value, *task)`. Yield each task's number with its future, once it is done."""
    with distributed.Client(address, set_as_default=False) as client:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")  # It is sent only once.
            once = client.compute(shared(value))
        numbers = {
            client.submit(function, once, *task, pure=False): number
            for number, task in enumerate(tasks)
        }
        for future in distributed.as_completed(list(numbers), client.loop):
            yield numbers.pop(future), future


def check_reachable(address: str) -> None:
    """Raises OSError if no scheduler answers."""
    distributed.Client(address, set_as_default=False).close()
