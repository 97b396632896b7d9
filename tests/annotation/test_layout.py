import json
import pickle
import re
from functools import cache

import invented_treebank as invented
import parsers
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import outspace
from outspace import Document

TEXT = "Ada Byron met the mice in Lima.\r\n\r\nThe dog's owner paid 😀 $5 |\tto Google \ud800."
TREEBANK_TEXT = " ".join(each.text for each in invented.read(parsers.conllu(8, seed=1)))


@cache
def mixed():
    """Has a further tagger with numbers for labels, and spans that overlap and cut tokens."""
    numbers = outspace.Tagger().train([[("Ada", 1), ("met", 2), ("mice", 3)]])
    texts = [("Ada met Lima.", [(0, 2, "AD"), (8, 10, "LI")])] * 4
    letters = outspace.Chunker(tokenizer="characters").train(texts)
    return outspace.pipeline("en-pos", numbers, "en-chunk", "en-ner", letters)


def assert_round_trip(doc):
    record = doc.to_dict()
    assert json.loads(json.dumps(record, allow_nan=False)) == record
    back = Document.from_dict(json.loads(json.dumps(record)))
    for each in (back, pickle.loads(pickle.dumps(back))):
        assert each == doc and hash(each) == hash(doc) and each.to_dict() == record
        for name in ("text", "tokens", "sentences", "tags", "entities", "chunks", "noun_phrases"):
            assert getattr(each, name) == getattr(doc, name)
    for name in ("sentences", "entities", "chunks", "noun_phrases"):
        for span, spelt in zip(getattr(doc, name), record[name], strict=True):
            touched = [n for n, x in enumerate(doc) if x.start < span.end and span.start < x.end]
            assert list(doc.tokens_of(span)) == touched
            assert list(range(spelt["start_token"], spelt["end_token"])) == touched
    assert record["tokens"] == [token._asdict() for token in doc.tokens]


@settings(max_examples=20)
@given(st.lists(st.sampled_from([*TEXT.split(" "), "\n", "\ufeff"]), max_size=12).map(" ".join))
def test_any_english_text_makes_the_round_trip(text):
    assert_round_trip(outspace.annotate(text))
    assert_round_trip(mixed().annotate(text))


def test_further_tags_and_spans_that_cut_tokens_make_the_round_trip():
    assert_round_trip(doc := mixed().annotate("Ada met Lima."))
    assert doc.to_dict()["tags"]["xpos2"][:2] == [1, 2]
    assert {"Li", "Lima"} <= {each.text for each in doc.entities}


def test_trees_and_multiword_tokens_make_the_round_trip():
    assert_round_trip(doc := parsers.pipeline().annotate(TREEBANK_TEXT))
    shared = next(n for n, x in enumerate(doc) if doc.tokens[n + 1].start == x.start)
    assert doc.tokens_of(doc.tokens[shared]) == range(shared, shared + 2)


def test_tokens_of_takes_offsets_and_refuses_what_is_not_of_the_document():
    doc = outspace.pipeline("en-pos").annotate("Ada met  Lima.")
    found = [list(doc.tokens_of(each)) for each in [(1, 5), (7, 9), (1, 1), (0, 14)]]
    assert found == [[0, 1], [], [], [0, 1, 2, 3]]
    for foreign in [(3, 15), (2, 1), outspace.annotate("Bob left.").sentences[0]]:
        with pytest.raises(ValueError, match="no part of this document"):
            doc.tokens_of(foreign)
    with pytest.raises(TypeError, match="counts tokens"):
        doc.tokens_of(outspace.Span(0, 1, "X"))


def edited(path, value):
    """A record of "Ada met Bob. Go.", with one value changed."""
    record = outspace.pipeline("en-pos").annotate("Ada met Bob. Go.").to_dict()
    record["tokens"][0]["head"] = 1
    record["entities"] = [{"start": 0, "end": 3, "label": "PERSON"}]
    *keys, last = (int(key) if key.isdigit() else key for key in path.split())
    place = record
    for key in keys:
        place = place[key]
    place[last] = value
    return record


@pytest.mark.parametrize(
    ("path", "value"),
    [
        ("tokens 0 lemma", "x"),
        ("tokens 2 head", 1),
        ("entities 0 label", "X"),
        ("chunks", [{"start": 0, "end": 3, "label": "VP"}]),
        ("tags", {"xpos2": list("abcdef")}),
        ("sentences", [{"start_token": 0, "end_token": 6}]),
        ("text", "Ada met Bob. Go. "),
    ],
)
def test_documents_that_differ_in_anything_are_unequal(path, value):
    doc = Document.from_dict(edited("note", "Other keys are ignored."))
    assert doc.entities == [(0, 3, "PERSON", "Ada")] and doc != doc.text
    assert Document.from_dict(edited(path, value)) != doc


@pytest.mark.parametrize(
    ("path", "value", "message"),
    [
        ("version", 2, "version 2, but this outspace reads 1"),
        ("tokens", None, "'tokens' must be a list"),
        ("tokens 1", "met", "tokens[1] must be an object"),
        ("tokens 1 start", "4", "tokens[1]['start'] must be a whole number, not '4'"),
        ("tokens 1 lemma", [], "tokens[1]['lemma'] must be a string"),
        ("tokens 1 end", 10**30, "tokens[1] runs from 4 to"),
        ("tokens 2 start", 0, "tokens[2] lies before"),
        ("tokens 1 head", 4, "tokens[1] has the head 4, which is not in its sentence"),
        ("tokens 1 head", 0, "is its own ancestor"),
        ("sentences 0 end_token", 3, "each of the 6 tokens once"),
        ("text", "Ada saw Bob. Go.", "sentences[0] is 'Ada met Bob.', but the text has"),
        ("entities 0 text", "Bob", "entities[0] is 'Bob', but the text has 'Ada'"),
        ("entities 0 start", -1, "entities[0] runs from -1"),
        ("tags", {"xpos2": ["a"]}, "a label for each token"),
        ("tags", {"xpos": list("abcdef")}, "'xpos' cannot be the name"),
    ],
)
def test_a_malformed_record_is_refused_by_name(path, value, message):
    with pytest.raises(ValueError, match=re.escape(message)):
        Document.from_dict(edited(path, value))


def test_what_is_no_document_is_refused():
    with pytest.raises(TypeError, match="not str"):
        Document.from_dict("{}")
    with pytest.raises(ValueError, match="under 'annotation'"):
        Document.from_dict({"id": 1, "annotation": {}})
    with pytest.raises(ValueError, match="has no 'version'"):
        Document.from_dict({})
