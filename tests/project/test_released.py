"""The promises of each release. If one of these fails, mend the code; do not freeze again."""

import json
import pickle

import pytest
from released import freeze
from saved import write as saved

import outspace

RELEASES = sorted(path.name for path in freeze.FOLDER.glob("[0-9]*"))
WORDS = outspace.tokenize(freeze.TEXT)
pytestmark = pytest.mark.parametrize("release", RELEASES)


@pytest.fixture(scope="module")
def today():
    pytest.importorskip("spacy")
    pytest.importorskip("distributed")
    return freeze.interface()


def promised(release, part):
    return json.loads((freeze.FOLDER / release / f"{part}.json").read_text())


def unpickled(release, name):
    return pickle.loads((freeze.FOLDER / release / f"{name}.pickle").read_bytes())


def test_every_call_that_worked_still_fits(release, today):
    for name, old in promised(release, "callables").items():
        new = today["callables"][name]
        if old is None:
            continue
        by_place = [each for each in old if each[1].startswith("POSITIONAL")]
        assert new[: len(by_place)] == by_place, name
        assert all(each in new for each in old), name
        assert all(each[2] or each[1].startswith("VAR") for each in new if each not in old), name


def test_options_keep_their_names_and_defaults(release, today):
    for front_end, options in promised(release, "options").items():
        assert options.items() <= today["options"][front_end].items()


def test_commands_keep_their_flags(release, today):
    for command, flags in promised(release, "commands").items():
        now = today["commands"][command]
        assert all(flags[name]["required"] for name in now if now[name]["required"]), command
        for name, old in flags.items():
            new = now[name]
            assert new["takes a value"] == old["takes a value"], (command, name)
            assert new["repeats"] >= old["repeats"], (command, name)
            assert not new["choices"] or set(old["choices"] or [None]) <= set(new["choices"])


@pytest.mark.parametrize("name", ["tagger-lexicons", "chunker-iob1", "sequence-hc", "grid-search"])
def test_a_pickled_front_end_answers_as_it_did_and_trains_further(release, name):
    model, examples = unpickled(release, name), saved.examples(name)
    for example in examples:
        assert saved.answer(model, example["input"])["labels"] == example["labels"]
    inputs, outputs = ([example[key] for example in examples] for key in ("input", "labels"))
    saved.train(model, inputs, outputs, resume=True)
    assert saved.answer(model, inputs[0])["labels"] == outputs[0]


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


def test_a_pickled_pipeline_gives_the_chunks_it_gave(release):
    chunks = unpickled(release, "chunks")
    assert chunks[0].text == "The green dog"
    assert unpickled(release, "pipeline")(freeze.TEXT) == chunks


def test_pickled_values_open(release, monkeypatch):
    explanation = outspace.load(saved.FOLDER / "tagger-search.bin").explain(WORDS)
    assert unpickled(release, "explanation") == explanation
    span, doubt, suspect = unpickled(release, "values")
    assert (span.label, doubt.expected_errors, suspect.suggested) == ("X", 0.5, "B")
    assert str(unpickled(release, "error")) == "a.conll, line 3: why"
    monkeypatch.chdir(freeze.FOLDER.parent)
    assert list(unpickled(release, "corpus")) == list(outspace.read("cases/crlf.conll"))
