"""The container of a model file: a ZIP of one JSON document and NumPy arrays."""

from __future__ import annotations

import io
import json
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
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
_LEAST_SHARED = 4096  # bytes
_LENT = "lent:"  # before the name of an array that another file holds
_MAX_DOCUMENT_BYTES = limits.MAX_MODEL_BYTES // 10  # Parsed, JSON takes many times its size.


def pack(document: dict[str, Any], arrays: Arrays, lender: Arrays | None = None) -> bytes:
    """Return the bytes of a file. The same contents always give the same bytes.

    Equal arrays are stored once, and not at all if the `lender` has them.
    """
    members, sizes = {}, {}
    # Of the lender's equal arrays, only the first is a member.
    holders = {_bytes(array): _LENT + name for name, array in reversed([*(lender or {}).items()])}
    same_as: dict[str, str] = {}
    for name, array in arrays.items():
        sizes[name] = len(data := _bytes(array))
        if len(data) >= _LEAST_SHARED and (holder := holders.setdefault(data, name)) != name:
            same_as[name] = holder
        else:
            members[f"{name}.npy"] = data
    document = {"outspace_format": FORMAT, **document, **({"same_as": same_as} if same_as else {})}
    members = {_DOCUMENT: json.dumps(document, indent=1, allow_nan=False).encode(), **members}
    _check_sizes({_DOCUMENT: len(members[_DOCUMENT]), **sizes})
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name, data in members.items():
            member = zipfile.ZipInfo(name)  # dated 1980
            member.create_system, member.external_attr = 3, 0o644 << 16
            method = zipfile.ZIP_STORED if name.endswith(_STORED) else zipfile.ZIP_DEFLATED
            archive.writestr(member, data, method)
    return packed.getvalue()


def unpack(file: IO[bytes], lender: IO[bytes] | None = None) -> tuple[dict[str, Any], Arrays]:
    """Read a file, checking each member's CRC. Damage may raise any Exception."""
    with ExitStack() as stack:
        archives = {
            prefix: stack.enter_context(zipfile.ZipFile(each))
            for prefix, each in (("", file), (_LENT, lender))
            if each is not None
        }
        members = {
            prefix + member.filename: (archive, member)
            for prefix, archive in archives.items()
            for member in archive.infolist()
        }
        sizes = {member.filename: member.file_size for member in archives[""].infolist()}
        _check_sizes(sizes)

        def read(name: str) -> bytes:
            archive, member = members[name]
            if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise ValueError(f"{name} is packed in an unknown way")
            with archive.open(member) as stream:
                return stream.read(member.file_size + 1)  # whatever it really inflates to

        document = json.loads(read(_DOCUMENT))
        version = document["outspace_format"]
        if version > FORMAT:
            raise ModelError(
                f"it has format version {version}, and this outspace reads up to {FORMAT}; "
                "upgrade outspace"
            )
        if version not in range(1, FORMAT + 1):
            raise ValueError(f"there is no format version {version}")
        holders = {name[:-4]: name for name in sizes if name.endswith(".npy")}
        holders |= {name: f"{holder}.npy" for name, holder in document.pop("same_as", {}).items()}
        _check_sizes(sizes | {f"{n}.npy": members[x][1].file_size for n, x in holders.items()})
        held = {holder: _array(read(holder)) for holder in dict.fromkeys(holders.values())}
        return document, {name: held[holder] for name, holder in holders.items()}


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


def _bytes(array: NDArray[Any]) -> bytes:
    np.save(stream := io.BytesIO(), np.ascontiguousarray(array, array.dtype.newbyteorder("<")))
    return stream.getvalue()


def _array(data: bytes) -> NDArray[Any]:
    """Read a .npy member. `np.load` would allocate whatever size its header claims."""
    stream = io.BytesIO(data)
    np.lib.format.read_magic(stream)
    shape, by_column, dtype = np.lib.format.read_array_header_1_0(stream)
    if by_column or dtype.kind not in "biuf":
        raise ValueError("an array does not hold rows of numbers")
    array = np.frombuffer(data, dtype, offset=stream.tell()).reshape(shape)
    return np.require(array, dtype.newbyteorder("="), "A")
