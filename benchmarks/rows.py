"""The rows of the paper's table: what each trains, what it measures, and what was published."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

import baselines
import runs
import settings
from peers import Crfsuite
from runs import Run
from settings import BEST, HIGH_CASCADE, NO_SEARCH, PAPER, PAPER_BEAM, Settings
from store import Call
from tasks import Split

COLUMNS = tuple(PAPER)
_HANDWRITING, _NETTALK, _CHAINS = COLUMNS[:2], COLUMNS[2:4], COLUMNS[:6]
_FLIPBIT, _HC = {"space": "flipbit"}, {"method": "hc"}


@dataclass(frozen=True)
class Row:
    """Figures are in the order of the columns, and may stop short."""

    title: str
    options: Settings = field(default_factory=dict)  # on top of the paper's setting
    search: Settings | None = None  # at test time, if it differs
    error: str | None = None  # one of `runs.errors`, in place of the score
    published: tuple[float | None, ...] = ()
    columns: tuple[str, ...] = COLUMNS
    effort: int = 1  # roughly; the cheap cells are done first
    epoch: str = "epoch"  # what --epochs counts

    def run(self, column: str, split: Split) -> Run:
        return Run(column, split, {**PAPER[column], **self.options})

    def call(self, run: Run) -> Call:
        return Call(runs.errors, run) if self.error else Call(runs.score, run, self.search)

    def value(self, call: Call) -> float:
        return call.result()[self.error] if self.error else call.result()


class _Best(Row):
    def run(self, column: str, split: Split) -> Run:
        task = f"{column} n-grams" if column in _NETTALK else column
        return Run(task, split, BEST.get(column, {}))


class _Own(Row):
    """The paper's setting does not apply."""

    def run(self, column: str, split: Split) -> Run:
        return Run(column, split, self.options)


class _Crfsuite(_Own):
    def call(self, run: Run) -> Call:
        return baselines.score(Crfsuite, run)


ROWS: Mapping[str, Row] = {
    "gold-history": Row(
        "Classifier on gold history",
        error="gold_history",
        published=(73.9, 83.99, 77.97, 77.09, 88.84, 92.5, 78.61),
    ),
    "recurrent": Row(
        "Recurrent classifier",
        search=NO_SEARCH,
        published=(65.67, 74.87, 72.82, 73.58, 88.51, 92.15, 56.64),
    ),
    "lds": Row(
        "LDS, greedy",
        published=(83.93, 92.94, 79.12, 80.9, 94.73, 96.95, 74.75),
    ),
    "flipbit": Row(
        "Flipbit, greedy", _FLIPBIT, published=(81.83, 90.76, 78.8, 79.79, 93.97, 96.89, 68.93)
    ),
    "lds-beam": Row(
        "LDS, greedy-trained, beam at test",
        search=PAPER_BEAM,
        published=(84.14, 93.23, 79.35, 81.04, 94.74, 96.95, 76.91),
    ),
    "flipbit-beam": Row(
        "Flipbit, greedy-trained, beam at test",
        _FLIPBIT,
        search=PAPER_BEAM,
        published=(81.83, 90.76, 78.8, 79.83, 94.05, 96.89, 69.25),
    ),
    "lds-beam-trained": Row(
        "LDS, beam-trained",
        PAPER_BEAM,
        published=(83.28, 92.83, 79.81, 81.57, 94.6, 96.8, 76.63),
        effort=30,
    ),
    "flipbit-beam-trained": Row(
        "Flipbit, beam-trained",
        {**_FLIPBIT, **PAPER_BEAM},
        published=(81.57, 90.13, 79.27, 80.29, 93.84, 96.74, 69.11),
        effort=30,
    ),
    "paper": Row(
        "LDS, the paper's greedy search and learner",
        {"learner": "paper", "search": "uphill"},
        published=(83.93, 92.94, 79.12, 80.9, 94.73, 96.95, 74.75),
        effort=10,
    ),
    "order-3": Row("LDS, order 3", {"order": 3}, published=(86.59, 95.04), columns=_HANDWRITING),
    "default": _Own("LDS, default options"),
    "best": _Best("LDS, best setting"),
    "searn": Row(
        "SEARN",
        {"history": "own", **NO_SEARCH},
        published=(82.12, 90.58, 76.15, 77.26, 94.44, 95.83, 62.31),
    ),
    "crfsuite": _Crfsuite(
        "CRFsuite, same features",
        published=(80.03, 86.89, 78.52, 78.91, 94.77, 96.84),
        columns=_CHAINS,
        effort=2,
        epoch="iteration",
    ),
    "svm-struct": _Own(
        "SVM-Struct",
        settings.MAX_MARGIN_CHAIN,
        published=(80.36, 87.51, 77.99, 78.3, 93.64, 96.81),
        columns=_CHAINS,
    ),
    "cascade-2": _Own(
        "Cascade, order 2",
        settings.CASCADE_2,
        published=(69.62, 87.95, 77.18, 69.77, None, 96.82),
        columns=_CHAINS,
        effort=2,
    ),
    "cascade-3": _Own(
        "Cascade, order 3",
        settings.CASCADE_3,
        published=(81.87, 93.76),
        columns=_HANDWRITING,
        effort=4,
    ),
    "cascade-high": _Own(
        f"Cascade, order {HIGH_CASCADE['order']}",
        HIGH_CASCADE,
        columns=("HW-Large",),
        effort=8,
    ),
    "hc": Row("HC-Search", _HC),
    "generation": Row("Generation loss, one cost", error="generation_loss"),
    "selection": Row("Selection loss, one cost", error="selection_loss"),
    "hc-generation": Row("Generation loss, HC-Search", _HC, error="generation_loss"),
    "hc-selection": Row("Selection loss, HC-Search", _HC, error="selection_loss"),
}
