"""The work of the labelling commands: from the bytes of inputs to the bytes of an output."""

from __future__ import annotations

import io
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from outspace.formats.lines import errors_in, open_binary
from outspace.formats.streams import Batch
from outspace.support.threads import map_in_order

STDIN = Path("-")
CHAIN_HINT = "as in --model en-pos --model FILE"
Task = Callable[[], bytes]  # works out a part of the output, on any thread


@dataclass(frozen=True)
class Job(ABC):
    """What `tag` or `annotate` does to each input. It is pickled for a cluster's workers.

    Its fields and the input decide the output, so `--out-dir` compares them to skip finished files.
    """

    models: Sequence[Any]
    input: str  # the input's format
    format: str  # the output's
    encoding: str

    @abstractmethod
    def output(self, paths: Sequence[Path], threads: int = 1) -> Iterator[bytes]:
        """Yield each part of the output as soon as its input has arrived."""


class TextJob(Job):
    """Reads each input as one text, in batches of sentences."""

    def output(self, paths: Sequence[Path], threads: int = 1) -> Iterator[bytes]:
        return map_in_order(lambda task: task(), self.tasks(paths), threads, slow=True)

    def tasks(self, paths: Sequence[Path]) -> Iterator[Task]:
        n_sentences = 0
        for path in paths:
            n_words = 0
            with open_input(path) as stream, errors_in(name := name_of(path)):
                for batch in self.batches(stream):
                    batch.n_before, batch.file = n_sentences, name if len(paths) > 1 else None
                    batch.n_words_before, n_words = n_words, n_words + len(batch.document)
                    n_sentences += len(batch.document.segments.compact().sentence_starts) - 1
                    yield partial(self._write_naming, batch, name)

    @abstractmethod
    def batches(self, stream: io.BufferedIOBase) -> Iterator[Batch]:
        """Read and tokenize an input."""

    @abstractmethod
    def write(self, batch: Batch) -> bytes:
        """Apply the models to a batch, and return its part of the output."""

    def _write_naming(self, batch: Batch, name: str) -> bytes:
        with errors_in(name):
            return self.write(batch)


def name_of(path: Path) -> str:
    return "standard input" if path == STDIN else str(path)


def open_input(path: Path) -> io.BufferedIOBase:
    # Not sys.stdin.buffer: Python aborts if a thread is still reading that when it exits.
    if path == STDIN:
        return open(0, "rb", closefd=False)
    return open_binary(path)
