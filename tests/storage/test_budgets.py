"""A model file cannot ask for an endless search. Work is counted in calls of a penalty."""

import pickle

import pytest
from noisy_tasks import trained

WORDS = ["time", "flies", "like", "the", "old", "fish"]
ENDLESS = {"search": "beam", "beam_width": 100_000, "max_steps": 10_000_000, "top_k": 4_000}


def loaded(**options):
    return trained("tagger").with_search(**options).reloaded().model


def n_scored(model, words=WORDS):
    calls = []
    model.with_search(penalties={"count": lambda *_: calls.append(0) or 0}).tag(words)
    return len(calls)


def test_widths_and_epochs_are_cut_down():
    model = trained("tagger").reloaded().with_search(**ENDLESS)
    predictor = model.model._predictor
    object.__setattr__(predictor.options, "epochs", 1_000_000)
    options = model.reloaded().model.get_params()
    assert [options[name] for name in ("beam_width", "top_k", "epochs")] == [256, 64, 200]


@pytest.mark.parametrize("search", ["beam", "uphill"])
def test_steps_are_capped_by_the_length_of_the_input(search):
    model = loaded(**{**ENDLESS, "search": search})
    chosen = n_scored(model.with_search(max_steps=500 + 10 * len(WORDS)))
    assert n_scored(model) == chosen == n_scored(pickle.loads(pickle.dumps(model)))
    assert n_scored(model.with_search(beam_width=256, top_k=10)) == chosen


def test_only_the_caller_raises_them():
    model = loaded(search="beam", beam_width=256, max_steps=1_000)
    assert n_scored(model.with_search(max_steps=1_000)) > n_scored(model)
    assert model.with_search(beam_width=5_000).beam_width == 5_000
