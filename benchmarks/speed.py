"""Speed and memory, beside the targets and the peers. Draws docs/speed.png.

Contenders take turns, each pass loads its model afresh, and the median counts. The text is the
words of CoNLL-2000's training set, and the taggers are trained on EWT.
"""

from __future__ import annotations

import compileall
import filecmp
import math
import re
import shutil
import sys
import sysconfig
import tempfile
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cache, partial
from itertools import accumulate, chain, count, cycle, islice
from pathlib import Path
from typing import Any

import baselines
import charts
import loaders
import numpy as np
import report
import runs
import timing
from peers import Crfsuite, Nltk, Peer, Rustling, Spacy, VowpalWabbit
from report import MEGABYTES, SECONDS, TIMES, Figure
from runs import Run
from settings import BUDGETS, DEFAULT_BUDGET, MANY_LABELS, NO_SEARCH, PAPER_BEAM, Settings, spelled
from store import Call
from tasks import Split
from timing import Pass, interleaved

import outspace
from outspace.features.patches import Patches

_RATE = "{:,.0f} tokens/s"
_ROUNDS, _PROCESS_ROUNDS = 5, 3
# The slow are timed on only the first so many tokens.
_TOKENS = {
    Nltk.name: 25_000,
    Crfsuite.name: 50_000,
    VowpalWabbit.name: 25_000,
    Spacy.name: 5_000,
    "beam 100": 25_000,
}


def _n_tokens(sentences: Sequence[Any]) -> int:
    return sum(map(len, sentences))


def _prefix(sentences: list[Any], n_tokens: int | None) -> list[Any]:
    if n_tokens is None:
        return sentences
    return sentences[: 1 + sum(end < n_tokens for end in accumulate(map(len, sentences)))]


@cache
def _columns(split: Split) -> list[list[tuple[str, ...]]]:
    sentences = [[token[:-1] for token in each] for each in loaders.conll2000("train")]
    return _prefix(sentences, 1000 if split == "quick" else None)


@cache
def _words(split: Split) -> list[list[str]]:
    return loaders.words(_columns(split))


def _calls(load: Callable[[], Callable[[Any], Any]], inputs: list[Any], n_tokens: int) -> Pass:
    """One call for each input. The pass gives seconds per token."""

    def timed() -> float:
        function = load()
        return timing.seconds(lambda: deque(map(function, inputs), maxlen=0)) / n_tokens

    return timed


def _ours(run: Run, sentences: list[Any], search: Settings | None = None) -> Pass:
    return _calls(lambda: run.load(search).tag, sentences, _n_tokens(sentences))


def _theirs(peer: Peer, sentences: list[Any]) -> Pass:
    return _calls(peer.load_bare, list(map(peer.prepare, sentences)), _n_tokens(sentences))


def _against_peers(name: str, run: Run, *peers: tuple[type[Peer], float]) -> list[Figure]:
    seconds, megabytes = runs.training_usage(run)
    figures = [Figure(f"Training on {name}, peak memory", megabytes, MEGABYTES, most=600)]
    for kind, least in peers:
        theirs = baselines.trained(kind, run, retrain=True).training_seconds
        title = f"Training on {name}, against {kind.name}"
        note = f"{SECONDS.format(seconds)} against {SECONDS.format(theirs)}"
        figures.append(Figure(title, theirs / seconds, TIMES, least, note=note))
    return figures


def train_tagger(split: Split) -> list[Figure]:
    return _against_peers("EWT XPOS", Run("EWT", split), (Crfsuite, 8), (Nltk, 1))


def train_chunker(split: Split) -> list[Figure]:
    return _against_peers("CoNLL-2000", Run("Chunk", split), (Crfsuite, 8))


def tag(split: Split) -> list[Figure]:
    run, words = Run("EWT", split), _words(split)
    peers = {kind.name: baselines.trained(kind, run) for kind in baselines.PEERS["EWT"]}
    texts = {name: _prefix(words, _TOKENS.get(name)) for name in (*BUDGETS, *peers)}
    passes = {name: _ours(run, texts[name], search) for name, search in BUDGETS.items()}
    passes |= {name: _theirs(peer, texts[name]) for name, peer in peers.items()}
    passes["ceiling"] = _calls(lambda: _tuples, words, _n_tokens(words))
    times = interleaved(passes, 1 if split == "quick" else _ROUNDS)
    rates = {name: 1 / seconds for name, seconds in times.items()}

    ours = {name: (rates[name], runs.score(run, search)) for name, search in BUDGETS.items()}
    theirs = {n: (rates[n], baselines.score(type(p), run).result()) for n, p in peers.items()}
    charts.speed(ours, theirs, rates["ceiling"]).savefig(report.destination("speed.png", split))

    def against_nltk(title: str, name: str, *notes: str) -> Figure:
        note = "; ".join(filter(None, [_RATE.format(rates[name]), *notes]))
        ratio, least = rates[name] / rates[Nltk.name], 100 if name == DEFAULT_BUDGET else None
        return Figure(f"{title}, against NLTK", ratio, TIMES, least, note=note)

    figures = [against_nltk("Only building the output tuples", "ceiling")]
    for name, (_, accuracy) in {**ours, **theirs}.items():
        title, caveat = (name, peers[name].caveat) if name in peers else (f"`tag()`, {name}", "")
        part = f"the first {_n_tokens(texts[name]):,} tokens" * (len(texts[name]) < len(words))
        figures.append(against_nltk(title, name, f"accuracy {accuracy:.2f}", caveat, part))
    for name in (Rustling.name, Crfsuite.name):
        if name in peers:
            ratio = rates[DEFAULT_BUDGET] / rates[name]
            figures.append(Figure(f"`tag()` against {name}", ratio, TIMES, least=10))
    slowdown = rates["no search"] / rates[DEFAULT_BUDGET]
    return [*figures, Figure("Time with search, against none", slowdown, TIMES, most=1.5)]


def _tuples(words: list[str]) -> list[tuple[str, str]]:
    return list(zip(words, words))  # noqa: B905 - The keyword alone would lower the ceiling.


def chunk(split: Split) -> list[Figure]:
    run = Run("Chunk", split)
    peer = baselines.trained(Crfsuite, run)
    passes = {"ours": _ours(run, run.inputs), "theirs": _theirs(peer, run.inputs)}
    ours, theirs = interleaved(passes, _ROUNDS).values()
    note = f"{_RATE.format(1 / ours)} against {1 / theirs:,.0f}; {Crfsuite.caveat}"
    return [Figure("`Chunker.tag` against CRFsuite", theirs / ours, TIMES, least=10, note=note)]


def _threads_figure(name: str, ratio: float, is_same: bool) -> Figure:
    if not is_same:
        raise AssertionError(f"{name} changes the output")
    return Figure(f"{name} against one thread", ratio, TIMES, least=1.6, note="same output")


def threads(split: Split) -> list[Figure]:
    run, words = Run("EWT", split), _words(split)
    passes = {
        n: _calls(lambda n=n: partial(run.load().tag_sents, threads=n), [words], 1) for n in (1, 2)
    }
    one, two = interleaved(passes, _ROUNDS).values()
    is_same = run.load().tag_sents(words) == run.load().tag_sents(words, threads=2)
    return [_threads_figure("`tag_sents(threads=2)`", one / two, is_same)]


def _outspace_tag(*arguments: object) -> list[object]:
    return [shutil.which("outspace-tag", path=sysconfig.get_path("scripts")), *arguments]


@contextmanager
def _text_file(sentences: Iterable[list[str]], *, tokenized: bool = True) -> Iterator[Path]:
    """In a folder of its own, where the outputs may go too."""
    clinging = re.compile(r" (?=[,.;:?!%]|n't\b|'s\b)")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "text.txt"
        text = "".join(" ".join(words) + "\n" for words in sentences)
        path.write_text(text if tokenized else clinging.sub("", text), encoding="utf-8")
        yield path


def _repeated(split: Split, n_tokens: int) -> list[list[str]]:
    words = _words(split)
    n_tokens //= 1000 if split == "quick" else 1
    return _prefix(words * math.ceil(n_tokens / _n_tokens(words)), n_tokens)


def command(split: Split) -> list[Figure]:
    run, sentences = Run("EWT", split), _repeated(split, 5_000_000)
    n_tokens = _n_tokens(sentences)
    with _text_file(sentences) as tokens, _text_file(sentences, tokenized=False) as lines:

        def whole(path: Path, format: str, n: int) -> float:
            line = _outspace_tag("--model", run.model_file(), "--input", format, "--threads", n)
            return timing.process([*line, path], path.with_suffix(f".{n}")).seconds / n_tokens

        passes = {
            "tag": _ours(run, _words(split)),
            "tokens": partial(whole, tokens, "tokens", 1),
            "threads": partial(whole, tokens, "tokens", 2),
            "lines": partial(whole, lines, "lines", 1),
        }
        times = interleaved(passes, _PROCESS_ROUNDS)
        is_same = filecmp.cmp(tokens.with_suffix(".1"), tokens.with_suffix(".2"), shallow=False)
    figures = []
    for format, least in [("tokens", 1), ("lines", 0.5)]:
        name = f"`outspace-tag --input {format}`, whole process, against `tag()`"
        note = f"{_RATE.format(1 / times[format])} over {n_tokens:,} tokens"
        figures.append(Figure(name, times["tag"] / times[format], TIMES, least, note=note))
    gain = times["tokens"] / times["threads"]
    return [*figures, _threads_figure("`outspace-tag --threads 2`", gain, is_same)]


def startup(split: Split) -> list[Figure]:
    # As pip does on installing; an editable install may have no bytecode.
    compileall.compile_dir(Path(outspace.__file__).parent, quiet=1)
    passes = {
        "ours": lambda: timing.process(_outspace_tag(), text="Hi\n").seconds,
        "numpy": lambda: timing.process([sys.executable, "-c", "import numpy"]).seconds,
    }
    ours, numpy = interleaved(passes, 1 if split == "quick" else 11).values()
    name = "`outspace-tag` on one word, time against importing NumPy"
    return [Figure(name, ours / numpy, TIMES, most=2.5, note=f"{ours:.3f} s against {numpy:.3f} s")]


def memory(split: Split) -> list[Figure]:
    """Every tenth word is one that has not occurred before."""
    figures, model = [], Run("EWT", split).model_file()
    for size in (500_000, 5_000_000):
        sentences, numbers = _repeated(split, size), count()
        text = (
            [word if n % 10 else f"{n}{word}" for word, n in zip(words, numbers, strict=False)]
            for words in sentences
        )
        with _text_file(text) as path:
            peak = timing.process(_outspace_tag("--model", model, path)).megabytes
        name = f"`outspace-tag` on {_n_tokens(sentences):,} tokens, a tenth new, peak memory"
        figures.append(Figure(name, peak, MEGABYTES, most=150))
    growth = figures[1].value / figures[0].value
    return [*figures, Figure("Peak memory for ten times the input", growth, TIMES, most=1.05)]


def long_sentence(split: Split) -> list[Figure]:
    run, sentences = Run("EWT", split), _prefix(_words(split), 100_000)
    joined = list(chain.from_iterable(sentences))
    passes = {"long": _ours(run, [joined]), "usual": _ours(run, sentences)}
    long, usual = interleaved(passes, _ROUNDS).values()
    name = f"One sentence of {len(joined):,} tokens, time per token against the usual"
    return [Figure(name, long / usual, TIMES, most=2)]


def beam(split: Split) -> list[Figure]:
    """With no gate and at least ten words, a beam never runs out of states to expand."""
    run = Run("EWT", split)
    sentences = [words for words in _words(split) if len(words) >= 10][:500]
    passes = {
        "beam": _ours(run, sentences, {**PAPER_BEAM, "gate": math.inf}),
        "none": _ours(run, sentences, NO_SEARCH),
    }
    wide, none = interleaved(passes, _ROUNDS).values()
    each = (wide - none) * _n_tokens(sentences) / (len(sentences) * PAPER_BEAM["max_steps"])
    name = "Beam 100 with no gate, one of 200 expansions against one token without search"
    return [Figure(name, each / none, TIMES, note=f"{1e6 * each:.2f} µs")]


def grid(split: Split) -> list[Figure]:
    """The large grid is a mosaic of the small ones, so both sides label the same cells."""
    run = Run("Scene", split)
    tiles, small = list(islice(cycle(run.inputs), 100)), run.load()._predictor
    strips = np.split(np.stack([tile.features for tile in tiles]), 10)
    mosaic = Patches(np.vstack([np.hstack(list(strip)) for strip in strips]))
    large = replace(small, encoder=replace(small.encoder, grid=(100, 100)))
    passes = {"large": runs.decoding(large, [mosaic]), "small": runs.decoding(small, tiles)}
    slow, fast = interleaved(passes, _ROUNDS).values()
    name = "Searching a 100×100 grid, time per cell against 10×10"
    return [Figure(name, slow / fast, TIMES, most=2, note=f"{100 * slow:.1f} µs a cell")]


def more_data(split: Split) -> list[Figure]:
    tenth, whole = Run("EWT tenth", split), Run("EWT", split)
    less, more = map(runs.training_usage, (tenth, whole))
    epochs = [sum(run.load().info()["training"]["epochs"].values()) for run in (whole, tenth)]
    name, note = "Training on EWT against a tenth of it", "{} epochs against {}".format(*epochs)
    return [
        Figure(f"{name}, time", more.seconds / less.seconds, TIMES, most=12, note=note),
        Figure(f"{name}, peak memory", more.megabytes / less.megabytes, TIMES, most=10),
    ]


def many_labels(split: Split) -> list[Figure]:
    many, few = Run("EWT DEPREL", split, MANY_LABELS), Run("EWT", split)
    seconds, megabytes = Call(runs.training_usage, many).result()
    passes = {run.task: _ours(run, _words(split)) for run in (many, few)}
    slow, fast = interleaved(passes, _PROCESS_ROUNDS).values()
    n_many, n_few = (len(run.load().labels) for run in (many, few))
    name, note = f"{n_many} labels", f"{SECONDS.format(seconds)} with {spelled(MANY_LABELS)}"
    return [
        Figure(f"{name}, peak memory in training", megabytes, MEGABYTES, most=2000, note=note),
        Figure(f"{name}, tagging time against {n_few}", slow / fast, TIMES, most=n_many / n_few),
    ]


if __name__ == "__main__":
    # Training comes first, because the others use the models that it leaves.
    training = [train_tagger, train_chunker]
    tagging = [tag, chunk, threads, command, startup, memory, long_sentence, beam]
    report.main(__doc__, [*training, *tagging, grid, more_data, many_labels], jobs=1)
