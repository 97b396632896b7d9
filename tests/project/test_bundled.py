"""No bundled model may get worse."""

import pytest

import outspace


@pytest.mark.parametrize(
    ("name", "label", "floor"), [("en-pos", "xpos", 0.951), ("en-upos", "upos", 0.957)]
)
def test_a_tagger_keeps_its_accuracy(corpora, name, label, floor):
    gold = outspace.read(corpora / "ud-ewt/en_ewt-ud-test.conllu", label=label)
    assert outspace.load(name).accuracy(gold) >= floor


def test_the_chunker_keeps_its_f1_after_the_tagger(corpora):
    gold = list(outspace.read(corpora / "conll2000/test.txt", "conll"))
    tagged = outspace.load("en-pos").tag_sents([row[0] for row in rows] for rows in gold)
    retagged = [
        [(*token, row[-1]) for token, row in zip(*pair, strict=True)]
        for pair in zip(tagged, gold, strict=True)
    ]
    assert outspace.load("en-chunk").f1(retagged) >= 0.938
