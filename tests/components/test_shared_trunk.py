"""A parser and an entity model on one trunk, and documents that are filled together."""

import io
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import reference_trees as twin

import outspace
from outspace._core.scoring import Dense
from outspace.annotation.document import Document
from outspace.components.parser import TAG_COLUMNS, TREE_COLUMNS, ParserComponent
from outspace.features.text import TextEncoder
from outspace.network.layers import LabelHead, Layer, Network
from outspace.options import Options
from outspace.pipelines import Pipeline
from outspace.prediction.trees import TreePredictor
from outspace.tokenization.rules import segment

TEXTS = [
    "Ada Byron met the mice in Lima. They barked.",
    "",
    "It rains.\n\n| Alan Turing | green tea |\n\nThe dog saw it\tin New York.",
    "dog " * 230,
]
MODEL = twin.lightened(twin.random_model(0))
PREDICTOR = TreePredictor(MODEL, Options(search="none"))


def parser(heeds_cells=False):
    return ParserComponent(PREDICTOR, (*TAG_COLUMNS, *TREE_COLUMNS), heeds_cells)


@pytest.mark.parametrize("order", [("entities", "tokens"), ("tokens", "entities")])
def test_the_english_trunk_reads_each_word_once(order):
    english = outspace.load("en")
    trunk = english.models[0].predictor.model.network.trunk
    assert all(Dense(*layer).is_light for layer in trunk.layers.values())
    for text in (TEXTS[0], TEXTS[0], TEXTS[3]):  # An equal text gains nothing.
        before, document = trunk.shared.n_read, english.annotate(text)
        for name in order:
            getattr(document, name)
        assert trunk.shared.n_read - before == len(document)


def test_a_batch_gives_the_twins_tags_whichever_sentences_were_read_before(each_kernel):
    sentences = [tuple(twin.random_words(n, n)) for n in (1, 40, 50, 7, 97, 3)]
    expected = [tag for words in sentences for tag in twin.Sentence(MODEL, words).fine]

    def tags():
        fresh = [(*words, "")[:-1] for words in sentences]
        PREDICTOR.analyses(fresh[1::3])
        return PREDICTOR.analyses([(), *fresh]).tags.tolist()

    assert all(found == expected for found in each_kernel(tags)) and len(set(expected)) > 1


def test_a_head_of_labels_reads_the_twins_units():
    rng, trunk = np.random.default_rng(0), MODEL.network.trunk
    shapes = {"own": (5, 32), "output": (5, 32), "refiner": (32, 32), "correction": (5, 32)}
    layers = {
        name: Layer(rng.integers(-64, 64, x, np.int8), *np.full((2, x[0]), 300, np.int32))
        for name, x in shapes.items()
    }
    head = LabelHead(layers, (0,), 0, np.uint32([]), np.uint16([]))
    words = twin.random_words(0, 203)
    scores = TextEncoder([], 1, network=Network(trunk, head)).encode([["a"], words]).network[0]
    for first, end in twin.pieces(len(words)):
        hidden, vectors = twin.trunk_units(trunk, words, first, end)
        expected = twin._apply(layers["output"], hidden) + twin._apply(layers["own"], vectors)
        assert (scores[1 + first : 1 + end, 0, :5] == expected).all()


def test_old_sentences_are_forgotten_and_long_batches_divided():
    sentences = [tuple(twin.random_words(n % 5, 20)) for n in range(3500)]
    shared, few = MODEL.network.trunk.shared, PREDICTOR.analyses(sentences[:5])
    found = PREDICTOR.analyses(sentences)
    assert (found.tags.reshape(-1, 100) == few.tags).all()
    heads = found.heads.reshape(-1, 100) - 100 * np.arange(700)[:, None]
    assert (heads.clip(min=-1) == few.heads).all()
    before = shared.n_read
    PREDICTOR.analyses([sentences[0], sentences[-1]])
    assert shared.n_read - before == 20


@pytest.mark.parametrize("heeds_cells", [False, True])
def test_documents_parsed_together_are_as_if_alone(heeds_cells):
    pipeline = Pipeline([parser(heeds_cells)])
    with ThreadPoolExecutor(3) as pool:
        alone = list(pool.map(lambda text: pipeline.annotate(text).tokens, TEXTS))
    parser(heeds_cells).apply_all(together := [Document(text, segment(text)) for text in TEXTS])
    assert [document.tokens for document in together] == alone
    parser(heeds_cells).apply_all([])


def test_cells_are_parsed_apart_and_joined_into_one_tree():
    Pipeline([parser(True)]).with_search(gate=1.0).save(file := io.BytesIO())
    pipeline = outspace.load(io.BytesIO(file.getvalue()))
    row, cell = (pipeline.annotate(x).tokens for x in ("the old dog\ta cat", "the old dog"))
    assert row[:3] == cell and twin.is_tree([token.head for token in row])
    root = [token.head for token in cell].index(None)
    assert [token.deprel for token in row[3:] if token.head == root] == ["parataxis"]
