import gzip
import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from outspace import limits
from outspace.errors import FormatError
from outspace.formats import wordlists
from outspace.formats.corpus import FORMATS, read

BLANKS = "\t_" * 5
CLEAN = {
    "conll": "Tea\tNN\ncools\tVBZ\n\nOh\tUH\n",
    "conllu": f"1\tTea\t_\tNN\t_{BLANKS}\n2\tcools\t_\tVBZ\t_{BLANKS}\n\n1\tOh\t_\tUH\t_{BLANKS}\n",
    "ptb": "( (S (NN Tea)\n(VBZ|NNS cools)) )\n(UH Oh)\n",
    "wsj-pos": "[ Tea/NN ]\ncools/VBZ|NNS\n\nOh/UH\n",
    "slash": "Tea/NN cools/VBZ\nOh/UH\n",
}
SENTENCES = [[("Tea", "NN"), ("cools", "VBZ")], [("Oh", "UH")]]
SAVED_AS = {
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "bom": lambda text: "\ufeff" + text,
    "joined-files": lambda text: text.replace("\n", "\n\ufeff"),
    "no-last-newline": str.rstrip,
    "padded": lambda text: "\n \n" + text.replace("\n", " \t\n") + "\n\n",
}


@pytest.fixture(scope="module")
def parse(tmp_path_factory):
    path = tmp_path_factory.mktemp("a folder") / "some data"

    def parse(data, format, **options):
        path.write_bytes(data if isinstance(data, bytes) else data.encode())
        return list(read(path, format, **options))

    return parse


@pytest.mark.parametrize("format", CLEAN)
@pytest.mark.parametrize("way", SAVED_AS)
def test_files_as_people_save_them_give_the_clean_result(parse, format, way):
    assert parse(SAVED_AS[way](CLEAN[format]), format) == SENTENCES


@pytest.mark.parametrize("format", CLEAN)
@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-16-be"])
def test_utf16_is_read_when_named_and_refused_otherwise(parse, format, encoding):
    data = CLEAN[format].encode(encoding)
    assert parse(data, format, encoding=encoding) == SENTENCES
    with pytest.raises(FormatError, match=r"line 1: .*encoding"):
        parse(("\ufeff" + CLEAN[format]).encode(encoding), format)


@pytest.mark.parametrize("format", sorted(CLEAN.keys() - {"conll"}))
def test_a_title_is_refused(parse, format):
    with pytest.raises(FormatError, match="title"):
        parse("My tagged sentences\n" + CLEAN[format], format)


@pytest.mark.parametrize(
    ("format", "text", "line", "cause"),
    [
        ("conll", "B-X Tea\nO is\nO hot\n", 1, "--columns 1,0"),
        ("conll", "Tea\tNN\nNew York\n", 2, "column"),
        ("conll", "\nMy corpus\n\n" + CLEAN["conll"] * 2, 2, "title"),
        ("conll", "WORT KLASSE\n" + "a B-X\nb O\n" * 600, 1, "header"),
        ("crfsuite", "Klasse\tMerkmal\n" + "B-X\ta\nO\tb\n" * 3, 1, "header"),
        ("crfsuite", "w=Tea\tn=3\tB-NP\nw=is\tn=2\tO\n", 1, "first column"),
        ("crfsuite", "w=Tea\tNN\nw=.\t.\n", 1, "first column"),
        ("crfsuite", "".join(f"word{n}\ttag{n % 3}\n" for n in range(50)), 1, "first column"),
        ("crfsuite", "n:0.5\tw=Tea\tB-NP\n", 1, "first column"),
        ("conll", CLEAN["conllu"], 1, "conllu"),
        ("conllu", CLEAN["conllu"].replace("\n\n", "\n"), 3, "blank line"),
        ("conllu", CLEAN["conllu"].replace("\t", " "), 1, "tabs"),
        ("conllu", CLEAN["conllu"].replace("VBZ", ""), 2, "empty"),
        ("ptb", "(NN a))", 1, "closes nothing"),
        ("ptb", "(NP the old dog)", 1, "TAG word"),
        ("ptb", "( (S (NN a) )\n( (S (NN b)) )", 1, "never closed"),
        ("ptb", "(S " * 20_000, 1, "nested"),
        ("slash", "Tea/NN,cools/VBZ,now/RB", 1, "commas"),
        ("crfsuite", "B\ta\nI\tb:nan\n", 2, "finite"),
        ("crfsuite", "B\ttime=7:45am\n", 1, "colon"),
        ("crfsuite", "B,a,b\n", 1, "commas"),
        ("crfsuite", "My data\t\t\nB\ta\n", 1, "title"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_what_would_be_misread_is_refused_with_its_cause(parse, format, text, line, cause):
    with pytest.raises(FormatError, match=cause) as caught:
        parse(text, format)
    assert caught.value.line == line


@pytest.mark.parametrize(
    ("format", "text"),
    [
        ("conll", "Ann person\n" + "is O\n" * 9),
        ("conll", "Ann B-person\n" + "is O\nin B-X\nit I-X\n" * 3),
        ("conll", "Ann ?\n" + "is O\nin B-X\n" * 3),
        ("crfsuite", "Case=Nom\tw=he\t__BOS__\nCase=Acc\tw=him\tlower\n"),
    ],
)
def test_an_unusual_but_sound_opening_is_read(parse, format, text):
    assert len(parse(text, format)[0]) == text.count("\n")


def test_crfsuite_weights_and_escapes(parse):
    text = ":\tw=\\:\tn:-2.5\tn\ta\\\\:3\nO\n"
    assert parse(text, "crfsuite") == [[({"w=:": 1.0, "n": -1.5, "a\\": 3.0}, ":"), ({}, "O")]]


def test_a_sequence_weight_is_no_token_and_must_be_1(parse):
    assert parse("@weight:1.0\n@\ta\n", "crfsuite") == [[({"a": 1.0}, "@")]]
    with pytest.raises(FormatError, match="line 1: sequences cannot have weights"):
        parse("@weight:2\n@\ta\n", "crfsuite")


def test_upos_and_features_make_one_label(parse):
    text = f"1\tcats\t_\tNOUN\t_\tCase=Nom|Number=Plur{BLANKS[2:]}\n2\tin\t_\tADP\t_{BLANKS}\n"
    expected = [[("cats", "NOUN|Case=Nom|Number=Plur"), ("in", "ADP")]]
    assert parse(text, "conllu", label="upos+feats") == expected


@pytest.mark.parametrize("format", ["conll", "conllu", "ptb", "slash"])
def test_the_first_lines_tell_the_format(parse, format):
    assert parse(CLEAN[format], None) == SENTENCES


def test_prose_has_no_format(parse):
    with pytest.raises(FormatError, match="--format"):
        parse("The tide turns at six.\nGulls wait.\nSo do we all.\n", None)


def test_unknown_labels_become_none(parse):
    assert parse("? x ?\nb y O\n", "conll", unknown="?") == [[("?", "x", None), ("b", "y", "O")]]
    assert parse(CLEAN["conllu"], "conllu", label="xpos")[1] == [("Oh", None)]


def test_nul_and_a_megabyte_are_words(parse):
    words = ["a\0b", "\0", "é" * 1_000_000]
    assert parse(" X\n".join([*words, ""]), "conll") == [[(word, "X") for word in words]]


def test_a_bad_byte_far_into_a_file_has_its_line(parse):
    with pytest.raises(FormatError) as caught:
        parse("é/X\r\n".encode() * 50_000 + b"\xff/X", "slash")
    assert caught.value.line == 50_001


@pytest.mark.parametrize("format", CLEAN)
def test_limits(parse, format, monkeypatch):
    monkeypatch.setattr(limits, "MAX_SITES", 1)
    with pytest.raises(FormatError, match="more than 1 tokens"):
        parse(CLEAN[format], format)
    monkeypatch.setattr(limits, "MAX_LINE_LENGTH", 200_000)
    with pytest.raises(FormatError, match="line 2: the line is longer"):
        parse("\n" + "a" * 200_001, format)


def test_a_folder_is_read_in_order_and_again(tmp_path):
    (tmp_path / "b").mkdir()
    (tmp_path / "b/2.CONLL.GZ").write_bytes(gzip.compress(b"two X\n"))
    (tmp_path / "a.conll").write_text("one X\n")
    (tmp_path / "README.md").write_text("About this corpus\n")
    (tmp_path / ".DS_Store").write_bytes(b"\xff")
    corpus = read(tmp_path)
    assert list(corpus) == list(corpus) == [[("one", "X")], [("two", "X")]]

    (tmp_path / "c.mrg").write_text("(X three)")
    assert list(read(tmp_path, "ptb")) == [[("three", "X")]]
    with pytest.raises(FormatError, match="mixes conll and ptb"):
        read(tmp_path)
    (tmp_path / "d.conll").write_text("four Y X\n")
    with pytest.raises(FormatError, match=r"d\.conll: has 3 columns"):
        list(read(tmp_path, "conll"))


def test_a_name_like_a_documents_hides_no_data(tmp_path):
    data = tmp_path / "data"
    (data / "licences").mkdir(parents=True)
    (tmp_path / "elsewhere").mkdir()
    (data / "linked").symlink_to(tmp_path / "elsewhere")
    (data / "loop").symlink_to(data)
    names = ["licences/a.conll", "license_plates.conll", "linked/b.conll", "readme_set.txt"]
    for name in names:
        (data / name).write_text(f"{name} B-X\n")
    for name in "LICENSE", "licences/MIT.txt", "README.txt", "notes.docx", "license-2024":
        (data / name).write_bytes(b"Anyone may use this, free of charge.\n\xa9 the authors\n")
    assert [sentence[0][0] for sentence in read(data)] == names


def test_a_tilde_is_the_home_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    (tmp_path / "a.conll").write_text(CLEAN["conll"])
    assert list(read("~/a.conll")) == list(read("~")) == SENTENCES
    assert wordlists.read_clusters(Path("~/a.conll"), "utf-8")["Tea"] == "NN"


@pytest.mark.parametrize("format", ["json", None])
def test_a_line_of_json_may_have_any_length(parse, format, monkeypatch):
    monkeypatch.setattr(limits, "MAX_LINE_LENGTH", 1000)
    assert parse(json.dumps([{"tokens": ["a"], "tags": ["X"]}] * 99), format) == [[("a", "X")]] * 99


def test_mistakes_in_the_call_are_reported_at_once(tmp_path):
    path = tmp_path / "a.txt"
    with pytest.raises(FileNotFoundError):
        read(path, "conll")
    with pytest.raises(FormatError, match="holds no data files"):
        read(tmp_path)
    path.touch()
    with pytest.raises(FormatError, match="name one of conll"):
        read(path)
    for options in ({"format": "xls"}, {"encoding": "zlib"}, {"label": "id", "format": "conllu"}):
        with pytest.raises(ValueError, match=next(iter(options.values()))):
            read(path, **options)


@pytest.mark.parametrize("data", [b"a X\n", gzip.compress(b"a X\n" * 99, mtime=0)[:-9]])
def test_damaged_gzip_is_refused(tmp_path, data):
    (tmp_path / "a.conll.gz").write_bytes(data)
    with pytest.raises(FormatError, match="gzip"):
        list(read(tmp_path / "a.conll.gz"))


@st.composite
def damaged(draw):
    data = bytearray(draw(st.sampled_from(list(CLEAN.values()))).encode())
    for _ in range(draw(st.integers(1, 4))):
        at = draw(st.integers(0, len(data)))
        patch = draw(
            st.binary(max_size=2) | st.text(" \t\n\r()[]/|:%\\#", max_size=3).map(str.encode)
        )
        data[at : at + draw(st.integers(0, 3))] = patch
    return bytes(data)


@pytest.mark.parametrize("format", sorted({*FORMATS} - {"xlsx", "parquet", "brat", "docbin"}))
@given(data=st.binary() | damaged(), encoding=st.sampled_from(["utf-8", "latin-1", "utf-16"]))
def test_any_bytes_give_sentences_or_a_format_error(parse, format, data, encoding):
    try:
        sentences = parse(data, format, encoding=encoding)
    except FormatError as error:
        assert error.path and error.line >= 1
    else:
        assert all(sentences)
        assert all(len(token) > 1 and token[-1] != "" for each in sentences for token in each)
