"""The user's own loss, features of the whole output, penalties and feature functions."""

import copy
import math
from collections import Counter

import numpy as np
import pytest
from noisy_tasks import KINDS, SEARCHING_MODELS, Toy, examples, flat, trained

import outspace


def wrong_labels(item, predicted, gold):
    return sum(a != b for a, b in zip(flat(predicted), flat(gold), strict=True) if b is not None)


def n_changes(item, labels):
    return sum(np.array(flat(labels)[1:]) != flat(labels)[:-1]) / 4


def site_features(kind):
    return {"sequence": lambda x, i: x[i], "grid": lambda x: x}.get(kind, lambda x, i: [x[i]])


@pytest.mark.parametrize(("kind", "method"), SEARCHING_MODELS)
def test_a_loss_that_counts_errors_does_as_well_as_hamming(kind, method):
    data, test = examples(kind, 60), examples(kind, 100, seed=1)
    own = Toy.new(kind, method=method, epochs=3, loss=wrong_labels).fit(*data)
    built_in = Toy.new(kind, method=method, epochs=3).fit(*data)
    assert own.reloaded().accuracy(*test) > built_in.accuracy(*test) - 0.04


def test_a_loss_that_fears_missing_a_verb_finds_more_verbs():
    def recall(weight):
        def loss(words, predicted, gold):
            pairs = zip(predicted, gold, strict=True)
            return sum(weight if b == "VB" else 1 for a, b in pairs if a != b)

        toy = Toy.new("tagger", epochs=5, loss=loss, features="word[0]")
        toy.fit(*examples("tagger", 200))
        return toy.model.recall(*toy.data(*examples("tagger", 200, seed=1)))["VB"]

    assert recall(8) > recall(1 / 8) + 0.05


def test_the_unit_of_a_loss_does_not_matter():
    def answers(unit):
        toy = Toy.new("tagger", epochs=2, loss=lambda *given: unit * wrong_labels(*given))
        return toy.fit(*examples("tagger", 60)).saved()

    assert answers(1 / 1024) == answers(1024)


def test_a_score_is_not_taken_for_a_loss():
    toy = Toy.new("tagger", epochs=2, loss=lambda *given: -wrong_labels(*given))
    with pytest.raises(ValueError, match="is it a score"):
        toy.fit(*examples("tagger", 60))


def test_functions_see_the_users_own_inputs_and_labels():
    seen = []
    sentence = [("the", "DT", "I-NP"), ("fish", "NN", None), ("walks", "VB", "I-VP")]
    chunker = outspace.Chunker(epochs=1, loss=lambda *given: seen.append(given) or 0)
    chunker.train([sentence])
    assert seen
    for tokens, predicted, gold in seen:
        assert tokens == [token[:2] for token in sentence]
        assert set(predicted) <= set(chunker.labels)
        assert gold == ["I-NP", None, "I-VP"]


def marked(n, seed):
    """One of eight sites is marked: the one with the highest number, which no site can tell."""
    rng = np.random.default_rng(seed)
    numbers = rng.normal(size=(n, 8, 1)) + 2 * rng.normal(size=(n, 1, 1))
    return list(numbers), [(np.arange(8) == each.argmax()).astype(int).tolist() for each in numbers]


@pytest.mark.parametrize("method", ["search", "hc"])
def test_a_feature_of_the_whole_output_learns_what_a_chain_cannot(method):
    def wholly_right(**options):
        toy = Toy.new("sequence", method=method, epochs=8, **options).fit(*marked(150, 0))
        toy = toy.reloaded(**options)
        return np.mean([toy.predict(x) == y for x, y in zip(*marked(100, 1), strict=True)])

    def count(numbers, labels):
        return {str(min(sum(labels), 2)): 1}

    assert wholly_right(output_features={"marks": count}) > wholly_right() + 0.15


@pytest.mark.parametrize(("kind", "method"), SEARCHING_MODELS)
def test_a_penalty_needs_no_training(kind, method):
    plain, (inputs, _) = trained(kind, method), examples(kind, 8, seed=1)
    banned = {"chunker": "B-VP", "grid": 1}.get(kind, "VB")
    ban = {"ban": lambda _, labels: 100 * flat(labels).count(banned)}
    toy = plain.with_search(penalties=ban, search="beam", beam_width=3)
    assert any(banned in plain.predict(item) for item in inputs)
    assert not any(banned in toy.predict(item) for item in inputs)


def test_a_penalty_is_in_the_unit_of_costs():
    plain, words = trained("tagger").with_search(gate=math.inf), ["time", "flies"]
    toy = plain.with_search(penalties={"toll": lambda words, labels: 2.5})
    assert toy.nbest(words, 1)[0][1] == pytest.approx(plain.nbest(words, 1)[0][1] + 2.5)


@pytest.mark.parametrize("option", ["output_features", "penalties", "features"])
@pytest.mark.parametrize("kind", KINDS)
def test_a_file_names_the_functions_that_it_needs(kind, option):
    given = {option: site_features(kind) if option == "features" else {"changes": n_changes}}
    toy, (inputs, _) = Toy.new(kind, epochs=2, **given), examples(kind, 10, seed=1)
    toy.fit(*examples(kind, 30))
    with pytest.raises(outspace.ModelError, match=f"outspace.load\\(path, {option}="):
        toy.reloaded()
    for other in (toy.reloaded(**given), copy.deepcopy(toy)):
        assert [other.nbest(x, 2) for x in inputs] == [toy.nbest(x, 2) for x in inputs]
        other.fit(*examples(kind, 10, seed=2), resume=True)


@pytest.mark.parametrize("error", [KeyError("mine"), ValueError("sequence 1"), TypeError("mine")])
@pytest.mark.parametrize("option", ["loss", "output_features", "penalties", "features"])
@pytest.mark.parametrize("kind", KINDS)
def test_exceptions_reach_the_caller_intact(kind, option, error):
    works = {"loss": wrong_labels, "features": site_features(kind)}.get(option, n_changes)
    arguments, failing = error.args, False

    def function(*given):
        if failing:
            raise error
        return works(*given)

    given = function if option in ("loss", "features") else {"mine": function}
    inputs, outputs = examples(kind, 4)
    toy = Toy.new(kind, epochs=1, **{option: given}).fit(inputs, outputs)
    before, failing = toy.saved(), True
    uses = [toy.predict, toy.confidences, toy.model.explain, lambda x: toy.nbest(x, 2)]
    for use in [lambda _: toy.fit(inputs, outputs), *uses * (option != "loss")]:
        with pytest.raises(type(error)) as caught:
            use(inputs[0])
        assert caught.value is error
        assert error.args == arguments
    assert toy.saved() == before


@pytest.mark.parametrize("threads", [1, 2])
def test_stop_iteration_in_a_function_does_not_cut_the_results_short(threads):
    tagger = trained("tagger").model.with_search(penalties={"bug": lambda *_: next(iter([]))})
    with pytest.raises((RuntimeError, StopIteration)):
        tagger.tag_sents([["time", "flies"]] * 3, threads)


@pytest.mark.parametrize("value", [None, "1", math.nan, math.inf, {"a": None}, [1]])
def test_a_function_must_return_a_finite_number(value):
    toy = trained("tagger").with_search(penalties={"mine": lambda *_: value})
    with pytest.raises((TypeError, ValueError), match=r"mine .*must return a .*number"):
        toy.predict(["time", "flies"])


def test_a_cascade_refuses_functions_of_the_whole_output():
    with pytest.raises(ValueError, match="cascade"):
        outspace.Tagger(method="cascade", loss=wrong_labels)
    with pytest.raises(ValueError, match="cascade"):
        trained("tagger", "cascade").with_search(penalties={"changes": n_changes})


def test_a_feature_function_runs_once_for_each_token():
    calls = Counter()

    def features(words, i):
        calls[words[i]] += 1
        return {"word": words[i]}

    tagger = outspace.Tagger(features=features)
    tagger.train([[("the", "DT"), ("fish", "NN")]], dev=[[("a", "DT")]])
    assert calls == {"the": 1, "fish": 1, "a": 1}


def test_a_feature_function_may_not_turn_a_grid():
    toy = Toy.new("grid", features=lambda x: x.transpose(1, 0, 2))
    with pytest.raises(ValueError, match=r"grid 0: its features' shape is \(4, 3\)"):
        toy.fit(*examples("grid", 2))


def test_with_a_feature_function_tokens_may_be_the_attributes_of_a_crfsuite_file(tmp_path):
    path = tmp_path / "train.crfsuite"
    path.write_text("DT\tw=the\tshort:0.5\nNN\tw=fish\n")
    tagger = outspace.Tagger(features=lambda items, i: items[i]).train(outspace.read(path))
    assert tagger.accuracy(outspace.read(path)) == 1
    assert tagger.explain([{"w=the": 1}]).labels == ["DT"]
