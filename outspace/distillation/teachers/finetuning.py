"""Fine-tune a Hugging Face encoder on gold data, to use it as a teacher."""

from __future__ import annotations

import pathlib
import random
import tempfile
from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Any

from outspace.distillation.teachers import transformer
from outspace.distillation.teachers.pieces import group_by_length
from outspace.distillation.teachers.soft_labels import Sentences
from outspace.search.labels import UNKNOWN, PlainCoding
from outspace.support.pretrained import missing_weights, pretrained, pretrained_model, torch
from outspace.support.progress import Progress

_BATCH_PIECES = 900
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
    epochs: int = 2,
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
    model, missing = pretrained_model("AutoModelForTokenClassification", name, config=config)
    if in_body := [key for key in missing if key.startswith(f"{model.base_model_prefix}.")]:
        raise missing_weights(name, in_body)
    model.train().get_input_embeddings().requires_grad_(False)  # Most pieces are not in the data.
    builder = transformer.builder_of(name, model)
    builder.check(sentences)
    steps = _steps(builder.windows(sentences), epochs, random.Random(seed))
    optimizer, schedule = _optimizer(model, len(steps))
    targets = {task: torch.as_tensor(codings[task].encode(gold[task])).long() for task in gold}
    for windows in Progress(steps, desc="fine-tuning", unit=" steps", disable=None):
        batch = builder.batch(windows)
        with torch.autocast(model.device.type, torch.bfloat16, _has_half_precision(model.device)):
            scores = transformer.word_scores(model, batch)
        losses = [
            torch.nn.functional.cross_entropy(
                scores[task],
                known[batch.words].to(model.device),
                ignore_index=UNKNOWN,
                reduction="sum",
            )
            for task, known in targets.items()
        ]
        (torch.stack(losses).sum() / _BATCH_PIECES).backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimizer.step()
        schedule.step()
        optimizer.zero_grad()
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        draft = pathlib.Path(scratch, "teacher")
        model.save_pretrained(draft)
        builder.tokenizer.save_pretrained(draft)
        draft.rename(folder)


def encoder_config(name: str, layers: int | None) -> Any:
    """Return an encoder's configuration, cut to its first `layers`."""
    config = pretrained("AutoConfig", name)
    if layers and layers < config.num_hidden_layers:
        config.num_hidden_layers = layers
        for key in _SETTINGS_BY_LAYER:
            if isinstance(values := vars(config).get(key), list):
                setattr(config, key, values[:layers])
    return config


def _steps(windows: list[Any], epochs: int, rng: random.Random) -> list[list[Any]]:
    passes: list[list[list[Any]]] = []
    while len(passes) < epochs or sum(map(len, passes)) < _FEWEST_STEPS:
        groups = group_by_length(rng.sample(windows, len(windows)), _BATCH_PIECES)
        passes.append(rng.sample(groups, len(groups)))
    return list(chain.from_iterable(passes))


def _optimizer(model: Any, n_steps: int) -> tuple[Any, Any]:
    body = [each for each in model.base_model.parameters() if each.requires_grad]
    in_body = set(map(id, model.base_model.parameters()))
    head = [each for each in model.parameters() if id(each) not in in_body]
    rate = min(_RATE_TIMES_LAYERS / model.config.num_hidden_layers, _FASTEST_RATE)
    groups = [{"params": body}, {"params": head, "lr": _HEAD_SPEEDUP * rate}]
    optimizer = torch.optim.AdamW(groups, rate, fused=True)

    def factor(step: int) -> float:
        return min((step + 1) / (_WARM_UP * n_steps), 1 - step / n_steps)

    return optimizer, torch.optim.lr_scheduler.LambdaLR(optimizer, factor)


def _has_half_precision(device: Any) -> bool:
    """Return whether bfloat16 is native; where it is emulated, float32 is faster."""
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return bool(device.type == "cpu" and torch.cpu._is_avx512_bf16_supported())
