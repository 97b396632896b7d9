"""Read CoNLL-U files into gold sentences with every column."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np

from outspace import spans
from outspace.annotation.document import Document
from outspace.errors import FormatError
from outspace.formats import conllu_rows as column
from outspace.formats.conllu_rows import WrittenToken, parse_rows, written_tokens
from outspace.formats.corpus import Corpus, read
from outspace.formats.lines import (
    Paragraph,
    errors_in,
    open_binary,
    paragraphs,
    quote,
    read_blocks,
)
from outspace.tokenization.segments import Segments

ROOT = -1  # the head of a sentence's root
COLUMNS = ("lemmas", "upos", "xpos", "feats", "heads", "deprels", "entities")
Source = str | os.PathLike[str] | Corpus
_START = re.compile(r"#\s*new(doc|par)\b")
_TEXT = re.compile(r"#\s*text\s*=(.*)")
_ENTITY = re.compile(r"(?:^|\|)NER=([^|]+)")


@dataclass(slots=True)
class GoldSentence:
    """A sentence of a treebank. Each column has an item a word, with None for an unknown value."""

    forms: list[str]
    lemmas: list[str | None]
    upos: list[str | None]
    xpos: list[str | None]
    feats: list[str | None]  # sorted as CoNLL-U asks; "_" for a word that has none
    heads: list[int] | None  # indices into `forms`, or ROOT; None if the sentence has no tree
    deprels: list[str | None]
    entities: list[str | None]  # chunk tags, from NER= in MISC
    tokens: list[WrittenToken]
    comments: Sequence[str] = ()
    starts_paragraph: bool = False  # So does the first sentence of a document or a file.
    starts_document: bool = False
    path: Path | None = None
    line: int | None = None

    def __len__(self) -> int:
        return len(self.forms)

    @property
    def text(self) -> str:
        """The tokens, joined as their spacing says."""
        return "".join(token.form + " " * token.space_after for token in self.tokens).rstrip(" ")


def read_treebank(
    sources: Source | Iterable[Source], encoding: str = "utf-8"
) -> list[GoldSentence]:
    """Read files, .gz files and folders of CoNLL-U.

    Raises FormatError, with file and line, for a bad row or range and for heads that are no tree.
    """
    sentences = []
    for source in [sources] if isinstance(sources, str | os.PathLike | Corpus) else sources:
        corpus = source if isinstance(source, Corpus) else read(source, "conllu", encoding)
        for path in _data_files(corpus):
            sentences += _read_file(path, corpus.encoding)
    return sentences


def columns_of(sentences: Sequence[GoldSentence]) -> tuple[str, ...]:
    """Name those of COLUMNS in which some word has a value."""
    return tuple(
        name
        for name in COLUMNS
        if any(value is not None for each in sentences for value in getattr(each, name) or ())
    )


def paragraph_starts(sentences: Sequence[GoldSentence]) -> list[bool]:
    """Say which sentences start a paragraph. If all do, the marks tell nothing, and none does."""
    starts = [each.starts_paragraph for each in sentences]
    return [False] * len(starts) if all(starts) else starts


def running_text(sentences: Sequence[GoldSentence]) -> str:
    """Join sentences into raw text, with a blank line between paragraphs."""
    parts: list[str] = []
    for each, starts_paragraph in zip(sentences, paragraph_starts(sentences), strict=True):
        if parts and starts_paragraph:
            parts[-1] = "\n\n"
        parts += [each.text, " " * each.tokens[-1].space_after]
    return "".join(parts[:-1])


def document_of(sentences: Sequence[GoldSentence]) -> Document:
    """Make a document of the sentences' running text and gold words, with no column filled."""
    text, end = running_text(sentences), 0
    bounds = []
    for each in sentences:
        for form, first, stop, _ in each.tokens:
            start = text.index(form, end)
            end = start + len(form)
            bounds += [(start, end)] * (stop - first)
    starts, ends = np.array(bounds, np.int64).reshape(-1, 2).T.copy()
    words = [form for each in sentences for form in each.forms]
    return Document(text, Segments(words, starts, ends, np.cumsum([0, *map(len, sentences)])))


def sentences_of(document: Document) -> list[GoldSentence]:
    """Turn an annotated document into the sentences of a treebank."""
    words, starts, ends, firsts = document.segments
    unknown: list[str | None] = [None] * len(words)
    lemmas, upos, xpos, feats, deprels, entities = (
        document.columns[name].tolist() if name in document.columns else unknown
        for name in ("lemma", "upos", "xpos", "feats", "deprel", "entity")
    )
    if "feats" in document.columns:
        feats = [each or "_" for each in feats]
    sentences = []
    for a, b in pairwise(firsts.tolist()):
        tokens = []
        for first, stop in pairwise(
            [*np.unique(starts[a:b], return_index=True)[1].tolist(), b - a]
        ):
            form = document.text[starts[a + first] : (end := ends[a + first])]
            is_apart = a + stop == len(words) or starts[a + stop] > end
            tokens.append(WrittenToken(form, first, stop, bool(is_apart)))
        heads = None
        if document.heads is not None:
            heads = [ROOT if head < 0 else head - a for head in document.heads[a:b].tolist()]
        columns = lemmas[a:b], upos[a:b], xpos[a:b], feats[a:b], heads, deprels[a:b], entities[a:b]
        sentences.append(GoldSentence(words[a:b], *columns, tokens))
    return sentences


def _data_files(corpus: Corpus) -> Sequence[Path]:
    """Leave out what a treebank's folder holds beside CoNLL-U: its raw text, logs and counts."""
    named = [path for path in corpus.files if ".conllu" in path.name.lower()]
    return named or corpus.files


def _read_file(path: Path, encoding: str) -> list[GoldSentence]:
    sentences = []
    comments: list[str] = []  # A blank line may part them from their sentence.
    with open_binary(path) as stream, errors_in(path):
        for paragraph in paragraphs(read_blocks(stream, encoding)):
            rows = parse_rows(paragraph)
            comments += rows.comments
            tokens = written_tokens(rows, paragraph.line)
            if tokens:
                sentences.append(_sentence(rows, tokens, comments, paragraph, path))
                comments = []
    if not sentences:
        raise FormatError("the file holds no sentence", path)
    sentences[0].starts_document = sentences[0].starts_paragraph = True
    # In these two columns, _ is a value only in a file that has others.
    for name in ("lemmas", "feats"):
        if all(value in (None, "_") for each in sentences for value in getattr(each, name)):
            for each in sentences:
                setattr(each, name, [None] * len(each))
    # MISC is free text, so NER= may mean something else.
    tags = {str(tag) for each in sentences for tag in each.entities}
    if tags == {"O"} or not all(map(spans.is_chunk_tag, tags)):
        for each in sentences:
            each.entities = [None] * len(each)
    return sentences


def _sentence(
    rows: column.Rows,
    tokens: list[WrittenToken],
    comments: list[str],
    paragraph: Paragraph,
    path: Path,
) -> GoldSentence:
    def known(at: int) -> list[str | None]:
        return [None if row[at] == "_" else row[at] for row in rows.words]

    lines = [paragraph.line + place for place in rows.places]
    for place, row in [*zip(rows.places, rows.words, strict=True), *rows.ranges]:
        _check_cells(row, paragraph.line + place)
    starts = {match[1] for match in map(_START.match, comments) if match}
    return GoldSentence(
        forms=[row[column.FORM] for row in rows.words],
        lemmas=[
            None if row[column.LEMMA] == "_" != row[column.FORM] else row[column.LEMMA]
            for row in rows.words
        ],
        upos=known(column.UPOS),
        xpos=known(column.XPOS),
        feats=[_sorted_features(row[column.FEATS]) for row in rows.words],
        heads=_tree([row[column.HEAD] for row in rows.words], lines),
        deprels=known(column.DEPREL),
        entities=[_entity(row[column.MISC]) for row in rows.words],
        tokens=_spaced_as_in_text(tokens, comments),
        comments=comments,
        starts_paragraph=bool(starts),
        starts_document="doc" in starts,
        path=path,
        line=paragraph.line,
    )


def _entity(misc: str) -> str:
    match = _ENTITY.search(misc) if "NER=" in misc else None
    return match[1] if match else "O"


def _check_cells(row: list[str], line: int) -> None:
    if row[column.FORM].isspace():
        raise FormatError("the word is blank", line=line)
    for at in (column.UPOS, column.FEATS, column.DEPREL):
        if " " in row[at]:
            raise FormatError(f"column {at + 1} cannot hold a space: {quote(row[at])}", line=line)


def _sorted_features(features: str) -> str:
    return "|".join(sorted(features.split("|"), key=str.lower)) if "|" in features else features


def _spaced_as_in_text(tokens: list[WrittenToken], comments: list[str]) -> list[WrittenToken]:
    """Take the spacing from `# text` if it spells the tokens, and MISC joins none of them."""
    texts = [match[1].strip() for match in map(_TEXT.match, comments) if match]
    if not texts or not all(token.space_after for token in tokens):
        return tokens
    text, at, spaced = texts[-1] + " ", 0, []
    for token in tokens:
        if not text.startswith(token.form, at):
            return tokens
        at = end = at + len(token.form)
        while text[at : at + 1].isspace():
            at += 1
        spaced.append(token if at > end else token._replace(space_after=False))
    return spaced if at == len(text) else tokens


def _tree(cells: list[str], lines: list[int]) -> list[int] | None:
    if all(cell == "_" for cell in cells):
        return None
    numbers = {str(number): number - 1 for number in range(len(cells) + 1)}
    for cell, line in zip(cells, lines, strict=True):
        if cell not in numbers:
            reason = f"the head {quote(cell)} is not a number from 0 to {len(cells)}"
            raise FormatError(f"{reason}, the sentence's length", line=line)
    heads = [numbers[cell] for cell in cells]
    roots = [word for word, head in enumerate(heads) if head == ROOT]
    if len(roots) > 1:
        reason = f"a second root: words {roots[0] + 1} and {roots[1] + 1} both have the head 0"
        raise FormatError(reason, line=lines[roots[1]])
    if (word := _word_in_cycle(heads)) is not None:
        reason = f"the heads form a cycle through word {word + 1}"
        raise FormatError(reason + ("" if roots else ", and there is no root"), line=lines[word])
    return heads


def _word_in_cycle(heads: list[int]) -> int | None:
    reached_from: list[int | None] = [None] * len(heads)
    for start in range(len(heads)):
        word = start
        while word != ROOT and reached_from[word] is None:
            reached_from[word], word = start, heads[word]
        if word != ROOT and reached_from[word] == start:
            return word
    return None
