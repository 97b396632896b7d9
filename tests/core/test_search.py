"""Greedy and beam search, their budgets, and decoding a batch."""

import math
from functools import cache

import pytest
import reference
from builders import SETTINGS, Core, World, outputs_of, worlds

from outspace._core.searching import STEP_FOR_EACH_SITE

pytestmark = pytest.mark.parametrize("kind", ["lds", "flipbit"])
beam_or_greedy = pytest.mark.parametrize("beam", [{}, {"width": 3}], ids=["greedy", "beam"])


class Twins:
    """The same space and scorers in the core and in the reference."""

    def __init__(self, world, kind, problem, judged=False, top_k=None, gate=math.inf):
        classifier = world.linear(world.rng.randint(0, 2))
        guide, judge = world.linear(world.rng.randint(1, 2)), world.linear(1)
        self.core = core = Core(world, problem)
        self.space = core.space(kind, classifier, top_k, gate)
        self.fast = self.space, core.cost(guide), core.cost(judge) if judged else None
        self.cost = cache(lambda output: -guide.score(problem, output))
        self.slow = (
            reference.Space(kind, problem, classifier, top_k, gate),
            self.cost,
            cache(lambda output: -judge.score(problem, output)) if judged else self.cost,
        )

    @classmethod
    def drawn(cls, world, kind):
        """Half have a judge of their own, as in HC-Search."""
        choice = world.rng.choice
        gate = math.inf if world.masked else choice([math.inf, 5])
        return cls(world, kind, world.problem(), choice([False, True]), choice([None, 2, 3]), gate)

    def search(self, **budget):
        return tuple(self.core.search(*self.fast, **budget).search())


@pytest.mark.parametrize("setting", SETTINGS)
def test_greedy_search_matches_the_reference_at_any_step_budget(setting, kind):
    for world in worlds(setting, 10):
        twins = Twins.drawn(world, kind)
        for steps in (0, world.rng.randint(1, 2), 99):
            assert twins.search(max_steps=steps) == reference.greedy(*twins.slow, steps)


@pytest.mark.parametrize("setting", SETTINGS)
def test_lazy_greedy_search_descends_to_a_local_minimum_of_the_reference(setting, kind):
    for world in worlds(setting, 10):
        twins = Twins(world, kind, world.problem())
        search, slow = twins.core.search(*twins.fast), twins.slow[0]
        search.is_lazy, state = True, slow.root()
        answer = tuple(search.search())
        for move in twins.space.discrepancies():
            before, state = state, slow.successors(state)[move]
            assert twins.cost(state.output) < twins.cost(before.output)
        assert state.output == answer
        assert all(
            twins.cost(x.output) >= twins.cost(answer) for x in slow.successors(state).values()
        )


@pytest.mark.parametrize("setting", SETTINGS)
def test_beam_search_matches_the_reference_at_any_budget(setting, kind):
    for world in worlds(setting, 10):
        twins, choice = Twins.drawn(world, kind), world.rng.choice
        budget = {
            "max_steps": choice([0, 1, 3, 12, 12]),
            "width": choice([1, 2, 5]),
            "patience": choice([1, 2, 99, 99]),
        }
        assert twins.search(**budget) == reference.beam(*twins.slow, **budget)


@pytest.mark.parametrize("width", [1, 2, 4])
def test_a_beam_generates_the_same_outputs_as_the_reference(width, kind):
    """The answer alone would hide a wrong turn that happens to do no harm."""
    for world in worlds("chain", 6):
        twins = Twins(world, kind, world.problem(size=(1, 5)))
        (slow, cost, _), fast_seen, slow_seen = twins.slow, set(), set()

        def noting(seen, cost=cost):
            return lambda output: seen.add(tuple(output)) or cost(tuple(output))

        guide = twins.core.callback(noting(fast_seen))
        twins.core.search(twins.space, guide, max_steps=10, width=width).search()
        reference.beam(slow, cost, noting(slow_seen), 10, width)
        assert fast_seen == slow_seen


@beam_or_greedy
def test_a_judge_of_the_whole_output_is_asked_again_after_a_distant_move(beam, kind):
    def judge(output):
        return sum(site * label for site, label in enumerate(output)) ** 2 % 1009

    for world in worlds("chain", 4):
        twins = Twins(world, kind, world.problem(size=(1, 12)))
        (space, guide, _), (slow, cost, _) = twins.fast, twins.slow
        search = twins.core.search(space, guide, twins.core.callback(judge), max_steps=4, **beam)
        slow_search = reference.beam if beam else reference.greedy
        assert tuple(search.search()) == slow_search(slow, cost, judge, 4, **beam)


@pytest.mark.parametrize("setting", ["chain", "masked chain", "grid"])
def test_an_unbounded_beam_lists_every_output_cheapest_first(setting, kind):
    for world in worlds(setting, 5):
        problem = world.problem(4)
        twins = Twins(world, kind, problem)
        twins.space.revisits = True
        found = twins.core.search(*twins.fast, width=1000).outputs(1000)
        root = twins.cost(twins.slow[0].root().output)
        assert sorted(tuple(output) for _, output in found) == problem.outputs()
        assert [gap for gap, _ in found] == sorted(twins.cost(y) - root for y in problem.outputs())
        assert all(gap == twins.cost(tuple(output)) - root for gap, output in found)


@beam_or_greedy
def test_no_time_gives_the_classifiers_output_and_ample_time_changes_nothing(beam, kind):
    world = World(0)
    twins = Twins(world, kind, world.problem(size=(1, 12)))
    root, budget = twins.slow[0].root().output, {"max_steps": 20, **beam}
    assert twins.search(time_limit=0, **budget) == root
    assert twins.search(time_limit=1e6, **budget) == twins.search(**budget) != root


@beam_or_greedy
def test_more_steps_never_give_a_costlier_answer(beam, kind):
    world = World(1, "grid")
    twins = Twins(world, kind, world.problem(size=(4, 5)))
    costs = [twins.cost(twins.search(max_steps=steps, **beam)) for steps in range(15)]
    assert costs == sorted(costs, reverse=True)
    assert costs[-1] < costs[1] < costs[0]


def test_greedy_search_scores_moves_in_proportion_to_the_length(kind):
    def moves_per_site(length):
        world = World(0)
        classifier, cost = world.linear(1), world.linear(2)
        core = Core(world, world.problem(size=(1, length)))
        search = core.search(core.space(kind, classifier), core.cost(cost))
        search.search()
        return search.frontier.n_scored / length

    assert 1 < moves_per_site(2000) < 1.5 * moves_per_site(200)


@beam_or_greedy
@pytest.mark.parametrize("setting", ["chain", "masked IOBES", "masked grid"])
def test_a_batch_gives_what_its_inputs_give_alone(setting, beam, kind):
    """A decoder keeps its scratch memory, and must keep nothing else."""
    (world,) = worlds(setting, 1)
    classifier, cost = world.linear(1), world.linear(2)
    problems = [world.problem(12) for _ in range(12)]
    problems.insert(3, world.problem(size=(1, 0)))

    def decoded(*batch):
        core = Core(world, *batch)
        space = core.space(kind, classifier, 3, 6)
        decoder = core.decoder(space, core.search(space, core.cost(cost), max_steps=9, **beam))
        return outputs_of(decoder), decoder.loss(core.hamming(), core.indices)

    alone = [decoded(problem)[0] for problem in problems]
    loss = sum(map(reference.hamming, problems, alone))
    assert decoded(*problems) == ([label for output in alone for label in output], loss)


def test_an_uphill_walk_takes_a_step_for_each_site(kind):
    for world in worlds("chain", 10):
        twins = Twins(world, kind, problem := world.problem())
        found = twins.search(max_steps=STEP_FOR_EACH_SITE, width=1)
        assert found == reference.beam(*twins.slow, len(problem.sites), 1)
