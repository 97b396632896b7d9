import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from noisy_tasks import EVERY_MODEL, KINDS, METHODS, SCHEMES, Toy, examples, hidden, trained

import outspace
from outspace import spans
from outspace.search.labels import UNKNOWN, ChunkCoding


@pytest.mark.parametrize(("kind", "method"), EVERY_MODEL)
def test_half_the_labels_teach_nearly_as_much(kind, method):
    inputs, outputs = examples(kind, 300)
    half = Toy.new(kind, method=method, epochs=6).fit(inputs, hidden(outputs))
    test = examples(kind, 150, seed=1)
    assert None not in half.model.labels
    assert half.accuracy(*test) > trained(kind, method).accuracy(*test) - 0.07


@pytest.mark.parametrize(
    "options",
    [{"loss": "f1"}, {"learner": "imitation"}, {"space": "flipbit"}, {"history": "own"}],
    ids=str,
)
@pytest.mark.parametrize("scheme", SCHEMES)
def test_chunks_are_learned_through_gaps_in_any_scheme(scheme, options):
    inputs, outputs = examples("chunker", 200, scheme=scheme)
    toy = Toy.new("chunker", epochs=4, **options).fit(inputs, hidden(outputs))
    assert toy.accuracy(*examples("chunker", 60, 1, scheme)) > 0.7


@pytest.mark.parametrize("marks_ends", [False, True])
@pytest.mark.parametrize("scheme", SCHEMES)
def test_a_gap_never_changes_what_a_known_chunk_tag_means(scheme, marks_ends):
    _, outputs = examples("chunker", 200, scheme=scheme)
    coding = ChunkCoding.fit_chunks(hidden(outputs), marks_ends)
    assert coding.scheme == spans.Scheme(scheme)
    whole, partial = coding.encode(outputs), coding.encode(hidden(outputs))
    known = partial != UNKNOWN
    assert known.mean() > 0.15
    assert (partial[known] == whole[known]).all()


@pytest.mark.parametrize("method", METHODS)
def test_chunk_tags_that_no_filling_can_join_do_not_stop_training(method):
    inputs, outputs = examples("chunker", 50, scheme="IOBES")
    inputs += [["the", "old", "fish"]] * 3
    outputs += [["B-NP", None, "E-VP"], [None, "E-NP", "I-NP"], ["O", None, "B-NP"]]
    toy = Toy.new("chunker", method=method, epochs=3).fit(inputs, outputs)
    assert toy.accuracy(*examples("chunker", 50, 1, "IOBES")) > 0.6


@pytest.mark.parametrize("scheme", SCHEMES)
@given(st.lists(st.sampled_from([None, None, "O", "B-A", "I-A", "E-A", "I-B", "S-B"]), min_size=1))
def test_the_gaps_in_any_chunk_tags_can_be_filled(scheme, labels):
    _, outputs = examples("chunker", 9, scheme=scheme)
    coding = ChunkCoding.fit_chunks([labels], True, ChunkCoding.fit_chunks(outputs, True))
    following = coding.grammar[0]
    for number in coding.encode([labels]):
        fits = (np.arange(len(coding.names)) == number) | (number == UNKNOWN)
        following = coding.grammar[1:][following[:-1] & fits].any(axis=0)
    assert following[-1]


@pytest.mark.parametrize("kind", KINDS)
def test_an_input_with_no_known_label_is_passed_over(kind):
    inputs, outputs = examples(kind, 21)
    outputs[20] = [None] * len(outputs[20])
    toy = Toy.new(kind, epochs=2).fit(inputs, outputs)
    assert toy.model.info()["training"]["inputs"] == 20


def test_a_marker_in_a_file_means_unknown(tmp_path):
    path = tmp_path / "some.conll"
    path.write_text("the DT\nfish ?\n\na ?\nfish NN\n")
    tagger = outspace.Tagger().train(outspace.read(path, unknown="?"))
    assert tagger.tag(["the", "fish"]) == [("the", "DT"), ("fish", "NN")]
    assert tagger.labels == ["DT", "NN"]


def test_void_cells_are_unknown():
    inputs, outputs = examples("grid", 40)
    with_void = [[9 if label is None else label for label in each] for each in hidden(outputs)]
    plain = Toy.new("grid", epochs=2).fit(inputs, hidden(outputs))
    voided = Toy.new("grid", epochs=2, void=9).fit(inputs, with_void)
    assert np.array_equal(plain.model.predict(inputs), voided.model.predict(inputs))


def test_scores_leave_unknown_labels_out():
    tagger = trained("tagger").model
    gold = [[("the", "DT"), ("fish", None), ("a", "VB")]]
    assert tagger.accuracy(gold) == 0.5
    errors = tagger.search_errors(gold)
    assert errors["generation_loss"] + errors["selection_loss"] == 0.5


@pytest.mark.parametrize("kind", KINDS)
def test_some_label_must_be_known(kind):
    inputs, outputs = examples(kind, 5)
    with pytest.raises(ValueError, match="no labels to learn from"):
        Toy.new(kind).fit(inputs, hidden(outputs, 1))
