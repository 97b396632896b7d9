"""Small taught models of the noisy tasks, shared between tests."""

import tempfile
from functools import cache

from noisy_tasks import Toy, examples, trained

import outspace

QUICK = {"units": 32, "epochs": 6}


def text(n=700, seed=2):
    return examples("tagger", n, seed)[0]


@cache
def taught(kind, **options):
    """Never train it further: use `reloaded`."""
    with tempfile.TemporaryDirectory() as folder:
        teacher = trained(kind).model
        return Toy(kind, outspace.teach(teacher, text(), cache=folder, **QUICK, **options))


def network_of(toy):
    return toy.model._predictor.encoder.network
