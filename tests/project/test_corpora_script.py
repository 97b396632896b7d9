import gzip
import importlib.util
import pickle
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from outspace.vision import images


@pytest.fixture(scope="module")
def script():
    path = Path(__file__).parents[2] / "corpora" / "prepare.py"
    spec = importlib.util.spec_from_file_location("prepare", path)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


@pytest.fixture
def download(tmp_path):
    def save(name, data):
        path = tmp_path / "downloads" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
        return path

    return save


@pytest.fixture
def run(script, tmp_path):
    return lambda: script.main([str(tmp_path / "out"), "--from", str(tmp_path / "downloads")])


def test_the_prepared_corpora_have_their_counts(script, corpora, capsys):
    assert script.main([str(corpora)]) == 0
    assert capsys.readouterr().out.count(": ok") == len(script.CORPORA)


def test_nested_gzipped_files_are_laid_out_and_wrong_counts_reported(download, run, capsys):
    download("conll2000/a b/train.txt.gz", gzip.compress(b"Hi UH O\n"))
    download("conll2000/test.txt", b"Hi UH O\n")
    assert run() == 1
    assert "train.txt has 1 inputs and 1 labels, not 8,936 and 211,727" in capsys.readouterr().err


def test_a_missing_file_is_named(download, run, capsys):
    download("ocr/other.zip", b"")
    assert run() == 1
    assert "holds no letter.data.gz" in capsys.readouterr().err


def test_the_downloads_are_never_overwritten(script, download):
    folder = str(download("ocr/letter.data", b"").parents[1])
    with pytest.raises(SystemExit):
        script.main([folder, "--from", folder])


def test_nettalk_is_decoded(corpora, download, run, tmp_path):
    for path in (corpora / "nettalk").glob("nettalk*"):
        download(f"nettalk/{path.name}", path.read_bytes())
    assert run() == 0
    for name in ("nettalk/train.tsv", "nettalk/test.tsv"):
        assert (tmp_path / "out" / name).read_bytes() == (corpora / name).read_bytes()


def test_scene_regions_become_masks(script, download, tmp_path):
    source = download("iccv09Data/labels/7.regions.txt", b"-1 0\n7 3\n").parents[1]
    (source / "images").mkdir()
    Image.new("RGB", (2, 2)).save(source / "images/7.jpg")
    script.lay_out_scenes(source, tmp_path)
    assert images.read_mask(tmp_path / "labels/7.png").tolist() == [[255, 0], [7, 3]]


def test_the_scene_split_is_the_benchmarks(script, corpora):
    scenes = corpora / "stanford-background"
    split = script.split_scenes([photo.stem for photo in (scenes / "images").iterdir()])
    for part in ("train", "val", "test"):
        assert sorted(split[part]) == (scenes / f"{part}.txt").read_text().split()
    assert list(script.SCENE_CLASSES) == (scenes / "classes.txt").read_text().split()


def test_snakes_are_unpickled(script, download, tmp_path):
    x, y = np.arange(6, dtype=np.uint8).reshape(1, 2, 3), np.array([[0, 10]])
    data = {"X_train": [x], "Y_train": [y], "X_test": [], "Y_test": []}
    script.lay_out_snakes(download("snakes.pickle", pickle.dumps(data, 4)).parent, tmp_path)
    with np.load(tmp_path / "train.npz") as arrays:
        assert (arrays["x000"].tolist(), arrays["y000"].tolist()) == (x.tolist(), y.tolist())


def test_a_pickle_of_anything_but_arrays_is_refused(download, run, capsys):
    download("snakes/snakes.pickle", pickle.dumps(print))
    assert run() == 1
    assert "not only arrays" in capsys.readouterr().err
