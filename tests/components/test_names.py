"""Known names and patterns."""

import io
import json
import pickle
import re
import unicodedata

import numpy as np
import pytest
from commands import fails, run
from hypothesis import given, settings
from hypothesis import strategies as st

import outspace
from outspace._core.strings import NameFilter
from outspace.components import names as known
from outspace.pipelines import Pipeline
from outspace.tokenization import patterns
from outspace.tokenization.rules import ENGLISH, WebTokenizer, rule_tokenizer
from outspace.tokenization.segments import Segments

TOKENIZERS = [ENGLISH, WebTokenizer(), rule_tokenizer("runs")]
DRUGS = {"DRUG": ["aspirin", "folic acid"]}


def found(text, tokenizer=ENGLISH, **lists):
    doc = outspace.pipeline(Pipeline([], tokenizer), **lists).annotate(text)
    assert all(doc.confidence(span) == 1 for span in doc.entities)
    return [(span.text, span.label) for span in doc.entities]


@pytest.mark.parametrize("tokenizer", TOKENIZERS)
@pytest.mark.parametrize(
    ("name", "written"),
    [
        ("aspirin", "Aspirin"),
        ("Apple", "APPLE"),
        ("Straße", "STRASSE"),
        ("Coca-Cola", "Coca-Cola"),
        ("Coca-Cola", "Coca\u2011\nCola"),
        ("folic acid", "Folic\r\n\tAcid"),
        ("folic  acid ", "folic\xa0acid"),
        ("Macy's", "Macy’s"),
        ("Nestlé", "Nestle\u0301"),
        ("C. F. Gauss", "C.F. Gauss"),
        ("Panic! At The Disco", "Panic! At The Disco"),
    ],
)
def test_a_name_is_found_however_it_is_typed(name, written, tokenizer):
    assert found(f"We like {written} a lot.", tokenizer, names={"X": [name]}) == [(written, "X")]


@pytest.mark.parametrize(
    "text", ["apple", "Apples", "folicacid", "folic\tacid", "folic\n\nacid", "Lille\n- Paris", ""]
)
def test_and_only_where_it_stands(text):
    assert not found(text, names={"X": ["Apple", "folic acid", "Lille-Paris"]})


def test_the_longest_match_wins_then_the_exact_spelling_then_the_first_listed():
    names = {"A": ["new york", "may", "T-1"], "B": ["york city hall", "May"], "C": ["May"]}
    text = "New York City Hall, New York, May, may, MAY, T-1, T-2"
    assert found(text, names=names, patterns={"P": r"T-\d"}) == [
        *[("York City Hall", "B"), ("New York", "A"), ("May", "B"), ("may", "A"), ("MAY", "A")],
        *[("T-1", "A"), ("T-2", "P")],
    ]


@pytest.mark.parametrize(
    ("pattern", "text", "expected"),
    [
        (r"T-\d+", "See T-12, XT-3 and T-4b.", ["T-12"]),
        (r"ab|abc", "abc ab", ["abc", "ab"]),
        (r"\d[\d ]+", "A1 555 0100 2nd", ["555 0100"]),
        (r"T-\d+(?! old)", "T-12 old, T-13 new", ["T-13"]),
        (r"(?<=room )\d+", "5 in room 12", ["12"]),
        (r"\s*x*", "a xx b", ["xx"]),
        (re.compile("t-1", re.IGNORECASE), "T-1", ["T-1"]),
        (["a", "b"], "b c a", ["b", "a"]),
    ],
)
def test_a_pattern_matches_whole_tokens(pattern, text, expected):
    assert [text for text, _ in found(text, patterns={"P": pattern})] == expected


def test_a_multiword_token_is_matched_as_it_is_written():
    text, starts, ends = "Tour du Lac", np.array([0, 5, 5, 8]), np.array([4, 7, 7, 11])
    doc = outspace.Document(
        text, Segments(["Tour", "de", "le", "Lac"], starts, ends, np.array([0, 4]))
    )
    for lists in [({"X": ["du Lac"]}, None), (None, {"X": "du Lac"})]:
        known.KnownNames.of(*lists).apply(doc)
        assert doc.columns[known.COLUMN].tolist() == ["O", "B-X", "I-X", "I-X"]


PIECES = st.lists(st.sampled_from([*"aAb -'’ß\xad\u0301éİ東\n", "ss"]), max_size=9).map("".join)


@settings(max_examples=100, derandomize=True, deadline=None)
@given(PIECES, st.sampled_from([str, str.upper, lambda x: unicodedata.normalize("NFD", x)]), PIECES)
def test_the_filter_misses_nothing_that_a_comparison_of_all_runs_finds(name, change, rest):
    text, key = f"{change(name)} {rest}", known._spelling(name).casefold()
    _, starts, ends, _ = rule_tokenizer("characters").segment(text)
    runs = ((a, b + 1) for a in range(len(starts)) for b in range(a, len(starts)))
    equal = {
        (a, b) for a, b in runs if known._spelling(text[starts[a] : ends[b - 1]]).casefold() == key
    }
    candidates = NameFilter([known._spelling(name), "Other"], known._letters_of).candidates(
        text, starts, ends
    )
    assert not key[:1].isalnum() or {x for x in equal if text[starts[x[0]]].isalnum()} <= set(
        candidates
    )


def test_the_entities_around_a_name_adapt_to_it():
    start = [("Ada", "B-PER"), ("met", "O"), ("Acme", "B-ORG")]
    sentences = [[*start, ("Aspirin", "I-ORG"), ("Works", "I-ORG")], [*start, ("today", "O")]]
    model = outspace.Chunker(epochs=3).train(sentences * 5)
    text = "Ada met Acme Aspirin Works"
    assert outspace.pipeline(model)(text)[1].text == "Acme Aspirin Works"
    chained = outspace.pipeline(model, names=DRUGS)
    assert chained(text) == chained.annotate(text).entities
    assert [x[2:] for x in chained(text)[:3]] == [
        ("PER", "Ada"),
        ("ORG", "Acme"),
        ("DRUG", "Aspirin"),
    ]


def test_lists_are_saved_pickled_and_kept_in_a_chain():
    first = outspace.pipeline("en-pos", names={"DRUG": iter(["aspirin"])})
    chained = outspace.pipeline(first, patterns={"TICKET": r"T-\d+"})
    chained.save(file := io.BytesIO())
    copies = outspace.load(io.BytesIO(file.getvalue())), pickle.loads(pickle.dumps(chained))
    for each in (*copies, chained.with_search(gate=1)):
        (doc,) = each.annotate_all(["T-1: aspirin"])
        assert [span.label for span in doc.entities] == ["TICKET", "DRUG"]
        assert each.info()["components"][-1]["names"] == {"DRUG": 1}
    assert not first.annotate("T-1").entities


@pytest.mark.parametrize(
    ("lists", "error", "message"),
    [
        ({"names": {"DRUG": "aspirin"}}, TypeError, "names of DRUG must be a list"),
        ({"names": ["aspirin"]}, TypeError, "names must be a dict"),
        ({"names": {"DRUG": [float("nan")]}}, TypeError, "name of DRUG must be a str, not nan"),
        ({"names": {"DRUG": [" "]}}, ValueError, "name of DRUG is empty"),
        ({"names": {"": ["a"]}}, ValueError, "label '' is empty"),
        ({"names": {1: ["a"]}}, TypeError, "label must be a str"),
        ({"patterns": {"T": "("}}, ValueError, "pattern of T cannot be used: missing"),
        ({"patterns": {"T": "(?<=a+)b"}}, ValueError, "pattern of T cannot be used: look-behind"),
        ({"patterns": {"T": "\bT"}}, ValueError, "raw string"),
        ({"patterns": {"T": ""}}, ValueError, "pattern of T is empty"),
        ({"patterns": {"T": b"a"}}, TypeError, "pattern of T must be a str"),
    ],
)
def test_mistakes_are_named(lists, error, message):
    with pytest.raises(error, match=message):
        found("", **lists)


def test_a_slow_pattern_is_stopped(monkeypatch):
    monkeypatch.setattr(patterns, "_GRACE", 0.01)
    with pytest.raises(ValueError, match="pattern of T takes too long"):
        found("a" * 200, patterns={"T": r"(a+)+\1!|(a|aa)+\d"})


def entities_by_command(tmp_path, flag, contents):
    (tmp_path / "in.txt").write_text("Take aspirin, or ask Smith, Jones about T-12.")
    (tmp_path / "list.csv").write_bytes(contents.encode())
    return "annotate", "--model", "en-pos", flag, tmp_path / "list.csv", tmp_path / "in.txt"


@pytest.mark.parametrize(
    "contents",
    [
        'DRUG,aspirin\nFIRM,"Smith, Jones"\n',
        "DRUG\taspirin\nFIRM\tSmith, Jones",
        "\ufeffOur list\r\n\r\nLabel;Name\r\nDRUG;aspirin\r\n;\r\nFIRM;Smith, Jones\r\n",
        'Our list,\nDRUG, aspirin\nFIRM, "Smith, Jones"\n',
        'id,name,type\n1,aspirin,DRUG\n2,"Smith, Jones",FIRM\n',
    ],
)
def test_the_command_reads_names_as_users_save_them(tmp_path, contents):
    entities = json.loads(run(*entities_by_command(tmp_path, "--names", contents)))["entities"]
    assert [(x["text"], x["label"]) for x in entities] == [
        ("aspirin", "DRUG"),
        ("Smith, Jones", "FIRM"),
    ]


@pytest.mark.parametrize("contents", ["T\tT-\\d{1,3}|x", 'label,pattern\nT,"T-\\d{1,3}|x"'])
def test_and_patterns(tmp_path, contents):
    entities = json.loads(run(*entities_by_command(tmp_path, "--patterns", contents)))["entities"]
    assert [x["text"] for x in entities] == ["T-12"]


@pytest.mark.parametrize(
    ("flag", "contents", "message"),
    [
        ("--names", "aspirin\nfolic acid", "line 1: 'aspirin' is not a label and a name"),
        ("--names", "DRUG,\nDRUG,aspirin", "line 1: 'DRUG,' is not a label and a name"),
        ("--names", "aspirin,DRUG", "labels seem to come second"),
        ("--names", "Drugs, May 2026\nDRUG,aspirin", "may be a title"),
        ("--names", "label,name\nFIRM,Smith, Jones", "line 2: 'FIRM,Smith, Jones' has more than 2"),
        ("--names", "DRUG,a\nDRUG,b\ndrug,c", "line 3: the label 'drug' is 'DRUG' above"),
        ("--names", "A\x1b,a", "line 1: the label"),
        ("--names", "label,name\n", "lists no name"),
        ("--patterns", "A\ta\nT\tT-(", "list.csv, line 2: the pattern of T cannot be used"),
    ],
)
def test_a_doubtful_file_is_refused_with_its_line(tmp_path, flag, contents, message):
    assert message in fails(*entities_by_command(tmp_path, flag, contents))
