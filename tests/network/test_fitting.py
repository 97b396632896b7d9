import numpy as np
import pytest
from noisy_tasks import examples

from outspace._core.scoring import STEPS_PER_NAT
from outspace.features.text import TextEncoder
from outspace.network import fitting, vocabulary
from outspace.network.batches import Batcher
from outspace.network.floats import FloatNetwork
from outspace.network.text import Targets, Text
from outspace.network.trunk import ScanLayer
from outspace.network.words import WordTypes
from outspace.search.labels import PlainCoding

SENTENCES, GOLD = examples("tagger", 300)
TEXT, CODING = Text.of(SENTENCES), PlainCoding.fit(GOLD)
TARGETS, NUMBERS = Targets.certain(CODING.encode(GOLD), 2), np.arange(len(SENTENCES))


def untrained(rng, n_scans=0):
    vectors = [([*TEXT.words[:9], "zebra"], rng.normal(size=(10, 7)).astype(np.float32))]
    chosen = vocabulary.choose(TEXT, 100, vectors)
    network = FloatNetwork.new(chosen, len(CODING.names), 32, (-1, 0, 2), rng)
    for number in range(n_scans):
        network.dense |= ScanLayer.new(number, 32, rng)
    return network


def steps_of(network):
    return (
        TextEncoder([], 1, network=network).encode(SENTENCES).network[0][:, 0, : len(CODING.names)]
    )


def plain_words(network):
    types = WordTypes(network, TEXT)
    return types.plain(types.of_words[0, TEXT.tokens], TEXT.lengths)


def test_the_gradients_are_those_that_small_changes_show():
    rng = np.random.default_rng(0)
    network = untrained(rng)
    for array in (network.rows, *network.dense.values()):
        array += rng.normal(0, 0.03, array.shape)
    batch = next(Batcher(network, TEXT, TARGETS).epoch(NUMBERS, 30, 0.2, rng))
    labels, probabilities = batch.targets
    labels[:, 1], probabilities[:, 1], probabilities[0] = 1, 0.25, 0
    assert len(network.forward(batch.words)[-1].doubtful) == len(labels)  # or the loss could jump
    gradients = network.gradients(batch)
    of_rows = np.zeros_like(network.rows)
    of_rows[gradients.touched] = gradients.rows
    assert gradients.dense.keys() == network.dense.keys()
    pairs = {name: (network.dense[name], slope) for name, slope in gradients.dense.items()}
    for name, (array, slope) in {**pairs, "rows": (network.rows, of_rows)}.items():
        # Partly along the slope, so that the change stands out from the rounding.
        noise = rng.normal(size=array.shape)
        step = 2e-3 * (slope / np.linalg.norm(slope) + noise / np.linalg.norm(noise) / 2)
        start, losses = array.copy(), []
        for sign in (1, -1):
            array[:] = start + sign * step
            losses.append(network.gradients(batch).loss)
        array[:] = start
        assert (losses[0] - losses[1]) / 2 == pytest.approx((slope * step).sum(), rel=0.03), name


@pytest.fixture(scope="module", params=[0, 2], ids=["window", "scans"])
def fitted(request):
    network = untrained(rng := np.random.default_rng(0), request.param)
    schedule = fitting.Schedule(8, 64, 0.003, 0.02, 0.003)
    return network, fitting.fit(network, TEXT, TARGETS, NUMBERS, schedule, rng)


def test_it_learns_and_quantizing_keeps_its_scores(fitted):
    floats, finished = fitted
    exact, nats = floats.forward(plain_words(floats))[-1].scores, steps_of(finished) / STEPS_PER_NAT
    assert np.mean(nats.argmax(axis=1) == TARGETS.labels[:, 0]) > 0.9
    assert np.abs(exact - exact.mean(axis=1, keepdims=True) - nats).mean() < 0.1


def test_dequantizing_and_quantizing_again_keeps_its_scores(fitted):
    finished = fitted[1]
    again = FloatNetwork.dequantize(finished)
    sure = finished.head.sure_keys, finished.head.sure_labels
    again = again.quantize(plain_words(again), sure)
    assert np.abs(steps_of(again) - steps_of(finished)).mean() < 0.15 * STEPS_PER_NAT


def test_only_words_with_one_label_are_sure(fitted):
    words = ["the", "a", "that", "like", "fish"]
    sure = TextEncoder([], 1, network=fitted[1]).encode([words]).network[1].tolist()
    assert sure == [CODING.numbers["DT"]] * 2 + [-1] * 3


def test_a_word_that_the_text_lacks_gets_a_row_if_it_has_a_vector_and_there_is_room():
    (zebra,) = vocabulary.word_keys(["Zebra"])[:, vocabulary.FORM]
    vectors = [(["zebra", "the"], np.eye(2, dtype=np.float32))]
    assert zebra in vocabulary.choose(TEXT, 100, vectors).keys
    assert zebra not in vocabulary.choose(TEXT, 5, vectors).keys
