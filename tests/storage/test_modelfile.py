import errno
import io
import math
import os
import pickle
import signal
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest
from fuzz_models import contents, npy, original, packed
from saved import write as saved

import outspace
from outspace import ModelError

TOY = [[("Dogs", "NOUN"), ("bark", "VERB")]]
posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and resource limits")


def load(data):
    return outspace.load(io.BytesIO(data))


def dumped(model):
    model.save(file := io.BytesIO())
    return file.getvalue()


def test_a_file_cut_off_anywhere_is_refused():
    data = original("grid-categorical")
    for length in range(len(data)):
        with pytest.raises(ModelError, match="damaged"):
            load(data[:length])


def test_a_flipped_bit_is_refused_or_changes_nothing():
    data = original("grid-categorical")
    intact, n_refused = dumped(load(data)), 0
    places = range(0, len(data), 19)
    for at in places:
        try:
            model = load(data[:at] + bytes([data[at] ^ 1 << at % 8]) + data[at + 1 :])
        except ModelError:
            n_refused += 1
        else:
            assert dumped(model) == intact  # such as a member's date
    assert n_refused > len(places) / 2


@pytest.mark.parametrize(
    "data",
    [b"", b"Dogs NOUN\n", b"lCRF" + bytes(60), pickle.dumps(TOY), packed([], {}), packed({}, {})],
    ids=["empty", "text", "crfsuite", "pickle", "list", "no version"],
)
def test_another_kind_of_file_is_named_and_refused(data, tmp_path):
    (tmp_path / "my model").write_bytes(data)
    with pytest.raises(ModelError, match=r"my model: it is damaged or not an outspace model"):
        outspace.load(tmp_path / "my model")


def test_a_missing_file_lists_the_bundled_models(tmp_path):
    with pytest.raises(ModelError, match=r"no such file.*en-pos"):
        outspace.load(tmp_path / "en-pos")


def test_a_folder_is_refused(tmp_path):
    with pytest.raises(ModelError, match="cannot load"):
        outspace.load(tmp_path)


def test_a_newer_format_asks_for_an_upgrade_whatever_else_it_holds():
    with pytest.raises(ModelError, match=r"format version 4.*upgrade"):
        load(packed({"outspace_format": 4}, {"weights": b"laid out in some new way"}))


def test_repacking_alone_does_no_harm():
    assert dumped(load(packed(*contents("tagger-hc")))) == dumped(load(original("tagger-hc")))


@pytest.mark.parametrize(
    ("name", "place", "value", "reason"),
    [
        ("tagger-search", "outspace_format", 0, "no format version"),
        ("tagger-search", "kind", "chunker", "do not fit its kind"),
        ("tagger-search", "labels.names", ["A"] * 5, "listed twice"),
        ("tagger-search", "labels.names", ["A"], "label that does not exist"),
        ("tagger-search", "margin", 0, "between"),
        ("tagger-search", "temperature", math.nan, "between"),
        ("tagger-search", "report.sites", math.nan, "JSON"),
        ("tagger-search", "options.method", "hc", "do not fit its method"),
        ("tagger-search", "options.features", "templates.txt", "neither a preset nor templates"),
        ("tagger-search", "parts.cost.cliques", [[[99], -1]], "impossible cliques"),
        ("tagger-search", "encoder_settings.templates", ["word[0,1]"], "no column 1"),
        ("tagger-cascade", "parts.cost.cliques", [], "do not rise"),
        ("sequence-search", "options.tag_dictionary", {"a": ["DT"]}, "reads no words"),
    ],
)
def test_impossible_settings_are_refused(name, place, value, reason):
    document, arrays = contents(name)
    holder, (*parents, key) = document, place.split(".")
    for parent in parents:
        holder = holder[parent]
    holder[key] = value
    with pytest.raises(ModelError, match=reason):
        load(packed(document, arrays))


@pytest.mark.parametrize(
    ("name", "change", "reason"),
    [
        ("feature_keys", np.zeros_like, "listed twice"),
        ("feature_keys", lambda keys: keys[:1], "features that do not exist"),
        ("cost/context_keys", lambda keys: keys[:-1], "features that do not exist"),
        ("cost/site_counts", lambda counts: counts + 1, "do not fill their rows"),
        ("cost/site_labels", lambda labels: labels + 5, "label that does not exist"),
        ("cost/site_steps", lambda steps: steps.astype("f4"), "malformed"),
        ("cost/site_steps", lambda steps: steps.astype(object), "rows of numbers"),
        ("word_keys", lambda keys: keys[::-1], "out of order"),
        ("word_keys", lambda _: npy(np.zeros(1, "u4")).replace(b"(1,), } ", b"(99,), }"), "shape"),
    ],
)
def test_impossible_arrays_are_refused(name, change, reason):
    document, arrays = contents("tagger-search")
    arrays[name] = change(arrays[name])
    with pytest.raises(ModelError, match=reason):
        load(packed(document, arrays))


def test_a_loaded_model_can_train_afresh_on_the_templates_of_a_file_that_is_gone(tmp_path):
    (path := tmp_path / "templates").write_text("suffix2[0]\n")
    model = outspace.Tagger(features=path, clusters={"dogs": "01"}).train(TOY)
    path.unlink()
    assert load(dumped(model)).train(TOY).tag(["Dogs", "bark"]) == TOY[0]


def test_the_format_page_names_every_key_and_array():
    page = (Path(__file__).parents[2] / "docs/model-format.md").read_text("utf-8")
    for name in saved.names():
        document, arrays = contents(name)
        for key in [*document, *document["encoder_settings"], *arrays]:
            assert f"{key.rpartition('/')[2]}`" in page


def test_standard_tools_open_a_model():
    path = saved.FOLDER / "tagger-search.bin"
    assert zipfile.Path(path, "model.json").read_text().startswith('{\n "outspace_format": 1,')
    with np.load(path) as arrays:
        assert len(arrays["feature_keys"]) == outspace.load(path).info()["features"]


def save_in_a_process(path, prelude):
    code = f"""if True:
        import os, resource, signal, sys, outspace, outspace.support.atomic
        model = outspace.load(sys.argv[1])
        {prelude}
        try:
            model.save(sys.argv[2])
        except OSError as error:
            print(error.errno, error.filename)
    """
    command = [sys.executable, "-B", "-c", code, saved.FOLDER / "tagger-hc.bin", path]
    return subprocess.run(command, capture_output=True, text=True, timeout=120)


@pytest.fixture
def old_model(tmp_path):
    (tmp_path / "model.bin").write_bytes(original("tagger-search"))
    return tmp_path / "model.bin"


SMALL_DISK = "resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))"


@posix
@pytest.mark.parametrize(
    ("prelude", "killer"),
    [
        # The kernel kills a process that writes past its limit, so this one dies mid-write.
        (
            "resource.setrlimit(resource.RLIMIT_CORE, (0, 0)); "
            f"signal.signal(signal.SIGXFSZ, signal.SIG_DFL); {SMALL_DISK}",
            "SIGXFSZ",
        ),
        ("os.fsync = lambda _: os.kill(os.getpid(), signal.SIGKILL)", "SIGKILL"),
    ],
    ids=["while writing", "after writing"],
)
def test_a_kill_during_save_leaves_the_old_model_whole(old_model, prelude, killer):
    assert save_in_a_process(old_model, prelude).returncode == -getattr(signal, killer)
    assert old_model.read_bytes() == original("tagger-search")


@posix
def test_running_out_of_room_names_the_file_and_leaves_only_the_old_model(old_model):
    assert save_in_a_process(old_model, SMALL_DISK).stdout == f"{errno.EFBIG} {old_model}\n"
    assert old_model.read_bytes() == original("tagger-search")
    assert list(old_model.parent.iterdir()) == [old_model]


@pytest.mark.parametrize("error", [OSError(errno.ENOSPC, "No space left"), KeyboardInterrupt()])
def test_a_failure_at_the_last_moment_leaves_only_the_old_model(old_model, error, monkeypatch):
    def fail(descriptor):
        raise error

    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(type(error)):
        load(original("tagger-hc")).save(old_model)
    assert old_model.read_bytes() == original("tagger-search")
    assert list(old_model.parent.iterdir()) == [old_model]
