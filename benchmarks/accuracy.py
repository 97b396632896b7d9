"""Accuracy with default options, beside the targets and the peers."""

from __future__ import annotations

from unittest.mock import patch

import baselines
import loaders
import report
import runs
from report import GAIN, MEGABYTES, SECONDS, Figure
from runs import Run
from settings import NO_SEARCH, SNAKE_SEARCH, SNAKES, spelled
from store import Call
from tasks import Split

import outspace
from outspace.search.model import Model


def _beside_peers(name: str, run: Run, least: float) -> Figure:
    peers = baselines.PEERS[run.task]
    others = (f"{kind.name} {baselines.score(kind, run).result():.2f}" for kind in peers)
    return Figure(name, runs.score(run), least=least, note=", ".join(others))


def _gain_from_search(name: str, run: Run, least: float) -> Figure:
    alone = runs.score(run, NO_SEARCH)
    note = f"the classifier alone {alone:.2f}"
    return Figure(f"{name}, gain from search", runs.score(run) - alone, GAIN, least, note=note)


def xpos(split: Split) -> list[Figure]:
    run = Run("EWT", split)
    return [
        _beside_peers("EWT XPOS", run, 95.1),
        _gain_from_search("EWT XPOS", run, 0.25),
    ]


def upos(split: Split) -> list[Figure]:
    return [_beside_peers("EWT UPOS", Run("EWT UPOS", split), 95.4)]


def wsj(split: Split) -> list[Figure]:
    name = "WSJ sample, files 1-159 / 160-199"
    return [_beside_peers(name, Run("POS", split), 96.9)]


def chunks(split: Split) -> list[Figure]:
    return [_beside_peers("CoNLL-2000 F1", Run("Chunk", split), 94.2)]


def spanish(split: Split) -> list[Figure]:
    name = "CoNLL-2002 Spanish F1, words only"
    return [_beside_peers(name, Run("Spanish", split), 80.3)]


def scenes(split: Split) -> list[Figure]:
    run, name = Run("Scene", split), "Stanford Background"
    seconds, megabytes = Call(runs.training_usage, run).result()
    return [
        Figure(f"{name}, 10×10 patches", runs.score(run), least=78),
        _gain_from_search(name, run, 2),
        Figure(f"{name}, training with features", seconds, SECONDS, most=180),
        Figure(f"{name}, peak memory in training", megabytes, MEGABYTES, most=2000),
    ]


def snakes(split: Split) -> list[Figure]:
    run = Run("Snakes", split, SNAKES)
    note = f"{spelled(SNAKES | SNAKE_SEARCH)}; greedy {runs.score(run):.2f}"
    return [Figure("Snakes, per cell", runs.score(run, SNAKE_SEARCH), least=95, note=note)]


def bundled(split: Split) -> list[Figure]:
    def score(task: str, *models: str) -> float:
        run = Run(task, split)
        sentences = [[t if isinstance(t, str) else t[0] for t in tokens] for tokens in run.inputs]
        for model in models:
            sentences = outspace.load(model).tag_sents(sentences)
        return run.score(loaders.labels(sentences))

    return [
        Figure("`en-pos` on EWT", score("EWT", "en-pos")),
        Figure("`en-upos` on EWT", score("EWT UPOS", "en-upos")),
        Figure("`en-pos` on the WSJ sample, files 160-199", score("POS", "en-pos")),
        Figure("`en-pos` then `en-chunk`, CoNLL-2000 F1", score("Chunk", "en-pos", "en-chunk")),
    ]


def compression(split: Split) -> list[Figure]:
    figures = []
    for name, run in [("EWT XPOS", Run("EWT", split)), ("CoNLL-2000", Run("Chunk", split))]:
        # No front end keeps the weights as training leaves them.
        with patch.object(Model, "compressed", lambda model, n_summed: model):
            before = run.score(run.fit()._predictor.outputs(run.inputs))
        after = runs.score(run)
        name, note = f"{name}, lost by quantizing and pruning", f"{before:.2f} to {after:.2f}"
        figures.append(Figure(name, before - after, GAIN, most=0.05, note=note))
    return figures


if __name__ == "__main__":
    report.main(__doc__, [xpos, upos, wsj, chunks, spanish, scenes, snakes, bundled, compression])
