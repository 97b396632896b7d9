"""Every path that the library takes may begin with ~."""

import numpy as np
import pytest
from PIL import Image

import outspace
from outspace.formats import wordlists
from outspace.options import Options

DATA = [[("Dogs", "N"), ("bark", "V")]]


@pytest.fixture
def home(tmp_path, monkeypatch):
    for name in ("home", "work"):
        (tmp_path / name).mkdir()
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path / "work")
    yield tmp_path / "home"
    assert not list((tmp_path / "work").iterdir())


def test_data_templates_and_word_lists(home):
    (home / "data.conll").write_text("Dogs N\nbark V\n")
    (home / "templates").write_text("suffix2[0]\n")
    (home / "places.txt").write_text("New York\n")
    assert list(outspace.read("~/data.conll")) == DATA
    tagger = outspace.Tagger(features="~/templates").train(DATA)
    assert tagger.info()["options"]["features"] == ["bias", "suffix2[0]"]
    assert list(wordlists.read_entries("~/places.txt", "utf-8")) == ["New York"]


def test_models_and_bases(home):
    outspace.load("en-pos").save("~/model.bin")
    assert outspace.load("~/model.bin").tag(["dogs"]) == [("dogs", "NNS")]
    assert outspace.pipeline("~/model.bin")("dogs")[0].label == "NNS"
    assert outspace.Tagger(base="~/model.bin", epochs=1).train(DATA).labels == ["N", "V"]


def test_images_masks_and_backbones(home):
    for name in ("image", "mask"):
        Image.fromarray(np.eye(2, dtype=np.uint8).repeat(8, 0).repeat(8, 1)).save(
            home / f"{name}.png"
        )
    labeler = outspace.GridLabeler(grid=(2, 2), epochs=1).fit(["~/image.png"], ["~/mask.png"])
    assert labeler.predict_masks(["~/image.png"])[0].shape == (16, 16)
    (home / "config.json").write_text("{}")
    assert Options(features="~").backbone == Options(features="hf:~").backbone == str(home)
