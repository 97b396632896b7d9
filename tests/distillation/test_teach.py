import gzip
import sys

import numpy as np
import pytest
from commands import fails, run
from noisy_tasks import examples, trained
from students import QUICK, network_of, taught, text

import outspace
from outspace import FormatError, ModelError, spans
from outspace.distillation import student
from outspace.distillation.teachers import labelling
from outspace.distillation.teachers.label_names import cleaned_names
from outspace.distillation.teachers.soft_labels import SoftLabels
from outspace.distillation.teachers.targets import targets_of
from outspace.formats.vectors import read_vectors
from outspace.search.labels import ChunkCoding

TINY = {"units": 32, "epochs": 1}


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setattr(labelling, "SHARD_WORDS", 300)
    return tmp_path / "cache"


def by_length(sentences):
    return [["LONG" if len(word) > 3 else "SHORT" for word in words] for words in sentences]


def never(sentences):
    raise AssertionError("the long work began")


def test_the_labels_decide_the_front_end_and_the_report_is_saved():
    assert type(taught("tagger").model) is outspace.Tagger
    assert type(taught("chunker").model) is outspace.Chunker
    report = taught("chunker").reloaded().model.info()["training"]
    assert report["taught_words"] == sum(map(len, text()))
    assert 0.85 < report["agreement"] <= 1 and 0.7 < report["agreement_f1"] <= 1
    assert report["agreement_f1_by_type"].keys() == {"NP", "VP"}
    assert min(report["teacher_words_per_second"], report["student_words_per_second"]) > 0


def test_templates_help_a_tagger_of_a_short_text(monkeypatch):
    def templates():
        return outspace.teach(by_length, text(60), **TINY)._predictor.encoder.lines

    assert "suffix3[0]" in templates()
    monkeypatch.setattr(student, "_MOST_FOR_TEMPLATES", 100)
    assert not templates()


def test_the_same_seed_gives_the_same_network_even_of_numpys_strings():
    numpys = [list(np.array(words)) for words in text(60)]
    one, other = (outspace.teach(by_length, given, **TINY) for given in (text(60), numpys))
    assert (
        one._predictor.encoder.network.trunk.rows == other._predictor.encoder.network.trunk.rows
    ).all()


class Lookup:
    """A teacher whose data can change, and which is interrupted after `patience` calls."""

    def __init__(self):
        self.data, self.asked, self.patience = {}, [], None

    def __call__(self, sentences):
        if len(self.asked) == self.patience:
            raise KeyboardInterrupt
        self.asked.append(sentences)
        return [[self.data.get(word, "OTHER") for word in words] for words in sentences]

    def interrupted(self, patience):
        """Return the shards that it finished."""
        self.patience = patience
        with pytest.raises(KeyboardInterrupt):
            outspace.teach(self, text(300), **TINY)
        (_, *done), self.asked, self.patience = self.asked, [], None
        return done


@pytest.mark.parametrize("place", [None, 0.1, 0.5, 0.7])
def test_an_interrupted_run_resumes_but_for_a_damaged_shard(cache, place):
    done = (teacher := Lookup()).interrupted(4)
    damaged = sorted(cache.rglob("*.npz"))[0]
    contents = bytearray(damaged.read_bytes())
    if place is None:
        del contents[50:]
    else:
        contents[contents.index(b".npy", int(place * len(contents) / 2))] ^= 1
    damaged.write_bytes(contents)
    outspace.teach(teacher, text(300), **TINY)
    assert len(done) == 3 and sum(shard in teacher.asked for shard in done) == 1
    assert not list(cache.rglob("*.npz"))


def test_labels_from_before_a_change_to_the_teacher_are_not_learned():
    done = (teacher := Lookup()).interrupted(4)
    teacher.data["fruit"] = "FOOD"
    model = outspace.teach(teacher, text(300), **QUICK)
    assert all(shard in teacher.asked for shard in done)
    assert model.tag(["fruit"]) == [("fruit", "FOOD")]


def test_a_change_to_any_word_shows_in_a_kept_cache(tmp_path):
    sentences = [*text(150), ["a", "quince"], *text(150)]
    outspace.teach(teacher := Lookup(), sentences, cache=tmp_path, **TINY)
    teacher.data["quince"] = "FOOD"
    assert "FOOD" in outspace.teach(teacher, sentences, cache=tmp_path, **TINY).labels


def test_a_tilde_is_the_home_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(home := tmp_path / "home"))
    monkeypatch.chdir(tmp_path)
    outspace.teach(by_length, text(30), cache="~/x", **TINY).save("~/x/model.bin")
    assert list(home.glob("x/*/*.npz")) and (home / "x/model.bin").exists()
    assert not (tmp_path / "~").exists()


@pytest.mark.parametrize("scheme", ["IOB1", "IOB2", "IOBES", "BILOU"])
def test_a_teachers_scheme_gives_the_targets_of_gold_data(scheme):
    outputs = examples("chunker", 50, scheme=scheme)[1]
    coding = ChunkCoding.fit_chunks(outputs, marks_ends=True)
    targets = targets_of(SoftLabels.certain(outputs), np.array(list(map(len, outputs))), coding)
    assert (targets.labels[:, 0] == coding.encode(outputs)).all()
    assert (targets.probabilities[:, 0] == 1).all()


def test_doubt_between_two_types_leaves_the_ends_of_a_chunk_certain():
    names = ["B-X", "I-X", "B-Y", "I-Y"]
    soft_labels = SoftLabels.likeliest(names, np.array([[0.75, 0, 0.25, 0], [0, 0.75, 0, 0.25]]))
    coding = ChunkCoding.fit_chunks([names], True, ChunkCoding(("O",), spans.Scheme(), True))
    labels, shares = targets_of(soft_labels, np.array([2]), coding)
    assert [[coding.names[n] for n in row[:2]] for row in labels] == [
        ["B-X", "B-Y"],
        ["E-X", "E-Y"],
    ]
    assert shares.tolist() == [[0.75, 0.25, 0, 0]] * 2


def test_gold_data_is_learned_too_and_may_add_a_label():
    gold = [[("in", "SHORT"), ("zzz", "RARE"), ("fruit", None)]] * 30
    model = outspace.teach(by_length, text(100), gold, **QUICK)
    assert [label for _, label in model.tag(["in", "zzz", "fruit"])] == ["SHORT", "RARE", "LONG"]


def entities(**types):
    return lambda sentences: [[types.get(word, "O") for word in words] for words in sentences]


@pytest.mark.parametrize(
    ("teacher", "labels", "message"),
    [
        (by_length, "NOUN NOUN ADJ", "'NOUN' where the teacher has 'LONG'"),
        (entities(fruit="B-PERSON"), "B-PER O O", "'PER' where the teacher has 'PERSON'"),
        (entities(fruit="B-PERSON", fish="B-X", green="B-X"), "B-PER B-X B-X", "'PER' where"),
        (entities(fruit="B-GPE", green="B-LOC"), "B-LOC O O", "'LOC' where the teacher has 'GPE'"),
        (entities(fruit="PER"), "B-PER O O", "'B-PER' where the teacher has 'PER'"),
        (entities(walks="B-PERSON"), "B-PER O O", "such as 'PER', but the teacher gives 'PERSON'"),
    ],
)
def test_gold_labels_that_the_teacher_names_otherwise_are_refused(teacher, labels, message):
    gold = [list(zip(["fruit", "fish", "green"], labels.split(), strict=True))] * 12
    with pytest.raises(ValueError, match=message):
        outspace.teach(teacher, text(100), gold, **TINY)


def test_a_teacher_may_leave_to_the_gold_data_what_it_does_not_know():
    gold = [[("fruit", "N"), ("walks", "V"), ("the", "D")]]
    model = outspace.teach(lambda s: [map({"the": "D"}.get, x) for x in s], text(100), gold, **TINY)
    assert set(model.labels) == set("NVD")


@pytest.mark.parametrize(
    ("names", "cleaned"),
    [
        ("O B-PER I-PER X", "O B-PER I-PER -"),
        ("B-O I-O B-PER [CLS]", "O O B-PER -"),
        ("O PER-B PER_I B_LOC B-CLASS_B", "O B-PER I-PER B-LOC B-CLASS_B"),
        ("O TYPE_A TYPE_B", "O I-TYPE_A I-TYPE_B"),
        ("O PER LOC", "O I-PER I-LOC"),
        ("O B-PER MISC X", "O B-PER I-MISC -"),
        ("NOUN VERB X", "NOUN VERB X"),
        ("N V O X", "N V O X"),
    ],
)
def test_a_classifiers_label_names_are_cleaned(names, cleaned):
    assert [name or "-" for name in cleaned_names(names.split())] == cleaned.split()


def test_vectors_teach_words_that_the_text_lacks(tmp_path):
    rng = np.random.default_rng(0)
    words = ["".join(rng.choice(list("abcdefgh"), 6)) for _ in range(500)]
    kinds = dict(zip(words, rng.integers(2, size=len(words)).tolist(), strict=True))
    lines = (
        f"{word} {kind + rng.normal(0, 0.1):.3f} {rng.normal(0, 0.1):.3f}\n"
        for word, kind in kinds.items()
    )
    (path := tmp_path / "vectors.txt").write_text("".join(lines))
    sentences = rng.choice(words[:400], (300, 4)).tolist()
    model = outspace.teach(
        lambda s: [map(kinds.get, x) for x in s], sentences, vectors=path, **QUICK
    )
    assert model.accuracy([[(word, kinds[word])] for word in words[400:]]) > 0.9


@pytest.mark.parametrize(
    "contents",
    [
        "a 1 2.5\nb c -1e-1 0\n",
        "2 2\r\na 1 2.5 \r\nb c -0.1 0 \r\n\r\n",
        "\ufeffa\t1\t2.5\n\nb c\t-0.1  0",
    ],
)
def test_vectors_are_read_as_the_tools_write_them(tmp_path, contents):
    (path := tmp_path / "v.vec.gz").write_bytes(gzip.compress(contents.encode()))
    words, vectors = zip(*read_vectors(path, "utf-8"), strict=True)
    assert [word for each in words for word in each] == ["a", "b c"]
    assert np.allclose(np.vstack(vectors), [[1, 2.5], [-0.1, 0]])


@pytest.mark.parametrize(
    ("contents", "message"),
    [
        (b"a 1 2\nb 1\n", "line 2: .* not a word and 2 numbers"),
        (b"a 1 2\nb 0.5 0.5 3\n", "line 2: .* not a word and 2 numbers"),
        (b"a 1 2\nb 1 nan\n", "line 2"),
        (b"a 1,5 2,5\n", "line 1"),
        (b"a,1,2\n", "line 1"),
        (b"1 2\na \x00\x00\x80\xbf\x00\x00\x80\xbf\n", "line 2"),
        (b"\n", "no vectors"),
    ],
)
def test_malformed_vectors_are_refused_before_the_work(tmp_path, contents, message):
    (path := tmp_path / "v.txt").write_bytes(contents)
    with pytest.raises(FormatError, match=f"v.txt.*{message}"):
        outspace.teach(never, text(30), vectors=path)


@pytest.mark.parametrize(
    ("teacher", "options", "error", "message"),
    [
        (lambda s: [x[1:] for x in s], {}, ValueError, r"returned \d+ labels for the \d+ tokens"),
        (lambda s: s[1:], {}, ValueError, "15 label lists for 16 sentences"),
        (lambda s: None, {}, TypeError, "list of label lists"),
        (lambda s: ["NN"] * len(s), {}, TypeError, "a list of labels for each"),
        (lambda s: [[0.5] * len(x) for x in s], {}, TypeError, "a label must be"),
        (lambda s: [[None] * len(x) for x in s], {}, ValueError, "gives no labels"),
        ("roberta-base", {}, ModelError, "is not hf:NAME"),
        ("python:no_such_module:f", {}, ModelError, "cannot import"),
        (7, {}, TypeError, "a teacher is"),
        (never, {"teacher_labels": "A,B"}, ValueError, "only for a Hugging Face"),
        (never, {"units": 100}, ValueError, "multiple of 32"),
        (never, {"epochs": 0}, ValueError, "epochs must lie"),
        (never, {"ordr": 1}, TypeError, "did you mean 'order'"),
        (never, {"input": "csv"}, ValueError, "input must be"),
        (never, {"features": "word[0"}, FormatError, "word"),
        (never, {"text": ["The dog barks."]}, ValueError, "is no file"),
        (never, {"text": "missing.txt"}, FileNotFoundError, "missing.txt"),
        (never, {"text": [["a"], [1]]}, TypeError, "sentence 1"),
        (never, {"text": [["a"]] * 3}, ValueError, "3 sentences"),
        (never, {"gold": [["a"]]}, TypeError, "gold data: sentence 0"),
    ],
)
def test_a_mistake_is_named_before_the_work(cache, teacher, options, error, message):
    with pytest.raises(error, match=message):
        outspace.teach(teacher, **{"text": text(30), **options})
    assert not list(cache.rglob("*.npz"))


@pytest.mark.parametrize(("package", "teacher"), [("torch", "hf:x"), ("spacy", "spacy:x")])
def test_a_missing_extra_is_named(monkeypatch, package, teacher):
    import outspace.distillation.teachers

    monkeypatch.setitem(sys.modules, package, None)
    monkeypatch.delitem(sys.modules, "outspace.support.pretrained", raising=False)
    for name in ("transformer", "finetuning", "spacy"):
        monkeypatch.delitem(sys.modules, f"outspace.distillation.teachers.{name}", raising=False)
        monkeypatch.delattr(outspace.distillation.teachers, name, raising=False)
    with pytest.raises(ImportError, match=r"extra: pip install (torch|spacy)"):
        outspace.teach(teacher, text(30))


def test_a_spacy_pipeline_teaches_from_its_folder(tmp_path):
    spacy = pytest.importorskip("spacy")
    nlp = spacy.blank("xx")
    pattern = [{"LOWER": "green"}, {"LOWER": "fish"}]
    patterns = [{"label": "FOOD", "pattern": each} for each in (pattern, "fruit")]
    nlp.add_pipe("entity_ruler").add_patterns(patterns)
    nlp.vocab.set_vector("fruit", np.float32([1, 0]))
    nlp.vocab.set_vector("mango", np.float32([0, 1]))
    nlp.to_disk(folder := tmp_path / "pipeline")
    model = outspace.teach(folder, text(), vectors=f"spacy:{folder}", **QUICK)
    assert model.spans(["the", "fruit", "walks"]) == [(1, 2, "FOOD")]
    with pytest.raises(ValueError, match="gives no tag"):
        outspace.teach(nlp, text(), label="tag")
    with pytest.raises(ModelError, match="cannot load the spaCy model xx_missing"):
        outspace.teach("spacy:xx_missing", text(), label="ents")


def test_spacy_parses_for_pos_alone():
    spacy = pytest.importorskip("spacy")
    from outspace.distillation.teachers.spacy import SpacyTeacher

    nlp = spacy.blank("xx")
    nlp.add_pipe("parser").add_label("dep")
    nlp.initialize()
    marks = {"POS": "NOUN", "TAG": "NN"}
    nlp.add_pipe("attribute_ruler").add([[{"DEP": "ROOT"}]], marks)
    assert SpacyTeacher.of(nlp, "pos")([["word"]])["pos"].best() == ["NOUN"]
    assert SpacyTeacher.of(nlp, "tag")([["word"]])["tag"].best() == [None]


def test_a_base_can_be_taught_further():
    base = taught("tagger")
    model = outspace.teach(trained("chunker").model, text(100), base=base.model, epochs=2)
    assert (model._predictor.encoder.network.trunk.keys == network_of(base).trunk.keys).all()
    assert "B-NP" in model.labels


def test_the_command_teaches_and_reports(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "rules.py").write_text("def tag(s): return [[w[0] for w in x] for x in s]")
    paragraphs = (f"{' '.join(words)}. Time flies!\r\n" for words in text(100))
    (tmp_path / "plain.txt").write_text("\ufeff" + "".join(paragraphs), newline="")
    (tmp_path / "gold.conll").write_text("fish\tf\nwalks\tw\n")
    command = ["teach", "plain.txt", "--teacher", "python:rules:tag", "--units", 32, "--epochs", 4]
    output = run(*command, "--gold", "gold.conll", "--model", "m.bin", "--credit", "Mine")
    assert "Agreement with the teacher" in output and "Words a second, student" in output
    model = outspace.load("m.bin")
    assert model.tag(["Time", "flies", "!"]) == [("Time", "T"), ("flies", "f"), ("!", "!")]
    assert (model.info()["credit"], model.info()["training"]["gold_words"]) == ("Mine", 2)
    assert "input too" in fails(*command, "--model", "plain.txt")
