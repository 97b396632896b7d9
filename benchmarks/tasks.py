"""Each benchmark task: its data, its front end and its measure."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache, partial
from itertools import compress
from typing import Any, Literal

import loaders
import numpy as np
from loaders import Examples

import outspace
from outspace import metrics
from outspace.features import presets
from outspace.features.text import TextEncoder
from outspace.vision import images, patches

# What to score on. Quick is a small slice of the training and development data.
Split = Literal["test", "dev", "quick"]
Labels = Sequence[Sequence[Any]]

_QUICK_INPUTS = 40


@dataclass(frozen=True)
class Task:
    """A task for SequenceLabeler. `load` takes the name of a part, and a fold if there are any."""

    load: Callable[..., Examples]
    folds: int = 1
    has_dev: bool = False  # if so, one model serves for both the test and development data
    options: dict[str, Any] = field(default_factory=dict)  # those that describe the data

    def parts(self, split: Split, fold: int) -> tuple[Examples, Examples]:
        """The examples to train on, and those to score."""
        load = partial(self.load, fold=fold) if self.folds > 1 else self.load
        train = load("train")
        if split == "test":
            return train, load("test")
        train, dev = (train, load("dev")) if self.has_dev else _held_out(train)
        return (train, dev) if split == "dev" else (self._sample(train), self._sample(dev))

    def fit(self, examples: Examples, options: dict[str, Any]) -> Any:
        return outspace.SequenceLabeler(**options).fit(*examples)

    def ready(self, examples: Examples) -> Examples:
        """Inputs with any slow measuring done, and their labels as flat lists."""
        return examples

    def score(self, gold: Labels, predicted: Labels) -> float:
        return 100 * metrics.token_scores(gold, predicted).accuracy

    @property
    def templates(self) -> list[str]:
        """Those behind `strings`, where they are the package's own."""
        return []

    def strings(self, item: Any) -> list[list[str]]:
        """Our features of each site, for CRFsuite."""
        if isinstance(item, np.ndarray):
            return [["bias", *map(str, np.flatnonzero(pixels))] for pixels in item]
        return [["bias", *features] for features in item]

    def _sample(self, examples: Examples, size: int = _QUICK_INPUTS) -> Examples:
        inputs, labels = examples
        step = max(1, len(inputs) // size)
        return inputs[::step], labels[::step]


@dataclass(frozen=True)
class TextTask(Task):
    preset: str = "pos"  # what the front end picks for this data

    def fit(self, examples: Examples, options: dict[str, Any]) -> Any:
        sentences = [
            [(x, y) if isinstance(x, str) else (*x, y) for x, y in zip(*pair, strict=True)]
            for pair in zip(*examples, strict=True)
        ]
        front_end = outspace.Tagger if self.preset == "pos" else outspace.Chunker
        return front_end(**options).train(sentences)

    def score(self, gold: Labels, predicted: Labels) -> float:
        if self.preset == "pos":
            return super().score(gold, predicted)
        return 100 * metrics.chunk_scores(gold, predicted).overall.f1

    @property
    def templates(self) -> list[str]:
        return [line for line in presets.PRESETS[self.preset] if not line.startswith("edge:")]

    def strings(self, item: Any) -> list[list[str]]:
        """Without the features of label pairs, which CRFsuite cannot take."""
        names, _ = _encoder(self.preset, 1 if isinstance(item[0], str) else 2).names(item)
        width = len(names) // len(item)
        return [names[start : start + width] for start in range(0, len(names), width)]


@dataclass(frozen=True)
class GridTask(Task):
    def fit(self, examples: Examples, options: dict[str, Any]) -> Any:
        return outspace.GridLabeler(**self.options, **options).fit(*examples)

    def ready(self, examples: Examples) -> Examples:
        inputs, masks = examples
        grid, void = self.options.get("grid"), self.options.get("void")
        if grid:
            inputs = [patches.describe(image, grid) for image in inputs]
            masks = [patches.patch_labels(images.read_mask(mask), grid, void) for mask in masks]
        return inputs, [[None if x == void else x for x in m.ravel().tolist()] for m in masks]

    def _sample(self, examples: Examples, size: int = 4) -> Examples:
        return super()._sample(examples, size)


class SceneTask(GridTask):
    """For the test set it trains on the development images too."""

    def parts(self, split: Split, fold: int) -> tuple[Examples, Examples]:
        if split == "test":
            return self.load("train", "val"), self.load("test")
        train, dev = self.load("train"), self.load("val")
        return (train, dev) if split == "dev" else (self._sample(train), self._sample(dev))


@lru_cache
def _encoder(preset: str, n_columns: int) -> TextEncoder:
    return TextEncoder(presets.preset(preset, n_columns), n_columns)


def _held_out(examples: Examples) -> tuple[Examples, Examples]:
    """Set aside every fifth block of ten, as neighbouring sentences share their rare words."""
    inputs, labels = examples
    held = np.arange(len(inputs)) // 10 % 5 == 4
    rest, aside = ((list(compress(inputs, m)), list(compress(labels, m))) for m in (~held, held))
    return rest, aside


def _text(load: Callable[..., loaders.Sentences], **how: Any) -> Callable[[str], Examples]:
    def examples(part: str) -> Examples:
        sentences = load(part, **how)
        inputs = [[t[0] if len(t) == 2 else t[:-1] for t in sentence] for sentence in sentences]
        return inputs, loaders.labels(sentences)

    return examples


TASKS: dict[str, Task] = {
    "HW-Small": Task(partial(loaders.ocr, size="small"), folds=10),
    "HW-Large": Task(partial(loaders.ocr, size="large"), folds=10),
    "Stress": Task(partial(loaders.nettalk, task="stress")),
    "Phoneme": Task(partial(loaders.nettalk, task="phoneme")),
    "Stress n-grams": Task(partial(loaders.nettalk, task="stress", features="ngrams")),
    "Phoneme n-grams": Task(partial(loaders.nettalk, task="phoneme", features="ngrams")),
    "Chunk": TextTask(_text(loaders.conll2000), preset="chunk"),
    "POS": TextTask(_text(loaders.wsj)),
    "Spanish": TextTask(_text(loaders.conll2002), has_dev=True, preset="ner"),
    "EWT": TextTask(_text(loaders.ewt), has_dev=True),
    "EWT UPOS": TextTask(_text(loaders.ewt, label="upos"), has_dev=True),
    "EWT morphology": TextTask(_text(loaders.ewt, label="upos+feats"), has_dev=True),
    "1,500 labels": TextTask(_text(loaders.made_up), has_dev=True),
    "Scene": SceneTask(
        loaders.stanford,
        options={"grid": loaders.SCENE_GRID, "void": loaders.SCENE_VOID},
    ),
    "Snakes": GridTask(loaders.snakes),
}


@lru_cache(maxsize=4)
def parts(task: str, split: Split, fold: int) -> tuple[Examples, Examples]:
    return TASKS[task].parts(split, fold)


@lru_cache(maxsize=16)
def to_score(task: str, split: Split, fold: int) -> Examples:
    return TASKS[task].ready(parts(task, split, fold)[1])
