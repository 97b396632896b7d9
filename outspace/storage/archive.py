"""The container of a model file: a ZIP of one JSON document and NumPy arrays."""

from __future__ import annotations

import io
import json
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from outspace import limits
from outspace.errors import ModelError
from outspace.support.arrays import Arrays

FORMAT = 3  # the newest; each version only adds to the one before
_DOCUMENT = "model.json"
# These hardly compress, and inflating them would slow every start.
_STORED = ("keys.npy", "rows.npy")
_MAX_DOCUMENT_BYTES = limits.MAX_MODEL_BYTES // 10  # Parsed, JSON takes many times its size.


def pack(document: dict[str, Any], arrays: Arrays) -> bytes:
    """Return the bytes of a file. The same contents always give the same bytes."""
    text = json.dumps({"outspace_format": FORMAT, **document}, indent=1, allow_nan=False)
    members = {_DOCUMENT: text.encode()}
    for name, array in arrays.items():
        np.save(stream := io.BytesIO(), np.ascontiguousarray(array, array.dtype.newbyteorder("<")))
        members[f"{name}.npy"] = stream.getvalue()
    _check_sizes({name: len(data) for name, data in members.items()})
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name, data in members.items():
            member = zipfile.ZipInfo(name)  # dated 1980
            member.create_system, member.external_attr = 3, 0o644 << 16
            method = zipfile.ZIP_STORED if name.endswith(_STORED) else zipfile.ZIP_DEFLATED
            archive.writestr(member, data, method)
    return packed.getvalue()


def unpack(file: IO[bytes]) -> tuple[dict[str, Any], Arrays]:
    """Read a file, checking each member's CRC. Damage may raise any Exception."""
    with zipfile.ZipFile(file) as archive:
        members = {member.filename: member for member in archive.infolist()}
        _check_sizes({name: member.file_size for name, member in members.items()})

        def read(name: str) -> bytes:
            if members[name].compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise ValueError(f"{name} is packed in an unknown way")
            with archive.open(members[name]) as member:
                return member.read(members[name].file_size + 1)  # whatever it really inflates to

        document = json.loads(read(_DOCUMENT))
        version = document["outspace_format"]
        if version > FORMAT:
            raise ModelError(
                f"it has format version {version}, and this outspace reads up to {FORMAT}; "
                "upgrade outspace"
            )
        if version not in range(1, FORMAT + 1):
            raise ValueError(f"there is no format version {version}")
        return document, {n[:-4]: _array(read(n)) for n in members if n.endswith(".npy")}


@contextmanager
def blaming_damage() -> Iterator[None]:
    """Turn whatever reading a model's contents raises into a ModelError."""
    try:
        yield
    except ModelError:
        raise
    except MemoryError:
        raise ModelError("it does not fit in memory") from None
    except Exception as error:  # Neither zipfile nor json lists what damage makes it raise.
        raise ModelError(f"it is damaged or not an outspace model ({error!s:.200})") from None


def _check_sizes(sizes: dict[str, int]) -> None:
    if sum(sizes.values()) > limits.MAX_MODEL_BYTES or sizes[_DOCUMENT] > _MAX_DOCUMENT_BYTES:
        raise ModelError(
            f"unpacked, it has {sum(sizes.values()):,} bytes; the limit is "
            f"{limits.MAX_MODEL_BYTES:,}, a tenth of that for labels, templates and word lists"
        )


def _array(data: bytes) -> NDArray[Any]:
    """Read a .npy member. `np.load` would allocate whatever size its header claims."""
    stream = io.BytesIO(data)
    np.lib.format.read_magic(stream)
    shape, by_column, dtype = np.lib.format.read_array_header_1_0(stream)
    if by_column or dtype.kind not in "biuf":
        raise ValueError("an array does not hold rows of numbers")
    array = np.frombuffer(data, dtype, offset=stream.tell()).reshape(shape)
    return np.require(array, dtype.newbyteorder("="), "A")
