"""Train and score the peers. Their results are kept when our own are cleared."""

from __future__ import annotations

import store
from peers import Crfsuite, Nltk, Peer, Rustling
from runs import Run
from store import Call
from tasks import TASKS

_KINDS = {kind.name: kind for kind in (Crfsuite, Nltk, Rustling)}
PEERS: dict[str, list[type[Peer]]] = {
    "EWT": [kind for kind in (Nltk, Rustling) if kind.installed()],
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
