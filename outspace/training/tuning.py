"""Choose a trained model's gate and sweep width, and calibrate it, on held-out inputs."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from outspace.search.model import Model
from outspace.training import calibration
from outspace.training.holdout import Indices
from outspace.training.plan import WIDE_GATE
from outspace.training.trainer import Trainer

_GATES = (0.25, 0.375, 0.5, 0.75, 1.0, 1.5, 2.0, 3.0, math.inf)
_SWEEPS = (0, 2, 4, 8, 16, 32)
_FEWEST_ERRORS = 200  # With fewer, chance would choose.
_FEWEST_TO_RETUNE = 1_000  # held-out sites; with fewer, a model trained further keeps its settings
_FEW_ERRORS = 2  # that are no reason to change the gate, and so the answers for old types
TUNED = ("gate", "sweep", "temperature", "reach", "span_power", "doubt_power")


def tune(trainer: Trainer, held_out: Indices) -> None:
    plan = trainer.plan
    n_sites, old = plan.sizes[held_out].sum(), plan.previous
    if old is not None and n_sites < _FEWEST_TO_RETUNE and _is_alike(trainer.model, old):
        trainer.model = replace(trainer.model, **{name: getattr(old, name) for name in TUNED})
        if plan.data.rates and plan.options.gate is None and plan.options.method != "cascade":
            _widen_gate(trainer, np.union1d(trainer.inputs, held_out))
        return
    if plan.options.method != "cascade":
        errors = trainer.engine().classifier_errors(held_out)
        trainer.model = replace(trainer.model, report={**trainer.model.report, **errors})
        _choose_search(trainer, held_out, errors["recurrent_error"] * n_sites >= _FEWEST_ERRORS)
    sample = held_out[:: math.ceil(n_sites / calibration.CALIBRATION_SITES)]
    starts, data = plan.examples.site_starts, plan.data
    gold = {index: data.gold[starts[index] : starts[index + 1]] for index in sample.tolist()}
    trainer.model = calibration.calibrate(trainer.engine(), data.coding, gold)


def _is_alike(new: Model, old: Model) -> bool:
    """Tell whether settings tuned for `old` mean the same for `new`."""
    return new.margin == old.margin and new.parts.keys() == old.parts.keys()


def _widen_gate(trainer: Trainer, inputs: Indices) -> None:
    """Let search reach a new type's chunks where the frozen classifier opens an old type's.

    Having taken "the" for the start of an ORG, it must go on with that ORG over a party's name.
    """
    old = trainer.model.gate
    gates = [old, *(gate for gate in _GATES if old < gate <= WIDE_GATE)]
    losses = [trainer.loss_on(inputs, gate=gate) for gate in gates]
    enough = 1.1 * min(losses) + _FEW_ERRORS
    gate = next(gate for gate, loss in zip(gates, losses, strict=True) if loss <= enough)
    trainer.model = replace(trainer.model, gate=gate)


def _choose_search(trainer: Trainer, held_out: Indices, has_many_errors: bool) -> None:
    options, tolerance = trainer.plan.options, trainer.plan.data.spec.search_tolerance

    def narrowest(option: str, values: Sequence[Any], trained: float, **others: Any) -> Any:
        """Return the first value near the least loss. Past `trained`, go on while loss falls."""
        losses, least = {}, math.inf
        for value in values:
            losses[value] = trainer.loss_on(held_out, **{option: value}, **others)
            if value > trained and losses[value] >= least:
                break
            least = min(least, losses[value])
        return next(each for each, loss in losses.items() if loss <= least + tolerance * abs(least))

    if trainer.model.sweep and has_many_errors:
        sweep = narrowest("sweep", _SWEEPS, trainer.model.sweep, gate=trainer.plan.gate)
        trainer.model = replace(trainer.model, sweep=sweep)
    if options.gate is None and not options.penalties:
        gates = [gate for gate in _GATES if has_many_errors or gate >= WIDE_GATE]
        trainer.model = replace(trainer.model, gate=narrowest("gate", gates, trainer.plan.gate))
