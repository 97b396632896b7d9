"""Training on texts with character spans."""

import io
import json
import pickle
import random
import re

import pytest
from commands import fails, invoke, run

import outspace

AUTHORS, TITLES = ["Kuhn B", "Hara T", "Ode M"], ["Slow moss", "Cold rivers", "On fog. A study"]


def spelt(*parts):
    """Text, or (text, label)."""
    text, spans = "", []
    for part in parts:
        piece, label = (part, None) if isinstance(part, str) else part
        spans += [(len(text), len(text + piece), label)] * bool(label)
        text += piece
    return text, spans


def citation(rng):
    volume, page = (str(rng.randint(1, 99)) for _ in range(2))
    return spelt(
        (rng.choice(AUTHORS), "AUTHOR"),
        *(" (", (str(rng.randint(1950, 2020)), "YEAR"), "). "),
        *((rng.choice(TITLES), "TITLE"), ". ", (volume, "VOLUME"), ":", (page, "PAGE"), "."),
    )


CITATIONS = [citation(random.Random(seed)) for seed in range(60)]
NEW, NEW_SPANS = citation(random.Random(99))


def splitting_of(model):
    return tuple(model.info()["options"][name] for name in ("tokenizer", "split_sentences"))


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    path = tmp_path_factory.mktemp("strings") / "cite.bin"
    outspace.Chunker(epochs=5).train(CITATIONS).save(path)
    return path


@pytest.mark.parametrize(
    ("parts", "expected"),
    [
        (["We saw ", ("Ann", "X"), " there. It rained."], ("english", True)),
        (["We saw it in ", (" Lima ", "X"), "on the way home."], ("english", True)),
        ([("We saw. It", "X"), " rained all through the night."], ("english", False)),
        (["It weighs about ", ("12", "X"), "kg in all."], ("runs", True)),
        (["It is quite ", ("un", "X"), "kind of you."], ("characters", True)),
        (["यह ", ("भारत", "X"), "-देश है और बड़ा है"], ("runs", True)),
    ],
)
def test_the_coarsest_splitting_that_fits_is_chosen(parts, expected):
    text, spans = spelt(*parts)
    model = outspace.Chunker(epochs=3).train([(text, {"entities": spans})] * 3)
    assert splitting_of(model) == expected
    assert [each.text for each in outspace.pipeline(model)(text)] == [
        text[start:end].strip() for start, end, _ in spans
    ]


def test_the_library_splits_as_the_model_was_trained_to(saved):
    model = outspace.load(saved)
    assert splitting_of(model) == ("runs", False)
    for models in ([model], ["en-pos", model]):
        assert [each[:3] for each in outspace.pipeline(*models)(NEW)] == NEW_SPANS
        assert [each[:3] for each in outspace.pipeline(*models).annotate(NEW).entities] == NEW_SPANS
    assert model.f1([(NEW, NEW_SPANS)]) == 1
    two = outspace.pipeline(model)(f"{NEW}\r\n \r\n{NEW}")
    assert [each.label for each in two] == [label for *_, label in NEW_SPANS] * 2


@pytest.mark.parametrize("input", ["lines", "text"])
def test_so_do_the_commands(saved, tmp_path, input):
    (path := tmp_path / "in.txt").write_text(f"{NEW}\n")
    command = ["tag", path, "--model", saved, "--input", input]
    found = json.loads(run(*command, "--output", "jsonl"))["spans"]
    assert [(*each["offsets"], each["label"]) for each in found] == NEW_SPANS
    assert "/B-VOLUME :/O" in run(*command) and "B-PAGE" in run("explain", NEW, "--model", saved)
    found = json.loads(run("annotate", path, "--model", saved))["entities"]
    assert [(each["start"], each["end"], each["label"]) for each in found] == NEW_SPANS


def test_and_spacy_and_dask(saved):
    spacy, bag = pytest.importorskip("spacy"), pytest.importorskip("dask.bag")
    from outspace.integrations.dask import tag_bag

    nlp = spacy.blank("xx")
    nlp.add_pipe("outspace_chunker", config={"model": str(saved)})
    doc = nlp(NEW)
    assert [span.label_ for span in doc.spans["chunks"]] == [label for *_, label in NEW_SPANS]
    assert doc.ents[0].text == NEW[:6].strip(" (")
    (tagged,) = tag_bag(bag.from_sequence([NEW]), saved, text=True).compute(scheduler="sync")
    assert tagged[-3] == (":", "O")


def test_files_of_spans_train_and_score_the_same_way(tmp_path):
    lines = (json.dumps({"text": text, "label": spans}) for text, spans in CITATIONS)
    (path := tmp_path / "cite.jsonl").write_text("\n".join(lines))
    assert invoke("train", path, "--model", tmp_path / "m.bin", "--epochs", 5).exit_code == 0
    assert splitting_of(outspace.load(tmp_path / "m.bin")) == ("runs", False)
    path.write_text("\n\n" + json.dumps({"text": NEW, "label": NEW_SPANS[:-1]}))
    output = invoke("eval", path, "--model", tmp_path / "m.bin", "--errors", "--json").stdout
    (error,) = json.loads(output)["errors"]
    assert (error["line"], error["kind"], error["predicted"]["label"]) == (3, "spurious", "PAGE")


def written(path, examples):
    path.write_text("\n".join(json.dumps({"text": x, "label": spans}) for x, spans in examples))
    return path


@pytest.mark.filterwarnings("ignore:.*overlap")
@pytest.mark.parametrize(
    ("text", "spans"),
    [
        ("A pro-Paris firm hired him.", [(6, 11, "GPE")]),
        ("He flew to Lima today.", [(11, 13, "GPE")]),
        ("The Bank of Canada shut.", [(0, 18, "ORG"), (12, 18, "GPE")]),
        ("Ada Byron\nAlan Turing\nOslo | Rome", [(0, 21, "PERSON"), (22, 26, "GPE")]),
        ("He met Ann. Lee left Oslo.", [(7, 15, "PERSON"), (21, 25, "GPE")]),
    ],
)
def test_scores_compare_the_plain_texts_chunks_with_all_the_gold(tmp_path, text, spans):
    model, path = outspace.load("en-ner"), written(tmp_path / "a.jsonl", [(text, spans)])
    found = {chunk[:3] for chunk in outspace.pipeline(model)(text)}
    expected = 2 * len(found & set(spans)) / (len(found) + len(spans))
    assert expected < 1
    corpus = outspace.read(path)
    for gold in ([(text, spans)], corpus, corpus.texts(), list(corpus)[::-1]):
        assert model.f1(gold) == expected
    report = json.loads(invoke("eval", path, "--model", "en-ner", "--json", "--errors").stdout)
    assert report["chunks"]["f1"] == expected
    missed = {tuple(error["gold"]["offsets"]) for error in report["errors"] if error["gold"]}
    assert missed == {span[:2] for span in set(spans) - found}


def test_spans_that_cross_short_lines_are_learned_whole():
    text, spans = spelt(
        "To\n", ("Ann Lee\nHigh Street", "X"), "\nwith thanks for all of the flowers"
    )
    model = outspace.Chunker(epochs=3).train([(text, spans)] * 3)
    assert [each[:3] for each in outspace.pipeline(model)(text)] == spans


def test_edges_inside_words_are_learned_or_refused(tmp_path):
    examples = [spelt("Order SKU", (str(n), "NUM"), "x now. It is late.") for n in range(100, 110)]
    corpus = outspace.read(path := written(tmp_path / "a.jsonl", examples))
    for data in (corpus, list(corpus)[::2]):
        model = outspace.Chunker(epochs=3).train(data)
        assert [each.text for each in outspace.pipeline(model)("Order SKU205x now.")] == ["205"]
    with pytest.raises(ValueError, match=r"miss the edges of tokens: .*a\.jsonl, line 1, .*'100'"):
        outspace.load("en-ner").train(corpus, resume=True)
    assert "miss the edges" in fails("train", path, "--resume", "en-ner", "--model", tmp_path / "m")


def test_a_sentence_that_was_changed_counts_as_its_tokens(tmp_path):
    (sentence,) = outspace.read(written(tmp_path / "a.jsonl", [("Ann left", [(0, 3, "X")])]))
    sentence[0] = ("Ann", "B-Y")
    assert "B-Y" in outspace.Chunker(epochs=1).train([pickle.loads(pickle.dumps(sentence))]).labels


def test_further_training_keeps_the_splitting(saved):
    model = outspace.Chunker(epochs=1).train(CITATIONS[:9], dev=CITATIONS[9:12])
    model.train([[("Kuhn", "B-AUTHOR")]], resume=True).train(CITATIONS[:3], resume=True)
    assert splitting_of(model) == ("runs", False)
    assert splitting_of(model.train([[("Kuhn", "B-AUTHOR")]])) == (None, None)


def test_a_pattern_is_saved_and_two_splittings_do_not_mix(saved, tmp_path):
    data = [spelt(("a b", "X"), ";", ("c", "Y"))] * 3
    outspace.Chunker(tokenizer=re.compile("[^;]+")).train(data).save(file := io.BytesIO())
    model = outspace.load(io.BytesIO(file.getvalue()))
    assert [each.text for each in outspace.pipeline(model)("a b;c")] == ["a b", "c"]
    model.save(tmp_path / "m.bin")
    assert "different ways" in fails("tag", "--model", saved, "--model", tmp_path / "m.bin")


def test_a_rare_misfit_is_reported_and_does_not_force_a_finer_splitting():
    data = [spelt("We saw ", ("Ann", "X"), " there.")] * 120 + [
        ("We saw Ann there.", [(7, 9, "X")])
    ]
    with pytest.warns(UserWarning, match=r"example 120, \(7, 9, 'X'\) 'An'"):
        assert splitting_of(outspace.Chunker(epochs=1).train(data)) == ("english", True)


@pytest.mark.parametrize(
    ("spans", "options", "message"),
    [
        (
            [(0, 3, "X"), (2, 5, "Y")],
            {},
            r"example 1: the spans \(0, 3, 'X'\) 'Ann' and .* overlap",
        ),
        ([(4, 99, "X")], {}, r"example 1: the span \(4, 99, 'X'\) lies outside its 8 characters"),
        ([(-1, 2, "X")], {}, "lies outside"),
        ([(3, 4, "X")], {}, "holds no text"),
        ([(3, 1, "X")], {}, "holds no text"),
        ([(0, "3", "X")], {}, r"example 1: a span is \(start, end, label\)"),
        ({"ents": []}, {}, 'under "entities"'),
        ([(0, 2, "X")], {"tokenizer": "english"}, r"example 1, \(0, 2, 'X'\) 'An'; choose another"),
        ([], {"tokenizer": "charcters"}, "tokenizer must be"),
        ([], {"tokenizer": "[a"}, "malformed"),
    ],
)
def test_a_bad_span_is_reported_with_its_place(spans, options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        outspace.Chunker(**options).train([("Bo ran", [(0, 2, "X")]), ("Ann left", spans)])
