"""Finished work, kept on disk so that any benchmark can be interrupted and resumed."""

from __future__ import annotations

import hashlib
import json
import multiprocessing
import shutil
import sys
import time
import traceback
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from tqdm import tqdm

import outspace
from outspace.atomic import replacing

FOLDER = Path(__file__).parent / "cache" / "outspace"


class Call:
    """A function with its arguments, which are its key. They and its result must fit in JSON."""

    def __init__(self, function: Callable[..., Any], *arguments: Any) -> None:
        self.function, self.arguments = function, arguments

    def __repr__(self) -> str:
        return self.function.__name__ + json.dumps(self.arguments, sort_keys=True)

    @property
    def path(self) -> Path:
        FOLDER.mkdir(parents=True, exist_ok=True)
        digest = hashlib.sha256(repr(self).encode()).hexdigest()[:16]
        return FOLDER / f"{self.function.__name__}-{digest}.json"

    @property
    def is_done(self) -> bool:
        return self.path.exists()

    def result(self) -> Any:
        """Call the function, unless that has been done before."""
        if not self.is_done:
            value = self.function(*self.arguments)
            with replacing(self.path) as file:
                file.write(json.dumps(value).encode())
        return json.loads(self.path.read_text())

    def forget(self) -> None:
        self.path.unlink(missing_ok=True)


def clear() -> None:
    """Forget our models and all figures. The peers' models stay."""
    if FOLDER.exists():
        shutil.rmtree(FOLDER)


def warn_if_stale() -> None:
    package = Path(outspace.__file__).parent
    changed = max(p.stat().st_mtime for p in package.rglob("*") if p.suffix in (".py", ".so"))
    if any(path.stat().st_mtime < changed for path in FOLDER.glob("*.json")):
        print("Some cached results are older than the code; see --clear.", file=sys.stderr)


def finish(groups: Sequence[Sequence[Call]], jobs: int = 1, minutes: float | None = None) -> bool:
    """Make the calls not yet done, in order; those of one group share a process.

    A call that fails is reported and does not stop the others. Returns whether none failed.
    """
    pending = [group for group in groups if not all(call.is_done for call in group)]
    if jobs == 1 and minutes is None:
        return sum(map(_attempt, tqdm(pending, disable=None))) == len(pending)
    deadline = None if minutes is None else time.monotonic() + 60 * minutes
    succeeded = True
    # Unlike an executor, a Pool ends its workers on exit.
    with multiprocessing.get_context("spawn").Pool(jobs) as pool:
        outcomes = pool.imap_unordered(_attempt, pending)
        for n_done in tqdm(range(len(pending)), disable=None):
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
    except Exception:
        tqdm.write(f"{call} failed:\n{traceback.format_exc()}", sys.stderr)
        return False
    tqdm.write(f"{time.monotonic() - start:6.1f} s  {group[0]}", sys.stderr)
    return True
