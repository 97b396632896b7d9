"""The sparse lattice and the cascade's levels, against listing every output."""

from dataclasses import replace
from functools import partial
from statistics import fmean

import numpy as np
import pytest
import reference
from builders import CHAINS, IOB2, Core, World, all_weights, outputs_of, worlds

every_chain = pytest.mark.parametrize("setting", CHAINS)


def scores_of(problem, linear, outputs=None):
    return {y: linear.score(problem, y) for y in outputs or problem.outputs()}


def small_problem(world):
    return world.problem(5 if world.n_labels <= 3 else 4)


def orders(world, count):
    return sorted(world.rng.choices(range(bool(world.tags), 4), k=count))


def assert_exact(level, scores, order):
    found = level.max_marginals()
    marginals = {assignment: value for assignment, (value, _) in found.items()}
    assert marginals == reference.max_marginals(scores, order)
    for assignment, (value, witness) in found.items():
        assert scores[tuple(witness)] == value
        assert assignment in reference.assignments(witness, order)


def kept_by(core, level, outputs):
    """Those of `outputs` that a further level can still give."""
    order = level.order
    found = core.level(core.world.blank(0), order, previous=level).max_marginals()
    return [y for y in outputs if found.keys() >= set(reference.assignments(y, order))]


@every_chain
def test_max_marginals_and_witnesses_are_exact(setting):
    for world in worlds(setting, 10):
        problem, (order,) = small_problem(world), orders(world, 1)
        linear = world.linear(order)
        core, scores = Core(world, problem), scores_of(problem, linear)
        assert_exact(core.level(linear, order), scores, order)
        best, mean = max(scores.values()), fmean(reference.max_marginals(scores, order).values())
        assert core.level(linear, order).measure() == pytest.approx(
            (scores[problem.gold], mean, best)
        )
        assert scores[tuple(core.decoder(cascade=core.level(linear, order)).output(0))] == best


def test_an_order_of_six_is_exact():
    world = World(0, n_labels=2)
    problem, linear = world.problem(size=(1, 8)), world.linear(6)
    assert_exact(Core(world, problem).level(linear, 6), scores_of(problem, linear), 6)


@every_chain
def test_each_level_scores_exactly_what_the_one_before_kept(setting):
    for world in worlds(setting, 10):
        problem = small_problem(world)
        levels = [(order, world.linear(order)) for order in orders(world, 3)]
        core, outputs, level = Core(world, problem), problem.outputs(), None
        for order, linear in levels:
            alpha = world.rng.choice([-0.5, 0, 0, 0.25, 0.5])
            level, scores = (
                core.level(linear, order, alpha, level),
                scores_of(problem, linear, outputs),
            )
            assert_exact(level, scores, order)
            outputs = reference.survivors(scores, order, alpha)
        assert scores[tuple(core.decoder(cascade=level).output(0))] == max(scores.values())


@every_chain
@pytest.mark.parametrize("alpha", [0, 0.5, 1])
def test_the_best_output_and_any_above_the_threshold_survive(setting, alpha):
    for world in worlds(setting, 6):
        problem, (order,) = small_problem(world), orders(world, 1)
        linear = world.linear(order, draw=partial(world.rng.gauss, 0, 1))  # sums now round
        core, scores = Core(world, problem), scores_of(problem, linear)
        kept = kept_by(core, core.level(linear, order, alpha), scores)
        cut = reference.threshold(scores, order, alpha)
        assert max(scores[y] for y in kept) == pytest.approx(max(scores.values()), abs=1e-4)
        assert set(kept) >= {y for y in scores if scores[y] > cut + 1e-4}


@pytest.mark.parametrize("setting", ["chain", "masked chain", "IOB2"])
@pytest.mark.parametrize("alpha", [0, 0.6])
def test_a_filters_step_is_the_gradient_of_its_loss(setting, alpha):
    for world in worlds(setting, 2):
        problem, order = world.problem(size=(1, 3)), world.rng.randint(1, 2)
        linear = world.linear(order, draw=int)
        for row in linear.weights.values():  # No ties, so the loss is smooth here.
            row[:] = [world.rng.gauss(0, 1) for _ in row]
        core = Core(world, problem)
        level = core.level(linear, order, alpha)
        before = all_weights(level.potentials.linear)
        assert core.filter_learner(level, margin=1000).epoch(core.indices) == 1
        step = all_weights(level.potentials.linear) - before

        # Along random directions, because there are too many weights to try one by one.
        directions = np.random.default_rng(0).normal(size=(6, *before.shape))
        loss = partial(filter_loss, problem, linear, order, alpha)
        slopes = np.array([loss(before + 1e-6 * d) - loss(before - 1e-6 * d) for d in directions])
        moved = (directions * step).sum(axis=(1, 2))
        assert moved / np.linalg.norm(moved) == pytest.approx(
            -slopes / np.linalg.norm(slopes), abs=1e-3
        )


def filter_loss(problem, linear, order, alpha, matrix):
    weights = dict(zip(linear.weights, matrix.tolist(), strict=True))
    scores = scores_of(problem, replace(linear, weights=weights))
    return reference.threshold(scores, order, alpha) - scores[problem.gold]


def test_sampled_witnesses_give_the_same_step_on_average():
    world = World(0)
    problem, linear = world.problem(size=(1, 5)), world.linear(1)

    def step(n_witnesses):
        core = Core(world, problem)
        level = core.level(linear, 1, 0.25)
        before = all_weights(level.potentials.linear)
        core.filter_learner(level, 1000, n_witnesses).epoch(core.indices)
        return all_weights(level.potentials.linear) - before

    exact = step(0)
    assert np.linalg.norm(step(4000) - exact) < 0.05 * np.linalg.norm(exact)


def test_a_filter_rests_once_gold_clears_the_threshold_by_the_margin():
    world = World(0)
    problem, linear = world.problem(size=(1, 4)), world.linear(1)
    scores = scores_of(problem, linear)
    core = Core(world, replace(problem, gold=max(scores, key=scores.get)))
    lead = max(scores.values()) - reference.threshold(scores, 1, 0.5)
    assert core.filter_learner(core.level(linear, 1, 0.5), lead - 0.1).epoch(core.indices) == 0
    assert core.filter_learner(core.level(linear, 1, 0.5), lead + 0.1).epoch(core.indices) == 1


def test_training_sees_gold_even_where_an_earlier_level_would_prune_it():
    world = World(0, tags=IOB2)
    problem, first, second = world.problem(size=(1, 4)), world.linear(1), world.linear(2)
    kept = reference.survivors(scores_of(problem, first), 1, 1)
    scores = scores_of(problem, second)
    gold = max(scores, key=scores.get)
    assert gold not in kept
    core = Core(world, replace(problem, gold=gold))
    level = core.level(second, 2, previous=core.level(first, 1, 1))
    assert level.measure()[::2] == (scores[gold], scores[gold])
    assert tuple(core.decoder(cascade=level).output(0)) in kept


@every_chain
def test_a_cascades_survivors_become_the_mask_of_a_search(setting):
    for world in worlds(setting, 6):
        problem = small_problem(world)
        sieve, classifier, cost = world.linear(1), world.linear(1), world.linear(2)
        kept = reference.survivors(scores_of(problem, sieve), 1, 0.25)
        narrowed = replace(problem, allowed=[set(labels) for labels in zip(*kept, strict=True)])
        costs = {y: -score for y, score in scores_of(narrowed, cost).items()}
        slow = reference.Space("lds", narrowed, classifier)
        core = Core(world, problem)
        space = core.space("lds", classifier)
        search = core.search(space, core.cost(cost))
        decoder = core.decoder(space, search, core.level(sieve, 1, 0.25))
        assert tuple(decoder.output(0)) == reference.greedy(slow, costs.get, costs.get, 99)


def test_the_work_follows_the_survivors_rather_than_the_order():
    world = World(0, n_labels=40)
    core, level = Core(world, world.problem(size=(1, 30))), None
    for order in (0, 1, 8):  # Unpruned, the last would have 40 ** 9 assignments a site.
        linear = world.linear(min(order, 1), draw=partial(world.rng.gauss, 0, 1))
        level = core.level(linear, order, 0.9, level)
    assert len(core.decoder(cascade=level).output(0)) == 30
    assert 30 <= level.n_scored < 30 * 1000


def test_a_batch_with_an_empty_input_gives_what_its_inputs_give_alone():
    (world,) = worlds("masked IOBES", 1)
    first, second = world.linear(1), world.linear(2)
    problems = [world.problem(size=(1, length)) for length in (6, 0, 1, 9, 2)]

    def decoded(*batch):
        core = Core(world, *batch)
        level = core.level(second, 2, previous=core.level(first, 1, 0.5))
        return outputs_of(core.decoder(cascade=level))

    assert decoded(*problems) == [label for problem in problems for label in decoded(problem)]


def test_levels_that_cannot_be_exact_are_refused():
    world = World(0, tags=IOB2)
    second_order = world.linear(2)
    core = Core(world, world.problem())
    with pytest.raises(ValueError, match="too low"):
        core.level(world.linear(0), 0)
    with pytest.raises(ValueError, match="too low"):
        core.level(world.linear(1), 1, previous=core.level(second_order, 2))
    with pytest.raises(ValueError, match="longer than"):
        core.level(second_order, 1)
    world = World(0, "grid")
    with pytest.raises(ValueError, match="not grids"):
        Core(world, world.problem()).level(world.linear(0), 0).max_marginals()


@pytest.mark.parametrize("setting", ["chain", "one label", "masked chain"])
def test_a_shortlist_holds_the_best_labels_within_its_gate(setting):
    for world in worlds(setting, 10):
        problem, linear = small_problem(world), world.linear(0)
        most, gate = world.rng.randint(1, 3), world.rng.choice([0.5, 4.5, 99])
        lists = []
        for site in problem.sites:
            scores = linear.label_scores(problem, site, ())
            ranked = sorted(sorted(problem.viable[site]), key=lambda label: -scores[label])[:most]
            lists.append({label for label in ranked if scores[label] > scores[ranked[0]] - gate})
        core, outputs = Core(world, problem), problem.outputs()
        level = core.level(linear, 0, most=most, gate=gate)
        assert kept_by(core, level, outputs) == [
            y for y in outputs if all(map(set.__contains__, lists, y))
        ]
        level.measure()
        assert level.n_missed == len(lists) - sum(map(set.__contains__, lists, problem.gold))
