"""Read WebAnno TSV 3, as INCEpTION writes it: id, offsets, word, then a column a feature."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

from outspace.errors import FormatError
from outspace.formats.lines import quote
from outspace.formats.reading import Located, Place, Reading, without_blank_words
from outspace.formats.standoff.records import Mark, MarkedText
from outspace.formats.tables.cells import Row, Splitter
from outspace.formats.texts import gold_text, segments_at
from outspace.spans import CharacterSpan

SIGNATURE = "#FORMAT=WebAnno"
_WORD = 2
_TOKEN_LAYERS = ("POS", "Lemma", "Stem", "MorphologicalFeatures")  # a value for each word
_USUAL_FEATURES = ("NamedEntity.value", "POS.PosValue")
_ID = re.compile(r"[0-9]+-[0-9]+(\.[0-9]+)?")
_OFFSETS = re.compile(r"([0-9]{1,18})-[0-9]+")
_ANNOTATION = re.compile(r"((?:\\.|[^\\|\[])+)(\[[0-9]+\])?")
_ESCAPE = re.compile(r"\\(->|[\\\[\]|_;*])")


class _Feature(NamedTuple):
    layer: str
    name: str

    def __str__(self) -> str:
        return f"{self.layer}.{self.name}"


def read(lines: Iterable[tuple[int, str]], reading: Reading) -> Iterator[Located]:
    features: dict[int, _Feature] = {}
    rows = []
    # The lone quote tells the splitter that quotes are text.
    for row in Splitter("\t", ['"']).rows(lines):
        if row.text.startswith("#T_SP="):  # Span layers come before chains and relations.
            layer, *names = row.cells[0].removeprefix("#T_SP=").split("|")
            for name in names or [""]:
                features[_WORD + 1 + len(features)] = _Feature(layer.rpartition(".")[2], name)
        elif row.cells and not row.text.startswith("#"):
            cells = row.cells
            is_whole = len(cells) > _WORD + len(features)
            if not (is_whole and _ID.fullmatch(cells[0]) and _OFFSETS.fullmatch(cells[1])):
                reason = f"{quote(row.text)} lacks columns of WebAnno TSV 3, separated by tabs"
                raise FormatError(reason, line=row.line)
            if len(set(cells[1].split("-"))) == 1:  # It stands between two characters.
                reading.lose("left out an annotation of zero width", row.line)
            else:
                rows.append(row)
    if not rows:
        return
    column = _label_column(features, rows, reading)
    reading.columns = _WORD, column
    reading.left_out = {0: "token numbers", 1: "offsets"}
    reading.left_out |= {at: str(feature) for at, feature in features.items() if at != column}
    for _, sentence in groupby(rows, lambda row: row.cells[0].partition("-")[0]):
        if features[column].layer in _TOKEN_LAYERS:
            found = _tagged(list(sentence), column)
        else:
            found = _chunked(list(sentence), column, features[column].layer, reading)
        yield from without_blank_words(found, reading)


def _label_column(features: dict[int, _Feature], rows: list[Row], reading: Reading) -> int:
    if reading.columns:
        choices = [at for at in features if reading.columns == (_WORD, at)]
    else:
        used = [at for at in features if any(row.cells[at][:1] not in "_*" for row in rows)]
        choices = used or list(features)
        spans = [at for at in choices if features[at].layer not in _TOKEN_LAYERS]
        choices = spans or choices
        if len({features[at].layer for at in choices}) == 1:
            choices = [at for at in choices if str(features[at]) in _USUAL_FEATURES] or choices
    if len(choices) != 1:
        ways = ", ".join(f"--columns {_WORD},{at} for {name}" for at, name in features.items())
        reason = f"say which layer holds the labels: {ways}" if ways else "there is no span layer"
        raise FormatError(reason, line=rows[0].line)
    return choices[0]


def _tagged(rows: list[Row], column: int) -> Located:
    rows = [row for row in rows if "." not in row.cells[0]] or rows
    labels = (None if row.cells[column] in "_*" else _plain(row.cells[column]) for row in rows)
    words = (_plain(row.cells[_WORD]) for row in rows)
    return Located(list(zip(words, labels, strict=True)), [row.line for row in rows])


def _chunked(rows: list[Row], column: int, layer: str, reading: Reading) -> Located:
    text = ""
    offsets: list[tuple[int, int]] = []
    lines = []
    spans: dict[object, CharacterSpan] = {}
    for row in rows:
        word, begin = _plain(row.cells[_WORD]) or " ", int(row.cells[1].partition("-")[0])
        if "." not in row.cells[0] or not offsets:
            start, token_begin = len(text), begin
            text += word + " "
            offsets.append((start, start + len(word)))
            lines.append(row.line)
        else:  # A part of the token above, whose offsets count UTF-16 units.
            units = text[offsets[-1][0] :].encode("utf-16-le")[: 2 * max(begin - token_begin, 0)]
            start = offsets[-1][0] + len(units.decode("utf-16-le", "ignore"))
        for value, number in _ANNOTATION.findall(row.cells[column]):
            if value != "_":
                key = number or (row.line, value)  # Only a span with a number runs on.
                first = spans[key][0] if key in spans else start
                spans[key] = (
                    first,
                    min(start + len(word), len(text)),
                    layer if value == "*" else _plain(value),
                )
    marks = [Mark(*span) for span in spans.values()]
    gold = gold_text(MarkedText(text, marks, Place(lines[0])), reading)
    gold.own_segments = segments = segments_at(text, [offsets])
    aligned = gold.aligned(segments, "widen spans" if reading.tokenizer else "cut tokens")
    owners = segments.starts.searchsorted(aligned.starts, "right") - 1
    return Located(gold.sentences(aligned)[0], [lines[at] for at in owners])


def _plain(cell: str) -> str:
    return _ESCAPE.sub(r"\1", cell)
