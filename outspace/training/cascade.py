"""Choose the levels of a structured prediction cascade, and how hard each one prunes."""

from __future__ import annotations

from dataclasses import replace
from functools import cache

import numpy as np
from numpy.typing import NDArray

from outspace.options import Options
from outspace.search.engine import Engine
from outspace.search.model import Filter, Model, Shortlist
from outspace.search.structure import reach

TRAINING_ALPHA = 0.9
WITNESSES = 2  # drawn for each subgradient step
SHRINKAGE = 0.01  # of every weight, each epoch
# Below 0 the threshold lies under the mean, for a level too weak to meet the tolerance otherwise.
LEAST_ALPHA, MOST_ALPHA = -1.0, 0.95
MOST_LABELS_TO_PAIR = 32  # With more, the first level draws up a shortlist.
_SIZES, _GATES = (6, 10, 16, 32), (0.5, 0.75, 1.0, 1.5, 2.0, 3.0)  # of a shortlist
# A shorter list may lose gold at this share of the sites more; and, where even the longest loses it
# often, half as often again, since few labels that far down would be mended.
_SLACK, _RELATIVE_SLACK = 0.001, 0.5


def orders(options: Options, n_labels: int, has_grammar: bool) -> list[int]:
    """Return each level's order. Chunk tags start at 1, the least that keeps them well formed."""
    highest = options.order if options.method == "cascade" else 1
    usual = list(range(highest + 1))
    if n_labels > MOST_LABELS_TO_PAIR and highest > 1 and not has_grammar:
        usual.remove(1)  # After a shortlist, it would cost more time and accuracy than it saves.
    wanted = options.levels or usual
    return sorted({max(order, int(has_grammar)) for order in wanted})


def share_of_tolerance(n_filters: int) -> float:
    """Divide the tolerance among the filters, whose losses add up."""
    return min(1.0, 2 / max(1, n_filters))


def choose_shortlist(engine: Engine, held_out: NDArray[np.int32]) -> Model:
    """Choose the shortest list of labels that misses few more gold ones than the longest."""
    model, source = engine.model, engine.source

    @cache
    def measure(shortlist: Shortlist) -> tuple[float, dict[str, float]]:
        level = Engine(replace(model, shortlist=shortlist), engine.options, source).filters()
        assert level is not None
        n_sites = n_at_risk = 0
        for index in held_out.tolist():
            source.open(index)
            missed_before = level.n_missed
            level.measure()
            n_sites += source.n_sites
            n_at_risk += level.n_missed > missed_before
        kept = (level.n_kept - level.n_missed) / n_sites
        facts = _facts(0, 0.0, n_at_risk / len(held_out), model.n_labels, kept)
        return level.n_missed / n_sites, facts

    def least(shortlists: list[Shortlist], relative_slack: float) -> Shortlist:
        enough = measure(shortlists[-1])[0] * (1 + relative_slack) + _SLACK
        return next(each for each in shortlists if measure(each)[0] <= enough)

    short = least([Shortlist(most, _GATES[-1]) for most in _SIZES], _RELATIVE_SLACK)
    chosen = least([short._replace(gate=gate) for gate in _GATES], 0)
    return replace(model, shortlist=chosen, report={"levels": [measure(chosen)[1]]})


def choose_alpha(engine: Engine, held_out: NDArray[np.int32], share: float) -> Model:
    """Give the newest filter the highest α whose loss is within its share of the tolerance."""
    model, source = engine.model, engine.source
    *earlier, (part, _) = model.filters

    def measure(alpha: float) -> tuple[NDArray[np.float64], int, int, int]:
        level = engine.level(engine.potentials(part), part, alpha, len(earlier))
        scores, n_sites = [], 0
        for index in held_out.tolist():
            source.open(index)
            scores.append(level.measure())
            n_sites += source.n_sites
        return np.array(scores), level.n_scored, level.n_kept, n_sites

    gold, mean, best = measure(0)[0].T
    # Up to this α an input's gold stays above the threshold. With one output left, it always does.
    limits = np.divide(gold - mean, best - mean, out=np.ones(len(gold)), where=best - mean > 1e-6)
    allowed = min(int(share * engine.options.tolerance * len(limits)), len(limits) - 1)
    alpha = float(np.clip(np.sort(limits)[allowed] - 1e-6, LEAST_ALPHA, MOST_ALPHA))
    _, n_scored, n_kept, n_sites = measure(alpha)
    loss = float((limits <= alpha).mean())
    level = _facts(reach(part.cliques), alpha, loss, n_scored / n_sites, n_kept / n_sites)
    report = {**model.report, "levels": [*model.report.get("levels", ()), level]}
    return replace(model, filters=(*earlier, Filter(part, alpha)), report=report)


def _facts(order: int, alpha: float, loss: float, scored: float, kept: float) -> dict[str, float]:
    return {
        "order": order,
        "alpha": alpha,
        "filtering_loss": loss,
        "efficiency_loss": kept / scored,
        "scored_per_site": scored,
        "kept_per_site": kept,
    }
