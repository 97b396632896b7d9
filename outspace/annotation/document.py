"""An annotated text. It holds named columns, and makes tokens and spans of them on demand."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import chain, pairwise, product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from outspace import spans
from outspace._core.strings import Spans, column_chunks, listed, named_rows
from outspace.annotation import layout, svg
from outspace.annotation.cells import cell_starts, cut_into_cells
from outspace.annotation.pending import LazyColumns, PendingSteps, Step
from outspace.annotation.phrases import whole_noun_phrases
from outspace.support.caching import cached
from outspace.tokenization.segments import Segments

# NumPy lets go of the GIL to count, and another thread would then take it for each short text.
_COUNTING = np.frombuffer(np.arange(4096, dtype=np.int32).tobytes(), np.int32)


class Chunk(NamedTuple):
    """`text` is the input from character `start` up to but not including `end`."""

    start: int
    end: int
    label: str
    text: str


class Token(NamedTuple):
    """A syntactic word. What no model gives is None."""

    text: str
    start: int
    end: int
    xpos: Any
    upos: Any
    lemma: str | None
    feats: str | None = None
    head: int | None = None  # an index into the document's tokens; None for a root
    deprel: str | None = None


class _SentenceFields(NamedTuple):
    text: str
    start: int
    end: int
    tokens: list[Token]


class Sentence(_SentenceFields):
    """A named tuple, which a notebook shows as its tree."""

    _first: int | None = None  # in the document's tokens, which heads index

    def _repr_html_(self) -> str | None:
        from outspace.annotation import html

        return html.notebook_tree(words) if (words := drawable(self)) else None

    def _repr_svg_(self) -> str | None:
        return svg.image(words) if (words := drawable(self)) else None


def drawable(sentence: Sentence) -> list[svg.Word]:
    """Return the words with their heads counted within the sentence, or none if it has no tree."""
    first, tokens = sentence._first, sentence.tokens
    heads = [None if x.head is None or first is None else x.head - first for x in tokens]
    if heads.count(None) != 1 or heads == [None] == [tokens[0].deprel]:
        return []
    return [
        svg.Word(token.text, str(token.upos or token.xpos or ""), head, token.deprel or "")
        for token, head in zip(tokens, heads, strict=True)
    ]


class Labels(NamedTuple):
    """A column of a Document: for each word, an index into a table of names."""

    ids: NDArray[np.int32]  # [T]
    names: Sequence[Any]  # None stands for no value

    @classmethod
    def of(cls, values: Sequence[Any]) -> Labels:
        is_short = len(values) <= len(_COUNTING)
        return cls(
            _COUNTING[: len(values)] if is_short else np.arange(len(values), dtype="i4"), values
        )

    def tolist(self) -> list[Any]:
        return listed(self)


class Document:
    """What `annotate` returns. Offsets count the code points of `text`.

    Components fill `columns`. Where several give spans, their columns are numbered: "entity",
    "entity2". A model that splits the text its own way fills a document in `variants`.

    A component that was deferred runs when one of its columns is first read, on any thread.
    """

    def __init__(self, text: str, segments: Segments, indent: int = 0) -> None:
        self.text, self.segments = text, segments
        self.indent = indent  # if the text is part of a file, the characters before it in its line
        self.has_layout = bool(text)  # whether its tabs, bars and line ends can end a span
        self.variants: list[Document] = []
        self.allowed: dict[str, Sequence[Any]] = {}  # for a column, what each sentence permits
        self.listed: Sequence[spans.CharacterSpan] = ()  # the known names, which models avoid
        # The offsets at which names begin to agree anew; None if each sentence stands alone.
        self.scopes: Sequence[int] | None = None
        # For a column of spans, a function from a span's first word and end to its probability.
        self.raters: dict[str, Callable[[int, int], float]] = {}
        self._columns: dict[str, Labels | None] = {}  # None while it is pending
        self._heads: NDArray[np.int32] | None = None
        self._cells: dict[str, list[int]] = {}
        self._cell_starts: list[int] | None = None
        self._pending = PendingSteps()

    @classmethod
    def of_tokens(cls, sentences: Sequence[Sequence[Any]]) -> Document:
        """Make a document with no text. A token is a word, or a tuple that starts with one."""
        document = cls("", Segments.of(sentences, None))
        document.inputs = sentences
        return document

    @cached
    def inputs(self) -> Sequence[Sequence[Any]]:
        """Each sentence as a model reads it."""
        return self.by_sentence(tuple(self.segments.words))

    @cached
    def cell_inputs(self) -> Sequence[Sequence[Any]]:
        """The same, cut into cells. Models on one trunk share its pass over these very tuples."""
        if not (starts := self.cell_starts()):
            return self.inputs
        return list(cut_into_cells(self.inputs, self.segments.sentence_starts.tolist(), starts))

    @property
    def columns(self) -> LazyColumns[Labels]:
        return LazyColumns(self._columns, self._pending, self)

    @columns.setter
    def columns(self, columns: Mapping[str, Labels]) -> None:
        columns = dict(columns)
        self._columns.clear()  # in place, since a view may be waiting for this very step
        self._columns.update(columns)

    @property
    def heads(self) -> NDArray[np.int32] | None:
        """For each word the index of its head, or -1 for a root. None if no model parses."""
        self._pending.run(self, "head")
        return self._heads

    @heads.setter
    def heads(self, heads: NDArray[np.int32] | None) -> None:
        self._pending.run(self, "head")
        self._heads = heads

    @property
    def cells(self) -> dict[str, list[int]]:
        """For each column that was labelled cell by cell, where the cells start."""
        self._pending.run_unless_running(self)
        return self._cells

    def defer(self, step: Step) -> None:
        """Let a component wait until one of its columns is read."""
        self._pending.add(step)
        for name in step.writes:
            if name != "head":
                self._columns.setdefault(name)

    def finish(self) -> Document:
        """Fill all the columns now, on this thread."""
        for document in (self, *self.variants):
            document._pending.run(document)
        return self

    def cell_starts(self) -> list[int]:
        """List the words within sentences that no span runs on to."""
        if not self.has_layout:
            return []
        if self._cell_starts is None:  # Each chunker asks.
            self._cell_starts = cell_starts(self.text, self.segments, self.indent)
        return self._cell_starts

    def by_sentence(self, values: Sequence[Any]) -> list[Any]:
        """Divide a value for each word among the sentences."""
        return [values[a:b] for a, b in pairwise(self.segments.sentence_starts.tolist())]

    def token_columns(self) -> dict[str, Any]:
        """Return the column behind each field of `Token`, or None where no model gives one."""
        words, starts, ends, _ = self.segments
        columns = self.columns
        others = [self.heads if x == "head" else columns.get(x) for x in Token._fields[3:]]
        return dict(zip(Token._fields, (words, starts, ends, *others), strict=True))

    @cached
    def tokens(self) -> list[Token]:
        return named_rows(Token, *self.token_columns().values())

    @cached
    def tags(self) -> dict[str, list[Any]]:
        """The labels of each tagger that found its field of `Token` taken, such as "xpos2"."""
        names = (name for name in self.columns if not name.startswith(("chunk", "entity", "_")))
        return {name: self.columns[name].tolist() for name in names if name not in Token._fields}

    @cached
    def sentences(self) -> list[Sentence]:
        sentences, first = [], 0
        for tokens in self.by_sentence(self.tokens):
            start, end = tokens[0].start, tokens[-1].end
            sentences.append(sentence := Sentence(self.text[start:end], start, end, tokens))
            sentence._first, first = first, first + len(tokens)
        return sentences

    @cached
    def entities(self) -> list[Chunk]:
        """The spans of every chunker that finds no noun phrases."""
        return self.spans_of("entity").rows(Chunk, self.text)

    @cached
    def chunks(self) -> list[Chunk]:
        """Phrases of all kinds, as the model marks them."""
        return self.spans_of("chunk").rows(Chunk, self.text)

    @cached
    def noun_phrases(self) -> list[Chunk]:
        """The NP chunks, with each possessive joined to its owner."""
        return self.spans_of("chunk", whole_phrases=True).rows(Chunk, self.text)

    def spans_in(self, column: str) -> list[Chunk]:
        """Return the spans that a column of chunk tags marks."""
        return self._column_spans(column).rows(Chunk, self.text)

    def spans_of(self, role: str, whole_phrases: bool = False) -> Spans:
        """Return the spans of all the columns with this role, in compiled form."""
        found = [
            document._column_spans(column, whole_phrases)
            for document in (self, *self.variants)
            for column in document._columns
            if column.startswith(role)
        ]
        if len(found) == 1:
            return found[0]
        return Spans(sorted(row for each in found for row in each.rows(spans.Span)))

    def _column_spans(self, column: str, whole_phrases: bool = False) -> Spans:
        words, starts, ends, sentence_starts = self.segments
        ids, names = self.columns[column]
        bounds = self._cells.get(column) or sentence_starts.tolist()
        found = column_chunks(ids, names, bounds, spans.split)
        if whole_phrases:
            found = whole_noun_phrases(words, bounds, found)
        return found.in_text(starts, ends)

    def tokens_of(self, span: Chunk | Sentence | Token | tuple[int, int]) -> range:
        """Return the indices of the tokens that a span, a sentence or two offsets touch."""
        if isinstance(span, spans.Span):
            raise TypeError("a Span counts tokens already; pass a span of this document")
        start, end = (span.start, span.end) if isinstance(span, Sentence | Token) else span[:2]
        is_foreign = isinstance(span, Chunk | Sentence) and span.text != self.text[start:end]
        if is_foreign or not 0 <= start <= end <= len(self.text):
            raise ValueError(f"{span!r:.80} is no part of this document")
        first = int(self.segments.ends.searchsorted(start, "right"))
        return range(first, int(self.segments.starts.searchsorted(end)) if start < end else first)

    def confidence(self, span: Chunk) -> float:
        """Return the probability that one of `entities` or `chunks` is right, in ends and label.

        The model looks at its sentence again, so a document that was pickled or rebuilt by
        `from_dict` cannot tell. Raises ValueError then, and for a span that no model found.
        """
        if not isinstance(span, Chunk):
            raise TypeError(f"expected one of the document's entities or chunks, not {span!r:.60}")
        for role, document in product(("entity", "chunk"), (self, *self.variants)):
            for column in document.columns:
                if column.startswith(role) and (rate := document._rater_of(span, column)):
                    words = document.tokens_of(span)
                    return rate(words.start, words.stop)
        if span not in chain(self.entities, self.chunks, self.noun_phrases):
            raise ValueError(f"{span!r:.80} is none of this document's entities or chunks")
        raise ValueError(
            f"no model is at hand to rate {span!r:.80}: either a rule made that phrase, or the "
            "document was pickled or rebuilt; ask for confidences before you store it"
        )

    def _rater_of(self, span: Chunk, column: str) -> Callable[[int, int], float] | None:
        if column not in self._span_sets:
            self._span_sets[column] = set(self.spans_in(column))
        return self.raters.get(column) if span in self._span_sets[column] else None

    @cached
    def _span_sets(self) -> dict[str, set[Chunk]]:
        return {}

    def to_dict(self) -> dict[str, Any]:
        """Return the text and all that was found in it, as plain JSON types."""
        return layout.to_dict(self)

    @classmethod
    def from_dict(cls, record: Mapping[str, Any]) -> Document:
        """Return the document whose `to_dict` this is. Raises ValueError if it is malformed."""
        parts = layout.parts_of(record)
        document = cls(parts.text, parts.segments)
        document.columns = {name: Labels.of(x) for name, x in (parts.tags | parts.columns).items()}
        document.heads = parts.heads
        for name in sorted(parts.tags.keys() - document.tags.keys()):
            raise ValueError(f"{name!r} cannot be the name of further tags")
        # Spans may overlap or cut tokens, so no column could hold them.
        vars(document).update({name: list(map(Chunk._make, x)) for name, x in parts.spans.items()})
        return document

    def __eq__(self, other: object) -> bool:
        """Documents are equal if their texts and annotations are, whichever models made them."""
        if not isinstance(other, Document):
            return NotImplemented
        names = ("text", "sentences", "tags", *layout.SPAN_LISTS)
        return all(getattr(self, name) == getattr(other, name) for name in names)

    def __hash__(self) -> int:
        return hash(self.text)

    def __iter__(self) -> Iterator[Token]:
        return iter(self.tokens)

    def __len__(self) -> int:
        return len(self.segments.words)

    def __repr__(self) -> str:
        return (
            f"<Document of {len(self):,} tokens: {self.text[:60]!r}{'...' * (len(self.text) > 60)}>"
        )

    def _repr_html_(self) -> str:
        from outspace.annotation import html

        return html.notebook(self.text, self.entities)

    def __getstate__(self) -> dict[str, Any]:
        self.finish()
        names = ("text", "segments", "_columns", "_cells", "_heads", "variants")
        kept = vars(self).keys() & layout.SPAN_LISTS  # `from_dict` keeps spans nowhere else.
        return {name: getattr(self, name) for name in (*names, *sorted(kept))}

    def __setstate__(self, state: dict[str, Any]) -> None:
        Document.__init__(self, state["text"], state.get("segments") or state["_segments"])
        if "segments" in state:
            vars(self).update(state)
            return
        # Release 1.1.0 had a list for each column, and a Layer for each chunker.
        lists = state["_columns"]._asdict().items()
        self.columns = {name: Labels.of(values) for name, values in lists if values is not None}
        for role, layers in (("chunk", state["_phrases"]), ("entity", state["_names"])):
            for segments, labels in layers:
                self.variants.append(variant := Document(self.text, segments))
                variant.columns[role] = Labels.of(list(chain.from_iterable(labels)))


# The pickles of release 1.1.0 name these.
Layer = NamedTuple("Layer", [("segments", Any), ("labels", Any)])  # noqa: UP014
Columns = NamedTuple("Columns", [("xpos", Any), ("upos", Any), ("lemma", Any)])  # noqa: UP014
