"""The sweep, and the search that begins where it lands."""

import math

import pytest
import reference
from builders import CHAINS, Core, World, worlds

every_chain = pytest.mark.parametrize("setting", CHAINS)


@every_chain
def test_a_sweep_matches_the_reference_at_any_width(setting):
    for world in worlds(setting, 15):
        rng, problem = world.rng, world.problem(9)
        order, width, gate = rng.randint(1, 2), rng.choice([1, 2, 4]), rng.choice([math.inf, 4.1])
        linear = world.linear(order, draw=lambda rng=rng: rng.randint(-9999, 9999) / 4096)
        found = Core(world, problem).sweep(linear, width, gate).output()
        wanted = reference.sweep(problem, linear, order, width, gate)
        assert linear.score(problem, found) == linear.score(problem, wanted)


@every_chain
@pytest.mark.parametrize("bonus", [0, 3])
def test_a_wide_sweep_finds_the_best_output(setting, bonus):
    for world in worlds(setting, 8):
        problem, linear = world.problem(4), world.linear(world.rng.randint(0, 2))
        scores = {
            output: linear.score(problem, output) + bonus * reference.hamming(problem, output)
            for output in problem.outputs()
        }
        found = Core(world, problem).sweep(linear, 25, bonus=bonus).output()
        assert scores[tuple(found)] == max(scores.values())


def test_a_search_leaps_only_to_a_cheaper_output_and_only_with_a_budget():
    n_leaps = 0
    for world in worlds("chain", 20):
        problem, classifier, cost = world.problem(8), world.linear(1), world.linear(2)
        core, root = Core(world, problem), reference.Space("lds", problem, classifier).root().output
        swept = core.sweep(cost, 1).output()
        is_cheaper = cost.score(problem, swept) > cost.score(problem, root)
        for budget in ({}, {"max_steps": 0}, {"time_limit": 0}):
            search = core.search(core.space("lds", classifier), core.cost(cost), **budget)
            search.begin_with(core.sweep(cost, 1))
            answer = search.search()
            assert search.landing() == (swept if is_cheaper and not budget else None)
            assert cost.score(problem, answer) >= cost.score(problem, search.landing() or root)
        n_leaps += is_cheaper
    assert 0 < n_leaps < 20


def test_a_sweep_refuses_a_grid():
    world = World(0, "grid")
    linear = world.linear(1)
    with pytest.raises(ValueError, match="not grids"):
        Core(world, world.problem()).sweep(linear, 2)
