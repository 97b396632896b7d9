"""The tokenizer of the bundled pipeline."""

import io
import pickle
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import outspace
from outspace.pipelines import Pipeline
from outspace.tokenization.english.web_words import (
    in_context,
    recent_splits,
    split_fully,
    web_words,
)
from outspace.tokenization.rules import ENGLISH, WebTokenizer, rule_tokenizer
from outspace.tokenization.segments import Segments

WEB = WebTokenizer()


def sentences(text):
    words, _, _, firsts = WEB.segment(text)
    return [" ".join(words[a:b]) for a, b in pairwise(firsts)]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Oslo-based, U.S.-made, 3/4-inch", "Oslo - based , U.S. - made , 3/4 - inch"),
        ("e-mail anti-war-crimes career-wise", "e-mail anti-war - crimes career-wise"),
        ("over-the-top pre- and post-war", "over - the - top pre - and post-war"),
        ("555-010-0199 2031-01-09 8:30-12:00", "555-010-0199 2031-01-09 8:30 - 12:00"),
        ("a-b@c-d.org http://a.org/b-c_ a-b.txt", "a-b@c-d.org http://a.org/b-c _ a-b.txt"),
        ("9am-5pm $4m GBP20 3D 1st 1980's", "9 am - 5 pm $ 4 m GBP 20 3D 1st 1980's"),
        ("_Ann Lee_'s __big__ snake_case -_-", "_ Ann Lee _ 's __ big __ snake_case -_-"),
        ("## **Oslo** [Rome](http://a.it/b-c)", "## ** Oslo ** [ Rome ] ( http://a.it/b-c )"),
        ("|Oslo|http://a.no/b|Rome|", "| Oslo | http://a.no/b | Rome |"),
        ("in&nbsp;<b>Oslo</b>&mdash;yes", "in &nbsp; <b> Oslo </b> &mdash; yes"),
        ("AT&amp;T can&#39;t Caf&eacute; R&D;", "AT&amp;T ca n&#39;t Caf&eacute; R&D ;"),
        ("im sure its a cat, its own, etc.", "i m sure it s a cat , its own , etc ."),
        ("its in-house team", "its in - house team"),
    ],
)
def test_words(text, words):
    assert WEB.tokenize(text) == words.split()


def test_the_penn_rules_keep_their_hyphens():
    assert outspace.tokenize("Oslo-based at 9am") == ["Oslo-based", "at", "9am"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("see you at 5 Please bring cake", ["see you at 5", "Please bring cake"]),
        ("Hi Ann, The cake is here", ["Hi Ann ,", "The cake is here"]),
        ("It ended.&nbsp;Ann left<br>Bo too", ["It ended . &nbsp;", "Ann left <br>", "Bo too"]),
        ("She works in The Hague", None),
        ("The licence lets You copy it", None),
        ("He wrote “ Dogs Are the best ” there", None),
        ("1 ) The first item", None),
    ],
)
def test_sentences_with_no_stop(text, expected):
    assert sentences(text) == (expected or [text])
    assert len(WEB.split(text, sentences=False).sentence_starts) == 2


PIECES = [
    *"-_|.'’&;#\n 1aİ",
    "&nbsp;",
    "&#39;",
    "&amp;",
    "<b>",
    "The ",
    "no.",
    "pm",
    "www.",
    "its ",
]


@settings(max_examples=150, deadline=None, derandomize=True)
@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join), st.integers(1, 9))
def test_no_character_is_lost_however_a_stream_is_read(text, size):
    words, starts, ends, firsts = WEB.segment(text)
    assert "".join(words) == "".join(text.split())
    assert words == [text[a:b] for a, b in zip(starts, ends, strict=True)]
    parts = (text[at : at + size] for at in range(0, len(text), size))
    streamed = Segments.joined(passage[:2] for passage in WEB.passages(parts))
    assert (streamed.words, streamed.sentence_starts.tolist()) == (words, firsts.tolist())


CHUNKS = "its Your you a the dog im cannot Lets etc. No. 5 9am Rs w/ 1990's é x-y"


@settings(max_examples=200, deadline=None, derandomize=True)
@given(st.lists(st.sampled_from([*CHUNKS.split(), *' \t    ,;:)?!".(', *PIECES]), max_size=12))
def test_the_compiled_loop_gives_what_the_plain_one_does(parts):
    for text in ("".join(parts), " ".join(parts)):
        assert web_words(text) == in_context(map(split_fully, text.split()))
        assert all(recent_splits[chunk] == split_fully(chunk) for chunk in text.split())


def test_a_model_may_name_it():
    assert rule_tokenizer("english-web") == WEB != rule_tokenizer("english-web", False)


def test_it_is_saved_with_a_pipeline():
    Pipeline([], WEB).save(file := io.BytesIO())
    assert outspace.load(io.BytesIO(file.getvalue())).tokenizer == WEB
    assert pickle.loads(pickle.dumps(WEB)) == WEB != ENGLISH
