"""A model with a network can do all that a linear one can."""

import pickle

import numpy as np
import pytest
from noisy_tasks import examples, flat, trained
from students import network_of, taught

import outspace
from outspace import spans
from outspace.metrics import calibration_error

pytestmark = pytest.mark.parametrize("kind", ["tagger", "chunker"])
INPUTS = examples("tagger", 60, seed=1)[0]


def test_it_is_about_as_good_as_its_teacher(kind):
    data = examples(kind, 300, seed=1)
    assert taught(kind).accuracy(*data) > trained(kind).accuracy(*data) - 0.04


def test_files_and_pickles_give_the_same_labels(kind):
    toy = taught(kind)
    expected = toy.model.tag_sents(INPUTS)
    assert toy.reloaded().model.tag_sents(INPUTS) == expected
    assert pickle.loads(pickle.dumps(toy.model)).tag_sents(INPUTS) == expected
    assert toy.reloaded().saved() == toy.saved()


def test_threads_and_kernels_agree(kind, each_kernel):
    model = taught(kind).model
    expected = list(map(model.tag, INPUTS * 30))
    assert all(each == expected for each in each_kernel(lambda: model.tag_sents(INPUTS * 30, 2)))


def test_constraints_overrule_even_a_sure_word(kind):
    toy, label = taught(kind), {"tagger": "VB", "chunker": "B-VP"}[kind]
    words = ["fruit", "walks", "in", "the", "light"]
    assert len(network_of(toy).head.sure_keys) and toy.predict(words)[2] != label
    assert toy.predict(words, {2: label})[2] == label
    assert toy.with_search(tag_dictionary={"in": [label]}).predict(words)[2] == label


def test_nbest_and_explain_agree_with_the_answer(kind):
    toy = taught(kind).with_search(gate=4)
    for words in INPUTS[:15]:
        (answer, cost), *others = toy.nbest(words, 4)
        explanation = toy.model.explain(words)
        assert answer == toy.predict(words) == explanation.labels
        assert len(others) == 3 and all(cost <= other for _, other in others)
        assert explanation.cost == pytest.approx(cost)
        for step in explanation.steps:
            assert sum(reason.support for reason in step.reasons) == pytest.approx(step.gain)
    assert "network" in str(explanation)


def test_confidence_tells_where_it_differs_from_its_teacher(kind):
    inputs, toy = examples(kind, 300, seed=1)[0], taught(kind)
    confidences = np.concatenate(list(map(toy.confidences, inputs)))
    ours, theirs = (np.concatenate(list(map(t.predict, inputs))) for t in (toy, trained(kind)))
    # The temperature is fitted to 40 held-out words, which give the agreement only to within a
    # standard error of 0.035, and of equally good fits the least confident is taken. So allow two
    # standard errors, but only on the side of caution. A tagger holds out ten times as many.
    assert calibration_error(confidences, ours == theirs) < 0.07
    assert confidences.mean() < (ours == theirs).mean() + 0.01 * (kind == "tagger")
    assert confidences[ours != theirs].mean() < confidences[ours == theirs].mean() - 0.05


def test_further_training_adds_a_label_and_keeps_the_rest(kind):
    label = {"tagger": "HASH", "chunker": "B-HASH"}[kind]
    inputs, outputs = examples(kind, 40, seed=3)
    toy = taught(kind).reloaded()
    toy.fit([[*each, "#tag"] for each in inputs], [[*each, label] for each in outputs], resume=True)
    assert toy.reloaded().predict(["the", "fish", "walks", "#tag"])[-1] == label
    data = examples(kind, 200, seed=1)
    assert toy.accuracy(*data) > taught(kind).accuracy(*data) - 0.05


def test_a_base_gives_new_labels_a_head_start_and_the_model_stands_alone(kind, tmp_path):
    def renamed(n, seed):
        pairs = zip(*examples(kind, n, seed), strict=True)
        return [[(w, x if x == "O" else f"{x}2") for w, x in zip(*p, strict=True)] for p in pairs]

    (base := tmp_path / "base.bin").write_bytes(taught(kind).saved())
    front_end, few, test = type(taught(kind).model), renamed(5, 4), renamed(200, 1)
    front_end(base=base).train(few).save(tmp_path / "mine.bin")
    base.unlink()
    mine = outspace.load(tmp_path / "mine.bin")
    assert mine.accuracy(test) > front_end().train(few).accuracy(test) + 0.03
    assert str(tmp_path) not in repr(mine.info())
    again = front_end(base=taught(kind).model).train(few)
    assert again.tag_sents(INPUTS) == mine.tag_sents(INPUTS)


def test_a_base_goes_with_partial_labels_lexicons_and_one_sentence(kind):
    toy = taught(kind)
    (sentences,) = toy.data(*examples(kind, 12))
    sentences[0][0] = (sentences[0][0][0], None)
    lexicons = {"gazetteers": {"food": ["green fish"]}, "clusters": {"fish": "01"}}
    for data in (sentences, sentences[1:2]):
        model = type(toy.model)(base=toy.model, **lexicons).train([[], *data])
        assert model.accuracy(data) > 0.8


def test_a_base_without_a_network_is_refused(kind):
    toy = trained(kind)
    with pytest.raises(outspace.ModelError, match="has no network"):
        type(toy.model)(base=toy.model).train(*toy.data(*examples(kind, 5)))


def test_eagerness_is_for_chunkers_and_changes_how_much_they_find(kind):
    if kind == "tagger":
        with pytest.raises(TypeError, match="no option 'eagerness'"):
            taught(kind).with_search(eagerness=1)
        return
    for toy in (taught(kind), trained(kind), trained(kind, "cascade")):
        variants = [toy.with_search(eagerness=value) for value in (-12, 0, 12)]
        found = [[spans.decode(flat(t)) for t in v.model.tag_sents(INPUTS)] for v in variants]
        covered = [sum(end - start for each in f for start, end, _ in each) for f in found]
        assert covered[0] < covered[1] <= covered[2]
        assert variants[0].reloaded().model.tag_sents(INPUTS) == variants[0].model.tag_sents(INPUTS)
