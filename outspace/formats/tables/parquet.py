"""Read a Parquet file as a table, with pyarrow. Hugging Face's label numbers become names."""

from __future__ import annotations

import json
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any

from outspace.errors import FormatError
from outspace.formats.lines import quote, read_bytes
from outspace.formats.reading import Located, Reading
from outspace.formats.tables import checks, reader, sentence_rows
from outspace.formats.tables.cells import SHEET, as_text, sheet_row
from outspace.support.extras import require

_BATCH_ROWS = 1_000


def read(path: Path, reading: Reading) -> Iterator[Located]:
    """Yield the sentences. A row's number, from 1, stands for its line."""
    rows = _rows(path)
    _, names = next(rows)
    sample = list(islice(rows, checks.SAMPLE_ROWS))
    rows = chain(sample, rows)
    if layout := sentence_rows.layout_of(names, 1, sample):
        yield from sentence_rows.read(rows, layout, reading)
        return
    texts = (sheet_row(line, map(as_text, cells)) for line, cells in rows)
    reading.unknown = ""  # which is what a null label has become
    for tokens, lines, *_ in reader.read_rows(texts, SHEET, reading, header=sheet_row(0, names)):
        yield Located([(*token[:-1], token[-1] or None) for token in tokens], lines)


def _rows(path: Path) -> Iterator[sentence_rows.Values]:
    """Yield the columns' names as row 0, and then each row."""
    arrow = require("pyarrow", "parquet", "a Parquet file")
    parquet = require("pyarrow.parquet", "parquet", "a Parquet file")
    data, line = read_bytes(path), 0
    try:
        file = parquet.ParquetFile(arrow.BufferReader(data))
        metadata = json.loads((file.schema_arrow.metadata or {}).get(b"huggingface", "{}"))
        features = metadata.get("info", {}).get("features") or {}
        # pandas saves an index that it was not told to drop.
        names = [name for name in file.schema_arrow.names if not name.startswith("__index_level_")]
        yield line, names
        for batch in file.iter_batches(_BATCH_ROWS, columns=names, use_threads=False):
            batch.validate(full=True)
            for row in batch.to_pylist():
                line += 1
                yield line, [_decoded(row[name], features.get(name)) for name in names]
    except FormatError as error:
        raise FormatError(error.reason, line=line) from None
    except Exception as error:  # Damage surfaces in Arrow, in its codecs or in the metadata.
        reason = f"this is not a Parquet file, or is damaged: {quote(str(error))}"
        raise FormatError(reason) from None


def _decoded(value: Any, feature: Any) -> Any:
    """Name the classes in a value. `feature` is Hugging Face's description of it, or None."""
    feature = feature[0] if isinstance(feature, list) else feature or {}
    if "_type" in feature:
        feature = feature.get("feature", feature)  # A list is described by its items.
    if isinstance(value, list):
        return [_decoded(item, feature) for item in value]
    if isinstance(value, dict):
        fields = {key: _decoded(item, feature.get(key)) for key, item in value.items()}
        if fields and all(isinstance(item, list) for item in fields.values()):
            # Hugging Face stores a list of spans as a list for each of their fields.
            return [dict(zip(fields, x, strict=False)) for x in zip(*fields.values(), strict=False)]
        return fields
    # Beside a null, pandas makes floats of whole numbers.
    is_whole = isinstance(value, int) or (isinstance(value, float) and value.is_integer())
    if is_whole and isinstance(feature, dict) and (names := feature.get("names")):
        if value >= len(names):
            raise FormatError(f"the label {value} is not among the file's {len(names)} names")
        return names[int(value)] if value >= 0 else None  # -1 and -100 mark a missing label.
    return value if value is None or isinstance(value, str | int | float) else as_text(value)
