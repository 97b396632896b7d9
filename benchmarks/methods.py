"""What cascades save, what the search misses, where it should get its candidates, and HC-Search."""

from __future__ import annotations

import math
from dataclasses import replace
from typing import Any

import report
import runs
import timing
from report import GAIN, MEGABYTES, SECONDS, TIMES, Figure
from runs import Run
from settings import AGAINST_UNPRUNED, CASCADE_2, HIGH_CASCADE, NO_SEARCH, PAPER, spelled
from store import Call
from tasks import Split

from outspace._core.searching import Decoder
from outspace.prediction.predictor import Predictor
from outspace.prediction.worker import Worker

_UNPRUNED_SENTENCES = 50  # to time; the whole lattice is slow


def _assignments_scored(run: Run) -> int:
    """By all the levels of a cascade together."""

    def count(worker: Worker) -> int:
        engine, total = worker.engine, 0
        level = engine.level(engine.linear_cost.potentials, engine.model.cost)
        for index in range(len(run.inputs)):
            Decoder(cascade=level).output(index)
        while level is not None:
            total, level = total + level.n_scored, level.previous
        return total

    return run.load()._predictor.run(count, run.inputs)


def high_order(split: Split) -> list[Figure]:
    run = Run("HW-Large", split, HIGH_CASCADE)
    order = HIGH_CASCADE["order"]
    seconds, megabytes = Call(runs.training_usage, run).result()
    n_labels, scored = len(run.load().labels), _assignments_scored(run)
    full = sum(n_labels ** (min(t, order) + 1) for word in run.gold for t in range(len(word)))
    name, note = f"Cascade of order {order}, HW-Large fold 0", f"{scored:,} against {full:,}"
    return [
        Figure(name, runs.score(run), note=spelled(run.options)),
        Figure(f"{name}, fewer assignments scored", full / scored, TIMES, note=note),
        Figure(f"{name}, training", seconds, SECONDS),
        Figure(f"{name}, peak memory in training", megabytes, MEGABYTES),
    ]


def _speed_up(pruned: Predictor, whole: Predictor, inputs: list[Any]) -> float:
    sample = inputs[:: max(4, len(inputs) // _UNPRUNED_SENTENCES)]
    passes = {each: runs.decoding(each, sample) for each in (whole, pruned)}
    slow, fast = timing.interleaved(passes, rounds=1).values()
    return slow / fast


def second_order(split: Split) -> list[Figure]:
    run, name = Run("EWT", split, CASCADE_2), "Cascade of order 2, EWT XPOS"
    pruned = run.load()._predictor
    whole = replace(pruned, model=replace(pruned.model, filters=()))
    ratio, note = _speed_up(pruned, whole, run.inputs), "its last level over the whole lattice"
    return [
        Figure(name, runs.score(run)),
        Figure(f"{name}, speed against no pruning", ratio, TIMES, note=note),
    ]


def _against_unpruned(task: str, data: str, split: Split) -> list[Figure]:
    options = {**CASCADE_2, **AGAINST_UNPRUNED}
    cascade, whole = Run(task, split, options), Run(task, split, {**options, "levels": (2,)})
    ours, exact = runs.score(cascade), runs.score(whole)
    name = f"Cascade of order 2, {data}, behind a model trained unpruned"
    note = f"{ours:.2f} against {exact:.2f}, both with {spelled(AGAINST_UNPRUNED)}"
    return [Figure(name, exact - ours, GAIN, note=note)]


def unpruned(split: Split) -> list[Figure]:
    return _against_unpruned("EWT", "EWT XPOS", split)


def unpruned_tenth(split: Split) -> list[Figure]:
    return _against_unpruned("EWT tenth", "a tenth of EWT XPOS", split)


def shortlists(split: Split) -> list[Figure]:
    figures = []
    for task in ("EWT morphology", "1,500 labels"):
        search, cascade = Run(task, split), Run(task, split, CASCADE_2)
        (usual, _), (seconds, megabytes) = (
            Call(runs.training_usage, run).result() for run in (search, cascade)
        )
        note = f"search {runs.score(search):.2f}; {len(search.load().labels):,} labels"
        usage = f"{SECONDS.format(seconds)}, {MEGABYTES.format(megabytes)}"
        figures += [
            Figure(f"{task}, cascade", runs.score(cascade), note=note),
            Figure(f"{task}, its training time against search", seconds / usual, TIMES, usage),
        ]
    return figures


def search_errors(split: Split) -> list[Figure]:
    """What the search misses shows in the best output of the same cost, by a very wide sweep."""
    figures = []
    for task, fold in (("HW-Small", 0), ("HW-Large", 3)):
        usual, unswept, cascade = (
            Run(task, split, options, fold) for options in ({}, {"sweep": 0}, CASCADE_2)
        )
        searches = {
            "cascade of order 2": (cascade, {}),
            "default options": (usual, {}),
            "its cost, with a sweep of 256": (usual, {"sweep": 256}),
            "trained without a sweep": (unswept, {}),
            "that cost, with a sweep of 256": (unswept, {"sweep": 256}),
        }
        points = runs.trade_offs(list(searches.values()))
        for name, (time, score) in zip(searches, points, strict=True):
            note = f"{time / points[0][0]:.2g}× the cascade's decoding time"
            figures.append(Figure(f"{task} fold {fold}, {name}", score, note=note))
    return figures


def candidates(split: Split) -> list[Figure]:
    figures = []
    for task in ("HW-Small", "Phoneme", "EWT"):
        plain = Run(task, split, PAPER.get(task, {}))
        masked = Run(task, split, {**plain.options, "candidates": "cascade"})
        every_label = {"gate": math.inf, "top_k": len(masked.load().labels)}
        searches = {
            "no search": (plain, NO_SEARCH),
            "the gate": (plain, {}),
            "top 2": (plain, {"gate": math.inf, "top_k": 2}),
            "top 5": (plain, {"gate": math.inf, "top_k": 5}),
            "a cascade's survivors": (masked, every_label),
            "a cascade and the gate": (masked, {}),
        }
        points = dict(zip(searches, runs.trade_offs(list(searches.values())), strict=True))
        for name, (time, score) in points.items():
            note = f"{time / points['the gate'][0]:.2g}× the gate's decoding time"
            figures.append(Figure(f"{task}, {name}", score, note=note))
    return figures


def hc(split: Split) -> list[Figure]:
    """The tasks that the paper's table leaves out."""
    figures = []
    for task in ("EWT", "EWT UPOS", "Spanish", "Snakes"):
        for name, method in [("one cost", "search"), ("HC-Search", "hc")]:
            run = Run(task, split, {"method": method})
            note = "generation loss {generation_loss:.2f}, selection loss {selection_loss:.2f}"
            note = note.format(**runs.errors(run))
            figures.append(Figure(f"{task}, {name}", runs.score(run), note=note))
    return figures


if __name__ == "__main__":
    report.main(
        __doc__,
        [search_errors, high_order, second_order, shortlists, hc, candidates],
        [unpruned_tenth, unpruned],
    )
