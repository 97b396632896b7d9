"""Read CoNLL-U, the format of Universal Dependencies, as words with one label each."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import chain, pairwise

from outspace.annotation.document import Labels
from outspace.errors import FormatError
from outspace.formats.conllu_rows import FEATS, FORM, MISC, UPOS, XPOS, parse_rows
from outspace.formats.lines import Block, Paragraph, paragraphs
from outspace.formats.reading import Located, Reading
from outspace.formats.record import Record
from outspace.spans import is_chunk_tag

MORPHOLOGY = "upos+feats"  # labels such as NOUN|Number=Sing, or ADP where there is no feature
LABEL_FIELDS = {"upos": UPOS, "xpos": XPOS, MORPHOLOGY: UPOS}
CHUNK_FIELD, ENTITY_FIELD = "Chunk", "NER"  # attributes in MISC
FIELDS = (*LABEL_FIELDS, CHUNK_FIELD, ENTITY_FIELD)
UNREAD_FIELDS = ("id", "form", "lemma", "feats", "head", "deprel", "deps", "misc")
CELL_START = "CellStart=Yes"  # on a word that no span runs on to, as after a tab
_ENOUGH = 1_000  # labels, to tell how a file spells an attribute


def field_for(role: str) -> str:
    """Return the field for the labels of a model with this role."""
    return {"chunk": CHUNK_FIELD, "entity": ENTITY_FIELD}.get(role, role)


def no_such_field(label: str) -> FormatError:
    return FormatError(f"label must be one of {', '.join(FIELDS)} or a name in MISC, not {label!r}")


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
    _, rows, places, _ = parse_rows(paragraph)
    words = [row[FORM] for row in rows]
    return Record(paragraph.line, words, rows=rows, source=paragraph.lines, places=places)


def read(blocks: Iterable[Block], reading: Reading) -> Iterator[Located]:
    records: Iterator[Record] = (x for x in map(parse, paragraphs(blocks)) if x.words)
    field, omitted = reading.label or "upos", None
    if field not in LABEL_FIELDS:
        opening, field, omitted = _spelling(records, field)
        if field not in FIELDS and not any(any(known_labels(x, field)) for x in opening):
            raise no_such_field(field)
        records = chain(opening, records)
    for record in records:
        labels = (label or omitted for label in known_labels(record, field))
        tokens, lines = list(zip(record.words, labels, strict=True)), record.lines()
        cuts = [at for at, row in enumerate(record.rows) if at and CELL_START in row[MISC]]
        if cuts and not all(is_chunk_tag(label or "O") for _, label in tokens):
            cuts = []  # A tagger reads across cells.
        for first, after in pairwise([0, *cuts, len(tokens)]):
            yield Located(tokens[first:after], lines[first:after])


def _spelling(records: Iterator[Record], field: str) -> tuple[list[Record], str, str | None]:
    """Read far enough to return the attribute that holds `field`, and what its absence means.

    Where no word is marked O, those outside a span are not marked at all. Entities may be under
    Chunk, as `tag` writes them, if there is no NER and no chunk is a noun phrase.
    """
    opening: list[Record] = []
    own: list[str] = []
    chunks: list[str] | None = [] if field == ENTITY_FIELD else None
    for record in records:
        opening.append(record)
        own += filter(None, known_labels(record, field))
        if chunks is not None:
            chunks += (more := list(filter(None, known_labels(record, CHUNK_FIELD))))
            chunks = None if any(label[2:].upper() == "NP" for label in more) else chunks
        if len(own) >= _ENOUGH or (not own and len(chunks or ()) >= _ENOUGH):
            break
    if chunks and not own:
        field, own = CHUNK_FIELD, chunks
    omits_outside = own and all(is_chunk_tag(label) and label not in "Oo" for label in own)
    return opening, field, "O" if omits_outside else None


def known_labels(record: Record, field: str) -> list[str | None]:
    """Return one of LABEL_FIELDS, or else a MISC attribute, with None where it is unset."""
    if field == MORPHOLOGY:
        pairs = ((row[LABEL_FIELDS[field]], row[FEATS]) for row in record.rows)
        labels = [tag if "_" in (tag, feats) else f"{tag}|{feats}" for tag, feats in pairs]
    elif field in LABEL_FIELDS:
        labels = [row[LABEL_FIELDS[field]] for row in record.rows]
    else:
        labels = [_attributes(row[MISC]).get(field, "_") for row in record.rows]
    return [None if label == "_" else label for label in labels]


def _attributes(misc: str) -> dict[str, str]:
    return {name: value for name, _, value in (item.partition("=") for item in misc.split("|"))}
