"""Train a model's linear models (classifier, cost and so on) in turn, with early stopping.

Two trainers run in step, on two threads. The tuner learns without the held-out inputs, which choose
its epochs and search settings. The final trainer learns every input, and takes those over.
"""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from outspace.options import Options
from outspace.search.labels import UNKNOWN
from outspace.search.model import Filter, Model
from outspace.support.progress import Progress
from outspace.support.threads import map_in_order
from outspace.training import holdout, tuning
from outspace.training.holdout import Indices
from outspace.training.plan import TrainingPlan, TrainingSet
from outspace.training.stages import Stage
from outspace.training.trainer import Trainer

_CHOSEN = ("shortlist", *tuning.TUNED, "report")  # what the final model takes from the tuner's


def train(data: TrainingSet, options: Options, previous: Model | None = None) -> Model:
    """Train from scratch, or further from the weights of `previous`."""
    plan = TrainingPlan(data, options, previous)
    known_so_far = np.append(0, np.cumsum(data.gold != UNKNOWN))
    n_known = np.diff(known_so_far[plan.examples.site_starts])
    training, fitting, held_out = holdout.split(n_known, data.n_train)
    tuner = Trainer(plan, fitting)
    trainers = [tuner, Trainer(plan, training)] if len(fitting) < len(training) else [tuner]
    final, epochs = trainers[-1], {}
    for stage in plan.stages:
        epochs[stage.name] = _fit(stage, trainers, held_out)
        tuner.model = stage.tuned(tuner.engine(), held_out)
        final.model = _with_choices(final.model, tuner.model)
    tuning.tune(tuner, held_out)
    report = {
        "inputs": len(training),
        "sites": int(plan.sizes[training].sum()),
        "held_out_sites": int(plan.sizes[held_out].sum()),
        "epochs": epochs,
    }
    model = _with_choices(final.model, tuner.model)
    return replace(model, report={**report, **model.report})


def _fit(stage: Stage, trainers: list[Trainer], held_out: Indices) -> int:
    """Train one part for as long as the first trainer improves, and return the epochs."""
    tuner, options = trainers[0], trainers[0].plan.options
    stopping = holdout.Stopping(tuner.plan.sizes[tuner.inputs].sum(), tuner.plan.data.spec.is_text)
    # The user's functions need not be safe for threads.
    threads = 1 if callable(options.loss) or options.judge_whole_outputs else len(trainers)

    def work(trainer: Trainer) -> float | None:
        trainer.learn(epoch)
        return trainer.trial(held_out) if trainer is tuner and not options.epochs else None

    list(map_in_order(lambda trainer: trainer.begin(stage), trainers, threads))
    with Progress(
        desc=stage.name, total=options.epochs, unit=" epochs", leave=False, disable=None
    ) as bar:
        for epoch in range(1, (options.epochs or stopping.most_epochs) + 1):  # noqa: B007
            loss, *_ = map_in_order(work, trainers, threads)
            bar.update()
            if loss is not None:
                bar.set_postfix_str(f"held-out loss {loss:.0f}")
                if stopping.is_over(loss):
                    break
    for trainer in trainers:
        trainer.finish()
    return epoch


def _with_choices(model: Model, tuned: Model) -> Model:
    pairs = zip(model.filters, tuned.filters, strict=True)
    filters = tuple(Filter(own.part, other.alpha) for own, other in pairs)
    return replace(model, filters=filters, **{name: getattr(tuned, name) for name in _CHOSEN})
