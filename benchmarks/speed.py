"""Speed and memory of trained models and of the command, beside the peers. Draws docs/speed.png.

Contenders take turns, each pass loads its model afresh, and the median counts. The text is the
words of CoNLL-2000's training set, and the taggers are trained on EWT; the command runs en-pos.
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
import zlib
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cache, partial
from itertools import chain, count, cycle, islice, starmap
from pathlib import Path
from typing import Any

import baselines
import charts
import loaders
import numpy as np
import report
import runs
import timing
from peers import Crfsuite, Nltk, Peer, VowpalWabbit
from report import MEGABYTES, RATE, SECONDS, TIMES, Figure
from runs import Run
from settings import BUDGETS, DEFAULT_BUDGET, MANY_LABELS, NO_SEARCH, PAPER_BEAM, Settings, spelled
from store import Call
from tasks import Split
from timing import Pass, interleaved

import outspace
from outspace.vision.patches import Patches

_ROUNDS, _PROCESS_ROUNDS = 5, 3
# The slow are timed on only the first so many tokens.
_TOKENS = {
    Nltk.name: 25_000,
    Crfsuite.name: 50_000,
    VowpalWabbit.name: 25_000,
    "beam 100": 25_000,
}


def _n_tokens(sentences: Sequence[Any]) -> int:
    return sum(map(len, sentences))


def _prefix(sentences: list[Any], n_tokens: int | None) -> list[Any]:
    return sentences if n_tokens is None else loaders.first(sentences, n_tokens)


@cache
def _columns(split: Split) -> list[list[tuple[str, ...]]]:
    sentences = [[token[:-1] for token in each] for each in loaders.conll2000("train")]
    return _prefix(sentences, 1000 if split == "quick" else None)


@cache
def _words(split: Split) -> list[list[str]]:
    return loaders.words(_columns(split))


def calls(load: Callable[[], Callable[[Any], Any]], inputs: list[Any], n_tokens: int) -> Pass:
    """One call for each input. The pass gives seconds per token."""

    def timed() -> float:
        function = load()
        return timing.seconds(lambda: deque(map(function, inputs), maxlen=0)) / n_tokens

    return timed


def _ours(run: Run, sentences: list[Any], search: Settings | None = None) -> Pass:
    return calls(lambda: run.load(search).tag, sentences, _n_tokens(sentences))


def peer_pass(peer: Peer, sentences: list[Any]) -> Pass:
    return calls(peer.load_bare, list(map(peer.prepare, sentences)), _n_tokens(sentences))


def _against_peers(name: str, run: Run, *kinds: type[Peer]) -> list[Figure]:
    seconds, megabytes = runs.training_usage(run)
    peers = {k.name: baselines.trained(k, run, retrain=True).training_seconds for k in kinds}
    return [
        Figure(f"Training on {name}", seconds, SECONDS, peers=peers),
        Figure(f"Training on {name}, peak memory", megabytes, MEGABYTES),
    ]


def train_tagger(split: Split) -> list[Figure]:
    return _against_peers("EWT XPOS", Run("EWT", split), Crfsuite, Nltk)


def train_chunker(split: Split) -> list[Figure]:
    return _against_peers("CoNLL-2000", Run("Chunk", split), Crfsuite)


def tag(split: Split) -> list[Figure]:
    run, words = Run("EWT", split), _words(split)
    peers = {kind.name: baselines.trained(kind, run) for kind in baselines.PEERS["EWT"]}
    texts = {name: _prefix(words, _TOKENS.get(name)) for name in (*BUDGETS, *peers)}
    passes = {name: _ours(run, texts[name], search) for name, search in BUDGETS.items()}
    passes |= {name: peer_pass(peer, texts[name]) for name, peer in peers.items()}
    passes["ceiling"] = calls(lambda: _tuples, words, _n_tokens(words))
    times = interleaved(passes, 1 if split == "quick" else _ROUNDS)
    rates = {name: 1 / seconds for name, seconds in times.items()}

    ours = {name: (rates[name], runs.score(run, search)) for name, search in BUDGETS.items()}
    theirs = {n: (rates[n], baselines.score(type(p), run).result()) for n, p in peers.items()}
    charts.speed(ours, theirs, rates["ceiling"]).savefig(report.destination("speed.png", split))

    def row(name: str, value: float, form: str, of_peer: Callable[[str], float]) -> Figure:
        return Figure(name, value, form, peers={peer: of_peer(peer) for peer in peers})

    nltk, default = rates[Nltk.name], ours.pop(DEFAULT_BUDGET)
    return [
        row("Tokens a second", default[0], RATE, rates.__getitem__),
        row("Against NLTK", default[0] / nltk, TIMES, lambda peer: rates[peer] / nltk),
        row("Accuracy", default[1], "{:.2f}", lambda peer: theirs[peer][1]),
        *(
            Figure(f"Against NLTK, {name}", rate / nltk, TIMES, note=f"accuracy {accuracy:.2f}")
            for name, (rate, accuracy) in ours.items()
        ),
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
    given = [(words, dict(list(enumerate(labels))[::5])) for words, labels in pairs]
    passes["`allowed`"] = lambda: timing.seconds(lambda: deque(starmap(plain.tag, given), 0))
    times = interleaved(passes, 21)
    base = times.pop("plain")
    return [Figure(f"{name}, time against plain", t / base, TIMES) for name, t in times.items()]


def _tuples(words: list[str]) -> list[tuple[str, str]]:
    return list(zip(words, words))  # noqa: B905 - The keyword alone would lower the ceiling.


def chunk(split: Split) -> list[Figure]:
    run = Run("Chunk", split)
    peer = baselines.trained(Crfsuite, run)
    passes = {"ours": _ours(run, run.inputs), "theirs": peer_pass(peer, run.inputs)}
    ours, theirs = interleaved(passes, _ROUNDS).values()
    return [Figure("`Chunker.tag` against CRFsuite", theirs / ours, TIMES, note=Crfsuite.caveat)]


def _threads_figure(name: str, ratio: float, is_same: bool) -> Figure:
    if not is_same:
        raise AssertionError(f"{name} changes the output")
    return Figure(f"{name} against one thread", ratio, TIMES, note="same output")


def threads(split: Split) -> list[Figure]:
    run, words = Run("EWT", split), _words(split)
    passes = {
        n: calls(lambda n=n: partial(run.load().tag_sents, threads=n), [words], 1) for n in (1, 2)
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
    sentences = _repeated(split, 5_000_000)
    n_tokens = _n_tokens(sentences)
    with _text_file(sentences) as tokens, _text_file(sentences, tokenized=False) as lines:

        def whole(path: Path, format: str, n: int) -> float:
            line = _outspace_tag("--input", format, "--threads", n)
            return timing.process([*line, path], path.with_suffix(f".{n}")).seconds / n_tokens

        passes = {
            "tag": calls(lambda: outspace.load("en-pos").tag, sentences, n_tokens),
            "tokens": partial(whole, tokens, "tokens", 1),
            "threads": partial(whole, tokens, "tokens", 2),
            "lines": partial(whole, lines, "lines", 1),
        }
        times = interleaved(passes, _PROCESS_ROUNDS)
        is_same = filecmp.cmp(tokens.with_suffix(".1"), tokens.with_suffix(".2"), shallow=False)
    figures = []
    for format in ("tokens", "lines"):
        name = f"`outspace-tag --input {format}`, whole process, against `tag()`"
        note = f"{n_tokens:,} tokens"
        figures.append(Figure(name, times["tag"] / times[format], TIMES, note=note))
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
    return [Figure(name, ours / numpy, TIMES, note=f"{ours:.3f} s against {numpy:.3f} s")]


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
    growth = figures[1].value / figures[0].value
    return [*figures, Figure("Peak memory for ten times the input", growth, TIMES)]


def long_sentence(split: Split) -> list[Figure]:
    run, sentences = Run("EWT", split), _prefix(_words(split), 100_000)
    joined = list(chain.from_iterable(sentences))
    passes = {"long": _ours(run, [joined]), "usual": _ours(run, sentences)}
    long, usual = interleaved(passes, _ROUNDS).values()
    name = f"One sentence of {len(joined):,} tokens, time per token against the usual"
    return [Figure(name, long / usual, TIMES)]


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
    return [Figure(name, slow / fast, TIMES, note=f"{100 * slow:.1f} µs a cell")]


def more_data(split: Split) -> list[Figure]:
    tenth, whole = Run("EWT tenth", split), Run("EWT", split)
    less, more = map(runs.training_usage, (tenth, whole))
    epochs = [sum(run.load().info()["training"]["epochs"].values()) for run in (whole, tenth)]
    name, note = "Training on EWT against a tenth of it", "{} epochs against {}".format(*epochs)
    return [
        Figure(f"{name}, time", more.seconds / less.seconds, TIMES, note=note),
        Figure(f"{name}, peak memory", more.megabytes / less.megabytes, TIMES),
    ]


def many_labels(split: Split) -> list[Figure]:
    many, few = Run("EWT DEPREL", split, MANY_LABELS), Run("EWT", split)
    seconds, megabytes = Call(runs.training_usage, many).result()
    passes = {run.task: _ours(run, _words(split)) for run in (many, few)}
    slow, fast = interleaved(passes, _PROCESS_ROUNDS).values()
    n_many, n_few = (len(run.load().labels) for run in (many, few))
    name, note = f"{n_many} labels", f"{SECONDS.format(seconds)} with {spelled(MANY_LABELS)}"
    return [
        Figure(f"{name}, peak memory in training", megabytes, MEGABYTES, note=note),
        Figure(f"{name}, tagging time against {n_few}", slow / fast, TIMES),
    ]


if __name__ == "__main__":
    # Training comes first, because the others use the models that it leaves.
    training = [train_tagger, train_chunker]
    tagging = [tag, options, chunk, threads, command, startup, memory, long_sentence, beam]
    report.main(__doc__, [*training, *tagging, grid, more_data, many_labels], jobs=1)
