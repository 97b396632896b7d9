"""Write files atomically, so that they appear whole or not at all."""

from __future__ import annotations

import errno
import os
import pathlib
import shutil
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import BinaryIO

from outspace.options import Path
from outspace.support.paths import expanded


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Write beside `path`, and take its place only once everything is on the disk."""
    target = expanded(path)
    if target.is_dir():
        raise IsADirectoryError(errno.EISDIR, os.strerror(errno.EISDIR), os.fspath(path))
    if target.exists() and not target.is_file():  # A device or a pipe must stay one.
        with target.open("wb") as file:
            yield file
        return
    target = target.resolve()  # and so must a link
    draft = target.with_name(f"{_draft_mark(target)}-{os.urandom(8).hex()}.part")
    try:
        with draft.open("xb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    except OSError as error:
        if error.filename in (None, str(draft)):
            error.filename = os.fspath(path)
        raise
    finally:
        if os.path.lexists(draft):
            draft.unlink()


def discard_drafts(folder: pathlib.Path, targets: Iterable[pathlib.Path]) -> None:
    """Remove what killed processes left in `folder` while they were `replacing` these files."""
    marks = set(map(_draft_mark, targets))
    for draft in folder.glob(".*-*.part"):
        if draft.name.partition("-")[0] in marks:
            draft.unlink(missing_ok=True)


def _draft_mark(target: pathlib.Path) -> str:
    # Not the name itself, which may be as long as a name can be.
    return f".{zlib.crc32(os.fsencode(target.name)):08x}"
