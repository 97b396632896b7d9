"""Throughput of `outspace-tag` on a Dask cluster of one and two workers, against the local command.

The cluster runs on this machine. Each time is of the whole command, with the workers already up.
"""

from __future__ import annotations

import filecmp
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import loaders
import report
import timing
from distributed import LocalCluster
from report import RATE, Figure
from tasks import Split

_FILES, _COPIES, _ROUNDS = 16, 6, 3  # A file holds that many copies of CoNLL-2000's training text.


@contextmanager
def _cluster(n_workers: int) -> Iterator[list[str]]:
    """The flags that send the work there."""
    scheduler = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(
        host="127.0.0.1", n_workers=n_workers, threads_per_worker=1, scheduler_kwargs=scheduler
    ) as cluster:
        yield ["--scheduler", cluster.scheduler_address]


def throughput(split: Split) -> list[Figure]:
    sentences = loaders.words(loaders.conll2000("train"))
    sentences = sentences[:20] if split == "quick" else sentences * _COPIES
    n_tokens, text = _FILES * sum(map(len, sentences)), "\n".join(map(" ".join, sentences))
    with tempfile.TemporaryDirectory() as name, _cluster(1) as one, _cluster(2) as two:
        folder = Path(name)
        files = [folder / f"{number}.txt" for number in range(_FILES)]
        for path in files:
            path.write_text(text, encoding="utf-8")

        def run(way: str, flags: list[str]) -> float:
            shutil.rmtree(folder / way, ignore_errors=True)  # or every file would be skipped
            command = [sys.executable, "-m", "outspace", "tag", "--input", "tokens", *flags]
            return timing.process([*command, "--out-dir", folder / way, *files]).seconds

        def note(way: str) -> str:
            outputs = [f"{path.name}.slash" for path in files]
            same, *_ = filecmp.cmpfiles(folder / "locally", folder / way, outputs, shallow=False)
            if same != outputs:
                raise RuntimeError(f"the output {way} differs from the local one")
            return (
                f"{times['locally'] / times[way]:.2g}× local; {n_tokens:,} tokens, {_FILES} files"
            )

        ways = {"locally": [], "on one Dask worker": one, "on two Dask workers": two}
        passes = {way: partial(run, way, flags) for way, flags in ways.items()}
        times = timing.interleaved(passes, 1 if split == "quick" else _ROUNDS)
        return [
            Figure(
                f"`outspace-tag --out-dir` {way}, tokens a second",
                n_tokens / times[way],
                RATE,
                note=note(way),
            )
            for way in ways
        ]


if __name__ == "__main__":
    report.main(__doc__, [throughput], jobs=1)
