"""Phrases from trees that are given, so that no model's mistake can fail a test."""

import io

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import outspace
from outspace import spans
from outspace.annotation.document import Document, Labels
from outspace.components import phrases
from outspace.components.phrases import EnglishPhrases
from outspace.pipelines import Pipeline
from outspace.tokenization.segments import Segments


def chunked(words, tags, heads, relations):
    text = " ".join(words)
    document = Document(text, Segments.of([words], text))
    document.columns["xpos"], document.columns["deprel"] = Labels.of(tags), Labels.of(relations)
    document.heads = np.array(heads, np.int32)
    EnglishPhrases().apply(document)
    return document


def parsed(tree):
    """Each word is form/tag/head/relation, with heads counted from 1."""
    words, tags, heads, relations = zip(*(word.split("/") for word in tree.split()), strict=True)
    return chunked(words, tags, [int(head) - 1 for head in heads], relations)


@pytest.mark.parametrize(
    ("tree", "expected"),
    [
        (
            "The/DT/2/det dog/NN/4/nmod:poss 's/POS/2/case owner/NN/7/nsubj did/VBD/7/aux "
            "not/RB/7/advmod want/VB/0/root to/TO/9/mark give/VB/7/xcomp up/RP/9/compound:prt",
            "NP The dog, NP 's owner, VP did not want to give, PRT up",
        ),
        (
            "If/IN/6/mark it/PRP/6/nsubj is/VBZ/6/cop also/RB/6/advmod very/RB/6/advmod "
            "cold/JJ/0/root because/IN/9/case of/IN/7/fixed rain/NN/6/obl",
            "SBAR If, NP it, VP is, ADVP also, ADJP very cold, PP because of, NP rain",
        ),
        (
            "Pay/VB/0/root me/PRP/1/iobj about/RB/4/advmod $/$/1/obj 5/CD/6/compound "
            "million/CD/4/nummod on/IN/9/case May/NNP/9/nmod:unmarked 5/CD/1/obl",
            "VP Pay, NP me, NP about $ 5 million, PP on, NP May 5",
        ),
        (
            "the/DT/5/det salt/NN/5/compound and/CC/4/cc pepper/NN/2/conj pots/NNS/0/root "
            "and/CC/8/cc old/JJ/8/amod jars/NNS/5/conj",
            "NP the salt and pepper pots, NP old jars",
        ),
        (
            "Give/VB/0/root Bo/NNP/1/iobj bones/NNS/1/obj or/CC/5/cc meat/NN/3/conj",
            "VP Give, NP Bo, NP bones or meat",
        ),
        ('"/``/4/punct new/JJ/4/amod "/``/2/punct cars/NNS/0/root', 'NP " new " cars'),
        ("“/``/3/punct new/JJ/3/amod cars/NNS/0/root ”/''/3/punct", "NP new cars"),
        ("a/DT/3/det “/``/3/punct car/NN/0/root ”/''/3/punct", "NP a “ car ”"),
        ("_/NN/2/compound Bo/NNP/0/root Li/NNP/2/flat _/NN/2/punct", "NP Bo Li"),
        ("red/JJ/4/amod tea/NN/4/compound |/NN/4/compound rice/NN/0/root", "NP red tea, NP rice"),
    ],
)
def test_chunks(tree, expected):
    assert ", ".join(f"{each.label} {each.text}" for each in parsed(tree).chunks) == expected


@pytest.mark.parametrize("mark", ["'s", "´s", "`s", "ʼs", "’", "'S"])
def test_a_noun_phrase_holds_its_owner_however_the_apostrophe_is_typed(mark):
    doc = parsed(f"my/PRP$/2/nmod:poss boss/NN/4/nmod:poss {mark}/POS/2/case car/NN/0/root")
    assert [each.text for each in doc.noun_phrases] == [doc.text]


WORDS = st.tuples(
    st.sampled_from(["x", "x", "x", "not", "only", "&", '"', "|"]),
    st.sampled_from([*phrases._PARTS, "SYM"]),
    st.integers(-1, 12),
    st.sampled_from([*phrases._ROLES, "dep"]),
)


@settings(max_examples=300, deadline=None, derandomize=True)
@given(st.lists(WORDS, min_size=1, max_size=12))
@example([("|", "NN", 0, "mark")])
def test_any_heads_give_phrases_that_hold_no_bar(words):
    doc = chunked(*zip(*words, strict=True))
    assert not any("|" in each.text for each in doc.chunks)
    tags = doc.columns["chunk"].tolist()
    assert len(spans.decode(tags)) == sum(tag.startswith("B") for tag in tags)


def test_a_trained_chunker_takes_its_place():
    en = outspace.load("en")
    Pipeline([en.models[0], EnglishPhrases()], en.tokenizer).save(file := io.BytesIO())
    trees, text = outspace.load(io.BytesIO(file.getvalue())), "The old dog slept."
    assert [each.text for each in trees.annotate(text).chunks] == ["The old dog", "slept"]
    for models in (trees, "en-chunk"), ("en-chunk", trees):
        assert outspace.pipeline(*models).annotate(text).chunks == trees.annotate(text).chunks
