"""Trains each model once, whichever benchmark asks first, and measures it."""

from __future__ import annotations

import json
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import tasks
import timing
from loaders import Examples
from settings import Settings, quick
from store import Call
from tasks import TASKS, Split

import outspace.training.task  # now, so that no timing includes it
from outspace.options import DEFAULTS
from outspace.prediction.predictor import Predictor
from outspace.prediction.worker import Worker
from outspace.training.data import Labelled
from outspace.training.diagnosis import search_errors


class Run(NamedTuple):
    """A model to train, and the data to score it on."""

    task: str
    split: Split
    options: Settings = {}  # noqa: RUF012 - Never changed.
    fold: int = 0

    @property
    def training_data(self) -> Examples:
        return tasks.parts(self.task, self.split, self.fold)[0]

    @property
    def inputs(self) -> list[Any]:
        return tasks.to_score(self.task, self.split, self.fold)[0]

    @property
    def gold(self) -> list[Any]:
        return tasks.to_score(self.task, self.split, self.fold)[1]

    @property
    def training(self) -> Call:
        """The same for all runs that would train the same model."""
        options = {name: value for name, value in self.options.items() if value != DEFAULTS[name]}
        split = "test" if self.split == "dev" and TASKS[self.task].has_dev else self.split
        return Call(train, self._replace(split=split, options=options))

    def folds(self, most: int) -> list[Run]:
        return [self._replace(fold=fold) for fold in range(min(most, TASKS[self.task].folds))]

    def fit(self) -> Any:
        options = quick(self.options) if self.split == "quick" else self.options
        return TASKS[self.task].fit(self.training_data, options)

    def model_file(self) -> Path:
        self.training.result()
        return self.training.path.with_suffix(".bin")

    def load(self, search: Settings | None = None) -> Any:
        model = outspace.load(self.model_file())
        return model.with_search(**search) if search else model

    def score(self, predicted: list[Any]) -> float:
        """Accuracy or chunk F1, in per cent."""
        flat = [np.ravel(each).tolist() for each in predicted]
        return TASKS[self.task].score(self.gold, flat)


def train(run: Run) -> float:
    """Returns the seconds that it took, features included."""
    run.training_data  # noqa: B018 - Reading the corpus does not count.
    start = time.perf_counter()
    model = run.fit()
    elapsed = time.perf_counter() - start
    model.save(run.training.path.with_suffix(".bin"))
    return elapsed


def training_usage(run: Run) -> timing.Usage:
    """Train afresh, in a process of its own. The memory includes the corpus."""
    run.training.forget()
    megabytes = timing.process([sys.executable, __file__, json.dumps(run)]).megabytes
    return timing.Usage(run.training.result(), megabytes)


def score(run: Run, search: Settings | None = None) -> float:
    return run.score(run.load(search)._predictor.outputs(run.inputs))


def errors(run: Run) -> dict[str, float]:
    """What `search_errors` gives, in per cent, and the classifier's accuracy on gold history."""
    data = Labelled(run.inputs, run.gold, run.inputs, run.gold)
    shares = search_errors(run.load()._predictor, data)
    shares["gold_history"] = 1 - shares["imitation_error"]
    return {name: 100 * share for name, share in shares.items()}


def decoding(predictor: Predictor, inputs: list[Any]) -> timing.Pass:
    """Labelling inputs that are encoded already; text is encoded as it is labelled.

    It counts processor time, which another job beside it disturbs less.
    """

    def timed(worker: Worker) -> float:
        return timing.seconds(worker.answers.labels, time.process_time)

    return lambda: predictor.workers.run(timed, inputs)


def trade_offs(searches: Sequence[tuple[Run, Settings]]) -> list[tuple[float, float]]:
    """For each search, all timed in turns: microseconds of decoding a site, and the score."""
    passes = [decoding(run.load(search)._predictor, run.inputs) for run, search in searches]
    times = timing.interleaved(dict(enumerate(passes)), rounds=3).values()
    return [
        (1e6 * seconds / sum(map(len, run.gold)), score(run, search))
        for seconds, (run, search) in zip(times, searches, strict=True)
    ]


if __name__ == "__main__":
    Run(*json.loads(sys.argv[1])).training.result()
