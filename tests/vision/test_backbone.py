"""With tiny vision models that are made here."""

import pickle
import shutil
import zipfile
from dataclasses import replace

import numpy as np
import pytest
from builders import write_mask
from commands import run

import outspace
from outspace import GridLabeler

torch = pytest.importorskip("torch", reason="needs the teach extra")
transformers = pytest.importorskip("transformers", reason="needs the teach extra")

from outspace.vision import backbone as backbones  # noqa: E402
from outspace.vision import embeddings, images  # noqa: E402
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
    "convnext": {"num_stages": 2, "hidden_sizes": [8, 8], "depths": [1, 1], "patch_size": 2},
    "swin": {"embed_dim": 8, "depths": [1, 1], "num_heads": [1, 1], "patch_size": 2},
    "bert": {**SIZES, "vocab_size": 8, "intermediate_size": 16},
}


def make(folder, kind="dinov2", seed=0, auto="AutoModel"):
    torch.manual_seed(seed)
    config = transformers.AutoConfig.for_model(kind, **CONFIGS[kind])
    getattr(transformers, auto).from_config(config).save_pretrained(folder)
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
    with pytest.raises(outspace.ModelError, match="old, which is not on this machine"):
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
        write_mask(f"masks/{n}.png", MASKS[n])
    make(tmp_path / "backbone")
    run("train", "photos", "--masks", "masks", "--model", "m", "--features", "backbone")
    monkeypatch.chdir(tmp_path / "photos")
    assert outspace.load("../m").grid == (20, 20)
    run("label", "0.png", "--model", "../m")
    assert (images.read_mask("0.png.mask.png") == MASKS[0]).mean() > 0.95


@pytest.mark.parametrize("kind", ["resnet", "convnext", "swin", "vit"])
def test_every_cell_gets_a_vector_of_its_own(kind, tmp_path):
    noise = np.random.default_rng(0).integers(256, size=(100, 100, 3), dtype=np.uint8)
    describer = embeddings.describer(str(make(tmp_path, kind)))
    assert describer.preprocessing.stride == (2 if kind == "vit" else 4)
    assert len(np.unique(describer(noise, (20, 20)).reshape(400, -1), axis=0)) == 400


def test_a_classifiers_file_serves_in_another_process_and_for_files_of_format_2(tmp_path):
    folder = make(tmp_path / "vit", "vit", auto="AutoModelForImageClassification")
    trained(folder).save(tmp_path / "model")
    backbone.cache_clear()
    assert outspace.load(tmp_path / "model").score(IMAGES, MASKS) > 0.95
    weights = transformers.AutoModel.from_pretrained(folder).parameters()
    with_random_pooler = sum(each.double().abs().sum().item() for each in weights)
    assert backbone(str(folder)).has_checksum(with_random_pooler)
    assert not backbone(str(folder)).has_checksum(with_random_pooler * 1.05)


def test_a_file_of_format_2_keeps_the_stride_that_it_learned_with(tmp_path):
    old = replace(embeddings.describer(str(make(tmp_path, "resnet"))), preprocessing=None)
    expected = old.find().features(IMAGES[0], (4, 5), old.find().measured._replace(stride=16))
    np.testing.assert_array_equal(old(IMAGES[0], (4, 5)), expected)


def test_a_backbone_that_lacks_weights_that_it_uses_is_refused(tmp_path):
    config = transformers.AutoConfig.from_pretrained(make(tmp_path, "vit"), num_hidden_layers=2)
    config.save_pretrained(tmp_path)
    with pytest.raises(outspace.ModelError, match="lacks weights"):
        trained(tmp_path)


def test_a_file_holds_no_path_and_starts_no_download(tmp_path, monkeypatch):
    trained(make(tmp_path / "secret" / "eyes")).save(tmp_path / "model")
    assert "secret" not in zipfile.Path(tmp_path / "model", "model.json").read_text()
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "another machine"))
    load = backbones.pretrained_model

    def locally(*arguments, local_files_only):
        assert local_files_only
        return load(*arguments, local_files_only=True)

    monkeypatch.setattr(backbones, "pretrained_model", locally)
    model = outspace.load(tmp_path / "model")
    for use in (model.score, lambda *data: model.fit(*data, resume=True)):
        with pytest.raises(ValueError, match="hf download -- eyes"):
            use(IMAGES, MASKS)
    monkeypatch.chdir(tmp_path / "secret")
    assert model.score(IMAGES, MASKS) > 0.95
