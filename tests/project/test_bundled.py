"""No bundled model may get worse, or larger."""

from pathlib import Path

import pytest

import outspace
from outspace import metrics, spans
from outspace.cli.evaluate_pipeline import from_raw_text
from outspace.formats.treebank import read_treebank
from outspace.frontends.base import predictor_of
from outspace.storage.opening import BUNDLED

MODELS = Path(outspace.__file__).parent / "models"


def test_all_the_files_are_small():
    assert sum(path.stat().st_size for path in MODELS.iterdir()) <= 30e6


@pytest.mark.parametrize("name", BUNDLED)
def test_a_model_gives_its_credit(name):
    credit = outspace.load(name).info()["credit"]
    assert "DistilRoBERTa" in credit and "CC BY-SA 4.0" in credit
    assert ("CoNLL-2000" in credit) == (name == "en-chunk")


def test_a_head_that_is_saved_holds_what_it_borrowed(tmp_path):
    (model := outspace.load("en-chunk")).save(path := tmp_path / "whole.bin")
    assert outspace.load(path).tag(["Dogs", "bark"]) == model.tag(["Dogs", "bark"])
    with pytest.raises(outspace.ModelError):
        outspace.load(MODELS / "en-chunk.head")


def test_the_parts_of_en_share_its_trunk_and_its_answers():
    en, parser, ner = map(outspace.load, ("en", "en-parse", "en-ner"))
    assert predictor_of(ner).encoder.network.trunk is en.models[0].predictor.model.network.trunk
    doc = en.annotate("The Madrid-based firm paid Ada Byron on Monday.")
    words = [token.text for token in doc]
    assert parser.parse(words) == [(token.text, token.head, token.deprel) for token in doc]
    assert [span.label for span in ner.spans(words)] == ["GPE", "PERSON", "DATE"]
    assert [entity.text for entity in doc.entities] == ["Madrid", "Ada Byron", "Monday"]


def test_the_pipeline_keeps_its_scores_from_raw_text(corpora):
    gold = read_treebank(corpora / "ud-ewt/en_ewt-ud-test.conllu")
    scores = from_raw_text(outspace.load("en"), gold)
    floors = {"Words": 0.99, "UPOS": 0.96, "UFeats": 0.958, "Lemmas": 0.966, "LAS": 0.86}
    assert {name: scores[name].f1 for name in floors if scores[name].f1 < floors[name]} == {}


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
