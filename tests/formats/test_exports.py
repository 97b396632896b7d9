"""JSON, as annotation tools and data sets write it."""

import json

import pytest

from outspace import FormatError, read
from outspace.formats import jsonl
from outspace.formats.record import Record

TEXT = "Ann Lee left Rye."
WORDS, LABELS = ["Ann", "Lee", "left", "Rye", "."], ["B-PER", "I-PER", "O", "B-LOC", "O"]
SPANS = [(0, 7, "PER"), (13, 16, "LOC")]
NAMED = [{"start": a, "end": b, "label": label} for a, b, label in SPANS]
STUDIO = [{"start": a, "end": b, "text": TEXT[a:b], "labels": [label]} for a, b, label in SPANS]
RECORDS = {
    "doccano": {"text": TEXT, "label": SPANS},
    "old-doccano": {"data": TEXT, "labels": SPANS},
    "doccano-relations": {
        "text": TEXT,
        "entities": [{"start_offset": a, "end_offset": b, "label": x} for a, b, x in SPANS],
    },
    "prodigy": {"text": TEXT, "spans": NAMED, "tokens": [{"text": "Ann"}], "answer": "accept"},
    "spacy": [TEXT, {"entities": SPANS}],
    "spacy-doc": {"text": TEXT, "ents": NAMED, "spans": {}},
    "label-studio": {
        "data": {"note": TEXT},
        "annotations": [{"result": [{"value": span} for span in STUDIO]}],
    },
    "label-studio-min": {"text": TEXT, "label": STUDIO},
    "hugging-face": {"tokens": WORDS, "pos_tags": ["X"] * 5, "ner_tags": LABELS},
    "pairs": list(zip(WORDS, LABELS, strict=True)),
    "own": json.loads(jsonl.write(Record(1, WORDS, TEXT), [LABELS], chunks=True)),
}
SAVED_AS = {
    "lines": lambda records: "\n\n".join(map(json.dumps, records)),
    "list": json.dumps,
    "indented": lambda records: json.dumps(records, indent=2),
    "wrapped": lambda records: json.dumps({"version": 1, "data": records}, indent=2),
}


@pytest.fixture
def corpus(tmp_path):
    def corpus(*records, text=None, **options):
        (tmp_path / "a.json").write_text(text or SAVED_AS["lines"](records), encoding="utf-8")
        return read(tmp_path / "a.json", **options)

    return corpus


@pytest.mark.parametrize("tool", RECORDS)
@pytest.mark.parametrize("way", SAVED_AS)
@pytest.mark.filterwarnings("error")
def test_each_tool_gives_the_same_sentences(corpus, tool, way):
    found = corpus(text=SAVED_AS[way]([RECORDS[tool]] * 2))
    assert list(found) == [list(zip(WORDS, LABELS, strict=True))] * 2


def test_an_error_in_a_list_names_the_record(corpus):
    records = [RECORDS["doccano"], {"text": "a", "label": [[0, 9, "X"]]}]
    with pytest.raises(FormatError, match=r"record 2: the span .* does not fit"):
        list(corpus(text=SAVED_AS["indented"](records)))


def test_texts_are_given_whole(corpus):
    found = corpus({"text": "Go home. Ann left.", "label": [[8, 13, "PER"]]})
    assert len(list(found)) == 2
    assert list(found.texts()) == [("Go home. Ann left.", [(9, 12, "PER")])]
    with pytest.raises(FormatError, match="not text with spans"):
        list(corpus(RECORDS["pairs"]).texts())


def test_a_span_cuts_a_token_and_joins_sentences(corpus):
    (found,) = corpus({"text": "Ryeside saw Go! Now", "label": [[0, 3, "A"], [12, 19, "B"]]})
    assert [label for _, label in found] == ["B-A", "O", "O", "B-B", "I-B", "I-B"]
    assert [word for word, _ in found[:2]] == ["Rye", "side"]


def test_offsets_in_utf16_units_are_known_by_the_spans_text(corpus):
    span = {"start": 3, "end": 6, "text": "Ann", "labels": ["PER"]}
    assert list(corpus({"text": "🦔 Ann", "label": [span]})) == [[("🦔", "O"), ("Ann", "B-PER")]]


@pytest.mark.parametrize(
    ("record", "cause"),
    [
        ({"tokens": ["a", "b"], "tags": ["X"]}, "2 tokens but 1 tags"),
        ({"tokens": ["a"], "ner_tags": [3]}, "holds numbers"),
        ({"tokens": ["a"], "tags": ["3"]}, "holds numbers"),
        ({**RECORDS["own"], "labels": ["O"] * 5}, "disagree"),
        ({**RECORDS["own"], "spans": RECORDS["own"]["spans"][:1]}, "disagree"),
        (
            {**RECORDS["own"], "spans": [x | {"offsets": [0, 3]} for x in RECORDS["own"]["spans"]]},
            "disagree",
        ),
    ],
)
def test_doubtful_tags_are_refused(corpus, record, cause):
    with pytest.raises(FormatError, match=f"line 1: .*{cause}"):
        list(corpus(record))


def test_label_picks_a_key(corpus):
    assert next(iter(corpus(RECORDS["hugging-face"], label="pos_tags")))[0] == ("Ann", "X")


@pytest.mark.parametrize(
    ("record", "loss", "n_sentences"),
    [
        ({"text": TEXT, "label": [*SPANS, (4, 7, "X")]}, "shorter of two spans", 1),
        ({"text": TEXT, "label": [(3, 4, "X")]}, "holds no word", 1),
        ({**RECORDS["prodigy"], "answer": "reject"}, "rejected", 0),
        ({"data": {"text": TEXT}, "annotations": []}, "no annotation", 0),
        ({**RECORDS["own"], "rank": 2, "cost": 1}, "ranked below", 0),
    ],
)
def test_nothing_is_lost_in_silence(corpus, record, loss, n_sentences):
    with pytest.warns(UserWarning, match=rf"a\.json, line 1: .*{loss}"):
        assert len(list(corpus(record))) == n_sentences


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"text": "a", "label": [[0, 9, "X"]]}', "does not fit"),
        ('{"text": "a", "label": ["good"]}', "not a start, an end"),
        ('{"text": "ab", "spans": [{"start": 0, "end": 1, "label": "X", "text": "b"}]}', "point"),
        ('{"text": "\\ud800", "label": []}', "surrogate"),
        ('{"body": "a"}', "--label"),
        ('{"text": "a", "label": []', "not JSON"),
        ("[" * 100_000, "nested|not JSON"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_record_is_refused_with_its_line(corpus, line, cause):
    good = json.dumps(RECORDS["doccano"])
    with pytest.raises(FormatError, match=cause) as caught:
        list(corpus(text=f"{good}\n{line}\n{good}\n"))
    assert caught.value.line == 2
