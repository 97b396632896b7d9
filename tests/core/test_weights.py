"""The index of keys, rows of weights and their average, and the SIMD kernels."""

from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from builders import Core, World, all_weights, key_index, matrix_of, packed_of, weights_of
from hypothesis import given
from hypothesis import strategies as st

from outspace._core.scoring import Weights, kernel_names

KEYS = st.lists(st.integers(0, 2**32 - 1) | st.integers(0, 20), max_size=200)


@given(KEYS, KEYS)
def test_keys_are_numbered_in_the_order_they_came(added, asked):
    numbers = {key: number for number, key in enumerate(dict.fromkeys(added))}
    index = key_index()
    assert index.ids(np.array(added, np.uint32), grow=True).tolist() == [numbers[k] for k in added]
    assert index.ids(np.array(asked, np.uint32)).tolist() == [numbers.get(k, -1) for k in asked]
    assert index.keys().tolist() == list(numbers)


def test_the_index_keeps_its_keys_as_it_grows():
    keys = np.arange(50_000, dtype=np.uint32) << 16
    index = key_index()
    assert (index.ids(keys, grow=True) == np.arange(len(keys))).all()
    assert (index.ids(keys) == np.arange(len(keys))).all()
    assert (index.ids(keys + 1) == -1).all()


def test_a_repeated_key_is_refused():
    with pytest.raises(ValueError, match="twice"):
        key_index([1, 2, 1])


@pytest.mark.parametrize("n_labels", [1, 3, 17, 100])
def test_weights_come_back_as_they_went_in(n_labels):
    rng = np.random.default_rng(0)
    matrix = rng.integers(-9, 10, (60, n_labels)) * (
        rng.random((60, n_labels)) < rng.random((60, 1)) ** 3
    )
    weights = weights_of(matrix)
    assert (matrix_of(weights) == matrix).all()
    assert all(weights.weight(*at) == value for at, value in np.ndenumerate(matrix))
    assert weights.weight(2**32 - 1, 0) == weights.weight(60, 0) == 0
    assert sorted(weights.arrays(4)[2]) == sorted(matrix[abs(matrix) > 4])


@pytest.mark.parametrize(
    ("counts", "labels", "n_values"),
    [([2], [0], 1), ([1], [0, 1], 2), ([1], [0], 2), ([1], [3], 1), ([4], [0, 1, 2, 2], 4)],
)
def test_arrays_that_contradict_each_other_are_refused(counts, labels, n_values):
    with pytest.raises(ValueError, match="weight"):
        Weights.from_arrays(3, np.uint16(counts), np.uint16(labels), np.ones(n_values, np.float32))


@pytest.mark.parametrize("n_labels", [3, 40])  # With 40, rows move twice before they turn dense.
@pytest.mark.parametrize("shrinkage", [0, 0.1])
@pytest.mark.parametrize("start", ["blank", "linear"])
def test_the_average_is_the_mean_of_the_weights_after_each_example(n_labels, shrinkage, start):
    world = World(0, n_labels=n_labels)
    initial = getattr(world, start)(0)
    core = Core(world, *(world.problem(3) for _ in range(25)))
    space = core.space("lds", initial)
    linear, learner = space.classifier.linear, core.classifier_learner(space, margin=50)
    history = []
    for index in core.indices:
        if shrinkage and index % 5 == 0:
            linear.shrink(shrinkage)
        learner.epoch(core.indices[index : index + 1])
        history.append(all_weights(linear))
    assert abs(history[0] - history[-1]).max() > 0
    assert all_weights(linear.averaged()) == pytest.approx(np.mean(history, axis=0), abs=1e-3)
    assert (all_weights(linear) == history[-1]).all()


def test_steps_shrink_as_a_feature_is_updated_more_often():
    world = World(0, n_labels=2)
    initial = world.blank(0)
    core = Core(world, replace(world.problem(size=(1, 1)), features=[[(world.keys[0], 1)]]))
    space = core.space("lds", initial)
    weights = space.classifier.linear.site_weights
    weights.decay = 0.5
    for _ in range(10):
        core.classifier_learner(space, margin=1000).epoch(core.indices)
    steps = 1 / np.sqrt(1 + 0.5 * np.arange(1, 21))  # Each update rewards one label of the two.
    assert abs(matrix_of(weights)[0]).sum() == pytest.approx(steps.sum())


@pytest.mark.parametrize("n_labels", [1, 3, 48, 300])  # Each form of row: short, listed and whole.
def test_packed_weights_are_those_given(n_labels):
    rng = np.random.default_rng(n_labels)
    shares = rng.choice([0, 0.01, 0.03, 0.5, 1], size=(200, 1))
    matrix = rng.integers(-32767, 32768, (200, n_labels)) * (rng.random((200, n_labels)) < shares)
    keys = np.arange(200, dtype=np.uint32) * 2**24
    weights = packed_of(matrix / 4, keys, 0.25)
    found = [[weights.weight(key, label) for label in range(n_labels)] for key in keys]
    assert found == (matrix / 4).tolist()
    assert not any(weights.weight(key + 1, 0) for key in keys)
    counts, labels, steps = weights.arrays(keys)
    assert steps.tolist() == matrix[np.repeat(range(200), counts), labels].tolist()
    assert len(steps) == weights.n_weights == np.count_nonzero(matrix)


def test_the_average_covers_the_contexts_too():
    world = World(0)
    initial = world.blank(2)
    core = Core(world, *(world.problem() for _ in range(20)))
    space = core.space("lds", initial)
    linear, learner, history = space.classifier.linear, core.classifier_learner(space, 5), []
    for index in core.indices:
        learner.epoch(core.indices[index : index + 1])
        history.append(matrix_of(linear.context_weights))
    assert history[-1].any()
    mean = matrix_of(linear.averaged().context_weights)
    assert mean == pytest.approx(np.mean(history, axis=0), abs=1e-3)


def test_the_portable_kernels_are_always_there():
    assert kernel_names()[0] == "portable"


@pytest.mark.parametrize("n_labels", [1, 3, 8, 9, 17, 50])
@pytest.mark.parametrize("values", [[1], [1, 1, 0.3, -1.7]], ids=["binary", "real"])
def test_every_kernel_gives_the_same_sums_and_labels_bit_for_bit(n_labels, values, each_kernel):
    world = World(0, n_labels=n_labels, n_features=90)
    problem = world.problem(size=(1, 10), per_site=80, values=values)
    linear = world.linear(1, edges=False, draw=partial(world.rng.gauss, 0, 1))

    def results():
        core = Core(world, problem)
        space, cost = core.space("lds", linear, top_k=6), core.cost(linear)
        moves = list(core.frontier(space, cost).successors().items())
        return cost.score(problem.gold), space.output(), moves

    first, *others = each_kernel(results)
    assert first[0] == pytest.approx(-linear.score(problem, problem.gold), abs=1e-3)
    assert all(other == first for other in others)


@pytest.mark.parametrize("n_labels", [2, 8, 9, 17, 50])
@pytest.mark.parametrize("gate", [0, 1])
def test_every_kernel_breaks_ties_towards_the_first_label(n_labels, gate, each_kernel):
    world = World(0, n_labels=n_labels, n_features=40)
    problem, linear = world.problem(size=(1, 40), per_site=1), world.linear(0)
    rows = [linear.label_scores(problem, site, ()) for site in problem.sites]
    ranked = [
        [
            (site, k)
            for k in sorted(range(n_labels), key=lambda k: -row[k])
            if row[k] >= max(row) - gate
        ]
        for site, row in enumerate(rows)
    ]

    def results():
        core = Core(world, problem)
        space = core.space("flipbit", linear, gate=gate)
        moves = list(core.frontier(space).successors())
        return list(enumerate(space.output())), moves

    expected = [each[0] for each in ranked], [move for each in ranked for move in each[1:]]
    assert all(found == expected for found in each_kernel(results))
