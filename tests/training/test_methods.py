"""Every way to train learns a toy task that takes both the input and the other labels."""

import io
import random
from itertools import product

import numpy as np
import pytest
from noisy_tasks import trained

import outspace

CHOICES = {
    "method": ["search", "hc"],
    "space": ["lds", "flipbit"],
    "search": ["greedy", "beam", "none"],
    "learner": ["margin", "imitation"],
    "history": ["gold", "own"],
}
SEARCHES = [dict(zip(CHOICES, values, strict=True)) for values in product(*CHOICES.values())]
CASCADES = [
    {"method": "cascade"},
    {"method": "cascade", "order": 1, "levels": [1]},
    {"method": "cascade", "order": 4},
    {"candidates": "cascade"},
    {"method": "hc", "candidates": "cascade", "search": "beam"},
]
PAPERS = [{"learner": "paper", "search": "uphill"}, {"learner": "paper", "search": "beam"}]
QUICK = {"epochs": 8, "beam_width": 3}


def name(options):
    return "-".join(map(str, options.values()))


def sentences(seed, count):
    """The only word with two labels is "fish": a noun after a determiner, else a verb."""
    rng = random.Random(seed)

    def noun_phrase():
        return [(rng.choice(["a", "the"]), "DET"), (rng.choice(["cat", "dog", "fish"]), "NOUN")]

    return [
        noun_phrase() + [(rng.choice(["sees", "fish"]), "VERB")] + noun_phrase() * rng.randint(0, 1)
        for _ in range(count)
    ]


def grids(seed, count):
    """Only the top cell of a column shows the label that they all have."""
    rng, inputs, outputs = np.random.default_rng(seed), [], []
    for _ in range(count):
        rows, cols = rng.integers(6, 8), rng.integers(2, 4)
        outputs.append(np.tile(rng.integers(3, size=cols), (rows, 1)))
        inputs.append(np.eye(3)[outputs[-1]])
        inputs[-1][1:] = 0
    return inputs, outputs


def saved(model):
    file = io.BytesIO()
    model.save(file)
    return file.getvalue()


def chain_model(**options):
    """It sees one word at a time, so only the neighbouring labels tell what "fish" is."""
    # A cascade needs many held-out sentences to tell how hard it may filter.
    data, dev = sentences(0, 40), sentences(2, 150) if "cascade" in options.values() else None
    return outspace.Tagger(features=["word[0]"], **QUICK | options).train(data, dev)


def grid_model(**options):
    return outspace.GridLabeler(**QUICK | options).fit(*grids(0, 40))


@pytest.mark.parametrize("options", SEARCHES + CASCADES + PAPERS, ids=name)
def test_it_learns_a_toy_language(options):
    assert chain_model(**options).accuracy(sentences(1, 40)) > 0.97


@pytest.mark.parametrize("options", SEARCHES + PAPERS, ids=name)
def test_it_learns_toy_grids(options):
    assert grid_model(**options).score(*grids(1, 20)) > 0.8


def test_the_toys_cannot_be_learned_without_the_other_labels():
    assert chain_model(order=0).accuracy(sentences(1, 40)) < 0.93
    assert grid_model(order=0).score(*grids(1, 20)) < 0.8


@pytest.mark.parametrize(
    "options",
    [{"space": "lds"}, {"method": "hc"}, {"learner": "imitation"}, {"method": "cascade"}],
    ids=name,
)
def test_a_label_that_only_a_later_one_reveals_takes_more_than_the_classifier(options):
    """Only the last word tells whether its sentence is all A or all B."""
    rng = random.Random(0)
    labels = rng.choices("AB", k=60)
    data = [[("x", label)] * rng.randint(1, 3) + [(label.lower(), label)] for label in labels]
    tagger = outspace.Tagger(features=["word[0]"], **options).train(data)
    assert tagger.accuracy(data) > 0.97
    if options.get("method") != "cascade":
        assert tagger.with_search(search="none").accuracy(data) < 0.85


@pytest.mark.parametrize("options", [SEARCHES[0], SEARCHES[-5], *CASCADES[::3]], ids=name)
def test_the_same_seed_gives_the_same_file_with_every_kernel(options, each_kernel):
    contents, *others = each_kernel(lambda: saved(chain_model(**options)))
    assert {*others, saved(chain_model(**options))} == {contents}
    text = [[word for word, _ in sentence][::-1] for sentence in sentences(1, 40)]
    loaded = each_kernel(lambda: outspace.load(io.BytesIO(contents)).tag_sents(text))
    assert loaded == [chain_model(**options).tag_sents(text)] * len(loaded)


@pytest.mark.parametrize("method", ["search", "hc"])
def test_grids_too_give_the_same_file_and_the_same_labels(method, each_kernel):
    model = grid_model(method=method)
    assert set(each_kernel(lambda: saved(grid_model(method=method)))) == {saved(model)}
    noise = [np.random.default_rng(0).random((9, 7, 3))]
    assert (
        outspace.load(io.BytesIO(saved(model))).predict(noise)[0] == model.predict(noise)[0]
    ).all()


def test_a_cascade_refuses_grids():
    with pytest.raises(ValueError, match="not grids"):
        outspace.GridLabeler(method="cascade").fit(*grids(0, 3))


def test_a_cascade_reports_each_level():
    levels = chain_model(method="cascade", order=3).info()["training"]["levels"]
    assert [level["order"] for level in levels] == [0, 1, 2]
    assert all(0 < level["efficiency_loss"] <= 1 for level in levels)
    assert levels[-1]["kept_per_site"] < 3**3 / 2


@pytest.mark.parametrize("method", ["search", "hc"])
def test_the_error_splits_into_generation_and_selection(method):
    tagger = chain_model(method=method, gate=float("inf"))
    backwards = [sentence[::-1] for sentence in sentences(1, 40)]
    errors = tagger.search_errors(backwards)
    assert min(errors.values()) >= 0
    assert errors["generation_loss"] + errors["selection_loss"] == pytest.approx(
        1 - tagger.accuracy(backwards)
    )
    alone = tagger.with_search(search="none").accuracy(backwards)
    assert errors["generation_loss"] < errors["recurrent_error"] == pytest.approx(1 - alone)


@pytest.mark.parametrize("options", [{}, {"space": "flipbit"}, *CASCADES[::3]], ids=name)
def test_chunks_are_well_formed_and_constraints_hold_on_any_input(options):
    spelling = {"DET": "B-NP", "NOUN": "I-NP", "VERB": "O"}
    data = [[(word, spelling[tag]) for word, tag in each] for each in sentences(0, 40)]
    chunker, rng = outspace.Chunker(**QUICK | options).train(data), random.Random(0)
    for _ in range(30):
        words = rng.choices(["the", "cat", "fish", "sees", "new"], k=6)
        site, label = rng.randint(1, 5), rng.choice(list(spelling.values()))
        free, bound = (
            [tag for _, tag in chunker.tag(words, each)] for each in (None, {site: label})
        )
        assert bound[site] == label
        for tags in (free, bound):
            assert ("O", "I-NP") not in zip(["O", *tags], tags, strict=False)


def test_hc_search_begins_with_a_sweep_as_one_cost_does():
    assert trained("sequence", "hc").model.info()["sweep"] > 0
