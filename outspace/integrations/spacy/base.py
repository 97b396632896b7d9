"""What the spaCy components share: models that travel with the pipeline, and a Doc's entities."""

from __future__ import annotations

import io
import pathlib
import traceback
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, ClassVar, TypeVar

import srsly  # type: ignore[import-untyped]
from spacy.language import Language
from spacy.pipeline import Pipe, Sentencizer
from spacy.tokens import Doc, Span, Token
from spacy.util import filter_spans

import outspace

Self = TypeVar("Self", bound="ModelPipe")
Sentence = list[Token]


class ModelPipe(Pipe):
    """Holds a model under the role "main", and perhaps a tagger under the role "helper"."""

    _kind: ClassVar[str]  # of the main model

    def __init__(self, name: str, model: str, helper: str | None, columns: Sequence[str]) -> None:
        for column in columns:
            if not hasattr(Token, column):
                raise ValueError(f"columns lists {column!r}, which is no attribute of a Token")
            if hasattr(Token, f"{column}_"):
                raise ValueError(f"the column {column!r} is a number; its text is '{column}_'")
        self.name, self._columns = name, list(columns)
        self._sources = {"main": model, "helper": helper} if helper else {"main": model}
        self._opened: dict[str, Any] = {}

    def checked(self: Self) -> Self:
        """Report a wrong model now, unless a saved pipeline is being rebuilt.

        Its files may be long gone, and from_disk or from_bytes is about to bring the models.
        Only the call stack tells a factory which is the case.
        """
        callers = (frame.f_code for frame, _ in traceback.walk_stack(None))
        if Language.from_config.__code__ not in callers:
            self._open(self._sources)
        return self

    @property
    def labels(self) -> tuple[str, ...]:
        try:
            return tuple(map(str, self._models["main"].labels))
        except outspace.ModelError:  # spacy.load asks before it calls from_disk.
            return ()

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        files = {role: io.BytesIO() for role in self._models}
        for role, file in files.items():
            self._models[role].save(file)
        return bytes(srsly.msgpack_dumps({role: file.getvalue() for role, file in files.items()}))

    def from_bytes(self: Self, data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        self._open({role: io.BytesIO(file) for role, file in srsly.msgpack_loads(data).items()})
        return self

    def to_disk(self, path: str | pathlib.Path, *, exclude: Iterable[str] = ()) -> None:
        models, folder = self._models, pathlib.Path(path)
        folder.mkdir(parents=True, exist_ok=True)
        for role, model in models.items():
            model.save(folder / f"{role}.bin")
        if "helper" not in models:  # An earlier pipeline may have left one.
            (folder / "helper.bin").unlink(missing_ok=True)

    def from_disk(self: Self, path: str | pathlib.Path, *, exclude: Iterable[str] = ()) -> Self:
        main, helper = pathlib.Path(path, "main.bin"), pathlib.Path(path, "helper.bin")
        self._open({"main": main, "helper": helper} if helper.exists() else {"main": main})
        return self

    @property
    def _models(self) -> dict[str, Any]:
        if not self._opened:
            self._open(self._sources)
        return self._opened

    def _open(self, sources: Mapping[str, Any]) -> None:
        models = {role: outspace.load(source) for role, source in sources.items()}
        self._check(models)
        self._opened = models

    def _check(self, models: Mapping[str, Any]) -> None:
        for role, model in models.items():
            kind, wanted = type(model).__name__, self._kind if role == "main" else "Tagger"
            if kind != wanted:
                raise outspace.ModelError(f"{self.name} needs a {wanted}, but was given a {kind}")
            if model.n_columns > len(self._columns):
                raise outspace.ModelError(
                    f"the model of {self.name} reads {model.n_columns} columns; name a Token "
                    f"attribute for each in its setting columns, which is now {self._columns}"
                )

    def _inputs(self, model: Any, sentences: list[Sentence]) -> list[Any]:
        columns = self._columns[: model.n_columns]
        return [
            [tuple(self._cell(token, column) for column in columns) for token in sentence]
            for sentence in sentences
        ]

    def _cell(self, token: Token, column: str) -> str:
        value = str(getattr(token, column))
        if not value and column in ("tag_", "pos_", "lemma_", "dep_"):
            raise ValueError(
                f"{self.name} reads {column}, which token {token.i} lacks; "
                "add a component that sets it earlier in the pipeline"
            )
        return value


def sentences_of(doc: Doc) -> list[Sentence]:
    """Return each sentence's tokens but whitespace. Missing boundaries are guessed, not stored."""
    if doc.has_annotation("SENT_START"):
        starts = [token.is_sent_start for token in doc]
    else:
        (starts,) = Sentencizer().predict([doc])
    sentences: list[Sentence] = [[]]
    for token, is_start in zip(doc, starts, strict=True):
        if is_start:
            sentences.append([])
        if not token.is_space:
            sentences[-1].append(token)
    return [sentence for sentence in sentences if sentence]


def taken_tokens(doc: Doc) -> set[int]:
    """Return the tokens in entities. B with no type marks one that must stay out of any."""
    return {token.i for token in doc if token.ent_iob_ in ("B", "I")}


def spans_of(doc: Doc, chunks: Iterable[tuple[int, int, str, str]], taken: set[int]) -> list[Span]:
    """Widen spans of characters to the doc's tokens, and drop those that touch a taken one."""
    spans = (doc.char_span(a, b, x or "CHUNK", alignment_mode="expand") for a, b, x, _ in chunks)
    return [span for span in spans if span and taken.isdisjoint(range(span.start, span.end))]


def add_entities(doc: Doc, spans: list[Span]) -> None:
    """Set entities beside those that the doc has, and mark all other tokens as outside."""
    undecided = [doc[token.i : token.i + 1] for token in doc if not token.ent_iob_]
    doc.set_ents([], outside=undecided, default="unmodified")
    doc.set_ents(filter_spans(spans), default="unmodified")
