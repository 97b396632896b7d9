import random

import pytest
import reference_problems
from toy_problem import Segmenting, examples, trained

from outspace._core.searching import Frontier
from outspace.search.problems import decisions


@pytest.mark.parametrize("kind", ["lds", "flipbit"])
@pytest.mark.parametrize("most_bytes", [0, 1 << 20], ids=["forgetting", "remembering"])
def test_a_random_walk_meets_the_successors_and_costs_of_the_reference(kind, most_bytes):
    predictor, rng = (
        trained().with_search(space=kind, gate=float("inf"))._predictor,
        random.Random(0),
    )
    weights = [predictor.model.parts[name].table.of for name in ("classifier", "cost")]
    n_skipped = 0
    for x in examples(30, seed=1)[0]:
        engine = predictor.engine(Segmenting(), [x])
        engine.source.most_for_one = most_bytes
        engine.source.open(0)
        slow = reference_problems.Space(kind, Segmenting(), x, *weights)
        frontier, (output, forced) = Frontier(engine.space, engine.cost), slow.root()
        frontier.restart()
        for _ in range(5):
            assert decisions(engine.space.output()) == output
            moves = slow.successors(output, forced)
            gaps = {move: slow.total(to) - slow.total(output) for move, (to, _) in moves.items()}
            assert frontier.successors() == pytest.approx(gaps, abs=1e-5)
            frontier.take(*(move := rng.choice(sorted(moves))))
            output, forced = moves[move]
            n_skipped += any(output[at : at + 1] != (forced[at],) for at in forced)
    assert n_skipped > 10  # discrepancies that had become illegal


def test_a_wide_beam_finds_the_cheapest_of_all_outputs():
    def outputs(x, made=()):
        longer = [outputs(x, (*made, choice)) for choice in Segmenting().choices(x, made)]
        return [output for each in longer for output in each] or [made]

    model = trained().with_search(search="beam", beam_width=500, gate=float("inf"))
    cost = model._predictor.model.parts["cost"].table.of
    for x in examples(8, seed=2)[0]:
        slow = reference_problems.Space("lds", Segmenting(), x, None, cost)
        cheapest = min(map(slow.total, outputs(x)))
        assert slow.total(model.predict([x])[0]) == pytest.approx(cheapest, abs=1e-5)
