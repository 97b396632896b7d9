"""Write CoNLL-U: whole sentences from a Document's columns, or labels into the input's lines."""

from __future__ import annotations

import unicodedata
from collections.abc import Mapping, Sequence
from functools import partial
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from outspace._core.strings import ConlluLines, beyond_latin
from outspace.annotation.document import Document, Labels
from outspace.errors import FormatError
from outspace.formats.conllu import CELL_START, LABEL_FIELDS, MORPHOLOGY, sorted_features
from outspace.formats.conllu_rows import FEATS, ID, LEMMA, MISC
from outspace.formats.lines import is_blank, quote
from outspace.formats.record import Record
from outspace.formats.streams import Batch
from outspace.tokenization.english.characters import plain_spaces

_composed = partial(unicodedata.normalize, "NFC")


def write(
    batch: Batch,
    cells: Mapping[str, Labels],
    misc: Sequence[Labels],
    id_prefix: str = "",
    ranges: bool = False,
) -> bytes:
    """Lay out a batch in NFC, with `cells` under the names of their fields.

    A document with a text gets a sent_id, a text spelt from its forms, SpaceAfter and, with
    `ranges`, each token's offsets. The attributes in `misc` then come first, and else last.
    """
    document = batch.document
    joined = _joined(document, batch.following)
    if cell_starts := set(chain.from_iterable(document.cells.values())):
        is_start = np.zeros(len(document), np.int32)
        is_start[list(cell_starts.difference(document.segments.sentence_starts.tolist()))] = 1
        misc = [*misc, Labels(is_start, (None, CELL_START))]
    tables = [document.segments.words, *(column.names for column in (*cells.values(), *misc))]
    texts = [document.text, *(" ".join(beyond_latin(names)) for names in tables)]
    is_composed = all(unicodedata.is_normalized("NFC", text) for text in texts)
    if not is_composed:
        # Spelt with no space between them, these two would compose, and no longer match the forms.
        words = document.segments.words
        for at in joined[:-1].nonzero()[0].tolist():
            one, other = words[at : at + 2]
            joined[at] = _composed(one + other) == _composed(one) + _composed(other)
    before, after, offset = (misc, (), batch.offset) if ranges else ((), misc, None)
    lines = ConlluLines(
        document.text, document.segments, cells, document.heads, joined, before, after, offset
    )
    data = lines.write(id_prefix.encode(), batch.n_before + 1)
    return data if is_composed else _composed(data.decode()).encode()


def _joined(document: Document, following: str) -> NDArray[np.uint8]:
    """Mark each word that touches the next, which may be the start of `following`."""
    _, starts, ends, _ = document.segments
    next_start = len(document.text) if plain_spaces(following).strip() else -1
    return np.array((ends == np.append(starts[1:], next_start)) & bool(document.text), np.uint8)


def refill(records: Sequence[Record], written: str, attributes: Sequence[str]) -> str:
    """Give CoNLL-U input the annotation that `write` made for its words.

    Comments, ranges, forms and MISC stay, but for these `attributes`. Empty nodes and DEPS go with
    the old tree. A sentence that lacks its sent_id or text gains the written one.
    """
    blocks, lines = iter(written.split("\n\n")), list[str]()
    stale = tuple(f"{name}=" for name in attributes)
    for record in records:
        comments = [line for line in record.source if line.startswith("#")]
        lines += comments
        if not record.words:  # Its comments go to the next sentence.
            continue
        name, text, *rows = next(blocks).split("\n")
        keys = {comment[1:].partition("=")[0].strip() for comment in comments}
        lines += [line for key, line in (("sent_id", name), ("text", text)) if key not in keys]
        fresh = (row.split("\t") for row in rows if "-" not in row.partition("\t")[0])
        for line in record.source:
            row = line.strip(" \t").split("\t")
            if line.startswith("#") or is_blank(line) or "." in row[ID]:
                continue
            if "-" not in row[ID]:
                new = next(fresh)
                kept = [x for x in row[MISC].split("|") if x != "_" and not x.startswith(stale)]
                added = [x for x in new[MISC].split("|") if x.startswith(stale)]
                row[LEMMA:] = [*new[LEMMA:MISC], "|".join(kept + added) or "_"]
            lines.append("\t".join(row))
        lines.append("")
    return _composed("".join(f"{line}\n" for line in lines))


def rewrite(record: Record, columns: Sequence[Sequence[str]], fields: Sequence[str]) -> str:
    """Return the record's own lines with each column of labels in its field."""
    lines = list(record.source)
    for place, *labels in zip(record.places, *columns, strict=True):
        lines[place] = _fill(lines[place].strip(" \t").split("\t"), labels, fields)
    return "\n".join(lines) + "\n"


def _fill(row: list[str], labels: Sequence[str], fields: Sequence[str]) -> str:
    for label, field in zip(labels, fields, strict=True):
        if field not in LABEL_FIELDS:
            items = [] if row[MISC] == "_" else row[MISC].split("|")
            others = [item for item in items if item.partition("=")[0] != field]
            row[MISC] = "|".join([*others, f"{field}={label}"])
        elif field == MORPHOLOGY:
            tag, _, features = label.partition("|")
            row[LABEL_FIELDS[field]], row[FEATS] = tag or "_", sorted_features(features) or "_"
        else:
            row[LABEL_FIELDS[field]] = label
    return "\t".join(row)


def check_words(words: Sequence[str]) -> None:
    """Raise FormatError for a word with whitespace that a form cannot hold."""
    if "".join(words).isprintable() and " " not in "".join(words) and all(words):
        return
    for word in words:
        is_single_line = "\t" not in word and word.splitlines() == [word]
        if not is_single_line or len(" ".join(word.split())) != len(word):
            raise FormatError(f"CoNLL-U cannot hold the word {quote(word)}; write jsonl")


def check_labels(labels: Sequence[str], field: str) -> None:
    """Raise FormatError for a label that would not read back from this field."""
    for label in dict.fromkeys(labels):
        if label.split() != [label] or label == "_" or (field not in LABEL_FIELDS and "|" in label):
            raise FormatError(f"CoNLL-U cannot hold {quote(label)} as {field}; write jsonl")
