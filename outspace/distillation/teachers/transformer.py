"""Use a Hugging Face token classifier as a teacher."""

from __future__ import annotations

import pathlib
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from outspace.distillation.teachers.label_names import cleaned_names
from outspace.distillation.teachers.pieces import Batch, WindowBuilder, group_by_length
from outspace.distillation.teachers.soft_labels import (
    ONLY_TASK,
    Sentences,
    SoftLabels,
    Teacher,
    folder_key,
)
from outspace.support.pretrained import (
    loading,
    missing_weights,
    pretrained,
    pretrained_model,
    torch,
    transformers,
)

BATCH_PIECES = {"cpu": 1_024, "cuda": 16_384, "mps": 4_096}
# Rounding depends on what else is in a batch, and far more so in eight bits.
_FLOAT_NOISE, _QUANTIZED_NOISE = 0.002, 0.05


def version_of(name: str) -> str:
    """Return a key that changes with the model: a folder's file dates, or the Hub's commit."""
    if key := folder_key(name):
        return key
    with loading(name):
        config = pathlib.Path(transformers.utils.cached_file(name, "config.json"))
    return f"{name} {config.parent.name}"  # The cache names a snapshot after its commit.


def is_classifier(name: str) -> bool:
    kinds = pretrained("AutoConfig", name).architectures or ()
    return any(kind.endswith("ForTokenClassification") for kind in kinds)


def builder_of(name: str, model: Any) -> WindowBuilder:
    tokenizer = pretrained("AutoTokenizer", name, add_prefix_space=True)
    n_positions = getattr(model.config, "max_position_embeddings", 512)
    return WindowBuilder(tokenizer, n_positions, model.get_input_embeddings().num_embeddings)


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
    tasks = dict(model.config.outspace_tasks)
    each = (at_first[firsts] + at_last[lasts]).split([len(names) for names in tasks.values()], 1)
    return dict(zip(tasks, each, strict=True))


@dataclass(frozen=True)
class TransformerTeacher(Teacher):
    name: str
    quantize: bool = False
    labels: tuple[str, ...] | None = None  # the user's names for the classifier's outputs

    @cached_property
    def identity(self) -> str:
        return f"hf {version_of(self.name)} {self.quantize}"

    @property
    def noise(self) -> float:
        return _QUANTIZED_NOISE if self.quantize else _FLOAT_NOISE

    def check(self, sentences: Sentences) -> None:
        _loaded(self.name, self.quantize, self.identity)[1].check(sentences)

    def __call__(self, sentences: Sentences) -> dict[str, SoftLabels]:
        model, builder = _loaded(self.name, self.quantize, self.identity)
        tasks, n_words = self._tasks(model.config), sum(map(len, sentences))
        found = {task: np.empty((n_words, len(names)), np.float32) for task, names in tasks.items()}
        windows = builder.windows(sentences)
        sizes = [len(window.pieces) for window in windows]
        for numbers in group_by_length(sizes, BATCH_PIECES[model.device.type]):
            batch = builder.batch([windows[number] for number in numbers])
            with torch.inference_mode():
                for task, scores in word_scores(model, batch).items():
                    found[task][batch.words] = scores.softmax(dim=1).cpu().numpy()
        return {task: SoftLabels.likeliest(names, found[task]) for task, names in tasks.items()}

    def _tasks(self, config: Any) -> dict[str, Sequence[Any]]:
        """Return each task's label for each of its outputs, or None for an output to ignore."""
        if hasattr(config, "outspace_tasks"):
            return dict(config.outspace_tasks)
        names = self.labels or [config.id2label[number] for number in range(config.num_labels)]
        if len(names) != config.num_labels:
            raise ValueError(f"the teacher has {config.num_labels} labels, not {len(names)}")
        return {ONLY_TASK: cleaned_names(names)}


@lru_cache(maxsize=1)
def _loaded(name: str, quantize: bool, identity: str) -> tuple[Any, WindowBuilder]:
    """Load a model once for each process, and again when its `identity` changes."""
    model, missing = pretrained_model("AutoModelForTokenClassification", name)
    if missing:
        raise missing_weights(name, missing)
    if quantize and model.device.type == "cpu":
        quantize_in_place(model.base_model)
    return model, builder_of(name, model)


def quantize_in_place(module: Any) -> None:
    """Make the module's linear layers multiply in eight bits, if this PyTorch can."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # PyTorch is moving this to a package of its own.
        try:
            from torch.ao.quantization import per_channel_dynamic_qconfig, quantize_dynamic
        except ImportError:
            return
        if torch.backends.quantized.engine != "none":
            quantize_dynamic(module, {torch.nn.Linear: per_channel_dynamic_qconfig}, inplace=True)
