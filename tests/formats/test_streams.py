import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from outspace import limits
from outspace.annotation.document import Document, Labels
from outspace.errors import FormatError
from outspace.formats import conll, conllu, jsonl, slash
from outspace.formats.lines import read_blocks
from outspace.formats.reading import Reading
from outspace.formats.record import Record
from outspace.formats.streams import INPUTS, Batch, read_batches
from outspace.formats.tables import reader as tabular
from outspace.formats.writers import OUTPUTS, Writer
from outspace.prediction.columns import role_of

AWKWARD = st.text("ab /\t\n\r\"'[]\\%20F|#_\0\xa0\u2028", max_size=5)
TOKENS = st.lists(st.tuples(AWKWARD, AWKWARD.filter(bool)), min_size=1, max_size=4)
CONLLU = (
    "# text = Don't\n"
    "1-2\tDon't\t_\t_\t_\t_\t_\t_\t_\t_\n"
    "1\tDo\tdo\tAUX\t{}\t_\t0\troot\t_\t{}\n"
    "2\tn't\tnot\t_\t{}\t_\t1\tadvmod\t_\tSpaceAfter=No|Chunk={}\n"
    "2.1\tgo\tgo\tVERB\t_\t_\t_\t_\t_\t_\n\n\n"
)


class Pipe:
    """Hands its pieces out one read at a time."""

    def __init__(self, pieces):
        self.pieces = list(pieces)

    def read1(self, size):
        return self.pieces.pop(0) if self.pieces else b""


def records(text, input):
    return [x for batch in read_batches(io.BytesIO(text.encode()), input) for x in batch.records]


def filled(batch, columns):
    batch.document.columns = dict(enumerate(map(Labels.of, columns)))
    return batch


def of_words(words, *columns):
    return filled(Batch(Document.of_tokens([words]), [Record(1, words)]), columns)


def blocks(text):
    return read_blocks(io.BytesIO(text.encode()))


def read_back(text, format):
    return [each.tokens for each in format.read(blocks(text), Reading())]


def tag(text, input, output, labels=("X",), **options):
    writer = Writer(output, input, **options)
    return "".join(
        writer.write(filled(batch, [[label] * len(batch.document) for label in labels]))
        for batch in read_batches(io.BytesIO(text.encode()), input)
    )


@pytest.mark.parametrize(
    ("input", "sentence"),
    [
        ("lines", b"Hi.\r\n"),
        ("tokens", b"Hi .\n"),
        ("text", b"Hi.\n"),
        ("conll", b"Hi\n.\n\n"),
        ("conllu", b"1\tHi" + b"\t_" * 8 + b"\n2\t." + b"\t_" * 8 + b"\n\n"),
    ],
)
def test_a_sentence_is_answered_before_more_is_read(input, sentence):
    pipe = Pipe([sentence, sentence])
    assert [record.words for record in next(read_batches(pipe, input)).records] == [["Hi", "."]]
    assert len(pipe.pieces) == 1


@pytest.mark.parametrize("input", ["lines", "tokens", "text", "conll"])
def test_where_reads_end_makes_no_difference(input):
    text = "\ufeffCafé. Dr.\r\nLee 🦔\r\n\r\nleft. Then"
    pipe = Pipe(bytes([byte]) for byte in text.encode())
    assert [each for batch in read_batches(pipe, input) for each in batch.records] == records(
        text, input
    )


def test_blocks_are_whole_lines():
    pipe = Pipe([b"a\r\nb", b"c\rd.\n", b"e"])
    assert list(read_blocks(pipe)) == [(1, "a\n"), (2, "bc\nd.\n"), (4, "e\n")]


def test_each_line_gets_a_line():
    text = "a,\xa0b\tc\n\n \nd"
    assert tag(text, "tokens", "slash") == "a,\xa0b/X c/X\n\n\nd/X\n"
    assert tag(text, "lines", "slash", ("X", "Y")) == "a/X|Y ,/X|Y b/X|Y c/X|Y\n\n\nd/X|Y\n"
    assert tag(text, "lines", "jsonl").count("\n") == 4


def test_conll_comes_back_untouched_but_for_its_labels():
    text = "-DOCSTART- O\n\n#    _ \ncat  NN\n\n\n"
    assert tag(text, "conll", "conll", "XY") == "-DOCSTART- O\n\n#    _ X Y \ncat  NN X Y\n\n\n"
    assert tag(text, "conll", "conll", replace_last=True) == "-DOCSTART- O\n\n#    X \ncat  X\n\n\n"
    assert tag("New York\tNNP\n", "conll", "conll") == "New York\tNNP\tX\n"
    assert tag(text, "conll", "slash") == "#/X cat/X\n"
    assert conll.known_labels(records(text, "conll")[1]) == [None, "NN"]


def test_conllu_comes_back_untouched_but_for_its_labels():
    text = CONLLU.format("_", "_", "RB", "O")
    tagged = tag(text, "conllu", "conllu", ("T", "B-VP"), fields=("xpos", "Chunk"))
    assert tagged == CONLLU.format("T", "Chunk=B-VP", "T", "B-VP")
    record = records(text, "conllu")[0]
    assert conllu.known_labels(record, "upos") == ["AUX", None]
    assert conllu.known_labels(record, "Chunk") == [None, "O"]


def test_text_becomes_conllu():
    assert tag("Oh\nno!", "text", "conllu") == (
        "# sent_id = 1\n"
        "# text = Oh no!\n"
        "1\tOh\t_\tX\t_\t_\t_\t_\t_\t_\n"
        "2\tno\t_\tX\t_\t_\t_\t_\t_\tSpaceAfter=No\n"
        "3\t!\t_\tX\t_\t_\t_\t_\t_\t_\n\n"
    )


def test_a_sentence_knows_that_the_next_follows_at_once():
    rows = [line.split("\t") for line in tag("Go!Now\n", "text", "conllu").splitlines()]
    assert [row[-1] for row in rows if len(row) > 1] == ["SpaceAfter=No", "SpaceAfter=No", "_"]


def test_morphological_labels_fill_upos_and_feats():
    label = "NOUN|Case=Nom|Number=Plur"
    fields = [conllu.field_for(role_of([label, "ADP"]))]
    text = tag("cats", "tokens", "conllu", [label], fields=fields)
    assert "\tNOUN\t_\tCase=Nom|Number=Plur\t" in text
    assert "\tADP\t_\t_\t" in tag(text, "conllu", "conllu", ["ADP"], fields=fields)


@pytest.mark.parametrize(
    "text",
    [
        "0\tHi\tO\n\n0\t1,000\tO\n1\tcats\tO\n",
        '# doc1\nHi\tO\n\n# doc2\n"1,000"\tO\ncats\tO\n',
        "Hi O\n-X- O\n1,000 O\ncats O\n",
    ],
)
def test_only_words_are_tagged(text):
    assert tag(text, "conll", "slash") == "Hi/X\n1,000/X cats/X\n"
    assert tag(text, "conll", "conll").count("\n") == text.count("\n")


def test_jsonl_holds_everything():
    record = records("Hi.\nOld cats", "text")[1]
    columns = [["JJ", "NNS"], ["B-NP", "I-NP"]]
    assert json.loads(
        jsonl.write(record, columns, True, confidences=[0.5, 1], rank=1, cost=-2)
    ) == {
        "line": 2,
        "start": 4,
        "text": "Old cats",
        "tokens": ["Old", "cats"],
        "offsets": [[0, 3], [4, 8]],
        "earlier_labels": [["JJ", "NNS"]],
        "labels": ["B-NP", "I-NP"],
        "confidences": [0.5, 1.0],
        "spans": [{"start": 0, "end": 2, "label": "NP", "offsets": [0, 8]}],
        "rank": 1,
        "cost": -2.0,
    }


def test_words_cannot_forge_a_bracket():
    write = Writer("brackets", "tokens").write
    words = ["[VP", "a ]", "]"]
    chunks = ["B-NP", "I-NP", "O"]
    assert write(of_words(words, chunks)) == r"[NP \[VP a\s\] ] \]" + "\n"
    assert write(of_words(words, ["X"] * 3, chunks)) == "[NP [VP/X a%20]/%%X ] ]/X\n"


def written(output, tokens):
    words, labels = map(list, zip(*tokens, strict=True))
    return Writer(output, "tokens").write(of_words(words, labels))


@given(TOKENS)
def test_slash_and_jsonl_hold_any_tokens(tokens):
    assert read_back(written("slash", tokens), slash) == [tokens]
    [line] = written("jsonl", tokens).splitlines()
    fields = json.loads(line)
    assert list(zip(fields["tokens"], fields["labels"], strict=True)) == tokens


@pytest.mark.parametrize("output", ["conll", "conllu"])
@given(word=AWKWARD, label=AWKWARD)
def test_columns_are_read_back_or_never_written(output, word, label):
    tokens = [("first", "X"), (word, label)]
    try:
        text = written(output, tokens)
    except FormatError as error:
        assert "cannot hold" in error.reason and error.line == 1
    else:
        assert read_back(text, tabular if output == "conll" else conllu) == [tokens]


@pytest.mark.parametrize("input", ["lines", "tokens"])
def test_an_endless_sentence_is_refused(input, monkeypatch):
    monkeypatch.setattr(limits, "MAX_SITES", 2)
    with pytest.raises(FormatError, match="line 1: the sentence has more than 2"):
        list(read_batches(io.BytesIO(b"a b c\n"), input))


@pytest.mark.parametrize("input", INPUTS)
@given(data=st.binary() | st.text().map(str.encode), output=st.sampled_from(OUTPUTS))
def test_any_bytes_give_whole_lines_or_a_format_error(input, data, output):
    try:
        for batch in read_batches(io.BytesIO(data), input):
            text = Writer(output, input).write(filled(batch, [["O"] * len(batch.document)]))
            assert text.endswith("\n") or not len(batch.document)
    except FormatError as error:
        assert error.line >= 1
