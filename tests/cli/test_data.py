"""Labelled data, as the commands find it."""

from pathlib import Path

import pytest
from commands import fails, invoke, run

import outspace
from outspace.annotation.gold import with_texts
from outspace.cli.data import Reader
from outspace.formats import wordlists

READER = Reader(None, None, None, None, "utf-8", None)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("outspace.cli.train._suggest_base", lambda *_: None)  # It loads a model.


def saved(name, text):
    Path(name).write_text(text, encoding="utf-8")
    return Path(name)


@pytest.mark.parametrize(
    ("name", "text", "lines"),
    [
        ("a.conll", "-DOCSTART- O\n\na X\nb Y\n\n\nc X\n", [[3, 4], [7]]),
        ("a.conllu", "# c\n1-2\tab{0}\t_\t_\n1\ta\t_\tX{0}\n".format("\t_" * 6), [[3]]),
        ("a.csv", "word,tag\na,X\nb,Y\n,\nc,X\n", [[2, 3], [5]]),
        ("a.json", '[\n{"tokens": ["a"],\n"tags": ["X"]},\n[["b", "Y"]]\n]', [[1], [1]]),
        ("a.slash", "a/X b/Y\n\nc/X\n", [[1, 1], [3]]),
        ("a.mrg", "(S (X a)\n(Y b))\n(X c)\n", [[1, 2], [3]]),
        ("a.pos", "[ a/X b/Y ]\nc/X\n\nd/Y\n", [[1, 1, 2], [4]]),
        ("a.crfsuite", "X\ta\nY\tb\n\nX\tc\n", [[1, 2], [4]]),
    ],
)
def test_each_token_has_its_line(name, text, lines):
    assert READER.read([saved(name, text)]).lines == lines


def entities(spell, labels="B-ORG I-ORG I-ORG O"):
    rows = list(zip(["Quay", "Rope", "Works", "shut"], labels.split(), strict=True))
    lines = (spell(word, label, 5 * at, 5 * at + 4) for at, (word, label) in enumerate(rows))
    return saved("a.conll", ("\n".join(lines) + "\n\n") * 6)


@pytest.mark.parametrize(
    ("spell", "note"),
    [
        ("{0} -X- _ {1}", "(--columns 0,3); left out column 1 (one value), 2 (one value)"),
        ("{0} {2} {3} {1}", "(--columns 0,3); left out column 1 (numbers), 2 (numbers)"),
        ("{0} {1} {2} {3}", "(--columns 0,1); left out column 2 (offsets), 3 (offsets)"),
        ("{0} en {1}", "(--columns 0,2); left out column 1 (one value)"),
        ("{0} {1} checked", "(--columns 0,1); left out column 2 (one value)"),
    ],
)
def test_useless_columns_are_left_out_and_named(spell, note):
    (line,) = invoke("train", entities(spell.format), "--model", "m").stderr.splitlines()
    assert line.endswith(note)
    assert outspace.load("m").spans(["Quay", "Rope", "Works", "shut"]) == [(0, 3, "ORG")]
    assert "100.00%" in invoke("eval", "a.conll", "--model", "m").stdout


@pytest.mark.parametrize("spell", ["{0} -X- _ {1}", "{0} {2} {3} {1}"])
def test_a_model_that_reads_every_column_still_gets_them(spell):
    run("train", entities(spell.format), "--model", "m", "--columns", "0,1,2,3")
    assert "100.00%" in run("eval", "a.conll", "--model", "m")


@pytest.mark.parametrize("labels", ["B-ORG M-ORG E-ORG O", "B_ORG I_ORG I_ORG O"])
def test_a_chunker_answers_as_its_data_was_spelt(labels):
    run("train", entities("{} {}".format, labels), "--model", "m")
    model = outspace.load("m")
    assert isinstance(model, outspace.Chunker)
    assert [label for _, label in model.tag(["Quay", "Rope", "Works", "shut"])] == labels.split()


def test_a_stray_label_has_its_line_and_ways_on():
    path = entities("{} {}".format, "B-ORG I-ORG I-ORG 0")
    assert "a.conll, line 4: '0' is not a chunk tag" in fails("train", path, "--model", "m")
    run("train", path, "--model", "m", "--task", "tag")
    run("train", path, "--model", "m", "--unknown", "0")


@pytest.mark.parametrize(
    ("first", "last", "message"),
    [("", "Rain nn\n", "line 61: the label 'nn'"), ("WORT KLASSE\n", "", "line 1: only the first")],
)
def test_a_mistyped_label_or_a_title_is_not_learned(first, last, message):
    path = saved("a.conll", first + "Tea NN\ncools VBZ\n\n" * 20 + last)
    assert message in fails("train", path, "--model", "m")
    run("train", path, "--model", "m", "--columns", "0,1")


def test_a_rare_first_label_like_the_others_is_no_title():
    path = saved("a.conll", "Oh UH\n" + "Tea NN\ncools VBZ\n\n" * 20)
    assert READER.read([path]).inputs[0][0] == ("Oh", "UH")


def test_one_label_throughout_is_refused():
    path = entities("{} {}".format, "O O O O")
    assert "every label is 'O'" in fails("train", path, "--model", "m")


def test_gold_labels_are_no_feature_for_learning_predictions():
    path = saved("a.conll", "Ada B-PER B-PER\nmet O O\nTom B-PER O\n\n" * 9)
    assert "columns 1 and 2 hold the same kind" in fails("train", path, "--model", "m")
    run("train", path, "--model", "m", "--columns", "0,1,2")


def test_sentences_keep_their_texts_beside_a_file_of_tokens():
    path = saved("a.jsonl", '{"text": "Go. See Ann.", "label": [[8, 11, "PER"]]}\n' * 2)
    found = list(with_texts(READER.read([path, entities("{} {}".format)]).inputs))
    assert found[:2] == [("Go. See Ann.", [(8, 11, "PER")])] * 2
    assert type(found[2]) is list


@pytest.mark.parametrize(
    ("name", "text", "entries"),
    [
        ("a.txt", '"1,000"\n"12"" pipe"\nnew york\n', ["1,000", '12" pipe', "new york"]),
        ("a.csv", '"Ely, Cambs"\nnew york,\n', ["Ely, Cambs", "new york"]),
        ("a.txt", "Ely, Cambs\nRye, Sussex\n", ["Ely, Cambs", "Rye, Sussex"]),
        ("a.txt", "1,000\n2,000,000\n", ["1,000", "2,000,000"]),
    ],
)
def test_a_word_list_loses_only_a_spreadsheets_quotes(name, text, entries):
    assert wordlists.read_entries(saved(name, text), "utf-8") == entries
