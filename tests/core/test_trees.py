"""The classifier, the spaces of trees and their cost, against slow twins."""

import math
import random
from collections import Counter
from dataclasses import replace
from functools import cache
from itertools import product

import numpy as np
import pytest
import reference_trees as twin
from reference_trees import labels_of, tree_of

from outspace._core.parsing import LONGEST_PIECE, MOST_RELATIONS, TreeCost, TreeSpace
from outspace._core.scoring import NoLabelling
from outspace._core.searching import Beam, Decoder, Frontier, Greedy, Hamming, Sum
from outspace.network.layers import Layer
from outspace.options import Options
from outspace.search.trees import TreeEngine

MANY = 10**6
SPACES = pytest.mark.parametrize(
    ("is_lds", "revisits"), [(True, False), (True, True), (False, True)], ids=str
)
model_of = cache(twin.random_model)


def at_work(model, words, allowed=None, *settings):
    """A space and a cost at the classifier's tree."""
    source = model.network.source(1)
    source.load([words])
    for site, arcs in (allowed or {}).items():
        source.allow_arcs(0, {site: [(-1 if head == site else head, kind) for head, kind in arcs]})
    space = TreeSpace(source, *settings)
    Decoder(space).output(0)
    return space, TreeCost(source, model.weights)


def some_allowed(rng, sentence):
    sites = rng.sample(sentence.sites, min(len(sentence.sites), rng.choice([0, 0, 1, 3])))
    arcs = {site: sentence.arcs(site) for site in sites}
    return {site: rng.sample(own, min(len(own), rng.randint(1, 4))) for site, own in arcs.items()}


def wander(rng, frontier, n_steps):
    """Take a random move, or let a beam make and undo many. Yields after each."""
    for _ in range(n_steps):
        if moves := frontier.successors():
            frontier.take(*rng.choice(list(moves)))
            yield
    for _ in range(n_steps):
        frontier.restart()
        Beam(frontier, rng.randint(1, 12), width=rng.randint(2, 9)).outputs(rng.randint(1, 12))
        yield


def test_the_classifier_builds_the_twins_tree():
    seen = Counter()
    for seed in range(150):
        rng, model = random.Random(seed), model_of(seed % 8)
        words = twin.random_words(seed, rng.randint(1, 14))
        sentence = twin.Sentence(model, words)
        allowed = some_allowed(rng, sentence)
        if (expected := sentence.classify({}, allowed)) is None:
            seen["stuck"] += 1
            with pytest.raises(NoLabelling):
                at_work(model, words, allowed)
            continue
        assert tree_of(at_work(model, words, allowed)[0].output()) == expected
        seen["crossed"] += bool(twin.crossed(expected))
        seen["blocked"] += any(map(sentence.trails_by, sentence.sites, expected))
    assert min(seen["crossed"], seen["blocked"]) > 30 and seen["stuck"]


@pytest.mark.parametrize("n_words", [1, 2, 7, 30])
def test_the_cost_has_the_twins_features_and_sum(n_words):
    model, rng = model_of(1), random.Random(n_words)
    words = twin.random_words(0, n_words)
    sentence, (_, cost) = twin.Sentence(model, words), at_work(model, words)
    for fan in (1, 2, 3, 30):  # With a fan of 1, one word has all the others as dependants.
        order = rng.sample(sentence.sites, n_words)
        arcs = {site: (rng.choice(order[:at][:fan]), rng.randint(1, 3))
                for at, site in enumerate(order) if at}  # fmt: skip
        tree = [arcs.get(site, (site, 0)) for site in sentence.sites]
        listed = [each[:3] for each in cost.features(labels_of(tree))]
        assert sorted(listed) == sorted(sentence.features(tree))
        assert cost.score(labels_of(tree)) == sentence.cost(tree)


@SPACES
def test_every_successor_is_that_of_building_from_scratch(is_lds, revisits):
    n_changed = Counter()
    for seed in range(16):
        rng, model = random.Random(seed), model_of(seed % 8)
        words = twin.random_words(seed, rng.randint(2, 7))
        sentence, limits = twin.Sentence(model, words), rng.choice([(MANY, 60), (3, math.inf)])
        if not sentence.classify({}, allowed := some_allowed(rng, sentence)):
            continue
        space, cost = at_work(model, words, allowed, is_lds, *limits)
        space.revisits, frontier = revisits, Frontier(space, cost)
        frontier.restart()
        for _ in wander(rng, frontier, 2):
            tree, path = tree_of(space.output()), space.discrepancies()
            forced = {site: tree_of([label])[0] for site, label in path}
            assert not is_lds or tree == sentence.classify(forced, allowed)
            expected = sentence.successors(tree, forced, allowed, is_lds, revisits, *limits)
            now = sentence.cost(tree)
            assert frontier.successors() == {
                (site, labels_of([arc])[0]): sentence.cost(other) - now
                for (site, arc), other in expected.items()
            }
            n_changed.update(len({*enumerate(x)} - {*enumerate(tree)}) for x in expected.values())
    assert n_changed[1] > 100 and (n_changed[2] > 20 if is_lds else len(n_changed) == 1)


def local_model(seed):
    """As in a trained model, heads are near, so most moves are far from a step and stay cached."""
    model = model_of(seed)
    weights, biases, factors = model.network.layers["project"]
    buckets = twin.distance_buckets()
    biases, first = biases.copy(), 2 * model.network.distances.shape[1]
    for bucket in set(buckets):
        far = abs(bucket - buckets[len(buckets) // 2]) or 5
        biases[first + bucket] -= (60 * far << 16) // int(factors[first + bucket])
    layers = model.network.layers | {"project": Layer(weights, biases, factors)}
    return replace(model, network=replace(model.network, layers=layers))


@SPACES
def test_cached_successors_equal_fresh_ones_after_any_walk(is_lds, revisits):
    n_kept = 0
    for seed in range(24):
        rng, model = random.Random(seed), (local_model if seed % 4 else model_of)(seed % 8)
        words = twin.random_words(seed, rng.randint(3, 40) if seed else LONGEST_PIECE + 9)
        limits = rng.choice([2, 4, 8]), rng.choice([30, 100, 200])
        (space, cost), fresh = (at_work(model, words, None, is_lds, *limits) for _ in range(2))
        space.revisits = fresh[0].revisits = revisits
        frontier = Frontier(space, cost)
        frontier.restart()
        for _ in wander(rng, frontier, 5):
            Decoder(fresh[0]).output(0)
            replay = Frontier(*fresh)
            replay.restart()
            for move in space.discrepancies():
                replay.take(*move)
            assert fresh[0].output() == space.output()
            # A beam with no steps only marks every site as stale.
            anew = Frontier(*fresh)
            Beam(anew, 0).search()
            before = frontier.n_scored
            assert frontier.successors() == anew.successors()
            n_kept += anew.n_scored - (frontier.n_scored - before)
    assert n_kept > 500


def test_a_far_step_withdraws_a_move_that_would_now_close_a_cycle():
    tree = [(head, min(site, 1)) for site, head in enumerate([0, 2, 0, 4, 5, 0, 1])]
    allowed = {site: [arc] for site, arc in enumerate(tree)}
    allowed[1].append((3, 1))
    allowed[4].append((6, 1))
    space, cost = at_work(model_of(0), twin.random_words(0, 7), allowed, False)
    step, move = zip((1, 4), labels_of([(3, 1), (6, 1)]), strict=True)
    frontier = Frontier(space, cost)
    frontier.restart(labels_of(tree))
    assert frontier.successors().keys() == {step, move}
    frontier.take(*step)
    assert move not in frontier.successors()


@SPACES
def test_the_incremental_cost_is_the_full_one(is_lds, revisits):
    for seed, n_words in enumerate([3, 12, 25, 70, 2 * LONGEST_PIECE + 1]):
        words = twin.random_words(seed, n_words)
        space, cost = at_work(local_model(seed), words, None, is_lds, 4, 150)
        space.revisits, start = revisits, cost.score(space.output())
        outputs = Beam(Frontier(space, cost), 25, width=8).outputs(30)
        assert len({tuple(labels) for _, labels in outputs}) == len(outputs) > 1
        assert all(cost.score(labels) == start + change for change, labels in outputs)


@pytest.mark.parametrize("is_lds", [True, False])
def test_greedy_search_takes_the_twins_best_move_until_none_gains(is_lds):
    n_steps = 0
    for seed in range(10):
        model, words = local_model(seed % 8), twin.random_words(seed, 9)
        sentence, forced = twin.Sentence(model, words), {}
        tree = sentence.classify({}, {})
        while moves := sentence.successors(tree, forced, {}, is_lds, not is_lds, 3, 90):
            site, arc = min(
                moves, key=lambda m: (sentence.cost(moves[m]), m[0], sentence.trails_by(*m), m[1])
            )
            if sentence.cost(moves[site, arc]) >= sentence.cost(tree):
                break
            tree, forced[site], n_steps = moves[site, arc], arc, n_steps + 1
        space, cost = at_work(model, words, None, is_lds, 3, 90)
        assert tree_of(Greedy(Frontier(space, cost), MANY).search()) == tree
    assert n_steps > 20


@pytest.mark.parametrize(("n_words", "n_relations"), [(1, 3), (2, 4), (3, 4), (4, 3), (5, 2)])
@SPACES
def test_a_wide_beam_finds_the_cheapest_of_all_trees(n_words, n_relations, is_lds, revisits):
    model, words = model_of(n_words, n_relations), twin.random_words(0, n_words)
    space, cost = at_work(model, words, None, is_lds)
    space.revisits, trees = revisits, list(twin.all_trees(n_words, n_relations))
    if not is_lds:  # One move cannot give a tree another root.
        root = twin.plain_heads(tree_of(space.output())).index(-1)
        trees = [tree for tree in trees if tree[root][0] == root]
    costs = {tuple(labels): cost.score(labels) for labels in map(labels_of, trees)}
    outputs = Beam(Frontier(space, cost), MANY, width=len(trees)).outputs(MANY)
    assert costs[tuple(outputs[0][1])] == min(costs.values())
    # Without revisits, a tree is expanded only under the first discrepancies that reached it.
    found = {tuple(labels) for _, labels in outputs}
    assert found == costs.keys() if revisits else found <= costs.keys()


def test_a_beam_tells_apart_arcs_whose_heads_are_far_apart():
    words = twin.random_words(0, 140)
    tree = [(max(site - 1, 0), min(site, 1)) for site in range(len(words))]
    allowed = {site: [arc] for site, arc in enumerate(tree)}
    allowed[139] = [(head, 1) for head in range(139)]
    space, cost = at_work(model_of(0), words, allowed)
    assert len(Beam(Frontier(space, cost), 1, width=200).outputs(200)) == 139


def test_the_loss_as_a_guide_leads_to_gold():
    model, words = model_of(2), twin.random_words(0, 8)
    gold = [(-1, 0), (4, 1), (0, 2), (6, 3), (0, 1), (2, 2), (0, 3), (1, 1)]
    space, cost = at_work(model, words)
    space.source.set_gold([gold])
    for guide in (Hamming(space.source), Sum(cost, Hamming(space.source), 1e5)):
        answer = Decoder(space, Greedy(Frontier(space, guide), MANY)).output(0)
        assert space.source.tree(answer) == gold


@pytest.mark.parametrize("extreme", [False, True])
def test_any_input_and_search_give_one_tree(extreme):
    model = twin.random_model(3, extreme=extreme)
    sentences = [["dog"] * 40, ["", " ", "\0", "\ud800", "x" * 999], ["."], []]
    sentences += [twin.random_words(n, n) for n in (2, 9, LONGEST_PIECE, LONGEST_PIECE + 1)]
    searches = ["none", "greedy", "uphill", "beam"]
    for search, space, limit in product(searches, ["lds", "flipbit"], [0, 1e-4, None]):
        options = Options(search=search, space=space, time_limit=limit, top_k=2, max_steps=6)
        engine = TreeEngine(model, options)
        engine.source.load(sentences)
        _, heads, relations = engine.source.analyses(engine.decoder)
        assert ((heads == -1) == (relations == 0)).all()
        firsts = np.cumsum([0, *map(len, sentences)])
        for first, own in zip(firsts, np.split(heads, firsts[1:-1]), strict=False):
            assert not len(own) or twin.is_tree(np.where(own < 0, -1, own - first).tolist())


def test_pieces_are_parsed_apart_and_hang_from_the_first_root():
    model, words = model_of(0), twin.random_words(0, LONGEST_PIECE + 20)
    expected, root = [], None
    for first, end in twin.pieces(len(words)):
        tree = twin.Sentence(model, words, (first, end)).classify({}, {})
        top = (-1, 0) if root is None else (root, 1)
        expected += [
            top if head == at else (first + head, kind) for at, (head, kind) in enumerate(tree)
        ]
        root = expected.index((-1, 0))
    space, _ = at_work(model, words)
    assert space.source.tree(space.output()) == expected


@pytest.mark.parametrize(
    "tree",
    [
        [(0, 0), (1, 0), (0, 1)],
        [(1, 1), (2, 1), (0, 1)],
        [(0, 0), (2, 1), (1, 1)],
        [(0, 0), (3, 1), (0, 1)],
        [(0, 0), (-1, 1), (0, 1)],
        [(0, 1), (0, 1), (0, 1)],
        [(0, 0), (0, 0), (0, 1)],
        [(0, 0), (0, MOST_RELATIONS - 1), (0, 1)],
        [(0, 0), (0, 1)],
    ],
)
def test_labels_that_are_no_tree_never_reach_the_loops(tree):
    space, cost = at_work(model_of(0), ["a", "old", "dog"])
    for use in (space.restart, space.source.tree, cost.score, cost.features):
        with pytest.raises(ValueError, match="not a"):
            use(labels_of(tree))
