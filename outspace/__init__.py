"""Predict tags, spans, trees and grids by searching the space of complete outputs."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from outspace.annotation.document import Document
    from outspace.chunker import Chunker
    from outspace.distillation.teach import teach
    from outspace.errors import FormatError, ModelError
    from outspace.formats.corpus import read
    from outspace.grid import GridLabeler
    from outspace.labeler import SequenceLabeler
    from outspace.parser import Parser
    from outspace.pipelines import annotate, annotate_all, load, pipeline, train_pipeline
    from outspace.problem import Problem, StructuredPredictor
    from outspace.spans import Span
    from outspace.tagger import Tagger
    from outspace.tokenization.english.words import tokenize

__version__ = "1.2.0"
__all__ = [
    "Chunker",
    "Document",
    "FormatError",
    "GridLabeler",
    "ModelError",
    "Parser",
    "Problem",
    "SequenceLabeler",
    "Span",
    "StructuredPredictor",
    "Tagger",
    "annotate",
    "annotate_all",
    "load",
    "pipeline",
    "read",
    "teach",
    "tokenize",
    "train_pipeline",
]

# Imported on first use, so that tagging one line does not wait for the rest.
_HOMES = {
    "Chunker": "chunker",
    "Document": "annotation.document",
    "FormatError": "errors",
    "GridLabeler": "grid",
    "ModelError": "errors",
    "Parser": "parser",
    "Problem": "problem",
    "SequenceLabeler": "labeler",
    "Span": "spans",
    "StructuredPredictor": "problem",
    "Tagger": "tagger",
    "annotate": "pipelines",
    "annotate_all": "pipelines",
    "load": "pipelines",
    "pipeline": "pipelines",
    "read": "formats.corpus",
    "teach": "distillation.teach",
    "tokenize": "tokenization.english.words",
    "train_pipeline": "pipelines",
}

if not TYPE_CHECKING:  # Type checkers would take any misspelt name for Any.

    def __getattr__(name: str) -> Any:
        if name not in _HOMES:
            raise AttributeError(f"module 'outspace' has no attribute {name!r}")
        globals()[name] = getattr(import_module(f"outspace.{_HOMES[name]}"), name)
        return globals()[name]


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
