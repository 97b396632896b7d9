"""A Document as JSON Lines or CoNLL-U. It may be a piece of a longer text."""

from __future__ import annotations

import json
import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from outspace.annotation.document import Chunk, Document, Sentence, Token

_LINE_BREAKS = re.compile("[\x85\u2028\u2029]")  # Legal in JSON, but some readers end a line there.
_SPANS = ("entities", "chunks", "noun_phrases")


class Place(NamedTuple):
    """Of a piece."""

    file: str | None  # if there are several
    characters: int  # before it in its file
    sentences: int  # before it in the output
    following: str  # the character after it, if any


def jsonl(document: Document, place: Place) -> Iterator[str]:
    """An object for each sentence."""

    def spelt(row: Chunk | Token | Sentence) -> dict[str, Any]:
        offsets = {"start": place.characters + row.start, "end": place.characters + row.end}
        return dict(zip(row._fields, row, strict=True), **offsets)

    for sentence in document.sentences:
        fields: dict[str, Any] = {"file": place.file} if place.file else {}
        fields |= {**spelt(sentence), "tokens": list(map(spelt, sentence.tokens))}
        for name in _SPANS:
            fields |= {name: list(map(spelt, _within(getattr(document, name), sentence)))}
        line = json.dumps(fields, ensure_ascii=False)
        yield _LINE_BREAKS.sub(lambda match: f"\\u{ord(match[0]):04x}", line) + "\n"


def conllu(document: Document, place: Place) -> Iterator[str]:
    """Chunks, entities and offsets go in MISC."""
    text = document.text + place.following
    for number, sentence in enumerate(document.sentences, place.sentences + 1):
        yield f"# sent_id = {number}\n# text = {' '.join(sentence.text.split())}\n"
        marks = {
            name: _marks(sentence.tokens, _within(chunks, sentence))
            for name, chunks in (("Chunk", document.chunks), ("NER", document.entities))
        }
        for at, (word, start, end, xpos, upos, lemma) in enumerate(sentence.tokens):
            misc = [f"{name}={found[at]}" for name, found in marks.items() if at in found]
            misc += ["SpaceAfter=No"] * bool(text[end : end + 1].strip())
            misc.append(f"TokenRange={place.characters + start}:{place.characters + end}")
            form, lemma = (" ".join((each or "").split()) or "_" for each in (word, lemma))
            tags = ("_" if tag is None else _unbroken(tag) for tag in (upos, xpos))
            yield "\t".join([str(at + 1), form, lemma, *tags, *"____", "|".join(misc)]) + "\n"
        yield "\n"


def _within(chunks: Sequence[Chunk], sentence: Sentence) -> Sequence[Chunk]:
    """Those that start in it."""
    return chunks[bisect_left(chunks, (sentence.start,)) : bisect_left(chunks, (sentence.end,))]


def _marks(tokens: list[Token], chunks: Sequence[Chunk]) -> dict[int, str]:
    starts, ends = [token.start for token in tokens], [token.end for token in tokens]
    marks: dict[int, str] = {}
    for start, end, label, _ in chunks:
        first = bisect_left(ends, start + 1)
        for at in range(first, bisect_left(starts, end)):
            marks.setdefault(at, f"{'I' if at > first else 'B'}-{_unbroken(label)}")
    return marks


def _unbroken(label: Any) -> str:
    return re.sub(r"[\s|]", "_", str(label))
