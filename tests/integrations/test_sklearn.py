import numpy as np
import pytest

import outspace

pytest.importorskip("sklearn")

from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.metrics import make_scorer
from sklearn.model_selection import GridSearchCV, RandomizedSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils.validation import check_is_fitted

RNG = np.random.default_rng(0)
TAGS = {"Ada": "B-PER", "Paris": "B-LOC", "visits": "O", "and": "O"}
SENTENCES = [RNG.choice(list(TAGS), RNG.integers(2, 7)).tolist() for _ in range(30)]
LABELS = [[TAGS[word] for word in words] for words in SENTENCES]
MASKS = [RNG.integers(2, size=(3, 3 + index % 2)) for index in range(12)]


def describe(sentences):
    return [
        [
            {
                "bias": 1.0,
                "word": word,
                "title": word.istitle(),
                "before": {"words": words[:i][-1:]},
            }
            for i, word in enumerate(words)
        ]
        for words in sentences
    ]


def add_depth(masks):
    return [mask[:, :, None] for mask in masks]


@pytest.fixture(params=["sequences", "grids"])
def case(request):
    """An estimator, raw inputs, what turns them into features, and labels."""
    if request.param == "sequences":
        return outspace.SequenceLabeler(epochs=3), SENTENCES, describe, LABELS
    return outspace.GridLabeler(epochs=3), MASKS, add_depth, MASKS


def test_a_clone_has_the_options_but_not_the_weights(case):
    estimator, raw, features, y = case
    check_is_fitted(estimator.fit(features(raw), y))
    copy = clone(estimator)
    assert copy.get_params() == estimator.get_params()
    assert not hasattr(copy, "classes_")
    assert not hasattr(copy, "size_")
    with pytest.raises(NotFittedError):
        check_is_fitted(copy)


def test_options_that_outspace_normalises_still_clone():
    assert clone(outspace.GridLabeler(grid=[2, 2], void=np.uint8(9))).get_params()["grid"] == [2, 2]


def test_ends_a_pipeline(case):
    estimator, raw, features, y = case
    pipeline = make_pipeline(FunctionTransformer(features), estimator).fit(raw, y)
    assert pipeline.score(raw, y) > 0.9
    assert list(map(np.shape, pipeline.predict(raw))) == list(map(np.shape, y))
    assert pipeline.classes_ == estimator.labels
    assert type(estimator).__name__ in repr(pipeline)
    assert type(estimator).__name__ in pipeline._repr_html_()  # What a notebook shows.


def test_cross_val_score(case):
    estimator, raw, features, y = case
    scores = cross_val_score(estimator, features(raw), y, cv=3, error_score="raise")
    assert len(scores) == 3
    assert scores.min() > 0.9


def test_grid_search_on_two_processes_agrees_with_one(case):
    estimator, raw, features, y = case
    options = {"order": [0, 2], "search": ["none", "beam"]}
    one, two = (
        GridSearchCV(estimator, options, cv=2, n_jobs=n, error_score="raise").fit(features(raw), y)
        for n in (1, 2)
    )
    assert (
        two.cv_results_["mean_test_score"].tolist() == one.cv_results_["mean_test_score"].tolist()
    )
    assert two.best_estimator_.get_params().items() >= two.best_params_.items()
    assert two.score(features(raw), y) > 0.9
    assert type(estimator).__name__ in two._repr_html_()


def test_sequences_of_one_length_may_come_as_arrays():
    y = np.random.default_rng(1).integers(2, size=(60, 4))
    scores = cross_val_score(
        outspace.SequenceLabeler(), y[:, :, None], y, cv=2, error_score="raise"
    )
    assert scores.min() > 0.9


def test_a_crfsuite_script_runs_once_its_estimator_is_changed():
    crfsuite = pytest.importorskip("sklearn_crfsuite")
    from sklearn_crfsuite import metrics, scorers

    def script(crf, options):
        X, y = describe(SENTENCES), LABELS
        crf.fit(X[:20], y[:20], X_dev=X[20:25], y_dev=y[20:25])
        labels = sorted(set(crf.classes_) - {"O"})
        scorer = make_scorer(metrics.flat_f1_score, average="weighted", labels=labels)
        search = RandomizedSearchCV(crf, options, cv=2, n_iter=2, scoring=scorer).fit(X, y)
        assert search.best_estimator_.size_ > 0
        (marginals,) = crf.predict_marginals(X[-1:])
        assert list(marginals) == crf.predict_marginals_single(X[-1])
        return (
            metrics.flat_classification_report(y[25:], crf.predict(X[25:]), labels=labels),
            [max(each, key=each.get) for each in marginals],
            crf.predict_single(X[-1]),
            (crf.score(X, y), scorers.flat_accuracy(crf, X, y), search.best_score_),
        )

    theirs = script(crfsuite.CRF(algorithm="lbfgs", c2=0.1), {"c2": [0.01, 0.1]})
    assert script(outspace.SequenceLabeler(), {"order": [1, 2]}) == theirs


@pytest.mark.parametrize("kind", ["tagger", "chunker"])
@pytest.mark.parametrize("apart", [False, True])
def test_taggers_and_chunkers_work_in_a_grid_search(kind, apart):
    from noisy_tasks import Toy, examples
    from sklearn.model_selection import GridSearchCV

    toy, (X, y) = Toy.new(kind, epochs=2), examples(kind, 90)
    data = (X, y) if apart else toy.data(X, y)
    search = GridSearchCV(toy.model, {"features": [["shape[0]"], "ner"]}, cv=2).fit(*data)
    assert search.best_params_ == {"features": "ner"} and search.best_score_ > 0.6
    best = search.best_estimator_
    assert search.score(*data) == (best.accuracy if kind == "tagger" else best.f1)(*toy.data(X, y))
    assert search.predict(X[:1]) == [[label for _, label in best.tag(X[0])]]


def test_cross_val_predict_takes_sequences_of_any_length():
    from noisy_tasks import examples
    from sklearn.model_selection import cross_val_predict

    X, y = examples("sequence", 60)
    predicted = cross_val_predict(outspace.SequenceLabeler(epochs=2), X, y, cv=2)
    assert list(predicted[:30]) == outspace.SequenceLabeler(epochs=2).fit(X[30:], y[30:]).predict(
        X[:30]
    )


def test_item_sequences_and_bytes_are_the_features_they_spell():
    pycrfsuite = pytest.importorskip("pycrfsuite")
    X, y = [[{"w": "é", "n": 1.0}, {"w": "b", "l": ["x"]}]] * 4, [["A", "B"]] * 4
    model = outspace.SequenceLabeler().fit(X, y)
    as_bytes = [{b"w": "é".encode(), b"n": 1.0}, [b"w:b", b"l:x"]]
    for same in (pycrfsuite.ItemSequence(X[0]), as_bytes):
        assert model.predict_marginals_single(same) == model.predict_marginals_single(X[0])


def test_weights_are_listed_as_crfsuite_lists_them(tmp_path):
    import pickle

    X = [[{"w": "a"}, {"w": "x"}], [{"w": "b"}, {"w": "x"}]] * 20
    model = outspace.SequenceLabeler().fit(X, [["A", "C"], ["B", "D"]] * 20)
    assert model.state_features_["w:a", "A"] > 0 >= model.state_features_.get(("w:a", "B"), 0)
    assert model.transition_features_["A", "C"] > 0 > model.transition_features_["A", "D"]
    assert pickle.loads(pickle.dumps(model)).state_features_ == model.state_features_
    model.save(tmp_path / "m.bin")
    with pytest.raises(AttributeError, match="names of features"):
        _ = outspace.load(tmp_path / "m.bin").state_features_


def test_options_are_attributes():
    model = outspace.Tagger(order=3)
    assert model.order == 3 and not hasattr(model, "grid")
    model.order, model.grid = 1, "mine"
    assert (model.get_params()["order"], model.grid) == (1, "mine")
    with pytest.raises(ValueError, match="order must lie"):
        model.order = -1
