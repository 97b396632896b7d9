"""Use a Hugging Face token classifier as a teacher."""

from __future__ import annotations

import warnings
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from outspace.distillation.teachers.pieces import Batch, WindowBuilder, group_by_length
from outspace.distillation.teachers.soft_labels import ONLY_TASK, Sentences, SoftLabels, folder_key
from outspace.support.pretrained import best_device, pretrained, torch

_BATCH_PIECES = {"cpu": 1_024, "cuda": 16_384, "mps": 4_096}


def version_of(name: str) -> str:
    """Return a key that changes with the model's weights."""
    commit = getattr(pretrained("AutoConfig", name), "_commit_hash", "")
    return folder_key(name) or f"{name} {commit}"


def is_classifier(name: str) -> bool:
    kinds = pretrained("AutoConfig", name).architectures or ()
    return any(kind.endswith("ForTokenClassification") for kind in kinds)


def tokenizer_of(name: str) -> Any:
    return pretrained("AutoTokenizer", name, add_prefix_space=True)


def builder_of(tokenizer: Any, model: Any) -> WindowBuilder:
    return WindowBuilder(tokenizer, getattr(model.config, "max_position_embeddings", 512))


def word_scores(model: Any, batch: Batch) -> dict[str, Any]:
    """Return [words, labels] scores for each task.

    A model that `fine_tune` made has two outputs for each label: one is read at a word's first
    piece and one at its last, which holds the ending. Any other is read at the first piece.
    """
    pieces, is_piece, _, firsts, lasts = (torch.as_tensor(x, device=model.device) for x in batch)
    scores = model(input_ids=pieces, attention_mask=is_piece).logits.flatten(0, 1).float()
    if not hasattr(model.config, "outspace_tasks"):
        return {ONLY_TASK: scores[firsts]}
    at_first, at_last = scores.chunk(2, dim=1)
    tasks = tasks_of(model)
    each = (at_first[firsts] + at_last[lasts]).split([len(names) for names in tasks.values()], 1)
    return dict(zip(tasks, each, strict=True))


def tasks_of(model: Any) -> dict[str, list[Any]]:
    config = model.config
    own = [(ONLY_TASK, [config.id2label[number] for number in range(config.num_labels)])]
    return dict(getattr(config, "outspace_tasks", own))


@dataclass(frozen=True)
class TransformerTeacher:
    name: str
    quantize: bool = False

    @cached_property
    def identity(self) -> str:
        return f"hf {version_of(self.name)} {self.quantize}"

    def __call__(self, sentences: Sentences) -> dict[str, SoftLabels]:
        model, builder = _loaded(self.name, self.quantize, self.identity)
        tasks, n_words = tasks_of(model), sum(map(len, sentences))
        found = {task: np.empty((n_words, len(names)), np.float32) for task, names in tasks.items()}
        for windows in group_by_length(
            builder.windows(sentences), _BATCH_PIECES[model.device.type]
        ):
            batch = builder.batch(windows)
            with torch.inference_mode():
                for task, scores in word_scores(model, batch).items():
                    found[task][batch.words] = scores.softmax(dim=1).cpu().numpy()
        return {task: SoftLabels.likeliest(names, found[task]) for task, names in tasks.items()}


@lru_cache(maxsize=1)
def _loaded(name: str, quantize: bool, identity: str) -> tuple[Any, WindowBuilder]:
    """Load a model once for each process, and again when its `identity` changes."""
    model = pretrained("AutoModelForTokenClassification", name).to(best_device()).eval()
    if quantize and model.device.type == "cpu":
        quantize_in_place(model.base_model)
    return model, builder_of(tokenizer_of(name), model)


def quantize_in_place(module: Any) -> None:
    """Make the module's linear layers multiply in eight bits."""
    from torch.ao import quantization

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # PyTorch is moving this to a package of its own.
        recipe = {torch.nn.Linear: quantization.per_channel_dynamic_qconfig}
        quantization.quantize_dynamic(module, recipe, inplace=True)
