"""Opens saved and bundled models."""

from __future__ import annotations

from typing import IO, Any

from outspace.frontends.base import front_end_around
from outspace.options import Path
from outspace.storage import schema
from outspace.storage.opening import BUNDLED, open_predictor

__all__ = ["BUNDLED", "load"]


def load(model: Path | IO[bytes], **options: Any) -> Any:
    """Return the front end that was saved, given a bundled name, a path or a binary file.

    A file holds no code, so pass again any `features`, `output_features` or `penalties` functions.
    `features` may also say where a backbone is now. Other options are those of `with_search`.
    Raises ModelError if the model cannot be used.

    >>> load("en-pos").tag(["It", "works"])
    [('It', 'PRP'), ('works', 'VBZ')]
    """
    functions = {name: options.pop(name) for name in schema.FUNCTIONS if name in options}
    front_end = front_end_around(open_predictor(model, functions))
    return front_end.with_search(**options) if options else front_end
