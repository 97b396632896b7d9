"""Tables that are not text, or that have a sentence a row."""

import csv
import datetime
import gzip
import io
import json
import sys
from pathlib import Path

import numpy as np
import openpyxl
import pyarrow
import pytest
from commands import invoke
from pyarrow import parquet

from outspace import FormatError, read

SENTENCES = [
    [("Ann", "B-PER"), ("'s", "O"), ("12", "O"), (",", "O"), ('"', "O"), ("hens", "O")],
    [("Port", "B-LOC"), ("Ely", "I-LOC"), ("sleeps", "O")],
    [("Oh", "O")],
]
WORDS, TAGS = ([[token[at] for token in each] for each in SENTENCES] for at in (0, 1))
TOKEN_ROWS = [[n, *token] for n, each in enumerate(SENTENCES, 1) for token in each]
HEADER = ["Sentence", "Word", "Tag"]
NAMES = ["O", "B-PER", "B-LOC", "I-LOC"]
NUMBERS = [[NAMES.index(tag) for tag in tags] for tags in TAGS]
CLASSES = {"_type": "ClassLabel", "names": NAMES}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("outspace.cli.train._suggest_base", lambda *_: None)  # It loads a model.


def table(rows, name="a.csv", **dialect):
    csv.writer(out := io.StringIO(), **dialect).writerows(rows)
    Path(name).write_bytes(out.getvalue().encode())
    return name


def workbook(*sheets, name="a.xlsx", edit=lambda book: None):
    book = openpyxl.Workbook()
    for number, rows in enumerate(sheets):
        sheet = book.create_sheet(f"s{number}")
        for row in rows:
            sheet.append(row)
    edit(book)
    book.save(name)
    return name


def dataset(columns, features=None, name="a.parquet"):
    metadata = features and {"huggingface": json.dumps({"info": {"features": features}})}
    parquet.write_table(pyarrow.table(columns, metadata=metadata), name)
    return name


@pytest.mark.parametrize("spell", [repr, json.dumps, " ".join, lambda x: str(np.array(x))])
@pytest.mark.parametrize(
    "header", [None, ["tokens", "ner_tags"], ["Sentence", "Tag"], ["Satz", "NE"]]
)
@pytest.mark.parametrize("save", [table, workbook, lambda x: table(x, "a.tsv", delimiter="\t")])
def test_a_sentence_a_row(spell, header, save):
    rows = [[spell(words), spell(tags)] for words, tags in zip(WORDS, TAGS, strict=True)]
    assert list(read(save([header, *rows] if header else rows))) == SENTENCES


def test_chunk_tags_between_commas_under_a_data_frames_header():
    rows = [[n, " ".join(WORDS[n]), ",".join(TAGS[n])] for n in range(3)]
    assert list(read(table([["", "text", "labels"], *rows]))) == SENTENCES


def test_null_in_parquet_is_unknown():
    expected = [[("a", "X"), ("b", None)]]
    assert list(read(dataset({"word": ["a", "b"], "tag": ["X", None]}))) == expected
    path = dataset({"tokens": [["a", "b"], None, ["c"]], "tags": [["X", None], None, None]})
    assert list(read(path)) == [*expected, [("c", None)]]


def test_of_several_lists_the_entities_are_the_labels():
    pos = [["NN"] * len(words) for words in WORDS]
    rows = [[n, " ".join(WORDS[n]), TAGS[n], pos[n]] for n in range(3)]
    path = table([["Harbour notes"], ["id", "Sentence", "Tag", "POS"], *rows])
    assert list(read(path)) == SENTENCES
    assert list(read(path, label="pos"))[2] == [("Oh", "NN")]
    assert list(read(path, columns=(1, 3, 2)))[2] == [("Oh", "NN", "O")]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ([["a", "b"], ["O"]], "2 words but 1 labels"),
        (["['a' ... 'b']", "['O' ... 'O']"], "not a whole list"),
        (["['a', 'b'", ["O", "O"]], "not a whole list"),
        ([["a"], [""]], "label is empty"),
    ],
)
def test_a_bad_list_has_its_line(row, cause):
    with pytest.raises(FormatError, match=f"line 5: .*{cause}"):
        list(read(table([["tokens", "tags"], *zip(WORDS, TAGS, strict=True), row])))


def test_a_list_in_a_note_does_not_make_a_row_a_sentence():
    rows = [
        [*row, [0, 3], ["a", "b"], "2024-01-02 10:00", "2024-01-03 11:00"] for row in TOKEN_ROWS
    ]
    assert list(read(table([[*HEADER, "at", "seen", "made", "changed"], *rows]))) == SENTENCES


@pytest.mark.parametrize("spell", [json.dumps, lambda spans: repr(list(map(tuple, spans)))])
@pytest.mark.parametrize("mark", [",", ";", "\t"])
def test_a_text_with_spans_keeps_every_character(spell, mark):
    text = "  Tea; or \r\nnot; \r\n\r\nsaid\tAnn Lee " + "then; " * 30_000
    spans = [(text.index("Ann"), text.index(" then"), "PER")]
    path = table([["text", "label"], [text, spell(spans)], ["No one.", "[]"]], delimiter=mark)
    assert list(read(path).texts()) == [(text, spans), ("No one.", [])]


def test_a_sheet_may_stand_anywhere_under_a_title():
    rows = [[None, "Harbour notes"], [], *([None, *row] for row in [HEADER, *TOKEN_ROWS])]
    assert list(read(workbook(rows))) == SENTENCES


def one_word(value, format):
    def edit(book):
        book["s0"]["A2"].number_format = format

    return workbook([["word", "tag"], [value, "CD"]], edit=edit)


@pytest.mark.parametrize(
    ("value", "format", "word"),
    [
        (12, "General", "12"),
        (0.1 + 0.2, "General", "0.3"),
        (3.5, "0.00", "3.50"),
        (0.05, "0%", "5%"),
        (1000, "#,##0", "1,000"),
        (7, "000", "007"),
        (True, "General", "TRUE"),
        ("=)", "General", "=)"),
        (datetime.date(2024, 5, 6), "yyyy-mm-dd", "2024-05-06"),
        (datetime.time(9, 30), "h:mm", "9:30"),
    ],
)
def test_a_typed_cell_is_read_as_excel_shows_it(value, format, word):
    assert list(read(one_word(value, format))) == [[(word, "CD")]]


@pytest.mark.parametrize(
    ("value", "format", "cause"),
    [
        (datetime.date(2024, 1, 2), "d-mmm", "a date"),
        ("#NAME?", "General", "an error"),
        ("=B2", "General", "no saved result"),
    ],
)
def test_a_cell_that_lost_its_text_is_refused_only_where_it_is_read(value, format, cause):
    with pytest.raises(FormatError, match=f"line 2: sheet 's0': A2 .*{cause}"):
        list(read(one_word(value, format)))
    path = workbook([[*HEADER, "when"], *([*row, value] for row in TOKEN_ROWS)])
    assert list(read(path)) == SENTENCES


def test_every_sheet_of_data_is_read_and_the_others_are_named():
    legend = [["Tag", "Meaning"], ["B-PER", "a person"], ["B-LOC", "a place"]]
    path = workbook(legend, [HEADER, *TOKEN_ROWS], TOKEN_ROWS, [HEADER[::-1], ["O", "Hi", 1]])
    with pytest.warns(UserWarning, match="left out the sheet 's0'"):
        assert list(read(path)) == [*SENTENCES, *SENTENCES, [("Hi", "O")]]


@pytest.mark.parametrize(
    "feature",
    [{"_type": "Sequence", "feature": CLASSES}, {"_type": "List", "feature": CLASSES}, [CLASSES]],
)
def test_parquet_takes_hugging_faces_names(feature):
    pos = [[1] * len(words) for words in WORDS]
    columns = {"id": [*"abc"], "tokens": WORDS, "ner_tags": NUMBERS, "pos_tags": pos}
    path = dataset(columns, {"ner_tags": feature, "pos_tags": [CLASSES | {"names": ["DT", "NN"]}]})
    assert list(read(path)) == SENTENCES
    assert list(read(path, label="pos_tags"))[2] == [("Oh", "NN")]
    path = dataset({"tokens": [["a", "b", "c"]], "tags": [[1, -100, None]]}, {"tags": feature})
    assert list(read(path)) == [[("a", "B-PER"), ("b", None), ("c", None)]]
    with pytest.raises(FormatError, match="line 1: the label 9 is not among"):
        list(read(dataset({"tokens": [["a"]], "tags": [[9]]}, {"tags": feature})))


@pytest.mark.parametrize("name", ["ner_tags", "tags"])
def test_entity_numbers_need_their_names(name):
    lists = table([["tokens", name], *zip(WORDS, NUMBERS, strict=True)])
    tokens = table([["word", name], *([w, NAMES.index(t)] for _, w, t in TOKEN_ROWS)], "b.csv")
    for path in lists, tokens, dataset({"tokens": WORDS, name: NUMBERS}):
        with pytest.raises(FormatError, match=r"holds numbers.*--columns 0,1"):
            list(read(path))
        assert next(iter(read(path, columns=(0, 1))))[0] == ("Ann", "1")


@pytest.mark.parametrize("header", [HEADER, ["Satz", "Wort", "Klasse"]])
def test_parquet_with_a_token_a_row(header):
    columns = dict(zip(header, zip(*TOKEN_ROWS, strict=True), strict=True))
    assert list(read(dataset(columns | {"__index_level_0__": range(10)}))) == SENTENCES


@pytest.mark.parametrize(
    "spans", [[{"start": 4, "end": 7, "label": 1}], {"start": [4], "end": [7], "label": [1]}]
)
def test_parquet_with_spans(spans):
    feature = {"_type": "Sequence", "feature": {"label": CLASSES | {"names": ["LOC", "PER"]}}}
    path = dataset({"text": ["See Ann."], "entities": [spans]}, {"entities": feature})
    assert list(read(path).texts()) == [("See Ann.", [(4, 7, "PER")])]


SAVERS = {
    "xlsx": lambda name: workbook([HEADER, *TOKEN_ROWS * 3], name=name),
    "parquet": lambda name: dataset({"tokens": WORDS * 3, "ner_tags": TAGS * 3}, name=name),
    "csv": lambda name: table([["tokens", "tags"], *zip(WORDS * 3, TAGS * 3, strict=True)], name),
}


@pytest.mark.parametrize("format", SAVERS)
def test_a_folder_trains_and_scores(format):
    Path("data").mkdir()
    saved = Path(SAVERS[format](f"data/a.{format}"))
    Path(f"data/b.{format}.gz").write_bytes(gzip.compress(saved.read_bytes()))
    for name in "README.md", "dataset_infos.json", "~$a.xlsx", "_SUCCESS":
        Path("data", name).write_text("{}")
    assert list(read("data")) == SENTENCES * 6
    invoke("train", "data", "--model", "m")
    assert "100.00%" in invoke("eval", saved, "--model", "m").stdout


@pytest.mark.parametrize(("format", "library"), [("xlsx", "openpyxl"), ("parquet", "pyarrow")])
def test_damage_and_a_missing_library_are_named(format, library, monkeypatch):
    path = Path(SAVERS[format](f"a.{format}"))
    path.write_bytes(path.read_bytes()[:-40])
    with pytest.raises(FormatError, match=f"a.{format}: .*damaged"):
        list(read(path))
    monkeypatch.setitem(sys.modules, library, None)
    with pytest.raises(ImportError, match="pip install"):
        list(read(path))
