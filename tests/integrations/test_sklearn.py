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
