"""Accuracy with default options, beside the peers."""

from __future__ import annotations

from pathlib import Path

import baselines
import report
import runs
from loaders import Examples
from report import Figure
from runs import Run
from settings import BACKBONE, NO_SEARCH, SNAKE_SEARCH, SNAKES, spelled
from tasks import TASKS, Split

from outspace.vision import embeddings, images, patches


def _beside_peers(name: str, run: Run) -> Figure:
    kinds = baselines.PEERS.get(run.task, ())
    peers = {kind.name: baselines.score(kind, run).result() for kind in kinds}
    note = f"without search {runs.score(run, NO_SEARCH):.2f}"
    return Figure(name, runs.score(run), note=note, peers=peers)


def xpos(split: Split) -> list[Figure]:
    return [_beside_peers("EWT XPOS", Run("EWT", split))]


def upos(split: Split) -> list[Figure]:
    return [_beside_peers("EWT UPOS", Run("EWT UPOS", split))]


def wsj(split: Split) -> list[Figure]:
    return [_beside_peers("WSJ sample, files 1-159 / 160-199", Run("POS", split))]


def chunks(split: Split) -> list[Figure]:
    return [_beside_peers("CoNLL-2000 F1", Run("Chunk", split))]


def spanish(split: Split) -> list[Figure]:
    return [_beside_peers("CoNLL-2002 Spanish F1, words only", Run("Spanish", split))]


def scenes(split: Split) -> list[Figure]:
    return [_beside_peers("Stanford Background, 10×10 patches", Run("Scene", split))]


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


if __name__ == "__main__":
    report.main(__doc__, [xpos, upos, wsj, chunks, spanish, scenes, snakes], [backbone])
