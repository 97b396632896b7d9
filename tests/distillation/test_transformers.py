"""With a tiny transformer that is made here."""

import numpy as np
import pytest
from noisy_tasks import examples
from students import QUICK, text

import outspace

torch = pytest.importorskip("torch", reason="needs the teach extra")
transformers = pytest.importorskip("transformers", reason="needs the teach extra")

from outspace.distillation.teachers import finetuning  # noqa: E402
from outspace.distillation.teachers.transformer import TransformerTeacher  # noqa: E402

LETTERS = "abcdefghijklmnopqrstuvwxyz"
LABELS = ["O", "B-X", "I-X"]


def make(folder, kind):
    """Its pieces are letters, and it holds 48 of them."""
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *LETTERS, *(f"##{c}" for c in LETTERS)]
    folder.mkdir()
    (folder / "vocab.txt").write_text("\n".join(pieces))
    transformers.BertTokenizerFast.from_pretrained(folder).save_pretrained(folder)
    sizes = {"hidden_size": 32, "intermediate_size": 32, "max_position_embeddings": 48}
    config = transformers.BertConfig(
        vocab_size=len(pieces), num_hidden_layers=2, num_attention_heads=2, **sizes
    )
    config.id2label = dict(enumerate(LABELS))
    torch.manual_seed(0)
    model = getattr(transformers, kind)(config)
    with torch.no_grad():  # so that a piece outweighs its place and its neighbours
        model.get_input_embeddings().weight *= 300
    model.save_pretrained(folder)
    return folder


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
    monkeypatch.setattr("outspace.distillation.teachers.labelling._ask", None)
    assert outspace.teach(encoder, text(200), gold, **options).labels == model.labels


def test_one_pass_over_the_text_serves_every_task(tmp_path, monkeypatch):
    words, encoder = text(50), make(tmp_path / "encoder", "BertModel")
    tasks = {names: [[names[len(w) % 2] for w in each] for each in words] for names in ("AB", "CD")}
    monkeypatch.setattr(finetuning, "_FEWEST_STEPS", 2)
    finetuning.fine_tune(str(encoder), words, tasks, folder := tmp_path / "both")
    assert set(outspace.teach(folder, words, label="AB", cache=tmp_path).labels) == set("AB")
    monkeypatch.setattr("outspace.distillation.teachers.labelling._ask", None)
    assert set(outspace.teach(folder, words, label="CD", cache=tmp_path).labels) == set("CD")


def test_a_folder_without_weights_is_named(tmp_path):
    (tmp_path / "config.json").write_text("{}")
    with pytest.raises(outspace.ModelError, match="cannot load the Hugging Face model"):
        outspace.teach(tmp_path, text(30), cache=tmp_path)
