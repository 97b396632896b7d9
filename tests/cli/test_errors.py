"""What `eval` and `train` say about how to do better."""

import json

import pytest
from commands import invoke
from noisy_tasks import examples, trained

from outspace import Chunker, read


def write(path, inputs, outputs):
    pairs = zip(inputs, outputs, strict=True)
    path.write_text("\n".join("".join(map("{}\t{}\n".format, *pair)) for pair in pairs))
    return path


@pytest.fixture
def model(tmp_path):
    trained("chunker").model.save(path := tmp_path / "m.bin")
    return path


def test_errors_are_listed_with_file_line_and_sentence(model, tmp_path):
    words = ["the", "old", "fruit", "walks", "in", "a", "fruit"]
    right = ["B-NP", "I-NP", "I-NP", "B-VP", "O", "B-NP", "I-NP"]
    wrong = ["O", "B-NP", "I-NP", "B-NP", "B-VP", "O", "O"]
    path = write(tmp_path / "test.conll", [words] * 2, [right, wrong])
    report = json.loads(invoke("eval", path, "--model", model, "--errors", "--json").stdout)
    assert [(each["line"], each["kind"]) for each in report["errors"]] == [
        (9, "boundary"),
        (12, "mistyped"),
        (13, "missed"),
        (14, "spurious"),
    ]
    assert set(report["error_counts"].values()) == {1}
    output = invoke("eval", path, "--model", model, "--errors").stdout
    assert f"{path}:12: mistyped: gold NP 'walks', predicted VP 'walks'\n" in output
    assert "  the old fruit [walks] in a fruit\n" in output


@pytest.mark.parametrize(("search", "is_advised"), [("none", True), ("beam", False)])
def test_more_search_is_advised_only_if_it_helps(model, tmp_path, search, is_advised):
    path = write(tmp_path / "test.conll", *examples("chunker", 1500, seed=1))
    if is_advised:  # The classifier has no words of its own, so only search can find the chunks.
        Chunker(features=["cost: word[0]", "shape[0]"], epochs=3).train(read(path)).save(model)
    output = invoke("eval", path, "--model", model, "--search", search).stdout
    assert ("Search more: on a sample, --search beam" in output) == is_advised


def test_a_chunkers_plot_has_the_curve_too(model, tmp_path):
    pytest.importorskip("matplotlib")
    path = write(tmp_path / "test.conll", *examples("chunker", 50, seed=1))
    assert invoke("eval", path, "--model", model, "--plot", tmp_path / "p.svg").exit_code == 0
    assert "eagerness; the best F1 is" in (tmp_path / "p.svg").read_text()


@pytest.mark.parametrize(
    ("kind", "spell", "base"),
    [("tagger", str, "en-pos"), ("chunker", str, "en-chunk"), ("tagger", "zq{}".format, None)],
)
def test_a_base_is_suggested_for_english(tmp_path, kind, spell, base):
    inputs, outputs = examples(kind, 20)
    path = write(tmp_path / "train.conll", [map(spell, each) for each in inputs], outputs)
    command = ["train", path, "--model", tmp_path / "m.bin", "--epochs", 1]
    output = invoke(*command).stdout
    assert f"--base {base}" in output if base else "--base" not in output
    if base:
        result = invoke(*command, "--base", base)
        assert result.exit_code == 0 and "--base" not in result.stdout
