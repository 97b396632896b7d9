"""The peers' accuracy, for all the benchmarks. It is kept when our own results are cleared."""

from __future__ import annotations

import statistics

import report
import store
from peers import Crfsuite, Nltk, Peer, Rustling, VowpalWabbit
from runs import Run
from store import Call
from tasks import TASKS

_KINDS = {kind.name: kind for kind in (Crfsuite, Nltk, Rustling, VowpalWabbit)}
PEERS: dict[str, list[type[Peer]]] = {
    "EWT": [kind for kind in _KINDS.values() if kind.installed()],
    "EWT UPOS": [Crfsuite],
    "POS": [Crfsuite, Nltk],
    **{t: [Crfsuite] for t in ("Chunk", "Spanish", "Stress", "Phoneme", "HW-Small", "HW-Large")},
}


def trained(kind: type[Peer], run: Run, *, retrain: bool = False) -> Peer:
    """Of the run's options only `epochs` counts, as CRFsuite's iterations."""
    peer = kind()
    if kind is Crfsuite:
        peer = Crfsuite(TASKS[run.task].strings, run.options.get("epochs"))
    return peer.fit(*run.training_data, retrain=retrain)


def peer_score(name: str, run: Run) -> float:
    return run.score(trained(_KINDS[name], run).predict(run.inputs))


def score(kind: type[Peer], run: Run) -> Call:
    run = run._replace(options={k: v for k, v in run.options.items() if k == "epochs"})
    # CRFsuite is said to have our features, so new templates must train it again.
    templates = TASKS[run.task].templates if kind is Crfsuite else ()
    return Call(peer_score, kind.name, run, folder=store.PEERS, depends=[kind.settings, templates])


def main() -> None:
    flags = report.parser(__doc__, jobs=2)
    flags.add_argument("--tasks", nargs="+", choices=PEERS, default=PEERS)
    flags.add_argument("--folds", type=report.positive, default=10, help="of handwriting")
    given = report.start(flags)
    cells = {
        (task, kind.name): [score(kind, run) for run in Run(task, given.split).folds(given.folds)]
        for task in given.tasks
        for kind in PEERS[task]
    }
    succeeded = store.finish([[call] for calls in cells.values() for call in calls], given.jobs)
    rows = (
        [*names, f"{statistics.mean(call.result() for call in calls):.2f}", str(len(calls))]
        for names, calls in cells.items()
        if all(call.is_done for call in calls)
    )
    print(report.markdown(["Task", "Peer", "Score", "Folds"], rows))
    report.end(given.split, succeeded)


if __name__ == "__main__":
    main()
