import pickle
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import outspace

spacy = pytest.importorskip("spacy")

TWO_COLUMNS = str(Path(__file__).parents[1] / "saved/chunker-search.bin")
TEXT = "The old dog is asleep. Ada Byron lives in New York."
NAMES = [
    list(zip(words.split(), labels.split(), strict=True))
    for words, labels in [
        ("Ada Byron lives in New York .", "B-PER I-PER O O B-LOC I-LOC O"),
        ("The old dog is asleep .", "O O O O O O"),
    ]
]


@pytest.fixture(scope="module")
def ner_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("models") / "ner.bin"
    outspace.Chunker().train(NAMES * 5).save(path)
    return str(path)


@pytest.fixture(scope="module")
def english():
    return pipeline(outspace_tagger={}, outspace_chunker={})


def pipeline(**components):
    nlp = spacy.blank("xx")  # The quickest to make.
    for name, config in components.items():
        nlp.add_pipe(name, config=config)
    return nlp


def found(spans):
    return [(span.text, span.label_) for span in spans]


def annotations(doc):
    return [(t.tag_, t.pos_, t.ent_iob_) for t in doc], found(doc.spans["chunks"]), found(doc.ents)


def test_entry_points_need_no_import_and_leave_the_engine_unloaded():
    script = (
        "import sys, spacy; nlp = spacy.blank('en');"
        "print(any(name.startswith('outspace._core') for name in sys.modules));"
        "nlp.add_pipe('outspace_tagger'); nlp.add_pipe('outspace_chunker');"
        "doc = nlp('It works.'); print(doc[0].tag_, doc[0].pos_, doc.spans['chunks'][0].label_)"
    )
    output = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert output.split() == ["False", "PRP", "PRON", "NP"]


def test_the_defaults_are_the_bundled_models_a_sentence_at_a_time(english):
    doc = english(TEXT)
    sentences = [[token.text for token in part] for part in (doc[:6], doc[6:])]
    for model, attribute in [("en-pos", "tag_"), ("en-upos", "pos_")]:
        expected = [tag for s in outspace.load(model).tag_sents(sentences) for _, tag in s]
        assert [getattr(token, attribute) for token in doc] == expected
    assert found(doc.spans["chunks"]) == [(c.text, c.label) for c in outspace.pipeline()(TEXT)]
    assert not doc.has_annotation("ENT_IOB")
    assert not doc.has_annotation("SENT_START")
    assert "NNP" in english.pipe_labels["outspace_tagger"]


def test_the_chunker_needs_no_tagger_before_it(english):
    doc = pipeline(outspace_chunker={})(TEXT)
    assert annotations(doc)[1] == annotations(english(TEXT))[1]
    assert not doc.has_annotation("TAG")


def test_whitespace_changes_nothing_else(english):
    doc = english("\n The  old\ndog is asleep.\n\n")
    assert {(t.tag_, t.pos_) for t in doc if t.is_space} == {("_SP", "SPACE")}
    assert [t.tag_ for t in doc if not t.is_space] == [t.tag_ for t in english(TEXT)[:6]]
    assert doc.spans["chunks"][0].text == "The  old\ndog"
    assert [found(d.spans["chunks"]) for d in english.pipe(["", " \n"])] == [[], []]


def test_sentence_boundaries_already_set_are_used(english):
    doc = spacy.tokens.Doc(english.vocab, ["The", "old", "dog"], sent_starts=[True, False, True])
    assert all(span.end <= 2 or span.start == 2 for span in english(doc).spans["chunks"])


@pytest.mark.parametrize(("overwrite", "tags"), [(False, ["OWN", "VB"]), (True, ["DT", "NN"])])
def test_tags_already_set_stay_unless_overwritten(overwrite, tags):
    nlp = pipeline(outspace_tagger={"overwrite": overwrite})
    doc = nlp.make_doc("The dog is asleep.")
    doc[0].tag_, doc[1].tag_ = "OWN", "VB"
    assert [token.tag_ for token in nlp(doc)[:2]] == tags


@pytest.mark.parametrize(("label", "pos"), [("NOUN", "NOUN"), ("Subst", "")])
def test_pos_takes_only_universal_tags(label, pos, tmp_path):
    outspace.Tagger().train([[("Hund", label)]]).save(tmp_path / "de.bin")
    (token,) = pipeline(outspace_tagger={"model": str(tmp_path / "de.bin")})("Hund")
    assert (token.tag_, token.pos_) == (label, pos)


def test_a_model_of_names_sets_entities(ner_file):
    doc = pipeline(outspace_chunker={"model": ner_file})(TEXT)
    assert found(doc.ents) == [("Ada Byron", "PER"), ("New York", "LOC")]
    assert doc.has_annotation("ENT_IOB", require_complete=True)


def test_settings_choose_between_entities_and_span_groups(ner_file):
    config = {"model": ner_file, "spans_key": "names", "annotate_ents": False}
    doc = pipeline(outspace_chunker=config)(TEXT)
    assert (len(doc.ents), len(doc.spans["names"])) == (0, 2)
    doc = pipeline(outspace_chunker={"spans_key": None})(TEXT)
    assert (found(doc.ents)[0], list(doc.spans)) == (("The old dog", "NP"), [])


def test_entities_already_set_stay(ner_file):
    nlp = pipeline(entity_ruler={}, outspace_chunker={"model": ner_file})
    nlp.get_pipe("entity_ruler").add_patterns([{"label": "POET", "pattern": "Byron", "id": "b1"}])
    entities = [(e.text, e.label_, e.id_) for e in nlp(TEXT).ents]
    assert {("Byron", "POET", "b1"), ("New York", "LOC", "")} <= set(entities)


def test_blocked_tokens_stay_out_of_entities(ner_file):
    nlp = pipeline(outspace_chunker={"model": ner_file})
    doc = nlp.make_doc(TEXT)
    doc.set_ents([], blocked=[doc[6:8]], default="unmodified")
    assert found(nlp(doc).ents) == [("New York", "LOC")]


def test_evaluate_scores_tags_spans_and_entities(english, ner_file):
    gold = english(TEXT)
    gold[0].tag_ = "WRONG"
    scores = english.evaluate([spacy.training.Example(english.make_doc(TEXT), gold)])
    assert scores["tag_acc"] == pytest.approx(1 - 1 / len(gold))
    assert scores["pos_acc"] == scores["spans_chunks_f"] == 1
    nlp = pipeline(outspace_chunker={"model": ner_file})
    example = spacy.training.Example.from_dict(nlp.make_doc(TEXT), {"entities": [(23, 32, "PER")]})
    assert nlp.evaluate([example])["ents_p"] == pytest.approx(0.5)


def test_a_saved_pipeline_needs_neither_its_first_place_nor_its_model_file(ner_file, tmp_path):
    model = shutil.copy(ner_file, tmp_path)
    nlp = pipeline(outspace_tagger={}, outspace_chunker={"model": model})
    nlp.to_disk(tmp_path / "first")
    data, expected = nlp.to_bytes(), annotations(nlp(TEXT))
    (tmp_path / "first").rename(tmp_path / "second")
    (tmp_path / "ner.bin").unlink()
    loaded = spacy.load(tmp_path / "second")
    assert annotations(loaded(TEXT)) == expected
    assert "B-PER" in loaded.meta["labels"]["outspace_chunker"]
    rebuilt = spacy.util.load_model_from_config(nlp.config).from_bytes(data)
    assert annotations(rebuilt(TEXT)) == expected
    assert annotations(pickle.loads(pickle.dumps(loaded))(TEXT)) == expected


def test_saving_over_another_pipeline_leaves_none_of_its_models(english, ner_file, tmp_path):
    english.to_disk(tmp_path)
    pipeline(outspace_chunker={"model": ner_file}).to_disk(tmp_path)
    assert [path.name for path in (tmp_path / "outspace_chunker").iterdir()] == ["main.bin"]


@pytest.mark.filterwarnings("ignore:.*multi-threaded.*:DeprecationWarning")
def test_two_processes_agree_with_one(english):
    texts = [TEXT, "", "It works.", "Dogs bark."]
    docs = english.pipe(texts, n_process=2, batch_size=1)
    assert list(map(annotations, docs)) == [annotations(english(text)) for text in texts]


@pytest.mark.parametrize(
    ("name", "config", "message"),
    [
        ("outspace_tagger", {"model": "missing.bin"}, "missing.bin: there is no such file"),
        ("outspace_tagger", {"model": "en-chunk"}, "needs a Tagger, but was given a Chunker"),
        ("outspace_tagger", {"pos_model": "en-pos"}, "only Universal Dependencies tags"),
        ("outspace_tagger", {"columns": ["txet"]}, "'txet', which is no attribute"),
        ("outspace_tagger", {"columns": ["tag"]}, "'tag' is a number"),
        ("outspace_chunker", {"model": TWO_COLUMNS, "columns": ["text"]}, "reads 2 columns"),
        (
            "outspace_chunker",
            {"model": TWO_COLUMNS, "tagger": None},
            "reads tag_, which token 0 lacks",
        ),
        ("outspace_chunker", {"spans_key": None, "annotate_ents": False}, "would set nothing"),
    ],
)
def test_wrong_settings_name_the_cause(name, config, message):
    with pytest.raises(ValueError, match=message):
        pipeline(**{name: config})(TEXT)


def test_lemmas_entities_and_noun_chunks_are_filled_and_survive_saving(tmp_path):
    nlp = spacy.blank("en")
    nlp.add_pipe("outspace_tagger")
    nlp.add_pipe("outspace_chunker")
    nlp.add_pipe("outspace_chunker", "names", config={"model": "en-ner"})
    nlp.to_disk(tmp_path)
    text = "The dog's owner met the mice in Lima."
    doc = nlp(text)
    for each in (doc, spacy.load(tmp_path)(text), type(doc)(nlp.vocab).from_bytes(doc.to_bytes())):
        assert [token.lemma_ for token in each[4:7]] == ["meet", "the", "mouse"]
        assert [span.text for span in each.noun_chunks] == ["The dog's owner", "the mice", "Lima"]
        assert [span.text for span in each[4:7].noun_chunks] == ["the mice"]
        assert [(span.text, span.label_) for span in each.ents] == [("Lima", "GPE")]
        assert (each.spans["chunks"][0].text, each.spans["names"][0].text) == ("The dog", "Lima")


def test_a_tag_that_is_already_set_decides_the_universal_one():
    nlp = spacy.blank("en")
    nlp.add_pipe("outspace_tagger")
    doc = nlp.make_doc("They can fish.")
    doc[2].tag_ = "NNS"
    assert nlp(doc)[2].pos_ == "NOUN"


def test_a_wrong_path_is_reported_at_once():
    with pytest.raises(outspace.ModelError, match=r"missing\.bin: there is no such file"):
        spacy.blank("xx").add_pipe("outspace_chunker", config={"model": "missing.bin"})
