import html
import json
import re

import pytest
from commands import fails, invoke, run

import outspace
from outspace.formats import lines

TEXT = "Ada Byron left.Then 😀 the mice <b>\r\nran to Lima.\r\n\r\nThe dog's owner paid.\rIt barked"


@pytest.fixture
def path(tmp_path):
    (path := tmp_path / "in.txt").write_bytes(TEXT.encode())
    return path


def objects(*arguments):
    return [json.loads(line) for line in run("annotate", *arguments).split("\n")[:-1]]


@pytest.mark.parametrize("mark", ["", "\ufeff"])
@pytest.mark.parametrize("block", [7, 100_000])
def test_offsets_count_the_files_own_characters_wherever_reads_end(path, monkeypatch, block, mark):
    monkeypatch.setattr(lines, "BLOCK_BYTES", block)
    path.write_bytes((mark + TEXT).encode())
    doc, found = outspace.annotate(TEXT), objects(path, "--threads", 2)
    assert [each["text"] for each in found] == [sentence.text for sentence in doc.sentences]
    for name in ("tokens", "entities", "chunks", "noun_phrases"):
        assert [x for each in found for x in each[name]] == [
            x._asdict() for x in getattr(doc, name)
        ]


def test_an_endless_paragraph_is_cut_between_sentences(path, monkeypatch):
    path.write_text("Ada met the\nmice in Lima. They ran.\n" * 20)
    expected = objects(path)
    monkeypatch.setattr(lines, "BLOCK_BYTES", 50)
    assert objects(path) == expected and len(expected) == 40


def test_conllu_follows_the_rules(path):
    blocks = run("annotate", path, path, "--output", "conllu").split("\n\n")
    assert blocks.pop() == ""
    joined = ""
    for number, block in enumerate(blocks, 1):
        name, text, *rows = (line.split("\t") for line in block.split("\n"))
        assert name == [f"# sent_id = {number}"]
        assert [row[0] for row in rows] == [str(n + 1) for n in range(len(rows))]
        assert all(len(row) == 10 and all(row) for row in rows)
        spelt = "".join(row[1] + " " * ("SpaceAfter=No" not in row[9]) for row in rows)
        assert text == [f"# text = {spelt.strip()}"]
        joined += spelt
    assert joined.split() == TEXT.split() * 2
    row = "1 Ada Ada PROPN NNP Number=Sing 3 nsubj _ Chunk=B-NP|NER=B-PERSON|TokenRange=0:3"
    assert blocks[0].split("\n")[2].split("\t") == row.split()


def test_the_page_holds_the_text_as_text(path):
    page = run("annotate", path, "--output", "html")
    assert page.startswith("<!DOCTYPE html>") and page.endswith("</html>\n") and "<b>" not in page
    body = re.sub(r"<svg.*?</svg>|<span style.*?</span>|<[^>]*>", "", page.partition("</head>")[2])
    assert html.unescape(body).split() == TEXT.split()


def test_several_files_are_named_or_go_to_a_folder(path, tmp_path):
    assert {each["file"] for each in objects(path, path)} == {str(path)}
    run("annotate", path, "--out-dir", tmp_path / "out", "--output", "html")
    expected = invoke("annotate", path, "--output", "html").stdout_bytes
    assert (tmp_path / "out/in.txt.html").read_bytes() == expected


def test_mistakes_are_named(path):
    assert "--scheduler needs --out-dir" in fails("annotate", path, "--scheduler", "x")
    path.write_bytes(b"Fine.\r\nCaf\xe9")
    assert "in.txt, line 2" in fails("annotate", path)
