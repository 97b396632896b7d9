"""Figures beside those of peers, in Markdown, and the command line that selects them."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple, NoReturn

import store
import timing
from store import Call
from tasks import Split

DOCS = Path(__file__).parent.parent / "docs"


class Figure(NamedTuple):
    name: str
    value: float
    form: str = "{:.2f}"
    note: str = ""
    peers: Mapping[str, float] = {}

    def shown(self, value: float | None) -> str:
        if value is None:
            return ""
        if self.form in (TIMES, RATE):  # Timings move by a tenth between runs.
            value = float(f"{value:.2g}")
        return self.form.format(value)


Item = Callable[[Split], list[Figure]]
TIMES, RATE = "{:,g}×", "{:,.0f}"
SECONDS, MEGABYTES, GAIN = "{:,.0f} s", "{:,.0f} MB", "{:+.2f}"


def markdown(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(c.replace('|', '&#124;') for c in line)} |" for line in lines)


def figure_table(figures: Sequence[Figure]) -> str:
    """Each peer gets a column."""
    peers = list(dict.fromkeys(name for figure in figures for name in figure.peers))
    notes = any(figure.note for figure in figures)
    rows = (
        [
            each.name,
            *map(each.shown, [each.value, *map(each.peers.get, peers)]),
            *[each.note] * notes,
        ]
        for each in figures
    )
    return markdown(["", "outspace", *peers, *["Notes"] * notes], rows)


def destination(name: str, split: Split) -> Path:
    """Where a page or a picture goes: into the docs only if it is of the test data."""
    folder = DOCS if split == "test" else store.OURS / split
    folder.mkdir(parents=True, exist_ok=True)
    print(f"Writing {folder / name}", file=sys.stderr)
    return folder / name


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def parser(description: str | None, jobs: int) -> argparse.ArgumentParser:
    """With the flags that every benchmark takes."""
    flags = argparse.ArgumentParser(description=description)
    splits = flags.add_mutually_exclusive_group()
    for split, text in {
        "dev": "score on development data, for tuning",
        "quick": "only try the command, on a small slice of the training and development data",
    }.items():
        splits.add_argument(
            f"--{split}", action="store_const", dest="split", const=split, default="test", help=text
        )
    flags.add_argument("--jobs", type=positive, default=jobs, help=f"processes (default: {jobs})")
    flags.add_argument(
        "--clear", action="store_true", help="first forget all of our models and figures"
    )
    return flags


def start(flags: argparse.ArgumentParser) -> argparse.Namespace:
    given = flags.parse_args()
    if given.clear:
        store.clear()
    if store.is_stale():
        print("Some cached results are older than the code; see --clear.", file=sys.stderr)
    return given


def end(split: Split, succeeded: bool) -> NoReturn:
    if split != "test":
        print("\nDevelopment data." if split == "dev" else "\nA quick run: ignore the figures.")
    raise SystemExit(0 if succeeded else 1)


def main(
    description: str | None, items: Sequence[Item], on_request: Sequence[Item] = (), jobs: int = 2
) -> NoReturn:
    """Measure the items that are named, or else the unfinished; print all that are finished."""
    named = {item.__name__.replace("_", "-"): item for item in (*items, *on_request)}

    def known(name: str) -> str:
        if name not in named:
            raise argparse.ArgumentTypeError(f"no {name}; choose from {', '.join(named)}")
        return name

    flags = parser(description, jobs)
    text = f"measure only these, even if done: {', '.join(named)}"
    flags.add_argument("names", nargs="*", type=known, metavar="ITEM", help=text)
    flags.add_argument("--skip", nargs="+", type=known, default=[], metavar="ITEM")
    given = start(flags)

    calls = {name: Call(item, given.split) for name, item in named.items()}
    for name in given.names:
        calls[name].forget()
    wanted = given.names or [name for name, item in named.items() if item in items]
    succeeded = store.finish([[calls[n]] for n in wanted if n not in given.skip], given.jobs)

    for name, call in calls.items():
        if call.is_done:
            print(f"{name}\n\n{figure_table([Figure(*row) for row in call.result()])}\n")
    print(f"Measured on {timing.hardware()}.")
    if missing := [name for name, call in calls.items() if not call.is_done]:
        print(f"Not measured: {', '.join(missing)}.")
    end(given.split, succeeded)
