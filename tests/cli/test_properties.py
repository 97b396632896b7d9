"""What holds for every command: output reads back, equals Python's, and replaces nothing else."""

import functools
import json
import os
import subprocess

import pytest
from commands import COMMAND, fails, invoke, run
from hypothesis import given, settings
from hypothesis import strategies as st

import outspace
from outspace import limits, pipelines
from outspace.cli.annotate import AnnotateJob
from outspace.formats import lines

TEXT = (
    "Ada Byron met the mice in Lima. The dog's owner paid $5 to Google!\r\n\r\n"
    "Nothing else happened. Tea\u200bcools 😀 in Paris, said Alan Turing.\n"
)
PIECES = [
    *TEXT.split(" "),
    '"Stop!" Maria shouted.',
    "etc.",
    "Ada Byron\nAlan Turing",
    "and then they all flew on to the city of New\nYork",
    *'\t|\n\r"\ufeff',
    "\r\n",
    "\n\n",
]
GOLD = "Dogs\tNOUN\nbark\tVERB\n\n" * 3
load = functools.cache(outspace.load)


@pytest.fixture
def text(tmp_path):
    (path := tmp_path / "in.txt").write_bytes(TEXT.encode())
    return path


@pytest.fixture
def loaded_once(monkeypatch):
    monkeypatch.setattr(pipelines, "load", load)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", ["en-pos", "en-upos", "en-chunk", "en-ner"])
@pytest.mark.parametrize(
    "writer",
    ["annotate jsonl", "annotate conllu", "tag jsonl", "tag conllu", "tag conll", "tag slash"],
)
def test_what_is_written_scores_100_and_trains(text, tmp_path, loaded_once, name, writer):
    command, output = writer.split()
    flags = ["--model", name, "--input", "text"] if command == "tag" else []
    if name != "en-ner" and command == "annotate":  # Only that one is a part of the default.
        flags = ["--model", name]
    (path := tmp_path / f"out.{output}").write_bytes(
        run(command, text, "--output", output, *flags).encode()
    )
    scores = json.loads(invoke("eval", path, "--model", name, "--json").stdout)
    assert scores["accuracy"] == 1 and scores["tokens"] == len(outspace.annotate(TEXT))
    assert name in ("en-pos", "en-upos") or scores["chunks"]["f1"] == 1
    label = {"en-pos": "xpos", "en-upos": "upos", "en-chunk": "Chunk", "en-ner": "NER"}[name]
    flags = ["--label", label] if command == "annotate" or output == "conllu" else []
    assert (
        invoke("train", path, "--model", tmp_path / "m.bin", "--epochs", 1, *flags).exit_code == 0
    )
    assert set(outspace.load(tmp_path / "m.bin").labels) <= set(load(name).labels)


CELLS = "John Smith\tMary Jones\n\nAda Byron\nAlan Turing\n\n| Tom O'Neil's dog | New York, NY |\n"


@pytest.mark.parametrize(
    "command",
    [
        "tag --model en-ner --input text --output conll",
        "tag --model en-ner --input text --output slash",
        "tag --model en-ner --input lines --output slash",
        "tag --model en-pos --model en-ner --input text --output slash",
        "annotate --input tokens --output jsonl",
    ],
)
def test_cells_and_given_words_read_back(tmp_path, loaded_once, command):
    (source := tmp_path / "in.txt").write_text(CELLS)
    (path := tmp_path / f"out.{command.split()[-1]}").write_text(run(*command.split(), source))
    chunks = json.loads(invoke("eval", path, "--model", "en-ner", "--json").stdout)["chunks"]
    assert chunks["f1"] == 1
    assert "tokens" in command or list(outspace.read(path))[1][0][1].endswith("B-PERSON")


def test_any_name_in_misc_reads_back(text, tmp_path, loaded_once):
    (path := tmp_path / "a.conllu").write_bytes(
        run("tag", text, "--output", "conllu", "--field", "Xpos2").encode()
    )
    flags = ["eval", path, "--model", "en-pos", "--json", "--label"]
    assert json.loads(run(*flags, "Xpos2"))["accuracy"] == 1
    assert "or a name in MISC, not 'Xpos3'" in fails(*flags, "Xpos3")


@settings(max_examples=40)
@given(st.lists(st.sampled_from(PIECES), max_size=150).map(" ".join), st.integers(1, 400))
def test_annotate_gives_what_python_does_wherever_reads_end(tmp_path, monkeypatch, source, size):
    monkeypatch.setattr(lines, "BLOCK_BYTES", size)
    (path := tmp_path / "in.txt").write_bytes(("\ufeff" + source).encode())
    job = AnnotateJob([pipelines._english()], "text", "jsonl", "utf-8")
    found, doc = (
        list(map(json.loads, b"".join(job.output([path])).splitlines())),
        outspace.annotate(source),
    )
    assert [each["text"] for each in found] == [sentence.text for sentence in doc.sentences]
    for name in ("tokens", "entities", "chunks", "noun_phrases"):
        assert [x for each in found for x in each[name]] == [
            x._asdict() for x in getattr(doc, name)
        ]


@pytest.mark.parametrize("size", [11, 100_000])
def test_so_does_tag_also_where_no_sentence_ends(tmp_path, monkeypatch, loaded_once, size):
    monkeypatch.setattr(lines, "BLOCK_BYTES", size)
    monkeypatch.setattr(limits, "MAX_SITES", 1_000)
    (path := tmp_path / "in.txt").write_text(
        source := '"Stop!" Maria shouted. ' * 50 + "and on " * 500
    )
    found = list(
        map(json.loads, run("tag", path, "--input", "text", "--output", "jsonl").splitlines())
    )
    doc = outspace.pipeline("en-pos").annotate(source)
    assert [each["labels"] for each in found] == [[t.xpos for t in x.tokens] for x in doc.sentences]
    assert len(found) == 54


@pytest.mark.parametrize("command", ["tag", "annotate"])
def test_a_folder_keeps_what_another_input_made(tmp_path, loaded_once, command):
    paths = [tmp_path / year / "report.txt" for year in ("2023", "2024")]
    for path in paths:
        path.parent.mkdir()
        path.write_text(f"It was {path.parent.name}.")
    flags = ["--model", "en-pos", "--output", "jsonl", "--out-dir", tmp_path / "out"]
    output = tmp_path / "out/report.txt.jsonl"
    run(command, paths[0], *flags)
    assert f"made from {os.path.join('..', '2023')}" in fails(command, paths[1], *flags)  # noqa: PTH118
    paths[0].write_text("It was really 2023.")
    run(command, paths[0], *flags)
    assert "really 2023" in output.read_text()
    run(command, paths[1], *flags, "--overwrite")
    assert "2024" in output.read_text()


@pytest.mark.parametrize(
    "command",
    [
        ["train", "--model"],
        ["teach", "--teacher", "spacy:x", "--model"],
        ["eval", "--model", "en-upos", "--plot"],
    ],
    ids=lambda command: command[0],
)
def test_a_forgotten_name_costs_no_data_file(tmp_path, loaded_once, command):
    paths = [tmp_path / ("a.png" if "--plot" in command else "a.conll"), tmp_path / "b.conll"]
    for path in paths:
        path.write_text(GOLD)
    assert f"{paths[0].name} exists and is no" in fails(*command, *paths)
    assert paths[0].read_text() == GOLD


@pytest.mark.parametrize("ending", ["png", "svg", "pdf"])
def test_a_model_or_plot_replaces_another_or_an_empty_file(tmp_path, ending):
    pytest.importorskip("matplotlib")
    (data := tmp_path / "a.conll").write_text(GOLD)
    (model := tmp_path / "m.bin").touch()
    for _ in range(2):
        assert invoke("train", data, "--model", model).exit_code == 0
        assert (
            invoke("eval", data, "--model", model, "--plot", tmp_path / f"p.{ending}").exit_code
            == 0
        )


@pytest.mark.skipif(os.name != "posix", reason="needs a pseudo-terminal")
def test_control_characters_reach_a_pipe_but_no_terminal(tmp_path, loaded_once):
    (path := tmp_path / "in.txt").write_bytes("\x1b]0;hi\x07 \x9b2J".encode())
    arguments = ["tag", str(path), "--input", "tokens"]
    assert "\x1b]0;hi\x07/" in run(*arguments)
    ours, theirs = os.openpty()
    subprocess.run([*COMMAND, *arguments], stdout=theirs, check=True)
    shown = os.read(ours, 1000).decode()
    os.close(ours), os.close(theirs)
    assert shown.startswith(r"\u001b]0;hi\u0007/") and shown.rstrip().isprintable()
    assert r"\u001b[2J" in fails("tag", path, "--model", "\x1b[2J")
