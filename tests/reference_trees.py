"""Slow, obvious versions of the parser's network, classifier, spaces and cost; and random parsers.

A tree here is a list of (head, relation) pairs, in which the root is its own head.
"""

import math
from dataclasses import replace
from itertools import combinations, pairwise, product

import numpy as np

from outspace import Parser
from outspace._core.parsing import LONGEST_PIECE, MOST_RELATIONS, distance_buckets
from outspace._core.scoring import BOUNDARY_KEYS, MOST_VIEWS, STEPS_PER_NAT, word_keys
from outspace.network.layers import Layer, Trunk, scan_names
from outspace.network.parser.layers import ParserNetwork
from outspace.options import Options
from outspace.prediction.trees import TreePredictor
from outspace.search.trees import N_WEIGHTS, TreeLabels, TreeModel

WORDS = [
    "The", "the", "old", "dog", "dogs", "saw", "a", "cat", "in", "Lima", "and", "it", "barked",
    "naïvely", "1999", ",", ".", "“", "”", "☺",
]  # fmt: skip
RELATIONS = ("root", "nsubj", "obj", "parataxis")
FINE_COUNTS = (1, 3, 2)
_BUCKETS = distance_buckets()
_N_DISTANCES = (max(_BUCKETS) + 8) // 8 * 8
_MOST_PAIRED, _MOST_COUNTED = 6, 7


def random_network(seed, n_relations=4, units=32, n_scans=2, extreme=False):
    """With `extreme`, most numbers are at the ends of their ranges, and sums wrap around."""
    rng = np.random.default_rng(seed)

    def draw(low, high, shape, kind):
        usual = rng.integers(low, high + 1, shape, kind)
        ends = (-64, 63) if kind is np.int8 else (np.iinfo(kind).min, np.iinfo(kind).max)
        is_end = rng.random(shape) < extreme * (0.8 if np.dtype(kind).itemsize == 1 else 0.2)
        return np.where(is_end, rng.choice(ends, shape), usual).astype(kind)

    def layer(n_out, n_in, gain=200, zero=0):
        weights = draw(-64, 63, (n_out, n_in), np.int8)
        biases = draw(-3000, 3000, n_out, np.int32) - zero * weights.sum(axis=1)
        factors = draw(gain // 2, gain * (200 if extreme else 1), n_out, np.int32)
        return Layer(weights, biases.astype(np.int32), factors)

    layers = {
        "inner": layer(64, 32, zero=128),
        "outer": layer(32, 64),
        "spread": layer(5 * units, 32, zero=128),
    }
    for terms, mix in map(scan_names, range(n_scans)):
        layers |= {terms: layer(4 * units, units, 2000), mix: layer(units, 3 * units, 100, 64)}
    keys = np.unique(np.append(word_keys(WORDS, MOST_VIEWS)[:, :-1], np.uint32(BOUNDARY_KEYS)))
    trunk = Trunk(keys, draw(100, 156, (len(keys), 32), np.uint8), layers, MOST_VIEWS)
    heads = {
        "coarse": layer(len(FINE_COUNTS), units + 32, zero=90),
        "fine": layer(sum(FINE_COUNTS), units + 32, zero=90),
        "project": layer(4 * units + _N_DISTANCES, units, zero=50),
        "relations": layer(n_relations - 1, units, zero=30),
    }
    distances = draw(-30, 30, (_N_DISTANCES, units), np.int16)
    return ParserNetwork(trunk, heads, FINE_COUNTS, 2**31 - 1 if extreme else 600, distances)


def random_model(seed, n_relations=4, **shape):
    tags = [(f"U{u}", f"X{u}{x}", None) for u, n in enumerate(FINE_COUNTS) for x in range(n)]
    names = [*RELATIONS, *(f"r{n}" for n in range(n_relations))][:n_relations]
    weights = np.random.default_rng(seed).integers(-25, 26, N_WEIGHTS).astype(np.float32)
    labels = TreeLabels(tuple(tags), tuple(names))
    return TreeModel(random_network(seed, n_relations, **shape), labels, weights)


def lightened(model):
    """Quarter the weights, so that every layer's products can be summed in 16 bits."""

    def light(weights, biases, factors):
        return Layer(np.rint(weights / 4).astype(np.int8), biases // 4, factors * 4)

    network = model.network
    trunk, heads = ({n: light(*x) for n, x in y.layers.items()} for y in (network.trunk, network))
    trunk = replace(network.trunk, layers=trunk)
    return replace(model, network=replace(network, trunk=trunk, layers=heads))


def parser_of(model):
    return Parser._around(TreePredictor(model, Options()))


def random_words(seed, n_words):
    return np.random.default_rng(seed).choice([*WORDS, "unseen"], n_words).tolist()


def labels_of(tree):
    return [head * MOST_RELATIONS + relation for head, relation in tree]


def tree_of(labels):
    return [divmod(label, MOST_RELATIONS) for label in labels]


def is_tree(heads):
    """The root's head is None or -1."""
    below = {}
    for site, head in enumerate(heads):
        below.setdefault(-1 if head is None else head, []).append(site)
    reached = list(below.get(-1, ()))
    for site in reached:
        reached += below.get(site, ())
    return len(below.get(-1, ())) == 1 and len(reached) == len(heads)


def plain_heads(tree):
    return [-1 if head == site else head for site, (head, _) in enumerate(tree)]


def all_trees(n_words, n_relations):
    for heads in product(range(n_words), repeat=n_words):
        if is_tree([-1 if head == site else head for site, head in enumerate(heads)]):
            kinds = [[0] if h == site else range(1, n_relations) for site, h in enumerate(heads)]
            yield from (list(zip(heads, each, strict=True)) for each in product(*kinds))


def crossed(tree):
    """The pairs of words whose arcs cross. The root's arc comes from after the last word."""
    arcs = [sorted((site, len(tree) if h == site else h)) for site, (h, _) in enumerate(tree)]
    return [
        (one, other)
        for (one, (a, b)), (other, (c, d)) in combinations(enumerate(arcs), 2)
        if a < c < b < d or c < a < d < b
    ]


def pieces(n_words):
    size = math.ceil(n_words / math.ceil(n_words / LONGEST_PIECE))
    return list(pairwise([*range(0, n_words, size), n_words]))


def _wrapped(numbers):
    return (numbers + 0x8000) % 0x10000 - 0x8000


def _apply(layer, inputs):
    weights, biases, factors = (each.astype(np.int64) for each in layer)
    return _wrapped((inputs @ weights.T + biases) * factors >> 16)


def trunk_units(trunk, words, first, end):
    """The hidden units and the vectors of some words. The window sees past them; no scan does."""
    rows = dict(zip(trunk.keys.tolist(), trunk.rows.astype(np.int64) - 128, strict=True))
    before, after = ([[key]] * 2 for key in BOUNDARY_KEYS)
    views = [*before, *word_keys(words, trunk.n_views)[:, :-1].tolist(), *after][first : end + 4]
    summed = np.array([sum((rows[k] for k in keys if k in rows), 0 * rows[0]) for keys in views])
    inner = _apply(trunk.layers["inner"], (summed + 128).clip(0, 255)).clip(0, 255)
    vectors = (_wrapped(_apply(trunk.layers["outer"], inner) + summed) + 128).clip(0, 255)
    terms = _apply(trunk.layers["spread"], vectors).clip(-128, 127).reshape(len(views), 5, -1)
    hidden = sum(terms[at : at + end - first, at] for at in range(5)).clip(0, 255)
    for names in map(scan_names, range(trunk.n_scans)):
        terms, mix = (trunk.layers[name] for name in names)
        gates_on, gates_back, values_on, values_back = np.split(_apply(terms, hidden), 4, axis=1)
        states = _scan(gates_on, values_on), _scan(gates_back[::-1], values_back[::-1])[::-1]
        hidden = (hidden + _apply(mix, np.hstack([hidden, *states])).clip(min=0)).clip(max=255)
    return hidden, vectors[2:-2]


def _scan(gates, values):
    state, levels = 0 * gates[0], []
    for gate, value in zip(gates.clip(0, 255), values, strict=True):
        levels.append((((state + 8) >> 4) + 128).clip(0, 255))
        state = state + (((value - state).clip(-0x8000, 0x7FFF) * gate + 128) >> 8)
    return np.array(levels)


class Sentence:
    """A model's scores of one piece of a sentence, with sites counted from the piece's start."""

    def __init__(self, model, words, piece=None, more=0):
        network, self.weights = model.network, model.weights
        hidden, vectors = trunk_units(network.trunk, words, *(piece or (0, len(words))))
        self.sites, units = range(len(hidden)), np.hstack([hidden, vectors])
        coarse = _apply(network.layers["coarse"], units) + more
        self.coarse = np.trunc(coarse).argmax(axis=1).tolist()
        firsts, fine = np.cumsum([0, *network.fine_counts]), _apply(network.layers["fine"], units)
        self.fine = [
            int(firsts[tag] + scores[firsts[tag] : firsts[tag + 1]].argmax())
            for tag, scores in zip(self.coarse, fine, strict=True)
        ]
        projected, n_link = _apply(network.layers["project"], hidden), network.distances.shape[1]
        n_query = (projected.shape[1] - _N_DISTANCES) // 2 - n_link
        cuts = np.cumsum([n_query, n_query, _N_DISTANCES, n_link])
        queries, keys, distances, as_dependant, as_head = np.split(projected, cuts, axis=1)
        offsets = np.subtract.outer(self.sites, self.sites).T
        buckets = np.take(_BUCKETS, offsets + len(_BUCKETS) // 2, mode="clip")
        products = queries.clip(-128, 127) @ keys.clip(-64, 63).T * network.factor >> 16
        self.heads = _wrapped(products + np.take_along_axis(distances, buckets, 1)).tolist()
        links = _wrapped(as_dependant[:, None] + as_head + network.distances[buckets]).clip(0, 255)
        self.relations = _apply(network.layers["relations"], links)  # from relation 1 on

    def arcs(self, site):
        kinds = range(1, self.relations.shape[2] + 1)
        return [(head, kind) for head in self.sites for kind in ([0] if head == site else kinds)]

    def score(self, site, arc):
        """The head's score plus the relation's log probability, in whole steps."""
        head, relation = arc
        if head == site:
            return self.heads[site][head]
        gaps = (self.relations[site, head] - self.relations[site, head].max()).tolist()
        total = sum(round(0x10000 * math.exp(gap / STEPS_PER_NAT)) for gap in gaps) / 0x10000
        return self.heads[site][head] + gaps[relation - 1] - round(STEPS_PER_NAT * math.log(total))

    def trails_by(self, site, arc):
        head, relation = arc
        scores = self.relations[site, head].tolist()
        gap = 0 if head == site else max(scores) - scores[relation - 1]
        return max(self.heads[site]) - self.heads[site][head] + gap

    def classify(self, forced, allowed):
        """Return the classifier's tree after these arcs, or None if it is left with no choice."""
        chosen = {}

        def is_open(site, head):
            if head == site:
                return all(other != arc[0] for other, arc in chosen.items())
            while head in chosen and chosen[head][0] != head:
                head = chosen[head][0]
            return head != site

        def doubt(site):
            best, second, *_ = [*sorted(self.heads[site], reverse=True), 0]
            return -math.inf if site in allowed else second - best

        for site in [*forced, *sorted(set(self.sites) - set(forced), key=lambda s: (doubt(s), s))]:
            if site in forced or site in allowed:
                arcs = [forced[site]] if site in forced else self.ranked(site, math.inf, allowed)
                arc = next((arc for arc in arcs if is_open(site, arc[0])), None)
                if arc is None:
                    return None
            else:
                heads = [head for head in self.sites if is_open(site, head)]
                head = max(heads, key=self.heads[site].__getitem__)
                arc = head, 0 if head == site else 1 + int(self.relations[site, head].argmax())
            chosen[site] = arc
        return [chosen[site] for site in self.sites]

    def ranked(self, site, gate, allowed):
        if site in allowed:
            return sorted(allowed[site], key=lambda arc: (-self.score(site, arc), arc))
        ranked = sorted((self.trails_by(site, arc), arc) for arc in self.arcs(site))
        return [arc for gap, arc in ranked if gap <= gate]

    def successors(self, tree, forced, allowed, is_lds, revisits, top_k, gate):
        """Return {(site, arc): the tree that this move gives}."""
        found = {}
        for site in self.sites if revisits else set(self.sites) - set(forced):
            for arc in set(self.ranked(site, gate, allowed)[:top_k]) - {tree[site]}:
                kept = forced if is_lds else dict(enumerate(tree))
                if successor := self.classify({**kept, site: arc}, allowed):
                    found[site, arc] = successor
        return found

    def features(self, tree):
        """Yield (site, the feature's number, three values)."""
        tags = self.coarse
        for head, (_, own) in enumerate(tree):
            below = [site for site in self.sites if tree[site][0] == head != site]
            kinds = [tree[site][1] for site in below]
            sided = [2 * tree[site][1] + (site > head) for site in below]
            for pair in pairwise([-1, *sided, -1]):
                yield head, 0, (tags[head], *pair)
            for at, site in enumerate(below):
                yield head, 1, (sided[at], tags[below[at - 1]] if at else -1, tags[site])
                yield head, 2, (own, sided[at], 0)
                yield head, 3, (own, sided[at], tags[head] << 16 | tags[site])
                for other in kinds[:at][-_MOST_PAIRED:]:
                    yield head, 4, (*sorted((kinds[at], other)), 0)
            mixed = sum(kind * 0x9E3779B1 ^ kind * 0x85EBCA6B % 2**32 >> 13 for kind in kinds)
            yield head, 5, (tags[head], mixed % 2**32 >> 1, 0)
            yield head, 6, (tags[head], own, min(len(below), _MOST_COUNTED))
        for pair in crossed(tree):
            yield from ((site, 7, (tree[site][1], 0, 0)) for site in pair)

    def cost(self, tree):
        weights = sum(self.weights.item(_place(f, *values)) for _, f, values in self.features(tree))
        return -weights - sum(map(self.score, self.sites, tree))


def _place(feature, a, b, c):
    key = (feature + 1) * 0x9E3779B97F4A7C15 + a * 0xC2B2AE3D27D4EB4F
    key = (key + b * 0x165667B19E3779F9 + c * 0xA0761D6478BD642F) % 2**64
    return (key ^ key >> 32) * 0xD6E8FEB86659FD93 % 2**64 * N_WEIGHTS >> 64
