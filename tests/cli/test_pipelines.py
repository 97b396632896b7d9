"""Whole pipelines: their files, and `outspace annotate` on each kind of input."""

import json
import pickle

import numpy as np
import pytest
import reference_conllu
from commands import fails, run
from hypothesis import given
from hypothesis import strategies as st

import outspace
from outspace.annotation.document import Labels
from outspace.formats import lines
from outspace.formats.streams import Batch
from outspace.formats.writers import write_annotations

TEXT = "Ada Byron vient du Lima, dámelo!Then du\r\n\r\nCafe\u0301 du\u200bnord. Tea\u200bcools 😀."
PIECES = [
    "du",
    "dámelo",
    "Ab",
    "e\u0301",
    "語",
    "😀",
    "\ud800",
    "\u200b",
    *' .,"\n\t\xa0#_|',
    "\n\n",
]


@pytest.fixture
def toy(monkeypatch):
    return reference_conllu.toy_pipeline(monkeypatch)


@pytest.fixture
def model(toy, tmp_path):
    toy.save(path := tmp_path / "toy.bin")
    return path


def annotated(model, data, *flags, name="in.txt"):
    (path := model.with_name(name)).write_bytes(data.encode())
    return run("annotate", path, "--model", model, *flags)


def assert_valid(text, tmp_path):
    udtools = pytest.importorskip("udtools")
    (path := tmp_path / "out.conllu").write_bytes(text.encode())
    assert udtools.Validator(lang="ud", level=2, output=None).validate_files([str(path)]).passed()


def test_the_words_of_a_multiword_token_share_its_offsets(toy):
    doc = toy.annotate("Il vient du nord. Oui.")
    assert [token[:3] for token in doc.tokens[2:4]] == [("de", 9, 11), ("le", 9, 11)]
    assert [token.head for token in doc] == [None, 0, 1, 2, 3, 4, None, 6]
    assert doc.sentences[0].text == "Il vient du nord."
    assert pickle.loads(pickle.dumps(doc)).tokens == doc.tokens


def test_a_pipeline_is_loaded_pickled_described_and_chained(toy, model):
    loaded, expected = outspace.load(model), toy.annotate(TEXT).tokens
    both = pickle.loads(pickle.dumps(outspace.pipeline(model, "en-ner")))
    assert loaded.annotate(TEXT).tokens == both.annotate(TEXT).tokens == expected
    assert both.annotate("Ada Byron left.").entities[0].text == "Ada Byron"
    assert both.credit == "made up"
    facts = json.loads(run("info", model, "--json"))
    assert (facts["tokenizer"], facts["components"][0]["kind"]) == ("expander", "chains")
    assert "upos, feats, lemma, head, deprel" in run("info", model)
    assert "use `outspace annotate`" in fails("tag", "--model", model)
    with pytest.raises(ValueError, match="put the pipeline first"):
        outspace.pipeline("en-upos", model)


def test_a_chain_of_models_is_saved_as_one_file(tmp_path):
    (chain := outspace.pipeline("en-pos", "en-ner")).save(tmp_path / "both.bin")
    loaded = outspace.load(tmp_path / "both.bin", search="none")
    assert loaded(TEXT) == chain.with_search(search="none")(TEXT) != []
    assert loaded.annotate("Mice left.").tokens[0].lemma == "mouse"


def test_dask_takes_a_pipeline(model):
    bag = pytest.importorskip("dask.bag").from_sequence(["Hi", "Va du"], npartitions=1)
    from outspace.integrations.dask import tag_bag

    rows = tag_bag(bag, model, text=True).compute(scheduler="synchronous")[1]
    assert [(row[0], *row[-2:]) for row in rows] == [
        ("Va", "root", None),
        ("de", "dep", 0),
        ("le", "dep", 1),
    ]


@given(text=st.lists(st.sampled_from(PIECES), max_size=20).map("".join))
def test_the_compiled_writer_gives_what_the_slow_one_does(toy, text):
    doc = toy.annotate(text)
    assert write_annotations(Batch(doc, ()), "conllu", "text").decode() == reference_conllu.write(
        doc
    )


@pytest.mark.parametrize("damage", ["head", "label", "length"])
def test_a_faulty_component_cannot_crash_the_writer(toy, damage):
    doc = toy.annotate("Go. Now.")
    doc.heads[3] = 0 if damage == "head" else 2
    ids = {"label": [0, 0, 0, 7], "length": [0]}.get(damage, [0] * 4)
    doc.columns["upos"] = Labels(np.array(ids, np.int32), ("X",))
    with pytest.raises(ValueError, match=r"outside its sentence|does not"):
        write_annotations(Batch(doc, ()), "conllu", "text")


@pytest.mark.parametrize("input", ["text", "lines", "tokens"])
def test_conllu_is_valid(model, tmp_path, input):
    text = TEXT + " <\u0338 a\xa0b \xa0 c\u2028d e\xa0\xa0f\n# g\x85"
    assert_valid(annotated(model, text, "--output", "conllu", "--input", input), tmp_path)


@pytest.mark.parametrize("block", [5, 100_000])
def test_heads_and_offsets_count_from_the_start_of_the_file(toy, model, monkeypatch, block):
    monkeypatch.setattr(lines, "BLOCK_BYTES", block)
    found = list(map(json.loads, annotated(model, TEXT, "--threads", 2).splitlines()))
    expected = [token._asdict() for token in toy.annotate(TEXT)]
    assert [token for each in found for token in each["tokens"]] == expected
    assert all(expected[each["first_token"]] == each["tokens"][0] for each in found)


@pytest.mark.parametrize("block", [3, 100_000])
def test_a_line_is_a_sentence_however_it_ends(model, monkeypatch, block):
    monkeypatch.setattr(lines, "BLOCK_BYTES", block)
    text = "Go. Va du\r\n\r\n\ufeffno,\tyes\rend"
    for input, words in (
        ("lines", "Go . Va de le|no , yes|end"),
        ("tokens", "Go. Va du|no, yes|end"),
    ):
        found = list(
            map(json.loads, annotated(model, "\ufeff" + text, "--input", input).splitlines())
        )
        assert "|".join(" ".join(t["text"] for t in each["tokens"]) for each in found) == words
        assert [text[x["start"] : x["end"]] for x in found] == ["Go. Va du", "no,\tyes", "end"]


def test_conllu_input_keeps_its_words_ranges_and_comments(model, tmp_path):
    given = """
        # newdoc/# sent_id = a/# text = Va, au Nord
        1 Va aller AUX V Mood=Imp 4 cop 4:cop SpaceAfter=No|Gloss=go
        2 , , PUNCT _ _ 1 punct 1:punct _
        3-4 au _ _ _ _ _ _ _ _
        3 à à ADP P _ 5 case 5:case _
        4 le le DET D _ 0 root 0:root _
        4.1 est _ AUX _ _ _ _ 5:cop _
        5 Nord _ _ _ _ _ _ _ _//
        1 Oui _ _ _ _ _ _ _ _"""
    expected = """
        # newdoc/# sent_id = a/# text = Va, au Nord
        1 Va va VERB _ _ 0 root _ SpaceAfter=No|Gloss=go
        2 , , NOUN _ F 1 dep _ _
        3-4 au _ _ _ _ _ _ _ _
        3 à à NOUN _ F 2 dep _ _
        4 le le NOUN _ F 3 dep _ _
        5 Nord nord NOUN _ F 4 dep _ _/
        # sent_id = 2/# text = Oui
        1 Oui oui VERB _ _ 0 root _ _/"""

    def spelt(table):
        rows = table.replace(" F ", " Number=Sing|NumType=Card ").replace("/", "\n").split("\n")[1:]
        return "".join((x.strip() if "#" in x else "\t".join(x.split())) + "\n" for x in rows)

    written = annotated(model, spelt(given), "--output", "conllu", name="in.conllu")
    assert written == spelt(expected)
    assert_valid(written, tmp_path)
    first = json.loads(annotated(model, spelt(given), name="in.conllu").splitlines()[0])
    assert (first["text"], first["tokens"][3]["start"]) == ("Va, au Nord", 4)
