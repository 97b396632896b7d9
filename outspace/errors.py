"""The errors that outspace raises for a bad file, and how messages name the culprit."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager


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


@contextmanager
def blaming(culprit: str) -> Iterator[None]:
    """Start the message of a ValueError or TypeError with the input that caused it."""
    try:
        yield
    except FormatError:
        raise  # It names a file already.
    except ValueError as error:
        raise ValueError(f"{culprit}: {error}") from None
    except TypeError as error:
        raise TypeError(f"{culprit}: {error}") from None


def add_note(error: BaseException, note: str) -> None:
    """Add a line to the traceback of a user's exception, whose type and arguments stay."""
    vars(error).setdefault("__notes__", []).append(note)
    if sys.version_info < (3, 11):  # It prints no notes, but it does print causes.
        cause = Exception(note)
        cause.__cause__ = error.__cause__ if error.__suppress_context__ else error.__context__
        error.__cause__ = cause


def shown(value: object) -> str:
    """Escape the characters of a user's text that could steer a terminal or break a line."""
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in str(value))
