import io
import json
import unicodedata
from functools import cache

import invented_treebank as invented
import pytest
from hypothesis import given
from hypothesis import strategies as st

import outspace
from outspace._core.lexical import lemma_key
from outspace.training.lemmatizer import rule_of, train_lemmatizer


def treebank(words):
    rows = (f"1\t{form}\t{lemma}\t{upos}" + "\t_" * 6 for form, lemma, upos in words)
    return invented.read("\n\n".join(rows))


def lemmas(lemmatizer, forms, upos):
    return lemmatizer.lemmas(forms, upos, [None] * len(forms), [None] * len(forms))


@cache
def trained():
    return train_lemmatizer(invented.sentences())


def test_new_words_get_their_prefixes_suffixes_and_case_by_rule():
    for each in invented.sentences(60, seed=1):
        assert trained().lemmas(each.forms, each.upos, each.feats, each.xpos) == each.lemmas


def test_decomposed_forms_get_composed_lemmas_and_odd_ones_stay():
    forms = [unicodedata.normalize("NFD", "bétatir"), "", "👍", "x" * 10_000]
    found = trained().lemmas(forms, ["NOUN"] * 4, ["Number=Plur"] * 4, [None] * 4)
    assert found == ["bétatus", *forms[1:]]


words = st.text("abAB+áİßΣ가각", min_size=1, max_size=6)


@given(st.dictionaries(st.tuples(words, st.sampled_from("XY")), words, min_size=1, max_size=12))
def test_every_training_word_gets_its_own_lemma(table):
    lemmatizer = train_lemmatizer(treebank((form, x, upos) for (form, upos), x in table.items()))
    assert lemmas(lemmatizer, *zip(*table, strict=True)) == list(table.values())


@pytest.mark.parametrize(
    "pairs",
    [
        [("보수를", "보수+를"), ("게임을", "게임+을")],
        [("bhean", "bean"), ("mhòr", "mòr")],
        [("ανθρώπων", "άνθρωπος"), ("αγγέλων", "άγγελος")],
        [("飲んだ", "飲む"), ("楽しんだ", "楽しむ")],
    ],
)
def test_words_that_change_alike_share_a_rule(pairs):
    first, second = (rule_of(*(unicodedata.normalize("NFD", x) for x in pair)) for pair in pairs)
    assert first == second


def test_a_known_lemma_settles_a_choice_between_two_rules():
    stems = [a + b + c + "t" for a in "bdfgklm" for b in "aeiou" for c in "nr"]
    gold = [(stem, stem + "ao"[sum(map(ord, stem)) % 7 < 3]) for stem in stems]
    words = [(lemma, lemma, "NOUN") for _, lemma in gold] * 2
    words += [(stem + "is", lemma, "NOUN") for stem, lemma in gold[10:]]
    found = lemmas(
        train_lemmatizer(treebank(words)), [s + "is" for s, _ in gold[:10]], ["NOUN"] * 10
    )
    assert found == [lemma for _, lemma in gold[:10]]


def test_a_file_gives_away_no_rare_word():
    rare = [("Zanzibars", "Zanzibar", "X"), ("quetzal", "fowl", "X"), ("4711081", "#4711081", "X")]
    state = train_lemmatizer([*invented.sentences(), *treebank(rare * 1 + rare[2:])]).state()
    text = json.dumps(state.settings)
    assert not [word for word in ("anzib", "quetz", "4711") if word in text]
    assert lemma_key("esse", "VERB") in state.arrays["lemmas"]
    assert not {lemma_key(lemma, "X") for _, lemma, _ in rare} & set(
        state.arrays["lemmas"].tolist()
    )


def test_a_treebank_without_lemmas_is_refused():
    with pytest.raises(ValueError, match="no word of the treebank has a lemma"):
        train_lemmatizer(treebank([("a", "_", "X")]))


def test_a_saved_pipeline_lemmatizes_raw_text():
    invented.pipeline().save(file := io.BytesIO())
    document = outspace.load(file).annotate("Du kékatir fui batatirque.")
    expected = ["de", "le", "kékatus", "esse", "batatus", "que", "."]
    assert [token.lemma for token in document] == expected
