"""Every cost and loss, whole and as a diff, against scoring from scratch."""

from dataclasses import replace
from functools import partial

import pytest
import reference
from builders import SETTINGS, Core, World, worlds

pytestmark = pytest.mark.parametrize("kind", ["lds", "flipbit"])


def check(world, problem, core, kind, scorer, rate):
    """Along a random walk, so that a delta left over from an earlier state would show."""
    classifier = world.linear(1)
    slow = reference.Space(kind, problem, classifier, top_k=3)
    for output in (problem.gold, world.output(problem)):
        if reference.UNKNOWN not in output:
            assert scorer.score(output) == pytest.approx(rate(output), abs=1e-9)
    frontier, state = core.frontier(core.space(kind, classifier, top_k=3), scorer), slow.root()
    for _ in range(3):
        successors, before = slow.successors(state), rate(state.output)
        deltas = {move: rate(each.output) - before for move, each in successors.items()}
        assert frontier.successors() == pytest.approx(deltas, abs=1e-9)
        if not successors:
            break
        move = world.rng.choice(list(successors))
        frontier.take(*move)
        state = successors[move]


def check_cost(world, problem, kind, linear):
    core = Core(world, problem)
    check(world, problem, core, kind, core.cost(linear), lambda y: -linear.score(problem, y))


def whole_output(output):
    """No sum over cliques gives this."""
    return len(set(output)) ** 2 + 3 * (output[0] == output[-1]) + output.count(0) ** 2 % 5


@pytest.mark.parametrize("setting", SETTINGS)
def test_cost(setting, kind):
    for seed, world in enumerate(worlds(setting, 8)):
        check_cost(world, world.problem(), kind, world.linear(seed % 4, edges=seed < 6))


@pytest.mark.parametrize(("shape", "size", "order"), [("chain", (1, 12), 8), ("grid", (5, 5), 4)])
def test_cost_of_a_high_order(shape, size, order, kind):
    world = World(0, shape, n_labels=2)
    check_cost(world, world.problem(size=size), kind, world.linear(order))


def test_cost_with_many_labels_and_features_that_the_model_lacks(kind):
    world = World(0, n_labels=17)
    problem, linear = world.problem(size=(1, 6)), world.linear(1)
    features = [[*site, (1000, 2)] for site in problem.features]
    edges = [[[*group, 1000] for group in site] for site in problem.edges]
    check_cost(world, replace(problem, features=features, edges=edges), kind, linear)


@pytest.mark.parametrize("setting", ["chain", "masked IOBES", "grid"])
def test_hamming_counts_only_known_labels(setting, kind):
    for world in worlds(setting, 8):
        problem = world.problem()
        gold = tuple(world.rng.choice([label, label, -1]) for label in problem.gold)
        problem = replace(problem, gold=gold)
        core = Core(world, problem)
        check(world, problem, core, kind, core.hamming(), partial(reference.hamming, problem))


@pytest.mark.parametrize("setting", ["IOB2", "IOBES", "masked IOBES"])
def test_chunk_f1(setting, kind):
    for world in worlds(setting, 25):
        problem = world.problem()
        core = Core(world, problem)
        check(world, problem, core, kind, core.chunk_loss(), partial(reference.chunk_loss, problem))


@pytest.mark.parametrize("setting", ["chain", "IOB2", "grid"])
def test_callback(setting, kind):
    for world in worlds(setting, 4):
        problem = world.problem(14)
        core = Core(world, problem)
        check(world, problem, core, kind, core.callback(whole_output), whole_output)


@pytest.mark.parametrize("second", ["hamming", "chunk_loss", "callback"])
def test_sum(second, kind):
    for world in worlds("IOB2", 4):
        problem, linear = world.problem(14), world.linear(2)
        core = Core(world, problem)
        if second == "callback":
            scorer, rate = core.callback(whole_output), whole_output
        else:
            scorer, rate = getattr(core, second)(), partial(getattr(reference, second), problem)

        def total(output, problem=problem, linear=linear, rate=rate):
            return -linear.score(problem, output) - 2.5 * rate(output)

        check(world, problem, core, kind, core.sum(core.cost(linear), scorer, -2.5), total)


def test_a_callbacks_exception_arrives_and_the_engine_still_works(kind):
    world = World(0)
    problem, classifier, calls = world.problem(size=(1, 6)), world.linear(1), []

    def rate(output):
        calls.append(output)
        if len(calls) == 5:
            raise KeyError("mine")
        return whole_output(output)

    core = Core(world, problem)
    space = core.space(kind, classifier)
    decoder = core.decoder(space, core.search(space, core.callback(rate)))
    with pytest.raises(KeyError, match="mine"):
        decoder.output(0)
    slow = reference.Space(kind, problem, classifier)
    assert tuple(decoder.output(0)) == reference.greedy(slow, whole_output, whole_output, 99)
