import json
from dataclasses import asdict

import pytest
from hypothesis import given
from hypothesis import strategies as st

from outspace import read
from outspace.spans import Scheme, Span, decode, detect_scheme, encode, is_chunk_tag, split

SPANS = [Span(0, 3, "NP"), Span(3, 4, "NP"), Span(5, 6, "A-B")]
SPELLINGS = {
    Scheme("IOB1"): "I-NP I-NP I-NP B-NP O I-A-B",
    Scheme("IOB2"): "B-NP I-NP I-NP B-NP O B-A-B",
    Scheme("IOB2", separator="_"): "B_NP I_NP I_NP B_NP O B_A-B",
    Scheme("IOBES", middle=True): "B-NP M-NP E-NP S-NP O S-A-B",
    Scheme("IOBES"): "B-NP I-NP E-NP S-NP O S-A-B",
    Scheme("BILOU"): "B-NP I-NP L-NP U-NP O U-A-B",
    Scheme("IOB2", lowercase=True): "b-NP i-NP i-NP b-NP O b-A-B",
    Scheme("IOB1", lowercase=True, outside="o"): "i-NP i-NP i-NP b-NP o i-A-B",
}


@pytest.mark.parametrize(("scheme", "spelling"), SPELLINGS.items())
def test_each_scheme_is_written_read_and_recognised(scheme, spelling):
    labels = spelling.split()
    assert encode(SPANS, 6, scheme) == labels
    assert decode(labels) == SPANS
    assert detect_scheme([labels]) == scheme
    assert Scheme(**json.loads(json.dumps(asdict(scheme)))) == scheme


@given(
    st.lists(st.sampled_from(["O", "B", "I", "B-X", "I-X", "E-X", "S-X", "I-Y", "l-Y", "B-O"])),
    st.sampled_from(list(SPELLINGS)),
)
def test_any_labels_keep_their_chunks_in_any_scheme(labels, scheme):
    spans = decode(labels)
    assert decode(encode(spans, len(labels), scheme)) == spans


@pytest.mark.parametrize("label", ["NN", "IN", "B-", "O-X", "-LRB-", "", "BI-X", None, 3])
def test_other_labels_are_refused_by_name(label):
    assert not is_chunk_tag(label)
    with pytest.raises(ValueError, match=f"{label!r} is not a chunk tag"):
        split(label)


@pytest.mark.parametrize("spans", [[(0, 2, "X"), (1, 3, "X")], [(1, 1, "X")], [(2, 4, "X")]])
def test_spans_that_do_not_fit_are_refused(spans):
    with pytest.raises(ValueError, match="span"):
        encode(spans, 3, Scheme())


def test_a_label_after_an_unknown_one_says_nothing_about_the_scheme():
    assert detect_scheme([[None, "I-X", None, "I-X", "O", "B-X"]]).name == "IOB2"


def test_a_stray_label_does_not_change_the_scheme(corpora):
    sentences = read(corpora / "conll2002/esp.testa", "conll")
    assert detect_scheme([token[-1] for token in each] for each in sentences) == Scheme("IOB2")


@given(
    st.lists(st.sampled_from(["O", *(f"{p}{kind}" for p in "BIES" for kind in ("-X", "-Y", ""))]))
)
def test_decoding_matches_cutting_between_each_two_tags(labels):
    expected = []
    for at, label in enumerate(labels):
        before = labels[at - 1] if at else "O"
        if before[0] in "BI" and label[0] in "IE" and before[1:] == label[1:]:
            expected[-1] = expected[-1]._replace(end=at + 1)
        elif label != "O":
            expected.append(Span(at, at + 1, label[2:]))
    assert decode(labels) == expected
