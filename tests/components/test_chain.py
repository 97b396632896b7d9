"""Which column each model of a chain is handed."""

import io

import pytest
from noisy_tasks import examples

import outspace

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


def test_a_column_that_nobody_writes_gets_a_warning(models):
    _, other, chunker = models
    with pytest.warns(UserWarning, match="model 2 reads .* 'NN'.* no model before it writes"):
        outspace.pipeline(other, chunker)
