"""The spaCy components "outspace_tagger" and "outspace_chunker".

spaCy imports this module for every pipeline that it makes, so the engine waits until it is used.
Annotations are not postponed here: some releases of spaCy check a factory's with pydantic 1,
which cannot resolve them.
"""

import io
import pathlib
import traceback
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, ClassVar, TypeVar

import numpy as np
import srsly  # type: ignore[import-untyped]
from spacy.language import Language
from spacy.parts_of_speech import IDS as UNIVERSAL_TAGS  # type: ignore[import-not-found]
from spacy.pipeline import Pipe, Sentencizer
from spacy.scorer import Scorer, get_ner_prf
from spacy.tokens import Doc, Span, Token
from spacy.training import Example
from spacy.util import filter_spans

import outspace

__all__ = ["make_chunker", "make_tagger"]

Self = TypeVar("Self", bound="_Component")
Sentence = list[Token]
_NOUN_CHUNKS = "outspace_noun_chunks"  # in a doc's user_data


class _Component(Pipe):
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


class _Tagger(_Component):
    _kind = "Tagger"
    _lemmas = False  # in a pickle of release 1.0.0

    def __init__(
        self,
        name: str,
        model: str,
        pos_model: str | None,
        columns: Sequence[str],
        overwrite: bool,
        lemmas: bool,
    ) -> None:
        super().__init__(name, model, pos_model, columns)
        self._overwrite, self._lemmas = overwrite, lemmas

    def __call__(self, doc: Doc) -> Doc:
        from outspace.annotation.document import Document, Labels
        from outspace.components.agreement import Agreement, is_penn
        from outspace.components.lemmas import EnglishLemmas

        sentences, tagger = _sentences(doc), self._models["main"]
        words = [token for sentence in sentences for token in sentence]
        document = Document.of_tokens([[token.text for token in each] for each in sentences])
        self._apply(tagger, "xpos", document, sentences, "tag_")
        self._store(doc, words, document.columns["xpos"].tolist(), "tag_", "_SP")
        # Later components read the tags that stayed too.
        numbers = {tag: number for number, tag in enumerate(tagger.labels)}
        ids = [numbers.setdefault(token.tag_, len(numbers)) for token in words]
        document.columns["xpos"] = Labels(np.array(ids, np.int32), tuple(numbers))
        if _is_universal(pos_tagger := self._models.get("helper", tagger)):
            component = self._apply(pos_tagger, "upos", document, sentences, "pos_")
            if is_penn(tagger.labels):
                Agreement(component).apply(document)
            self._store(doc, words, document.columns["upos"].tolist(), "pos_", "SPACE")
        if self._lemmas and is_penn(tagger.labels):
            EnglishLemmas().apply(document)
            self._store(doc, words, document.columns["lemma"].tolist(), "lemma_", None)
        return doc

    def score(self, examples: Iterable[Example], **settings: Any) -> dict[str, Any]:
        examples = list(examples)
        return Scorer.score_token_attr(examples, "tag") | Scorer.score_token_attr(examples, "pos")

    def _apply(
        self, tagger: Any, column: str, document: Any, sentences: list[Sentence], attribute: str
    ) -> Any:
        """Fill a column, and return the component. A value that stays guides its neighbours."""
        from outspace.components.model import ModelComponent
        from outspace.frontends.base import predictor_of

        known = set() if self._overwrite else set(tagger.labels)
        document.inputs = self._inputs(tagger, sentences)
        document.allowed[column] = [
            {
                at: x
                for at, token in enumerate(sentence)
                if (x := getattr(token, attribute)) in known
            }
            for sentence in sentences
        ]
        (component := ModelComponent(predictor_of(tagger), column, {})).apply(document)
        return component

    def _store(
        self, doc: Doc, words: list[Token], labels: list[Any], attribute: str, space: str | None
    ) -> None:
        """Set an attribute of the words. Whitespace gets `space`, or else its own text."""
        found = {token.i: str(label) for token, label in zip(words, labels, strict=True)}
        for token in doc:
            if self._overwrite or not getattr(token, attribute):
                setattr(token, attribute, found.get(token.i, space or token.text))

    def _check(self, models: Mapping[str, Any]) -> None:
        super()._check(models)
        if "helper" in models and not _is_universal(models["helper"]):
            raise outspace.ModelError("pos_model must give only Universal Dependencies tags")


class _Chunker(_Component):
    _kind = "Chunker"

    def __init__(
        self,
        name: str,
        model: str,
        tagger: str | None,
        columns: Sequence[str],
        spans_key: str | None,
        annotate_ents: bool | None,
    ) -> None:
        super().__init__(name, model, tagger, columns)
        self._spans_key, self._annotate_ents = spans_key, annotate_ents

    def __call__(self, doc: Doc) -> Doc:
        # B with no type is how spaCy marks a token that must stay out of every entity.
        taken = {t.i for t in doc if t.ent_iob_ in ("B", "I")} if self._sets_ents else set()
        chunks = self._chunks(doc, taken)
        if self._spans_key is not None:
            doc.spans[self._spans_key] = chunks
        if self._finds_phrases:
            doc.user_data[_NOUN_CHUNKS] = _noun_phrases(doc, chunks)
            untyped: Any = doc  # spaCy's stubs lack this attribute.
            untyped.noun_chunks_iterator = _NounChunks.around(untyped.noun_chunks_iterator)
        if self._sets_ents:
            undecided = [doc[token.i : token.i + 1] for token in doc if not token.ent_iob_]
            doc.set_ents([], outside=undecided, default="unmodified")
            doc.set_ents(filter_spans(chunks), default="unmodified")
        return doc

    def score(self, examples: Iterable[Example], **settings: Any) -> dict[str, Any]:
        if self._sets_ents:
            return get_ner_prf(examples)
        key = self._spans_key
        return Scorer.score_spans(
            examples, f"spans_{key}", getter=lambda doc, _: doc.spans.get(key, [])
        )

    @property
    def _sets_ents(self) -> bool:
        if self._annotate_ents is not None:
            return self._annotate_ents
        return self._spans_key is None or not self._finds_phrases

    @property
    def _finds_phrases(self) -> bool:
        from outspace.frontends.base import predictor_of

        return predictor_of(self._models["main"]).writes == "chunk"

    def _chunks(self, doc: Doc, taken: set[int]) -> list[Span]:
        """Find chunks among the tokens that are not taken."""
        from outspace.frontends.base import predictor_of

        chunker = self._models["main"]
        if predictor_of(chunker).options.tokenizer and chunker.n_columns == 1:
            found = outspace.pipeline(chunker)(doc.text)  # It splits the text as it was trained to.
        else:
            found = self._chunks_of_tokens(doc, taken)
        spans = (doc.char_span(a, b, x or "CHUNK", alignment_mode="expand") for a, b, x, _ in found)
        # The model never sees whitespace, which may be taken too.
        return [span for span in spans if span and taken.isdisjoint(t.i for t in span)]

    def _chunks_of_tokens(self, doc: Doc, taken: set[int]) -> list[Any]:
        from outspace.annotation.document import Document
        from outspace.frontends.base import chain_of
        from outspace.tokenization.segments import Segments

        models, sentences = [self._models["main"]], _sentences(doc)
        if "helper" in self._models and not doc.has_annotation("TAG", require_complete=True):
            models.insert(0, self._models["helper"])
        chain, text = chain_of(models, own_first=True), doc.text
        document = Document(text, Segments.of(([t.text for t in x] for x in sentences), text))
        document.inputs = self._inputs(models[0], sentences)
        *_, column = chain.columns
        outside = "O" if "O" in chain.columns[column] else "o"
        kept = ({at: outside for at, t in enumerate(each) if t.i in taken} for each in sentences)
        document.allowed[column] = list(kept) if taken else ()
        return chain.apply(document).spans_in(column)


class _NounChunks:
    """What doc.noun_chunks calls. A doc with a parse keeps spaCy's own."""

    def __init__(self, usual: Any) -> None:
        self._usual = usual

    @classmethod
    def around(cls, usual: Any) -> Any:
        return usual if isinstance(usual, cls) else cls(usual)

    def __call__(self, part: Doc | Span) -> Iterable[tuple[int, int, int]]:
        doc = part.doc
        found = doc.user_data.get(_NOUN_CHUNKS)
        if self._usual is not None and (found is None or doc.has_annotation("DEP")):
            return list(self._usual(part))
        first, end = (part.start, part.end) if isinstance(part, Span) else (0, len(doc))
        spans = (doc.char_span(a, b, alignment_mode="expand") for a, b in found or ())
        label = doc.vocab.strings.add("NP")
        return [(s.start, s.end, label) for s in spans if s and first <= s.start < s.end <= end]


@Language.factory(
    "outspace_tagger",
    assigns=["token.tag", "token.pos", "token.lemma"],
    default_config={
        "model": "en-pos",
        "pos_model": "auto",
        "columns": ["text"],
        "overwrite": False,
        "lemmas": None,
    },
)
def make_tagger(
    nlp: Language,
    name: str,
    model: str,
    pos_model: str | None,
    columns: list[str],
    overwrite: bool,
    lemmas: bool | None = None,
) -> _Tagger:
    """Sets tag_ from `model`, and pos_ from `pos_model` or else from a `model` of UD tags.

    Penn tags also give lemma_, unless the pipeline has a lemmatizer or `lemmas` is False.
    """
    if lemmas is None:
        saved = nlp._meta.get("components", ())  # While it loads, the later ones are only here.
        lemmas = not any("lemmatizer" in each for each in [*saved, *nlp.pipe_names])
    if pos_model == "auto":
        pos_model = "en-upos" if model == "en-pos" else None
    return _Tagger(name, model, pos_model, columns, overwrite, lemmas).checked()


@Language.factory(
    "outspace_chunker",
    assigns=["doc.spans", "doc.ents", "token.ent_iob", "token.ent_type"],
    default_config={
        "model": "en-chunk",
        "tagger": "auto",
        "columns": ["text", "tag_"],
        "spans_key": "chunks",
        "annotate_ents": None,
    },
)
def make_chunker(
    nlp: Language,
    name: str,
    model: str,
    tagger: str | None,
    columns: list[str],
    spans_key: str | None,
    annotate_ents: bool | None,
) -> _Chunker:
    """Fills doc.spans[spans_key], and doc.noun_chunks or else doc.ents.

    If an earlier chunker has that key, this one's name is its key. `tagger` supplies the model's
    second column, if it reads one, for a doc that has no tags.
    """
    if spans_key is None and annotate_ents is False:
        raise ValueError(f"{name} would set nothing; give it a spans_key or annotate_ents")
    others = [pipe for key, pipe in nlp.components if key != name and isinstance(pipe, _Chunker)]
    if spans_key is not None and spans_key in (other._spans_key for other in others):
        spans_key = name
    helper = None if tagger == "auto" else tagger
    # A doc that comes back from another process has only what its vocabulary gives it.
    nlp.vocab.get_noun_chunks = _NounChunks.around(nlp.vocab.get_noun_chunks)
    return _Chunker(name, model, helper, columns, spans_key, annotate_ents).checked()


def _noun_phrases(doc: Doc, chunks: list[Span]) -> list[tuple[int, int]]:
    """Return the noun phrases as offsets of characters, which stay right when tokens merge."""
    from outspace.annotation.phrases import noun_phrases

    marked = [outspace.Span(chunk.start, chunk.end, chunk.label_) for chunk in chunks]
    found = (doc[start:end] for start, end, _ in noun_phrases([t.text for t in doc], marked))
    return [(span.start_char, span.end_char) for span in found]


def _sentences(doc: Doc) -> list[Sentence]:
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


def _is_universal(tagger: Any) -> bool:
    return all(label in UNIVERSAL_TAGS for label in tagger.labels)
