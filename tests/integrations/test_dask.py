"""Against a real cluster of two worker processes, on this machine only."""

import os
import pickle
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from commands import fails, run

import outspace

distributed = pytest.importorskip("distributed")

import dask.bag  # noqa: E402
import dask.dataframe  # noqa: E402
import pandas as pd  # noqa: E402
import psutil  # noqa: E402

from outspace.integrations.dask import (  # noqa: E402
    annotate_bag,
    annotate_column,
    tag_bag,
    tag_column,
)

TEXTS = [f"The {n} dogs don't bark." for n in range(24)]
TOKENS = list(map(outspace.tokenize, TEXTS))


@pytest.fixture(scope="module")
def client():
    settings = {"n_workers": 2, "threads_per_worker": 1, "silence_logs": 50}
    # Even without a dashboard the scheduler serves HTTP, by default on a fixed port.
    settings["scheduler_kwargs"] = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with (
        distributed.LocalCluster(host="127.0.0.1", dashboard_address=None, **settings) as cluster,
        distributed.Client(cluster) as client,
    ):
        yield client


def test_a_bag_is_tagged_and_each_worker_gets_the_model_once(client, tmp_path):
    class Counted(outspace.Tagger):
        def __setstate__(self, state):
            with (tmp_path / str(os.getpid())).open("a") as file:
                file.write("x")
            super().__setstate__(state)

    tagger = Counted().train([[("The", "DT"), ("dogs", "NNS")]])
    bag = tag_bag(dask.bag.from_sequence(TOKENS, npartitions=12), tagger)
    assert bag.compute() == tagger.tag_sents(TOKENS)
    assert {path.read_text() for path in tmp_path.iterdir()} == {"x"}


def test_a_column_keeps_its_index_and_its_gaps(client):
    frame = pd.DataFrame({"text": [*TEXTS[:3], None, ""]}, index=[2, 2, 5, 7, 9])
    frame = dask.dataframe.from_pandas(frame, npartitions=2)
    result = frame.assign(
        tagged=tag_column(frame["text"], "en-pos", "en-chunk", text=True)
    ).compute()
    expected = outspace.load("en-chunk").tag_sents(outspace.load("en-pos").tag_sents(TOKENS[:3]))
    assert result["tagged"].tolist() == [*expected, None, []]
    assert result.index.tolist() == [2, 2, 5, 7, 9]


def test_a_bag_is_annotated_and_bundled_models_do_not_travel(client):
    bag = dask.bag.from_sequence(TEXTS, npartitions=3)
    for models, annotate in [
        ((), outspace.annotate),
        (("en-pos",), outspace.pipeline("en-pos").annotate),
    ]:
        docs = annotate_bag(bag, *models)
        assert len(pickle.dumps(dict(docs.dask))) < 10_000
        assert docs.compute() == list(map(annotate, TEXTS))


def test_a_column_is_annotated_by_ones_own_model(client):
    own = outspace.pipeline(outspace.Tagger().train([[("The", "A"), ("dogs", "B")]]))
    column = dask.dataframe.from_pandas(pd.Series([*TEXTS[:2], None, ""]), npartitions=2)
    found = annotate_column(column, own).compute().tolist()
    assert found == [*map(own.annotate, TEXTS[:2]), None, own.annotate("")]


def test_lists_that_dask_turned_into_strings_are_refused():
    def tagged(cells):
        column = dask.dataframe.from_pandas(pd.Series(cells), npartitions=2)
        return tag_column(column).compute(scheduler="sync").tolist()

    with pytest.raises(TypeError, match="convert-string"):
        tagged(list(map(str, TOKENS)))  # as later releases of Dask do unasked
    with dask.config.set({"dataframe.convert-string": False}):
        assert tagged(TOKENS) == outspace.load("en-pos").tag_sents(TOKENS)


def test_a_bad_file_is_named_and_the_others_are_tagged(client, tmp_path):
    (bad := tmp_path / "bad").write_bytes(b"\xff")
    (good := tmp_path / "good").write_text("Hi")
    options = ("--out-dir", tmp_path / "out", "--scheduler", client.scheduler.address)
    assert f"{bad}, line 1" in fails("tag", bad, good, *options)
    assert [path.name for path in (tmp_path / "out").glob("*.slash")] == ["good.slash"]


def test_a_worker_killed_mid_file_changes_no_byte_and_a_rerun_does_nothing(client, tmp_path):
    files, out = [tmp_path / f"part {n}.txt" for n in range(4)], tmp_path / "out"
    for n, path in enumerate(files):
        path.write_text("\n".join(TEXTS[n:] * 150))
    workers = list(map(psutil.Process, client.run(os.getpid).values()))
    options = ("--output", "conll", "--out-dir", out, "--scheduler", client.scheduler.address)

    def kill_while_writing():
        while not done:
            for worker in workers:
                worker.suspend()  # so that it cannot finish between the look and the kill
                if any(file.path.endswith(".part") for file in worker.open_files()):
                    worker.kill()
                    return True
                worker.resume()
            time.sleep(0.01)
        return False

    done = []
    with ThreadPoolExecutor() as pool:
        killed = pool.submit(kill_while_writing)
        try:
            run("tag", *files, *options)
        finally:
            done.append(True)
        assert killed.result()
    outputs = [out / f"{path.name}.conll" for path in files]
    assert sorted(out.iterdir()) == [out / ".outspace", *outputs]
    for path, output in zip(files, outputs, strict=True):
        assert output.read_bytes() == run("tag", path, "--output", "conll").encode()

    times = [output.stat().st_mtime_ns for output in outputs]
    run("tag", *files, *options)
    assert [output.stat().st_mtime_ns for output in outputs] == times


def test_a_teacher_labels_on_the_workers(client, tmp_path):
    here = os.getpid()

    def teacher(sentences):
        return [["HERE" if os.getpid() == here else "THERE"] * len(words) for words in sentences]

    options = {"scheduler": client.scheduler.address, "cache": tmp_path, "units": 32, "epochs": 1}
    assert outspace.teach(teacher, TOKENS, **options).labels == ["THERE"]


def test_files_are_annotated_on_the_workers(client, tmp_path):
    (path := tmp_path / "in.txt").write_text(" ".join(TEXTS))
    flags = ["--model", "en-ner", "--output", "conllu"]
    run("annotate", path, *flags, "--out-dir", tmp_path, "--scheduler", client.scheduler.address)
    assert (tmp_path / "in.txt.conllu").read_text() == run("annotate", path, *flags)
