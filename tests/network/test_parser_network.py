"""A parser's network in floating point: its batches, its gradients and its integer form."""

import random
from functools import cache
from itertools import pairwise

import invented_treebank as invented
import numpy as np
import parsers
import pytest
import reference_trees as twin

from outspace._core.parsing import LONGEST_PIECE
from outspace._core.scoring import MOST_VIEWS, STEPS_PER_NAT
from outspace.network import vocabulary
from outspace.network.affine import Dropout
from outspace.network.optimizer import Optimizer
from outspace.network.parser.batches import Noise, TreeBatcher, TreeText
from outspace.network.parser.floats import FloatParser, TreeTargets, _Pass
from outspace.network.text import Targets, Text
from outspace.search.trees import TreeModel
from outspace.training.trees import TreeCoding


def untrained(sentences, n_entity_labels=0):
    coding, rng = TreeCoding(sentences), np.random.default_rng(0)
    data = coding.encode(sentences)
    chosen = vocabulary.choose(data.text, 1000, n_views=MOST_VIEWS)
    network = FloatParser.new(
        chosen, coding.tag_set(), len(coding.labels.relations), rng, n_entity_labels
    )
    return coding, network, TreeBatcher(network, data)


@cache
def partly_labelled():
    """Some sentences lack each kind of label."""
    lacking = ["", "", "upos", "xpos", "deprel", "head deprel"]
    return invented.read("".join(parsers.conllu(1, n, x) for n, x in enumerate(lacking)))


@pytest.mark.parametrize("rate", [0, 0.3])
def test_every_arrays_gradient_is_the_slope_of_the_loss(rate):
    _, network, batcher = untrained(partly_labelled(), n_entity_labels=3)
    rng = np.random.default_rng(1)
    arrays = {"rows": network.rows} | {k: v for k, v in network.dense.items() if v.size}
    for array in arrays.values():  # Arrays that start at 0 would hide the gradients of others.
        array += rng.normal(0, 0.05, array.shape)
    batch = next(batcher.epoch(1000, Noise(views=0.2), rng))
    assert all(each.probabilities.min() == 0 for each in batch.targets)
    # As a teacher would, give every label a rival, and some words an entity.
    coarse, fine, offsets, relations, entities = batch.targets
    entities.labels[::2], entities.probabilities[::2] = 2, 1
    soft = (
        Targets(np.hstack([labels, 0 * labels]), probabilities * np.float16([0.75, 0.25]))
        for labels, probabilities in (coarse, fine, offsets, relations, entities)
    )
    batch = batch._replace(targets=TreeTargets(*soft))

    def gradients():
        return network.gradients(batch, Dropout(rate, np.random.default_rng(2)))

    found = gradients()
    slopes = {"rows": np.zeros_like(network.rows), **found.dense}
    slopes["rows"][found.touched] = found.rows
    assert slopes.keys() == {"rows", *network.dense}
    for name, array in arrays.items():
        # Along the gradient alone, a part that it had left out would go unseen.
        noise, size = rng.normal(size=array.shape), float(np.linalg.norm(slopes[name]))
        for way in (slopes[name] / size, noise / np.linalg.norm(noise)):
            saved, losses = array.copy(), []
            for step in (2e-3, -2e-3):
                array[...] = saved + step * way
                losses.append(gradients().loss)
            array[...] = saved
            expected = pytest.approx((slopes[name] * way).sum(), abs=0.01 * size + 0.01)
            assert (losses[0] - losses[1]) / 4e-3 == expected, name


def test_unknown_labels_teach_nothing():
    _, network, batcher = untrained(partly_labelled())
    batch = next(batcher.plain(1000, np.random.default_rng(0)))
    for each in batch.targets:
        each.probabilities[:] = 0
    found = network.gradients(batch)
    assert found.loss == 0 and not any(x.any() for x in (found.rows, *found.dense.values()))


def test_the_gradients_of_two_batches_add_up_to_that_of_both():
    sentences, rng = partly_labelled(), np.random.default_rng(0)
    coding, network, _ = untrained(sentences)
    first, second, both = (
        network.gradients(next(TreeBatcher(network, coding.encode(some)).plain(1000, rng)))
        for some in (sentences[:2], sentences[2:], sentences)
    )
    added = first.add(second)
    assert added.loss == pytest.approx(both.loss) and (added.touched == both.touched).all()
    assert np.allclose(added.rows, both.rows, atol=1e-4)
    assert all(np.allclose(added.dense[name], x, atol=1e-3) for name, x in both.dense.items())


def heads_of(batch):
    return TreeText(None, batch.targets).heads


def test_training_lowers_the_loss_and_integers_keep_the_scores():
    sentences, rng = invented.read(parsers.conllu(30)), np.random.default_rng(0)
    coding, network, batcher = untrained(sentences)
    optimizer = Optimizer(network, dict.fromkeys(network.dense, 0.004), 0.02, ["inner", "project"])
    sample, losses = next(batcher.plain(1000, rng)), []
    for _ in range(15):
        losses.append((gradients := network.gradients(sample)).loss)
        optimizer.step(gradients, 1)
    assert losses[-1] < losses[0] / 3
    model = TreeModel(network.quantize(sample.words)[0], coding.labels, np.zeros(1, np.float32))
    agreed = []
    for each in sentences[:12]:
        batch = next(TreeBatcher(network, coding.encode([each])).plain(1000, rng))
        floats = _Pass(network, batch.words)
        whole, sites = twin.Sentence(model, each.forms), np.arange(len(each))
        relations = floats.arcs.relations(heads_of(batch))[1].output
        for exact, steps in (
            (floats.arcs.scores, np.array(whole.heads)),
            (relations, whole.relations[sites, heads_of(batch)]),
        ):
            assert np.std(exact - steps / STEPS_PER_NAT) < 0.04 * exact.std()
            assert abs(np.mean(exact - steps / STEPS_PER_NAT)) < 0.04 * exact.std()
        agreed += (floats.tags.best_coarse() == whole.coarse).tolist()
    assert np.mean(agreed) > 0.97


def random_trees(lengths, seed=0):
    """Most subtrees have no gap. Each token's coarse tag is its own number, to trace it by."""
    rng, heads = random.Random(seed), []

    def grow(first, end, above):
        if first < end:
            top = rng.randrange(first, end)
            heads[top] = top if above is None else above
            for a, b in ((first, top), (top + 1, end)):
                cut = rng.randint(a, b)
                grow(a, cut, top)
                grow(cut, b, top)

    for length in lengths:
        first, heads = len(heads), heads + [-1] * length
        if rng.random() < 0.9:
            grow(first, len(heads), None)
            if leaves := sorted(set(range(first, len(heads))) - set(heads)):
                heads[rng.choice(leaves)] = rng.choice(heads[first:])
    text = Text.of([f"w{rng.randrange(9)}" for _ in range(length)] for length in lengths)
    heads, tokens = np.array(heads), np.arange(len(heads), dtype=np.int32)
    relations = np.select([heads < 0, heads == tokens], [-1, 0], 1 + tokens % 2).astype(np.int32)
    offsets = Targets(np.where(heads < 0, 0, heads - tokens)[:, None], (heads >= 0)[:, None] * 1.0)
    coarse, fine, relations = map(Targets.certain, (tokens, tokens % 3 // 2, relations))
    return TreeText(text, TreeTargets(coarse, fine, offsets, relations, fine))


def test_grafted_sentences_are_trees_that_keep_their_arcs():
    data, rng = random_trees([1, 2, 3, 5, 8, 13, 21] * 8), np.random.default_rng(0)
    batcher, n_grafts = TreeBatcher(untrained(partly_labelled())[1], data), 0
    fine, relations = data.targets.fine.best(), data.targets.relations.best()
    for batch in (x for _ in range(5) for x in batcher.epoch(60, Noise(1, 0.5, 0.2), rng)):
        sources = batch.targets.coarse.best()
        assert (batch.targets.relations.best() == relations[sources]).all()
        for first, end in pairwise(batch.words.starts.tolist()):
            sites, heads = np.arange(first, end), heads_of(batch)[first:end]
            if data.heads[sources[first]] < 0:
                assert (heads == -1).all()
                continue
            assert twin.is_tree(np.where(heads == sites, -1, heads - first).tolist())
            own = sources[first:end]
            assert (np.sign(heads - sites) == np.sign(data.heads[own] - own)).all()
            # Only the graft's top has a new head, whose old dependant was of its kind.
            moved = np.flatnonzero(sources[heads] != data.heads[own])
            assert len(moved) <= 1
            for at in moved:
                old = np.flatnonzero(data.heads == sources[heads[at]])
                roles = set(zip(fine[old], relations[old], strict=True))
                assert (fine[own[at]], relations[own[at]]) in roles
                n_grafts += 1
    assert n_grafts > 80


def test_a_long_sentence_is_learned_in_pieces_without_the_arcs_between_them():
    data = random_trees([2 * LONGEST_PIECE + 5, 4])
    batcher = TreeBatcher(untrained(partly_labelled())[1], data)
    (batch,) = batcher.plain(10**6, np.random.default_rng(0))
    assert sorted(np.diff(batch.words.starts)) == [4, 5, LONGEST_PIECE, LONGEST_PIECE]
    sources, heads = batch.targets.coarse.best(), data.heads[batch.targets.coarse.best()]
    is_kept = sources // LONGEST_PIECE == heads // LONGEST_PIECE
    assert (
        np.where(heads_of(batch) < 0, -1, sources[heads_of(batch)]) == np.where(is_kept, heads, -1)
    ).all()
    assert not is_kept.all() and (batch.targets.relations.best()[~is_kept] == -1).all()
