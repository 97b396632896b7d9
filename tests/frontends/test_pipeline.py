from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

import outspace

PIECES = [
    "dog",
    "The",
    "can't",
    "é",
    "😀",
    '"',
    "(",
    ".",
    "。",
    " ",
    "\xa0",
    "\t",
    "\ufeff",
    "\x00",
]
BREAKS = ["\n", "\r\n", "\r", "\n\n", "\x0c", "\x85", "\u2028"]
TEXTS = st.lists(st.sampled_from(PIECES + BREAKS), max_size=25).map("".join) | st.text()


@pytest.fixture(scope="module")
def chunk():
    return outspace.pipeline()


@pytest.fixture(scope="module")
def tag():
    return outspace.pipeline("en-pos")


def test_offsets_count_from_the_start_of_the_text(chunk):
    text = "\r\n  The old dog is asleep.\r\n\r\nShe saw the\r\ncat."
    phrases = [(c.start, c.text) for c in chunk(text) if c.label == "NP"]
    assert phrases[0] == (4, "The old dog")
    assert phrases[-1] == (text.index("the"), "the\r\ncat")


def test_equals_tagging_and_chunking_by_hand(chunk):
    text = "The committee didn't approve the new budget on Monday."
    words = outspace.tokenize(text)
    spans = outspace.load("en-chunk").spans(outspace.load("en-pos").tag(words))
    expected = [(label, "".join(words[start:end])) for start, end, label in spans]
    assert [(c.label, c.text.replace(" ", "")) for c in chunk(text)] == expected


@given(TEXTS)
def test_the_tokens_of_any_text_are_found_where_they_stand(tag, text):
    tokens = tag(text)
    assert "".join(token.text for token in tokens) == "".join(outspace.tokenize(text))
    assert all(a.start < a.end <= b.start for a, b in pairwise(tokens))


def test_takes_models_and_paths(tmp_path):
    chunker = outspace.Chunker().train([[("in", "O"), ("New", "B-LOC"), ("York", "I-LOC")]] * 5)
    chunker.save(tmp_path / "ner.bin")
    for models in ([chunker], [tmp_path / "ner.bin"], ["en-pos", chunker]):
        assert outspace.pipeline(*models)("in New  York") == [(3, 12, "LOC", "New  York")]


def test_misuse_is_explained(chunk):
    with pytest.raises(ValueError, match="chain it after a tagger such as en-pos"):
        outspace.pipeline(outspace.Chunker().train([[("Dogs", "NNS", "B-NP")]]))
    with pytest.raises(TypeError, match="model 2 is a SequenceLabeler"):
        outspace.pipeline("en-pos", outspace.SequenceLabeler())
    with pytest.raises(TypeError, match="expected text as a str, not list"):
        chunk(["The", "dog"])
