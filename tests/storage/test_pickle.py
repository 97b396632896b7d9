import copy
import multiprocessing
import pickle
import site
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import outspace
from outspace.integrations import nltk as drop_in

WORDS = ["Ada", "Byron", "visits", "Paris"]
LABELS = ["B-PER", "I-PER", "O", "B-LOC"]
GOLD = [list(zip(WORDS, LABELS, strict=True))] * 4
MASK = np.eye(4, dtype=int)
IMAGE = np.kron(255 * MASK, np.ones((3, 3), int))


def spelling(tokens, i):
    return [tokens[i], tokens[i - 1]]


def mistakes(tokens, predicted, gold):
    return sum(a != b for a, b in zip(predicted, gold, strict=True))


def outsiders(tokens, labels):
    return labels.count("O")


def trained(kind, **options):
    return kind(**options).train(GOLD), WORDS


CASES = {
    "tagger": lambda: trained(outspace.Tagger),
    "bundled": lambda: (outspace.load("en-pos", search="beam", beam_width=3), WORDS),
    "cascade": lambda: trained(outspace.Tagger, method="cascade"),
    "hc": lambda: trained(outspace.Tagger, method="hc"),
    "chunker": lambda: trained(outspace.Chunker, gazetteers={"city": ["Paris"]}),
    "functions": lambda: trained(
        outspace.Tagger,
        features=spelling,
        loss=mistakes,
        output_features={"outsiders": outsiders},
        penalties={"outsiders": outsiders},
    ),
    "sequences": lambda: (outspace.SequenceLabeler().fit([MASK] * 4, [LABELS] * 4), MASK),
    "images": lambda: (outspace.GridLabeler(grid=(4, 4)).fit([IMAGE] * 4, [MASK] * 4), IMAGE),
    "nltk chunker": lambda: trained(drop_in.Chunker),
    "nltk perceptron": lambda: (drop_in.PerceptronTagger(load=False).train(GOLD), WORDS),
}


@pytest.fixture(scope="module", params=CASES)
def case(request):
    return CASES[request.param]()


@pytest.fixture(scope="module")
def spawned():
    context, root = multiprocessing.get_context("spawn"), str(Path(__file__).parents[2])
    with ProcessPoolExecutor(1, context, site.addsitedir, [root]) as pool:  # to find this module
        yield pool


def behaviour(model, x):
    """The costs of the runners-up would show any change in the weights."""
    best = [(np.asarray(output).tolist(), cost) for output, cost in model.nbest(x, 3)]
    return type(model), model.get_params(), model.info(), best


def test_copies_behave_alike(case):
    model, x = case
    expected = behaviour(model, x)
    assert behaviour(pickle.loads(pickle.dumps(model)), x) == expected
    assert behaviour(copy.deepcopy(model), x) == expected


def test_a_spawned_process_behaves_alike(case, spawned):
    assert spawned.submit(behaviour, *case).result() == behaviour(*case)


def test_training_in_a_spawned_process_gives_the_same_model(spawned):
    there = spawned.submit(outspace.Chunker(seed=3).train, GOLD).result()
    assert behaviour(there, WORDS) == behaviour(*trained(outspace.Chunker, seed=3))


def test_a_pipeline_runs_in_a_spawned_process(spawned):
    pipeline, text = outspace.pipeline(), "The old dog is asleep."
    assert spawned.submit(pipeline, text).result() == pipeline(text) != []


def test_an_nltk_chain_runs_in_a_spawned_process(spawned, tmp_path):
    from nltk import UnigramTagger

    backoff = drop_in.CRFTagger(spelling).train(GOLD, tmp_path / "model")
    chain = UnigramTagger(model={"visits": "VERB"}, backoff=backoff)
    expected = chain.tag(WORDS)
    assert spawned.submit(chain.tag, WORDS).result() == expected


def test_errors_come_back_from_a_spawned_process(spawned):
    with pytest.raises(outspace.ModelError, match="not trained"):
        spawned.submit(outspace.Tagger().tag, WORDS).result()


def test_scoring_images_leaves_the_start_method_open_and_no_thread_behind(tmp_path):
    CASES["images"]()[0].save(tmp_path / "model")
    script = (
        "import multiprocessing, sys, threading, outspace;"
        "outspace.load(sys.argv[1]).score([[[0] * 12] * 12], [[[0] * 4] * 4]);"
        "print(multiprocessing.get_start_method(allow_none=True), threading.active_count())"
    )
    output = subprocess.check_output([sys.executable, "-c", script, tmp_path / "model"], text=True)
    assert output.split() == ["None", "1"]
