"""List the files of a folder that hold data, leaving out its documents and system files."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from pathlib import Path

from outspace.formats.sniffing import sniff

# Hidden files, Excel's locks, and what archivers, Spark and Hugging Face write beside the data.
_SYSTEM_FILE = re.compile(
    r"(\.|~\$).*|__macosx|thumbs\.db|desktop\.ini|_success|_(common_)?metadata"
    r"|dataset_(infos?|dict)\.json"
)
_DOCUMENT_NAMES = "readme", "license", "licence", "note", "citation", "copying", "change", "authors"
_SURELY_DOCUMENT = re.compile(r"(readme|licen[cs]e)(\.txt)?|.*\.(md|rst|html?|pdf|docx?)")


def data_files(folder: Path, format_of: Callable[[Path], str | None]) -> list[Path]:
    """Return the data files in name order. A data extension or data inside outweighs the name."""
    files = list(_walk(folder, frozenset()))
    texts_of_brat = {path.with_suffix(".txt") for path in files if format_of(path) == "brat"}

    def is_data(path: Path) -> bool:
        if format_of(path):
            return True
        if path in texts_of_brat or (texts_of_brat and path.suffix == ".conf"):
            return False
        parts = [part.lower() for part in path.relative_to(folder).parts]
        if not any(part.startswith(_DOCUMENT_NAMES) for part in parts):
            return True
        # Any bytes are Latin-1, so neither a binary file nor its encoding stops the look.
        return not _SURELY_DOCUMENT.fullmatch(parts[-1]) and sniff(path, "latin-1") is not None

    return list(filter(is_data, files))


def _walk(folder: Path, ancestors: frozenset[Path]) -> Iterator[Path]:
    """Unlike rglob, follow links to folders, and raise for what cannot be listed."""
    ancestors |= {folder.resolve()}
    for path in sorted(folder.iterdir()):
        if _SYSTEM_FILE.fullmatch(path.name.lower()):
            continue
        if path.is_dir():
            yield from () if path.resolve() in ancestors else _walk(path, ancestors)
        elif path.is_file() or not path.exists():  # A broken link fails when it is read.
            yield path
