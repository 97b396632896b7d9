"""Pipelines from tiny and odd treebanks, and what their files give away."""

import io
import zipfile

import numpy as np
import parsers
import pytest
import reference_trees as twin
from parsers import conllu

import outspace
from outspace._core.parsing import LONGEST_PIECE
from outspace._core.scoring import MOST_VIEWS, word_keys
from outspace.storage import archive

FIELDS = {"lemma", "upos", "xpos", "feats", "head", "deprel"}
TEXT = "Le bakatus fui du mirotir. Dr. Pasit gebakaten le sotatir?"


def trained(*texts, dev=None, epochs=2):
    with parsers.files(*texts) as paths, parsers.files(dev or "") as held_out:
        pipeline = outspace.train_pipeline(paths, dev and held_out, epochs=epochs)
    pipeline.save(file := io.BytesIO())
    loaded = outspace.load(file)
    assert loaded.annotate(TEXT).tokens == pipeline.annotate(TEXT).tokens
    return loaded


def written(pipeline):
    columns = {name for each in pipeline.info()["components"] for name in each["writes"]}
    tokens = pipeline.annotate(TEXT).tokens
    assert all(getattr(token, name) is None for token in tokens for name in FIELDS - columns)
    assert all(getattr(token, name) for token in tokens for name in columns - {"head", "feats"})
    return columns


def row(number, form, head, relation):
    return f"{number}\t{form}\t{form}\tX\t_\t_\t{head}\t{relation}\t_\t_\n"


@pytest.mark.parametrize(
    "empty",
    ["upos", "lemma xpos feats", "upos xpos feats", "head deprel", "deprel",
     "upos xpos feats head deprel", " ".join(sorted(FIELDS))],
)  # fmt: skip
def test_an_empty_column_is_left_out_and_not_invented(empty):
    assert written(trained(conllu(8, without=empty))) == FIELDS - set(empty.split())


def test_relations_without_heads_are_left_out():
    assert written(trained(conllu(8, without="head"))) == FIELDS - {"head", "deprel"}


@pytest.mark.parametrize("empty", ["lemma upos", "xpos feats", "head deprel"])
def test_a_column_is_learned_from_the_files_that_have_it(empty):
    assert written(trained(conllu(8, without=empty), conllu(20, seed=1))) == FIELDS


def test_tags_that_no_file_has_together_are_refused():
    with pytest.raises(ValueError, match="no sentence has all of UPOS, XPOS, FEATS"):
        trained(conllu(8, without="xpos"), conllu(8, without="feats"))


@pytest.mark.parametrize("epochs", [1, 3])
@pytest.mark.parametrize(
    "text", [row(1, "Hi", 0, "root"), conllu(1), conllu(2)], ids=["word", "sentence", "two"]
)
def test_the_smallest_treebanks_give_trees(text, epochs):
    pipeline = trained(text, epochs=epochs)
    document = pipeline.annotate(" ".join(["le"] * 5))
    assert "head" in written(pipeline)
    assert sum(token.head is None for token in document.tokens) == len(document.sentences)


@pytest.mark.parametrize(
    "dev",
    [
        conllu(3, 1, "head deprel"),
        conllu(1, 1),
        conllu(3, 1).replace("NOUN", "N").replace("obj", "o"),
    ],
    ids=["no trees", "one sentence", "other labels"],
)
def test_odd_development_data_adds_no_label(dev):
    pipeline = trained(conllu(8), dev=dev)
    assert written(pipeline) == FIELDS and "o" not in pipeline.info()["components"][0]["labels"]


def test_a_sentence_of_several_pieces_is_learned_from():
    n = LONGEST_PIECE + 30
    text = "".join(row(at + 1, "ab"[at % 2], at, "dep" if at else "root") for at in range(n))
    with parsers.files(text) as paths:
        parser = outspace.Parser(epochs=2).train(paths)
    assert twin.is_tree([head for _, head, _ in parser.parse(["a", "b"] * 4)])


@pytest.mark.parametrize("empty", ["head deprel", "deprel"])
def test_a_parser_needs_trees(empty):
    with (
        parsers.files(conllu(3, without=empty)) as paths,
        pytest.raises(ValueError, match="no trees"),
    ):
        outspace.Parser().train(paths)


def test_a_gold_cycle_is_an_error_with_its_file_and_line():
    cycle = row(1, "a", 0, "root") + row(2, "b", 3, "dep") + row(3, "c", 2, "dep")
    with pytest.raises(outspace.FormatError, match=r"1\.conllu, line [23].*cycle"):
        trained(conllu(2), cycle)


def test_the_file_gives_away_no_rare_word_and_no_long_number():
    rare, numbers = "Zquixotl", ["4111111111111111", "4111111111111112", "4111111111111113"]
    words = ["pin", "pin", rare, *numbers * 3]
    extra = "".join(row(1, "fui", 0, "root") + row(2, word, 1, "obj") + "\n" for word in words)
    trained(conllu(8) + extra).save(file := io.BytesIO())
    members = zipfile.ZipFile(file)
    data = b"".join(map(members.read, members.namelist()))
    for text in (rare, rare.lower(), numbers[0][:6]):
        assert not any(text.encode(code) in data for code in ("utf-8", "utf-16-le", "utf-32-le"))
    arrays = archive.unpack(file)[1].values()
    keys = {key for array in arrays if array.dtype == np.uint32 for key in array.ravel().tolist()}

    def views_known(word):
        return [key in keys for key in word_keys([word], MOST_VIEWS)[0].tolist()]

    assert views_known("pin")[0]
    assert views_known(rare) == views_known("Wyvvuxhl")
    assert all(views_known(number) == views_known("7" * 16) for number in numbers)
