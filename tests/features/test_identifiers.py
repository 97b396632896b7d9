"""A model does not give away the long numbers of its training data."""

import io
import pickle
import random

import numpy as np
import pytest

import outspace
from outspace._core.scoring import view, word_keys
from outspace.features.numeric import name_key
from outspace.network import vocabulary
from outspace.network.text import Text

FORMS = ["{}{}{}", "{}-{}-{}", "AB{}x{}y{}"]


def numbers(form, seed):
    rng = random.Random(seed)
    return [form.format(*(rng.randrange(100, 1000) for _ in range(3))) for _ in range(20)]


def sentences(ids, columns=1):
    """Labels at random, so that only the number itself can tell them."""
    rng = random.Random(0)
    return [[(*["pay"] * columns, "V"), (*[each] * columns, rng.choice("AB"))] for each in ids]


def features(tokens, i):
    return {"word": tokens[i].lower(), "before": tokens[i - 1]}


def saved(model):
    model.save(file := io.BytesIO())
    return file.getvalue()


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(
    ("options", "columns"), [({}, 1), ({}, 2), ({"features": ["U0:%x[0,0]", "B1:%x[0,0]"]}, 1)]
)
def test_other_numbers_give_the_same_file(form, options, columns):
    """So no test of the file can recover them. Each number occurs three times."""
    one, other = (
        outspace.Tagger(epochs=2, **options).train(sentences(numbers(form, seed), columns) * 3)
        for seed in (1, 2)
    )
    arrays, others = (np.load(io.BytesIO(saved(model))) for model in (one, other))
    assert all(np.array_equal(arrays[name], others[name]) for name in arrays if "." not in name)
    assert not any(map(one.knows, numbers(form, 1)))


@pytest.mark.parametrize("form", FORMS)
def test_a_feature_function_keeps_no_number(form):
    ids = numbers(form, 1)
    tagger = outspace.Tagger(epochs=2, features=features).train(sentences(ids) * 3)
    keys = np.load(io.BytesIO(saved(tagger)))["feature_keys"]
    guesses = [name for each in ids for name in (f"word:{each.lower()}", f"before:{each}")]
    assert name_key("before:pay") in keys and not np.isin(list(map(name_key, guesses)), keys).any()


def test_named_features_keep_shared_codes_and_lose_single_numbers():
    ids = numbers(FORMS[0], 1)
    X = [[{"id": each, "zip": ["90210", "10115"][n % 2]}] for n, each in enumerate(ids)]
    model = outspace.SequenceLabeler(epochs=3).fit(X, [["AB"[n % 2]] for n in range(len(ids))])
    assert model.predict([[{"zip": "90210"}], [{"zip": "10115"}]]) == [["A"], ["B"]]
    keys = np.load(io.BytesIO(saved(model)))["feature_keys"]
    assert not any(name_key(f"id:{each}") in keys for each in ids)
    assert not any(each.encode() in pickle.dumps(model) for each in ids)


def test_further_training_of_a_bundled_model_keeps_no_number():
    one, other = (
        outspace.load("en-pos").set_params(epochs=1).train(sentences(ids) * 2, resume=True)
        for ids in (numbers(FORMS[0], 1), numbers(FORMS[0], 2))
    )
    keys, others = (model._predictor.model.features for model in (one, other))
    assert len(keys) and np.array_equal(keys, others)


def test_a_network_has_no_row_for_a_part_of_a_number():
    words = ["4417123", "#4417123", "4417123.", "A4417123", "B4417123", "4417124", "4417125"]
    keys = vocabulary.choose(Text.of([words] * 5), 1_000).keys
    form, _, *affixes = word_keys(["4417123"])[0]
    assert form == word_keys(["0000000"])[0, 0] and form in keys
    assert not np.isin(affixes, keys).any()


@pytest.mark.parametrize("how", ["column", "option"])
def test_the_bits_of_clusters_are_still_read(how):
    bits = {"cat": "0110101", "dog": "0110101", "ran": "0110110", "sat": "0110110"}
    options = {"clusters": bits, "features": "shape[0]"} if how == "option" else {}

    def token(word):
        return (word,) if how == "option" else ("x", bits[word])

    data = [[(*token("cat"), "N")], [(*token("ran"), "V")]] * 4
    tagger = outspace.load(io.BytesIO(saved(outspace.Tagger(**options).train(data))))
    assert tagger.predict([[token("dog")], [token("sat")]]) == [["N"], ["V"]]


def test_a_word_seen_once_is_not_listed():
    tagger = outspace.Tagger(epochs=1).train([[("Hi", "X"), ("Zelda", "Y")], [("Hi", "X")]])
    assert tagger.knows("Hi") and not tagger.knows("Zelda")


@pytest.mark.parametrize(
    ("token", "seen"),
    [("1999", "1999"), ("12345", "00000"), ("a1-23/45", "a0-00/00"), ("١٢٣٤٥", "00000")],
)
@pytest.mark.parametrize("transform", ["word", "cell"])
def test_five_digits_make_a_long_number(token, seen, transform):
    assert view(token, transform, 0, True) == seen and view(token, transform) == token
