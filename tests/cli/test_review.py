"""The correction loop: predictions go to an annotation tool, and its export trains a model."""

import json
from pathlib import Path
from xml.etree import ElementTree

import pytest
from commands import fails, invoke, run

import outspace

pytestmark = pytest.mark.filterwarnings("ignore:.*left out")
SENTENCES = ["🎉 Ada took Aspirin\nin Lima.", "Ada took Insulin.", "It rained."]
TEXT = "\n\n".join([*SENTENCES, SENTENCES[-1]]).replace("\n", "\r\n")
CORRECTED = (SENTENCES[0], [(2, 5, "PER"), (11, 18, "DRUG"), (22, 26, "LOC")])


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    kinds = {"Ada": "B-PER", "Lima": "B-LOC"}
    rows = [[(x, kinds.get(x, "O")) for x in outspace.tokenize(each)] for each in SENTENCES]
    outspace.Chunker().train(rows * 5).save(path := tmp_path_factory.mktemp("review") / "ner.bin")
    return path


@pytest.fixture
def written(model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "in.txt").write_bytes(TEXT.encode())
    command = ["review", "unlabelled", "in.txt", "--input", "text", "--model", model]
    return lambda output: run(*command, "--output", output)


def saved(name, records):
    Path(name).write_bytes("\n".join(json.dumps(x, ensure_ascii=False) for x in records).encode())
    return name


def in_order(records, text_of):
    assert sorted(map(text_of, records)) == sorted(SENTENCES)  # the repeated one once
    return sorted(records, key=lambda record: SENTENCES.index(text_of(record)))


def label_studio_tasks(written):
    return in_order(json.loads(written("label-studio")), lambda task: task["data"]["text"])


def doccano_rows(written):
    return in_order(list(map(json.loads, written("doccano").splitlines())), lambda row: row["text"])


def test_label_studios_predictions_count_code_points_and_fit_its_config(written):
    tasks = label_studio_tasks(written)
    config = ElementTree.fromstring(written("label-studio-config"))
    control, text = config.find("Labels"), config.find("Text")
    assert [label.get("value") for label in control] == ["LOC", "PER"]
    assert (control.get("toName"), text.get("value")) == (text.get("name"), "$text")
    regions = [region for task in tasks for region in task["predictions"][0]["result"]]
    assert [list(region["value"].values()) for region in regions] == [
        [2, 5, "Ada", ["PER"]],
        [22, 26, "Lima", ["LOC"]],
        [0, 3, "Ada", ["PER"]],
    ]
    names = {(region["from_name"], region["to_name"], region["type"]) for region in regions}
    assert names == {(control.get("name"), text.get("name"), "labels")}
    assert len({region["id"] for region in regions}) == 3
    assert [task["data"]["line"] for task in tasks] == [1, 4, 6]


@pytest.mark.parametrize("layout", ["JSON", "JSON-MIN"])
def test_of_label_studios_export_only_what_was_submitted_is_gold(written, layout):
    first, unseen, empty = label_studio_tasks(written)
    drug = {"start": 11, "end": 18, "text": "Aspirin", "labels": ["DRUG"]}
    regions = first["predictions"][0]["result"]
    submitted = [(first, [*regions, regions[0] | {"value": drug}]), (unseen, None), (empty, [])]
    export = []
    for number, (task, result) in enumerate(submitted, 1):
        if layout == "JSON":
            annotations = [] if result is None else [{"was_cancelled": False, "result": result}]
            export.append({"id": number, "annotations": annotations, **task})
        else:
            spans = {"label": [region["value"] for region in result]} if result else {}
            marks = {"id": number, "annotation_id": None if result is None else number}
            export.append(task["data"] | marks | spans)
    found = outspace.read(saved("export.json", [export])).texts()
    assert list(found) == [CORRECTED, ("It rained.", [])]


def test_doccanos_export_trains_without_the_texts_that_nobody_may_have_seen(written, model):
    rows = doccano_rows(written)
    assert rows[0]["label"] == [[3, 6, "PER"], [23, 27, "LOC"]]  # The emoji is two units.
    rows[0]["label"] = sorted([*rows[0]["label"], [12, 19, "DRUG"]])
    saved("all.jsonl", ({"id": n, **row, "Comments": []} for n, row in enumerate(rows)))
    with pytest.warns(UserWarning, match=r"line 2: .* still the model's.*--label label \(2 in all"):
        assert list(outspace.read("all.jsonl").texts()) == [CORRECTED]
    approved = outspace.read("all.jsonl", label="label").texts()
    assert list(approved) == [CORRECTED, (SENTENCES[1], [(0, 3, "PER")]), (SENTENCES[2], [])]
    assert invoke("train", "all.jsonl", "--resume", model, "--model", "new.bin").exit_code == 0
    assert "B-DRUG" in outspace.load("new.bin").labels


@pytest.mark.parametrize(
    ("tool", "message"), [("label-studio", "only predictions"), ("doccano", "still the model's")]
)
def test_what_was_never_corrected_does_not_train(written, tool, message):
    Path("tasks.json").write_text(written(tool))
    assert message in fails("train", "tasks.json", "--model", "new.bin")


@pytest.mark.parametrize(
    ("input", "content"),
    [
        ("lines", "\ufeff  Ada took it\r\n"),
        ("tokens", "Ada\ttook it\n"),
        ("conll", "Ada O\nit O\n"),
    ],
)
def test_offsets_fit_the_text_whatever_the_input(model, tmp_path, input, content):
    (path := tmp_path / "in").write_bytes(content.encode())
    flags = ["--model", model, "--input", input, "--output", "doccano"]
    row = json.loads(run("review", "unlabelled", path, *flags))
    assert row["text"][slice(*row["label"][0][:2])] == "Ada" and "\r" not in row["text"]


def test_mistakes_are_named():
    assert "needs a chunker last" in fails("review", "unlabelled", "--output", "doccano")
    assert "choose one" in fails("review", "unlabelled", "--output", "doccano", "--json")


def test_a_model_with_a_further_type_takes_the_place_of_a_pipelines_own(model):
    def entities(*models):
        return [x.label for x in outspace.pipeline(*models).annotate(SENTENCES[0]).entities]

    whole = outspace.pipeline(model)
    wider = outspace.load(model).train([CORRECTED] * 5, resume=True)
    drugs = outspace.Chunker().train([(SENTENCES[0], [(11, 18, "DRUG")])] * 5)
    assert entities(whole, wider) == entities(whole, drugs) == ["PER", "DRUG", "LOC"]
    assert entities(whole) == ["PER", "LOC"]
    assert entities(model, wider).count("PER") == 2  # Both were asked for by name.
