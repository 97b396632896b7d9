"""Figures beside their targets, in Markdown, and the command line that selects them."""

from __future__ import annotations

import argparse
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import store
import timing
from store import Call
from tasks import Split

DOCS = Path(__file__).parent.parent / "docs"


class Figure(NamedTuple):
    name: str
    value: float
    form: str = "{:.2f}"
    least: float | None = None
    most: float | None = None
    note: str = ""

    @property
    def cells(self) -> list[str]:
        target = verdict = ""
        if self.least is not None:
            target, verdict = f"≥ {self.form.format(self.least)}", _met(self.value >= self.least)
        if self.most is not None:
            target, verdict = f"≤ {self.form.format(self.most)}", _met(self.value <= self.most)
        return [self.name, self.form.format(self.value), target, verdict, self.note]


Item = Callable[[Split], list[Figure]]
TIMES, SECONDS, MEGABYTES, GAIN = "{:,.2f}×", "{:,.1f} s", "{:,.0f} MB", "{:+.2f}"


def _met(is_met: bool) -> str:
    return "yes" if is_met else "**no**"


def markdown(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(c.replace('|', '&#124;') for c in line)} |" for line in lines)


def figure_table(figures: Iterable[Figure]) -> str:
    return markdown(["", "Measured", "Target", "Met", "Notes"], (each.cells for each in figures))


def destination(name: str, split: Split) -> Path:
    """Where a page or a picture goes: never into the docs from a quick run."""
    folder = store.FOLDER if split == "quick" else DOCS
    folder.mkdir(parents=True, exist_ok=True)
    return folder / name


def parser(description: str | None, jobs: int) -> argparse.ArgumentParser:
    """With the flags that every benchmark takes."""
    flags = argparse.ArgumentParser(description=description)
    flags.add_argument(
        "--quick",
        action="store_const",
        dest="split",
        const="quick",
        default="test",
        help="only try the command, on a small slice of the training and development data",
    )
    flags.add_argument("--jobs", type=int, default=jobs, help="processes (default: %(default)s)")
    flags.add_argument(
        "--clear", action="store_true", help="first forget our models and every command's figures"
    )
    return flags


def main(
    description: str | None, items: Sequence[Item], on_request: Sequence[Item] = (), jobs: int = 2
) -> None:
    """Measure the items that are named, or else the unfinished; print all that are finished."""
    named = {item.__name__.replace("_", "-"): item for item in (*items, *on_request)}
    flags = parser(description, jobs)
    flags.add_argument(
        "names", nargs="*", metavar="ITEM", help=f"measure these, even if done: {', '.join(named)}"
    )
    flags.add_argument("--skip", nargs="+", default=[], choices=named, metavar="ITEM")
    given = flags.parse_args()
    for name in set(given.names) - set(named):
        flags.error(f"there is no item {name}; choose from {', '.join(named)}")
    if given.clear:
        store.clear()
    store.warn_if_stale()

    calls = {name: Call(item, given.split) for name, item in named.items()}
    for name in given.names:
        calls[name].forget()
    wanted = given.names or [name for name, item in named.items() if item in items]
    succeeded = store.finish([[calls[n]] for n in wanted if n not in given.skip], given.jobs)

    done = [call for call in calls.values() if call.is_done]
    print(figure_table(Figure(*row) for call in done for row in call.result()))
    print(f"\nMeasured on {timing.hardware()}.")
    if missing := [name for name, call in calls.items() if not call.is_done]:
        print(f"Not measured: {', '.join(missing)}.")
    if given.split == "quick":
        print("A quick run: the figures mean nothing.")
    raise SystemExit(0 if succeeded else 1)
