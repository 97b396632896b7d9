import re
import runpy
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from outspace import read
from outspace.formats.sentences import split_sentences
from outspace.formats.tokenizer import token_offsets, tokenize
from outspace.tokenization.english import words as tokenizer

TEXT = st.text() | st.text(" \n.?!,'\"()-@:/aAsnt1\u0301\u200d\ud800。")
INVISIBLE = re.compile(r"[\s\xad\u061c\u180e\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufeff]")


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
        # Addresses
        ("«https://ex.org/a», ‘www.ex.org/b’…", "« https://ex.org/a » , ‘ www.ex.org/b ’ …"),
        ("(see https://ex.org/Moss_(plant)).", "( see https://ex.org/Moss_(plant) ) ."),
        (
            "[it](https://ex.org/a) **ex.org/b?c=1**",
            "[ it ] ( https://ex.org/a ) ** ex.org/b?c=1 **",
        ),
        ("localhost:80/a, 10.0.0.1:80; s3://b/k!", "localhost:80/a , 10.0.0.1:80 ; s3://b/k !"),
        ("http://ex.org/é👍 http://ex.org/a。次", "http://ex.org/é 👍 http://ex.org/a 。 次"),
        ("o'neil+a.b@ex.co.uk's a%b@ex.org.", "o'neil+a.b@ex.co.uk 's a%b@ex.org ."),
        ("Link:https://ex.org/#a, ex.org's", "Link : https://ex.org/#a , ex.org 's"),
        # Invisible characters
        ("a\u200bb\ufeff \u200ec\u200f, \u202ad\u202c", "a b c , d"),
        ("co\xadop\xad \u2060a\u2060b\u2060. \u200c \u200d", "co\xadop a\u2060b ."),
        ("灯台。\u200d海", "灯台 。 海"),
        ("Rene\u0301's cafe\u0301'll do", "Rene\u0301 's cafe\u0301 'll do"),
        # Apostrophes
        ("don`t we‘re I＇m OʼNeil", "do n`t we ‘re I ＇m OʼNeil"),
        ("I'd've, he’ll’ve, couldn't've", "I 'd 've , he ’ll ’ve , could n't 've"),
        ("`ls` and ‘go’ and 5′", "` ls ` and ‘ go ’ and 5 ′"),
        # Symbols in names
        ("C/C++, C++17, g++ and C#.", "C / C++ , C++17 , g++ and C# ."),
        (".NET (.pdf) Disney+ A+ Ke$ha", ".NET ( .pdf ) Disney+ A+ Ke$ha"),
        ("C#'s C++-like a+b 1+1 item#3", "C# 's C++-like a + b 1 + 1 item # 3"),
        ("fun :p ok:P ;p :-/ :'( <3 ^_^ :))", "fun :p ok :P ;p :-/ :'( <3 ^_^ :))"),
        ("**Note:** key:pair", "** Note : ** key : pair"),
        # Periods
        ('Try "plan B."', 'Try " plan B . "'),
        ("J. A. Poe got an A. So did I.", "J. A. Poe got an A . So did I ."),
        ("mr. roy said no. See No. 5, fig. 2.", "mr. roy said no . See No. 5 , fig. 2 ."),
        ("It fell.² In 1990.The m² rose.12", "It fell . ² In 1990 . The m² rose . 12"),
        # Not tokenized, though the last mark stands apart
        ("Is it €5 or #1 [new] ?", "Is it € 5 or # 1 [ new ] ?"),
        ("IT'S JOHN'S !", "IT 'S JOHN 'S !"),
        ("ok. bye !", "ok . bye !"),
        ("wait...what ?", "wait ... what ?"),
        ("yes,no 🎉ok !", "yes , no 🎉 ok !"),
    ],
)
def test_tokens(text, expected):
    assert tokenize(text) == expected.split()


@pytest.mark.parametrize("ending", [" .", ""])
def test_treebank_text_is_left_as_it_is(ending):
    text = "`` Acme Corp. 's 3\\/4 -LRB- US$ 5 -RRB- is n't a '80s U.S.-made one , '' he said"
    assert tokenize(text + ending) == (text + ending).split()


@given(TEXT)
def test_offsets_cover_every_visible_character(text):
    tokens = tokenize(text)
    assert [text[start:end] for start, end in token_offsets(text)] == tokens
    assert all(tokens)
    words = [word for each in split_sentences(text) for word in each.words]
    for each in (tokens, words):
        assert INVISIBLE.sub("", "".join(each)) == INVISIBLE.sub("", text)


UNITS = "a . a. a- www. a@ 1, é\u0301 .) ' a's .@ :) a.b/( a+ 🎉 .[1 1/"


@pytest.mark.parametrize("unit", UNITS.split())
def test_a_huge_chunk_does_not_blow_a_pattern_up(unit):
    text = unit * (100_000 // len(unit)) + "x"
    assert "".join(word for each in split_sentences(text) for word in each.words) == text


def test_the_memory_of_chunks_is_bounded(monkeypatch):
    monkeypatch.setattr(tokenizer, "_MOST_REMEMBERED", 10)
    assert len(tokenize(" ".join(f"x{n}y," for n in range(100)))) == 200
    assert len(tokenizer.recent_splits) <= 10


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


def test_tokenizing_does_not_import_numpy():
    code = "import sys, outspace; outspace.tokenize('Hi.'); sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
