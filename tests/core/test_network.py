"""The core's network against its plain twin."""

from dataclasses import replace

import numpy as np
import pytest
import reference
from hypothesis import given, settings
from hypothesis import strategies as st

from outspace._core.scoring import word_keys
from outspace.features.text import TextEncoder
from outspace.network.layers import HEAD_LAYERS, TRUNK_LAYERS, LabelHead, Layer, Network, Trunk

KNOWN = ["the", "The", "dog", "dogs", "1999", "naïve", "$", "☺", "“", "”", "'", "e-mail"]
ODD = [
    "ﬁne",
    "do\u00adg",
    "€",
    "😀👍🏽",
    "«",
    "''",
    "``",
    "`",
    "-LRB-",
    "",
    "\u200b",
    "ＤＯＧ",
    "„",
]
WORDS = st.one_of(st.sampled_from(KNOWN + ODD), st.text(max_size=6))


def random_network(seed, n_labels, n_hidden=32, offsets=(-2, 0, 1)):
    rng = np.random.default_rng(seed)
    shapes = {
        "inner": (64, 32),
        "outer": (32, 64),
        "spread": (5 * n_hidden, 32),
        "own": (n_labels, 32),
        "output": (n_labels, n_hidden),
        "refiner": (96, len(offsets) * n_hidden),
        "correction": (n_labels, 96),
    }
    layers = {
        name: Layer(
            rng.integers(-64, 64, shape, np.int8),
            rng.integers(-9000, 9000, shape[0], np.int32),
            rng.integers(1, 400, shape[0], np.int32),
        )
        for name, shape in shapes.items()
    }
    keys = np.unique(np.append(word_keys(KNOWN)[:, :-1], np.uint32([0, 1])))
    rows = rng.integers(70, 190, (len(keys), 32), np.uint8)
    trunk, head = ({name: layers[name] for name in names} for names in (TRUNK_LAYERS, HEAD_LAYERS))
    sure = word_keys(["the"])[:, -1].copy(), np.uint16([0])
    return Network(Trunk(keys, rows, trunk), LabelHead(head, offsets, 60, *sure))


def scores_of(network, sentences):
    scores, sure = TextEncoder([], 1, network=network).encode(sentences).network
    rows = scores[:, :, : network.n_labels].tolist()
    return [(*pair, label) for pair, label in zip(rows, sure.tolist(), strict=True)]


@given(WORDS)
@settings(max_examples=150)
def test_a_word_has_the_keys_of_its_twin(word):
    assert word_keys([word])[0].tolist() == reference.word_keys(word)


@pytest.mark.parametrize(
    "alike",
    [
        ("fine", "ﬁne", "fi\u00adne", "fi\u200bne", "\ufefffine"),
        ("$", "€", "£", "₹"),
        ("😀", "👍🏽", "❤️", "👩‍👩‍👧", "🎉🎉"),
        ("“", "«", "``"),
        ("”", "»", "''"),
    ],
)
def test_spellings_that_mean_the_same_are_read_alike(alike):
    assert len(np.unique(word_keys(alike), axis=0)) == 1


def test_opening_and_closing_quotes_stay_apart():
    assert len(np.unique(word_keys(["“", "”", '"', "‘", "'"]), axis=0)) == 5


@pytest.mark.parametrize(("n_labels", "n_hidden"), [(1, 32), (5, 32), (17, 64), (49, 32), (73, 96)])
@given(sentences=st.lists(st.lists(WORDS, max_size=5), min_size=1, max_size=3))
@settings(max_examples=6)
def test_every_kernel_gives_the_scores_of_the_twin(each_kernel, n_labels, n_hidden, sentences):
    network, sentences = random_network(n_labels, n_labels, n_hidden), [*sentences, KNOWN[:5]]
    expected = [each for words in sentences for each in reference.network_scores(network, words)]
    for scores in each_kernel(lambda: scores_of(network, sentences)):
        assert scores == expected


def test_the_refiner_speaks_only_where_there_is_doubt():
    asked = [quick != refined for quick, refined, _ in scores_of(random_network(0, 5), [KNOWN * 3])]
    assert any(asked) and not all(asked)


def test_scores_stay_the_same_when_the_cache_of_words_overflows():
    network = random_network(0, 5)
    filler = [[f"w{n}x{k}" for k in range(1000)] for n in range(70)]
    encoded = TextEncoder([], 1, network=network).encode([KNOWN, *filler, KNOWN]).network[0]
    assert (encoded[: len(KNOWN)] == encoded[-len(KNOWN) :]).all()


@pytest.mark.parametrize(
    ("part", "damage"),
    [
        ("head", lambda head: {"offsets": (0,)}),
        ("head", lambda head: {"offsets": (-99, 0, 1)}),
        ("trunk", lambda trunk: {"rows": trunk.rows[:-1]}),
        ("head", lambda head: {"sure_labels": np.uint16([5])}),
        ("head", lambda head: {"layers": {**head.layers, "own": head.layers["refiner"]}}),
        ("trunk", lambda trunk: {"layers": {**trunk.layers, "inner": trunk.layers["outer"]}}),
        ("trunk", lambda trunk: {"layers": random_network(0, 5, 64).trunk.layers}),
    ],
)
def test_parts_that_do_not_fit_are_refused(part, damage):
    network = random_network(0, 5)
    with pytest.raises(ValueError):
        whole = getattr(network, part)
        replace(network, **{part: replace(whole, **damage(whole))})
