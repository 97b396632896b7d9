"""Finished work, kept on disk so that any benchmark can be interrupted and resumed."""

from __future__ import annotations

import hashlib
import json
import multiprocessing
import os
import shutil
import sys
import time
import traceback
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import outspace
from outspace.support.atomic import replacing

_CACHE = Path(os.environ.get("OUTSPACE_BENCH_CACHE") or Path(__file__).parent / "cache")
OURS, PEERS = _CACHE / "outspace", _CACHE / "peers"


class Call:
    """A function with its arguments. They and `depends` are its key; all must fit in JSON."""

    def __init__(
        self,
        function: Callable[..., Any],
        *arguments: Any,
        folder: Path = OURS,
        depends: Any = None,
    ) -> None:
        self.function, self.arguments = function, arguments
        digest = hashlib.sha256(f"{self}{depends}".encode()).hexdigest()[:16]
        self.path = folder / f"{function.__name__}-{digest}.json"

    def __repr__(self) -> str:
        return self.function.__name__ + json.dumps(self.arguments, sort_keys=True)

    @property
    def is_done(self) -> bool:
        return self.path.exists()

    def result(self) -> Any:
        """Call the function, unless that has been done before."""
        if not self.is_done:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            value = self.function(*self.arguments)
            with replacing(self.path) as file:
                file.write(json.dumps(value).encode())
        return json.loads(self.path.read_text())

    def forget(self) -> None:
        self.path.unlink(missing_ok=True)


def clear() -> None:
    """Forget our models and figures. The peers' stay."""
    if OURS.exists():
        shutil.rmtree(OURS)


def is_stale() -> bool:
    sources = [*Path(outspace.__file__).parent.rglob("*"), Path(__file__).with_name("settings.py")]
    changed = max(path.stat().st_mtime for path in sources if path.suffix in (".py", ".so"))
    return any(path.stat().st_mtime < changed for path in OURS.glob("*.json"))


def finish(groups: Sequence[Sequence[Call]], jobs: int = 1, minutes: float | None = None) -> bool:
    """Make the calls not yet done, in order; those of one group share a process.

    A call that fails is reported and does not stop the others. Returns whether none failed.
    """
    pending = [group for group in groups if not all(call.is_done for call in group)]
    if jobs == 1 and minutes is None:
        return False not in [_attempt(group) for group in pending]
    deadline = None if minutes is None else time.monotonic() + 60 * minutes
    succeeded = True
    # Unlike an executor, a Pool ends its workers on exit.
    with multiprocessing.get_context("spawn").Pool(jobs) as pool:
        outcomes = pool.imap_unordered(_attempt, pending)
        for n_done in range(len(pending)):
            try:
                succeeded &= outcomes.next(deadline and max(0, deadline - time.monotonic()))
            except multiprocessing.TimeoutError:
                print(f"Out of time, with {len(pending) - n_done} jobs left.", file=sys.stderr)
                break
    return succeeded


def _attempt(group: Sequence[Call]) -> bool:
    start = time.monotonic()
    try:
        for call in group:
            call.result()
    except SystemExit as stop:  # A missing corpus. A pool would wait for the lost worker for ever.
        print(stop, file=sys.stderr)
        return False
    except Exception:
        print(f"{call} failed:\n{traceback.format_exc()}", file=sys.stderr)
        return False
    print(f"{time.monotonic() - start:6.1f} s  {group[0]}", file=sys.stderr)
    return True
