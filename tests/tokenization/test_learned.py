import pickle
import unicodedata
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import invented_treebank as invented
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from outspace.formats.treebank import document_of, running_text
from outspace.pipelines import Pipeline
from outspace.tokenization.learned import LearnedTokenizer
from outspace.tokenization.letters import ALPHABET
from outspace.tokenization.multiword import apply_edits, edits_of
from outspace.tokenization.segments import Segments
from outspace.training.tokenizer import train_tokenizer

PIECES = [
    *["Le", "du", "Dr.", "ad", "hoc", "batétusque", "fui", "Gekitaten", "." * 9, "a@b.c", "www."],
    *[". ", "? Le ", " ", " ", " ", "\n", "\r\n", "\r", "\t", "\xa0", " " * 40, "\ufeff", "\u2029"],
    *"é\u0301\u200d\U0001f1eb\U0001f44d\U0001f3fd\u0958\u1100\u1161\u212bİ漢(\0\ud800",
]
texts = st.lists(st.sampled_from(PIECES), max_size=120).map("".join)


def plain(segments):
    return [list(column) for column in segments]


def sentences(text, spaces=True):
    words, _, _, firsts = invented.tokenizer(spaces).split(text)
    return [words[a:b] for a, b in pairwise(firsts)]


def test_new_text_is_split_as_the_treebank_would():
    gold = invented.sentences(60, seed=1)
    assert plain(invented.tokenizer().split(running_text(gold))) == plain(
        document_of(gold).segments
    )


def test_a_script_without_spaces_is_learned():
    gold = document_of(invented.sentences(60, seed=1, spaces=False))
    found = invented.tokenizer(spaces=False).split(gold.text)
    starts, expected = set(found.starts), set(gold.segments.starts)
    assert len(starts ^ expected) < 0.03 * len(expected)
    assert len(found.sentence_starts) == 61
    assert len(sentences("Lebatatusfuilekitetir. Lebatatusfuilekitetir.", spaces=False)) == 2


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Du batatus", "De|le|batatus"),
        ("fui DU", "fui|DE|LE"),
        ("fui ad\n\xa0hoc batatus", "fui|ad hoc|batatus"),
        ("le\tbatatus\xa0fui", "le|batatus|fui"),
        ("fui👍🏽👨\u200d👩\u200d👧🇫🇷🇩🇪❤\ufe0f", "fui|👍🏽|👨\u200d👩\u200d👧|🇫🇷|🇩🇪|❤\ufe0f"),
        ("fui (https://a.org/b_(c)?d=e.f).", "fui|(|https://a.org/b_(c)?d=e.f|)|."),
        ("fui a.b@c-d.org, 3.14", "fui|a.b@c-d.org|,|3.14"),
        ("\ufeffПривет, हिन्दी!", "Привет|,|हिन्दी|!"),
    ],
)
def test_what_training_never_saw_is_split_sensibly(text, words):
    assert invented.tokenizer().tokenize(text) == words.split("|")


def test_a_blank_line_ends_a_sentence_and_a_word_but_one_line_break_does_not():
    assert sentences("Le ad\r\n \r\nhoc\r\nfui") == [["Le", "ad"], ["hoc", "fui"]]


def test_each_line_can_be_a_sentence():
    words, _, _, firsts = invented.tokenizer().split_lines("Fui. Fui ad\nhoc\n\ndu\n")
    assert (words, list(firsts)) == (["Fui", ".", "Fui", "ad", "hoc", "de", "le"], [0, 4, 5, 5, 7])


def test_decomposed_text_is_split_like_composed_text():
    text = running_text(invented.sentences(60, seed=1))
    decomposed = unicodedata.normalize("NFD", text)
    assert decomposed != text
    found = [[unicodedata.normalize("NFC", word) for word in s] for s in sentences(decomposed)]
    assert found == sentences(text)


def test_a_long_run_of_accents_is_never_sorted(monkeypatch):
    lengths, normalize = [], unicodedata.normalize
    tokenizer, word = invented.tokenizer(), "a" + "\u0301\u0323" * 500
    monkeypatch.setattr(
        unicodedata, "normalize", lambda form, x: lengths.append(len(x)) or normalize(form, x)
    )
    assert tokenizer.tokenize(f"e\u0301 {word} fui") == ["e\u0301", word, "fui"]
    assert max(lengths) < 32


@given(texts, st.booleans())
def test_no_character_is_lost_or_repeated(text, spaces):
    words, starts, ends, firsts = invented.tokenizer(spaces).split(text)
    tokens = [text[start:end] for start, end in dict.fromkeys(zip(starts, ends, strict=True))]
    assert "".join("".join(tokens).replace("\ufeff", "").split()) == "".join(
        text.replace("\ufeff", "").split()
    )
    assert all(word and word == word.strip() for word in words)
    assert firsts[-1] == len(words)
    assert (np.diff(firsts) > 0).all()


@given(texts, st.integers(1, 90), st.booleans())
def test_a_stream_is_split_like_the_whole_text_wherever_reads_end(noise, size, spaces):
    tokenizer = invented.tokenizer(spaces)
    prose = running_text(invented.sentences(5, seed=2, spaces=spaces))
    text = prose + noise + prose
    passages = list(tokenizer.passages(text[at : at + size] for at in range(0, len(text), size)))
    assert len(passages) > 1
    assert "".join(passage.text for passage in passages) == text
    assert plain(Segments.joined(each[:2] for each in passages)) == plain(tokenizer.split(text))


def test_a_stream_that_never_ends_a_sentence_is_not_read_again_for_each_line(monkeypatch):
    lengths, split = [], LearnedTokenizer._split
    monkeypatch.setattr(
        LearnedTokenizer, "_split", lambda *given: lengths.append(len(given[1])) or split(*given)
    )
    line = "le batatus " * 10 + "\n"
    (passage,) = invented.tokenizer().passages([line] * 500)
    assert len(passage.segments.words) == 10_000
    assert sum(lengths) < 4 * len(passage.text)


@pytest.mark.parametrize(
    ("token", "words"),
    [
        ("Au", "À le"),
        ("à", "a a"),
        ("fazê-lo", "fazer lo"),
        ("ո՞ւր", "ուր ՞"),
        ("ⲉⲩⲟϣ", "ⲉ ⲩ ⲟϣ"),
        ("நானும்", "நான் உம்"),
        ("कानावर", "_ _"),
    ],
)
def test_the_edits_of_a_multiword_token_give_its_words(token, words):
    assert apply_edits(token, edits_of(token, words.split())) == words.split()


@given(
    st.text("abc", min_size=1, max_size=6),
    st.lists(st.text("abc", min_size=1, max_size=3), min_size=2, max_size=4),
)
def test_any_token_can_be_edited_into_any_words(token, words):
    edits = edits_of(token, words)
    assert apply_edits(token, edits) == words
    assert all(a < b < len(token) for (a, _), (b, _) in pairwise(edits))


def test_a_word_seen_once_is_not_listed_and_digits_are_folded():
    gold = [*invented.sentences(), *invented.read("1\tZanzibar" + "\t_" * 8)]
    listed = train_tokenizer(gold).state().arrays["words"]
    assert ALPHABET.key("fui") in listed
    assert ALPHABET.key("Zanzibar") not in listed
    assert ALPHABET.key("4711081") == ALPHABET.key("1234567")


def test_one_sentence_is_enough_to_train():
    tokenizer = train_tokenizer(invented.read("1\tOui" + "\t_" * 8))
    assert tokenizer.tokenize("Oui, non.") == ["Oui", ",", "non", "."]


def test_a_saved_tokenizer_and_several_threads_give_the_same_words():
    text = running_text(invented.sentences())
    copy = pickle.loads(pickle.dumps(Pipeline([], invented.tokenizer()))).tokenizer
    with ThreadPoolExecutor(4) as pool:
        found = [plain(each) for each in pool.map(copy.split, [text] * 8)]
    assert found == [plain(invented.tokenizer().split(text))] * 8
