"""The recurrent classifier and the two spaces over it."""

import math
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
import reference
from builders import IOB2, SETTINGS, Core, World, worlds

from outspace._core.scoring import NoLabelling
from outspace._core.searching import Rivals

both_spaces = pytest.mark.parametrize("kind", ["lds", "flipbit"])


def walk(world, core, slow, space, n_steps=4):
    """Take random moves in both, and compare the outputs and the moves on offer."""
    frontier, state, path = core.frontier(space), slow.root(), []
    for _ in range(n_steps):
        successors = slow.successors(state)
        assert tuple(space.output()) == state.output
        assert slow.problem.is_valid(state.output)
        assert list(frontier.successors()) == list(successors)
        assert space.discrepancies() == path
        if not successors:
            break
        path.append(world.rng.choice(list(successors)))
        frontier.take(*path[-1])
        state = successors[path[-1]]


@both_spaces
@pytest.mark.parametrize("setting", SETTINGS)
def test_moves_match_decoding_from_scratch(setting, kind):
    for world in worlds(setting, 12):
        problem, top_k = world.problem(), world.rng.choice([None, None, 1, 2])
        classifier = world.linear(world.rng.randint(0, 2 if world.tags else 3))
        core, slow = Core(world, problem), reference.Space(kind, problem, classifier, top_k)
        walk(world, core, slow, core.space(kind, classifier, top_k))


@both_spaces
@pytest.mark.parametrize("setting", ["chain", "IOB2", "IOBES", "grid"])
def test_the_gate_offers_only_labels_near_the_classifiers_choice(setting, kind):
    for world in worlds(setting, 15):
        problem, classifier = world.problem(10), world.linear(world.rng.randint(0, 2))
        sparse = world.rng.choice([None, 2]), world.rng.choice([0, 1, 3, 6])
        core, slow = Core(world, problem), reference.Space(kind, problem, classifier, *sparse)
        walk(world, core, slow, core.space(kind, classifier, *sparse))


@both_spaces
@pytest.mark.parametrize("n_labels", [8, 9, 17])  # around the ends of SIMD blocks
def test_padding_is_never_chosen_though_every_label_scores_below_zero(n_labels, kind):
    world = World(0, n_labels=n_labels)
    problem = world.problem(size=(1, 4), values=[1])
    classifier = world.linear(1, draw=lambda: world.rng.randint(-4, -1))
    core = Core(world, problem)
    walk(world, core, reference.Space(kind, problem, classifier), core.space(kind, classifier))


@both_spaces
def test_a_constraint_that_overrules_the_classifier_lifts_the_gate_next_to_it(kind):
    world = World(0, masked=True)
    free, classifier = world.problem(size=(1, 30)), world.linear(0)
    free = replace(free, allowed=[{0, 1, 2}] * 30)
    own = reference.Space(kind, free, classifier).root().output[15]

    def open_sites(allowed):
        core = Core(world, replace(free, allowed=[{0, 1, 2}] * 15 + [allowed] + [{0, 1, 2}] * 14))
        moves = core.frontier(core.space(kind, classifier, gate=0)).successors()
        return {site for site in range(30) if sum(at == site for at, _ in moves) == 2}

    assert not {14, 16} & open_sites({own})
    assert open_sites({(own + 1) % 3}) == open_sites({own}) | {14, 16}


def depth_of(target, core, space):
    """By breadth-first search through the core's own moves."""
    frontier, paths, seen = core.frontier(space), [()], set()
    for path in paths:
        frontier.restart()
        for move in path:
            frontier.take(*move)
        if tuple(space.output()) == target:
            return len(path)
        if (state := frozenset(dict(path).items())) not in seen:
            seen.add(state)
            paths += [(*path, move) for move in frontier.successors()]
    return math.inf


@pytest.mark.parametrize("setting", ["chain", "masked chain", "grid", "masked grid"])
def test_golds_depth_is_the_imitation_errors_in_lds_and_the_recurrent_errors_in_flipbit(setting):
    differed = False
    for world in worlds(setting, 12):
        problem = world.problem(size=(2, 2) if world.shape == "grid" else (1, 4))
        classifier = world.linear(world.rng.randint(1, 2))
        core = Core(world, problem)
        lds, flipbit = core.space("lds", classifier), core.space("flipbit", classifier)
        imitation, recurrent = reference.Space("lds", problem, classifier).errors()
        assert lds.errors(core.indices) == (imitation, recurrent, len(problem.gold))
        assert depth_of(problem.gold, core, lds) == lds.restart(problem.gold) == imitation
        assert depth_of(problem.gold, core, flipbit) == recurrent
        differed |= imitation != recurrent
    assert differed


def test_unknown_labels_are_no_errors():
    world = World(1)
    problem, classifier = world.problem(size=(1, 9)), world.linear(1)
    root = reference.Space("lds", problem, classifier).root().output
    core = Core(world, replace(problem, gold=(-1,) * 7 + (root[7], (root[8] + 1) % 3)))
    assert core.space("lds", classifier).errors(core.indices) == (1, 1, 2)


def test_constraints_are_refused_exactly_when_no_output_obeys_them():
    outcomes = set()
    for world in worlds("masked IOBES", 80):
        problem = world.problem(3)
        allowed = [set(world.rng.sample(range(5), world.rng.randint(1, 3))) for _ in problem.sites]
        problem = replace(problem, allowed=allowed)
        outcomes.add(bool(problem.outputs()))
        if not problem.outputs():
            with pytest.raises(NoLabelling):
                Core(world, problem)
            continue
        core = Core(world, problem)
        assert (
            tuple(core.decoder(core.space("lds", world.linear(1))).output(0)) in problem.outputs()
        )
    assert outcomes == {True, False}


@pytest.mark.parametrize("setting", ["chain", "masked IOBES", "grid"])
def test_a_cost_gap_is_that_of_the_cheapest_move_to_give_a_site_a_label(setting):
    for world in worlds(setting, 8):
        problem, classifier, cost = world.problem(), world.linear(1), world.linear(2)
        expected = np.full((len(problem.sites), world.n_labels), np.inf)
        for kind in ("lds", "flipbit"):
            slow = reference.Space(kind, problem, classifier)
            root = slow.root().output
            for output, _ in slow.successors(slow.root()).values():
                gap = cost.score(problem, root) - cost.score(problem, output)
                for cell in enumerate(output):
                    expected[cell] = min(expected[cell], gap)
        expected[problem.sites, root] = 0
        core = Core(world, problem)
        scorer = core.cost(cost)
        rivals = partial(Rivals, core.space("lds", classifier), scorer, scorer.potentials)
        assert rivals().gaps_from(root).tolist() == expected.tolist()
        # Out of reach, a gap grows from the cost of the label alone, given the labels before it.
        guessed = rivals(-np.inf).gaps_from(root)
        for site, label in zip(*np.nonzero(np.isfinite(guessed)), strict=True):
            scores = cost.label_scores(problem, site, root)
            assert guessed[site, label] == 1.5 * (scores[root[site]] - scores[label])
        labels, gaps = rivals().around(core.decoder(core.space("lds", classifier)))
        assert (labels, gaps.tolist()) == (list(root), expected.tolist())


@pytest.mark.parametrize("labels", [[], [0], [0, 0, 0], [0, 5], [-1, 0]])
def test_an_output_of_the_wrong_length_or_labels_is_refused(labels):
    world = World(0, tags=IOB2)
    core, linear = Core(world, world.problem(size=(1, 2))), world.linear(1)
    for method in (core.space("lds", linear).restart, core.cost(linear).score):
        with pytest.raises(ValueError, match="not an output"):
            method(labels)


def test_a_move_that_is_not_on_offer_is_refused():
    world = World(0)
    core = Core(world, world.problem(size=(1, 2)))
    space = core.space("lds", world.linear(1))
    frontier = core.frontier(space)
    for move in [(0, space.output()[0]), (2, 0), (-1, 0), (0, 3)]:
        with pytest.raises(ValueError, match="no such move"):
            frontier.take(*move)


def test_a_move_that_would_run_on_through_a_long_input_is_no_move():
    world = World(0)
    cliques = world.linear(1, edges=False).cliques
    repeats = dict.fromkeys(world.keys, [0] * world.n_labels) | {
        reference.Context(cliques[0].seed, (label,), None): list(np.eye(world.n_labels)[label])
        for label in range(world.n_labels)
    }
    copycat, core = reference.Linear(cliques, repeats), Core(world, world.problem(size=(1, 1000)))
    frontier = core.frontier(core.space("lds", copycat), core.cost(copycat))
    sites = {site for site, _ in frontier.successors()}
    assert sites == set(range(min(sites), 1000)) and 120 <= len(sites) <= 130
