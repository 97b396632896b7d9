import numpy as np
import pytest
from noisy_tasks import EVERY_MODEL, METHODS, Toy, examples, flat, trained

from outspace import spans
from outspace.metrics import calibration_error


def check_informative(confidences, right):
    confidences, right = np.array(confidences), np.array(right)
    assert ((confidences > 0) & (confidences <= 1)).all()
    assert calibration_error(confidences, right) < 0.1
    doubtful, sure = np.array_split(right[np.argsort(confidences)], 2)
    assert (~doubtful).sum() > 2 * (~sure).sum()


@pytest.mark.parametrize(("kind", "method"), EVERY_MODEL)
def test_confidence_is_calibrated_and_points_at_the_errors(kind, method):
    toy, confidences, right = trained(kind, method), [], []
    for item, gold in zip(*examples(kind, 200, seed=1), strict=True):
        confidences += toy.confidences(item)
        right += list(np.array(toy.predict(item)) == gold)
    check_informative(confidences, right)


@pytest.mark.parametrize("scheme", ["IOB1", "IOB2", "IOBES"])
def test_so_is_the_confidence_of_spans(scheme):
    chunker, confidences, right = trained("chunker", scheme=scheme).model, [], []
    for words, gold in zip(*examples("chunker", 300, 1, scheme), strict=True):
        rated = chunker.spans(words, return_conf=True)
        assert [span for span, _ in rated] == chunker.spans(words)
        confidences += [confidence for _, confidence in rated]
        right += [span in spans.decode(gold) for span, _ in rated]
    check_informative(confidences, right)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("kind", ["tagger", "chunker"])
def test_asking_for_confidence_changes_no_label(kind, method):
    model, sentences = trained(kind, method).model, [*examples(kind, 50, seed=1)[0], []]
    rated = model.tag_sents(sentences, threads=2, return_conf=True)
    assert [[token[:-1] for token in each] for each in rated] == model.tag_sents(sentences)
    assert rated == [model.tag(words, return_conf=True) for words in sentences]


@pytest.mark.parametrize("method", METHODS)
def test_marginals_sum_to_one_and_favour_the_answer(method):
    model, (inputs, _) = trained("sequence", method).model, examples("sequence", 30, seed=1)
    for rows, labels in zip(model.predict_marginals(inputs), model.predict(inputs), strict=True):
        for row, label in zip(rows, labels, strict=True):
            assert list(row) == model.classes_
            assert sum(row.values()) == pytest.approx(1)
            assert row[label] == max(row.values())


@pytest.mark.parametrize("scheme", ["IOB1", "IOB2"])
def test_marginals_of_chunk_tags_are_in_the_users_scheme(scheme):
    words, outputs = examples("chunker", 100, scheme=scheme)
    inputs = [[[word] for word in each] for each in words]
    model = Toy.new("sequence", loss="f1", epochs=3).fit(inputs, outputs).model
    for rows in model.predict_marginals(inputs):
        assert np.allclose([sum(row.values()) for row in rows], 1)
        assert {label[0] for label in rows[0]} == set("BIO")
        assert rows[0]["B-NP" if scheme == "IOB1" else "I-NP"] == 0


@pytest.mark.parametrize(("kind", "method"), EVERY_MODEL)
def test_a_forced_label_is_certain(kind, method):
    toy, ((item,), _) = trained(kind, method), examples(kind, 1)
    for label in toy.model.labels[:2]:
        assert toy.confidences(item, {1: label})[1] == pytest.approx(1)


def test_an_ambiguous_word_is_less_sure_than_a_plain_one():
    the, _, _, flies = flat(
        trained("tagger").model.tag(["the", "fruit", "fish", "flies"], return_conf=True)
    )
    assert flies < the


def test_calibration_is_saved():
    toy, words = trained("chunker"), ["time", "flies", "like", "fish"]
    loaded = toy.reloaded()
    assert loaded.confidences(words) == toy.confidences(words)
    assert loaded.model.spans(words, return_conf=True) == toy.model.spans(words, return_conf=True)


def test_with_no_time_it_rests_on_the_first_guesses_and_still_points_at_the_errors():
    inputs, outputs = examples("tagger", 200, seed=1)
    unhurried = trained("tagger").with_search(max_steps=0)
    hurried = trained("tagger").with_search(time_limit=0)
    thorough, guessed = (
        np.concatenate(list(map(toy.confidences, inputs))) for toy in (unhurried, hurried)
    )
    right = np.concatenate(list(map(hurried.predict, inputs))) == np.concatenate(outputs)
    assert not np.allclose(guessed, thorough)
    assert guessed[~right].mean() < guessed[right].mean() - 0.05
