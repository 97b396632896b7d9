"""Many labels, and outputs that lie many corrections from the classifier's."""

import io
import random

import numpy as np
import pytest

import outspace


def reloaded(model):
    model.save(file := io.BytesIO())
    return outspace.load(io.BytesIO(file.getvalue()))


def pairs(seed, count, n_labels=1_500):
    """A word has two labels, and the word before it tells which."""
    rng = random.Random(seed)
    return [
        [(f"m{side}", f"M{side}"), (f"w{word}", f"L{word}-{side}")]
        for word in list(range(n_labels // 2)) * count
        for side in rng.sample(range(2), 2)
    ]


def test_a_cascade_shortlists_many_labels_before_it_pairs_them():
    data = pairs(0, 1)
    features = ["word[0]", "edge: word[0]"]
    tagger = outspace.Tagger(method="cascade", features=features, epochs=10, dropout=0).train(
        data, data[::10]
    )
    (first,) = tagger.info()["training"]["levels"]
    assert first["scored_per_site"] == 1_502
    assert 1.5 <= first["kept_per_site"] <= 32
    assert reloaded(tagger).accuracy(data) == tagger.accuracy(data) > 0.97
    assert tagger.tag(["m0", "w5"], allowed={1: "L700-1"})[1] == ("w5", "L700-1")


def spelt(seed, count):
    """Words of a small lexicon, whose letters are too noisy to read one by one."""
    rules, rng = np.random.default_rng(0), np.random.default_rng(seed)
    lexicon = rules.integers(12, size=(10, 8))
    words = lexicon[rng.integers(len(lexicon), size=count)]
    return list(np.eye(12)[words] + rng.normal(0, 0.55, (*words.shape, 12))), words.tolist()


@pytest.fixture(scope="module")
def reader():
    return outspace.SequenceLabeler(classifier_order=0, epochs=8).fit(*spelt(1, 300), *spelt(2, 90))


def test_a_sweep_is_chosen_where_it_mends_search_errors_and_is_saved(reader):
    test = spelt(3, 100)
    assert reader.info()["sweep"] > 1
    assert reloaded(reader).score(*test) > reader.with_search(sweep=0).score(*test) + 0.05


def test_an_explanation_shows_the_sweep_as_its_first_step(reader):
    most_changes = 0
    for item in spelt(3, 10)[0]:
        explanation = reader.explain(item)
        labels = list(explanation.first)
        for change in (change for step in explanation.steps for change in step.changes):
            labels[change.position] = change.new
        assert labels == explanation.labels == reader.predict_single(item)
        gain = sum(step.gain for step in explanation.steps)
        assert gain == pytest.approx(explanation.first_cost - explanation.cost)
        most_changes = max(most_changes, *(len(s.changes) for s in explanation.steps[:1]), 0)
    assert most_changes > 1  # With this classifier, a move changes one label.


def test_text_sweeps_only_on_request():
    tagger = outspace.Tagger(epochs=2).train(pairs(0, 3, 8))
    assert (tagger.info()["sweep"], tagger.with_search(sweep=4).info()["sweep"]) == (0, 4)
