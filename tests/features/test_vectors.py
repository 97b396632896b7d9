import json
import os
import subprocess
import sys

import numpy as np
import pytest
import scipy.sparse
from sklearn.linear_model import LogisticRegression

from outspace.features.vectors import VectorEncoder


def features(encoder, sequence):
    """Each site as {name: value}."""
    sites = encoder.encode([sequence])
    names, _ = encoder.names(sequence)
    values = np.ones(len(names)) if sites.values is None else sites.values
    pairs = list(zip(names, values.tolist(), strict=True))
    return [dict(pairs[a:b]) for a, b in zip(sites.starts, sites.starts[1:], strict=False)]


def assert_same(left, right):
    for ours, theirs in zip(left, right, strict=True):
        np.testing.assert_array_equal(ours, theirs)


def held_out_accuracy(train, test, y_train, y_test):
    encoder = VectorEncoder.fit([train])
    sites = encoder.encode([train, test])
    _, columns = np.unique(sites.keys, return_inverse=True)
    matrix = scipy.sparse.csr_array((sites.values, columns, sites.starts))
    model = LogisticRegression().fit(matrix[: len(y_train)], y_train)
    return model.score(matrix[len(y_train) :], y_test)


def test_dicts_are_named_as_in_sklearn_crfsuite():
    site = {"w": "a", "on": True, "off": False, "zero": 0, "in": {"p": "x", "s": {"m", "n"}}}
    encoder = VectorEncoder.fit([[site]])
    expected = ["<bias>", "w:a", "on", "in:p:x", "in:s:m", "in:s:n"]
    assert encoder.names([site]) == (expected, [])
    assert_same(encoder.encode([[site]]), encoder.encode([[expected[1:]]]))
    assert encoder.encode([[site]]).values is None


def test_binary_columns_pass_through():
    pixels = np.array([[0, 1, 1], [0, 0, 0]], dtype=np.uint8)
    assert features(VectorEncoder.fit([pixels]), pixels) == [
        {"<bias>": 1, "x[1]": 1, "x[2]": 1},
        {"<bias>": 1},
    ]


def test_dense_nested_and_sparse_matrices_agree():
    rng = np.random.default_rng(0)
    matrix = rng.normal(size=(200, 4)) * (rng.random((200, 4)) < [1, 0.8, 0.3, 0.02])
    expected = VectorEncoder.fit([matrix]).encode([matrix])
    for form in (matrix.tolist(), scipy.sparse.coo_matrix(matrix), scipy.sparse.csc_array(matrix)):
        assert_same(VectorEncoder.fit([form]).encode([form]), expected)


def test_empty_sequences_and_sites():
    inputs = [[], [["a"], []], np.zeros((0, 7)), np.array([])]
    sites = VectorEncoder.fit(inputs).encode(inputs)
    assert sites.shapes.tolist() == [[1, 0], [1, 2], [1, 0], [1, 0]]
    assert sites.starts.tolist() == [0, 2, 3]
    assert sites.edges.shape == (2, 1, 0)
    assert VectorEncoder.fit([]).encode([]).starts.tolist() == [0]


@pytest.mark.parametrize(
    "distort",
    [
        lambda x: x * 1e-9,
        lambda x: x + 1e9,
        lambda x: x * 1e-300,
        lambda x: x * 4e307,
        lambda x: np.exp(8 * x),
        lambda x: np.maximum(x - 0.5, 0) * 1e6,
    ],
)
def test_real_features_need_no_scaling(distort):
    x = np.random.default_rng(0).normal(size=(1500, 3)).clip(-4, 4)
    y, x = x[:, 0] > 0.5, distort(x)
    assert held_out_accuracy(x[:1000], x[1000:], y[:1000], y[1000:]) > 0.95


def test_bins_let_a_linear_model_bend():
    x = np.random.default_rng(0).uniform(-1, 1, size=(1500, 1))
    y = np.abs(x[:, 0]) < 0.4
    assert held_out_accuracy(x[:1000], x[1000:], y[:1000], y[1000:]) > 0.9


def test_zero_is_a_value_of_a_dense_feature_and_outliers_are_clipped():
    encoder = VectorEncoder.fit([[{"t": 1000.0 + i} for i in range(100)]])
    absent, zero, huge = features(encoder, [{}, {"t": 0}, {"t": 1e308, "new": 1e308}])
    assert absent == zero == {"<bias>": 1, "t": -3, "t in [-inf, 1025)": 0.5}
    assert huge == {"<bias>": 1, "new": 1, "t": 3, "t in [1075, inf)": 0.5}


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        (np.array([[1, np.nan]]), "NaN"),
        (scipy.sparse.csr_array([[1, np.inf]]), "infinite"),
        ([{"a": float("-inf")}], "'a' is NaN or infinite"),
        ([{"a": 10**400}], "infinite"),
        ([{"a": None}], "'a' is NoneType"),
        (np.ones((2, 3)), "expected 2 numeric columns, not 3"),
        ([[1, 2], [3]], "differ in length"),
        (np.ones(2), "matrix"),
        (np.ones((2, 2), complex), "real numbers"),
        ([["a"]], "not named features"),
        ("text", "not str"),
        (["a", "word"], "site 0 is str"),
        ({"a": 1}, "not dict"),
    ],
)
def test_bad_sequences_are_named(bad, message):
    good = np.ones((1, 2))
    for call in (VectorEncoder.fit, VectorEncoder.fit([good]).encode):
        with pytest.raises((ValueError, TypeError), match=f"sequence 1: .*{message}"):
            call([good, bad])


@pytest.fixture
def trained():
    sequence = [{"a": i, "b": i * (i % 3 == 0), "w": "\ud800\0"} for i in range(200)]
    return VectorEncoder.fit([sequence]), sequence


def test_state_round_trips(trained):
    encoder, sequence = trained
    meta, arrays = encoder.state()
    rebuilt = VectorEncoder.from_state(json.loads(json.dumps(meta)), arrays)
    assert_same(rebuilt.encode([sequence]), encoder.encode([sequence]))
    assert rebuilt.names(sequence) == encoder.names(sequence)


def test_damaged_state_is_refused(trained):
    meta, arrays = trained[0].state()
    damaged = [({**meta, key: bad}, arrays) for key in meta for bad in ("x", -1, [1], True)]
    damaged += [({}, arrays), ([], arrays), (meta, {})]
    for name, array in arrays.items():
        damaged += [(meta, {**arrays, name: bad}) for bad in (array[1:], array.astype("f4"))]
    for name, bad in [("scales", 0), ("scales", np.inf), ("centres", np.nan), ("reals", 7)]:
        damaged.append((meta, {**arrays, name: np.full_like(arrays[name], bad)}))
    for state in damaged:
        with pytest.raises(ValueError, match=r"encoder|array"):
            VectorEncoder.from_state(*state)


def test_keys_ignore_the_hash_seed_and_scipy_stays_unloaded():
    script = (
        "import sys; from outspace.features.vectors import VectorEncoder;"
        "x = [[{'s': set('abcdef')}]]; print(VectorEncoder.fit(x).encode(x).keys);"
        "assert 'scipy' not in sys.modules"
    )
    first, second = (
        subprocess.check_output([sys.executable, "-c", script], env={**os.environ, **seed})
        for seed in ({"PYTHONHASHSEED": "1"}, {"PYTHONHASHSEED": "2"})
    )
    assert first == second


def test_an_array_inside_a_dict_is_dense_features():
    import outspace

    points = np.random.default_rng(0).normal(size=(400, 3))
    X, y = [[{"w": "x", "v": point}] for point in points], [[int(p[1] > 0)] for p in points]
    model = outspace.SequenceLabeler(epochs=3).fit(X[:300], y[:300])
    assert model.score(X[300:], y[300:]) > 0.9 and "v[1]" in str(model.explain(X[0]))
    with pytest.raises(ValueError, match="feature 'v' is NaN"):
        model.predict([[{"v": np.array([0, np.nan, 0])}]])
