"""Resolve the paths that users give, and find outspace's cache."""

from __future__ import annotations

import os
import pathlib

from outspace.options import Path


def expanded(path: Path) -> pathlib.Path:
    """Replace a leading ~ by the home folder, as a shell would."""
    # Path.expanduser raises for a name such as ~$sheet.xlsx.
    return pathlib.Path(os.path.expanduser(path))  # noqa: PTH111


def default_cache() -> pathlib.Path:
    return expanded(os.environ.get("XDG_CACHE_HOME") or "~/.cache") / "outspace"


def folder_or_name(model: Path) -> str:
    """Return the absolute path of a model's folder, or else the name as it was given."""
    folder = expanded(model)
    return str(folder.resolve()) if folder.is_dir() else os.fspath(model)
