"""Chooses how a trained model searches, on inputs that it has not learned."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from outspace.training import calibration
from outspace.training.holdout import Indices
from outspace.training.pupil import Pupil
from outspace.training.syllabus import WIDE_GATE

_GATES = (0.25, 0.375, 0.5, 0.75, 1.0, 1.5, 2.0, 3.0, math.inf)
_SWEEPS = (0, 2, 4, 8, 16, 32)
# The share of held-out loss that a narrower, faster search may add.
_TOLERANCE = 0.005
_TAGGER_TOLERANCE = 0.03  # A tenth of a point of accuracy buys half the time.
_FEWEST_ERRORS = 200  # With fewer, chance would choose.


def tune(pupil: Pupil, held_out: Indices) -> None:
    syllabus = pupil.syllabus
    n_sites = syllabus.sizes[held_out].sum()
    if syllabus.options.method != "cascade":
        errors = pupil.engine().classifier_errors(held_out)
        pupil.model = replace(pupil.model, report={**pupil.model.report, **errors})
        _choose_search(pupil, held_out, errors["recurrent_error"] * n_sites >= _FEWEST_ERRORS)
    sample = held_out[:: math.ceil(n_sites / calibration.CALIBRATION_SITES)]
    starts, task = syllabus.examples.site_starts, syllabus.task
    gold = {index: task.gold[starts[index] : starts[index + 1]] for index in sample.tolist()}
    pupil.model = calibration.calibrate(pupil.engine(), task.coding, gold)


def _choose_search(pupil: Pupil, held_out: Indices, is_telling: bool) -> None:
    options = pupil.syllabus.options
    tolerance = _TAGGER_TOLERANCE if pupil.syllabus.task.kind == "tagger" else _TOLERANCE

    def narrowest(option: str, values: Sequence[Any], trained: float, **others: Any) -> Any:
        """Of those about as good as any. Beyond what was `trained`, it goes on while that pays."""
        losses, least = {}, math.inf
        for value in values:
            losses[value] = pupil.loss_on(held_out, **{option: value}, **others)
            if value > trained and losses[value] >= least:
                break
            least = min(least, losses[value])
        return next(each for each, loss in losses.items() if loss <= least + tolerance * abs(least))

    if pupil.model.sweep and is_telling:
        sweep = narrowest("sweep", _SWEEPS, pupil.model.sweep, gate=pupil.syllabus.gate)
        pupil.model = replace(pupil.model, sweep=sweep)
    if options.gate is None and not options.penalties:
        gates = [gate for gate in _GATES if is_telling or gate >= WIDE_GATE]
        pupil.model = replace(pupil.model, gate=narrowest("gate", gates, pupil.syllabus.gate))
