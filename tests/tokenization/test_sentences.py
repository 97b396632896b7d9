import runpy
import tracemalloc
from itertools import pairwise, repeat
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from outspace import limits
from outspace._core.strings import word_offsets
from outspace.formats.sentences import split_sentences
from outspace.formats.streams import text_batches
from outspace.tokenization.english.words import tokenize
from outspace.tokenization.rules import ENGLISH, rule_tokenizer, segment
from outspace.tokenization.segments import Segments

WORDS = """. ? ! ... " ) , etc. No. Dr. p.m. U.S. D. in. 1. 2. 5 - # The Bob said we went cannot I
    Yahoo! Thanks, [1] 🎉 :) ----- http://a.org 1/2/2003~4:05 。 's \u2060 \u200d \ud800"""
SPACES = ["", " ", " ", " ", "\n", "\n", "\n\n", "\r\n", "\r", "\u200b", "\ufeff", " so on" * 30]
PIECES = st.tuples(st.sampled_from(WORDS.split()), st.sampled_from(SPACES)).map("".join)
TEXT = st.text() | st.lists(PIECES, max_size=20).map(lambda each: "".join(each).replace("~", " "))

# A bar stands where a sentence ends. The text is invented and its breaks are model-labelled.
KINDS = {
    "plain": [
        "Dr. Lee met Mr.\nJ. Poe of Acme Inc. on Jan. 5.| Why?| No. 7 won!",
        '"Go!" she said.| "No."| It is in the U.S.| The rest... is not.',
        "A title|\n\nA body.",
        "We use https.|\n2 people left.",
        "`` Yes . ''| He left .",
        "灯台。|海！",
        "it broke.| they sent another.| great!| you should go",
    ],
    "latin": [
        "Bring a hat, i.e. The Big One, with you.",
        "It holds (cf. The Annex) for all, viz. Tom and Ann.",
        "Okoro et al. found none.| So did Wu et al.| Later work did.",
        "We sell pens, ink, etc.| Prices vary.",
    ],
    "unlisted": [
        "See pp. 12-19 of vol. 3, ch. IV and tab. 2.",
        "Add 2 tbsp. sugar and 1 pkg. yeast.",
        "The firm (est. 1901) needs min. two staff at Apt. 4.",
        "Ask the mgr. about the equip. list.",
        "She said no.| Then she gave in.| People stared.| Set it to max.| Wait.",
        "It took 200 ms.| Latency matters.",
        "I ate a fig.| Dates are better.",
    ],
    "case": [
        "PROF. ADLER OF ACME INC. AND GEN. ROY SAT IN ROOM NO. 4.| THEY LEFT.",
        "we met mrs. okafor and sen. diaz on feb. 3 at st. mary's.",
        "I feel ill.| We sat in the sun.| Bob did not.",
    ],
    "after an abbreviation": [
        "Doors open at 7 P.M.| Tickets cost more then.",
        "It starts at 7 p.m. Friday, or 4 p.m. PST.",
        "At 5 a.m. Nora woke.",
        "She joined Brill Ltd.| Sales doubled.",
        "Brill Corp. Chairman Al Roy quit the U.S. Senate.",
        "We need plan B.| Money is short.| So am I.| Ask J. A. Poe or John F. Roy.",
        "He lives on Elm St.| She lives near St. Anne's.",
        "We met in Jan.| Snow fell on Acme Co. Ltd. in Reno, Nev.| Business stopped.",
        "It weighs 5 lbs.| Shipping is free.",
    ],
    "footnote": [
        "It fell.[a]| It rose.[citation needed]| It stayed.[2, 3]| It went. [7]| Nobody knew.",
        'He called it "odd."[^1]| Rates fell.²³| Costs rose.†| Few noticed.12,13| So it goes.',
        "It is made by Brill Inc.[3]| Sales are low.(4)| Costs are not.[5]:12| So it goes.",
    ],
    "markdown": [
        "*Really?*| Yes.| _Never again._| Run `make.`| <b>Stop.</b>| Go.",
        "# Setup|\nInstall it.|\n## 2. Use|\nrun it",
        "Needs:|\n- flour|\n- two eggs|\n* salt",
        "[Read this.](https://example.org)| Then go.",
        "Results|\nThe yield rose.",
    ],
    "missing space": [
        "It was fun!|We left in 2019.|Prices rose.|I paid.|A man came.",
        'He said "go."|Nobody went to Rome.|They stayed.',
        "Use java.util.List, Console.WriteLine or Mary.Jones@example.com with Mr.Lee.",
        "See https://example.org/a?Page and www.example.Com now.",
    ],
    "emoji": [
        "So good. 😍😍| Go now!👍🏽| Really? :)| Yes.❤️|The end.",
        "We loved it 🎉| The food was hot.",
        "I ❤️ Paris.",
    ],
    "list": [
        "Steps:|\n1. Open it|\n2. Shut it|\n10) Rest",
        "a. Mix.|\nb. Bake.|\niv. Eat.|\n2.1. Wash up.",
        "1. Mix well.| 2. Bake.",
        "The score was 2.| We lost.",
    ],
    "quotation": [
        "“Who is it?” Mrs. Roy asked.| “Me!” I said.| “Go!”| The door shut.",
        '"Run!"| Tom was already gone.',
        "They saw Oklahoma! twice and read Yahoo! News.| It was (really!) good.",
    ],
    "ellipsis": [
        "Well . . . maybe… or not... who knows.",
        "It ended. . . .| Nobody spoke.",
    ],
    "hard wrap": [
        "We sell nails, etc.\nand more, e.g.\nThe Kit.",
        "She moved to the U.S.|\nHer son stayed.",
        "See fig.\n3 and ask J.\nPoe about Acme\nInc. today.",
        "The final score was\n12.| We lost to\nThe team from Leeds.",
        '"Stop!"\r\nMaria shouted.',
    ],
    "odd space": [
        "It rained.|\u00a0We left.|\u200bThey came.|\u200e So.|\u2028Yes.|\u3000No.",
        "A title|\r\rA body|\u2029More",
        "It rained.|\u2060 We left.|\xad So.|\u200c \u200c Yes.",
    ],
    "mail": [
        "Ann Roy| 03/04/2019 10:15 AM| see you there.| Best regards,| Ann",
        "It failed on 03/04/2019 10:15 AM and again at 03/05/2019 9:00 PM EST.",
        "Read https://example.org/a| It helps.| ------| Sent by phone",
        "Thanks, Ann, for filling in _____ here.",
    ],
}


def streamed(parts):
    return [record for batch in text_batches(parts, ENGLISH) for record in batch.records]


def listed(segments):
    return [list(each) for each in segments]


@pytest.mark.parametrize("marked", [each for kind in KINDS.values() for each in kind])
def test_sentences(marked):
    expected = [each.strip().strip("\u200b\u200e\u200c\u2060\xad ") for each in marked.split("|")]
    assert [each.text for each in split_sentences(marked.replace("|", ""))] == expected


@settings(derandomize=True)
@given(TEXT)
def test_sentences_point_into_the_text(text):
    for each in split_sentences(text):
        assert each.words == tokenize(each.text) != []
        assert text.startswith(each.text, each.start)
        assert each.line == 1 + text.count("\n", 0, each.start)


@settings(derandomize=True, max_examples=300)
@given(TEXT)
def test_where_blocks_end_makes_no_difference(text):
    assert streamed(f"{line}\n" for line in text.split("\n")) == split_sentences(text)


@pytest.mark.parametrize("size", [1, 7, 300])
@pytest.mark.parametrize("line_end", [" ", "\n", "\r\n"])
def test_nor_does_where_a_read_ends_within_a_line(size, line_end):
    text = line_end.join(each.replace("|", "") for kind in KINDS.values() for each in kind)
    text = text[: 1500 * size]
    parts = (text[at : at + size] for at in range(0, len(text), size))
    assert streamed(parts) == split_sentences(text)


@pytest.mark.parametrize("tokenizer", [ENGLISH, rule_tokenizer("runs", False)], ids=str)
@pytest.mark.parametrize("piece", ["and on ", "and on\n", "x", "so on " * 250 + "and on. It "])
def test_an_endless_sentence_is_cut_alike_wherever_reads_end(tokenizer, piece, monkeypatch):
    monkeypatch.setattr(limits, "MAX_SITES", 1_000)
    text = piece * (9_000 // len(piece))
    whole = tokenizer.segment(text)
    assert "".join(whole.words) == "".join(text.split())
    assert max(map(len, (whole.words[a:b] for a, b in pairwise(whole.sentence_starts)))) <= 1_000
    for size in (13, 5_000):
        passages = list(tokenizer.passages(text[at : at + size] for at in range(0, 9_000, size)))
        assert "".join(passage.text for passage in passages) == text
        assert listed(Segments.joined(passage[:2] for passage in passages)) == listed(whole)


@pytest.mark.parametrize(
    "line", ["It rained.", "Is it Bob?", "Thanks, Bob!", 'He said "go."', "It fell.[1]", "# Title"]
)
def test_a_finished_sentence_does_not_wait_for_the_next_line(line):
    parts = iter([f"{line}\n", "more\n"])
    assert [each.text for each in next(text_batches(parts, ENGLISH)).records] == [line]
    assert next(parts) == "more\n"


@pytest.mark.parametrize("line", ["We sell pens, etc.\nThe end\n", " " * 50 + "\n"])
def test_a_stream_takes_constant_memory(line):
    tracemalloc.start()
    try:
        for _ in ENGLISH.passages(repeat(line * 10, 300)):
            pass
        assert tracemalloc.get_traced_memory()[1] < 50_000
    finally:
        tracemalloc.stop()


@settings(derandomize=True, max_examples=300)
@given(TEXT)
def test_segments_are_the_same_sentences(text):
    words, starts, ends, sentence_starts = segment(text)
    records = split_sentences(text)
    assert [words[a:b] for a, b in pairwise(sentence_starts)] == [each.words for each in records]
    assert [text[a:b] for a, b in zip(starts, ends, strict=True)] == words
    assert starts.tolist() == [each.start + at for each in records for at, _ in each.offsets()]
    assert starts.dtype == ends.dtype == sentence_starts.dtype == np.int64


@settings(derandomize=True)
@given(TEXT)
def test_without_sentences_a_text_is_one_or_none(text):
    words, _, _, sentence_starts = segment(text, sentences=False)
    assert words == tokenize(text)
    assert sentence_starts.tolist() == ([0, len(words)] if words else [0])


@pytest.mark.parametrize("words", [[""], ["b"], ["a", "a"], ["abc"], [None], [1]])
def test_words_that_are_not_in_the_text_are_refused(words):
    with pytest.raises((ValueError, TypeError)):
        word_offsets(words, "a")


def test_sentence_f1(corpora):
    benchmark = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks/tokenizer.py"))
    ewt = benchmark["load"](corpora / "ud-ewt/en_ewt-ud-test.conllu")
    assert benchmark["sentence_score"](ewt, "\n\n").f1 >= 0.88
    assert benchmark["sentence_score"](benchmark["load_wsj"](corpora), " ").f1 >= 0.96


@pytest.mark.parametrize("word", ["Step", "Chapter", "Part"])
def test_a_numbered_heading_stays_with_its_title(word):
    assert len(split_sentences(f"{word} 2. The Return")) == 1
