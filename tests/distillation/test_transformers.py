"""With a tiny transformer that is made here."""

import json
import shutil
import sys

import numpy as np
import pytest
from noisy_tasks import examples
from students import QUICK, text
from tiny_transformers import LETTERS, make

import outspace

torch = pytest.importorskip("torch", reason="needs the teach extra")
transformers = pytest.importorskip("transformers", reason="needs the teach extra")

from outspace.distillation.teachers import finetuning  # noqa: E402
from outspace.distillation.teachers.transformer import TransformerTeacher, version_of  # noqa: E402


def saved_shards(cache):
    dates = {path: path.stat().st_mtime_ns for path in cache.rglob("*.npz")}
    assert dates
    return dates


@pytest.fixture(scope="module")
def classifier(tmp_path_factory):
    return make(tmp_path_factory.mktemp("models") / "classifier", "BertForTokenClassification")


def test_a_sentence_longer_than_the_window_is_labelled_whole(classifier):
    teacher, rng = TransformerTeacher(str(classifier)), np.random.default_rng(0)
    words = [
        *("".join(rng.choice(list(LETTERS), n % 9 + 1)) for n in range(300)),
        "x" * 90,
        "\u200b",
    ]
    (together,), (alone,) = (teacher(s).values() for s in ([words], [[word] for word in words]))
    assert len(set(alone.best())) > 1
    assert np.abs(together.dense() - alone.dense()).max() < 0.01
    assert np.abs(together.dense() - np.roll(alone.dense(), 1, axis=0)).max() > 0.03


@pytest.mark.parametrize("quantize", [False, True])
def test_a_token_classifier_teaches_as_it_is(classifier, tmp_path, quantize):
    options = {"cache": tmp_path, "quantize": quantize, **QUICK}
    model = outspace.teach(f"hf:{classifier}", text(100), **options)
    assert type(model) is outspace.Chunker and "B-X" in model.labels
    assert model.info()["training"]["teacher"] == "hf:classifier"
    before = saved_shards(tmp_path)
    outspace.teach(f"hf:{classifier}", text(100), **options | {"epochs": 1})
    assert saved_shards(tmp_path) == before


def test_an_encoder_is_fine_tuned_once(tmp_path, monkeypatch):
    encoder = make(tmp_path / "encoder", "BertModel")
    gold = [[(w, "AB"[w[-1] in "es"]) for w in words] for words in examples("tagger", 100)[0]]
    with pytest.raises(ValueError, match="give gold data"):
        outspace.teach(encoder, text(200), cache=tmp_path)
    monkeypatch.setattr(finetuning, "_FASTEST_RATE", 0.01)
    monkeypatch.setattr(finetuning, "_RATE_TIMES_LAYERS", 0.01)
    monkeypatch.setattr(finetuning, "_FEWEST_STEPS", 40)
    options = {"cache": tmp_path, "teacher_layers": 1, **QUICK}
    model = outspace.teach(encoder, text(200), gold, **options)
    assert model.accuracy(gold) > 0.95 and model.info()["training"]["agreement"] > 0.95
    monkeypatch.setattr(finetuning, "fine_tune", None)
    before = saved_shards(tmp_path)
    assert outspace.teach(encoder, text(200), gold, **options).labels == model.labels
    assert saved_shards(tmp_path) == before


def test_one_pass_over_the_text_serves_every_task(tmp_path, monkeypatch):
    words, encoder = text(50), make(tmp_path / "encoder", "BertModel")
    tasks = {names: [[names[len(w) % 2] for w in each] for each in words] for names in ("AB", "CD")}
    monkeypatch.setattr(finetuning, "_FEWEST_STEPS", 2)
    finetuning.fine_tune(str(encoder), words, tasks, folder := tmp_path / "both")
    assert set(outspace.teach(folder, words, label="AB", cache=tmp_path).labels) == set("AB")
    before = saved_shards(tmp_path)
    assert set(outspace.teach(folder, words, label="CD", cache=tmp_path).labels) == set("CD")
    assert saved_shards(tmp_path) == before


def test_a_folder_without_weights_is_named(tmp_path):
    (tmp_path / "config.json").write_text("{}")
    with pytest.raises(outspace.ModelError, match="cannot load the Hugging Face model"):
        outspace.teach(tmp_path, text(30), cache=tmp_path)


def set_config(folder, **settings):
    path = folder / "config.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | settings))


def without_tokenizer(folder):
    for path in (*folder.glob("tokenizer*"), folder / "vocab.txt"):
        path.unlink()


def without_head(folder):
    transformers.AutoModel.from_pretrained(folder).save_pretrained(folder)
    set_config(folder, architectures=["BertForTokenClassification"])


def cut_off(folder):
    (path := folder / "model.safetensors").write_bytes(path.read_bytes()[:-100])


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (without_tokenizer, "tokenizer of .*broken knows few|cannot load .*broken"),
        (without_head, "broken lacks weights, such as classifier"),
        (lambda folder: set_config(folder, num_hidden_layers=3), "broken lacks weights"),
        (cut_off, "cannot load .*broken"),
    ],
)
def test_a_broken_teacher_is_refused(classifier, tmp_path, spoil, message):
    spoil(folder := shutil.copytree(classifier, tmp_path / "broken"))
    with pytest.raises(outspace.ModelError, match=message):
        outspace.teach(folder, text(30), cache=tmp_path)


@pytest.mark.parametrize("spoil", [without_tokenizer, lambda f: set_config(f, num_hidden_layers=3)])
def test_a_broken_encoder_is_not_fine_tuned(tmp_path, spoil):
    spoil(folder := make(tmp_path / "broken", "BertModel"))
    with pytest.raises(outspace.ModelError, match="broken"):
        outspace.teach(folder, text(30), [[("fish", "N")]], cache=tmp_path)


def test_numbered_labels_need_names(tmp_path):
    folder = make(tmp_path / "m", "BertForTokenClassification", [f"LABEL_{n}" for n in range(4)])
    options = {"cache": tmp_path, "units": 32, "epochs": 1}
    with pytest.raises(ValueError, match="name them in that order with teacher_labels"):
        outspace.teach(folder, text(30), **options)
    with pytest.raises(ValueError, match="has 4 labels, not 2"):
        outspace.teach(folder, text(30), teacher_labels=["O", "PER"], **options)
    model = outspace.teach(folder, text(30), teacher_labels="B-O,I-O,PER,X", **options)
    assert type(model) is outspace.Chunker
    assert {label[2:] for label in model.labels} == {"", "PER"}


def test_weights_of_sixteen_bits_are_run_in_float32(classifier, tmp_path):
    folder = shutil.copytree(classifier, tmp_path / "half")
    model = transformers.AutoModelForTokenClassification.from_pretrained(folder)
    model.to(torch.bfloat16).save_pretrained(folder)
    (half,) = TransformerTeacher(str(folder), True)(text(5)).values()
    (full,) = TransformerTeacher(str(classifier))(text(5)).values()
    assert np.abs(half.dense() - full.dense()).max() < 0.02


def test_without_pytorchs_quantization_it_runs_in_floats(classifier, monkeypatch):
    (floats,) = TransformerTeacher(str(classifier))(text(5)).values()
    monkeypatch.setitem(sys.modules, "torch.ao.quantization", None)
    (fallback,) = TransformerTeacher(str(classifier), True)(text(5)).values()
    assert fallback.distance(floats) == 0


def test_layers_are_cut_with_their_types(tmp_path, monkeypatch):
    folder = make(tmp_path / "encoder", "ModernBertModel", num_hidden_layers=3)
    monkeypatch.setattr(finetuning, "_FEWEST_STEPS", 1)
    finetuning.fine_tune(str(folder), [["a", "b"]], {"label": ["AB"]}, tmp_path / "tuned", 2)
    assert transformers.AutoConfig.from_pretrained(tmp_path / "tuned").num_hidden_layers == 2


def test_a_hub_models_version_is_its_commit(monkeypatch):
    for commit in ("a" * 40, "b" * 40):
        path = f"hub/models--org--name/snapshots/{commit}/config.json"
        monkeypatch.setattr(transformers.utils, "cached_file", lambda *_, path=path: path)
        assert commit in version_of("org/name")
