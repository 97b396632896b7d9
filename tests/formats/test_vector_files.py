"""Word vectors, with the flaws of published files."""

import numpy as np
import pytest

from outspace import FormatError
from outspace.formats.vectors import read_vectors


@pytest.fixture
def parse(tmp_path):
    def parse(data):
        (tmp_path / "v.txt").write_bytes(data)
        batches = read_vectors(tmp_path / "v.txt", "utf-8")
        return {w: v.tolist() for batch in batches for w, v in zip(*batch, strict=True)}

    return parse


@pytest.mark.parametrize("header", [b"", b"3 2\n"])
def test_a_word_may_end_in_a_number(parse, header):
    found = parse(header + b"Route 66 0.5 1\n7 2 3\nb 4 5\n")
    assert found == {"Route 66": [0.5, 1], "7": [2, 3], "b": [4, 5]}


@pytest.mark.parametrize("row", [b"caf\xc3 1 2", b"c 1", b"c 1 nan", b"c 0.5 0.5 3"])
def test_a_few_bad_rows_are_left_out_and_counted(parse, row):
    with pytest.warns(UserWarning, match=r"line 2: left out .*\(2 in all\)"):
        found = parse(b"\n".join([b"a 1 2", row, b"b 3 4", row, b"d 5 6"]))
    assert found == {"a": [1, 2], "b": [3, 4], "d": [5, 6]}


def test_fewer_rows_than_promised_are_counted(parse):
    with pytest.warns(UserWarning, match="promises 3 vectors, but has 1"):
        assert parse(b"3 2\na 1 2\n") == {"a": [1, 2]}


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"2 3\n" + (b"a " + np.float32([0.1, -1, 2]).tobytes() + b"\n") * 2, "binary"),
        ("a 1 2\nb 3 4\nüber 5 6\n".encode("latin-1"), "line 3: .*name its encoding"),
        (b"a 1 2\n" * 600 + b"b 1 2 0.5 3\n" * 300, "not a word and 2 numbers"),
    ],
    ids=["binary", "latin-1", "two sizes"],
)
def test_a_file_that_is_mostly_bad_is_refused_with_the_cause(parse, data, cause):
    with pytest.raises(FormatError, match=cause):
        parse(data)
