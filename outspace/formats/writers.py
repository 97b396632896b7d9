"""Write a batch whose Document has been filled, in the layouts of `tag` and of `annotate`."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from outspace.annotation.document import Document, Labels, drawable
from outspace.errors import FormatError
from outspace.formats import brackets, conllu, conllu_writing, jsonl, slash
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
        cells, labels = jsonl.cells_by_sentence(batch.document), spelt_columns(batch.document)
        for record, cell_starts, *columns in zip(batch.records, cells, *labels, strict=True):
            if record.words or self.input not in COLUMN_INPUTS or self.output == self.input:
                try:
                    pieces.append(self._sentence(record, columns, cell_starts))
                except FormatError as error:
                    raise FormatError(error.reason, line=record.line) from None
        return self._conllu(batch) if self.output == "conllu" != self.input else "".join(pieces)

    def _sentence(
        self, record: Record, columns: Sequence[Sequence[str]], cell_starts: list[int]
    ) -> str:
        if self.output == "jsonl":
            return jsonl.write(record, columns, self.chunks, cell_starts)
        if self.output == "slash":
            return slash.write(record.words, columns, cell_starts)
        if self.output == "brackets":
            return brackets.write(record.words, columns)
        if self.output == "conll":
            from outspace.formats import conll

            if self.input == "conll":
                return conll.rewrite(record, columns, replace_last=self.replace_last)
            return conll.write(record.words, columns, cell_starts)
        for labels, field in zip(columns, self.fields, strict=True):
            conllu_writing.check_labels(labels, field)
        if self.input == "conllu":
            return conllu_writing.rewrite(record, columns, self.fields)
        conllu_writing.check_words(record.words)
        return ""  # The whole batch is written at once.

    def _conllu(self, batch: Batch) -> str:
        document, cells, misc = batch.document, dict[str, Labels](), []
        for field, (ids, labels) in zip(self.fields, document.columns.values(), strict=True):
            if field == conllu.MORPHOLOGY:
                cells |= conllu.tags_and_features(Labels(ids, labels))
            elif field in conllu.LABEL_FIELDS:
                cells[field] = Labels(ids, list(map(str, labels)))
            else:
                misc.append(Labels(ids, [f"{field}={label}" for label in labels]))
        return conllu_writing.write(batch, cells, misc, self.id_prefix).decode()


def spelt_columns(document: Document) -> list[list[list[str]]]:
    """Return the labels as text: for each column, those of each sentence."""
    columns = (Labels(ids, list(map(str, names))) for ids, names in document.columns.values())
    return [document.by_sentence(column.tolist()) for column in columns]


def write_annotations(batch: Batch, output: str, input: str) -> bytes:
    """Write all that a document holds, as `annotate` does."""
    document = batch.document
    if output == "html":
        from outspace.annotation import html  # Its table of entities would slow every start.

        parsed = () if document.heads is None else document.sentences
        trees = ((each.start, each.end, words) for each in parsed if (words := drawable(each)))
        part = html.page_part(document.text, document.entities, trees, batch.n_words_before)
        return part.encode(errors="replace")
    if output == "jsonl":
        return jsonl.write_annotations(document, batch.offset, batch.n_words_before, batch.file)
    cells = {}
    for name, (ids, labels) in document.columns.items():
        if name in ("upos", "xpos", "feats", "deprel"):
            cells[name] = Labels(ids, _as_cells(name, tuple(labels)))
        elif name == "lemma":
            cells[name] = Labels(ids, labels)
    misc = {}
    for field, role in ((conllu.CHUNK_FIELD, "chunk"), (conllu.ENTITY_FIELD, "entity")):
        if any(x.startswith(role) for each in (document, *document.variants) for x in each.columns):
            misc[field] = _marks(document, field, role)
    for name, tags in document.tags.items():
        field = name.replace("+", "_").capitalize()
        misc[field] = Labels.of([f"{field}={_unbroken(tag)}" for tag in tags])
    data = conllu_writing.write(batch, cells, list(misc.values()), ranges=True)
    if input != "conllu":
        return data
    return conllu_writing.refill(batch.records, data.decode(), list(misc)).encode()


@lru_cache(maxsize=32)
def _as_cells(field: str, labels: tuple[Any, ...]) -> list[str | None]:
    """Spell a table of labels for a field of CoNLL-U, which holds no whitespace."""
    cells = [None if label is None else re.sub(r"\s", "_", str(label)) for label in labels]
    return list(map(conllu.sorted_features, cells)) if field == "feats" else cells


def _marks(document: Document, field: str, role: str) -> Labels:
    """Spell spans as an attribute of MISC. Where they overlap, the first has the word."""
    ids, kinds = document.spans_of(role).marks(document.segments.starts, document.segments.ends)
    return Labels(ids, [None, *(f"{field}={x}-{_unbroken(kind)}" for kind in kinds for x in "BI")])


def _unbroken(label: Any) -> str:
    return re.sub(r"[\s|]", "_", str(label))
