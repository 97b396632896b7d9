"""The commands and the integrations, given a trained pipeline or a parser's file."""

import json
import pickle

import invented_treebank as invented
import parsers
import pytest
from commands import fails, run

import outspace
from outspace.formats.treebank import read_treebank, running_text

GOLD = parsers.conllu(12, seed=1)
SENTENCES = invented.read(GOLD)
INPUTS = {
    "text": running_text(SENTENCES),
    "lines": "\n".join(each.text for each in SENTENCES),
    "tokens": "\n".join(" ".join(x.replace(" ", "_") for x in s.forms) for s in SENTENCES),
    "conllu": GOLD,
}


@pytest.fixture(autouse=True)
def _files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    parsers.pipeline().save("pipeline.bin")
    parsers.parser().save("parser.bin")
    for name, text in INPUTS.items():
        (tmp_path / f"in.{name}").write_bytes(text.encode())


def assert_valid(path):
    udtools = pytest.importorskip("udtools")
    assert udtools.Validator(lang="ud", level=2, output=None).validate_files([str(path)]).passed()


@pytest.mark.parametrize("kind", INPUTS)
def test_each_input_gives_valid_conllu_on_any_threads_and_in_a_folder(kind, tmp_path):
    command = "annotate", f"in.{kind}", "--input", kind, "--model", "pipeline.bin"
    output = run(*command, "--output", "conllu")
    assert [len(each) for each in invented.read(output)] == list(map(len, SENTENCES))
    assert run(*command, "--output", "conllu", "--threads", 2) == output
    run(*command, "--output", "conllu", "--out-dir", "out")
    path = tmp_path / f"out/in.{kind}.conllu"
    assert path.read_bytes() == output.encode()
    assert_valid(path)


def test_the_command_a_file_and_a_pickle_give_what_the_pipeline_does():
    pipeline = parsers.pipeline()
    tokens = pipeline.annotate(INPUTS["text"]).tokens
    for other in (outspace.load("pipeline.bin"), pickle.loads(pickle.dumps(pipeline))):
        assert other.annotate(INPUTS["text"]).tokens == tokens
    read = invented.read(
        run("annotate", "in.text", "--model", "pipeline.bin", "--output", "conllu")
    )
    columns = [(s.forms, s.lemmas, s.upos, s.xpos, s.deprels, s.heads) for s in read]
    firsts = [sum(map(len, read[:at])) for at, each in enumerate(read) for _ in each.forms]
    rows = [row for each in columns for row in zip(*each, strict=True)]
    assert rows == [
        (x.text, x.lemma, x.upos, x.xpos, x.deprel, -1 if x.head is None else x.head - first)
        for x, first in zip(tokens, firsts, strict=True)
    ]


def test_a_cluster_annotates_as_one_process_does(tmp_path):
    distributed = pytest.importorskip("distributed")
    local = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(
        host="127.0.0.1", protocol="tcp", processes=False, n_workers=1, threads_per_worker=1,
        dashboard_address=None, worker_dashboard_address="127.0.0.1:0", scheduler_kwargs=local,
        silence_logs=50,
    ) as cluster:  # fmt: skip
        command = "annotate", "in.text", "--model", "pipeline.bin", "--output", "conllu"
        run(*command, "--out-dir", "out", "--scheduler", cluster.scheduler_address)
    assert (tmp_path / "out/in.text.conllu").read_bytes() == run(*command).encode()


def test_a_chunker_adds_entities_to_a_pipelines_words():
    marked = [
        [
            (form, "B-PER" if tag == "PROPN" else "O")
            for form, tag in zip(s.forms, s.upos, strict=True)
        ]
        for s in SENTENCES
    ]
    outspace.Chunker(epochs=4).train(marked).save("entities.bin")
    document = outspace.pipeline("pipeline.bin", "entities.bin").annotate(INPUTS["text"])
    assert document.tokens == parsers.pipeline().annotate(INPUTS["text"]).tokens
    names = [word for sentence in marked for word, tag in sentence if tag != "O"]
    assert names and [entity.text for entity in document.entities] == names


def test_the_command_trains_what_the_function_does(tmp_path):
    said = run("train", "in.conllu", "--task", "pipeline", "--epochs", 2, "--model", "new.bin")
    assert said.endswith("tokens, sentences, upos, xpos, feats, head, deprel, lemma\n")
    outspace.train_pipeline("in.conllu", epochs=2).save("same.bin")
    assert (tmp_path / "new.bin").read_bytes() == (tmp_path / "same.bin").read_bytes()


@pytest.mark.parametrize("model", ["pipeline.bin", "parser.bin"])
def test_eval_and_info_take_both_files(model):
    for search in ((), ("--search", "none")):
        report = json.loads(run("eval", "in.conllu", "--model", model, "--json", *search))
        assert report["gold_words"]["LAS"]["f1"] > 0.6
    assert "nsubj" in run("info", model)
    assert json.loads(run("info", model, "--json"))["kind"] == model.removesuffix(".bin")


@pytest.mark.parametrize("kind", ["pipeline", "parser"])
@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("tag in.lines --model", "is a {}; use `outspace annotate`"),
        ("explain fui --model", "is a {}; use `outspace annotate`"),
        ("review unlabelled in.lines --model", "is a {}; use `outspace annotate`"),
        ("label in.text --out-dir out --model", "trained on images"),
        ("eval in.conllu --sweep 2 --model", "sweep"),
        ("train in.conllu --model new.bin --resume", "is a {}, which cannot be trained further"),
        ("train in.conllu --model new.bin --base", "holds a {}"),
        ("train in.conllu --model new.bin --task pipeline --resume", "--resume is for a single"),
        ("train in.conllu --model new.bin --task pipeline --base", "--base is for a single"),
    ],
)
def test_a_command_that_needs_a_single_model_says_so(kind, command, message):
    assert message.format(kind) in fails(*command.split(), f"{kind}.bin")


def test_dask_adds_a_parsers_relation_and_head_to_each_word():
    bag = pytest.importorskip("dask.bag")
    from outspace.integrations.dask import tag_bag

    words = ["Le", "bakatus", "fui", "."]
    expected = [(word, relation, head) for word, head, relation in parsers.parser().parse(words)]
    for item, is_text in ((words, False), ("Le bakatus fui.", True)):
        tagged = tag_bag(bag.from_sequence([item]), "parser.bin", text=is_text)
        assert tagged.compute(scheduler="sync") == [expected]


@pytest.mark.parametrize("model", ["pipeline.bin", "parser.bin"])
def test_spacys_tagger_refuses_what_it_has_no_place_for(model):
    spacy = pytest.importorskip("spacy")
    pytest.importorskip("outspace.integrations.spacy")
    with pytest.raises(outspace.ModelError, match="needs a Tagger"):
        spacy.blank("xx").add_pipe("outspace_tagger", config={"model": model})


def test_a_real_treebanks_pipeline_writes_valid_conllu(corpora, tmp_path):
    dev, test = (corpora / f"ud/mr_ufal/mr_ufal-ud-{part}.conllu.gz" for part in ("dev", "test"))
    if not dev.exists():
        pytest.skip("the corpora lack UD Marathi-UFAL")
    run("train", dev, "--task", "pipeline", "--epochs", 4, "--model", "mr.bin")
    (tmp_path / "mr.txt").write_bytes(running_text(read_treebank(test)).encode())
    run("annotate", "mr.txt", "--model", "mr.bin", "--output", "conllu", "--out-dir", ".")
    assert_valid(tmp_path / "mr.txt.conllu")
