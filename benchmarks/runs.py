"""Trains each model once, whichever benchmark asks first, and measures it."""

from __future__ import annotations

import json
import sys
import time
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import tasks
import timing
from loaders import Examples
from peers import Crfsuite, Peer
from store import Call
from tasks import TASKS, Split

import outspace
from outspace.predictor import Predictor

Settings = dict[str, Any]

NO_SEARCH = {"search": "none"}
PAPER_BEAM = {"search": "beam", "beam_width": 100, "max_steps": 200}
HIGH_CASCADE = {"method": "cascade", "order": 4}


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

    def fit(self) -> Any:
        shortened = {"epochs": 1} if self.split == "quick" else {}
        return TASKS[self.task].fit(self.training_data, {**self.options, **shortened})

    def model_file(self) -> Path:
        Call(train, self).result()
        return _model_path(self)

    def load(self, search: Settings | None = None) -> Any:
        model = outspace.load(self.model_file())
        return model.with_search(**search) if search else model

    def score(self, predicted: list[Any]) -> float:
        """Accuracy or chunk F1, in per cent."""
        flat = [each.ravel().tolist() if isinstance(each, np.ndarray) else each for each in predicted]
        return TASKS[self.task].score(self.gold, flat)

    def peer(self, kind: type[Peer], *, retrain: bool = False) -> Peer:
        peer = Crfsuite(TASKS[self.task].strings) if kind is Crfsuite else kind()
        return peer.fit(*self.training_data, retrain=retrain)


def _model_path(run: Run) -> Path:
    return Call(train, run).path.with_suffix(".bin")


def train(run: Run) -> float:
    """Returns the seconds that it took, features included."""
    run.training_data  # noqa: B018 - Reading the corpus does not count.
    start = time.perf_counter()
    model = run.fit()
    elapsed = time.perf_counter() - start
    model.save(_model_path(run))
    return elapsed


def training_usage(run: Run) -> timing.Usage:
    """Train afresh, in a process of its own. The memory includes the corpus."""
    training = Call(train, run)
    training.forget()
    megabytes = timing.process([sys.executable, __file__, json.dumps(run)]).megabytes
    return timing.Usage(training.result(), megabytes)


def score(run: Run, search: Settings | None = None) -> float:
    return run.score(run.load(search)._predictor.outputs(run.inputs))


def peer_score(run: Run, kind: type[Peer] = Crfsuite) -> float:
    return run.score(run.peer(kind).predict(run.inputs))


def errors(run: Run) -> dict[str, float]:
    """What `search_errors` gives, in per cent, and the classifier's accuracy on gold history."""
    shares = run.load()._predictor.search_errors(run.inputs, run.gold)
    shares["gold_history"] = 1 - shares["imitation_error"]
    return {name: 100 * share for name, share in shares.items()}


def decoding_seconds(predictor: Predictor, inputs: list[Any]) -> float:
    """The time to label inputs whose features have been looked up already."""
    return timing.seconds(predictor.batch(inputs).engine.decoder().outputs)


def trade_off(run: Run, search: Settings, rounds: int = 3) -> tuple[float, float]:
    """Microseconds of decoding for each site, and the score."""
    predictor = run.load(search)._predictor
    passes = {"decoding": lambda: decoding_seconds(predictor, run.inputs)}
    elapsed = timing.interleaved(passes, rounds)["decoding"]
    return 1e6 * elapsed / sum(map(len, run.gold)), score(run, search)


if __name__ == "__main__":
    Call(train, Run(*json.loads(sys.argv[1]))).result()
