"""Files with a token a row, as tools and spreadsheets save them."""

import csv
import io

import pytest

from outspace import FormatError, read

SENTENCES = [
    [("Ann", "B-PER"), ("paid", "O"), ("1,000", "O"), ("for", "O"), ('12"', "O")],
    [("Rye", "B-LOC"), (",", "O"), ("null", "O"), ("7", "O")],
    [("Port", "B-LOC"), ("Ely", "I-LOC"), ("sleeps", "O")],
]
# A header, and a row from a word, a label, and the numbers of sentence, token and row.
LAYOUTS = {
    "sentence": ("Sentence #|Word|Tag", "{s}|{w}|{t}"),
    "first-row-only": ("Sentence #|Word|Tag", "{first}|{w}|{t}"),
    "no-header": (None, "{s}|{w}|{t}"),
    "named-sentences": (None, "s{s}|{w}|{t}"),
    "first-row-only-no-header": (None, "{first}|{w}|{t}"),
    "counted-from-0": (None, "{n}|{w}|{t}"),
    "sentence-and-count": (None, "{s}|{n}|{w}|{t}"),
    "data-frame": ("|sentence_id|words|labels", "{row}|{s}|{w}|{t}"),
    "bare-data-frame": ("|0|1|2", "{row}|{s}|{w}|{t}"),
    "r": ("sent|token|ner", "{row}|{s}|{w}|{t}"),
    "any-order": ("LABEL|TOKEN|note|SENT_ID", "{t}|{w}||{s}"),
    "offsets": ("doc_id|sentence|text|start|end|label|score", "a|{s}|{w}|{n}|{row}|{t}|0.5"),
    "german": ("Satz|Wort|Klasse", "{s}|{w}|{t}"),
}


@pytest.fixture
def parse(tmp_path):
    def parse(text, name="a.conll", **options):
        (tmp_path / name).write_bytes(text.encode())
        return list(read(tmp_path / name, **options))

    return parse


def sheet(layout, **dialect):
    header, row = LAYOUTS[layout]
    rows = [header.split("|")] if header else []
    for s, sentence in enumerate(SENTENCES, 1):
        for n, (w, t) in enumerate(sentence):
            first = "" if n else f"Sentence: {s}"
            rows.append(row.format(w=w, t=t, s=s, n=n, row=len(rows), first=first).split("|"))
    csv.writer(out := io.StringIO(), **dialect).writerows(rows)
    return out.getvalue()


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
@pytest.mark.parametrize(
    ("name", "mark"), [("a.csv", ","), ("a.csv", ";"), ("a.csv", "\t"), ("a.tsv", "\t"), ("a", ",")]
)
def test_a_sheet_gives_its_sentences(parse, layout, quoting, name, mark):
    text = sheet(layout, delimiter=mark, quoting=quoting)
    assert parse(text, name) == SENTENCES


@pytest.mark.parametrize("title", ["Harbour notes\n", "Notes,,\n,,\n", "sep=,\n", "May, 2024\n"])
def test_a_title_and_empty_rows_change_nothing(parse, title):
    text = sheet("sentence").replace("1,paid", ",,\n1,paid")
    assert parse(title + text + text.partition("\n")[0], "a.csv") == SENTENCES


@pytest.mark.parametrize(
    "text",
    [
        "Tea NN\ncools VBZ\n\n# doc2\nOh UH\n",
        "# doc1\n\nTea\tNN\ncools\tVBZ\n\n# doc2\n\nOh\tUH\n",
        "# Saved: today\n# by the two of us\nTea NN\ncools VBZ\n\nOh UH\n",
        "Tea NN\ncools VBZ\n-X- O\nOh UH\n",
        "My tagged sentences\nTea\tNN\ncools\tVBZ\n\nOh\tUH\n",
        "Tea\t\t\tNN\ncools\tVBZ\n\n\tOh\tUH\n",
        "Tea , NN\ncools , VBZ\n\nOh , UH\n",
        "word pos\nTea NN\ncools VBZ\n\nOh UH\n",
        "1 Tea NN\n2 cools VBZ\n\n1 Oh UH\n",
    ],
)
def test_what_is_no_token_is_not_read_as_one(parse, text):
    assert parse(text) == [[("Tea", "NN"), ("cools", "VBZ")], [("Oh", "UH")]]


@pytest.mark.parametrize(
    "text",
    [
        '"\tO\n"a,b"\tO\n""\tO\n',
        'said\tO\n"hi"\tO\nthen\tO\n',
        "#\tSYM\n9\tCD\n#tag\tNN\n",
        "# SYM\n9 CD\n",
        "1\tCD\tB-NP\n2\tCD\tI-NP\n3\tCD\tI-NP\n",
        "7\todd\tA\n4\teven\tB\n9\todd\tA\n",
        "Tea\t-\tNN\nis\t-\tVBZ\n",
        "er\tCase=Nom|Num=Sg\nihn\tCase=Acc|Num=Sg\n",
    ],
)
def test_plain_columns_come_back_cell_for_cell(parse, text):
    assert parse(text) == [[tuple(line.split()) for line in text.splitlines()]]


def test_label_studio_and_its_labels_with_spaces(parse):
    text = "-DOCSTART- -X- O\nPort -X- _ B-Place name\nEly -X- _ I-Place name\n. -X- _ O\n"
    assert parse(text) == [[("Port", "B-Place name"), ("Ely", "I-Place name"), (".", "O")]]


def test_spaces_in_a_word_and_its_label_make_no_sentence(parse):
    tokens = [("New York", "B-Place name"), ("Port Ely", "B-Place name"), ("is", "O")]
    assert parse("\n".join(map("\t".join, tokens))) == [tokens]


def test_universal_ner(parse):
    text = "# sent_id = 1\n# text = a\tb\n1\tin\tO\n2\tRye\tB-LOC\t-\tann\n3\t.\tB-O\t-\tann\n"
    with pytest.warns(UserWarning, match="line 5: read B-O as O"):
        assert parse(text, "a.iob2") == [[("in", "O"), ("Rye", "B-LOC"), (".", "O")]]


@pytest.mark.parametrize("separator", ["\t", " ", ","])
def test_a_blank_word_is_left_out_and_its_chunk_kept(parse, separator):
    text = "Ann|B-PER\n|B-PER\nLee|I-PER\nand|O\nBo|B-PER\nleft|O\n".replace("|", separator)
    with pytest.warns(UserWarning, match="line 2: left out a token whose word is blank"):
        assert parse(text)[0][:2] == [("Ann", "B-PER"), ("Lee", "B-PER")]


@pytest.mark.parametrize("spoilt", ["n/a", ""])
def test_one_spoilt_number_does_not_make_numbers_the_words(parse, spoilt):
    text = sheet("counted-from-0", delimiter="\t").replace("3\tfor", f"{spoilt}\tfor")
    assert parse(text, "a.tsv") == SENTENCES


@pytest.mark.parametrize(
    "text",
    [
        "1,Tea,NN\n\n2,cools,VBZ\n\n1,Oh,UH\n",
        "1.0,Tea,NN\n2.0,cools,VBZ\n,,\n1.0,Oh,UH\n",
        "0,Tea,NN\n1,cools,VBZ\n\n2,Oh,UH\n",
        "sentence,word,tag\n1,Tea,NN\nNaN,cools,VBZ\n2,Oh,UH\n",
        "sentence,word,tag\n\uff11,Tea,NN\n1,cools,VBZ\n2,Oh,UH\n",
        "sentence,word,tag\n,Tea,NN\n,cools,VBZ\n,,\n,Oh,UH\n",
    ],
)
def test_where_sentences_start(parse, text):
    if text.startswith("1"):  # A count shows only over several rows.
        text += "\n" + "".join(f"{n},w{n},{'XY'[n % 2]}\n" for n in range(1, 9))
    assert parse(text, "a.csv")[:2] == [[("Tea", "NN"), ("cools", "VBZ")], [("Oh", "UH")]]


def test_columns_count_the_files_own(parse):
    text = "1\tcats\tcat\tNNS\n2\tran\trun\tVBD\n"
    assert parse(text, columns=(2, 3)) == [[("cat", "NNS"), ("run", "VBD")]]


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("word,tag\nTea,NN\ncools,\n", 3, "missing cell"),
        ("word,tag\nTea,NN\n1,000,CD\n", 3, "separator inside a word"),
        ('word,tag\n",O\nhi,O\n",O\n', 2, "quote"),
        ('word,tag\nhi,O\n",O\n', 3, "not CSV"),
        ("text,label\nWe like it,good\nIt is poor,bad\n", 2, "whole sentence"),
        ("word,label,predicted_label\nAda,B-PER,O\nleft,O,O\n", 2, "--columns 0,1 or 0,2"),
        ("word,gold,pred_tag\nTea,NN,NN\ncools,VBZ,NN\n", 2, "'gold' or 'pred tag'"),
        ("Wort,Anna,Boris\n" + "Ada,B-PER,O\nleft,O,B-PER\n" * 3, 2, "'anna' or 'boris'"),
        ("Tea,NN,1\ncools,VBZ,2\nRain,NN,3\nfalls,VBZ,4\n", 1, "looks like ids"),
        ("word,tag,fixed\nTea,NN,NN\ncools,NN,VBZ\nOh,VBZ,UH\n", 2, "'tag' or 'fixed'"),
        ("word,ner,pos\nAda,B-PER,NNP\nleft,O,VBD\n", 2, "'ner' or 'pos'"),
        ("word,upos,xpos\nAda,PROPN,NNP\nleft,VERB,VBD\n", 2, "'upos' or 'xpos'"),
        ("Tea,NN,d1\ncools,VBZ,d1\nRain,NN,d2\nfalls,VBZ,d2\n", 1, "looks like ids"),
        ("Tea,NN,news\ncools,VBZ,news\n\nRain,NN,news\nfalls,VBZ,news\n", 1, "never changes"),
        ("word,label\nTea,good\ncools,good\n\nRain,bad\nfalls,bad\n", 2, "never changes"),
        ("FC,B-ORG,O\nRye,I-ORG,B-LOC\nwon,O,O\n", 1, "nested"),
        ('word,tag,note\na,X,"\nb,Y,-\nc,X,"\n', 2, "runs on"),
        ("word,tag\n,NN\n,VBZ\n", 2, "is empty"),
        ("1,The\n2,tide\n3,turns\n4,at\n5,six\n", 1, "no label"),
        ("1,cats,cat,NOUN,NNS,2\n2,ran,run,VERB,VBD,0\n", 1, "--columns 1,3"),
    ],
)
def test_an_ambiguous_sheet_is_refused_with_its_cause(parse, text, line, cause):
    with pytest.raises(FormatError, match=cause) as caught:
        parse(text, "a.csv")
    assert caught.value.line == line


def test_a_heading_picks_the_label(parse):
    text = "word,label,predicted_label\nAda,B-PER,O\nleft,O,O\n"
    assert parse(text, "a.csv", label="Label") == [[("Ada", "B-PER"), ("left", "O")]]
    assert parse(text, "a.csv", label="predicted_label") == [[("Ada", "O"), ("left", "O")]]
    with pytest.raises(FormatError, match="the headings are 'word, label, predicted_label'"):
        parse(text, "a.csv", label="gold")


@pytest.mark.parametrize("header", ["", "word pos chunk ner\n", "Word POS chunk_tag Tag\n"])
def test_tags_and_chunks_before_entities_are_features(parse, header):
    text = "The DT B-NP O\nRye NNP I-NP B-LOC\nwon VBD B-VP O\n"
    assert parse(header + text) == [[tuple(line.split()) for line in text.splitlines()]]


@pytest.mark.parametrize("inner", ["O", "B-LOC"])
def test_germeval_gives_its_outer_entities(parse, inner):
    text = f"#\tsource\t[2010-01-02]\n1\tFC\tB-ORG\tO\n2\tUlm\tI-ORG\t{inner}\n3\tsiegt\tO\tO\n\n"
    assert parse(text * 2, "a.tsv") == [[("FC", "B-ORG"), ("Ulm", "I-ORG"), ("siegt", "O")]] * 2


@pytest.mark.parametrize("header", [[], [["id", "note", "word", "tag"]]])
@pytest.mark.parametrize("mark", [",", ";", "\t"])
@pytest.mark.parametrize("note", ["seen", "a\tb", 'a, b\n\nc, "d", e\n', "\n"])
def test_a_sparse_note_may_hold_line_breaks(parse, header, mark, note):
    rows = [[s, note * (w == "Ely"), w, t] for s, x in enumerate(SENTENCES, 1) for w, t in x]
    csv.writer(out := io.StringIO(), delimiter=mark).writerows([*header, *rows])
    assert parse(out.getvalue(), "a.csv") == SENTENCES


def test_quotes_that_are_words_join_no_lines(parse):
    text = 'so\t"\n"\t"\n\n"\tO\nhi\tO\n"\tO\n'
    assert parse(text) == [[("so", '"'), ('"', '"')], [('"', "O"), ("hi", "O"), ('"', "O")]]


WEBANNO = """#FORMAT=WebAnno TSV 3.3
#T_SP=api.lexmorph.type.pos.POS|PosValue
#T_SP=api.ner.type.NamedEntity|identifier|value

#Text=Port Ely Rye-based a_b
1-1\t0-4\tPort\tNNP\t*[1]\tLOC[1]\t
1-2\t5-8\tEly\tNNP\t*[1]\tLOC[1]\t
1-3\t9-18\tRye-based\tJJ\t_\t_\t
1-3.1\t9-12\tRye\t_\t*\tLOC\t
1-4\t19-22\ta\\_b\tNN\t*\tODD\\_ONE\t
"""


def test_an_annotation_of_zero_width_labels_nothing(parse):
    with pytest.warns(UserWarning, match="line 11: left out an annotation of zero width"):
        assert parse(WEBANNO + "1-4.1\t20-20\t\t_\t*\tX\t\n", "a.tsv") == parse(WEBANNO, "a.tsv")


def test_webanno(parse):
    words = ["Port", "Ely", "Rye", "-based", "a_b"]
    labels = ["B-LOC", "I-LOC", "B-LOC", "O", "B-ODD_ONE"]
    assert parse(WEBANNO, "a.tsv") == [list(zip(words, labels, strict=True))]
    assert parse(WEBANNO, "a.tsv", columns=(2, 3))[0][2] == ("Rye-based", "JJ")
    with pytest.raises(FormatError, match=r"--columns 2,5 for NamedEntity\.value"):
        parse(WEBANNO.replace("pos.POS", "Mood"), "a.tsv")


def test_ids_of_tokens_are_no_labels(tmp_path):
    (tmp_path / "a.tsv").write_text(
        "".join(f"Tea\tNN\tt{n}-1\nis\tVB\tt{n}-2\n\n" for n in range(5))
    )
    with pytest.raises(FormatError, match="looks like ids"):
        list(read(tmp_path / "a.tsv"))


def test_a_column_headed_note_is_no_feature(tmp_path):
    (tmp_path / "a.csv").write_text('word,note,tag\nTea,"first\nsecond",NN\ncools,ok,VBZ\n')
    assert list(read(tmp_path / "a.csv")) == [[("Tea", "NN"), ("cools", "VBZ")]]


def test_a_token_with_spaces_does_not_make_a_header_of_the_one_before(tmp_path):
    (tmp_path / "a.conll").write_text("in\tX\nNew York\tplace name\n")
    assert list(read(tmp_path / "a.conll")) == [[("in", "X"), ("New York", "place name")]]
