"""Learn the cost of whole trees, and tune it, on sentences that the network has not learned."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from outspace._core.scoring import STEPS_PER_NAT
from outspace._core.searching import Hamming, SelectionRanker, Sum
from outspace.network.parser.layers import LinearTags
from outspace.options import Options
from outspace.search.engine import new_search
from outspace.search.trees import N_WEIGHTS, Tree, TreeEngine, TreeModel, probabilities

_GATE, _MARGIN, _RATE = 4.0, 5.0, 0.05  # in nats; the margin is for each wrong arc
_EPOCHS = 4
_AT_ONCE = 20  # sentences between two samples of the weights, for their average
_SCALES, _GATES = (0.0, 0.25, 0.5, 0.75, 1.0, 1.5), (1.5, 2.0, 3.0)
_TOLERANCE = 0.001  # of accuracy, for a narrower gate, which is faster
_TEMPERATURES = (0.8, 1.0, 1.2, 1.4, 1.7, 2.0, 2.4, 3.0)


class Unseen(NamedTuple):
    """A model, and sentences with trees that its network has not learned."""

    model: TreeModel
    words: Sequence[Sequence[str]]
    trees: Sequence[Tree]
    linear: LinearTags | None = None

    def engine(self, options: Options, learning_rate: float = 0) -> TreeEngine:
        engine = TreeEngine(self.model, options, learning_rate, self.linear)
        engine.source.load(self.words)
        engine.source.set_gold(self.trees)
        return engine

    def with_weights(self, weights: NDArray[np.float32]) -> Unseen:
        return self._replace(model=replace(self.model, weights=weights))

    def n_wrong(self, options: Options, is_judged_by_loss: bool = False) -> float:
        """Count the wrong arcs of the answers; or of the best trees that the search generates."""
        engine = self.engine(options)
        loss = Hamming(engine.source)
        decoder = engine.new_decoder(loss if is_judged_by_loss else None)
        return decoder.loss(loss, np.arange(len(self.words), dtype=np.int32))


def with_cost(held_out: Unseen, others: Sequence[Unseen], options: Options) -> TreeModel:
    """Return the held-out sentences' model with a cost, a gate and a temperature.

    One cost learns from each half of those sentences, and from all the others. Each is tuned on
    the half that it has not seen, which may scale it down to nothing, and the two are averaged.
    """
    middle, (model, words, trees, _) = len(held_out.words) // 2, held_out
    halves = [Unseen(model, words[at], trees[at]) for at in (slice(middle), slice(middle, None))]
    costs = [_learn([*others, half], options) for half in reversed(halves)]

    def scaled(scale: float) -> list[Unseen]:
        return [x.with_weights(_whole(scale * cost)) for x, cost in zip(halves, costs, strict=True)]

    def accuracy(scale: float, search: Options) -> float:
        return 1 - sum(half.n_wrong(search) for half in scaled(scale)) / sum(map(len, words))

    scale = max(_SCALES, key=lambda scale: accuracy(scale, Options(gate=_GATES[-1])))
    by_gate = {gate: accuracy(scale, Options(gate=gate)) for gate in _GATES}
    gate = next(gate for gate in _GATES if by_gate[gate] >= max(by_gate.values()) - _TOLERANCE)
    report = {
        "held_out_words": sum(map(len, words)),
        "held_out_accuracy": by_gate[gate],
        "held_out_accuracy_without_search": accuracy(0, Options(search="none")),
        "cost_scale": scale,
    }
    weights, temperature = _whole(scale * np.mean(costs, axis=0)), _temperature(scaled(scale), gate)
    return replace(model, weights=weights, gate=gate, temperature=temperature, report=report)


def _whole(weights: NDArray[np.float32]) -> NDArray[np.float32]:
    return np.rint(weights).clip(-0x7FFF, 0x7FFF)


def _learn(sources: Sequence[Unseen], options: Options) -> NDArray[np.float32]:
    """Return an averaged perceptron's weights.

    The best tree within the gate must beat what a loss-augmented search finds.
    """
    weights, total = np.zeros(N_WEIGHTS, np.float32), np.zeros(N_WEIGHTS)
    rng, greedy, portions = np.random.default_rng(options.seed), Options(gate=_GATE), []
    margin = STEPS_PER_NAT * (_MARGIN if options.margin is None else options.margin)
    for source in sources:
        engine = source.with_weights(weights).engine(greedy, _RATE * STEPS_PER_NAT)
        cost, loss = engine.cost, Hamming(engine.source)
        oracle, attacker = (
            new_search(engine.space, guide, None, greedy)
            for guide in (loss, Sum(cost, loss, -margin))
        )
        ranker = SelectionRanker(oracle, None, cost, loss, margin, oracle, attacker)
        order = rng.permutation(len(source.words)).astype(np.int32)
        portions += [(ranker, order[at : at + _AT_ONCE]) for at in range(0, len(order), _AT_ONCE)]
    for _ in range(_EPOCHS):
        for number in rng.permutation(len(portions)):
            ranker, sentences = portions[number]
            ranker.epoch(sentences)
            total += weights
    return (total / max(1, _EPOCHS * len(portions))).astype(np.float32)


def _temperature(parts: Sequence[Unseen], gate: float) -> float:
    """Choose the one whose probabilities have the least squared error."""
    errors = dict.fromkeys(_TEMPERATURES, 0.0)
    for part in parts:
        engine = part.engine(Options(gate=gate))
        for index, gold in enumerate(part.trees):
            answer = engine.decoder.output(index)
            is_right = np.all(np.equal(engine.source.tree(answer), gold), axis=1)
            rivals = engine.rivals(answer)
            for temperature in _TEMPERATURES:
                chances = probabilities(rivals, len(gold), temperature)
                errors[temperature] += float(np.square(is_right - np.array(chances)).sum())
    return min(errors, key=errors.__getitem__)
