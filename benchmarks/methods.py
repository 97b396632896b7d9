"""What the search misses, and how cascades fare with many labels."""

from __future__ import annotations

import report
import runs
from report import MEGABYTES, SECONDS, TIMES, Figure
from runs import Run
from settings import CASCADE_2
from store import Call
from tasks import Split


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
        usual, unswept, apart, cascade = (
            Run(task, split, options, fold)
            for options in ({}, {"sweep": 0}, {"method": "hc"}, CASCADE_2)
        )
        searches = {
            "cascade of order 2": (cascade, {}),
            "default options": (usual, {}),
            "its cost, with a sweep of 256": (usual, {"sweep": 256}),
            "HC-Search": (apart, {}),
            "trained without a sweep": (unswept, {}),
            "that cost, with a sweep of 256": (unswept, {"sweep": 256}),
        }
        points = runs.trade_offs(list(searches.values()))
        for name, (time, score) in zip(searches, points, strict=True):
            note = f"{time / points[0][0]:.2g}× the cascade's decoding time"
            figures.append(Figure(f"{task} fold {fold}, {name}", score, note=note))
    return figures


if __name__ == "__main__":
    report.main(__doc__, [search_errors, shortlists])
