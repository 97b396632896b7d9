"""The cost of options, the command's speed and memory, and training beside CRFsuite.

Contenders take turns, each pass loads its model afresh, and the median counts.
"""

from __future__ import annotations

import compileall
import filecmp
import math
import shutil
import sys
import sysconfig
import tempfile
import zlib
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cache, partial
from itertools import chain, count, starmap
from pathlib import Path
from typing import Any

import baselines
import loaders
import numpy as np
import report
import runs
import timing
from peers import Crfsuite, Peer
from report import MEGABYTES, RATE, SECONDS, TIMES, Figure
from runs import Run
from tasks import Split
from timing import Pass, interleaved

import outspace
from outspace.frontends.base import front_end_around

_ROUNDS, _PROCESS_ROUNDS = 5, 3


def _n_tokens(sentences: Sequence[Any]) -> int:
    return sum(map(len, sentences))


@cache
def _words(split: Split) -> list[list[str]]:
    sentences = loaders.words(loaders.conll2000("train"))
    return loaders.first(sentences, 1000) if split == "quick" else sentences


def calls(load: Callable[[], Callable[[Any], Any]], inputs: list[Any], n_tokens: int) -> Pass:
    """One call for each input. The pass gives seconds per token."""

    def timed() -> float:
        function = load()
        return timing.seconds(lambda: deque(map(function, inputs), maxlen=0)) / n_tokens

    return timed


def peer_pass(peer: Peer, sentences: list[Any]) -> Pass:
    return calls(peer.load_bare, list(map(peer.prepare, sentences)), _n_tokens(sentences))


def chunker(split: Split) -> list[Figure]:
    """Train both on CoNLL-2000, and then time them on its test set."""
    run = Run("Chunk", split)
    seconds, megabytes = runs.training_usage(run)
    peer = baselines.trained(Crfsuite, run, retrain=True)
    passes = {
        "ours": calls(lambda: run.load().tag, run.inputs, _n_tokens(run.inputs)),
        "theirs": peer_pass(peer, run.inputs),
    }
    ours, theirs = interleaved(passes, _ROUNDS).values()
    return [
        Figure("Training", seconds, SECONDS, peers={peer.name: peer.training_seconds}),
        Figure("Its peak memory", megabytes, MEGABYTES),
        Figure("Tagging, tokens a second", 1 / ours, RATE, peers={peer.name: 1 / theirs}),
    ]


def options(split: Split) -> list[Figure]:
    """The lists come from the training data, and every fifth label of a sentence is given."""
    run = Run("EWT", split)
    plain, seen = run.load(), defaultdict(Counter)
    for word, label in zip(*map(chain.from_iterable, run.training_data), strict=True):
        seen[word][label] += 1
    common = {word: list(labels) for word, labels in seen.items() if labels.total() >= 5}
    lists = {
        "gazetteers": {"names": [word for word, labels in seen.items() if "NNP" in labels]},
        "clusters": {word: f"{zlib.crc32(word.encode()) % 1024:010b}" for word in seen},
    }
    models = {"plain": plain, "A tag dictionary": plain.with_search(tag_dictionary=common)}
    for name, value in lists.items():
        models[name.capitalize()] = run._replace(options={name: value}).fit()
    tags = {name: model.tag for name, model in models.items()}
    tags["`return_conf`"] = partial(plain.tag, return_conf=True)
    passes = {name: calls(lambda tag=tag: tag, run.inputs, 1) for name, tag in tags.items()}
    pairs = zip(run.inputs, run.gold, strict=True)
    given = [
        (words, {at: x for at, x in list(enumerate(labels))[::5] if x in plain.labels})
        for words, labels in pairs
    ]
    passes["`allowed`"] = lambda: timing.seconds(lambda: deque(starmap(plain.tag, given), 0))
    times = interleaved(passes, 21)
    base = times.pop("plain")
    return [Figure(f"{name}, time against plain", t / base, TIMES) for name, t in times.items()]


def _outspace_tag(*arguments: object) -> list[object]:
    return [shutil.which("outspace-tag", path=sysconfig.get_path("scripts")), *arguments]


@contextmanager
def _text_file(sentences: Iterable[list[str]]) -> Iterator[Path]:
    """In a folder of its own, where the outputs may go too."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "text.txt"
        text = "".join(" ".join(words) + "\n" for words in sentences)
        path.write_text(text, encoding="utf-8")
        yield path


def _repeated(split: Split, n_tokens: int) -> list[list[str]]:
    words = _words(split)
    n_tokens //= 1000 if split == "quick" else 1
    return loaders.first(words * math.ceil(n_tokens / _n_tokens(words)), n_tokens)


def threads(split: Split) -> list[Figure]:
    with _text_file(_repeated(split, 5_000_000)) as path:

        def whole(n: int) -> float:
            command = _outspace_tag("--input", "tokens", "--threads", n, path)
            return timing.process(command, path.with_suffix(f".{n}")).seconds

        one, two = interleaved({n: partial(whole, n) for n in (1, 2)}, _PROCESS_ROUNDS).values()
        if not filecmp.cmp(path.with_suffix(".1"), path.with_suffix(".2"), shallow=False):
            raise AssertionError("a second thread changes the output")
    return [Figure("`outspace-tag --threads 2`, speed against one thread", one / two, TIMES)]


def startup(split: Split) -> list[Figure]:
    return [time_to_start("`outspace-tag`", _outspace_tag(), split)]


def time_to_start(title: str, command: Sequence[object], split: Split) -> Figure:
    # As pip does on installing; an editable install may have no bytecode.
    compileall.compile_dir(Path(outspace.__file__).parent, quiet=1)
    passes = {
        "ours": lambda: timing.process(command, text="Hi\n").seconds,
        "numpy": lambda: timing.process([sys.executable, "-c", "import numpy"]).seconds,
    }
    ours, numpy = interleaved(passes, 1 if split == "quick" else 11).values()
    name = f"{title} on one word, time against importing NumPy"
    return Figure(name, ours / numpy, TIMES, note=f"{ours:.3f} s against {numpy:.3f} s")


def memory(split: Split) -> list[Figure]:
    """Every tenth word is one that has not occurred before."""
    figures = []
    for size in (500_000, 5_000_000):
        sentences, numbers = _repeated(split, size), count()
        text = (
            [word if n % 10 else f"{n}{word}" for word, n in zip(words, numbers, strict=False)]
            for words in sentences
        )
        with _text_file(text) as path:
            peak = timing.process(_outspace_tag(path)).megabytes
        name = f"`outspace-tag` on {_n_tokens(sentences):,} tokens, a tenth new, peak memory"
        figures.append(Figure(name, peak, MEGABYTES))
    return figures


def _noisy_grids(n: int, side: int, seed: int) -> tuple[list[Any], list[Any]]:
    """Squares of 5×5 cells in four colours, under noise that is as strong as the colour."""
    rng, square = np.random.default_rng(seed), np.ones((5, 5), int)
    masks = [
        np.kron(rng.integers(4, size=(side // 5 + 2,) * 2), square)[a : a + side, b : b + side]
        for a, b in rng.integers(5, size=(n, 2))
    ]
    return [np.eye(4)[mask] + rng.normal(size=(side, side, 4)) for mask in masks], masks


def grids(split: Split) -> list[Figure]:
    """Time a model of 10×10 cells on larger grids, with lazy search and without."""
    n_cells = 1000 if split == "quick" else 50_000
    lazy = outspace.GridLabeler().fit(*_noisy_grids(n_cells // 500, 10, seed=0))
    predictor, figures = lazy._predictor, []
    eager = front_end_around(replace(predictor, model=replace(predictor.model, is_lazy=False)))
    tests = {side: _noisy_grids(-(-n_cells // side**2), side, seed=1) for side in (10, 32, 100)}
    for name, model in {"Lazy": lazy, "Eager": eager}.items():
        passes = {
            side: calls(lambda model=model: model.predict, [X], len(X) * side**2)
            for side, (X, _) in tests.items()
        }
        times = interleaved(passes, 1 if model is eager else _PROCESS_ROUNDS)
        for side, seconds in times.items():
            note = f"{1e6 * seconds:.0f} µs a cell, accuracy {100 * model.score(*tests[side]):.1f}"
            title = f"{name}, {side}×{side}: time for a cell against 10×10"
            figures.append(Figure(title, seconds / times[10], note=note))
    return figures


if __name__ == "__main__":
    report.main(__doc__, [options, threads, startup, memory, chunker, grids], jobs=1)
