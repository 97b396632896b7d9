"""No span crosses a tab, a table's bar or the end of a short line."""

import json
import textwrap

import pytest
from commands import run

import outspace
from outspace.annotation.document import Document
from outspace.frontends.base import chain_of
from outspace.tokenization.rules import segment

NAMES = ["Ada Byron", "Alan Turing", "Grace Hopper"]
PROSE = (
    "The mayor of New York met Grace Hopper in Los Angeles, and told the United Nations that San "
    "Francisco would pay. Alan Turing flew from Hong Kong to New York with Ada Byron last spring."
)


@pytest.mark.parametrize("gap", ["\n", "\r\n", "\r", "\t", " | ", "|", ",\n", " │ ", "\u2028"])
@pytest.mark.parametrize("frame", ["{}", "{}.", "Present:\n{}\n\nThey met.", "Signed by {}\n"])
def test_each_name_is_a_span(gap, frame):
    doc = outspace.annotate(frame.format(gap.join(NAMES)))
    assert [entity.text for entity in doc.entities] == NAMES
    assert not any(gap.strip(" ,") in span.text for span in doc.chunks + doc.noun_phrases)


def test_the_rows_of_a_wide_table_are_apart():
    text = "a long first cell of several words\tand as long a second one\nthird cell\tfourth"
    assert Document(text, segment(text)).cell_starts() == [7, 13, 15]


def test_the_items_of_a_list_in_lower_case_are_apart():
    phrases = outspace.annotate("red apples\ngreen pears\nripe figs").noun_phrases
    assert not any("\n" in phrase.text for phrase in phrases)


@pytest.mark.parametrize("width", range(30, 100, 3))
def test_wrapped_prose_keeps_its_spans(width):
    wrapped = outspace.annotate(textwrap.fill(PROSE, width))
    assert [x[:3] for x in wrapped.entities] == [x[:3] for x in outspace.annotate(PROSE).entities]


def test_spacy_ends_spans_there_too():
    nlp = pytest.importorskip("spacy").blank("en")
    nlp.add_pipe("outspace_chunker", config={"model": "en-ner"})
    for gap in ("\t", "\n", " | "):
        assert [entity.text for entity in nlp(gap.join(NAMES)).ents] == NAMES
    assert not nlp("").ents


def test_constraints_hold_in_a_later_cell():
    document = Document(text := "It rains. Ada Byron\tAlan Turing", segment(text))
    document.allowed["entity"] = [None, {2: "O", 3: "B-ORG"}]
    chain_of([outspace.load("en-ner")]).apply(document)
    assert [each[2:] for each in document.entities] == [("PERSON", "Ada Byron"), ("ORG", "Turing")]


def test_so_does_a_short_sentence():
    assert outspace.annotate("She moved to New\nYork.").entities[0].text == "New\nYork"


@pytest.mark.parametrize("command", ["tag", "annotate"])
def test_conllu_marks_the_cells_and_so_reads_back(tmp_path, command):
    (path := tmp_path / "in.txt").write_text("\t".join(NAMES))
    (out := tmp_path / "out.conllu").write_text(
        run(command, path, "--model", "en-ner", "--output", "conllu")
    )
    assert out.read_text().count("# text") == 1
    sentences = list(outspace.read(out, label="NER"))
    assert len(sentences) == 3 and outspace.load("en-ner").f1(sentences) == 1


def test_the_best_outputs_of_a_line_combine_those_of_its_cells(tmp_path):
    (path := tmp_path / "in.txt").write_text("\n" + "\t".join(NAMES[:2]))
    _, *found = map(json.loads, run("tag", path, "--model", "en-ner", "--nbest", 6).splitlines())
    one, other = (outspace.load("en-ner").nbest(name.split(), 6) for name in NAMES[:2])
    costs = sorted(x + y for _, x in one for _, y in other)[:6]
    assert [each["cost"] for each in found] == pytest.approx(costs)


@pytest.mark.parametrize("flags", [[], ["--confidence"], ["--nbest", 1]])
def test_the_tagging_command_ends_spans_there_too(tmp_path, flags):
    (path := tmp_path / "in.txt").write_text("\t".join(NAMES))
    arguments = ("tag", path, "--model", "en-ner", "--output", "jsonl", *flags)
    spans = json.loads(run(*arguments))["spans"]
    assert [(span["start"], span["end"]) for span in spans] == [(0, 2), (2, 4), (4, 6)]
    assert json.loads(run(*arguments, "--input", "tokens"))["spans"][0]["end"] > 2
