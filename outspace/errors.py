"""The errors that outspace raises for a bad file."""

from __future__ import annotations

import os


class FormatError(ValueError):
    """A data or template file cannot be read. `line` counts from 1, or is None."""

    def __init__(
        self, reason: str, path: str | os.PathLike[str] | None = None, line: int | None = None
    ) -> None:
        super().__init__(reason, path, line)
        self.reason = reason
        self.path = None if path is None else os.fspath(path)
        self.line = line

    def __str__(self) -> str:
        place = [] if self.path is None else [self.path]
        if self.line is not None:
            place.append(f"line {self.line}")
        return f"{', '.join(place)}: {self.reason}" if place else self.reason


class ModelError(ValueError):
    """A model is missing, damaged, untrained, or lacks a function that it was trained with."""
