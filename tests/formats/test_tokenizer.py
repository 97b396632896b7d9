import runpy
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from outspace.formats import read, tokenizer
from outspace.formats.sentences import split_sentences
from outspace.formats.tokenizer import token_offsets, tokenize

TEXT = st.text() | st.text(" \n.?!,'\"()-@:/aAsnt1\u0301\u200d\ud800。")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("I can't, she’s sure.", "I ca n't , she ’s sure ."),
        ("Cannot or dont", "Can not or do nt"),
        ('"Dr. J. Lee (of the U.S.) left..."', '" Dr. J. Lee ( of the U.S. ) left ... "'),
        ("$1,000.50, or .5% at 7:45!", "$ 1,000.50 , or .5 % at 7:45 !"),
        ("well-known and/or AT&T--yes", "well-known and / or AT&T -- yes"),
        ("<Al.Bo@ex.com>, http://ex.com/a?b=1.", "< Al.Bo@ex.com > , http://ex.com/a?b=1 ."),
        ("#moss @fern:) the end.Next", "#moss @fern :) the end . Next"),
        ("Well, why don't you ?", "Well , why do n't you ?"),
        ("¿Cafe\u0301, sen\u0303or?", "¿ Cafe\u0301 , sen\u0303or ?"),
        ("हिन्दी बोलो।", "हिन्दी बोलो ।"),
        ("مَرْحَبًا، می\u200cروم؟", "مَرْحَبًا ، می\u200cروم ؟"),
        ("灯台、海。", "灯台 、 海 。"),
        ("hi👩🏽\u200d🔬❤\ufe0f🇳🇴🇸🇪#\ufe0f\u20e3", "hi 👩🏽\u200d🔬 ❤\ufe0f 🇳🇴 🇸🇪 #\ufe0f\u20e3"),
        ("", ""),
    ],
)
def test_tokens(text, expected):
    assert tokenize(text) == expected.split()


@pytest.mark.parametrize("ending", [" .", ""])
def test_treebank_text_is_left_as_it_is(ending):
    text = "`` Acme Corp. 's 3\\/4 -LRB- US$ 5 -RRB- is n't a '80s U.S.-made one , '' he said"
    assert tokenize(text + ending) == (text + ending).split()


@given(TEXT)
def test_offsets_cover_every_character_but_whitespace(text):
    tokens = tokenize(text)
    assert [text[start:end] for start, end in token_offsets(text)] == tokens
    assert all(tokens)
    assert "".join(tokens) == "".join(text.split())


@pytest.mark.parametrize("unit", ["a", ".", "a.", "a-", "www.", "a@", "1,", "é\u0301", ".)", "'"])
def test_a_huge_chunk_does_not_blow_a_pattern_up(unit):
    text = unit * (200_000 // len(unit)) + "x"
    assert "".join(word for each in split_sentences(text) for word in each.words) == text


def test_the_memory_of_chunks_is_bounded(monkeypatch):
    monkeypatch.setattr(tokenizer, "_MOST_REMEMBERED", 10)
    assert len(tokenize(" ".join(f"x{n}y," for n in range(100)))) == 200
    assert len(tokenizer._recent_splits) <= 10


@pytest.mark.parametrize(
    "sentences",
    [
        ["Dr. Lee met Mr.\nJ. Poe of Acme Inc. on Jan. 5.", "Why?", "No. 7 won!"],
        ['"Go!" she said.', '"No."', "It is in the U.S.", "The rest... is not."],
        ["A title", "\n\nA body."],
        ["`` Yes . ''", "He left ."],
        ["灯台。", "海！"],
    ],
)
def test_sentences(sentences):
    found = split_sentences(" ".join(sentences))
    assert [each.text for each in found] == [sentence.strip() for sentence in sentences]


@given(TEXT)
def test_sentences_point_into_the_text_and_lose_nothing(text):
    sentences = split_sentences(text)
    for each in sentences:
        assert each.words
        assert text.startswith(each.text, each.start)
        assert each.line == 1 + text.count("\n", 0, each.start)
    assert "".join(word for each in sentences for word in each.words) == "".join(text.split())


def test_the_wsj_sample_is_left_as_it_is(corpora):
    for sentence in read(corpora / "wsj-sample/combined"):
        words = [word for word, _ in sentence]
        assert tokenize(" ".join(words)) == words


def test_token_f1_on_ewt(corpora):
    benchmark = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks/tokenizer.py"))
    sentences = benchmark["load"](corpora / "ud-ewt/en_ewt-ud-test.conllu")
    gold = [word for _, words, _ in sentences for word in words]
    predicted = [word for text, _, _ in sentences for word in tokenize(text)]
    assert benchmark["score"](gold, predicted).f1 >= 0.975
