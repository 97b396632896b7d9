"""Read a Parquet file a few rows at a time. What JSON has no type for becomes an exact string."""

from __future__ import annotations

import io
import json
import math
import uuid
from base64 import b64encode
from collections.abc import Callable, Iterator
from decimal import Decimal
from itertools import islice
from typing import Any

import numpy as np

from outspace.errors import FormatError
from outspace.formats.datasets.fields import TextRecord, check_distinct, text_of, text_place
from outspace.formats.lines import quote
from outspace.support.extras import require

arrow = require("pyarrow", "parquet", "a Parquet file")
parquet = require("pyarrow.parquet", "parquet", "a Parquet file")

_BATCH_ROWS = 256
_BUFFER_BYTES = 1 << 20  # Without a buffer, Arrow reads a whole group of rows at once.
_DIGITS = {"s": 0, "ms": 3, "us": 6, "ns": 9}
_encode = json.JSONEncoder(ensure_ascii=False, allow_nan=False).encode


def read(stream: io.BufferedIOBase, field: str, encoding: str) -> Iterator[TextRecord]:
    """Yield the records. `encoding` is that of a text whose column has the type of bytes."""
    for number, (value, row) in enumerate(_rows(stream, field), 1):
        try:
            text = text_of(value.decode(encoding) if isinstance(value, bytes) else value, field)
        except UnicodeError:
            reason = f"the text is not {encoding}; name its encoding"
            raise FormatError(f"row {number}: {reason}") from None
        except FormatError as error:
            raise FormatError(f"row {number}: {error.reason}") from None
        yield TextRecord(f"row {number}", text, _encode(row))


def _rows(stream: io.BufferedIOBase, field: str) -> Iterator[tuple[Any, dict[str, Any]]]:
    """Yield each row's text as Arrow gives it, and all its fields as plain JSON types."""
    n_rows = 0
    try:
        is_file = isinstance(stream, io.BufferedReader) and stream.seekable()
        source = stream if is_file else arrow.BufferReader(stream.read())  # Its index comes last.
        file = parquet.ParquetFile(source, buffer_size=_BUFFER_BYTES, pre_buffer=False)
        at = text_place(field, names := file.schema_arrow.names)
        for batch in file.iter_batches(_BATCH_ROWS, use_threads=False):
            batch.validate(full=True)
            yield from zip(
                batch.column(at).to_pylist(), _objects(names, batch.columns), strict=True
            )
            n_rows += len(batch)
    except (FormatError, MemoryError):
        raise
    except Exception as error:  # Damage surfaces in Arrow, in its codecs or in gzip.
        what = f"is damaged after row {n_rows}" if n_rows else "is not Parquet, or is damaged"
        raise FormatError(f"the file {what}: {quote(str(error))}") from None


def _objects(names: list[str], columns: list[Any]) -> list[dict[str, Any]]:
    check_distinct(names)
    return [dict(zip(names, row, strict=True)) for row in zip(*map(_plain, columns), strict=True)]


def _plain(array: Any) -> list[Any]:
    """Convert an Arrow array. Python's own dates and times would lose nanoseconds."""
    kind, types = array.type, arrow.types
    if isinstance(kind, arrow.BaseExtensionType):
        if kind.extension_name == "arrow.uuid":
            return _each(lambda value: str(uuid.UUID(bytes=value)), array.storage.to_pylist())
        return _plain(array.storage)
    if types.is_dictionary(kind):
        return _plain(array.dictionary_decode())
    if types.is_map(kind):
        return _plain(array.view(arrow.list_(kind.field(0))))
    if types.is_struct(kind):
        return _with_nulls(array, _objects([each.name for each in kind], array.flatten()))
    if types.is_nested(kind):
        items = iter(_plain(array.flatten()))
        return _each(lambda length: list(islice(items, length)), array.value_lengths().to_pylist())
    if types.is_timestamp(kind):
        instants = array.view(arrow.int64()).fill_null(0).to_numpy().view(f"M8[{kind.unit}]")
        spelt = np.datetime_as_string(instants, timezone="UTC" if kind.tz else "naive")
        return _with_nulls(array, spelt.tolist())
    if types.is_duration(kind):
        counts = array.view(arrow.int64()).to_pylist()
        return _each(lambda n: f"{'-' * (n < 0)}PT{_seconds(abs(n), kind.unit):f}S", counts)
    if types.is_temporal(kind):
        return list(array.cast(arrow.string()).to_pylist())
    return _each(_scalar, array.to_pylist())


def _scalar(value: Any) -> Any:
    if isinstance(value, bytes):
        return b64encode(value).decode()
    if isinstance(value, Decimal):
        return f"{value:f}"
    if isinstance(value, float | np.floating):
        return float(value) if math.isfinite(value) else json.dumps(float(value))
    return value


def _seconds(count: int, unit: str) -> Decimal:
    return Decimal(count).scaleb(-_DIGITS[unit])


def _each(convert: Callable[[Any], Any], values: list[Any]) -> list[Any]:
    return [None if value is None else convert(value) for value in values]


def _with_nulls(array: Any, values: list[Any]) -> list[Any]:
    pairs = zip(values, array.is_valid().to_pylist(), strict=True)
    return [value if is_valid else None for value, is_valid in pairs]
