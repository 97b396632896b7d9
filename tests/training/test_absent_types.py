"""Further training on data that lacks some of a model's chunk types."""

import numpy as np
import pytest
from noisy_tasks import METHODS, Toy, examples, trained

import outspace
from outspace import spans

DRUGS = ["Aspirin", "Insulin", "Codeine", "Heparin", "Lithium", "Morphine"]
PEOPLE = ["Ada", "Omar", "Mei", "Tom", "Ana", "Raj"]
CITIES = ["Lima", "Oslo", "Rome", "Kyiv", "Bern", "Riga"]
WITH_NAMES = [
    f"{a} Lee took {{}} twice in {b} for 3 days." for a, b in zip(PEOPLE, CITIES, strict=True)
]
WITHOUT_NAMES = [
    "She took {} with water.",
    "He was given {} for the pain.",
    "The doctor prescribed {} again.",
    "They stopped the {} slowly.",
    "Take {} with food.",
    "A dose of {} helps.",
]


def with_drugs(frames):
    starts = [frame.index("{") for frame in frames]
    return [
        (frame.format(drug), [(start, start + len(drug), "DRUG")])
        for frame, drug, start in zip(frames, DRUGS, starts, strict=True)
    ]


def chunks(model, sentences):
    return {(n, *span) for n, words in enumerate(sentences) for span in model.spans(words)}


@pytest.mark.parametrize("epochs", [None, 2])
def test_a_new_type_is_learned_beside_the_unmarked_ones(epochs):
    model = outspace.load("en-ner").set_params(epochs=epochs)
    model.train(with_drugs(WITH_NAMES), resume=True)
    words = outspace.tokenize(WITH_NAMES[0].format(DRUGS[0]))
    assert dict(model.with_search(gate=10).spans(words, return_conf=True))[3, 4, "DRUG"] > 0.5
    found = model.spans(outspace.tokenize("Eva Kim took Warfarin twice in Paris for 5 days."))
    assert found == [(0, 2, "PERSON"), (3, 4, "DRUG"), (6, 7, "GPE"), (8, 10, "DATE")]


@pytest.mark.parametrize("frames", [WITH_NAMES, WITHOUT_NAMES], ids=["names", "no names"])
def test_the_entities_of_other_text_stay(frames, corpora):
    sentences = [[t[0] for t in s] for s in outspace.read(corpora / "ud-ewt/en_ewt-ud-dev.conllu")]
    before = chunks(outspace.load("en-ner"), sentences)
    after = chunks(outspace.load("en-ner").train(with_drugs(frames), resume=True), sentences)
    assert len(before & after) > 0.99 * len(before) > 1_000
    assert len(after - before) < 0.02 * len(before)  # Some unknown names are taken for drugs.


def test_a_little_data_that_adds_a_type_leaves_even_the_old_types_that_it_marks():
    texts = with_drugs(WITHOUT_NAMES)
    texts += [("Ask the blorft now.", [(8, 14, "PERSON")])] * 5
    words = outspace.tokenize(texts[-1][0])
    with pytest.warns(UserWarning, match="5 corrections of PERSON were not learned"):
        model = outspace.load("en-ner").train(texts, resume=True)
    assert "B-DRUG" in model.labels and (2, 3, "PERSON") not in model.spans(words)
    assert model.train(texts, resume=True).spans(words) == [(2, 3, "PERSON")]


def test_a_new_type_wins_inside_an_old_types_chunk():
    names = [f"{word} Party" for word in ("Liberal", "Labour", "Green", "Reform", "Farmers")]
    frames = ["She joined the {} of Canada.", "He left the {} again.", "We voted for the {}."]
    texts = [
        (frame.format(name), [(frame.index("{"), frame.index("{") + len(name), "PARTY")])
        for frame in frames
        for name in names
    ]
    model = outspace.load("en-ner").train(texts, resume=True)
    found = outspace.pipeline(model)("Eva Kim left the Socialist Party again.")
    assert [(x.text, x.label) for x in found] == [
        ("Eva Kim", "PERSON"),
        ("Socialist Party", "PARTY"),
    ]


def hashtags(kind):
    """Sentences in which nothing is marked but a last word."""
    inputs = [[*words, "#tag"] for words in examples("chunker", 30, seed=3)[0]]
    outputs = [["O"] * (len(words) - 1) + ["B-HASH"] for words in inputs]
    return (as_features(inputs) if kind == "sequence" else inputs), outputs


def as_features(sentences):
    return [
        [{"word": word, "start": word[0], "end": word[-1]} for word in words] for words in sentences
    ]


@pytest.mark.parametrize(
    ("kind", "method"),
    [*(("chunker", method) for method in METHODS), ("tagger", "search"), ("sequence", "search")],
)
def test_every_model_of_chunk_tags_keeps_its_old_types(kind, method):
    (inputs, outputs), (test, _) = examples("chunker", 150), examples("chunker", 60, seed=1)
    if kind == "sequence":
        inputs, test = as_features(inputs), as_features(test)
    toy = Toy.new(kind, method=method, epochs=6).fit(inputs, outputs)
    before = list(map(toy.predict, test))
    toy.fit(*hashtags(kind), resume=True)
    assert toy.accuracy(test, before) > 0.97
    # Not all: the frozen classifier may open a chunk just before, which must then go on.
    assert np.mean([toy.predict(item)[-1] == "B-HASH" for item in hashtags(kind)[0]]) > 0.9


def test_the_weights_of_the_old_labels_are_left_alone():
    toy = trained("chunker").reloaded()
    old = toy.model._predictor.model
    new = toy.fit(*hashtags("chunker"), resume=True).model._predictor.model

    def weights(model):
        table, labels = model.cost.linear.site_weights, range(old.n_labels)
        return np.array([[table.weight(key, label) for label in labels] for key in old.features])

    assert np.abs(weights(old) - weights(new)).max() <= new.cost.packed[0].step  # from rounding


def test_a_type_that_the_data_has_is_still_corrected():
    inputs, outputs = examples("chunker", 60, seed=3)
    marked = [
        ["B-VP" if word == "in" else label if "VP" in label else "O" for word, label in pairs]
        for pairs in map(zip, inputs, outputs)
    ]
    toy = trained("chunker").reloaded()
    toy.model.set_params(epochs=None)
    toy.fit(inputs, marked, resume=True)
    found = spans.decode(toy.predict(["the", "fruit", "walks", "in", "the", "light"]))
    assert found == [(0, 2, "NP"), (2, 3, "VP"), (3, 4, "VP"), (4, 6, "NP")]


def test_data_without_a_chunk_is_refused():
    with pytest.raises(ValueError, match="marks no chunk"):
        trained("chunker").reloaded().fit([["the", "fish"]], [["O", "O"]], resume=True)


def test_a_few_sentences_do_not_undo_the_calibration():
    toy = trained("chunker").reloaded()
    old = toy.model._predictor.model
    new = toy.fit(*examples("chunker", 3, seed=2), resume=True).model._predictor.model
    assert (new.gate, new.temperature, new.span_power) == (
        old.gate,
        old.temperature,
        old.span_power,
    )
