"""The parser's trunk and heads in the core, against their plain twin."""

import math
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
import reference
import reference_trees as twin
from hypothesis import given, settings
from hypothesis import strategies as st

from outspace import Tagger
from outspace._core.parsing import LONGEST_PIECE, MOST_RELATIONS
from outspace._core.scoring import (
    FEWEST_VIEWS,
    MOST_VIEWS,
    Dense,
    scan_slopes,
    scan_states,
    word_keys,
)
from outspace.network.layers import scan_names
from outspace.options import Options
from outspace.prediction.trees import TreePredictor
from outspace.search.trees import TreeEngine
from outspace.training.upos import train_upos


def computed(model, sentences, sites, arcs):
    """The last sentence's fine tags, and its scores of some arcs."""
    engine = TreeEngine(model, Options(search="none"))
    engine.source.load(sentences)
    tags = engine.source.analyses(engine.decoder)[0][-len(sentences[-1]) :]
    return tags.tolist(), list(map(engine.source.arc_score, sites, twin.labels_of(arcs)))


@pytest.mark.parametrize("extreme", [False, True])
@pytest.mark.parametrize(
    ("n_words", "n_relations", "units", "n_scans"),
    [(1, 2, 32, 1), (2, 4, 32, 0), (9, 10, 64, 2), (67, 70, 32, 3), (5, MOST_RELATIONS, 96, 1)],
)
def test_every_kernel_gives_the_twins_tags_and_arc_scores(
    each_kernel, n_words, n_relations, units, n_scans, extreme
):
    model = twin.random_model(n_words, n_relations, units=units, n_scans=n_scans, extreme=extreme)
    words, rng = twin.random_words(0, n_words), np.random.default_rng(0)
    expected, sites = twin.Sentence(model, words), [*range(n_words)] * 8
    arcs = [(h, 0 if h == s else int(rng.integers(1, n_relations))) for s in sites
            for h in [int(rng.integers(n_words))]]  # fmt: skip
    scores = list(map(expected.score, sites, arcs))
    sentences = [twin.random_words(1, 80), [], words]  # The first leaves scratch memory dirty.
    for tags, found in each_kernel(lambda: computed(model, sentences, sites, arcs)):
        assert (tags, found) == (expected.fine, scores)
    assert n_words < 9 or (len(set(scores)) > n_words and len(set(expected.fine)) > 1)


@pytest.mark.parametrize(("total", "is_light"), [(128, True), (129, False)])
def test_sums_in_sixteen_bits_are_exact_up_to_their_limit(each_kernel, total, is_light):
    """Each lane's eight weights have one sign and add up to `total`; many levels are 255."""
    model, words = twin.random_model(1, extreme=True), twin.random_words(0, 12)
    network, rng = model.network, np.random.default_rng(0)

    def at_limit(layer):
        n_out, n_in = layer.weights.shape
        lanes = rng.multinomial(total, [1 / 8] * 8, (n_out, n_in // 16, 2))
        lanes *= rng.choice([-1, 1], (n_out, n_in // 16, 2, 1))
        weights = lanes.reshape(n_out, -1, 2, 4, 2).swapaxes(2, 3).reshape(n_out, n_in)
        layer = layer._replace(weights=weights.astype(np.int8))
        assert Dense(*layer).is_light == is_light
        return layer

    trunk, heads = ({n: at_limit(x) for n, x in y.layers.items()} for y in (network.trunk, network))
    trunk["spread"].biases[:], trunk["spread"].factors[:] = 1 << 20, 100
    network = replace(network, trunk=replace(network.trunk, layers=trunk), layers=heads)
    assert twin.trunk_units(network.trunk, words, 0, 12)[0].min() == 255
    expected = twin.Sentence(model := replace(model, network=network), words)
    arcs = [((site + 1) % 12, 1) for site in range(12)]
    for found in each_kernel(lambda: computed(model, [words], range(12), arcs)):
        assert found == (expected.fine, list(map(expected.score, range(12), arcs)))


def test_a_linear_taggers_scores_are_added_to_those_of_the_coarse_tags():
    model, words = twin.random_model(0), twin.random_words(0, 60)
    names, rng = list(model.labels.fine_counts), np.random.default_rng(0)
    gold = [SimpleNamespace(forms=[word], upos=[str(rng.choice(names))]) for word in words]
    predictor = TreePredictor(model, Options(search="none"), train_upos(gold, model.labels, 0))
    _, weights, scale = predictor.linear_tags()
    keys = predictor.tagger.encoder.encode([words]).keys.reshape(len(words), -1).tolist()
    linear = [[sum(weights.weight(k, n) for k in row) for n in range(len(names))] for row in keys]
    tags = predictor.analyses([words[:7], words]).tags[7:].tolist()
    assert tags == twin.Sentence(model, words, more=np.float32(scale) * np.float32(linear)).fine
    assert tags != twin.Sentence(model, words).fine
    with pytest.raises(ValueError, match="other tags"):
        replace(predictor, tagger=Tagger().train([[("a", "X")]])._predictor).check()


def test_a_greedy_search_scores_a_bounded_number_of_moves_for_each_word():
    def n_scored(effort):
        engine = TreeEngine(twin.random_model(0), Options(gate=math.inf))
        engine.space.effort = effort
        engine.source.load([["dog"] * 40])
        assert twin.is_tree(
            [None if h < 0 else h for h, _ in engine.source.tree(engine.decoder.output(0))]
        )
        return engine.decoder.search.frontier.n_scored

    assert n_scored(12) <= 12 * 40 + Options().top_k < n_scored(math.inf)


def test_each_piece_of_a_long_sentence_has_its_own_scans(each_kernel):
    model, words = twin.random_model(0), twin.random_words(0, LONGEST_PIECE + 3)
    tags, arcs, scores = [], [], []
    for first, end in twin.pieces(len(words)):
        piece = twin.Sentence(model, words, (first, end))
        own = [((7 * site + 3) % len(piece.sites), 1) for site in piece.sites]
        own = [(head, 0 if head == site else kind) for site, (head, kind) in enumerate(own)]
        tags += piece.fine
        scores += map(piece.score, piece.sites, own)
        arcs += [(first + head, kind) for head, kind in own]
    for found in each_kernel(lambda: computed(model, [words], range(len(words)), arcs)):
        assert found == (tags, scores)


@given(st.text("abéß1-İ", min_size=1, max_size=9))
@settings(max_examples=30)
def test_a_parser_also_sees_longer_affixes(word):
    keys, usual = word_keys([word], MOST_VIEWS)[0].tolist(), reference.word_keys(word)
    views = [("suffix", 5), ("prefix", 4), ("suffix", 6), ("prefix", 5)]
    seen = [reference.view(reference.folded(word), *each) for each in views]
    longer = [
        reference.hashed(0x27220A95 + (kind << 32), [ord(letter) + 1 for letter in text])
        for kind, text in enumerate(seen, FEWEST_VIEWS + 2)
    ]
    assert keys == [*usual[:-1], *longer, usual[-1]]


def test_float_scans_stay_within_their_sentences():
    terms = np.random.default_rng(0).normal(0, 2, (7, 12)).astype(np.float32)
    gates, values = (terms[:, :6] / 4 + 0.5).clip(0, 1), terms[:, 6:]
    expected = np.zeros((7, 6))
    for sites in (range(4), range(4, 5), range(5, 7)):
        for units, order in ((slice(3), sites), (slice(3, 6), sites[::-1])):
            state = 0
            for site in order:
                expected[site, units] = state
                state = state + gates[site, units] * (values[site, units] - state)
    assert np.allclose(scan_states(terms, np.array([0, 4, 4, 5, 7])), expected, atol=1e-5)


@pytest.mark.parametrize("starts", [[], [1, 3], [0, 4], [0, 5, 3], [0, -1, 3]])
def test_float_scans_refuse_sentences_that_do_not_fit(starts):
    terms, states = np.zeros((3, 8), np.float32), np.zeros((3, 4), np.float32)
    with pytest.raises(ValueError, match="do not fit"):
        scan_states(terms, np.array(starts, np.int64))
    with pytest.raises(ValueError, match="do not fit"):
        scan_slopes(terms, np.array(starts, np.int64), states, states)


@pytest.mark.parametrize("name", ["coarse", "fine", "project", "relations", *scan_names(1)])
def test_a_layer_of_another_width_is_refused(name):
    network, wider = twin.random_network(0), twin.random_network(0, units=64)
    with pytest.raises(ValueError, match="fit"):
        if name in network.layers:
            replace(network, layers=network.layers | {name: wider.layers[name]}).source(1)
        else:
            replace(network.trunk, layers=network.trunk.layers | {name: wider.trunk.layers[name]})
