"""Load Hugging Face models, for teachers and for backbones. It needs the extra `teach`."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from outspace.errors import ModelError, shown
from outspace.support.extras import require

torch = require("torch", "teach", "a Hugging Face model")
transformers = require("transformers", "teach", "a Hugging Face model")


def best_device() -> Any:
    has_mps = torch.backends.mps.is_available()
    return torch.device("cuda" if torch.cuda.is_available() else "mps" if has_mps else "cpu")


def pretrained(kind: str, name: str, **settings: Any) -> Any:
    """Load with the class of transformers that is called `kind`. Raises ModelError."""
    with loading(name):
        loader = getattr(transformers, kind)
        return loader.from_pretrained(name, trust_remote_code=False, **settings)


def pretrained_model(kind: str, name: str, **settings: Any) -> tuple[Any, list[str]]:
    """Return a model in float32, and the names of the weights that its file lacks.

    Those weights are random, so the caller must train them, leave them unused, or refuse.
    """
    model, report = pretrained(
        kind, name, dtype=torch.float32, output_loading_info=True, **settings
    )
    return model.to(best_device()).eval(), sorted(report["missing_keys"])


def missing_weights(name: str, missing: list[str]) -> ModelError:
    return ModelError(f"the Hugging Face model {name} lacks weights, such as {missing[0]}")


@contextmanager
def loading(name: str) -> Iterator[None]:
    """Turn any failure into a ModelError that names the model."""
    try:
        with quietly():
            yield
    except Exception as error:  # The readers of weights, vocabularies and settings share no class.
        reason = str(error).partition("\n")[0] or type(error).__name__
        raise ModelError(shown(f"cannot load the Hugging Face model {name}: {reason}")) from None


@contextmanager
def quietly() -> Iterator[None]:
    """Silence the notices of transformers, and its progress bars unless a terminal shows them."""
    verbosity = transformers.logging.get_verbosity()
    hides_bar = transformers.logging.is_progress_bar_enabled() and not sys.stderr.isatty()
    if hides_bar:
        transformers.logging.disable_progress_bar()
    transformers.logging.set_verbosity_error()  # Callers deal with missing weights themselves.
    try:
        yield
    finally:
        transformers.logging.set_verbosity(verbosity)
        if hides_bar:
            transformers.logging.enable_progress_bar()
