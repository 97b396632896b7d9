"""Fine-tune a Hugging Face encoder on gold data, to use it as a teacher."""

from __future__ import annotations

import pathlib
import random
import tempfile
from collections.abc import Callable, Mapping, Sequence
from itertools import chain
from typing import Any

from outspace.distillation.teachers import transformer
from outspace.distillation.teachers.pieces import WindowBuilder, group_by_length
from outspace.distillation.teachers.soft_labels import Sentences
from outspace.search.labels import UNKNOWN, PlainCoding
from outspace.support.pretrained import (
    missing_weights,
    pretrained,
    pretrained_model,
    quietly,
    torch,
)
from outspace.support.progress import Progress

HEADS_FILE = "heads.pt"
_BATCH_PIECES = 900
_EPOCHS = 2
_FEWEST_STEPS = 150  # A little data is passed over more often.
_RATE_TIMES_LAYERS = 8e-4  # A deep model needs smaller steps.
_FASTEST_RATE = 2e-4
_HEAD_SPEEDUP = 5
_WARM_UP = 0.06
_SETTINGS_BY_LAYER = ("layer_types", "mlp_layer_types", "attention_window")


def fine_tune(
    name: str,
    sentences: Sentences,
    gold: Mapping[str, Sequence[Sequence[Any]]],
    folder: pathlib.Path,
    layers: int | None = None,
    epochs: int | None = None,
    seed: int = 0,
) -> None:
    """Write a token classifier to `folder`, which appears only once it is whole.

    `gold` gives each task's labels for all the sentences, with None for unknown. One model may
    learn several tasks, and then labels text for all of them at the price of one.
    """
    torch.manual_seed(seed)
    codings = {task: PlainCoding.fit(outputs) for task, outputs in gold.items()}
    config = encoder_config(name, layers)
    config.num_labels = 2 * sum(len(coding.names) for coding in codings.values())
    config.outspace_tasks = [(task, list(coding.names)) for task, coding in codings.items()]
    model, builder = load_encoder("AutoModelForTokenClassification", name, config, sentences)
    windows = builder.windows(sentences)
    targets = {task: torch.as_tensor(codings[task].encode(gold[task])).long() for task in gold}

    def loss_of(numbers: list[int]) -> Any:
        batch = builder.batch([windows[number] for number in numbers])
        scores = transformer.word_scores(model, batch)
        return sum(summed_loss(scores[task], known[batch.words]) for task, known in targets.items())

    in_body = set(map(id, model.base_model.parameters()))
    head = [each for each in model.parameters() if id(each) not in in_body]
    steps = minibatches([len(window.pieces) for window in windows], epochs, seed)
    descend(model.base_model, head, steps, loss_of)
    save(folder, model, builder)


def load_encoder(kind: str, name: str, config: Any, words: Sentences) -> tuple[Any, WindowBuilder]:
    """Load a model to fine-tune on `words`. Only a head or a pooler may lack its weights."""
    model, missing = pretrained_model(kind, name, config=config)
    prefix = "" if model.base_model is model else f"{model.base_model_prefix}."
    if in_body := [key for key in missing if key.startswith(prefix) and "pooler" not in key]:
        raise missing_weights(name, in_body)
    model.train().get_input_embeddings().requires_grad_(False)  # Most pieces are not in the data.
    builder = transformer.builder_of(name, model)
    builder.check(words)
    return model, builder


def encoder_config(name: str, layers: int | None) -> Any:
    """Return an encoder's configuration, cut to its first `layers`."""
    config = pretrained("AutoConfig", name)
    if layers and layers < config.num_hidden_layers:
        config.num_hidden_layers = layers
        for key in _SETTINGS_BY_LAYER:
            if isinstance(values := vars(config).get(key), list):
                setattr(config, key, values[:layers])
    return config


def minibatches(
    sizes: list[int],
    epochs: int | None,
    seed: int,
    fewest: int | None = None,
    n_pieces: int = _BATCH_PIECES,
) -> list[list[int]]:
    """Return the numbers of each step's items, in enough epochs to make the `fewest` steps."""
    rng = random.Random(seed)
    passes: list[list[list[int]]] = []
    while len(passes) < (epochs or _EPOCHS) or sum(map(len, passes)) < (fewest or _FEWEST_STEPS):
        groups = group_by_length(sizes, n_pieces, rng.sample(range(len(sizes)), len(sizes)))
        passes.append(rng.sample(groups, len(groups)))
    return list(chain.from_iterable(passes))


def summed_loss(scores: Any, known: Any) -> Any:
    """Return the cross-entropy, summed over the words whose label is not UNKNOWN."""
    return torch.nn.functional.cross_entropy(
        scores.float(), known.to(scores.device), ignore_index=UNKNOWN, reduction="sum"
    )


def descend(
    encoder: Any, head: list[Any], steps: list[list[int]], loss_of: Callable[[list[int]], Any]
) -> None:
    """Train the encoder and the `head` parameters with AdamW, a step for each minibatch."""
    body = [each for each in encoder.parameters() if each.requires_grad]
    rate = min(_RATE_TIMES_LAYERS / encoder.config.num_hidden_layers, _FASTEST_RATE)
    groups = [{"params": body}, {"params": head, "lr": _HEAD_SPEEDUP * rate}]
    optimizer = torch.optim.AdamW(groups, rate, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda step: min((step + 1) / (_WARM_UP * len(steps)), 1 - step / len(steps))
    )
    device = encoder.device
    for numbers in Progress(steps, desc="fine-tuning", unit=" steps", disable=None):
        with torch.autocast(device.type, torch.bfloat16, _has_half_precision(device)):
            loss = loss_of(numbers)
        (loss / _BATCH_PIECES).backward()
        torch.nn.utils.clip_grad_norm_([*body, *head], 1.0)
        optimizer.step()
        schedule.step()
        optimizer.zero_grad()


def save(folder: pathlib.Path, model: Any, builder: WindowBuilder, heads: Any = None) -> None:
    """Write a model, its tokenizer and any `heads` to a folder that appears once it is whole."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch, quietly():
        draft = pathlib.Path(scratch, "teacher")
        model.save_pretrained(draft)
        builder.tokenizer.save_pretrained(draft)
        if heads is not None:
            torch.save(heads.state_dict(), draft / HEADS_FILE)
        draft.rename(folder)


def _has_half_precision(device: Any) -> bool:
    """Return whether bfloat16 is native; where it is emulated, float32 is faster."""
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return bool(device.type == "cpu" and torch.cpu._is_avx512_bf16_supported())
