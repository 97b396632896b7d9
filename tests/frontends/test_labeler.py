import numpy as np
import pytest
from scipy import sparse

import outspace
from outspace import SequenceLabeler

RNG = np.random.default_rng(0)
SYMBOLS = [RNG.integers(3, size=RNG.integers(2, 8)) for _ in range(40)]
Y = [["abc"[symbol] for symbol in symbols] for symbols in SYMBOLS]


def frame(symbols):
    pandas = pytest.importorskip("pandas")
    return pandas.DataFrame({"name": list(map(str, symbols)), "size": symbols * 0.5})


FORMS = {
    "dicts": lambda symbols: [{"symbol": str(symbol), "bias": True} for symbol in symbols],
    "strings": lambda symbols: [[f"symbol={symbol}"] for symbol in symbols],
    "dense": lambda symbols: np.eye(3)[symbols],
    "lists": lambda symbols: np.eye(3)[symbols].tolist(),
    "sparse": lambda symbols: sparse.csr_matrix(np.eye(3)[symbols]),
    "frames": frame,
}
X = list(map(FORMS["dicts"], SYMBOLS))


@pytest.fixture(scope="module")
def labeler():
    return SequenceLabeler().fit(X, Y)


@pytest.mark.parametrize("form", FORMS)
def test_learns_from_each_form_of_features_and_is_saved(form, tmp_path):
    inputs = list(map(FORMS[form], SYMBOLS))
    labeler = SequenceLabeler().fit(iter(inputs[:30]), iter(Y[:30]))
    labeler.save(tmp_path / "model")
    assert outspace.load(tmp_path / "model").predict(iter(inputs[30:])) == Y[30:]
    assert labeler.size_ == (tmp_path / "model").stat().st_size


@pytest.mark.parametrize(("scale", "shift"), [(1, 0), (1e-9, 0), (1e9, 0), (1, 1e6)])
def test_real_features_need_no_scaling(scale, shift):
    rng = np.random.default_rng(1)
    inputs = [np.c_[s + rng.normal(0, 0.1, len(s)), rng.normal(0, 50, len(s))] for s in SYMBOLS]
    inputs = [x * [scale, 1] + [shift, 0] for x in inputs]
    assert SequenceLabeler().fit(inputs[:30], Y[:30]).score(inputs[30:], Y[30:]) > 0.85


def test_the_order_of_a_frames_columns_does_not_matter():
    pandas = pytest.importorskip("pandas")
    frames = [pandas.DataFrame(np.eye(3)[symbols]) for symbols in SYMBOLS]
    labeler = SequenceLabeler().fit(frames, map(pandas.Series, Y))
    assert labeler.predict(each[[2, 0, 1]] for each in frames) == Y
    with pytest.raises(ValueError, match="sequence 0: two columns are named '1'"):
        labeler.predict([frames[0][[0, 1, 1]]])


def test_labels_carry_what_the_features_lack():
    y = [[(first + at) % 2 for at in range(6)] for first in (0, 1)] * 10
    inputs = [[{"first": str(labels[0])}, *[{}] * 5] for labels in y]
    assert SequenceLabeler().fit(inputs, y).predict(inputs[:2]) == y[:2]


def test_numpy_labels_come_back_as_plain_lists():
    predicted = SequenceLabeler().fit(X, SYMBOLS).predict(X)
    assert predicted == [symbols.tolist() for symbols in SYMBOLS]
    assert type(predicted[0][0]) is int


def test_a_function_may_make_the_features():
    labeler = SequenceLabeler(features=lambda items, i: {"symbol": str(items[i])})
    assert labeler.fit(SYMBOLS, Y).predict(SYMBOLS) == Y


def test_empty_sequences_and_unknown_labels():
    labeler = SequenceLabeler().fit([[], X[0], *X], [[], [None] * len(Y[0]), *Y])
    assert labeler.predict([[], X[0]]) == [[], Y[0]]
    assert labeler.predict([]) == []
    assert labeler.score(X[:1], [[None, *Y[0][1:]]]) == 1


def test_marginals_nbest_and_constraints_agree_with_predict(labeler):
    marginals = labeler.predict_marginals_single(X[0])
    assert [max(each, key=each.get) for each in marginals] == labeler.predict_single(X[0]) == Y[0]
    assert [sum(each.values()) for each in marginals] == pytest.approx([1] * len(Y[0]))
    outputs, costs = zip(*labeler.nbest(X[0], 4), strict=True)
    assert (outputs[0], len(set(map(tuple, outputs)))) == (Y[0], 4)
    assert list(costs) == sorted(costs)
    wrong = "a" if Y[1][0] != "a" else "b"
    free, forced = labeler.predict(X[:2], allowed=iter([None, {0: wrong}]))
    assert (free, forced[0]) == (Y[0], wrong)


def test_search_errors_add_up_to_the_error(labeler):
    y = [["a"] * len(labels) for labels in Y]
    errors = labeler.search_errors(X, y)
    total = errors["generation_loss"] + errors["selection_loss"]
    assert total == pytest.approx(1 - labeler.score(X, y))


@pytest.mark.parametrize(
    ("x", "labels", "message"),
    [
        ([{"size": float("nan")}], ["a"], "sequence 1: .*'size' is NaN or infinite"),
        ([{"size": float("inf")}], ["a"], "sequence 1: .*NaN or infinite"),
        ([{"size": None}], ["a"], "sequence 1: feature 'size' is NoneType"),
        ([{}], ["a", "b"], "sequence 1 has 1 positions, but 2 labels"),
        (np.ones((1, 3)), ["a"], "sequence 1: expected named features, not 3 numeric"),
        (["word"], ["a"], "sequence 1: site 0 is str"),
        ([{}], "a", "sequence 1: expected a list of labels"),
        ([{}, {}], {"a", "b"}, "sequence 1: expected a list of labels"),
    ],
)
def test_bad_data_names_its_sequence_and_the_old_model_stays(labeler, x, labels, message):
    with pytest.raises((TypeError, ValueError), match=f"^{message}"):
        labeler.fit([X[0], x], [Y[0], labels])
    with pytest.raises((TypeError, ValueError), match=f"^development data: {message}"):
        labeler.fit(X, Y, [X[0], x], [Y[0], labels])
    assert labeler.predict(X) == Y


def test_a_bad_sequence_is_named_beyond_the_first_batch(labeler):
    with pytest.raises(ValueError, match="sequence 2000: "):
        labeler.predict([*X * 50, [{"size": float("nan")}]])


@pytest.mark.parametrize("form", FORMS)
def test_one_sequence_does_not_pass_for_a_list_of_them(form):
    inputs = list(map(FORMS[form], SYMBOLS))
    labeler = SequenceLabeler(epochs=1).fit(inputs, Y)
    with pytest.raises((TypeError, ValueError), match=r"expected a|pass a list of sequences"):
        labeler.predict(inputs[0])


def test_misuse_is_explained():
    with pytest.raises(ValueError, match="40 inputs, but labels for 39"):
        SequenceLabeler().fit(X, Y[1:])
    with pytest.raises(ValueError, match="both X_dev and y_dev"):
        SequenceLabeler().fit(X, Y, X_dev=X)
    with pytest.raises(ValueError, match="presets and templates are for Tagger"):
        SequenceLabeler(features="pos").fit(X, Y)
    with pytest.raises(outspace.ModelError, match="not trained"):
        SequenceLabeler().predict(X)
