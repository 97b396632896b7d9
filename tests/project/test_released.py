"""The promises of each release. If one of these fails, mend the code; do not freeze again."""

import pickle

import pytest
from released import freeze
from saved import write as saved

import outspace

RELEASES = sorted(path.name for path in freeze.FOLDER.glob("[0-9]*"))
WORDS = outspace.tokenize(freeze.TEXT)
every_release = pytest.mark.parametrize("release", RELEASES)
since_documents = pytest.mark.parametrize("release", RELEASES[1:])
since_trees = pytest.mark.parametrize("release", RELEASES[2:])


def unpickled(release, name):
    return pickle.loads((freeze.FOLDER / release / f"{name}.pickle").read_bytes())


@pytest.mark.parametrize("name", ["tagger-lexicons", "chunker-iob1", "sequence-hc", "grid-search"])
@every_release
def test_a_pickled_front_end_answers_as_it_did_and_trains_further(release, name):
    model, examples = unpickled(release, name), saved.examples(name)
    for example in examples:
        assert saved.answer(model, example["input"])["labels"] == example["labels"]
    inputs, outputs = ([example[key] for example in examples] for key in ("input", "labels"))
    saved.train(model, inputs, outputs, resume=True)
    assert saved.answer(model, inputs[0])["labels"] == outputs[0]


@every_release
def test_pickled_taggers_keep_their_options_and_functions(release):
    tagged = outspace.load(saved.FOLDER / "tagger-search.bin").tag(WORDS)
    assert unpickled(release, "function").tag(WORDS) == tagged
    perceptron = unpickled(release, "perceptron")
    assert (perceptron.lang, perceptron.tag(WORDS)) == ("xx", tagged)
    assert perceptron.choose_tag(WORDS, 2, []) == tagged[2][1]
    assert unpickled(release, "nltk").parse(tagged)[0].leaves() == tagged[:3]
    untrained = unpickled(release, "untrained")
    assert untrained.get_params() == outspace.Chunker(order=1).get_params()
    assert untrained.train([[("a", "B-X")]]).spans(["a"]) == [(0, 1, "X")]


@every_release
def test_a_pickled_pipeline_gives_the_chunks_it_gave(release):
    chunks = unpickled(release, "chunks")
    assert chunks[0].text == "The green dog"
    assert unpickled(release, "pipeline")(freeze.TEXT) == chunks


@every_release
def test_pickled_values_open(release, monkeypatch):
    explanation = outspace.load(saved.FOLDER / "tagger-search.bin").explain(WORDS)
    assert unpickled(release, "explanation") == explanation
    span, doubt, suspect = unpickled(release, "values")
    assert (span.label, doubt.expected_errors, suspect.suggested) == ("X", 0.5, "B")
    assert str(unpickled(release, "error")) == "a.conll, line 3: why"
    monkeypatch.chdir(freeze.FOLDER.parent)
    assert list(unpickled(release, "corpus")) == list(outspace.read("cases/crlf.conll"))


@since_documents
def test_a_pickled_network_answers_as_it_did(release):
    model = unpickled(release, "tagger-network")
    for example in saved.examples("tagger-network"):
        assert saved.answer(model, example["input"])["labels"] == example["labels"]


@since_documents
def test_a_pickled_document_has_all_its_lists(release):
    unread, read, lists = unpickled(release, "documents")
    assert lists["tokens"][4][:6] == ("mice", 18, 22, "NNS", "NOUN", "mouse")
    assert lists["noun_phrases"][-1].text == "The dog's owner"
    for document in (unread, read):
        assert document.text == freeze.PROSE
        assert {name: getattr(document, name) for name in freeze.LISTS} == lists


@since_documents
def test_pickled_records_and_segments_open(release):
    last = unpickled(release, "records")[-1]
    assert (last.start, last.text) == (32, "The dog's owner left.")
    assert (last.words[2], last.offsets()[2]) == ("'s", (7, 9))
    words, starts, ends, sentence_starts = unpickled(release, "segments")
    assert (words[4], starts[4], ends[4], list(sentence_starts)) == ("mice", 18, 22, [0, 8, 14])


@since_trees
def test_a_pickled_treebank_pipeline_annotates_as_it_did(release):
    pipeline, text, document, record = unpickled(release, "treebank")
    assert pipeline.annotate(text) == document == outspace.Document.from_dict(record)
    assert all(token.deprel and token.lemma for token in document)


@since_trees
def test_a_pickled_parser_and_a_problems_model_answer_as_they_did(release):
    parser, words, trees = unpickled(release, "parser")
    assert parser.nbest(words, 3) == trees
    model, inputs, outputs = unpickled(release, "problem")
    assert model.predict(inputs) == outputs
