"""CoNLL-U, the format of Universal Dependencies."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import pairwise, repeat

import numpy as np

from outspace.annotation.document import Document, Labels
from outspace.errors import FormatError
from outspace.formats.lines import Block, Paragraph, is_blank, paragraphs, quote
from outspace.formats.reading import Located, Reading
from outspace.formats.record import Record
from outspace.tokenization.english.characters import plain_spaces

MORPHOLOGY = "upos+feats"  # labels such as NOUN|Number=Sing, or ADP where there is no feature
LABEL_FIELDS = {"upos": 3, "xpos": 4, MORPHOLOGY: 3}
CHUNK_FIELD = "Chunk"  # an attribute in MISC
FIELDS = (*LABEL_FIELDS, CHUNK_FIELD)
_N_FIELDS = 10
_FORM = 1
_FEATS = 5
_MISC = 9
_CELLS = ("lemma", "upos", "xpos", "feats")
_GAP = re.compile("[ \t\n\r]+")
_RANGE_OR_EMPTY_NODE = re.compile(r"[0-9]+[-.][0-9]+")


def field_for(role: str) -> str:
    """Return the field for the labels of a model with this role."""
    return role if role in LABEL_FIELDS else CHUNK_FIELD


def tags_and_features(column: Labels) -> dict[str, Labels]:
    """Divide a column of labels such as NOUN|Number=Plur into "upos" and "feats"."""
    parts = [str(label).partition("|") for label in column.names]
    return {
        "upos": Labels(column.ids, [tag or None for tag, _, _ in parts]),
        "feats": Labels(column.ids, [sorted_features(features) for _, _, features in parts]),
    }


@lru_cache(maxsize=1 << 14)
def sorted_features(features: str | None) -> str | None:
    """Sort features as CoNLL-U asks, ignoring case: Number comes before NumType."""
    if features in (None, "", "_"):
        return None
    return "|".join(sorted(str(features).split("|"), key=str.lower))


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
            labels = known_labels(record, reading.label or "upos")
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


def check(words: Sequence[str], columns: Sequence[Sequence[str]], fields: Sequence[str]) -> None:
    """Raise FormatError if a word or label would not read back as it is."""
    for word in words:
        if not word or word.strip(" ") != word or "\t" in word or "\n" in word or "\r" in word:
            raise FormatError(f"CoNLL-U cannot hold the word {quote(word)}; write jsonl")
    for labels, field in zip(columns, fields, strict=True):
        for label in dict.fromkeys(labels):
            if (
                label.split() != [label]
                or label == "_"
                or (field not in LABEL_FIELDS and "|" in label)
            ):
                raise FormatError(f"CoNLL-U cannot hold {quote(label)} as {field}; write jsonl")


def spacing(document: Document, following: str) -> Labels:
    """Return SpaceAfter=No for each word that touches the next, which may start `following`."""
    _, starts, ends, _ = document.segments
    next_start = len(document.text) if plain_spaces(following).strip() else -1
    is_joined = (ends == np.append(starts[1:], next_start)) & bool(document.text)
    return Labels(is_joined.astype(np.int32), (None, "SpaceAfter=No"))


def write(
    document: Document,
    cells: Mapping[str, Labels],
    misc: Sequence[Labels],
    id_prefix: str,
    n_before: int,
    offset: int | None = None,
) -> str:
    """Lay out a document, with `cells` under the names of their fields and attributes in `misc`.

    One with a text gets comments, and with an `offset` also each token's TokenRange.
    """
    words, starts, ends, firsts = document.segments.compact()
    attributes = [column.tolist() for column in misc]
    if offset is not None:
        bounds = (starts + offset).tolist(), (ends + offset).tolist()
        attributes.append(list(map("TokenRange={}:{}".format, *bounds)))
    columns = (
        _cells(words),
        *(_cells(cells[name].tolist()) if name in cells else repeat("_") for name in _CELLS),
        repeat("_\t_\t_"),
        ["|".join(filter(None, each)) or "_" for each in zip(*attributes, strict=True)],
    )
    rows, lines = list(map("\t".join, zip(*columns, strict=False))), []
    for number, (first, after) in enumerate(pairwise(firsts.tolist()), n_before + 1):
        if text := " ".join(document.text[starts[first] : ends[after - 1]].split()):
            lines.append(f"# sent_id = {id_prefix}{number}\n# text = {text}\n")
        lines += [*(f"{at}\t{row}\n" for at, row in enumerate(rows[first:after], 1)), "\n"]
    return "".join(lines)


def _cells(values: list[str]) -> list[str]:
    if all(values) and not _GAP.search("".join(values)):
        return values
    return [_GAP.sub(" ", value).strip(" ") or "_" for value in values]


def rewrite(record: Record, columns: Sequence[Sequence[str]], fields: Sequence[str]) -> str:
    """Return the record's own lines with each column of labels in its field."""
    lines = list(record.source)
    for place, *labels in zip(record.places, *columns, strict=True):
        lines[place] = _fill(lines[place].strip(" \t").split("\t"), labels, fields)
    return "\n".join(lines) + "\n"


def _fill(row: list[str], labels: Sequence[str], fields: Sequence[str]) -> str:
    for label, field in zip(labels, fields, strict=True):
        if field not in LABEL_FIELDS:
            items = [] if row[_MISC] == "_" else row[_MISC].split("|")
            others = [item for item in items if item.partition("=")[0] != field]
            row[_MISC] = "|".join([*others, f"{field}={label}"])
        elif field == MORPHOLOGY:
            tag, _, features = label.partition("|")
            row[LABEL_FIELDS[field]], row[_FEATS] = tag or "_", features or "_"
        else:
            row[LABEL_FIELDS[field]] = label
    return "\t".join(row)
