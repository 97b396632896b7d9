from itertools import product

import numpy as np
import pytest
from noisy_tasks import EVERY_MODEL, KINDS, METHODS, examples, trained

from outspace import spans


def check_list(toy, item, n):
    outputs, costs = zip(*toy.nbest(item, n), strict=True)
    assert outputs[0] == toy.predict(item)
    assert len(set(map(tuple, outputs))) == len(outputs) == n
    assert list(costs) == sorted(costs)


@pytest.mark.parametrize(("kind", "method"), EVERY_MODEL)
def test_the_outputs_are_distinct_and_sorted_and_start_with_the_answer(kind, method):
    for item in examples(kind, 30, seed=1)[0]:
        check_list(trained(kind, method), item, 6)


@pytest.mark.parametrize("search", [{"search": "none"}, {"search": "beam"}, {"space": "flipbit"}])
@pytest.mark.parametrize("kind", KINDS)
def test_the_first_is_the_answer_of_any_search(kind, search):
    for item in examples(kind, 30, seed=1)[0]:
        check_list(trained(kind).with_search(**search), item, 4)


def cost_of(toy, item, labels):
    ((_, cost),) = toy.nbest(item, 5, dict(enumerate(labels)))
    return cost


@pytest.mark.parametrize("method", METHODS)
def test_a_long_list_has_every_output_that_costs_no_less_than_the_answer(method):
    toy, words = trained("tagger", method), ["time", "flies", "fast"]
    costs = {labels: cost_of(toy, words, labels) for labels in product(toy.model.labels, repeat=3)}
    least = costs[tuple(toy.predict(words))]
    found = {tuple(labels): cost for labels, cost in toy.nbest(words, 1000)}
    assert found == pytest.approx({key: cost for key, cost in costs.items() if cost >= least})


def test_a_short_list_is_nearly_always_the_start_of_a_long_one():
    toy, same = trained("tagger"), []
    for words in examples("tagger", 40, seed=1)[0]:
        short, long = ([cost for _, cost in toy.nbest(words, n)] for n in (5, 200))
        same.append(short == pytest.approx(long[:5]))
    assert np.mean(same) >= 0.9


@pytest.mark.parametrize("scheme", ["IOB1", "IOB2", "BILOU"])
def test_chunkings_are_well_formed_and_distinct(scheme):
    toy = trained("chunker", scheme=scheme)
    outputs = [labels for labels, _ in toy.nbest(["the", "old", "fish", "walks"], 40)]
    assert len({tuple(spans.decode(labels)) for labels in outputs}) == 40
    assert all(spans.encode(spans.decode(o), 4, spans.Scheme(scheme)) == o for o in outputs)


def test_outputs_have_the_form_of_the_answer():
    assert trained("tagger").model.nbest(iter(["the"]), 2)[0][0] == [("the", "DT")]
    (grid,), _ = examples("grid", 1)
    assert [output.shape for output, _ in trained("grid").model.nbest(grid, 2)] == [(3, 4)] * 2


@pytest.mark.parametrize("method", METHODS)
def test_an_empty_sentence_has_one_output(method):
    assert trained("chunker", method).model.nbest([], 3) == [([], 0)]


def test_n_is_a_positive_whole_number():
    tagger = trained("tagger").model
    with pytest.raises(ValueError, match="at least 1"):
        tagger.nbest(["fish"], 0)
    with pytest.raises(TypeError):
        tagger.nbest(["fish"], 2.5)
    assert len(tagger.nbest(["fish"], 10**12)) <= len(tagger.labels)
