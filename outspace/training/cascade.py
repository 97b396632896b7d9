"""The policy of a cascade: which levels it has, and how hard each one filters."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from outspace._core.scoring import ExampleInput
from outspace.options import Options
from outspace.search.cliques import reach
from outspace.search.engine import Engine
from outspace.search.model import Filter, Model

TRAINING_ALPHA = 0.9
WITNESSES = 2  # drawn for each subgradient step
SHRINKAGE = 0.01  # of every weight, each epoch
# Below 0 the threshold lies under the mean, for a level too weak to meet the tolerance otherwise.
LEAST_ALPHA, MOST_ALPHA = -1.0, 0.95


def orders(shape: str, options: Options, has_grammar: bool) -> list[int]:
    """Each level's order. Chunk tags start at 1, the least that can keep them well formed."""
    if shape != "chain":
        raise ValueError("a cascade labels sequences, not grids; use search or hc")
    highest = options.order if options.method == "cascade" else 1
    wanted = options.levels or range(highest + 1)
    return sorted({max(order, int(has_grammar)) for order in wanted})


def choose_alpha(engine: Engine, source: ExampleInput, held_out: NDArray[np.int32]) -> Model:
    """Give the newest filter the highest α whose filtering loss is within the tolerance."""
    model = engine.model
    *earlier, (part, _) = model.filters

    def measure(alpha: float) -> tuple[NDArray[np.float64], int, int, int]:
        level, scores, n_sites = (
            engine.level(engine.potentials(part), part, alpha, len(earlier)),
            [],
            0,
        )
        for index in held_out.tolist():
            source.open(index)
            scores.append(level.measure())
            n_sites += source.n_sites
        return np.array(scores), level.n_scored, level.n_kept, n_sites

    gold, mean, best = measure(0)[0].T
    # Up to this α an input's gold stays above the threshold. With one output left, it always does.
    limits = np.divide(gold - mean, best - mean, out=np.ones(len(gold)), where=best - mean > 1e-6)
    allowed = min(int(engine.options.tolerance * len(limits)), len(limits) - 1)
    alpha = float(np.clip(np.sort(limits)[allowed] - 1e-6, LEAST_ALPHA, MOST_ALPHA))
    _, n_scored, n_kept, n_sites = measure(alpha)
    level = {
        "order": reach(part.cliques),
        "alpha": alpha,
        "filtering_loss": float((limits <= alpha).mean()),
        "efficiency_loss": n_kept / n_scored,
        "scored_per_site": n_scored / n_sites,
        "kept_per_site": n_kept / n_sites,
    }
    report = {**model.report, "levels": [*model.report.get("levels", ()), level]}
    return replace(model, filters=(*earlier, Filter(part, alpha)), report=report)
