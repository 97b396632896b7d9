"""What cascades save; and, on development data, the candidates and methods compared."""

from __future__ import annotations

import math
from dataclasses import replace

import report
import runs
import tasks
from report import GAIN, MEGABYTES, SECONDS, TIMES, Figure
from runs import HIGH_CASCADE, Run
from store import Call
from tasks import Split

from outspace._core.decoder import Decoder

_SECOND_ORDER = {"method": "cascade", "order": 2}
_ALL_LABELS = 100  # more than any of these tasks has


def _development(task: str, split: Split, **options: str) -> Run:
    """The paper's setting for its handwriting and NETtalk tasks; elsewhere the defaults."""
    is_letters = task in ("HW-Small", "HW-Large", "Stress", "Phoneme")
    setting = tasks.paper_setting(task) if is_letters else {}
    return Run(task, "dev" if split == "test" else split, {**setting, **options})


def _assignments_scored(run: Run) -> int:
    """By all the levels of a cascade together."""
    engine = run.load()._predictor.batch(run.inputs).engine
    level = engine.level(engine.model.parts["cost"], 0, engine.filters())
    Decoder(cascade=level).outputs()
    total = 0
    while level is not None:
        total, level = total + level.n_scored, level.previous
    return total


def high_order(split: Split) -> list[Figure]:
    run, order = Run("HW-Large", split, HIGH_CASCADE), HIGH_CASCADE["order"]
    seconds, megabytes = Call(runs.training_usage, run).result()
    n_labels, scored = len(run.load().labels), _assignments_scored(run)
    full = sum(n_labels ** (min(t, order) + 1) for word in run.gold for t in range(len(word)))
    name, note = f"Cascade of order {order}, HW-Large fold 0", f"{scored:,} against {full:,}"
    return [
        Figure(name, runs.score(run), least=97.5),
        Figure(f"{name}, fewer assignments scored", full / scored, "{:,.0f}×", 1000, note=note),
        Figure(f"{name}, training", seconds, SECONDS, most=300),
        Figure(f"{name}, peak memory in training", megabytes, MEGABYTES, most=2000),
    ]


def second_order(split: Split) -> list[Figure]:
    """Needs no unpruned training: the last level's own weights run over the whole lattice."""
    run, name = Run("EWT", split, _SECOND_ORDER), "Cascade of order 2, EWT XPOS"
    pruned = run.load()._predictor
    whole = replace(pruned, model=replace(pruned.model, alphas=()))
    sample = run.inputs[::10]
    slow, fast = (runs.decoding_seconds(each, sample) for each in (whole, pruned))
    note = "decoding every tenth sentence"
    return [
        Figure(name, runs.score(run), least=95.0),
        Figure(f"{name}, speed against no filters", slow / fast, TIMES, 10, note=note),
    ]


def _against_unpruned(task: str, name: str, split: Split) -> list[Figure]:
    (fast, ours), (slow, exact) = (
        runs.trade_off(Run(task, split, options), {}, rounds=1)
        for options in (_SECOND_ORDER, {**_SECOND_ORDER, "levels": (2,)})
    )
    name, note = f"Cascade of order 2, {name}", f"{ours:.2f} against {exact:.2f}"
    return [
        Figure(f"{name}, behind the unpruned model", exact - ours, GAIN, most=0.1, note=note),
        Figure(f"{name}, speed against the unpruned model", slow / fast, TIMES, least=10),
    ]


def unpruned(split: Split) -> list[Figure]:
    return _against_unpruned("EWT", "EWT XPOS", split)


def unpruned_tenth(split: Split) -> list[Figure]:
    return _against_unpruned("EWT tenth", "a tenth of EWT XPOS", split)


def candidates(split: Split) -> list[Figure]:
    figures = []
    for task in ("HW-Small", "Phoneme", "EWT"):
        gated, masked = (_development(task, split, **o) for o in ({}, {"candidates": "cascade"}))
        for name, run, search in [
            ("the gate", gated, {}),
            ("top 2", gated, {"gate": math.inf, "top_k": 2}),
            ("top 5", gated, {"gate": math.inf, "top_k": 5}),
            ("a cascade's survivors", masked, {"gate": math.inf, "top_k": _ALL_LABELS}),
            ("a cascade and the gate", masked, {}),
        ]:
            microseconds, score = runs.trade_off(run, search)
            note = f"{microseconds:.2f} µs of decoding a site"
            figures.append(Figure(f"{task} (development), {name}", score, note=note))
    return figures


def _hc_against_one_cost(split: Split, *names: str) -> list[Figure]:
    figures = []
    for task in names:
        for name, options in [("one cost", {}), ("HC-Search", {"method": "hc"})]:
            run = _development(task, split, **options)
            note = "generation loss {generation_loss:.2f}, selection loss {selection_loss:.2f}"
            note = note.format(**runs.errors(run))
            figures.append(Figure(f"{task} (development), {name}", runs.score(run), note=note))
    return figures


def hc_letters(split: Split) -> list[Figure]:
    return _hc_against_one_cost(split, "HW-Small", "HW-Large", "Stress", "Phoneme")


def hc_text(split: Split) -> list[Figure]:
    return _hc_against_one_cost(split, "Chunk", "POS", "EWT", "Spanish")


def hc_grids(split: Split) -> list[Figure]:
    return _hc_against_one_cost(split, "Scene", "Snakes")


if __name__ == "__main__":
    report.main(
        __doc__,
        [high_order, second_order, candidates, hc_letters, hc_grids, hc_text],
        on_request=[unpruned_tenth, unpruned],
    )
