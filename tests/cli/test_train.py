"""`train`, and the commands that use what it saves."""

import json
import os
from pathlib import Path

import numpy as np
import pytest
from builders import write_mask
from commands import fails, invoke, run
from PIL import Image

import outspace
from outspace.options import DEFAULTS
from outspace.training import schedule
from outspace.vision import images

ROWS = [
    [("The", "DT", "B-NP"), (noun, "NN", "I-NP"), (verb, "VBZ", "B-VP"), ("$", "$", "O")]
    for noun in ("dog", "cat", "café", "fox")
    for verb in ("runs", "sleeps", "waits")
]


def write(name, spell, rows=ROWS):
    text = "".join("".join(spell(*row) + "\n" for row in each) + "\n" for each in rows)
    Path(name).write_text(text, encoding="utf-8")
    return name


def report(*arguments):
    return json.loads(run(*arguments, "--json"))


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write("pos.conll", "{} {}".format)
    write("chunks.conll", "{}\t{}\t{}".format)
    return tmp_path


@pytest.fixture
def model():
    run("train", "pos.conll", "--model", "my model")
    return "my model"


def test_the_command_saves_what_the_library_would(folder):
    run("train", "pos.conll", "--model", "a", "--order", 1, "--seed", 7, "--credit", "Ours")
    outspace.Tagger(order=1, seed=7).train(outspace.read("pos.conll")).save("b", credit="Ours")
    assert (folder / "a").read_bytes() == (folder / "b").read_bytes()
    assert "Ours" in run("info", "a")


def test_every_option_that_needs_no_code_has_a_flag():
    text = run("train", "--help")
    missing = {name for name in DEFAULTS if f"--{name.replace('_', '-')} " not in text}
    assert missing == {"output_features", "penalties"}


def test_chunk_tags_give_a_chunker_and_its_f1():
    run("train", "chunks.conll", "--model", "m", "--dev", "chunks.conll")
    assert report("info", "m")["kind"] == "chunker"
    gold = [[("The", "DT", "B-NP"), ("dog", "NN", "B-NP"), ("runs", "VBZ", "B-VP"), ROWS[0][3]]]
    chunks = report("eval", write("a.conll", "{} {} {}".format, gold), "--model", "m")["chunks"]
    assert (chunks["precision"], chunks["recall"]) == (1 / 2, 1 / 3)
    assert "Chunk F1" in run("eval", "chunks.conll", "--model", "en-pos", "--model", "m")
    assert "reads 2 columns" in fails("eval", "pos.conll", "--model", "m")


def test_eval_counts_errors_unknown_words_and_new_labels(model):
    gold = [[("The", "DT"), ("hen", "\x1b[2J"), ("runs", "VBZ"), ("$", "?")]]
    arguments = ("eval", write("a.conll", "{} {}".format, gold), "--model", model, "--unknown", "?")
    scores = report(*arguments)
    assert (scores["tokens"], scores["accuracy"]) == (3, 2 / 3)
    assert scores["unknown_words"] == {"tokens": 1, "accuracy": 0}
    assert scores["unseen_labels"] == {"\x1b[2J": 1}
    assert [(x["gold"], x["count"]) for x in scores["confusions"]] == [("\x1b[2J", 1)]
    assert {"generation_loss", "selection_loss"} <= scores["search"].keys()
    text = run(*arguments, "--plot", "plot.png")
    assert "66.67%" in text and "\x1b" not in text
    assert Image.open("plot.png").format == "PNG"
    assert "--columns" in fails("eval", "chunks.conll", "--model", model)
    assert report("eval", "chunks.conll", "--model", model, "--columns", "0,1")["accuracy"] == 1


def test_eval_takes_the_field_of_conllu_that_suits_the_model(folder):
    (folder / "a.conllu").write_text("1\tThe\t_\tDET\tDT" + "\t_" * 5)
    for name in ("en-pos", "en-upos"):
        assert report("eval", "a.conllu", "--model", name)["accuracy"] == 1


def test_info_shows_the_levels_of_a_cascade():
    run("train", "pos.conll", "--model", "m", "--method", "cascade", "--levels", "0,1,2")
    assert "Efficiency loss" in run("info", "m")
    assert [level["order"] for level in report("info", "m")["training"]["levels"]] == [0, 1]
    assert "search" not in report("eval", "pos.conll", "--model", "m")


def test_further_training_adds_labels_and_credit():
    run("train", "pos.conll", "--model", "old", "--credit", "First")
    write("more.conll", "{} {}".format, [[("Oh", "UH"), ("dog", "?")]] * 3)
    options = ("--resume", "old", "--unknown", "?", "--credit", "Second")
    run("train", "more.conll", "--model", "new", *options)
    facts = report("info", "new")
    assert (set(facts["labels"]), facts["credit"]) == (
        {"DT", "NN", "VBZ", "$", "UH"},
        "First\nSecond",
    )


@pytest.mark.parametrize(
    "clusters",
    [
        "dog 01\ncat 01\n",
        "01\tdog\t7\r\n01\tcat\t5\r\n",
        "01 dog\n01 cat\n",
        '"dog"\t"01"\n"cat"\t"01"\n',
    ],
)
def test_templates_and_word_lists_go_into_the_model(folder, clusters):
    (folder / "templates").write_text("U01:%x[0,0]\nB\n")
    (folder / "pets.txt").write_text("dog\n\nguinea pig\n")
    (folder / "paths").write_bytes(clusters.encode())
    options = ("--features", "templates", "--gazetteers", "pets.txt", "--clusters", "paths")
    run("train", "pos.conll", "--model", "m", *options)
    saved = outspace.load("m").get_params()
    assert "U01:%x[0,0]" in saved["features"]
    assert saved["gazetteers"] == {"pets": ["dog", "guinea pig"]}
    assert saved["clusters"] == {"cat": "01", "dog": "01"}


@pytest.mark.parametrize(
    ("flag", "text", "cause"),
    [
        ("--clusters", "dog,01\n", "line 1: 'dog,01'"),
        ("--clusters", "dog 01\ndog 10\n", "line 2: 'dog' is in two clusters"),
        ("--gazetteers", "new york,us\nparis,fr\n", "separated by commas"),
        ("--gazetteers", "Paris\tcity\n", "several columns"),
        ("--gazetteers", "\n", "empty"),
        ("--tag-dictionary", "dog;NN\n", "semicolons"),
        ("--features", "word[0]\nwrod[1]\n", "line 2"),
    ],
)
def test_a_bad_side_file_is_named(folder, flag, text, cause):
    (folder / "side").write_text(text)
    message = fails("train", "pos.conll", "--model", "m", flag, "side")
    assert cause in message and "side" in message


def test_attribute_files_train_a_sequence_labeler():
    write("a.crfsuite", "{2}\tw={0}\tp={1}:0.5".format)
    run("train", "a.crfsuite", "--model", "m", "--task", "chunk")
    assert report("eval", "a.crfsuite", "--model", "m")["chunks"]["f1"] == 1
    write("b.crfsuite", "_\tw={0}\tp={1}:0.5".format, ROWS[:1])
    assert run("tag", "b.crfsuite", "--model", "m") == "_\tB-NP\n_\tI-NP\n_\tB-VP\n_\tO\n\n"
    assert "reads attributes, not text" in fails("eval", "pos.conll", "--model", "m")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--model", "pos.conll"], "is an input too"),
        (["--model", "link"], "is an input too"),
        (["--model", "chunks.conll", "--dev", "chunks.conll"], "is an input too"),
        (["--model", "nowhere/m"], "cannot write"),
        (["--model", "."], "is a directory"),
        (["--model", "m", "--task", "chunk"], "not a chunk tag"),
        (["--model", "m", "--task", "grid"], "--masks"),
        (["--model", "m", "--grid", "3x3"], "no use for --grid"),
        (["--model", "m", "--levels", "two"], "not whole numbers"),
        (["--model", "m", "--columns", "0,2"], "no column 2"),
        (["--model", "m", "--label", "xpos"], "CoNLL-U"),
        (["--model", "m", "chunks.conll"], "chunks.conll: has 3 columns"),
    ],
)
def test_a_mistake_is_refused_before_training(folder, monkeypatch, arguments, cause):
    monkeypatch.delattr(schedule, "train")
    os.link("pos.conll", "link")
    assert cause in fails("train", "pos.conll", *arguments)


def test_a_file_in_an_input_folder_is_not_overwritten():
    before = Path("pos.conll").read_bytes()
    assert "is no model" in fails("train", ".", "--columns", "0,1", "--model", "pos.conll")
    assert Path("pos.conll").read_bytes() == before


@pytest.mark.parametrize(
    ("spell", "columns"),
    [
        ("{0} {1} _", "0,1"),
        ("{0} {2} {1}", "0,1"),
        ("{1} {0}{3}", "1,0"),
    ],
)
def test_a_last_column_that_is_no_label_is_refused(spell, columns):
    write("a.conll", spell.format, [[(*row, n) for row in each] for n, each in enumerate(ROWS)])
    assert f"--columns {columns}" in fails("train", "a.conll", "--model", "m")
    run("train", "a.conll", "--model", "m", "--columns", columns)


def test_a_header_that_could_be_a_token_gets_a_warning():
    write("a.conll", "{} {}".format, [[("WORT", "ART")], *ROWS])
    assert "title or header" in invoke("train", "a.conll", "--model", "m").stderr


def test_a_misspelt_label_is_pointed_out():
    write("a.conll", "{} {}".format, [*ROWS, [("hen", "nn")]])
    assert "should it be 'NN'" in invoke("train", "a.conll", "--model", "m").stderr
    write("a.conll", "{0} {2}".format, [*ROWS, [("hen", "NN", "BNP")]])
    assert "a.conll, line 61: 'BNP' is not a chunk tag" in fails("train", "a.conll", "--model", "m")


def test_explain_shows_what_the_library_does(model):
    expected = outspace.load(model).explain(["The", "dog", "runs"], {1: ["VBZ"]})
    arguments = ("explain", "The dog", "runs", "--model", model, "--allow", "1=VBZ")
    assert run(*arguments) == f"{expected}\n"
    assert report(*arguments)["labels"] == expected.labels
    assert "outside" in fails("explain", "Hi", "--model", model, "--allow", "5=NN")
    assert "1=NNS" in fails("explain", "Hi", "--model", model, "--allow", "NN")


def test_review_finds_a_wrong_label_and_a_strange_sentence(model, folder):
    rows = [*ROWS[:5], [("The", "VBZ"), *ROWS[5][1:]], *ROWS[6:]]
    (found,) = report("review", "labelled", write("a.conll", "{} {}".format, rows), "--top", 1)
    assert (found["input"], found["position"], found["suggested"]) == (6, 0, "DT")
    (folder / "text").write_text("The dog runs $\n\nzzz qqq zzz 17\nThe cat waits $\n")
    assert report("review", "unlabelled", "text", "--model", model)[0]["line"] == 3
    assert "zzz qqq" in run("review", "unlabelled", "text", "--model", model)


def test_images_are_learnt_scored_and_labelled(folder):
    for name in ("photos", "masks"):
        (folder / name).mkdir()
    for n in range(6):
        mask = np.kron(
            np.random.default_rng(n).permutation(9).reshape(3, 3) % 2, np.ones((8, 8), int)
        )
        Image.fromarray(np.uint8([[0, 0, 255], [0, 200, 0]])[mask]).save(f"photos/a {n}.PNG")
        mask[:8, :8] = 255
        write_mask(f"masks/a {n}.png", mask)
    run("train", "photos", "--masks", "masks", "--model", "m", "--grid", "3x3", "--void", 255)
    scores = report("eval", "photos", "--masks", "masks", "--model", "m")
    assert scores["tokens"] == 6 * 8 and scores["accuracy"] > 0.9

    (folder / "classes").write_text("sky\ngrass\n")
    run("label", "photos", "--model", "m", "--out-dir", "out", "--classes", "classes")
    (cells,) = outspace.load("m").predict(["photos/a 0.PNG"])
    assert (images.read_mask("out/a 0.PNG.mask.png") == np.kron(cells, np.ones((8, 8)))).all()
    run("label", "photos", "--model", "m", "--out-dir", "blocks", "--blocks")
    assert (images.read_mask("blocks/a 0.PNG.mask.png") == np.kron(cells, np.ones((8, 8)))).all()
    assert Image.open("out/a 0.PNG.overlay.png").width > 24

    label = ["label", "photos", "--model", "m", "--out-dir", "blocks"]
    write_mask(corrected := "blocks/a 0.PNG.mask.png", np.ones((24, 24), int))
    assert "changed after outspace wrote it" in invoke(*label, "--blocks").stderr
    assert "a 0.PNG.mask.png, as it was changed" in fails(*label)
    assert images.read_mask(corrected).all()
    assert report("eval", "photos", "--masks", "blocks", "--model", "m")["tokens"] == 6 * 9
    run(*label, "--overwrite")
    assert not images.read_mask(corrected).all()
    assert report("eval", "photos", "--masks", "out", "--model", "m")["accuracy"] == 1
    assert report("explain", "photos/a 0.PNG", "--model", "m")["labels"] == cells.tolist()

    wrong = images.read_mask("out/a 0.PNG.mask.png")
    wrong[0, :6], wrong[1, :4] = 1 - wrong[0, :6], 255
    write_mask("out/a 0.PNG.mask.png", wrong)
    command = "eval", "photos", "--masks", "out", "--model", "m", "--classes", "classes"
    scores, n_pixels = report(*command), 6 * 24 * 24 - 4
    assert scores["pixels"]["accuracy"] == (n_pixels - 6) / n_pixels
    assert list(scores["pixels"]["iou"]) == list(scores["labels"]) == ["sky", "grass"]
    n_sky = sum((images.read_mask(f"out/a {n}.PNG.mask.png") == 0).sum() for n in range(6))
    n_false = int((wrong[0, :6] == 1).sum())
    assert scores["pixels"]["iou"]["sky"] == (n_sky - 6 + n_false) / (n_sky + n_false)
    assert scores["pixels"]["mean_iou"] == np.mean(list(scores["pixels"]["iou"].values()))
    assert all(each in run(*command) for each in ("Pixel accuracy", "Mean IoU", "grass"))
    (folder / "classes").write_text("sky\n")
    assert "too few" in fails(*command)

    assert "outspace label" in fails("tag", "classes", "--model", "m")
    assert "trained on images" in fails("label", "photos", "--model", "en-pos")
    write_mask("masks/a 1.png", np.zeros((5, 5), int))
    assert "a 1.png" in fails("train", "photos", "--masks", "masks", "--model", "n")
    (folder / "masks/a 2.png").unlink()
    assert "a 2.PNG: masks has 0 masks" in fails(
        "train", "photos", "--masks", "masks", "--model", "n"
    )
