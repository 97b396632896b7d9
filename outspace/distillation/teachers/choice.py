"""Resolve the `teacher` and `vectors` arguments, which may be names, folders or objects."""

from __future__ import annotations

import os
import pathlib
import pkgutil
import sys
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from outspace.distillation.teachers.function import FunctionTeacher
from outspace.distillation.teachers.labelling import fingerprint
from outspace.distillation.teachers.soft_labels import ONLY_TASK, Sentences, Teacher
from outspace.errors import ModelError
from outspace.formats.treebank import COLUMNS, GoldSentence
from outspace.formats.vectors import read_vectors
from outspace.network.vocabulary import VectorSource
from outspace.options import Path
from outspace.support.paths import expanded, folder_or_name

_CONFIG_FILES = {"config.json": "hf", "config.cfg": "spacy"}  # tell a folder's kind


class TeacherOptions(NamedTuple):
    """Settings for running or fine-tuning a teacher."""

    label: str | None
    names: tuple[str, ...] | None  # of a classifier's labels
    quantize: bool
    layers: int | None
    epochs: int | None
    seed: int
    cache: pathlib.Path


class Choice(NamedTuple):
    name: str  # for the report
    is_named: bool  # Only a named model's labels stay in the default cache.
    load: Callable[[], Teacher]  # slow, so it is called once all else has been checked


def choose(teacher: Any, words: Sentences, gold: list[Any], options: TeacherOptions) -> Choice:
    """Resolve a teacher of tags or chunks. `words` and `gold` are the gold data."""
    if isinstance(teacher, str | os.PathLike):
        kind, name = _parsed(os.fspath(teacher))
        if kind == "python":
            return choose(_imported(name), words, gold, options)
        shown = f"{kind}:{pathlib.Path(name).name if pathlib.Path(name).is_dir() else name}"
        load = _transformer(name, words, gold, options) if kind == "hf" else _spacy(name, options)
        return Choice(shown, True, load)
    _refuse_names(options)
    if hasattr(teacher, "pipe_names"):
        return Choice(f"spacy:{teacher.meta['name']}", False, _spacy(teacher, options))
    function = getattr(teacher, "tag_sents", teacher)
    if not callable(function):
        raise TypeError(f"a teacher is a name, a function or a tagger, not {teacher!r:.60}")
    name = getattr(function, "__qualname__", type(function).__qualname__)
    return Choice(name, False, lambda: FunctionTeacher(function))


def choose_for_treebank(
    teacher: Any, gold: Sequence[GoldSentence], options: TeacherOptions
) -> Callable[[], Teacher]:
    """Check that `teacher` names an encoder, and return a function that fine-tunes it once."""
    if isinstance(teacher, Teacher):
        return lambda: teacher
    kind, name = _parsed(os.fspath(teacher)) if isinstance(teacher, str | os.PathLike) else ("", "")
    if kind != "hf":
        raise ValueError("a pipeline's teacher is a Hugging Face encoder: hf:NAME, or its folder")
    from outspace.distillation.teachers import transformer, treebank

    if treebank.is_fine_tuned(name):
        return lambda: treebank.TreebankTeacher(name, options.quantize)
    settings = options.layers, options.epochs, options.seed
    columns = [[getattr(each, column) for column in ("forms", *COLUMNS)] for each in gold]
    key = fingerprint([transformer.version_of(name), columns, settings])
    folder = options.cache / f"teacher-{key}"

    def load() -> Teacher:
        if not folder.exists():
            treebank.fine_tune(name, gold, folder, *settings)
        return treebank.TreebankTeacher(str(folder), options.quantize)

    return load


def vector_source(vectors: Path | None, encoding: str) -> VectorSource:
    if vectors is None:
        return ()
    if not (isinstance(vectors, str) and vectors.startswith("spacy:")):
        return read_vectors(vectors, encoding)
    from outspace.distillation.teachers import spacy

    return spacy.vectors(folder_or_name(vectors.removeprefix("spacy:")))


def _refuse_names(options: TeacherOptions) -> None:
    if options.names is not None:
        raise ValueError("teacher_labels is only for a Hugging Face token classifier")


def _parsed(teacher: str) -> tuple[str, str]:
    kind, colon, name = teacher.partition(":")
    if colon and name and kind in ("hf", "spacy", "python"):
        return kind, name if kind == "python" else folder_or_name(name)
    for config, kind in _CONFIG_FILES.items():
        if (expanded(teacher) / config).is_file():
            return kind, folder_or_name(teacher)
    raise ModelError(
        f"the teacher {teacher!r} is not hf:NAME, spacy:NAME, python:MODULE:FUNCTION or the "
        "folder of a Hugging Face or spaCy model"
    )


def _imported(name: str) -> Any:
    sys.path.append("")  # A command does not look in the current folder, as a script would.
    try:
        return pkgutil.resolve_name(name)
    except (ImportError, AttributeError, ValueError) as error:
        raise ModelError(f"cannot import the teacher {name}: {error}") from None
    finally:
        sys.path.pop()


def _spacy(pipeline: Any, options: TeacherOptions) -> Callable[[], Teacher]:
    from outspace.distillation.teachers.spacy import SpacyTeacher

    _refuse_names(options)
    teacher = SpacyTeacher.of(pipeline, options.label)
    return lambda: teacher


def _transformer(
    name: str, words: Sentences, gold: list[Any], options: TeacherOptions
) -> Callable[[], Teacher]:
    from outspace.distillation.teachers import finetuning, transformer

    if transformer.is_classifier(name):
        return lambda: transformer.TransformerTeacher(name, options.quantize, options.names)
    _refuse_names(options)
    if not gold:
        raise ValueError(f"{name} is no token classifier; give gold data to fine-tune it on")
    settings = options.layers, options.epochs, options.seed
    key = fingerprint([transformer.version_of(name), words, gold, settings])
    folder = options.cache / f"teacher-{key}"

    def load() -> Teacher:
        if not folder.exists():
            finetuning.fine_tune(name, words, {ONLY_TASK: gold}, folder, *settings)
        return transformer.TransformerTeacher(str(folder), options.quantize)

    return load
