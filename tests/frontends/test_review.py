import numpy as np
import pytest
from noisy_tasks import EVERY_MODEL, KINDS, Toy, examples, trained

import outspace
from outspace.review import likely_mislabelled, worth_labelling


@pytest.mark.parametrize(("kind", "method"), EVERY_MODEL)
def test_the_inputs_worth_labelling_have_more_errors(kind, method):
    toy, (inputs, outputs) = trained(kind, method), examples(kind, 1000, seed=1)
    doubts = worth_labelling(toy.model, iter(inputs), 100)
    picked = [doubt.number for doubt in doubts]
    assert len(set(picked)) == 100
    accuracy = toy.accuracy([doubt.input for doubt in doubts], [outputs[n] for n in picked])
    assert accuracy < toy.accuracy(inputs, outputs)
    doubts_of_first = 1 - np.array(toy.confidences(inputs[picked[0]]))
    assert doubts[0].expected_errors == pytest.approx(doubts_of_first.sum())


def test_an_empty_sentence_is_not_worth_labelling_but_is_counted():
    (doubt,) = worth_labelling(trained("tagger").model, [[], ["fish"]], 5)
    assert (doubt.number, doubt.input) == (1, ["fish"])


@pytest.mark.parametrize(("kind", "method"), EVERY_MODEL)
def test_a_planted_mistake_is_near_the_top(kind, method):
    inputs, outputs = examples(kind, 100)
    if kind == "grid":
        inputs[40] = np.eye(3)[np.reshape(outputs[40], (3, 4))] * 2
    else:
        plain = next(n for n, words in enumerate(examples("tagger", 100)[0]) if words[0] == "the")
        inputs[40], outputs[40] = inputs[plain], list(outputs[plain])
    right = outputs[40][0]
    outputs[40][0] = (right + 1) % 3 if kind == "grid" else {"chunker": "O"}.get(kind, "VB")
    outputs[98] = [None] * len(outputs[98])
    outputs[99][0] = None
    toy = Toy.new(kind, method=method, epochs=4)
    suspects = likely_mislabelled(toy.model, *toy.data(inputs, outputs), folds=3)
    assert (40, toy.position(0), outputs[40][0], right) in [each[:4] for each in suspects[:15]]
    assert [each.score for each in suspects] == sorted((s.score for s in suspects), reverse=True)
    assert all(None is not each.given != each.suggested for each in suspects)


def test_a_label_that_occurs_once_is_a_suspect_and_the_model_is_left_alone():
    toy, (inputs, outputs) = trained("tagger"), examples("tagger", 60)
    before = toy.saved()
    data = [*toy.data(inputs, outputs)[0], [("the", "TD"), ("fruit", "NN"), ("walks", "VB")]]
    suspects = likely_mislabelled(toy.model, iter(data), n=5)
    assert len(suspects) == 5
    assert (60, 0, "TD", "DT") in [suspect[:4] for suspect in suspects]
    assert toy.saved() == before


@pytest.mark.parametrize("kind", KINDS)
def test_one_labelled_input_is_too_few(kind):
    toy = Toy.new(kind)
    with pytest.raises(ValueError, match="at least two"):
        likely_mislabelled(toy.model, *toy.data(*examples(kind, 1)))


@pytest.mark.parametrize("number", [0, 7])
def test_a_wrong_number_of_labels_names_the_input(number):
    inputs, outputs = examples("sequence", 10)
    outputs[number].append("NN")
    with pytest.raises(ValueError, match=f"sequence {number} has"):
        likely_mislabelled(outspace.SequenceLabeler(epochs=1), inputs, outputs)


def test_other_mistakes_are_named():
    tagger = trained("tagger").model
    with pytest.raises(TypeError, match="outspace.read"):  # noqa: RUF043
        worth_labelling(tagger, "pool.txt", 3)
    with pytest.raises(ValueError, match="n must be at least 0"):
        worth_labelling(tagger, [], -1)
    with pytest.raises(ValueError, match="folds must be at least 2"):
        likely_mislabelled(tagger, [], folds=1)
    with pytest.raises(TypeError, match="needs the labels too"):
        likely_mislabelled(outspace.SequenceLabeler(), [])
