"""Which column each model of a chain is handed."""

import io
import zipfile

import pytest
from noisy_tasks import examples

import outspace
from outspace.frontends.base import predictor_of

WORDS, TAGS = examples("tagger", 200)
CHUNKS = examples("chunker", 200)[1]
TEXT = "the old fruit flies like a green fish"


def rows(*columns):
    return [list(zip(*each, strict=True)) for each in zip(*columns, strict=True)]


@pytest.fixture(scope="module")
def models():
    lengths = [[f"L{len(word)}" for word in words] for words in WORDS]
    chunker = outspace.Chunker(features=["word[0,1]", "word[1,1]"], epochs=3)
    chunker.train(rows(WORDS, TAGS, CHUNKS)).save(file := io.BytesIO())
    tagger, other = (outspace.Tagger(epochs=3).train(rows(WORDS, x)) for x in (TAGS, lengths))
    return tagger, other, outspace.load(io.BytesIO(file.getvalue()))


def test_a_model_gets_the_column_it_was_trained_on_wherever_that_comes(models):
    tagger, other, chunker = models
    expected = outspace.pipeline(tagger, chunker)(TEXT)
    assert [chunk.label for chunk in expected] == ["NP", "VP", "NP"]
    assert outspace.pipeline(other, tagger, chunker)(TEXT) == expected
    assert outspace.pipeline(tagger, other, chunker)(TEXT) == expected
    assert (chunker.info()["reads"], chunker.info()["writes"]) == (["word", "xpos"], "chunk")


def test_a_column_that_nobody_writes_is_refused(models):
    _, other, chunker = models
    with pytest.raises(
        ValueError, match="model 2 reads xpos labels of a kind that no model before"
    ):
        outspace.pipeline(other, chunker)


def test_a_file_does_not_give_away_a_second_column():
    cells = ["4711093", "4711093", "zymurgy", "zymurgy", "quokka"]
    sentence = [("a", cell, "X") for cell in cells]
    outspace.Tagger(epochs=1).train([sentence]).save(file := io.BytesIO())
    saved = zipfile.Path(file, "model.json").read_text()
    assert not any(cell in saved for cell in cells)
    (column,) = predictor_of(outspace.load(file)).reads
    assert len(column.shares) == 2 and column.fits("", ["zymurgy", "9999999"])
    assert not column.fits("", ["zymurgy", "quokka"])


def test_every_taggers_labels_have_a_place(models):
    labels = ["NOUN|NumType=Card|Number=Plur", "VERB"]
    morphology = outspace.Tagger(epochs=3).train(
        [list(zip(["cats", "nap"], labels, strict=True))] * 5
    )
    doc = outspace.pipeline(morphology).annotate("cats nap")
    assert [(t.upos, t.feats) for t in doc] == [
        ("NOUN", "Number=Plur|NumType=Card"),
        ("VERB", None),
    ]
    assert doc.tags == {}
    doc = outspace.pipeline("en-pos", "en-upos", models[1], morphology).annotate("cats nap")
    assert doc.tags["xpos3"] == models[1].predict([["cats", "nap"]])[0]
    assert doc.tags["upos+feats"] == labels and doc.tokens[0].feats and doc.tokens[0].xpos == "NNS"


def test_a_tagger_whose_tokens_are_not_the_documents_is_refused():
    letters = outspace.Chunker(tokenizer="characters", epochs=1).train([("ab", [(0, 1, "X")])])
    by_letter = outspace.Tagger(tokenizer="characters", epochs=1).train([[("a", "X"), ("b", "Y")]])
    with pytest.raises(ValueError, match=r"model 2 labels other tokens.*the same tokenizer"):
        outspace.pipeline(by_letter, "en-pos").annotate("ab")
    assert outspace.pipeline(letters, "en-pos").annotate("ab").tokens[0].text == "ab"
    assert outspace.pipeline("en-pos", letters).annotate("ab").tokens[0].xpos
