"""An annotated text. It holds columns, and makes objects of them when first asked."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, partial
from itertools import pairwise, repeat
from typing import Any, NamedTuple, TypeVar

from outspace import spans
from outspace.annotation.phrases import noun_phrases
from outspace.tokenization.segments import Segments

Row = TypeVar("Row", bound=tuple[Any, ...])


class Chunk(NamedTuple):
    """`text` is the input from character `start` up to but not including `end`."""

    start: int
    end: int
    label: str
    text: str


class Token(NamedTuple):
    """A tag or lemma is None if no model gives it."""

    text: str
    start: int
    end: int
    xpos: Any
    upos: Any
    lemma: str | None


class Sentence(NamedTuple):
    text: str
    start: int
    end: int
    tokens: list[Token]


class Layer(NamedTuple):
    """One model's labels for each sentence, as that model splits the text."""

    segments: Segments
    labels: Sequence[list[Any]]

    def chunks(self, text: str, find: Callable[[Any, Any], Iterable[spans.Span]]) -> list[Chunk]:
        """`find` takes a sentence's words and labels."""
        words, starts, ends, firsts = self.segments
        bounds = pairwise(firsts.tolist())
        found = [
            (first + start, first + end - 1, label)
            for (first, after), labels in zip(bounds, self.labels, strict=True)
            for start, end, label in find(words[first:after], labels)
        ]
        if not found:
            return []
        opening, closing, names = zip(*found, strict=True)
        lefts, rights = starts[list(opening)].tolist(), ends[list(closing)].tolist()
        return rows(Chunk, lefts, rights, names, map(text.__getitem__, map(slice, lefts, rights)))


class Columns(NamedTuple):
    """With an entry for each token."""

    xpos: list[Any] | None = None
    upos: list[Any] | None = None
    lemma: list[str] | None = None


class Document:
    """What `annotate` returns. Offsets count the code points of `text`."""

    def __init__(
        self,
        text: str,
        segments: Segments,
        columns: Columns,
        phrases: Sequence[Layer],
        names: Sequence[Layer],
    ) -> None:
        self.text = text
        self._segments, self._columns = segments, columns
        self._phrases, self._names = phrases, names

    @cached_property
    def tokens(self) -> list[Token]:
        words, starts, ends, _ = self._segments
        columns = (repeat(None, len(words)) if each is None else each for each in self._columns)
        return rows(Token, words, starts.tolist(), ends.tolist(), *columns)

    @cached_property
    def sentences(self) -> list[Sentence]:
        firsts = self._segments.sentence_starts.tolist()
        return [
            Sentence(self.text[some[0].start : some[-1].end], some[0].start, some[-1].end, some)
            for some in (self.tokens[first:after] for first, after in pairwise(firsts))
        ]

    @cached_property
    def entities(self) -> list[Chunk]:
        """From every chunker that finds no noun phrases."""
        return self._found(self._names, as_marked)

    @cached_property
    def chunks(self) -> list[Chunk]:
        """Phrases of all kinds, as the model marks them."""
        return self._found(self._phrases, as_marked)

    @cached_property
    def noun_phrases(self) -> list[Chunk]:
        """Whole: an owner and what it owns are one."""
        return self._found(self._phrases, lambda words, x: noun_phrases(words, spans.decode(x)))

    def __iter__(self) -> Iterator[Token]:
        return iter(self.tokens)

    def __len__(self) -> int:
        return len(self._segments.words)

    def __repr__(self) -> str:
        return (
            f"<Document of {len(self):,} tokens: {self.text[:60]!r}{'...' * (len(self.text) > 60)}>"
        )

    def _repr_html_(self) -> str:
        from outspace.annotation import html

        return html.notebook(self.text, self.entities)

    def _found(self, layers: Sequence[Layer], find: Callable[[Any, Any], Any]) -> list[Chunk]:
        found = [chunk for layer in layers for chunk in layer.chunks(self.text, find)]
        return sorted(found) if len(layers) > 1 else found


def as_marked(words: Any, labels: list[str]) -> list[spans.Span]:
    return spans.decode(labels)


def rows(kind: type[Row], *columns: Iterable[Any]) -> list[Row]:
    """Without the named tuple's own constructor, which takes three times as long."""
    return list(map(partial(tuple.__new__, kind), zip(*columns, strict=True)))
