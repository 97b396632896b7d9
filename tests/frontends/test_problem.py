import io
import json
import pickle
import random
import subprocess
import sys
import time
import traceback
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from commands import run
from fuzz_models import packed
from fuzz_mutations import edit_json, edited_array
from toy_problem import Segmenting, examples, trained

import outspace
from outspace import ModelError, Problem, StructuredPredictor
from outspace.storage import archive

X, Y = examples(150, seed=1)


def saved(model):
    model.save(file := io.BytesIO())
    return file.getvalue()


def opened(problem, **options):
    return outspace.load(io.BytesIO(saved(trained())), problem=problem, **options)


def changed(**methods):
    return type("Changed", (Segmenting,), methods)()


@pytest.mark.parametrize(
    "options", [{}, {"method": "hc"}, {"search": "beam"}, {"space": "flipbit"}]
)
def test_search_beats_the_classifier(options):
    model = trained(**options)
    share = 0.9 if "space" in options else 0.7  # One flip shifts all the later words.
    assert -model.score(X, Y) < share * -model.with_search(search="none").score(X, Y)
    assert all(sum(made) == len(x) for x, made in zip(X, model.predict(X), strict=True))


def test_the_errors_add_up():
    model = trained(method="hc")
    errors = model.search_errors(X, Y)
    assert errors["generation_loss"] + errors["selection_loss"] == pytest.approx(-model.score(X, Y))
    assert 0 < errors["generation_loss"] < errors["recurrent_error"]
    assert model.info()["weights"].keys() == {"classifier", "heuristic", "cost"}


def test_the_default_loss_counts_missing_and_spare_decisions():
    assert Segmenting().loss("", (1, 2, 3), (1, 3)) == Segmenting().loss("", (1, 3), (1, 2, 3)) == 2


def test_the_loss_steers_the_cost_whatever_its_unit():
    def fitted(unit):
        problem = changed(loss=lambda self, x, made, gold: unit * abs(len(made) - len(gold)))
        return StructuredPredictor(problem, epochs=3).fit(*examples(200)).predict(X)

    assert fitted(1) == fitted(1 / 1024)
    assert np.mean([len(made) == 4 for made in fitted(1)]) > 0.95


def test_an_empty_output_and_no_inputs():
    assert trained().predict([""]) == [()] and trained().predict([]) == []
    assert trained().nbest("", 3)[0][0] == () and trained().explain("").labels == []


def test_the_n_best_are_distinct_and_begin_with_the_answer():
    for x, answer in zip(X[:20], trained().predict(X[:20]), strict=True):
        outputs, costs = zip(*trained().nbest(x, 5), strict=True)
        assert outputs[0] == answer and len(set(outputs)) == 5 and list(costs) == sorted(costs)


def test_an_explanation_leads_from_the_classifier_to_the_answer():
    model, n_steps = trained(), 0
    firsts = model.with_search(search="none").predict(X[:30])
    for x, first, answer in zip(X[:30], firsts, model.predict(X[:30]), strict=True):
        found = model.explain(x)
        assert (tuple(found.first), tuple(found.labels)) == (first, answer)
        for step in found.steps:
            assert sum(each.support for each in step.reasons) == pytest.approx(step.gain, abs=1e-4)
            assert step.reasons[0].feature in str(found)
            n_steps += 1
        json.dumps(found.as_dict())
    assert n_steps > 5


def test_a_function_is_asked_once_about_a_prefix():
    calls = Counter()

    def counted(name):
        return lambda self, *x: calls.update([(name, *x)]) or getattr(Segmenting, name)(self, *x)

    problem = changed(**{x: counted(x) for x in ("choices", "features", "output_features", "loss")})
    once = dict(zip(X, Y, strict=True))
    model = StructuredPredictor(problem, epochs=2).fit(list(once), list(once.values()))
    assert set(calls.values()) == {1}
    calls.clear()
    model.with_search(search="beam").predict(list(once))
    assert set(calls.values()) == {1}


def test_no_time_leaves_the_classifiers_answer():
    def features(self, *arguments):
        time.sleep(1e-4)
        return Segmenting.features(self, *arguments)

    hurried = opened(changed(features=features), time_limit=1e-5).predict(X[:20])
    assert (
        hurried == trained().with_search(search="none").predict(X[:20]) != trained().predict(X[:20])
    )


@pytest.mark.parametrize("name", ["choices", "features", "output_features", "loss"])
@pytest.mark.parametrize("error", [KeyError, IndexError, StopIteration, ValueError])
def test_an_exception_comes_out_as_it_is_with_the_inputs_number(name, error):
    def fail(self, x, *rest):
        if x == X[7]:
            raise error("mine")
        return getattr(Segmenting, name)(self, x, *rest)

    problem = changed(**{name: fail})
    for call in (StructuredPredictor(problem, epochs=2).fit, opened(problem).score):
        with pytest.raises(error) as caught:
            call(X[:9], Y[:9])
        assert type(caught.value) is error and caught.value.args == ("mine",)
        assert f"in {name}() for input 7" in "".join(traceback.format_exception(caught.value))


@pytest.mark.parametrize(
    ("gold", "error", "message"),
    [
        (
            [1, 4],
            ValueError,
            r"input 1: gold decision 1 is 4, .*not legal: choices\(\) gives \[1, 2]",
        ),
        ([3, 1], ValueError, "input 1: gold decision 1 .* the output is complete before it"),
        ([1], ValueError, "input 1: the gold output stops early"),
        ([-1], ValueError, "input 1: gold decision 0 is -1, which is not legal"),
        ([1.0, 2], TypeError, "input 1: gold decision 0 must be an int"),
        ({1, 2}, TypeError, "input 1: expected a list of gold decisions, in order"),
    ],
)
def test_a_wrong_gold_output_is_refused(gold, error, message):
    for call in (StructuredPredictor(Segmenting()).fit, trained().score):
        with pytest.raises(error, match=message):
            call(["ab", "abc"], [[2], gold])


def test_development_data_is_named_as_such():
    with pytest.raises(ValueError, match="development input 0: gold decision 0 is 3"):
        StructuredPredictor(Segmenting()).fit(X, Y, ["ab"], [[3]])


@pytest.mark.parametrize(
    ("name", "answer", "error", "message"),
    [
        ("choices", None, TypeError, "must return a list of ints"),
        ("choices", [0.5], TypeError, "must return ints"),
        ("choices", [-1], ValueError, "must lie between"),
        ("features", "word", TypeError, "must return a list of strings"),
        ("features", [3], TypeError, "by a string"),
        ("features", {"a": float("nan")}, ValueError, "finite"),
        ("output_features", {"a": "b"}, TypeError, "must be a number"),
        ("loss", None, TypeError, "the loss must be a number"),
    ],
)
def test_a_wrong_answer_of_the_problem_is_refused(name, answer, error, message):
    with pytest.raises(error, match=f"input 0: .*{message}"):
        opened(changed(**{name: lambda *_: answer})).score(X, Y)


def test_an_output_that_never_ends_is_refused():
    endless = changed(choices=lambda *_: [0], features=lambda *_: [])
    with pytest.raises(ValueError, match="input 0: the output has not ended after"):
        opened(endless).predict(["ab"])


def test_a_move_that_never_ends_is_passed_over():
    class Trap(Problem):
        def choices(self, x, made):
            return [0, 1] if not made else [1] * made[0]

        def features(self, x, made, choice):
            return [f"{choice}"]

    model = StructuredPredictor(Trap(), epochs=1, gate=float("inf")).fit([0, 1], [[0], [0]])
    assert model.predict([0]) == [(0,)]


def test_real_features_may_have_any_unit():
    class Threshold(Problem):
        def choices(self, x, made):
            return [] if made else [0, 1]

        def features(self, x, made, choice):
            return {"size": 1e6 * x * choice, "noise": choice}

    values = np.random.default_rng(0).normal(size=200)
    model = StructuredPredictor(Threshold()).fit(values, (values[:, None] > 0.5).astype(int))
    assert model.predict([-1, 0, 1, 2]) == [(0,), (0,), (1,), (1,)]


def test_a_file_and_a_pickle_give_the_same_answers(tmp_path):
    model = trained(method="hc")
    model.save(tmp_path / "cut.bin", credit="Made up")
    loaded = outspace.load(tmp_path / "cut.bin", problem=Segmenting())
    assert loaded.info() == model.info() | {"credit": "Made up"}
    for other in (loaded, pickle.loads(pickle.dumps(model))):
        assert other.predict(X) == model.predict(X) and other.nbest(X[0], 4) == model.nbest(X[0], 4)


def test_training_gives_the_same_file_whatever_the_order_of_a_set():
    code = """if True:
        import hashlib, io, outspace, toy_problem as toy
        class Unordered(toy.Segmenting):
            def features(self, *arguments):
                return set(super().features(*arguments))
        model = outspace.StructuredPredictor(Unordered(), epochs=1).fit(*toy.examples(30))
        model.save(file := io.BytesIO())
        print(hashlib.sha256(file.getvalue()).hexdigest())
    """
    command = [sys.executable, "-c", f"import sys; sys.path[:0] = {sys.path!r}\n{code}"]
    assert len({subprocess.check_output(command, env={"PYTHONHASHSEED": n}) for n in "12"}) == 1


def test_a_file_needs_its_problem_and_no_other_takes_one(tmp_path):
    trained().save(path := tmp_path / "cut.bin")
    with pytest.raises(ModelError, match=r"outspace.load\(path, problem="):
        outspace.load(path)
    with pytest.raises(TypeError, match=r"write Segmenting\(\)"):
        outspace.load(path, problem=Segmenting)
    with pytest.raises(TypeError, match="no option 'problem'"):
        outspace.load("en-pos", problem=Segmenting())
    with pytest.raises(ModelError, match="StructuredPredictor"):
        outspace.Tagger(base=path).train([[("a", "b")]])


def test_the_command_describes_a_file(tmp_path):
    trained().save(path := tmp_path / "cut.bin")
    assert "problem" in run("info", path)
    assert json.loads(run("info", path, "--json"))["weights"] == trained().info()["weights"]


def test_a_forged_file_is_refused_or_works():
    outcomes, data = Counter(), saved(trained(method="hc"))
    for seed in range(150):
        rng, (document, arrays) = random.Random(seed), archive.unpack(io.BytesIO(data))
        arrays = dict(arrays)
        if seed % 2:
            edit_json(rng, document, {})
        else:
            name = rng.choice(sorted(arrays))
            arrays[name] = edited_array(rng, arrays[name])
        try:
            model = outspace.load(io.BytesIO(packed(document, arrays)), problem=Segmenting())
        except ModelError:
            outcomes["refused"] += 1
        else:
            outcomes[sum(model.predict(X[:1])[0]) == len(X[0])] += 1
    assert outcomes.keys() == {"refused", True}


def test_threads_may_share_a_model():
    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(trained().predict, [X] * 3)) == [trained().predict(X)] * 3


def test_scikit_learn_can_search_its_options():
    selection = pytest.importorskip("sklearn.model_selection")
    model, grid = StructuredPredictor(Segmenting(), epochs=2), {"search": ["none", "greedy"]}
    assert selection.GridSearchCV(model, grid, cv=2).fit(X, Y).best_params_ == {"search": "greedy"}
