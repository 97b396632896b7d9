"""One type for a name throughout a document, and the confidence of a document's spans."""

import io
import json
import pickle
import random
from functools import cache

import numpy as np
import pytest
from commands import run

import outspace
from outspace.components import same_names
from outspace.formats import lines
from outspace.metrics import calibration_error
from outspace.pipelines import annotator_of
from outspace.prediction.predictor import Predictor
from outspace.support import threads
from outspace.tokenization import sections
from outspace.training.calibration import calibrate_spans

# A frame's slots, and how often they hold each type.
FRAMES = {
    "we asked doctor @ @ today": ["PER"],
    "we left the town @ today": ["LOC"],
    "we bought shares in @ @ today": ["ORG"],
    "they praised @ loudly": ["ORG", "ORG", "ORG", "PER", "LOC"],
    "they thanked @ warmly": ["PER", "PER", "LOC"],
    "she typed @ twice": [None, None, None, "LOC", "LOC"],
}
DOUBTFUL, MISSED = "They praised Marsh loudly.", "She typed Marsh twice."
PERSON, TOWN = "We asked doctor Edwin Marsh today.", "We left the town Marsh today."


@cache
def chunker(scheme="IOB2", **options):
    """No name comes twice, so only the words around one can tell its type."""
    rng, sentences = random.Random(0), []
    for frame, types in [*FRAMES.items()] * 120:
        words, kind = [*frame.capitalize().split(), "."], rng.choice(types)
        slots = [at for at, word in enumerate(words) if word == "@"]
        marked = [(slots[0], slots[-1] + 1, kind)] if kind else []
        labels = outspace.spans.encode(marked, len(words), outspace.spans.Scheme(scheme))
        names = ("Z" + "".join(rng.choices("abcdefghij", k=6)) if x == "@" else x for x in words)
        sentences.append(list(zip(names, labels, strict=True)))
    features = ["word[-2] + shape[-1]", "word[-1]", "shape[0]", "word[0]", "word[1]"]
    return outspace.Chunker(features=features, epochs=4, agreement=8, **options).train(sentences)


def types(text, model=None, **lists):
    doc = outspace.pipeline(model or chunker(), **lists).annotate(text)
    return [span.label for span in doc.entities if span.text.endswith(("Marsh", "MARSH"))]


@pytest.mark.parametrize("model", [("IOB2", "lds"), ("IOB1", "lds"), ("IOB2", "flipbit")])
def test_a_doubtful_mention_takes_the_type_of_a_sure_one_before_or_after_it(model):
    model = chunker(model[0], space=model[1]) if model != ("IOB2", "lds") else chunker()
    assert types(f"{PERSON} {DOUBTFUL}", model.with_search(agreement=0)) == ["PER", "ORG"]
    assert types(f"{PERSON} {DOUBTFUL}", model) == ["PER", "PER"]
    assert types(f"{DOUBTFUL.replace('Marsh', 'MARSH')}\n\n{TOWN}", model) == ["LOC", "LOC"]


def test_a_missed_mention_is_found():
    assert types(MISSED) == []
    assert types(f"{TOWN} {MISSED}") == ["LOC", "LOC"]


def test_sure_mentions_keep_their_own_types():
    assert types(f"{PERSON} {TOWN}") == ["PER", "LOC"]


def test_a_pipeline_hands_the_option_to_its_entity_models():
    chained = outspace.pipeline("en-pos", chunker()).with_search(agreement=0)
    assert types(f"{PERSON} {DOUBTFUL}", chained) == ["PER", "ORG"]
    with pytest.raises(TypeError, match="this pipeline has none"):
        outspace.pipeline("en-pos").with_search(agreement=1)


def test_a_listed_name_is_a_sure_mention():
    assert types(f"Ada Marsh. {DOUBTFUL}", names={"PER": ["Ada Marsh"]}) == ["PER", "PER"]


def test_a_known_name_is_not_so_easily_taken_for_a_place(monkeypatch):
    (alone,) = confidences(doubtful := "They thanked Marsh warmly.")
    gap = np.log(alone / (1 - alone))
    text, model = f"{TOWN} {doubtful}", chunker().with_search(agreement=3 * gap)
    assert types(text, model) == ["LOC", "LOC"]
    monkeypatch.setattr(Predictor, "knows", lambda self, word: True)
    assert types(text, model) == ["LOC", "PER"]


def test_no_sentence_is_looked_at_again_unless_mentions_disagree(monkeypatch):
    monkeypatch.setattr(same_names, "neighbourhoods", None)
    assert types(f"{TOWN} {TOWN} They praised Acme loudly.") == ["LOC", "LOC"]


@pytest.mark.parametrize("words", [1, 12])
def test_how_a_long_text_is_cut_into_batches_makes_no_difference(monkeypatch, words):
    def found():
        document = outspace.annotate(f"{PERSON} {TOWN} {DOUBTFUL} Smith met Ann in Paris." * 2)
        return document.to_dict(), list(map(document.confidence, document.entities))

    whole = found()
    monkeypatch.setattr(threads, "_BATCH_WORDS", words)
    assert found() == whole


def test_texts_do_not_leak_into_each_other():
    documents = outspace.pipeline(chunker()).annotate_all([PERSON, DOUBTFUL])
    assert [doc.entities[0].label for doc in documents] == ["PER", "ORG"]


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    chunker().save(path := tmp_path_factory.mktemp("models") / "ner.bin")
    return path


def by_command(*arguments):
    rows = map(json.loads, run("annotate", *arguments).split("\n")[:-1])
    return [tuple(span.values()) for row in rows for span in row["entities"]]


@pytest.mark.parametrize(("block", "threads"), [(11, 1), (300, 3), (100_000, 1)])
@pytest.mark.parametrize("has_variant", [False, True])
def test_the_command_agrees_with_python(saved, tmp_path, monkeypatch, block, threads, has_variant):
    monkeypatch.setattr(sections, "SHORTEST", 150)
    monkeypatch.setattr(sections, "LONGEST", 300)
    monkeypatch.setattr(lines, "BLOCK_BYTES", block)
    rng = random.Random(0)
    pieces = [PERSON, TOWN, DOUBTFUL, DOUBTFUL, MISSED, "Panic! At Home sang."]
    gaps = [" "] * 20 + ["\r\n", "\r\n", "\n\n", "\n\n", " " * 400]
    text = "".join(rng.choice(pieces) + rng.choice(gaps) for _ in range(80))
    (tmp_path / "in.txt").write_bytes(text.encode())
    (tmp_path / "names.tsv").write_text("BAND\tPanic! At Home")
    models = [saved]
    if has_variant:
        other = outspace.Chunker(tokenizer="runs", epochs=1).train([[("sang", "B-X"), (".", "O")]])
        other.save(tmp_path / "other.bin")
        models.insert(0, tmp_path / "other.bin")
    chained = outspace.pipeline(*models, names={"BAND": ["Panic! At Home"]})
    expected = chained.annotate(text).entities
    flags = [x for model in models for x in ("--model", model)] + ["--threads", threads]
    assert by_command(*flags, "--names", tmp_path / "names.tsv", tmp_path / "in.txt") == expected
    monkeypatch.setattr(sections, "SHORTEST", len(text))
    assert chained.annotate(text).entities != expected  # So the cuts did matter.


def test_lines_do_not_leak_into_each_other(saved, tmp_path):
    (path := tmp_path / "in.txt").write_text(f"{PERSON}\n{DOUBTFUL}\n")
    for input, second in ("text", "PER"), ("lines", "ORG"):
        assert by_command("--model", saved, "--input", input, path)[1][2] == second


def test_a_stream_is_held_only_until_its_section_ends(monkeypatch):
    monkeypatch.setattr(sections, "SHORTEST", 500)
    monkeypatch.setattr(sections, "LONGEST", 1000)
    for part in "Go on. " * 10, "\n" * 70:
        passages = annotator_of(outspace.pipeline(chunker())).passages(["Go.\n\n", *[part] * 99])
        assert max(len(each.text) for each in passages) < 1.5 * sections.LONGEST


def test_further_training_keeps_the_reward():
    sentences = [[("Ada", "B-PER"), ("left", "O")]] * 3
    outspace.Chunker(epochs=1, agreement=3).train(sentences).save(file := io.BytesIO())
    model = outspace.load(io.BytesIO(file.getvalue())).train(sentences, resume=True)
    assert model.info()["options"]["agreement"] == 3


def confidences(text, model=None):
    doc = outspace.pipeline(model or chunker()).annotate(text)
    return list(map(doc.confidence, doc.entities))


def test_confidence_is_the_chunkers_own_for_a_name_that_stands_once():
    for text in PERSON, DOUBTFUL:
        ((_, own),) = chunker().spans(outspace.tokenize(text), return_conf=True)
        assert confidences(f"So\tthen.\n\n{text}")[-1] == pytest.approx(own, abs=1e-5)
    assert own < 0.9


def test_confidence_counts_the_agreement():
    (alone,), firm = confidences(DOUBTFUL), "We bought shares in Marsh Works today."
    assert confidences(f"{firm} {DOUBTFUL}")[1] > alone + 0.1  # It was right already.
    assert confidences(f"{PERSON} {DOUBTFUL}")[1] > 0.9
    assert confidences(f"{PERSON} {TOWN}") == confidences(PERSON) + confidences(TOWN)


def test_chunks_have_a_confidence_too():
    doc = outspace.pipeline("en-pos", "en-chunk").annotate("The old dog's owner is asleep.")
    assert all(0 < doc.confidence(span) <= 1 for span in doc.chunks)


def test_confidence_says_why_it_cannot_tell():
    doc = outspace.pipeline(chunker()).annotate(PERSON)
    (span,) = doc.entities
    for foreign in span._replace(label="ORG"), span._replace(start=900):
        with pytest.raises(ValueError, match="none of this document's"):
            doc.confidence(foreign)
    with pytest.raises(TypeError, match="entities or chunks"):
        doc.confidence(doc.tokens[0])
    for stored in pickle.loads(pickle.dumps(doc)), outspace.Document.from_dict(doc.to_dict()):
        with pytest.raises(ValueError, match="pickled or rebuilt"):
            stored.confidence(span)


def test_calibration_keeps_back_sure_spans_that_are_often_wrong():
    rng = np.random.default_rng(0)
    lows = 1 - 10 ** rng.uniform(-4, -0.3, 4000)
    right = rng.random(4000) < 0.6 + 0.25 * lows
    model = calibrate_spans(chunker()._predictor.model, lows[:2000].tolist(), right[:2000].tolist())
    assert calibration_error(model.span_probability(lows[2000:]), right[2000:]) < 0.05
    assert calibration_error(lows, right) > 0.1
    assert model.span_probability(1.0) == 1
