"""Write a batch whose Document has been filled, in the layouts of `tag` and of `annotate`."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from outspace.annotation import html
from outspace.annotation.document import Chunk, Document, Labels
from outspace.errors import FormatError
from outspace.formats import brackets, conll, conllu, jsonl, slash
from outspace.formats.record import Record
from outspace.formats.streams import COLUMN_INPUTS, Batch

OUTPUTS = ("slash", "conll", "conllu", "jsonl", "brackets")
ANNOTATION_OUTPUTS = ("jsonl", "conllu", "html")


@dataclass(frozen=True)
class Writer:
    """Writes the words with one column of labels for each model, as `tag` does."""

    output: str
    input: str
    # CoNLL-U: where each column goes. One of its LABEL_FIELDS, or a name for a MISC attribute.
    fields: Sequence[str] = ("upos",)
    # CoNLL in and out: the labels take the place of the input's last column.
    replace_last: bool = False
    # JSON Lines: the last column holds chunk tags, so list its spans too.
    chunks: bool = False
    # CoNLL-U: starts each sent_id, so that several inputs can share an output.
    id_prefix: str = ""

    def __post_init__(self) -> None:
        for field in self.fields:
            if not field.isidentifier() and field not in conllu.LABEL_FIELDS:
                known = ", ".join(conllu.LABEL_FIELDS)
                raise ValueError(f"a CoNLL-U field is {known} or a plain name, not {field!r}")
        places = {conllu.LABEL_FIELDS.get(field, field) for field in self.fields}
        if self.output == "conllu" and len(places) < len(self.fields):
            raise ValueError(f"two models would fill one CoNLL-U field: {', '.join(self.fields)}")

    def write(self, batch: Batch) -> str:
        """Raises FormatError, with the input's line, if the format cannot hold a word or label."""
        pieces = []
        for record, *columns in zip(batch.records, *spelt_columns(batch.document), strict=True):
            if record.words or self.input not in COLUMN_INPUTS or self.output == self.input:
                try:
                    pieces.append(self._sentence(record, columns))
                except FormatError as error:
                    raise FormatError(error.reason, line=record.line) from None
        return self._conllu(batch) if self.output == "conllu" != self.input else "".join(pieces)

    def _sentence(self, record: Record, columns: Sequence[Sequence[str]]) -> str:
        if self.output == "jsonl":
            return jsonl.write(record, columns, self.chunks)
        if self.output == "slash":
            return slash.write(record.words, columns)
        if self.output == "brackets":
            return brackets.write(record.words, columns)
        if self.output == self.input == "conll":
            return conll.rewrite(record, columns, replace_last=self.replace_last)
        if self.output == "conll":
            return conll.write(record.words, columns)
        conllu.check(record.words, columns, self.fields)
        return conllu.rewrite(record, columns, self.fields) if self.input == "conllu" else ""

    def _conllu(self, batch: Batch) -> str:
        document, cells = batch.document, dict[str, Labels]()
        misc = [conllu.spacing(document, batch.following)]
        for field, (ids, labels) in zip(self.fields, document.columns.values(), strict=True):
            if field == conllu.MORPHOLOGY:
                cells |= conllu.tags_and_features(Labels(ids, labels))
            elif field in conllu.LABEL_FIELDS:
                cells[field] = Labels(ids, list(map(str, labels)))
            else:
                misc.append(Labels(ids, [f"{field}={label}" for label in labels]))
        return conllu.write(document, cells, misc, self.id_prefix, batch.n_before)


def spelt_columns(document: Document) -> list[list[list[str]]]:
    """Return the labels as text: for each column, those of each sentence."""
    columns = (Labels(ids, list(map(str, names))) for ids, names in document.columns.values())
    return [document.by_sentence(column.tolist()) for column in columns]


def write_annotations(batch: Batch, output: str) -> str:
    """Write all that a document holds, as `annotate` does."""
    document = batch.document
    if output == "html":
        return html.marked(document.text, document.entities)
    if output == "jsonl":
        return jsonl.write_annotations(document, batch.offset, batch.file)
    cells = {name: each for name, each in document.columns.items() if name == "lemma"}
    for name in document.columns.keys() & {"upos", "xpos"}:
        ids, labels = document.columns[name]
        cells[name] = Labels(ids, list(map(_unbroken, labels)))
    misc = [_marks(document, "Chunk", document.chunks), _marks(document, "NER", document.entities)]
    misc.append(conllu.spacing(document, batch.following))
    return conllu.write(document, cells, misc, "", batch.n_before, batch.offset)


def _marks(document: Document, field: str, chunks: Sequence[Chunk]) -> Labels:
    """Spell spans as an attribute of MISC. Where they overlap, the first has the word."""
    _, starts, ends, _ = document.segments
    firsts = ends.searchsorted([chunk.start for chunk in chunks], "right").tolist()
    afters = starts.searchsorted([chunk.end for chunk in chunks]).tolist()
    ids, numbers = [0] * len(starts), dict[str, int]()
    for first, after, chunk in reversed(list(zip(firsts, afters, chunks, strict=True))):
        opening = numbers.setdefault(chunk.label, 2 * len(numbers) + 1)
        ids[first:after] = [opening, *[opening + 1] * (after - first)][: after - first]
    names = (f"{field}={prefix}-{_unbroken(label)}" for label in numbers for prefix in "BI")
    return Labels(np.array(ids, np.int32), [None, *names])


def _unbroken(label: Any) -> str:
    return re.sub(r"[\s|]", "_", str(label))
