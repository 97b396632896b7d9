import gzip
from dataclasses import replace

import invented_treebank as invented
import pytest

from outspace import FormatError
from outspace.annotation.document import Labels
from outspace.formats.treebank import (
    ROOT,
    columns_of,
    document_of,
    read_treebank,
    running_text,
    sentences_of,
)


def table(text):
    """Cells are parted by spaces, and ~ is a space in one."""
    lines = [line.strip() for line in text.strip().split("\n")]
    rows = [x if x.startswith("#") else x.replace(" ", "\t").replace("~", " ") for x in lines]
    return "\n".join(rows) + "\n\n"


def with_heads(heads):
    return table("\n".join(f"{n} w w X _ _ {head} dep _ _" for n, head in enumerate(heads, 1)))


SAMPLE = table("""
    # newdoc id = a
    # text = Au 1 000_
    1-2 Au _ _ _ _ _ _ _ _
    1 À à ADP _ _ 3 case _ _
    2 le _ DET _ NumType=Card|Number=Sing 3 det _ _
    3 1~000 1~000 NUM _ _ 0 root _ SpaceAfter=No
    3.1 x x X _ _ _ _ 3:dep _
    4 _ _ SYM _ _ 3 dep:odd _ _

    1 Oui oui INTJ _ _ 0 root _ _

    # newpar
    1 Non non INTJ _ _ _ _ _ _
""")


def test_every_column_range_and_start_is_read():
    first, second, third = sentences = invented.read(SAMPLE)
    assert first.forms == ["À", "le", "1 000", "_"]
    assert first.lemmas == ["à", None, "1 000", "_"]
    assert first.xpos == [None] * 4
    assert first.feats == ["_", "Number=Sing|NumType=Card", "_", "_"]
    assert (first.heads, third.heads) == ([2, 2, ROOT, 2], None)
    assert first.deprels == ["case", "det", "root", "dep:odd"]
    assert first.tokens == [("Au", 0, 2, True), ("1 000", 2, 3, False), ("_", 3, 4, True)]
    assert first.comments == ["# newdoc id = a", "# text = Au 1 000_"]
    assert (second.line, third.starts_paragraph, third.starts_document) == (10, True, False)
    assert columns_of(sentences) == ("lemmas", "upos", "feats", "heads", "deprels")
    assert running_text(sentences) == "Au 1 000_ Oui\n\nNon"


def test_a_column_that_one_file_leaves_empty_is_unknown_there(tmp_path):
    (tmp_path / "a.conllu").write_text(table("1 _ _ SYM _ _ 0 root _ _"), encoding="utf-8")
    (tmp_path / "b.conllu.gz").write_bytes(gzip.compress(SAMPLE.encode()))
    for name in ("a.txt", "stats.xml", "eval.log", "LICENSE.txt"):  # as a release's folder has
        (tmp_path / name).write_text("Au 1 000")
    bare, *others = read_treebank(tmp_path)
    assert (bare.lemmas, bare.feats, len(others)) == ([None], [None], 3)
    assert columns_of([bare]) == ("upos", "heads", "deprels")


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + SAMPLE,
        SAMPLE.replace("\n", "\r\n"),
        SAMPLE.rstrip(),
        SAMPLE.replace("# text = Au 1 000_\n", ""),
        SAMPLE.replace("SpaceAfter=No", "_"),  # The text tells.
        SAMPLE.replace("\n\n", "\n \n\n").replace("# newpar\n", "# newpar\n\n"),
    ],
)
def test_other_ways_to_save_a_file_read_the_same(saved):
    def content(text):
        return [replace(each, comments=(), path=None, line=None) for each in invented.read(text)]

    assert content(saved) == content(SAMPLE)


def test_a_paragraph_for_every_sentence_gives_no_end_away():
    assert running_text(invented.read(f"# newdoc\n{with_heads([0])}" * 3)) == "w w w"


@pytest.mark.parametrize(
    ("text", "line", "reason"),
    [
        (with_heads([0, 3, 4, 3]), 3, "cycle through word 3$"),
        (with_heads([0, 2]), 2, "cycle through word 2"),
        (with_heads([2, 1]), 1, "there is no root"),
        (with_heads([0, 1, 0]), 3, "words 1 and 3 both have the head 0"),
        (with_heads([0, 3]), 2, "'3' is not a number from 0 to 2"),
        (with_heads([0, -1]), 2, "'-1' is not a number"),
        (with_heads([0, "_"]), 2, "'_' is not a number"),
        (SAMPLE.replace("1-2", "1-5"), 3, "the range 1-5"),
        (SAMPLE.replace("1-2", "2-1"), 3, "the range 2-1"),
        (SAMPLE.replace("3.1", "2-3"), 7, "the range 2-3"),
        (SAMPLE.replace("dep:odd", "dep odd"), 8, "column 8 cannot hold a space"),
    ],
)
def test_an_error_names_its_file_and_line(text, line, reason):
    with pytest.raises(FormatError, match=reason) as caught:
        invented.read(with_heads([0]) + text)
    assert (caught.value.path.endswith("invented.conllu"), caught.value.line) == (True, line + 2)


def test_a_file_without_sentences_is_refused():
    with pytest.raises(FormatError, match="no sentence"):
        invented.read("# only a comment\n")


def test_sentences_survive_a_trip_through_a_document():
    gold = invented.sentences(20)
    document = document_of(gold)
    document.columns["upos"] = Labels.of([tag for each in gold for tag in each.upos])
    back = sentences_of(document)
    assert [(s.forms, s.tokens, s.upos) for s in back] == [
        (s.forms, s.tokens, s.upos) for s in gold
    ]
