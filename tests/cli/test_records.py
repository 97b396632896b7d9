"""`outspace annotate --text-field`."""

import csv
import datetime
import gzip
import io
import json
import subprocess
from decimal import Decimal
from pathlib import Path

import pytest
from commands import COMMAND, fails, invoke, run
from hypothesis import given
from hypothesis import strategies as st

import outspace
from outspace.formats import lines
from outspace.formats.datasets.reader import read_records

OPTIONS = "--text-field", "body", "--model", "en-pos"
RECORDS = [
    {"id": "007", "body": 'Ada said "no, thanks";\r\nshe\tleft 😀.', "note": " =1.10 "},
    {"id": "8", "body": "", "note": "a\u2028b"},
    {"id": "", "body": "It works.", "note": "NaN"},
]


@pytest.fixture(autouse=True)
def _folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def saved(name, data):
    data = data.encode() if isinstance(data, str) else data
    Path(name).write_bytes(gzip.compress(data) if name.endswith(".gz") else data)
    return name


def table(records=RECORDS, ending="\r\n", **dialect):
    rows = [records[0], *(each.values() for each in records)]
    csv.writer(file := io.StringIO(), lineterminator="\r\r\n", **dialect).writerows(rows)
    return file.getvalue().replace("\r\r\n", ending)


def json_lines(records=RECORDS):
    return "".join(json.dumps(each, ensure_ascii=False) + "\n" for each in records)


def parsed(output):
    return [json.loads(line, parse_constant=pytest.fail) for line in output.splitlines()]


def own_fields(data, format="csv"):
    stream = io.BufferedReader(io.BytesIO(data.encode() if isinstance(data, str) else data))
    return [json.loads(each.fields) for each in read_records(stream, format, "body", "utf-8")]


def parquet(columns, names=None):
    arrow, file = pytest.importorskip("pyarrow"), io.BytesIO()
    pytest.importorskip("pyarrow.parquet").write_table(arrow.table(columns, names), file)
    return file.getvalue()


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.jsonl", json_lines),
        ("a.JSONL.gz", lambda: "\ufeff\n" + json_lines().replace("\n", " \r\n\r\n")),
        ("a.csv", table),
        ("a.tsv.gz", lambda: table(delimiter="\t")),
        ("a.parquet", lambda: parquet({key: [x[key] for x in RECORDS] for key in RECORDS[0]})),
    ],
)
def test_each_format_gives_the_fields_and_the_document(name, data):
    annotate = outspace.pipeline("en-pos").annotate
    output = run("annotate", saved(name, data()), *OPTIONS)
    assert parsed(output) == [x | {"annotation": annotate(x["body"]).to_dict()} for x in RECORDS]
    assert run("annotate", saved("unnamed", data()), name, *OPTIONS, "--threads", 2) == output * 2
    run("annotate", name, *OPTIONS, "--out-dir", "out")
    assert next(Path("out").glob("*.jsonl")).read_bytes() == output.encode()


@pytest.mark.parametrize(
    "data",
    [
        table(delimiter=";"),
        table(delimiter="|", ending="\n"),
        table(delimiter="\t", quoting=csv.QUOTE_ALL),
        table(ending="\r", quoting=csv.QUOTE_ALL),
        "\ufeff" + table(quoting=csv.QUOTE_ALL),
        "sep=;\n" + table(delimiter=";"),
        "Mails, March\n,,\n\n" + table(ending="\r\n\r\n,,\r\n"),
        table(ending=",,\r\n"),
        table(RECORDS[:1]) + "\ufeff" + table(RECORDS[1:]).rstrip(),
    ],
)
@pytest.mark.parametrize("block", [5, 100_000])
def test_a_table_is_read_however_it_was_saved(data, block, monkeypatch):
    monkeypatch.setattr(lines, "BLOCK_BYTES", block)
    assert own_fields(data) == RECORDS


@given(
    st.lists(st.lists(st.text('a ",;\t\n'), min_size=3, max_size=3), min_size=1, max_size=4),
    st.sampled_from(",;"),
    st.integers(1, 3),
)
def test_whatever_csv_writes_comes_back(rows, separator, width):
    records = [dict(zip(["body", "b", "c"][:width], row, strict=False)) for row in rows]
    data = table(records, delimiter=separator if width > 1 else ",")
    assert own_fields(data) == [x for x in records if width == 1 or "".join(x.values()).strip()]


@pytest.mark.parametrize(
    ("data", "texts"),
    [
        (
            'id\tbody\n1\tNo.\n2\t"Go on.\n3\tNow."\n4\t"Yes"\n',
            ["No.", '"Go on.', 'Now."', '"Yes"'],
        ),
        ("id\tbody\n" + "1\ta\n" * 2000 + '2\t"No," I said\n', ["a"] * 2000 + ['"No," I said']),
        ('body\n"No," I said\n"Yes"\n', ['"No," I said', '"Yes"']),
        ('body\n"Two\n""lines"""\n""\na, b\n', ['Two\n"lines"', "", "a, b"]),
        ('id, body\n1, "a, b"\n', ["a, b"]),
        ('"the\nid",body\n1,a\n', ["a"]),
        ("id,body\n1," + "long " * 100_000, ["long " * 100_000]),
        ("id,body\n", []),
        ("\n", []),
    ],
    ids=range(9),
)
def test_quotes_padding_and_long_cells(data, texts):
    assert [each["body"] for each in own_fields(data, "tsv")] == texts


def test_a_field_is_found_in_another_case_and_keeps_its_name():
    (record,) = parsed(run("annotate", saved("a.csv", ",Body \n0,Hi\n"), *OPTIONS))
    assert record.pop("annotation")["text"] == "Hi" and record == {"": "0", "Body ": "Hi"}


def test_json_keeps_its_spelling_and_becomes_valid():
    kept = '{"n":1.10,"big":' + "9" * 5000 + ',"e":1E400,"n":{"s":"\\"NaN\\u00e9"},"body":'
    data = f'{kept}null}}\n{{"body":NaN,"x":[-Infinity]}}\n{{"body":"a \\ud800"}}'
    first, *others = run("annotate", saved("a.jsonl", data), *OPTIONS).splitlines()
    empty = outspace.annotate("").to_dict()
    assert first == f'{kept}null, "annotation": {json.dumps(empty)}}}'
    gap, half = parsed("\n".join(others))
    assert gap == {"body": "NaN", "x": ["-Infinity"], "annotation": empty}
    assert half["annotation"]["text"] == half["body"] == "a \ud800"


def test_parquet_loses_nothing():
    pa = pytest.importorskip("pyarrow")
    instant, day = 1_700_000_000_123_456_789, datetime.date(2024, 2, 29)
    inner = pa.struct({"at": pa.timestamp("ns"), "x": pa.list_(pa.float32())})
    cases = [
        (2**64 - 1, pa.uint64(), 2**64 - 1),
        (float("nan"), pa.float64(), "NaN"),
        (Decimal("0.000000010"), pa.decimal128(30, 9), "0.000000010"),
        (b"\xff\0", pa.binary(), "/wA="),
        (day, pa.date32(), "2024-02-29"),
        (instant, pa.timestamp("ns", "Asia/Tokyo"), "2023-11-14T22:13:20.123456789Z"),
        (3_600_000_000_001, pa.time64("ns"), "01:00:00.000000001"),
        (-1, pa.duration("ns"), "-PT0.000000001S"),
        ("a", pa.dictionary(pa.int8(), pa.string()), "a"),
        ([(1, day)], pa.map_(pa.int8(), pa.date32()), [{"key": 1, "value": "2024-02-29"}]),
        (
            [None, {"at": 1, "x": [0.5, float("-inf"), None]}],
            pa.large_list(inner),
            [None, {"at": "1970-01-01T00:00:00.000000001", "x": [0.5, "-Infinity", None]}],
        ),
    ]
    columns = {str(kind): pa.array([None, x] * 150, kind) for x, kind, _ in cases}
    filled = {str(kind): spelt for _, kind, spelt in cases} | {"body": "SGk="}
    data = parquet(columns | {"body": [None, b"Hi"] * 150})
    assert own_fields(data, "parquet") == [dict.fromkeys(filled), filled] * 150
    found = parsed(run("annotate", saved("a.parquet", data), *OPTIONS))
    assert [each["annotation"]["text"] for each in found] == ["", "Hi"] * 150


GOOD_JSON, GOOD_CSV = '{"body": "Hi"}\n' * 5 + "\n", 'id,body\n1,"a\nb"\n' + "2,Hi\n" * 4


@pytest.mark.parametrize(
    ("name", "data", "n_finished", "message"),
    [
        ("a.jsonl", GOOD_JSON + '{"id": 1, "txt": ""}', 5, "line 7: there is no field 'body'; "
         "the fields are 'id', 'txt'"),
        ("a.jsonl", GOOD_JSON + '{"body": 7}', 5, "line 7: the field 'body' holds a number"),
        ("a.jsonl", GOOD_JSON + '{"body": {}}', 5, "line 7: the field 'body' holds an object"),
        ("a.jsonl", GOOD_JSON + '{"body": "", "body": ""}', 5, "line 7: 2 fields are named"),
        ("a.jsonl", GOOD_JSON + '{"body": "", "annotation": 1}', 5, "line 7: there is a field"),
        ("a.jsonl", GOOD_JSON + '{"body": "cut', 5, "line 7: the line is not JSON"),
        ("a.jsonl", '{"x":' + "[" * 500_000, 0, "line 1: the record is nested too deeply"),
        ("a.json", '[{"body": ""}]', 0, "makes lines of a list"),
        ("a.csv", GOOD_CSV + "3,a, b\n", 5, "line 8: the row has 3 cells, but line 1 names 2"),
        ("a.csv", GOOD_CSV + "3\n", 5, "line 8: the row has 1 cell"),
        ("a.csv", GOOD_CSV + '3,"a\n4,b\n', 5, "line 8: the row is not CSV"),
        ("a.csv", "id;text\n1;a, b, c\n", 0, "line 1: there is no field 'body'; "
         "the fields are 'id', 'text'"),
        ("a.csv", "part,text\nbody,Hi\n", 0, "If line 2 is the header"),
        ("a.csv", "\nid,body,id\n1,a,2\n", 0, "line 2: 2 fields are named 'id'"),
        ("a.csv", "body,annotation\n", 0, "line 1: there is a field 'annotation'"),
        ("a.csv", b"body\n\xe9", 0, "line 2: the text is not utf-8"),
        ("a.parquet", "id,body\n", 0, "is not Parquet"),
        ("a.parquet", ([[None, None, 1]], ["body"]), 2, "row 3: the field 'body' holds a number"),
        ("a.parquet", ([[1], [2], [""]], ["a", "a", "body"]), 0, "2 fields are named 'a'"),
    ],
    ids=range(19),
)  # fmt: skip
def test_a_bad_record_is_named_and_the_earlier_ones_stay(name, data, n_finished, message):
    saved(name, parquet(*data) if isinstance(data, tuple) else data)
    result = invoke("annotate", name, *OPTIONS, "--threads", 1 + len(message) % 2)
    assert result.exit_code == 1 and len(parsed(result.stdout)) == n_finished
    assert result.stderr.startswith(f"Error: {name}") and message in result.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("a.csv", "name the field to annotate with --text-field"),
        ("a.jsonl.gz", "name the field to annotate with --text-field"),
        ("a.txt --input csv", "needs --text-field"),
        ("a.csv --text-field body --input lines", "not --input lines"),
        ("a.csv --text-field body --output conllu", "conllu has no place for the other fields"),
        ("a.xlsx --text-field body", "save it as CSV"),
    ],
)
def test_records_and_prose_are_not_confused(arguments, message):
    saved(arguments.split()[0], "body\nHi\n")
    assert message in fails("annotate", *arguments.split())


def test_a_pipe_of_json_lines_is_answered_a_line_at_a_time():
    command = [*COMMAND, "annotate", *OPTIONS, "--threads", "2"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        for text in "abcd":
            process.stdin.write(json_lines([{"body": text}]).encode())
            process.stdin.flush()
            assert json.loads(process.stdout.readline())["annotation"]["text"] == text
    assert process.returncode == 0
