"""Random problems, and the one place where tests call the core's constructors."""

import math
import random
from functools import cache, partial
from itertools import accumulate, chain, product
from pathlib import Path

import numpy as np
import reference

from outspace._core.scoring import (
    ExampleInput,
    Examples,
    KeyIndex,
    Linear,
    Mask,
    Packed,
    Potentials,
    Templates,
    TextInput,
    Weights,
    as_rule,
)
from outspace._core.searching import (
    Answers,
    Beam,
    Callback,
    ChainLearner,
    ChunkF1,
    ClassifierLearner,
    Cost,
    Decoder,
    FilterLearner,
    Frontier,
    Greedy,
    Hamming,
    ImitationRanker,
    Level,
    Ranker,
    SelectionRanker,
    Sum,
    Sweep,
)
from outspace.features.encoder import Sites
from outspace.search.engine import SPACES, UNLIMITED
from outspace.search.structure import CHAIN, GRID
from outspace.vision.images import mask_png

IOB2 = ("O", "B-X", "I-X", "B-Y", "I-Y")
IOBES = ("O", "B-X", "I-X", "E-X", "S-X")


class World:
    """Draws inputs and weights. They are small integers, so sums are exact and ties common."""

    def __init__(self, seed, shape="chain", n_labels=3, tags=None, masked=False, n_features=8):
        self.structure = {"chain": CHAIN, "grid": GRID}[shape]
        self.rng, self.shape, self.tags, self.masked = random.Random(seed), shape, tags, masked
        self.n_labels = len(tags) if tags else n_labels
        self.keys, self.edge_keys = list(range(1, n_features + 1)), [1, 2]
        self.order = 1  # the highest drawn so far

    def problem(self, most_sites=7, size=None, per_site=3, values=(1, 1, 2, -1)):
        rng, labels = self.rng, range(self.n_labels)
        rows = rng.randint(2, 3) if self.shape == "grid" else 1
        rows, cols = size or (rows, rng.randint(1, -(-most_sites // rows)))
        sites, groups = range(rows * cols), range(1 + (self.shape == "grid"))
        features = [
            [(k, rng.choice(values)) for k in rng.sample(self.keys, per_site)] for _ in sites
        ]
        edges = [[rng.choices((0, *self.edge_keys), k=2) for _ in groups] for _ in sites]
        problem = partial(reference.Problem, rows, cols, self.n_labels, features, edges)
        gold = self.output(problem((), None, self.tags))
        allowed = [{k for k in labels if k == own or rng.random() < 0.6} for own in gold]
        return problem(gold, allowed if self.masked else None, self.tags)

    def output(self, problem):
        """Any valid one."""
        output = [reference.OUTSIDE]
        for site in problem.sites:
            labels = [k for k in problem.viable[site] if problem.may_follow(output[-1], k)]
            output.append(self.rng.choice(labels))
        return tuple(output[1:])

    def linear(self, order, edges=True, draw=None):
        """Weights for every feature and context. Some rows are dense and some sparse."""
        draw = draw or partial(self.rng.randint, -3, 3)
        self.order, offsets = max(self.order, order), self.structure.neighbours
        cliques = [
            reference.Clique(each.seed, [offsets[j] for j in each.neighbours], each.edge_group)
            for each in self.structure.cliques(order, edges=edges)
        ]
        contexts = [
            reference.Context(seed, labels, edge)
            for seed, neighbours, group in cliques
            for labels in product(range(-1, self.n_labels), repeat=len(neighbours))
            for edge in ([None] if group < 0 else self.edge_keys)
        ]
        weights = {}
        for name in self.keys + contexts:
            density = self.rng.choice([1, 1, 2 / self.n_labels])
            weights[name] = [draw() * (self.rng.random() < density) for _ in range(self.n_labels)]
        return reference.Linear(cliques, weights)

    def blank(self, order):
        return self.linear(order, draw=int)


context_key = cache(reference.context_key)


def key_index(keys=()):
    return KeyIndex(np.array(keys, np.uint32))


def weights_of(matrix, keys=None):
    matrix = np.asarray(matrix, np.float32)
    counts, labels = (matrix != 0).sum(axis=1), np.nonzero(matrix)[1]
    arrays = counts.astype(np.uint16), labels.astype(np.uint16), matrix[matrix != 0]
    return Weights.from_arrays(matrix.shape[1], *arrays, None if keys is None else key_index(keys))


def packed_of(matrix, keys, step=1):
    counts, labels, values = weights_of(matrix).arrays()
    steps = (values / step).astype(np.int16)
    return Packed(np.shape(matrix)[1], step, np.uint32(keys), counts, labels, steps)


def outputs_of(decoder):
    """The labels of the whole batch, in a row."""
    numbers = range(decoder.source.mask.n_labels)
    return list(chain(*Answers(decoder, numbers, *[list(numbers)] * 3).labels()))


def matrix_of(weights):
    counts, labels, values = weights.arrays()
    matrix = np.zeros((len(counts), weights.n_labels))
    matrix[np.repeat(np.arange(len(counts)), counts), labels] = values
    return matrix


def all_weights(linear):
    """Those of a compiled Linear, a row for each entry of the reference's `weights`."""
    return np.concatenate([matrix_of(linear.site_weights), matrix_of(linear.context_weights)])


def sites_of(problems):
    features = [site for problem in problems for site in problem.features]
    keys, values = np.reshape(list(chain.from_iterable(features)), (-1, 2)).T
    edges = [site for problem in problems for site in problem.edges]
    return Sites(
        np.array([(problem.rows, problem.cols) for problem in problems], np.int32),
        np.array([0, *accumulate(map(len, features))], np.int64),
        keys.astype(np.uint32),
        None if (values == 1).all() else values.astype(np.float32),
        np.array(edges, np.uint32) if edges else np.empty((0, 1, 2), np.uint32),
    )


def text_input(world, n_columns, sites, edges, summed=None):
    templates = Templates(n_columns, sites, edges)
    return TextInput(*frame(world), templates, summed=summed)


def frame(world):
    """No more neighbours than needed: spare ones would hide a move that is not scored again."""
    cliques, grammar = world.structure.cliques(world.order, edges=True), None
    if world.tags:
        befores, afters = range(-1, world.n_labels), [*range(world.n_labels), reference.OUTSIDE]
        grammar = np.array(
            [[reference.may_follow(world.tags, a, b) for b in afters] for a in befores]
        )
    return world.structure.layout(cliques), Mask(world.n_labels, grammar)


def compile_linear(world, linear, table=weights_of):
    offsets = world.structure.neighbours
    cliques = [(seed, list(map(offsets.index, at)), group) for seed, at, group in linear.cliques]
    matrix = np.reshape(list(linear.weights.values()), (-1, world.n_labels))
    n_sites = len(world.keys)
    contexts = [context_key(name) for name in list(linear.weights)[n_sites:]]
    return Linear(cliques, table(matrix[:n_sites], world.keys), table(matrix[n_sites:], contexts))


class Core:
    """The compiled engine on a batch of problems, the first of which is current.

    Draw the world's weights first, since their orders decide the layout.
    """

    def __init__(self, world, *problems, source=None):
        self.world, self.source = world, source
        self.indices = np.arange(len(problems), dtype=np.int32)
        if source is not None:
            return
        self.source = ExampleInput(*frame(world))
        gold = np.array([label for problem in problems for label in problem.gold], np.int32)
        self.source.load(Examples(sites_of(problems), None, gold))
        for index, problem in enumerate(problems if world.masked else ()):
            rules = [as_rule(np.isin(range(world.n_labels), list(k))) for k in problem.allowed]
            self.source.allow(index, {site: site for site in problem.sites}, rules)
        self.source.open(0)

    def potentials(self, linear):
        """Of a reference Linear, or of one that is compiled already."""
        if isinstance(linear, reference.Linear):
            linear = compile_linear(self.world, linear)
        return Potentials(linear, self.source)

    def space(self, kind, classifier, top_k=None, gate=math.inf):
        return SPACES[kind](self.potentials(classifier), top_k or UNLIMITED, gate)

    def cost(self, linear):
        return Cost(self.potentials(linear))

    def hamming(self):
        return Hamming(self.source)

    def chunk_loss(self):
        opens, continues = ([tag[0] in each for tag in self.world.tags] for each in ("BS", "IE"))
        return ChunkF1(self.source, opens, continues)

    def callback(self, rate, update=None):
        return Callback(self.source, rate, update)

    def sum(self, first, second, scale=1):
        return Sum(first, second, scale)

    def frontier(self, space, guide=None, judge=None):
        """At the root of the current input."""
        frontier = Frontier(space, guide or self.callback(len), judge)
        frontier.restart()
        return frontier

    def search(self, space, guide, judge=None, max_steps=UNLIMITED, time_limit=math.inf, **beam):
        """Greedy, unless a `width` is given."""
        kind = Beam if beam else Greedy
        return kind(self.frontier(space, guide, judge), max_steps, time_limit, **beam)

    def level(self, linear, order, alpha=0, previous=None, **shortlist):
        return Level(self.potentials(linear), order, alpha, previous, **shortlist)

    def sweep(self, linear, width, gate=math.inf, bonus=0):
        return Sweep(self.potentials(linear), width, gate, bonus)

    def decoder(self, space=None, search=None, cascade=None):
        return Decoder(space, search, cascade)

    def classifier_learner(self, space, margin):
        return ClassifierLearner(space, margin)

    def filter_learner(self, level, margin, n_witnesses=0):
        return FilterLearner(level, margin, n_witnesses)

    def chain_learner(self, level, margin):
        return ChainLearner(level, margin)

    def ranker(self, space, linear, margin, imitate=None, heuristic=None, **how):
        """Teaches the compiled `linear`: by a beam of width `imitate`, or after a `heuristic`."""
        cost, loss = self.cost(linear), self.hamming()
        augmented = self.sum(cost, loss, -margin)
        common = (linear, cost, loss, margin, self.search(space, cost))
        if heuristic is not None:
            oracle = self.search(space, heuristic, loss)
            attacker = self.search(space, heuristic, augmented)
            return SelectionRanker(oracle, *common, attacker)
        if imitate:
            oracle = self.search(space, loss, cost, width=imitate)
            return ImitationRanker(oracle, *common, self.search(space, augmented), **how)
        return Ranker(*common, self.search(space, augmented))


# What the property tests run on, as arguments of World.
CHAINS = {
    "chain": {},
    "one label": {"n_labels": 1},
    "masked chain": {"n_labels": 4, "masked": True},
    "IOB2": {"tags": IOB2},
    "masked IOBES": {"tags": IOBES, "masked": True},
}
SETTINGS = {
    **CHAINS,
    "IOBES": {"tags": IOBES},
    "grid": {"shape": "grid"},
    "masked grid": {"shape": "grid", "masked": True},
}


def worlds(setting, count):
    return (World(f"{setting} {seed}", **SETTINGS[setting]) for seed in range(count))


def write_mask(path, labels):
    Path(path).write_bytes(mask_png(labels))
