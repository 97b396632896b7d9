"""No bundled model may get worse, or larger."""

from pathlib import Path

import pytest

import outspace
from outspace import metrics, spans

MODELS = Path(outspace.__file__).parent / "models"


@pytest.mark.parametrize(
    ("name", "megabytes"), [("en-pos", 10), ("en-upos", 10), ("en-chunk", 10), ("en-ner", 15)]
)
def test_a_model_is_small_and_gives_its_credit(name, megabytes):
    assert (MODELS / f"{name}.bin").stat().st_size <= megabytes * 1e6
    own, _, teachers = outspace.load(name).info()["credit"].partition("\n")
    assert "DistilRoBERTa" in teachers and "LDC" in teachers
    assert ("Linguistic Data Consortium" in own) == (name in ("en-chunk", "en-ner"))


@pytest.mark.parametrize(
    ("name", "label", "case", "floor"),
    [
        ("en-pos", "xpos", str, 0.964),
        ("en-pos", "xpos", str.lower, 0.945),
        ("en-upos", "upos", str, 0.966),
    ],
)
def test_a_tagger_keeps_its_accuracy(corpora, name, label, case, floor):
    gold = outspace.read(corpora / "ud-ewt/en_ewt-ud-test.conllu", label=label)
    recased = [[(case(word), tag) for word, tag in sentence] for sentence in gold]
    assert outspace.load(name).accuracy(recased) >= floor


def test_the_chunker_keeps_its_f1(corpora):
    gold = outspace.read(corpora / "conll2000/test.txt", "conll")
    assert outspace.load("en-chunk").f1(gold) >= 0.953


def test_the_entity_model_keeps_its_f1_on_people(corpora):
    gold = list(outspace.read(corpora / "entities/uner-ewt/en_ewt-ud-test.iob2"))
    model = outspace.load("en-ner")
    found = model.predict([token[0] for token in sentence] for sentence in gold)
    renamed = [[label.replace("PERSON", "PER") for label in labels] for labels in found]
    scores = metrics.chunk_scores([[token[-1] for token in each] for each in gold], renamed)
    assert scores.per_type["PER"].f1 >= 0.85
    assert len({spans.split(label)[1] for label in model.labels} - {""}) == 18


@pytest.mark.parametrize(
    "sentence",
    [
        "The old dog is asleep/JJ .",
        "Thanks , @night_owl42/NNP , for the tip .",
        "THE TENANT OWES/VBZ THE RENT/NN .",
        "we drove from chicago/NNP to toronto/NNP",
        "Mayor Rejects/VBZ Plan For/IN Taller Towers",
        "Print/VB each page on its own sheet .",
        "A seat costs ₹/$ 900 .",
        "He called it «/`` progress »/'' .",
        "Best day ever 🥳/NFP",
        "The ﬂoor/NN is ﬁlthy/JJ and\u200b/CC wet .",
        "It is a well-known/JJ fact .",
        "It is a well/RB -/HYPH known/VBN fact .",
    ],
)
def test_each_kind_of_writing_is_tagged(sentence):
    words, _, tags = zip(*(token.partition("/") for token in sentence.split(" ")), strict=True)
    (found,) = outspace.load("en-pos").predict([words])
    assert [tag and label for tag, label in zip(tags, found, strict=True)] == list(tags)
