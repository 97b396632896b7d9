"""Reproduces the paper's table, as docs/table.md, and draws docs/anytime.png."""

from __future__ import annotations

import argparse
import statistics
from collections import defaultdict
from collections.abc import Iterator, Sequence

import charts
import report
import runs
import store
import timing
from report import Figure
from rows import ROWS, Row
from runs import NO_SEARCH, PAPER_BEAM, Run
from store import Call
from tasks import PAPER_COLUMNS, TASKS, Split

_EFFORT = {"HW-Large": 5, "Chunk": 5, "POS": 4, "Scene": 8}  # the other columns take 1
_SPACES = {"LDS": "lds", "Flipbit": "flipbit"}  # each curve, and the row whose model it uses
_PLOTTED = ("HW-Large", "Scene")
_BUDGETS = [NO_SEARCH, *({**PAPER_BEAM, "max_steps": n} for n in (1, 2, 4, 8, 16, 32, 64, 200))]

_PAGE = """\
# The paper's table

Our figures, in per cent, with the published ones in brackets. Those are from Doppa, Fern and
Tadepalli, "Output Space Search for Structured Prediction" (ICML 2012). Chunk is F1, and the other
columns are accuracy per site. A blank cell was not run, and a dash does not apply.
`python benchmarks/table.py` writes this page.

{table}

## The columns

| Column | Data |
| --- | --- |
| HW-Small, HW-Large | Handwritten words as raw pixels, trained on one fold or on nine. A cell is \
the mean of all 10 folds, unless it gives a smaller number. **The set has only 55 distinct \
words**, all of them in every fold, so a high order gains far more here than it would on open text. |
| Stress, Phoneme | NETtalk, 1,000 words each for training and test, through a window of three \
letters. The split has the paper's sizes, but may not have its words. |
| Chunk | CoNLL-2000, with our `chunk` features. |
| POS | **Other data than the paper's**, so the figures do not compare: files 1-159 and 160-199 of \
NLTK's WSJ sample, in place of the full WSJ. |
| Scene | **Other data than the paper's**, so the figures do not compare: Stanford Background in \
10×10 patches, in place of Vogel and Schiele's scenes. |

## The rows

- Unless a row says otherwise, it has the paper's setting: a cost of order 2, and a classifier of
  order 1 (2 for Chunk and POS). The learner is our default, except in the row of the paper's.
- A beam is 100 wide and makes 200 expansions.
- The best setting is `order=3, classifier_order=3` for handwriting, every letter n-gram within
  four letters for NETtalk, and the default options elsewhere.
- SEARN is `history="own", search="none"`. SVM-Struct is `method="cascade", levels=(1,)`, a
  max-margin chain. Both are our implementations.
- CRFsuite runs 100 iterations of L-BFGS. It cannot take our features of label pairs.
- Generation loss remains even if the best output that the search saw is picked, and selection loss
  is the rest of the error. For Chunk, these rows and the row on gold history count the model's own
  labels, which may mark chunk ends, and are not F1.

## Targets

{targets}
"""

_ANYTIME = """
## Accuracy against time

![Accuracy against time, LDS beside Flipbit](anytime.png)

Each curve starts at the recurrent classifier, and gives the beam from 1 to 200 expansions. The
models are greedy-trained, and handwriting is fold 0. Computing the features is not timed.
Measured on {hardware}.
"""


def _runs(row: Row, column: str, split: Split, folds: int = 10) -> list[Run]:
    n_folds = min(folds, TASKS[column].folds) if column in row.columns else 0
    return [row.run(column, split, fold) for fold in range(n_folds)]


def _under(figures: Sequence[float | None], column: str) -> float | None:
    return dict(zip(PAPER_COLUMNS, figures, strict=False)).get(column)


def plan(folds: dict[str, int], columns: Sequence[str], split: Split) -> list[list[Call]]:
    """The cells of the rows in `folds`, a group for each model; the most useful come first."""
    groups, ranks = defaultdict(list), defaultdict(list)
    for name, limit in folds.items():
        row = ROWS[name]
        for column in columns:
            for run in _runs(row, column, split, limit):
                model = repr(Call(runs.train, run))
                groups[model].append(row.call(run))
                ranks[model].append(_rank(row, column, run.fold))
    return [groups[model] for model in sorted(groups, key=lambda model: min(ranks[model]))]


def _rank(row: Row, column: str, fold: int) -> float:
    """Cells with a target come first, but the later folds of costly ones wait their turn."""
    effort = row.effort * _EFFORT.get(column, 1)
    if _under(row.targets, column) is None:
        return effort * (1 + fold) ** 2
    return effort * fold / 5


def _measured(row: Row, column: str, split: Split) -> list[float]:
    calls = map(row.call, _runs(row, column, split))
    return [row.value(call) for call in calls if call.is_done]


def _folds_note(values: Sequence[float], column: str) -> str:
    return f"{len(values)} of 10 folds" if len(values) < TASKS[column].folds else ""


def cell(row: Row, column: str, split: Split) -> str:
    if column not in row.columns:
        return "–"
    values, published = _measured(row, column, split), _under(row.published, column)
    ours = f"**{statistics.mean(values):.2f}**" if values else ""
    note = _folds_note(values, column) if values else ""
    return " ".join(filter(None, [ours, published and f"({published})", note and f"*{note}*"]))


def _targets(split: Split) -> Iterator[Figure]:
    for row in ROWS.values():
        for column in row.columns:
            values, least = _measured(row, column, split), _under(row.targets, column)
            if values and least is not None:
                name, note = f"{row.title}: {column}", _folds_note(values, column)
                yield Figure(name, statistics.mean(values), least=least, note=note)
    for column in ("HW-Small", "HW-Large"):
        lds, flipbit = (
            [ROWS[name].call(run) for run in _runs(ROWS[name], column, split)]
            for name in _SPACES.values()
        )
        pairs = [(a, b) for a, b in zip(lds, flipbit, strict=True) if a.is_done and b.is_done]
        if gains := [a.result() - b.result() for a, b in pairs]:
            name, note = f"LDS ahead of Flipbit: {column}", _folds_note(gains, column)
            yield Figure(name, statistics.mean(gains), report.GAIN, least=0, note=note)


def _curve(column: str, space: str, split: Split) -> list[Call]:
    run = ROWS[_SPACES[space]].run(column, split, 0)
    return [Call(runs.trade_off, run, budget) for budget in _BUDGETS]


def _draw(split: Split) -> bool:
    """Time the curves of the models that are trained, while nothing else runs."""
    panels = {}
    for column in _PLOTTED:
        models = (ROWS[name].run(column, split, 0) for name in _SPACES.values())
        if all(Call(runs.train, run).is_done for run in models):
            panels[column] = {s: [c.result() for c in _curve(column, s, split)] for s in _SPACES}
    if panels:
        charts.anytime(panels).savefig(report.destination("anytime.png", split))
    return bool(panels)


def _fold_limit(text: str) -> tuple[str, int]:
    name, _, number = text.rpartition("=")
    if (name and name not in ROWS) or not number.isdecimal():
        raise argparse.ArgumentTypeError(f"expected N or ROW=N, not {text}")
    return name, int(number)


def main() -> None:
    flags = report.parser(__doc__, jobs=2)
    flags.add_argument(
        "--rows", nargs="*", choices=ROWS, default=ROWS, metavar="ROW", help=", ".join(ROWS)
    )
    flags.add_argument("--columns", nargs="+", choices=PAPER_COLUMNS, default=PAPER_COLUMNS)
    flags.add_argument(
        "--folds",
        nargs="+",
        type=_fold_limit,
        default=[],
        metavar="[ROW=]N",
        help="the most folds to run, for every row or for one; 0 leaves it out",
    )
    flags.add_argument("--minutes", type=float, help="then stop, and write up the finished cells")
    given = flags.parse_args()
    if given.clear:
        store.clear()
    store.warn_if_stale()

    limits, split = dict(given.folds), given.split
    most = limits.get("", 1 if split == "quick" else 10)
    folds = {name: limits.get(name, min(most, ROWS[name].folds)) for name in given.rows}
    succeeded = store.finish(plan(folds, given.columns, split), given.jobs, given.minutes)

    cells = ([row.title, *(cell(row, c, split) for c in PAPER_COLUMNS)] for row in ROWS.values())
    page = _PAGE.format(
        table=report.markdown(["", *PAPER_COLUMNS], cells),
        targets=report.figure_table(_targets(split)),
    )
    if _draw(split):
        page += _ANYTIME.format(hardware=timing.hardware())
    report.destination("table.md", split).write_text(page, encoding="utf-8")
    print(page)
    raise SystemExit(0 if succeeded else 1)


if __name__ == "__main__":
    main()
