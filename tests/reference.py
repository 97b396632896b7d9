"""Slow, obvious versions of what the compiled core does. Nothing here imports outspace.

Every output is decoded and scored from scratch, and a cascade lists all outputs.
"""

import math
import re
import unicodedata
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby, product
from statistics import fmean
from typing import NamedTuple

import numpy as np

OUTSIDE = UNKNOWN = -1


@dataclass
class Problem:
    """One input, with its gold labels and the rules that an output must obey."""

    rows: int
    cols: int
    n_labels: int
    features: list  # for each site, (key, value) pairs
    edges: list  # for each site and group, keys; 0 is none
    gold: tuple
    allowed: list | None = None  # for each site, a set of labels
    tags: tuple | None = None  # the labels' names, if they are chunk tags

    @property
    def sites(self):
        return range(self.rows * self.cols)

    def neighbour(self, site, offset):
        row, col = site // self.cols - offset[0], site % self.cols - offset[1]
        return row * self.cols + col if 0 <= row < self.rows and 0 <= col < self.cols else OUTSIDE

    def permits(self, site, label):
        return self.allowed is None or label in self.allowed[site]

    def may_follow(self, before, label):
        return self.tags is None or may_follow(self.tags, before, label)

    def is_valid(self, output):
        pairs = zip((OUTSIDE, *output), (*output, OUTSIDE), strict=True)
        return all(map(self.permits, self.sites, output)) and all(
            self.may_follow(*pair) for pair in pairs
        )

    def outputs(self):
        return list(filter(self.is_valid, product(range(self.n_labels), repeat=len(self.sites))))

    @cached_property
    def viable(self):
        """For each site, the labels from which a valid output can be finished."""
        found = [[OUTSIDE]]
        for site in reversed(self.sites):
            labels = (label for label in range(self.n_labels) if self.permits(site, label))
            found.insert(0, [a for a in labels if any(self.may_follow(a, b) for b in found[0])])
        return found


def may_follow(tags, before, label):
    """In IOB2, or in IOBES if any tag ends a chunk. Either label may be OUTSIDE."""
    before, tag = ("O" if each == OUTSIDE else tags[each] for each in (before, label))
    if tag[0] in "IE":
        return before[0] in "BI" and before[1:] == tag[1:]
    return not (before[0] in "BI" and any(name[0] == "E" for name in tags))


class Clique(NamedTuple):
    seed: int
    offsets: tuple  # (rows up, columns left) of each neighbour
    edge_group: int  # or -1


class Context(NamedTuple):
    """A feature made of a clique's earlier labels, and perhaps of an edge feature."""

    seed: int
    labels: tuple
    edge: int | None = None


@dataclass
class Linear:
    cliques: list
    weights: dict = field(default_factory=dict)  # {a key or a Context: [for each label]}

    def features(self, problem, site, output):
        yield from problem.features[site]
        for seed, offsets, group in self.cliques:
            neighbours = [problem.neighbour(site, offset) for offset in offsets]
            labels = tuple(OUTSIDE if at == OUTSIDE else output[at] for at in neighbours)
            for edge in [None] if group < 0 else filter(None, problem.edges[site][group]):
                yield Context(seed, labels, edge), 1

    def label_scores(self, problem, site, output):
        rows = [
            (self.weights[name], value)
            for name, value in self.features(problem, site, output)
            if name in self.weights
        ]
        return [sum(row[label] * value for row, value in rows) for label in range(problem.n_labels)]

    def score(self, problem, output):
        return sum(
            self.weights[name][label] * value
            for site, label in enumerate(output)
            for name, value in self.features(problem, site, output)
            if name in self.weights
        )


def hamming(problem, output):
    return sum(gold not in (UNKNOWN, own) for gold, own in zip(problem.gold, output, strict=True))


def chunks(tags, output):
    found = []
    for site, label in enumerate(output):
        if tags[label][0] in "BS":
            found.append((site, site, tags[label][2:]))
        elif tags[label][0] in "IE":
            start, _, kind = found.pop()
            found.append((start, site, kind))
    return set(found)


def chunk_loss(problem, output):
    gold, predicted = chunks(problem.tags, problem.gold), chunks(problem.tags, output)
    f1 = 2 * len(gold & predicted) / (len(gold) + len(predicted)) if gold or predicted else 1
    return (1 - f1) * 2 * max(1, len(gold))


class State(NamedTuple):
    output: tuple
    forced: dict  # {site: label}


@dataclass
class Space:
    kind: str  # "lds" or "flipbit"
    problem: Problem
    classifier: Linear
    top_k: int | None = None
    gate: float = math.inf

    def ranking(self, site, output):
        """The (label, score) pairs that may come after `output[:site]`, best first."""
        scores = self.classifier.label_scores(self.problem, site, output)
        before = output[site - 1] if site else OUTSIDE
        labels = [k for k in self.problem.viable[site] if self.problem.may_follow(before, k)]
        return [(k, scores[k]) for k in sorted(labels, key=lambda k: -scores[k])]

    def decode(self, forced):
        """The classifier's output given these discrepancies; None if they cannot be obeyed."""
        output = []
        for site in self.problem.sites:
            output.append(forced[site] if site in forced else self.ranking(site, output)[0][0])
            if not self.problem.may_follow(output[site - 1] if site else OUTSIDE, output[site]):
                return None
        return tuple(output)

    def root(self):
        return State(self.decode({}), {})

    def offers(self, site, state):
        if self.kind == "lds" and site in state.forced:
            return []
        ranked = self.ranking(site, state.output)[: self.top_k]
        floor = ranked[0][1] - self.gate
        return [label for label, score in ranked if score >= floor and label != state.output[site]]

    def successors(self, state):
        """{(site, label): state}, by site and then in the classifier's order."""
        found = {}
        for site in self.problem.sites:
            for label in self.offers(site, state):
                forced = {**state.forced, site: label}
                flipped = (*state.output[:site], label, *state.output[site + 1 :])
                output = self.decode(forced) if self.kind == "lds" else flipped
                if output is not None and self.problem.is_valid(output):
                    found[site, label] = State(output, forced)
        return found

    def errors(self):
        """The imitation errors and the recurrent errors."""
        gold = self.problem.gold
        imitated = [self.ranking(site, gold)[0][0] for site in self.problem.sites]
        return hamming(self.problem, imitated), hamming(self.problem, self.root().output)


def greedy(space, guide, judge, max_steps):
    """The earliest generated of the outputs that `judge` rates lowest."""
    state = space.root()
    generated = [state.output]
    for _ in range(max_steps):
        successors = space.successors(state).values()
        generated += [each.output for each in successors]
        best = min([state, *successors], key=lambda each: guide(each.output))
        if best is state:
            break
        state = best
    return min(generated, key=judge)


def beam(space, guide, judge, max_steps, width, patience=math.inf):
    kept, expanded, answer, waited = [space.root()], [], space.root().output, 0
    while kept and len(expanded) < max_steps and waited < patience:
        expanded.append(kept.pop(0))
        successors = space.successors(expanded[-1]).values()
        best = min([answer, *(each.output for each in successors)], key=judge)
        answer, waited = best, waited + 1 if best == answer else 0
        seen = {each.output for each in kept + expanded}
        kept += [each for each in successors if each.output not in seen]
        kept = sorted(kept, key=lambda each: (guide(each.output), judge(each.output)))[:width]
    return answer


def sweep(problem, linear, order, width, gate):
    kept = [(0, ())]
    for site in problem.sites:
        longer = [
            (score + linear.label_scores(problem, site, prefix)[label], (*prefix, label))
            for score, prefix in kept
            for label in problem.viable[site]
            if problem.may_follow(prefix[-1] if prefix else OUTSIDE, label)
        ]
        by_ending = {each[1][max(0, site + 1 - order) :]: each for each in sorted(longer)}
        ranked = sorted(by_ending.values(), reverse=True)[:width]
        kept = [each for each in ranked if each[0] >= ranked[0][0] - gate]
    return kept[0][1]


def assignments(output, order):
    return [(site, tuple(output[max(0, site - order) : site + 1])) for site in range(len(output))]


def max_marginals(scores, order):
    """From {output: score} to {assignment: the best score of an output that contains it}."""
    found = {}
    for output, score in scores.items():
        for assignment in assignments(output, order):
            found[assignment] = max(score, found.get(assignment, -math.inf))
    return found


def threshold(scores, order, alpha):
    marginals = max_marginals(scores, order).values()
    return alpha * max(marginals) + (1 - alpha) * fmean(marginals)


def survivors(scores, order, alpha):
    """The outputs that lose none of their assignments."""
    marginals, cut = max_marginals(scores, order), threshold(scores, order, alpha) - 1e-6
    return [y for y in scores if all(marginals[each] >= cut for each in assignments(y, order))]


def hashed(seed, values):
    """The key of a feature. Model files hold these, so they can never change."""
    for value in values:
        seed = (seed ^ value) * 0x9E3779B97F4A7C15 % 2**64
        seed ^= seed >> 29
    return seed * 0xD6E8FEB86659FD93 % 2**64 >> 32


def context_key(context):
    edge = [] if context.edge is None else [context.edge]
    return hashed(context.seed, [label + 2 for label in context.labels] + edge)


BRACKETS = {"-lrb-": "(", "-rrb-": ")", "-lsb-": "[", "-rsb-": "]", "-lcb-": "{", "-rcb-": "}"}


def view(token, transform, size):
    word = re.sub(r"\\([/*])", r"\1", re.sub("[‘’`]", "'", re.sub("[“”„]", '"', token)))
    word = '"' if word == "''" else BRACKETS.get(word.lower(), word)
    lower = "".join(character.lower()[0] for character in word)
    runs = (list(run)[:size] for _, run in groupby(map(_character_class, word)))
    quotes = {'"': ("“", "”"), "'": ("‘", "'")}.get(word)
    quoted = word
    if quotes and token[0] in "`‘“'’":
        quoted = quotes[token[0] in "'’"]
    elif quotes:
        quoted = token[0]
    return {
        "cell": token,
        "quoted": quoted,
        "word": word,
        "lower": lower,
        "norm": re.sub(r"\d", "0", lower),
        "prefix": lower[:size],
        "suffix": lower[::-1][:size][::-1],
        "shape": "".join(map("".join, runs))[:12],
    }[transform]


def _character_class(character):
    tests = {"x": str.islower, "X": str.isupper, "d": str.isdecimal, "a": str.isalpha}
    return next((name for name, test in tests.items() if test(character)), character)


def template_key(template, sentence, site):
    """A template is (seed, parts), and a part is (column, offset, transform, size)."""

    def atom(column, offset, transform, size):
        if not 0 <= site + offset < len(sentence):
            return int(offset > 0)
        text = view(sentence[site + offset][column], transform, size)
        return hashed(0x27220A95, [ord(character) + 1 for character in text])

    seed, parts = template
    return hashed(seed, [atom(*part) for part in parts])


PICTURE = "☺"


def folded(word):
    """One spelling for what a network is to read alike."""

    def replacement(character):
        category, code = unicodedata.category(character), ord(character)
        if category == "Cf" or 0xFE00 <= code <= 0xFE0F:
            return ""
        if 0x1F000 <= code <= 0x1FAFF or (category == "So" and 0x2300 <= code <= 0x2BFF):
            return PICTURE
        lookalikes = dict(zip("«»‹›´ʼ‐‑", "“”‘’''--", strict=True))
        return "$" if category == "Sc" else lookalikes.get(character, character)

    word = unicodedata.normalize("NFKC", "".join(map(replacement, word)))
    return re.sub(f"{PICTURE}+", PICTURE, word)


def word_keys(word):
    """Those of its nine views, and then that of the word as written."""
    word = folded(word)
    views = [("norm", 0), ("shape", 2), *(("suffix", size) for size in (1, 2, 3, 4))]
    views += [*(("prefix", size) for size in (1, 2, 3)), ("word", 0)]
    seen = [view(word, *each) for each in views]
    if seen[-1] in ('"', "'"):  # Opening and closing quotes stay apart.
        marks = dict.fromkeys("`‘“", "“‘") | dict.fromkeys("'’", "”'")
        seen = [marks[word[0]][seen[-1] == "'"] if word[0] in marks else word[0]] * len(views)
    return [
        hashed(0x27220A95 + (kind << 32), [ord(character) + 1 for character in text])
        for kind, text in enumerate(seen, 1)
    ]


def network_scores(network, sentence):
    """For each word: its scores in steps, those with the refiner's, and its sure label or -1."""
    head, layers = network.head, network.trunk.layers | network.head.layers
    rows = dict(zip(network.trunk.keys.tolist(), network.trunk.rows.astype(int) - 128, strict=True))
    sure = dict(zip(head.sure_keys.tolist(), head.sure_labels.tolist(), strict=True))

    def layer(name, inputs):
        weights, biases, factors = (each.astype(int) for each in layers[name])
        return (weights @ inputs + biases) * factors >> 16

    def vector(site):
        keys = word_keys(sentence[site])[:-1] if 0 <= site < len(sentence) else [int(site > 0)]
        summed = sum((rows[key] for key in keys if key in rows), 0 * rows[0])
        inner = layer("inner", (summed + 128).clip(0, 255)).clip(0, 255)
        return (layer("outer", inner) + summed + 128).clip(0, 255)

    def hidden(site):
        terms = (layer("spread", vector(site + at - 2)).reshape(5, -1)[at] for at in range(5))
        total = sum(term.clip(-128, 127) for term in terms)
        return total.clip(0, 255) * (0 <= site < len(sentence))

    answers = []
    for site, word in enumerate(sentence):
        refined = quick = layer("output", hidden(site)) + layer("own", vector(site))
        if len(quick) > 1 and max(quick) - sorted(quick)[-2] < head.doubt:
            around = np.concatenate([hidden(site + offset) for offset in head.offsets])
            refined = quick + layer("correction", layer("refiner", around).clip(0, 255))
        answers.append((quick.tolist(), refined.tolist(), sure.get(word_keys(word)[-1], -1)))
    return answers
