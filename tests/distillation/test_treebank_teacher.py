"""A tiny transformer learns an invented treebank, and teaches a pipeline."""

import zipfile
from dataclasses import replace
from itertools import chain

import invented_treebank
import pytest
from commands import fails, run
from tiny_transformers import make

import outspace
from outspace.distillation import pipeline
from outspace.distillation.teachers import labelling
from outspace.formats.treebank import ROOT, columns_of
from outspace.frontends.base import predictor_of
from outspace.network.text import Text

pytest.importorskip("torch", reason="needs the teach extra")
pytest.importorskip("transformers", reason="needs the teach extra")

from outspace.distillation.teachers import finetuning, treebank


@pytest.fixture(scope="module")
def encoder(tmp_path_factory):
    return make(tmp_path_factory.mktemp("models") / "encoder", "BertModel")


@pytest.fixture(autouse=True)
def quick(monkeypatch):
    monkeypatch.setattr(finetuning, "_FASTEST_RATE", 0.003)
    monkeypatch.setattr(finetuning, "_RATE_TIMES_LAYERS", 0.003)
    monkeypatch.setattr(finetuning, "_FEWEST_STEPS", 1)
    monkeypatch.setattr(treebank, "_BATCH_PIECES", 200)
    monkeypatch.setattr(labelling, "SHARD_WORDS", 200)


def labelled(encoder, gold, sentences, folder, epochs=1):
    treebank.fine_tune(str(encoder), gold, folder / "teacher", 1, epochs, 0)
    teacher = treebank.TreebankTeacher(str(folder / "teacher"))
    return pipeline.sentences_of(pipeline.labelled(teacher, Text.of(sentences), folder, None))


def test_it_learns_every_column(encoder, tmp_path):
    gold, test = invented_treebank.sentences(), invented_treebank.sentences(60, seed=1)
    found = labelled(encoder, gold, [each.forms for each in test], tmp_path, epochs=6)
    assert columns_of(found) == columns_of(gold)
    for column in columns_of(gold):
        ours, theirs = ([*chain(*(getattr(x, column) for x in side))] for side in (found, test))
        assert sum(map(lambda a, b: a == b, ours, theirs)) > 0.9 * len(theirs), column


def test_even_an_untrained_teacher_gives_trees_and_tags_that_the_treebank_could_have(
    encoder, tmp_path, monkeypatch
):
    monkeypatch.setattr(finetuning, "_FASTEST_RATE", 0)
    gold = invented_treebank.sentences()[:20]
    words = [form for sentence in gold for form in sentence.forms]
    found = labelled(encoder, gold, [["a"], words[:9], (words * 3)[:230]], tmp_path)
    assert list(map(len, found)) == [1, 9, 200, 30]
    tags = {tag for each in gold for tag in zip(each.upos, each.feats, strict=True)}
    for sentence in found:
        assert set(zip(sentence.upos, sentence.feats, strict=True)) <= tags
        assert [x == "root" for x in sentence.deprels] == [x == ROOT for x in sentence.heads]
        ancestors = sentence.heads
        for _ in sentence.heads:
            ancestors = [word if word == ROOT else sentence.heads[word] for word in ancestors]
        assert sentence.heads.count(ROOT) == 1 and set(ancestors) == {ROOT}


@pytest.mark.parametrize("absent", ["heads deprels", "deprels", "upos feats lemmas"])
def test_an_absent_column_stays_absent(encoder, tmp_path, absent):
    gold = [
        replace(each, **{x: None if x == "heads" else [None] * len(each) for x in absent.split()})
        for each in invented_treebank.sentences()[:20]
    ]
    found = labelled(encoder, gold, [each.forms for each in gold], tmp_path)
    assert columns_of(found) == columns_of(gold)


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "gold.conllu").write_text(invented_treebank.conllu(120), encoding="utf-8")
    texts = [each.text for each in invented_treebank.sentences(100, seed=2)]
    paragraphs = (" ".join(texts[at : at + 4]) for at in range(0, len(texts), 4))
    (tmp_path / "plain.txt").write_text("\n".join(paragraphs), encoding="utf-8")
    return tmp_path


def test_the_command_teaches_a_pipeline_and_python_reuses_its_work(encoder, files, monkeypatch):
    flags = "--gold gold.conllu --task pipeline --cache work --teacher-epochs 8 --epochs 4"
    said = run("teach", "plain.txt", "--teacher", f"hf:{encoder}", *flags.split(), "--model", "m")
    assert "upos, feats, head, deprel, lemma" in said
    tokens = outspace.load("m").annotate("Du bagitir gemakoten le sopetus.").tokens
    assert [token.lemma for token in tokens] == [
        "de",
        "le",
        "bagitus",
        "makoto",
        "le",
        "sopetus",
        ".",
    ]
    assert [token.head for token in tokens] == [3, 3, 3, None, 3, 3, 3]

    seen, dates = [], {path: path.stat().st_mtime_ns for path in files.rglob("*.npz")}
    monkeypatch.setattr(treebank, "fine_tune", None)
    monkeypatch.setattr(pipeline.parser, "train", lambda *data: seen.append(data[2].text) or 1 / 0)
    options = {"task": "pipeline", "cache": "work", "teacher_epochs": 8}
    with pytest.raises(ZeroDivisionError):  # once the text is labelled
        outspace.teach(encoder, "plain.txt", outspace.read("gold.conllu"), **options)
    assert len(dates) > 2 and all(path.stat().st_mtime_ns == dates[path] for path in dates)
    expected = [each.forms for each in invented_treebank.sentences(100, seed=2)]
    assert sum(each in expected for each in seen[0].sentences(range(len(seen[0].lengths)))) > 90


def test_entities_in_the_treebank_are_learned_on_the_parsers_trunk(encoder, files):
    """Every noun is marked, so that there is much to learn from."""
    lines = [line.split("\t") for line in (files / "gold.conllu").read_text("utf-8").split("\n")]
    for row in lines:
        if row[3:4] == ["NOUN"]:
            row[9] = "NER=B-THING" if row[9] == "_" else f"{row[9]}|NER=B-THING"
    (files / "gold.conllu").write_text("\n".join(map("\t".join, lines)), "utf-8")
    (files / "vectors.txt").write_text("du 1 0\nle 0 1\nunseen 1 1\n")
    options = {"cache": "work", "teacher_epochs": 3, "epochs": 4, "units": 64}
    taught = outspace.teach(
        encoder, "plain.txt", "gold.conllu", "vectors.txt", task="pipeline", **options
    )
    taught.save("m")
    parser, _, entities = (loaded := outspace.load("m")).models
    assert predictor_of(entities).encoder.network.trunk is parser.predictor.model.network.trunk
    assert sum(name.endswith("rows.npy") for name in zipfile.ZipFile("m").namelist()) == 1
    document = loaded.annotate("Du bagitir gemakoten le sopetus.")
    nouns = [token.text for token in document if token.upos == "NOUN"]
    assert [entity.text for entity in document.entities] == nouns == ["bagitir", "sopetus"]


def test_a_pipelines_text_is_labelled_on_a_cluster_as_it_is_here(encoder, tmp_path):
    distributed = pytest.importorskip("distributed")
    gold = invented_treebank.sentences()[:60]
    here = labelled(encoder, gold, [each.forms for each in gold], tmp_path)
    teacher = treebank.TreebankTeacher(str(tmp_path / "teacher"))
    settings = {"processes": False, "n_workers": 1, "threads_per_worker": 1}
    with distributed.LocalCluster(dashboard_address=None, **settings) as cluster:
        text, address = Text.of(each.forms for each in gold), cluster.scheduler_address
        there = pipeline.labelled(teacher, text, tmp_path / "other", address)
        assert pipeline.sentences_of(there) == here


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--teacher hf:x", "needs a treebank"),
        ("--teacher spacy:x --gold gold.conllu", "is a Hugging Face encoder"),
        ("--teacher hf:x --gold gold.conllu --label x", "--label is for a single model"),
        ("--teacher hf:x --gold plain.txt", "plain.txt, line 1"),
    ],
)
def test_a_pipelines_mistakes_are_named_before_the_work(files, flags, message):
    assert message in fails(
        "teach", "plain.txt", "--task", "pipeline", "--model", "m", *flags.split()
    )
