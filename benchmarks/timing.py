"""Clocks and memory gauges."""

from __future__ import annotations

import gc
import os
import platform
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple, TypeVar

Key = TypeVar("Key")
Pass = Callable[[], float]  # sets itself up afresh, and returns the seconds that count

# A child's peak memory starts at its parent's size, so the parent has to be this small.
_LAUNCHER = """
import resource, subprocess, sys, time
with open(sys.argv[1], "wb") as output:
    start = time.perf_counter()
    subprocess.run(sys.argv[2:], stdout=output, check=True)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""
_RSS_UNIT = 1 if sys.platform == "darwin" else 1024


class Usage(NamedTuple):
    seconds: float
    megabytes: float


def seconds(work: Callable[[], object], clock: Callable[[], float] = time.perf_counter) -> float:
    gc.collect()
    start = clock()
    work()
    return clock() - start


def interleaved(passes: Mapping[Key, Pass], rounds: int) -> dict[Key, float]:
    """Each one's median. They take turns, so that a slow spell of the machine hits all alike."""
    times = [{name: run() for name, run in passes.items()} for _ in range(rounds)]
    return {name: statistics.median(each[name] for each in times) for name in passes}


def process(command: Sequence[object], output: Path | str = os.devnull, text: str = "") -> Usage:
    """The wall time and peak memory of a whole process, which gets `text` as its input."""
    launch = [sys.executable, "-IS", "-c", _LAUNCHER, *map(str, (output, *command))]
    done = subprocess.run(launch, input=text, stdout=subprocess.PIPE, text=True, check=True)
    elapsed, peak = map(float, done.stdout.split())
    return Usage(elapsed, peak * _RSS_UNIT / 1e6)


def hardware() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    lines = cpuinfo.read_text().splitlines() if cpuinfo.exists() else []
    names = (line.partition(":")[2].strip() for line in lines if line.startswith("model name"))
    return (
        f"{next(names, platform.machine())}, {os.cpu_count()} cores, {platform.system()}, "
        f"Python {platform.python_version()}"
    )
