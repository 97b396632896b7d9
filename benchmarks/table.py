"""Reproduces the paper's table, as docs/table.md, and draws docs/anytime.png.

The figures are kept in table.json, and a run replaces only those that it measures.
"""

from __future__ import annotations

import json
import statistics
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import product
from pathlib import Path
from typing import NamedTuple

import charts
import report
import runs
import store
import timing
from rows import COLUMNS, ROWS, Row
from runs import Run
from settings import ANYTIME, BEST, PAPER, spelled
from store import Call
from tasks import TASKS, Split

from outspace.support.atomic import replacing

_FIGURES = Path(__file__).with_name("table.json")
_HARDWARE = "plotted on"  # a key there, beside one for each cell
_EFFORT = {"HW-Large": 5, "Chunk": 5, "POS": 4, "Scene": 8}  # the other columns take 1
_SPACES = {"LDS": ROWS["lds"], "Flipbit": ROWS["flipbit"]}
_PLOTTED = ("HW-Large", "Scene")
_EPOCHS = range(100, 0, -1)  # what --epochs may be, the best first

_PAGE = """\
# The paper's table

- **Reproduced:** search beats the recurrent classifier everywhere, and greedy LDS beats greedy \
Flipbit on every sequence but POS, where they are level.
- **Reproduced:** greedy LDS passes the published figures on handwriting and NETtalk.
- **Not reproduced:** the chunker stays behind the published 94.73, and SEARN is behind on \
handwriting.
- **Unlike the paper:** with a beam, Flipbit is level with LDS; and cascades of the same order \
are as good or better.
- **Not comparable:** POS and Scene, which have other data.

Our figures are in bold, in per cent, and the published ones in brackets. Those are from Doppa, Fern
and Tadepalli, "Output Space Search for Structured Prediction" (ICML 2012). Chunk is F1, and the
other columns are accuracy per site. A dash does not apply.
[Some runs are partial](#partial-runs). `python benchmarks/table.py` writes this page.

{table}

## The columns

| Column | Data |
| --- | --- |
| HW-Small, HW-Large | Handwritten words as raw pixels, trained on one fold or on nine. A cell is \
the mean over the folds. **The set has only 55 distinct \
words**, all of them in every fold, so a high order gains far more here than on open text. |
| Stress, Phoneme | NETtalk, 1,000 words each for training and test, through a window of three \
letters. The split has the paper's sizes, but may not have its words. |
| Chunk | CoNLL-2000, with our `chunk` features. |
| POS | **Other data than the paper's**, so the figures do not compare: files 1-159 and 160-199 of \
NLTK's WSJ sample, in place of the full WSJ. |
| Scene | **Other data than the paper's**, so the figures do not compare: Stanford Background in \
10×10 patches, in place of Vogel and Schiele's scenes. |

## The rows

{settings}

- Rows have the paper's setting, but for the default options, the best setting, CRFsuite and the
  cascades. The learner and the greedy search are ours, except in the row of the paper's, which is
  `learner="paper", search="uphill"`. [The method](method.md#where-the-defaults-differ) compares
  them.
- A beam is 100 wide and makes 200 expansions. In training it is [cut short](method.md#training).
- For NETtalk, the best setting also has every letter n-gram within four letters. For Chunk,
  `benchmarks/settings.py` lists its templates, whose gain on held-out data the test set lacks.
- SEARN is `history="own", search="none"`. SVM-Struct is `method="cascade", levels=(1,)`, a
  max-margin chain. Both are our implementations.
- CRFsuite runs 100 iterations of L-BFGS. It cannot take our features of label pairs.
- Generation loss remains even if the best output that the search saw is picked, and selection loss
  is the rest of the error. For Chunk, these rows and the row on gold history count the model's own
  labels, which may mark chunk ends, and are not F1.

## Partial runs

These had fewer than 10 folds, or a fixed number of epochs in place of early stopping.

{partial}
"""

_ANYTIME = """
## Accuracy against time

![Accuracy against time, LDS beside Flipbit](anytime.png)

Each curve starts at the recurrent classifier, and gives the beam from 1 to 200 expansions. The
models are greedy-trained, and handwriting is fold 0. Computing the features is not timed.
Measured on {hardware}.
"""


class Cell(NamedTuple):
    row: Row
    column: str
    split: Split
    epochs: int | None = None

    @classmethod
    def found(cls, row: Row, column: str, split: Split) -> Cell:
        """The longest training that has a result, or else the full one."""
        cells = (cls(row, column, split, epochs) for epochs in (None, *_EPOCHS))
        return next((cell for cell in cells if cell.values()), cls(row, column, split))

    def runs(self, folds: int = 10) -> list[Run]:
        run = self.row.run(self.column, self.split)
        if self.epochs:
            run = run._replace(options={**run.options, "epochs": self.epochs})
        return run.folds(folds if self.column in self.row.columns else 0)

    def values(self) -> dict[int, float]:
        """Of each finished fold."""
        calls = enumerate(map(self.row.call, self.runs()))
        return {fold: self.row.value(call) for fold, call in calls if call.is_done}

    def among(self, figures: Sequence[float | None]) -> float | None:
        return dict(zip(COLUMNS, figures, strict=False)).get(self.column)

    def shortcuts(self, n_folds: int) -> str:
        notes = [f"{n_folds} of 10 folds"] if n_folds < TASKS[self.column].folds else []
        if self.epochs:
            notes.append(f"{self.epochs} {self.row.epoch}{'s' * (self.epochs > 1)}")
        return ", ".join(notes)

    def rank(self, fold: int) -> float:
        """Cheap cells come first, and later folds wait their turn."""
        return self.row.effort * _EFFORT.get(self.column, 1) * (1 + fold) ** 2

    def figure(self) -> str | None:
        """The mean of the finished folds, and then any shortcuts."""
        if values := list(self.values().values()):
            return f"{statistics.mean(values):.2f} {self.shortcuts(len(values))}".strip()
        return None

    def shown(self, figure: str) -> str:
        if self.column not in self.row.columns:
            return "–"
        ours, published = figure.partition(" ")[0], self.among(self.row.published)
        return " ".join(filter(None, [ours and f"**{ours}**", published and f"({published})"]))


def _plan(cells: Iterable[Cell], folds: int) -> list[list[Call]]:
    """A group of calls for each model; the most useful come first."""
    groups, ranks = defaultdict(list), defaultdict(list)
    for cell in cells:
        for run in cell.runs(folds):
            groups[run.training.path].append(cell.row.call(run))
            ranks[run.training.path].append(cell.rank(run.fold))
    return [groups[model] for model in sorted(groups, key=lambda model: min(ranks[model]))]


def _spaces(column: str, split: Split) -> tuple[Cell, Cell]:
    """LDS and Flipbit, trained equally long."""
    flipbit = Cell.found(_SPACES["Flipbit"], column, split)
    return flipbit._replace(row=_SPACES["LDS"]), flipbit


def _curves(split: Split) -> dict[str, dict[str, list[charts.Point]]]:
    """Of the models that are trained. They are timed here, when nothing else runs."""
    panels, n = {}, len(ANYTIME)
    for column in _PLOTTED:
        models = [cell.runs()[0] for cell in _spaces(column, split)]
        if all(run.training.is_done for run in models):
            points = Call(runs.trade_offs, list(product(models, ANYTIME))).result()
            panels[column] = dict(zip(_SPACES, (points[:n], points[n:]), strict=True))
    return panels


def _partial_runs(figures: dict[str, str]) -> str:
    """List the rows of each column that took the same shortcuts."""
    rows = defaultdict(list)
    for column, (name, row) in product(COLUMNS, ROWS.items()):
        if shortcuts := figures.get(f"{name}, {column}", "").partition(" ")[2]:
            rows[column, shortcuts].append(row.title)
    lines = ([*key, "; ".join(titles)] for key, titles in rows.items())
    return report.markdown(["Column", "Had", "Rows"], lines)


def _page(figures: dict[str, str], split: Split) -> str:
    rows = (
        [row.title, *(Cell(row, c, split).shown(figures.get(f"{name}, {c}", "")) for c in COLUMNS)]
        for name, row in ROWS.items()
    )
    kinds = {"The paper's setting": PAPER, "The best setting": BEST}
    options = ([c, *(spelled(kind.get(c, {})) for kind in kinds.values())] for c in COLUMNS)
    page = _PAGE.format(
        table=report.markdown(["", *COLUMNS], rows),
        settings=report.markdown(["Column", *kinds], options),
        partial=_partial_runs(figures),
    )
    return page + (_ANYTIME.format(hardware=figures[_HARDWARE]) if _HARDWARE in figures else "")


def main() -> None:
    flags = report.parser(__doc__, jobs=2)
    add = flags.add_argument
    add("--rows", nargs="*", choices=ROWS, default=ROWS, metavar="ROW", help=", ".join(ROWS))
    add("--skip", nargs="+", choices=ROWS, default=[], metavar="ROW")
    add("--columns", nargs="+", choices=COLUMNS, default=COLUMNS)
    add("--folds", type=report.positive, help="of handwriting (default: 10)")
    add("--epochs", type=int, choices=_EPOCHS, metavar="1-100", help="CRFsuite's iterations too")
    add("--minutes", type=float, help="then stop, and write up the finished cells")
    given = report.start(flags)

    split, folds = given.split, given.folds or (1 if given.split == "quick" else 10)
    cells = {
        f"{name}, {column}": Cell(ROWS[name], column, split, given.epochs)
        for name, column in product(given.rows, given.columns)
        if name not in given.skip
    }
    succeeded = store.finish(_plan(cells.values(), folds), given.jobs, given.minutes)

    path = _FIGURES if split == "test" else report.destination(_FIGURES.name, split)
    figures = json.loads(path.read_text("utf-8")) if path.exists() else {}
    figures |= {key: figure for key, cell in cells.items() if (figure := cell.figure())}
    if len(panels := _curves(split)) == len(_PLOTTED):
        charts.anytime(panels).savefig(report.destination("anytime.png", split))
        figures[_HARDWARE] = timing.hardware()
    with replacing(path) as file:
        file.write(f"{json.dumps(figures, indent=1)}\n".encode())
    page = _page(figures, split)
    report.destination("table.md", split).write_text(page, encoding="utf-8")
    print(page, end="")
    report.end(split, succeeded)


if __name__ == "__main__":
    main()
