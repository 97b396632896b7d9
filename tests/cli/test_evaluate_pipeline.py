import json

import invented_treebank as invented
import pytest
from commands import fails, run


@pytest.fixture
def arguments(tmp_path):
    invented.pipeline().save(tmp_path / "model.bin")
    gold = invented.conllu(20, seed=1).replace("\tad hoc\tad hoc", "\tadhoc\tad hoc")
    # A comma for a full stop costs a sentence end, but only from raw text.
    gold = gold.replace("\t.\t.\tPUNCT", "\t,\t,\tPUNCT", 1)
    (tmp_path / "test.conllu").write_bytes(gold.encode())
    return "eval", tmp_path / "test.conllu", "--model", tmp_path / "model.bin"


def test_a_pipeline_is_scored_from_raw_text_and_from_gold_words(arguments):
    report = json.loads(run(*arguments, "--json"))
    raw, given = report["raw_text"], report["gold_words"]
    assert (report["sentences"], report["not_annotated"]) == (20, ["XPOS"])
    assert given["Words"]["f1"] == given["Sentences"]["f1"] == 1 > raw["Sentences"]["f1"] > 0.8
    assert 0.8 < raw["Lemmas"]["f1"] < 1
    assert raw["LAS"]["f1"] == 0  # It has no parser.
    lines = run(*arguments).splitlines()
    assert ["Sentences", f"{100 * raw['Sentences']['f1']:.2f}", "100.00"] in map(str.split, lines)
    assert lines[-1].endswith("say nothing: XPOS")


def test_what_only_a_single_model_can_use_is_refused(arguments):
    assert "--errors is for a single model" in fails(*arguments, "--errors")
    assert "--label is for a single model" in fails(*arguments, "--label", "xpos")
    assert "a pipeline is CoNLL-U" in fails(*arguments, "--format", "conll")
