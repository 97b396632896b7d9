"""CoNLL-U, the format of Universal Dependencies."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any

from outspace.errors import FormatError
from outspace.formats.lines import Block, Paragraph, is_blank, paragraphs, quote
from outspace.formats.reading import Located, Reading
from outspace.formats.record import Record
from outspace.formats.tables.checks import spell_chunks

MORPHOLOGY = "upos+feats"  # labels such as NOUN|Number=Sing, or ADP where there is no feature
LABEL_FIELDS = {"upos": 3, "xpos": 4, MORPHOLOGY: 3}
CHUNK_FIELD = "Chunk"  # an attribute in MISC
FIELDS = (*LABEL_FIELDS, CHUNK_FIELD)
_UNIVERSAL_TAGS = frozenset(
    "ADJ ADP ADV AUX CCONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ SYM VERB X".split()  # noqa: SIM905
)
_N_FIELDS = 10
_FORM = 1
_FEATS = 5
_MISC = 9
_RANGE_OR_EMPTY_NODE = re.compile(r"[0-9]+[-.][0-9]+")


def field_for(labels: Collection[Any]) -> str:
    """Where labels like these belong."""
    if spell_chunks(labels):
        return CHUNK_FIELD
    parts = [str(label).partition("|") for label in labels]
    if 2 * sum(tag in _UNIVERSAL_TAGS for tag, _, _ in parts) <= len(parts):
        return "xpos"
    return MORPHOLOGY if any("=" in features for _, _, features in parts) else "upos"


def parse(paragraph: Paragraph) -> Record:
    rows: list[list[str]] = []
    places = []
    for place, line in enumerate(paragraph.lines):
        if line.startswith("#") or is_blank(line):
            continue
        row = line.strip(" \t").split("\t")
        is_next_word = row[0] == str(len(rows) + 1)
        if len(row) != _N_FIELDS:
            reason = (
                f"{quote(line)} has {len(row)} column(s), not {_N_FIELDS}; CoNLL-U takes tabs, "
                "not spaces, commas or semicolons, and a title or comment starts with #"
            )
        elif not is_next_word and not _RANGE_OR_EMPTY_NODE.fullmatch(row[0]):
            reason = (
                f"expected word {len(rows) + 1} but found the ID {quote(row[0])}; "
                "look for a header, a lost line, or a missing blank line between sentences"
            )
        elif "" in row:
            reason = f"column {row.index('') + 1} is empty; CoNLL-U writes _ for no value"
        else:
            if is_next_word:
                rows.append([cell.strip(" ") or cell for cell in row] if " " in line else row)
                places.append(place)
            continue
        raise FormatError(reason, line=paragraph.line + place)
    words = [row[_FORM] for row in rows]
    return Record(paragraph.line, words, rows=rows, source=paragraph.lines, places=places)


def read(blocks: Iterable[Block], reading: Reading) -> Iterator[Located]:
    for record in map(parse, paragraphs(blocks)):
        if record.words:
            labels = known_labels(record, reading.label)
            yield Located(list(zip(record.words, labels, strict=True)), record.lines())


def known_labels(record: Record, field: str) -> list[str | None]:
    """Return one of LABEL_FIELDS, or else a MISC attribute, with None where it is unset."""
    if field == MORPHOLOGY:
        pairs = ((row[LABEL_FIELDS[field]], row[_FEATS]) for row in record.rows)
        labels = [tag if "_" in (tag, feats) else f"{tag}|{feats}" for tag, feats in pairs]
    elif field in LABEL_FIELDS:
        labels = [row[LABEL_FIELDS[field]] for row in record.rows]
    else:
        labels = [_attributes(row[_MISC]).get(field, "_") for row in record.rows]
    return [None if label == "_" else label for label in labels]


def _attributes(misc: str) -> dict[str, str]:
    return {name: value for name, _, value in (item.partition("=") for item in misc.split("|"))}


def write(
    record: Record, columns: Sequence[Sequence[str]], fields: Sequence[str], id_prefix: str = ""
) -> str:
    """Lay out a sentence that came from another format. No words give no lines."""
    if not record.words:
        return ""
    offsets = record.offsets()
    lines = []
    if record.text is not None:
        lines.append(f"# sent_id = {id_prefix}{record.number or record.line}")
        lines.append("# text = " + " ".join(record.text.split()))
    for position, word in enumerate(record.words):
        if not word or word.strip(" ") != word or re.search("[\t\n\r]", word):
            raise FormatError(f"CoNLL-U cannot hold the word {quote(word)}; write jsonl")
        row = [str(position + 1), word] + ["_"] * (_N_FIELDS - 2)
        if offsets:
            is_last = position + 1 == len(offsets)
            is_apart = (
                record.space_after if is_last else offsets[position][1] < offsets[position + 1][0]
            )
            row[_MISC] = "_" if is_apart else "SpaceAfter=No"
        lines.append(_fill(row, [column[position] for column in columns], fields))
    return "\n".join(lines) + "\n\n"


def rewrite(record: Record, columns: Sequence[Sequence[str]], fields: Sequence[str]) -> str:
    """Return the record's own lines with each column of labels in its field."""
    lines = list(record.source)
    for place, *labels in zip(record.places, *columns, strict=True):
        lines[place] = _fill(lines[place].strip(" \t").split("\t"), labels, fields)
    return "\n".join(lines) + "\n"


def _fill(row: list[str], labels: Sequence[str], fields: Sequence[str]) -> str:
    for label, field in zip(labels, fields, strict=True):
        in_misc = field not in LABEL_FIELDS
        if label.split() != [label] or label == "_" or (in_misc and "|" in label):
            raise FormatError(f"CoNLL-U cannot hold {quote(label)} as {field}; write jsonl")
        if in_misc:
            items = [] if row[_MISC] == "_" else row[_MISC].split("|")
            others = [item for item in items if item.partition("=")[0] != field]
            row[_MISC] = "|".join([*others, f"{field}={label}"])
        elif field == MORPHOLOGY:
            tag, _, features = label.partition("|")
            row[LABEL_FIELDS[field]], row[_FEATS] = tag or "_", features or "_"
        else:
            row[LABEL_FIELDS[field]] = label
    return "\t".join(row)
