"""A tree is read back from its picture, and must be the one that was drawn."""

import copy
import html
import pickle
import random
import re
from itertools import pairwise
from xml.etree import ElementTree

import numpy as np
import pytest

from outspace.annotation import html as pages
from outspace.annotation import svg
from outspace.annotation.document import Document, Labels
from outspace.formats.streams import Batch
from outspace.formats.writers import write_annotations
from outspace.tokenization.segments import Segments

SHAPE = re.compile(r"M(\d+)-\d+V0|M(\d+) 0V(-\d+)q[^H]*H(\d+)q(-?5)")


def parsed(*sentences):
    """Make a document of sentences such as "Dogs/1/nsubj bark/-/root"."""
    rows = [[word.rsplit("/", 2) for word in each.split(" ")] for each in sentences]
    words = [[row[0] for row in each] for each in rows]
    text = " ".join(map(" ".join, words))
    document = Document(text, Segments.of(words, text))
    pairs = zip(document.segments.sentence_starts, rows, strict=False)
    heads = [-1 if head == "-" else first + int(head) for first, x in pairs for _, head, _ in x]
    document.heads = np.array(heads, np.int32)
    document.columns["deprel"] = Labels.of([row[2] for each in rows for row in each])
    return document


def read_back(picture):
    """Return the words' x, their texts, their heads, the labels, and the arcs' level stretches."""
    path, words, _, *labels = ElementTree.fromstring(picture)
    xs, heads, stretches = [int(word.get("x")) for word in words], {}, []
    for root, start, y, end, bend in SHAPE.findall(path.get("d")):
        if root:
            heads[xs.index(int(root))] = None
            continue
        tip = int(end) + int(bend)
        heads[xs.index(tip)] = min(range(len(xs)), key=lambda at: abs(xs[at] - int(start)))
        stretches.append((int(y) - 5, *sorted([int(start), tip])))
    return xs, [x.text for x in words], [heads[at] for at in range(len(xs))], labels, stretches


def test_a_later_sentence_draws_its_own_heads_and_is_still_four_fields():
    document = parsed("Go/-/root home/0/advmod", "Old/1/amod dogs/2/nsubj bark/-/root")
    sentence = document.sentences[1]
    text, start, end, tokens = sentence
    assert (text, start, end, tokens[0].head) == ("Old dogs bark", 8, 21, 3)
    restored = Document.from_dict(document.to_dict()).sentences[1]
    for each in (sentence, pickle.loads(pickle.dumps(sentence)), copy.copy(sentence), restored):
        _, words, heads, labels, _ = read_back(each._repr_svg_())
        assert (words, heads) == (["Old", "dogs", "bark"], [1, 2, None])
        assert [label.text for label in labels] == ["amod", "nsubj", "root"]
    assert re.fullmatch('<div [^>]*overflow-x:auto"><svg .*</svg></div>', sentence._repr_html_())


@pytest.mark.parametrize("words", [["Go"], ["Go", "home"]])
def test_a_sentence_with_no_tree_shows_as_text(words):
    (sentence,) = Document(text := " ".join(words), Segments.of([words], text)).sentences
    assert sentence._repr_html_() is sentence._repr_svg_() is None


@pytest.mark.parametrize(
    "forms", [["a", "WWW", "internationally"], ["東京都庁", "は"], ["שלום", "ב"]]
)
@pytest.mark.parametrize("size", [1, 2, 80])
def test_nothing_collides_even_where_arcs_cross(forms, size):
    rng = random.Random(size)
    order = rng.sample(range(size), size)
    heads = {at: rng.choice(order[:n]) if n else None for n, at in enumerate(order)}
    relations = ["cc", "nsubj:pass", "compound:prt"]
    words = [
        svg.Word(rng.choice(forms), "X", heads[at], rng.choice(relations)) for at in range(size)
    ]
    xs, texts, drawn, labels, stretches = read_back(svg.image(words))
    assert drawn == [word.head for word in words]
    assert xs == sorted(xs, reverse="ב" in forms)
    letter = 15 if "は" in forms else 8
    for at in range(size - 1):
        assert abs(xs[at] - xs[at + 1]) > letter * len(texts[at] + texts[at + 1]) / 2
    stretches.sort()
    assert all(a[0] < b[0] or a[2] < b[1] for a, b in pairwise(stretches))
    for label, word in zip(labels, words, strict=True):  # Lines rise within 6 of a word's middle.
        room = min(abs(x - int(label.get("x"))) for x in xs)
        assert word.head is None or room >= 6 + 3 * len(label.text)


def test_words_and_labels_stay_text():
    (sentence,) = parsed("</svg><script>/1/<b> &amp;\0\ud800/-/root").sentences
    _, words, _, labels, _ = read_back(sentence._repr_svg_())
    assert (words, labels[0].text) == (["</svg><script>", "&amp;\ufffd\ufffd"], "<b>")
    assert "<script>" not in sentence._repr_html_()


def page_of(document, n_before=0):
    return write_annotations(Batch(document, (), n_words_before=n_before), "html", "text").decode()


def test_the_page_nests_an_entity_that_runs_over_a_sentences_end():
    document = parsed("See/-/root <St./0/obj", "Ives/-/root now/0/advmod")
    vars(document)["entities"] = [(4, 13, "GPE", "<St. Ives"), (9, 17, "X", "Ives now")]
    page = page_of(document)
    sentences = ElementTree.fromstring(f"<p>{page}</p>").findall("span")
    assert [each.find("mark").text for each in sentences] == ["<St.", "Ives"]
    pictures = [ElementTree.tostring(each.find("span/svg")) for each in sentences]
    assert [read_back(each)[1] for each in pictures] == [["See", "<St."], ["Ives", "now"]]
    bare = re.sub(r"<svg.*?</svg>|<span style.*?</span>|<[^>]*>", "", page)
    assert html.unescape(bare) == document.text


@pytest.mark.parametrize(
    ("room", "n_trees", "n_notes"), [(4, 2, 0), (3, 1, 1), (0, 0, 1), (-1, 0, 0)]
)
def test_a_long_file_says_once_where_its_trees_end(room, n_trees, n_notes):
    document = parsed("Go/-/root home/0/advmod", "Stay/-/root there/0/advmod")
    page = page_of(document, pages._WORDS_WITH_TREES - room)
    assert (page.count("<svg"), page.count("have trees"), "Stay there" in page) == (
        n_trees,
        n_notes,
        True,
    )
