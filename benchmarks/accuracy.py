"""Accuracy with default options, beside the peers."""

from __future__ import annotations

from pathlib import Path
from unittest.mock import patch

import baselines
import report
import runs
from loaders import Examples
from report import GAIN, MEGABYTES, SECONDS, Figure
from runs import Run
from settings import BACKBONE, NO_SEARCH, SNAKE_SEARCH, SNAKES, spelled
from store import Call
from tasks import TASKS, Split

from outspace.training import parts
from outspace.vision import embeddings, images, patches


def _beside_peers(name: str, run: Run) -> Figure:
    peers = {kind.name: baselines.score(kind, run).result() for kind in baselines.PEERS[run.task]}
    return Figure(name, runs.score(run), peers=peers)


def _without_search(name: str, run: Run) -> Figure:
    return Figure(f"{name}, without search", runs.score(run, NO_SEARCH))


def xpos(split: Split) -> list[Figure]:
    run = Run("EWT", split)
    return [
        _beside_peers("EWT XPOS", run),
        _without_search("EWT XPOS", run),
    ]


def upos(split: Split) -> list[Figure]:
    return [_beside_peers("EWT UPOS", Run("EWT UPOS", split))]


def wsj(split: Split) -> list[Figure]:
    name = "WSJ sample, files 1-159 / 160-199"
    return [_beside_peers(name, Run("POS", split))]


def chunks(split: Split) -> list[Figure]:
    return [_beside_peers("CoNLL-2000 F1", Run("Chunk", split))]


def spanish(split: Split) -> list[Figure]:
    name = "CoNLL-2002 Spanish F1, words only"
    return [_beside_peers(name, Run("Spanish", split))]


def scenes(split: Split) -> list[Figure]:
    run, name = Run("Scene", split), "Stanford Background"
    seconds, megabytes = Call(runs.training_usage, run).result()
    return [
        Figure(f"{name}, 10×10 patches", runs.score(run)),
        _without_search(name, run),
        Figure(f"{name}, training with features", seconds, SECONDS),
        Figure(f"{name}, peak memory in training", megabytes, MEGABYTES),
    ]


def backbone(split: Split) -> list[Figure]:
    """Each image is described once, and scored by patch."""
    task, figures = TASKS["Scene"], []
    grid, void, describer = *task.options.values(), embeddings.describer(BACKBONE)

    def ready(photos: list[Path], masks: list[Path]) -> Examples:
        cells = [patches.patch_labels(images.read_mask(mask), grid, void) for mask in masks]
        return [patches.describe(photo, grid, describer) for photo in photos], cells

    (photos, cells), test = (ready(*part) for part in task.parts(split, 0))
    for n in (20, len(photos)):
        model = task.fit((photos[:n], cells[:n]), {"features": f"hf:{BACKBONE}"})
        note = f"without search {100 * model.with_search(search='none').score(*test):.2f}"
        figures.append(Figure(f"{BACKBONE}, {n} images", 100 * model.score(*test), note=note))
    return figures


def snakes(split: Split) -> list[Figure]:
    run = Run("Snakes", split, SNAKES)
    note = f"{spelled(SNAKES | SNAKE_SEARCH)}; greedy {runs.score(run):.2f}"
    return [Figure("Snakes, per cell", runs.score(run, SNAKE_SEARCH), note=note)]


def compression(split: Split) -> list[Figure]:
    figures = []
    for name, run in [("EWT XPOS", Run("EWT", split)), ("CoNLL-2000", Run("Chunk", split))]:
        with patch.multiple(parts, _NEGLIGIBLE=0):
            before = run.score(run.fit()._predictor.outputs(run.inputs))
        after = runs.score(run)
        name, note = f"{name}, lost by pruning small weights", f"{before:.2f} to {after:.2f}"
        figures.append(Figure(name, before - after, GAIN, note=note))
    return figures


if __name__ == "__main__":
    report.main(
        __doc__, [xpos, upos, wsj, chunks, spanish, scenes, snakes, compression], [backbone]
    )
