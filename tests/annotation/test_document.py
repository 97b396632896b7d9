import html
import pickle
import re
from enum import Enum

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import outspace
from outspace.annotation.document import Document, Labels
from outspace.annotation.phrases import noun_phrases
from outspace.components import agreement
from outspace.components.lemmas import lemmas_of
from outspace.spans import Span, decode
from outspace.tokenization.segments import Segments

TEXT = "Ada Byron met the mice in Lima.\r\n\r\nThe dog's owner didn't pay 😀 $5 <b>to</b> Google."
PIECES = st.sampled_from(
    [*TEXT.split(" "), " ", "\n", "\r", "\ufeff", "\u200b", "'s", "\ud800", "é"]
)


def test_one_call_gives_everything():
    doc = outspace.annotate(TEXT)
    assert doc.tokens[4] == ("mice", 18, 22, "NNS", "NOUN", "mouse", "Number=Plur", 2, "obj")
    assert [
        token.lemma for token in doc.sentences[1].tokens[:6]
    ] == "the dog 's owner do not".split()  # noqa: SIM905
    assert doc.sentences[0].text == "Ada Byron met the mice in Lima."
    assert [(each.label, each.text) for each in doc.entities[:2]] == [
        ("PERSON", "Ada Byron"),
        ("GPE", "Lima"),
    ]
    assert "The dog's owner" in [each.text for each in doc.noun_phrases]
    assert {"The dog", "'s owner", "met"} <= {each.text for each in doc.chunks}
    assert list(doc) == doc.tokens and len(doc) == len(doc.tokens)
    assert pickle.loads(pickle.dumps(doc)).entities == doc.entities


@given(st.lists(PIECES, max_size=25).map(" ".join) | st.text(max_size=30))
def test_offsets_are_exact_and_tags_agree(text):
    doc = outspace.annotate(text)
    for each in (*doc.tokens, *doc.sentences, *doc.entities, *doc.chunks, *doc.noun_phrases):
        assert text[each.start : each.end] == each.text != ""
    assert [token for sentence in doc.sentences for token in sentence.tokens] == doc.tokens
    assert {(token.xpos, token.upos) for token in doc.tokens} <= agreement.PAIRS
    assert not any(phrase.text.startswith("'s ") for phrase in doc.noun_phrases)


def test_on_the_treebank_tags_never_contradict_and_lemmas_are_right(corpora):
    lines = (corpora / "ud-ewt/en_ewt-ud-test.conllu").read_text(encoding="utf-8").split("\n")
    text = "\n\n".join(line.partition("= ")[2] for line in lines if line.startswith("# text ="))
    doc = outspace.pipeline("en-pos", "en-upos").annotate(text)
    alone = outspace.pipeline("en-upos")(text)
    for each in (doc, outspace.annotate(text)):
        assert {(token.xpos, token.upos) for token in each.tokens} <= agreement.PAIRS
    assert any(
        (t.xpos, each.label) not in agreement.PAIRS for t, each in zip(doc, alone, strict=True)
    )

    gold = [row[2] for row in (line.split("\t") for line in lines) if row[0].isdigit()]
    sentences = outspace.read(corpora / "ud-ewt/en_ewt-ud-test.conllu")
    tagged = outspace.load("en-pos").tag_sents([word for word, _ in each] for each in sentences)
    words, tags = zip(*(pair for each in tagged for pair in each), strict=True)
    found = lemmas_of(list(words), Labels.of(tags))
    assert sum(map(str.__eq__, found, gold)) >= 0.97 * len(gold)


@pytest.mark.parametrize(
    ("words", "chunks", "expected"),
    [
        ("Ann 's aunt 's cat", [(0, 1), (1, 3), (3, 5)], [(0, 5)]),
        ("the dogs ’ owner", [(0, 2), (3, 4)], [(0, 4)]),
        ("it is Ann 's", [(0, 1), (2, 3), (3, 4)], [(0, 1), (2, 4)]),
        ("Let 's go", [(1, 2)], []),
        ("running 's appeal", [(1, 3)], [(2, 3)]),
        ("gave Ann books", [(1, 2), (2, 3)], [(1, 2), (2, 3)]),
    ],
)
def test_an_owner_and_what_it_owns_are_one_phrase(words, chunks, expected):
    found = noun_phrases(words.split(), [Span(*each, "NP") for each in chunks])
    assert [phrase[:2] for phrase in found] == expected


@pytest.mark.parametrize("text", ["It's a dog.", "She said he's the boss.", "That's Ann's idea."])
def test_a_verb_that_looks_like_a_possessive_joins_nothing(text):
    assert len(outspace.annotate(text).noun_phrases) >= 2


def test_a_pipeline_gives_what_its_models_can():
    doc = outspace.pipeline("en-upos", "en-ner").annotate(TEXT)
    assert doc.tokens[0][:6] == ("Ada", 0, 3, None, "PROPN", None)
    assert doc.entities == outspace.annotate(TEXT).entities and doc.chunks == doc.noun_phrases == []
    with pytest.raises(TypeError, match="expected text as a str"):
        outspace.annotate(["a"])


def test_tokens_and_spans_go_into_a_data_frame():
    pd = pytest.importorskip("pandas")
    doc = outspace.annotate(TEXT)
    assert " ".join(pd.DataFrame(doc.tokens)) == "text start end xpos upos lemma feats head deprel"
    assert pd.DataFrame(doc.entities)["text"][0] == "Ada Byron"


def test_a_notebook_shows_the_text_as_text():
    page = outspace.annotate(TEXT)._repr_html_()
    assert "<b>" not in page and re.search("<mark[^>]*>Ada Byron<span[^>]*>PERSON<", page)
    bare = re.sub(r"<span style.*?</span>|<[^>]*>", "", page)
    assert html.unescape(bare).strip() == TEXT


def test_tokens_and_spans_hash_as_the_tuples_that_they_equal():
    document = outspace.annotate("Ada Byron flew to Lima.")
    rows = [*document.tokens, *document.entities]
    assert len(document.entities) == 2 and list(map(hash, rows)) == [hash(tuple(x)) for x in rows]


ROWS = st.tuples(
    st.sampled_from(["dogs", "a", "'s", "’"]),
    st.sampled_from(["O", "B-NP", "I-NP", "E-NP", "S-NP", "I-VP"]),
)


@given(st.lists(st.lists(ROWS, max_size=6), max_size=4))
def test_a_columns_spans_are_those_of_each_sentence_decoded_alone(sentences):
    text = " ".join(word for rows in sentences for word, _ in rows)
    document = Document(text, Segments.of([[word for word, _ in x] for x in sentences], text))
    document.columns["chunk"] = Labels.of([tag for rows in sentences for _, tag in rows])
    chunks, phrases = [], []
    for tokens, rows in zip(document.by_sentence(document.tokens), sentences, strict=True):
        marked = decode(tag for _, tag in rows)
        joined = noun_phrases([word for word, _ in rows], marked)
        for found, own in ((chunks, marked), (phrases, joined)):
            offsets = [(tokens[a].start, tokens[b - 1].end, label) for a, b, label in own]
            found += [(a, b, label, text[a:b]) for a, b, label in offsets]
    assert (document.chunks, document.noun_phrases) == (chunks, phrases)


@pytest.mark.parametrize("subclass", [np.str_, lambda text: Enum("Text", {"A": text}, type=str).A])
def test_a_subclass_of_str_is_read_as_its_text(subclass):
    text = "Dr. Lee's dog left Lima."
    assert outspace.tokenize(subclass(text)) == outspace.tokenize(text)
    assert outspace.annotate(subclass(text)) == outspace.annotate(text)
    assert list(outspace.annotate_all([subclass(text)])) == [outspace.annotate(text)]
