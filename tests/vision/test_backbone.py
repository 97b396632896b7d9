"""With tiny vision models that are made here."""

import pickle
import shutil

import numpy as np
import pytest
from commands import run

import outspace
from outspace import GridLabeler

torch = pytest.importorskip("torch", reason="needs the teach extra")
transformers = pytest.importorskip("transformers", reason="needs the teach extra")

from outspace.vision import images  # noqa: E402
from outspace.vision.backbone import backbone  # noqa: E402

COLOURS = np.array([(220, 30, 30), (30, 200, 30), (20, 20, 90)], np.uint8)
CELLS = np.random.default_rng(0).integers(3, size=(12, 4, 5))
MASKS = list(CELLS.repeat(10, 1).repeat(12, 2))
IMAGES = [COLOURS[mask] for mask in MASKS]
SIZES = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
CONFIGS = {
    "dinov2": {**SIZES, "patch_size": 2, "image_size": 16},
    "vit": {**SIZES, "patch_size": 2, "image_size": 16, "intermediate_size": 16},
    "resnet": {"embedding_size": 8, "hidden_sizes": [16], "depths": [1]},
    "bert": {**SIZES, "vocab_size": 8, "intermediate_size": 16},
}


def make(folder, kind="dinov2", seed=0):
    torch.manual_seed(seed)
    config = transformers.AutoConfig.for_model(kind, **CONFIGS[kind])
    transformers.AutoModel.from_config(config).save_pretrained(folder)
    return folder


def trained(features):
    return GridLabeler(grid=(4, 5), features=features, epochs=10).fit(IMAGES[:9], MASKS[:9])


@pytest.mark.parametrize("kind", ["dinov2", "vit", "resnet"])
def test_it_learns_from_a_backbone_and_survives_a_file_and_a_pickle(kind, tmp_path):
    model = trained(make(tmp_path / kind, kind))
    model.save(tmp_path / "model")
    for each in (model, outspace.load(tmp_path / "model"), pickle.loads(pickle.dumps(model))):
        assert each.score(IMAGES[9:], MASKS[9:]) > 0.95
    assert (model.predict_masks(IMAGES[9:])[0] == MASKS[9]).mean() > 0.95
    assert "unit " in str(model.explain(IMAGES[0]))


def test_a_loaded_model_trains_further(tmp_path):
    trained(make(tmp_path / "backbone")).save(tmp_path / "model")
    model = outspace.load(tmp_path / "model").fit(IMAGES[9:], MASKS[9:], resume=True)
    assert model.score(IMAGES, MASKS) > 0.95


def test_a_backbone_that_has_moved_or_changed_is_noticed(tmp_path):
    trained(f"hf:{make(tmp_path / 'old')}").save(tmp_path / "model")
    shutil.move(tmp_path / "old", tmp_path / "new")
    backbone.cache_clear()
    with pytest.raises(outspace.ModelError, match="cannot load"):
        outspace.load(tmp_path / "model").predict(IMAGES)
    assert outspace.load(tmp_path / "model", features=tmp_path / "new").score(IMAGES, MASKS) > 0.95
    make(tmp_path / "old", seed=1)
    with pytest.raises(outspace.ModelError, match="no longer has the weights"):
        outspace.load(tmp_path / "model").predict(IMAGES)


def test_a_model_of_text_is_refused(tmp_path):
    with pytest.raises(outspace.ModelError, match="no model of images"):
        trained(make(tmp_path, "bert"))


def test_the_commands_take_a_backbone_and_its_own_grid(tmp_path, monkeypatch):
    from PIL import Image

    monkeypatch.chdir(tmp_path)
    for name in ("photos", "masks"):
        (tmp_path / name).mkdir()
    for n in range(4):
        Image.fromarray(IMAGES[n]).save(f"photos/{n}.png")
        images.write_mask(f"masks/{n}.png", MASKS[n])
    make(tmp_path / "backbone")
    run("train", "photos", "--masks", "masks", "--model", "m", "--features", "backbone")
    monkeypatch.chdir(tmp_path / "photos")
    assert outspace.load("../m").grid == (20, 20)
    run("label", "0.png", "--model", "../m")
    assert (images.read_mask("0.png.mask.png") == MASKS[0]).mean() > 0.95
