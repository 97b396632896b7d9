"""What each learner's updates achieve, whatever their size."""

from dataclasses import replace

import numpy as np
import pytest
import reference
from builders import Core, World, all_weights, compile_linear, outputs_of, worlds

LEARNERS = {
    "margin": lambda core, space, linear: core.ranker(space, linear, 1),
    "greedy imitation": lambda core, space, linear: core.ranker(space, linear, 1, imitate=1),
    "beam imitation": lambda core, space, linear: core.ranker(space, linear, 1, imitate=3),
}


def separable(world, count=10):
    """Each site has a feature that gives its label away, among others that are noise."""
    problems = [world.problem(values=[1]) for _ in range(count)]
    for problem in problems:
        for site, label in enumerate(problem.gold):
            noise = world.rng.choice(world.keys[world.n_labels :])
            problem.features[site] = [(world.keys[label], 1), (noise, 1)]
    return problems


def converge(learner, core):
    updates = [learner.epoch(core.indices) for _ in range(200)]
    assert updates[0] > 0
    assert updates[-1] == 0


def tolerated(learner):
    """The margin learner makes gold cheaper than what search finds, but not always reachable."""
    return 3 if learner == "margin" else 0


def gold_of(problems):
    return [label for problem in problems for label in problem.gold]


def hide_labels(world, problems):
    return [
        replace(each, gold=tuple(world.rng.choice([label, label, -1]) for label in each.gold))
        for each in problems
    ]


@pytest.mark.parametrize("setting", ["chain", "IOBES", "grid"])
def test_the_classifier_learns_separable_data(setting):
    (world,) = worlds(setting, 1)
    problems, blank = separable(world), world.blank(2)
    core = Core(world, *problems)
    space = core.space("lds", blank)
    converge(core.classifier_learner(space, 1), core)
    assert outputs_of(core.decoder(space)) == gold_of(problems)


@pytest.mark.parametrize("learner", LEARNERS)
@pytest.mark.parametrize("kind", ["lds", "flipbit"])
@pytest.mark.parametrize("setting", ["chain", "grid"])
def test_a_cost_learns_to_lead_search_from_a_random_classifier_to_gold(setting, kind, learner):
    (world,) = worlds(setting, 1)
    problems, classifier, blank = separable(world), world.linear(0), world.blank(2)
    core = Core(world, *problems)
    space, linear = core.space(kind, classifier), core.potentials(blank).linear
    before = core.decoder(space).loss(core.hamming(), core.indices)
    converge(LEARNERS[learner](core, space, linear), core)
    decoder = core.decoder(space, core.search(space, core.cost(linear)))
    assert before > 10
    assert decoder.loss(core.hamming(), core.indices) <= tolerated(learner)


def test_a_selector_learns_to_pick_the_best_output_that_the_heuristic_generates():
    world = World(0)
    problems, classifier, guide = separable(world), world.linear(0), world.linear(1)
    core = Core(world, *problems)
    space, heuristic = core.space("lds", classifier), core.cost(guide)
    linear = core.potentials(world.blank(1)).linear

    def loss(judge):
        decoder = core.decoder(space, core.search(space, heuristic, judge))
        return decoder.loss(core.hamming(), core.indices)

    assert loss(core.cost(linear)) > loss(core.hamming()) > 0
    converge(core.ranker(space, linear, 1, heuristic=heuristic), core)
    assert loss(core.cost(linear)) == loss(core.hamming())


@pytest.mark.parametrize("setting", ["chain", "IOBES"])
def test_a_chain_learns_separable_data(setting):
    (world,) = worlds(setting, 1)
    problems, blank = separable(world), world.blank(2)
    core = Core(world, *problems)
    level = core.level(blank, 2)
    converge(core.chain_learner(level, 1), core)
    assert outputs_of(core.decoder(cascade=level)) == gold_of(problems)


@pytest.mark.parametrize("learner", ["classifier", "chain", *LEARNERS])
def test_known_labels_are_learned_where_others_are_unknown(learner):
    world = World(0)
    problems, classifier = hide_labels(world, separable(world)), world.linear(0)
    core = Core(world, *problems)
    linear = core.potentials(world.blank(1)).linear
    if learner == "classifier":
        space = core.space("lds", linear)
        teacher, decoder = core.classifier_learner(space, 1), core.decoder(space)
    elif learner == "chain":
        level = core.level(linear, 1)
        teacher, decoder = core.chain_learner(level, 1), core.decoder(cascade=level)
    else:
        space = core.space("lds", classifier)
        teacher = LEARNERS[learner](core, space, linear)
        decoder = core.decoder(space, core.search(space, core.cost(linear)))
    converge(teacher, core)
    assert decoder.loss(core.hamming(), core.indices) <= tolerated(learner)


@pytest.mark.parametrize("setting", ["chain", "masked IOBES"])
def test_a_chains_step_is_golds_features_less_those_of_the_worst_violator(setting):
    for world in worlds(setting, 8):
        problem = world.problem(size=(1, 4))
        linear = world.linear(2, draw=int)
        for row in linear.weights.values():  # No ties, so there is one worst violator.
            row[:] = [world.rng.gauss(0, 1) for _ in row]
        rival = max(
            problem.outputs(),
            key=lambda y, p=problem, w=linear: w.score(p, y) + 2 * reference.hamming(p, y),
        )
        core = Core(world, problem)
        level = core.level(linear, 2)
        before = all_weights(level.potentials.linear)
        assert core.chain_learner(level, 2).epoch(core.indices) == (rival != problem.gold)
        step = all_weights(level.potentials.linear) - before
        expected = counts(problem, linear, problem.gold) - counts(problem, linear, rival)
        assert direction(step) == pytest.approx(direction(expected), abs=1e-4)


def counts(problem, linear, output):
    rows = {name: np.zeros(problem.n_labels) for name in linear.weights}
    for site, label in enumerate(output):
        for name, value in linear.features(problem, site, output):
            rows[name][label] += value
    return np.array(list(rows.values()))


def direction(matrix):
    return matrix / (np.linalg.norm(matrix) or 1)


def test_dropout_hides_its_share_of_the_features_afresh_each_time():
    world = World(0, n_labels=1)
    problem = world.problem(size=(1, 2000), values=[1])
    core = Core(world, problem)
    cost = core.cost(reference.Linear([], {key: [-1] for key in world.keys}))

    def n_kept(dropout):
        core.source.dropout = dropout
        core.source.open(0)
        return cost.score(problem.gold)

    kept = [n_kept(0.25) for _ in range(5)]
    assert len(set(kept)) > 1
    assert kept == pytest.approx([4500] * 5, rel=0.05)
    assert n_kept(0) == 6000


def test_an_example_that_does_not_exist_is_refused():
    world = World(0)
    core = Core(world, world.problem())
    space = core.space("lds", world.blank(1))
    for index in (-1, 1):
        with pytest.raises(IndexError):
            core.classifier_learner(space, 1).epoch(np.array([index], np.int32))
        with pytest.raises(IndexError):
            core.decoder(space).output(index)


def test_the_papers_learner_needs_no_more_epochs_and_ends_with_none_violated():
    def updates(is_thorough):
        world = World(3, n_labels=4, n_features=30)
        problem, classifier = world.problem(size=(1, 6)), world.linear(0)
        linear = compile_linear(world, world.blank(1))
        core = Core(world, problem)
        space = core.space("flipbit", classifier)
        learner = core.ranker(space, linear, 0, imitate=1, is_thorough=is_thorough)
        counts = [learner.epoch(core.indices) for _ in range(60)]
        assert tuple(core.search(space, core.cost(linear)).search()) == problem.gold
        return counts

    every, worst = updates(True), updates(False)
    assert every[0] > 0 and every[-1] == 0
    assert every != worst and every.index(0) <= worst.index(0)
