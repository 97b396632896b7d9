import json
from pathlib import Path

import pytest

from outspace import read
from outspace.errors import FormatError

CASES = Path(__file__).parents[1] / "cases"
ALL = json.loads((CASES / "cases.json").read_text(encoding="utf-8"))


def cases_with(key):
    return [pytest.param(case, id=case["file"]) for case in ALL if key in case]


def read_case(case):
    return list(read(CASES / case["file"], case["format"], case.get("encoding", "utf-8")))


@pytest.mark.parametrize("case", cases_with("sentences"))
def test_a_good_file_gives_its_sentences(case):
    pairs = [[[token[0], token[-1]] for token in sentence] for sentence in read_case(case)]
    assert pairs == case["sentences"]


@pytest.mark.parametrize("case", cases_with("error"))
def test_a_bad_file_is_refused_with_its_line(case):
    with pytest.raises(FormatError) as caught:
        read_case(case)
    assert caught.value.path == str(CASES / case["file"])
    assert caught.value.line == case["error"]["line"]
    assert case["error"]["mentions"] in caught.value.reason.lower()


@pytest.mark.parametrize(
    ("name", "options", "n_sentences", "n_tokens", "n_labels"),
    [
        ("conll2000/train.txt", {"format": "conll"}, 8936, 211727, 22),
        ("conll2000/test.txt", {"format": "conll"}, 2012, 47377, 19),
        ("conll2002/esp.train", {"format": "conll"}, 8323, 264715, 9),
        ("conll2002/esp.testa", {"format": "conll"}, 1915, 52923, 9),
        ("conll2002/esp.testb", {"format": "conll"}, 1517, 51533, 9),
        ("wsj-sample/combined", {}, 3914, 94084, 45),
        ("wsj-sample/tagged", {}, None, 94200, None),
        ("ud-ewt/en_ewt-ud-train.conllu.gz", {"label": "xpos"}, 12544, 204577, 49),
        ("ud-ewt/en_ewt-ud-dev.conllu", {}, 2001, 25147, 17),
        ("ud-ewt/en_ewt-ud-test.conllu", {}, 2077, 25094, 17),
    ],
)
def test_corpora_give_their_published_counts(
    corpora, name, options, n_sentences, n_tokens, n_labels
):
    sentences = list(read(corpora / name, **options))
    labels = [token[-1] for sentence in sentences for token in sentence]
    assert len(labels) == n_tokens
    assert n_sentences in (None, len(sentences))
    assert n_labels in (None, len(set(labels)))


@pytest.mark.filterwarnings("ignore:.*(word is blank|B-O as O)")
@pytest.mark.parametrize(
    ("name", "n_sentences", "n_tokens", "n_labels"),
    [
        ("wnut17", 5690, 101857, 13),
        ("btc", 9338, 150381, 7),
        ("sec-filings", 1467, 54256, 5),
        ("uner-ewt", 16621, 254825, 9),
        ("crossner", 5327, 204558, None),
    ],
)
def test_entity_sets_are_read_with_no_options(corpora, name, n_sentences, n_tokens, n_labels):
    sentences = list(read(corpora / "entities" / name))
    labels = [token[-1] for sentence in sentences for token in sentence]
    assert (len(sentences), len(labels)) == (n_sentences, n_tokens)
    assert n_labels in (None, len(set(labels)))
