"""Labelled data, as the commands find it."""

from pathlib import Path

import pytest

from outspace.cli.data import Reader

READER = Reader(None, None, None, None, "utf-8", None)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def saved(name, text):
    Path(name).write_text(text, encoding="utf-8")
    return Path(name)


@pytest.mark.parametrize(
    ("name", "text", "lines"),
    [
        ("a.conll", "-DOCSTART- O\n\na X\nb Y\n\n\nc X\n", [[3, 4], [7]]),
        ("a.conllu", "# c\n1-2\tab{0}\t_\t_\n1\ta\t_\tX{0}\n".format("\t_" * 6), [[3]]),
        ("a.slash", "a/X b/Y\n\nc/X\n", [[1, 1], [3]]),
        ("a.mrg", "(S (X a)\n(Y b))\n(X c)\n", [[1, 2], [3]]),
        ("a.pos", "[ a/X b/Y ]\nc/X\n\nd/Y\n", [[1, 1, 2], [4]]),
        ("a.crfsuite", "X\ta\nY\tb\n\nX\tc\n", [[1, 2], [4]]),
    ],
)
def test_each_token_has_its_line(name, text, lines):
    assert READER.read([saved(name, text)]).lines == lines
