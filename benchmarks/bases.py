"""Entities from little data, with and without a base. Draws docs/curves.png."""

from __future__ import annotations

import random
import time

import charts
import loaders
import report
from loaders import Sentences
from peers import Crfsuite
from report import SECONDS, Figure
from store import Call
from tasks import TASKS, Split

import outspace

_SIZES = (50, 150, 500, 1_500, 5_000)
_LEARNERS = ('`base="en-ner"`', "`Chunker()`", "CRFsuite")
# The files to train on, and those to score.
_SETS = {
    **{
        f"CrossNER {name}": (
            [f"crossner/{name}/train.txt", f"crossner/{name}/dev.txt"],
            [f"crossner/{name}/test.txt"],
        )
        for name in ("ai", "literature", "music", "politics", "science")
    },
    "SEC filings": (["sec-filings/FIN5.txt"], ["sec-filings/FIN3.txt"]),
    "Broad Twitter Corpus": ([f"btc/{part}.conll" for part in "abegh"], ["btc/f.conll"]),
}


def _f1(learner: str, train: Sentences, test: Sentences) -> float:
    if learner != "CRFsuite":
        base = "en-ner" if "base" in learner else None
        return 100 * outspace.Chunker(base=base).train(train).f1(test)
    task = TASKS["Spanish"]  # for its features and its measure
    peer = Crfsuite(task.strings).fit(loaders.words(train), loaders.labels(train))
    return task.score(loaders.labels(test), peer.predict(loaders.words(test)))


def _data(name: str, split: Split) -> tuple[Sentences, Sentences]:
    train, test = (loaders.entities(*files) for files in _SETS[name])
    if split != "test":
        train, test = train[: -len(train) // 3], train[-len(train) // 3 :]
    return random.Random(0).sample(train, 20 if split == "quick" else len(train)), test


def curve(name: str, learner: str, split: Split) -> list[tuple[int, float]]:
    train, test = _data(name, split)
    sizes = sorted({min(size, len(train)) for size in _SIZES})
    return [(size, _f1(learner, train[:size], test)) for size in sizes]


def curves(split: Split) -> list[Figure]:
    panels = {
        name: {learner: Call(curve, name, learner, split).result() for learner in _LEARNERS}
        for name in _SETS
    }
    drawn = {name: {k.strip("`"): v for k, v in each.items()} for name, each in panels.items()}
    charts.learning_curves(drawn).savefig(report.destination("curves.png", split))
    return [
        Figure(f"{name}, {size:,} sentences", f1, "{:.1f}", peers={k: v[at][1] for k, v in others})
        for name, each in panels.items()
        for (_, ours), *others in [each.items()]
        for at in (0, -1)
        for size, f1 in [ours[at]]
    ]


def wnut(split: Split) -> list[Figure]:
    train = loaders.entities("wnut17/wnut17train.conll")[: 40 if split == "quick" else None]
    test = loaders.entities(
        f"wnut17/emerging.{'test.annotated' if split == 'test' else 'dev.conll'}"
    )
    start = time.perf_counter()
    ours = _f1(_LEARNERS[0], train, test)
    seconds = time.perf_counter() - start
    peers = {learner: _f1(learner, train, test) for learner in _LEARNERS[1:]}
    note = f"trained in {SECONDS.format(seconds)}"
    return [Figure(f"WNUT-17, {len(train):,} sentences", ours, "{:.1f}", note, peers)]


if __name__ == "__main__":
    report.main(__doc__, [wnut, curves], jobs=1)
