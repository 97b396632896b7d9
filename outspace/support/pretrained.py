"""Load Hugging Face models, for teachers and for backbones. It needs the extra `teach`."""

from __future__ import annotations

import sys
from typing import Any

from outspace.errors import ModelError
from outspace.support.extras import require

torch = require("torch", "teach", "a Hugging Face model")
transformers = require("transformers", "teach", "a Hugging Face model")


def best_device() -> Any:
    has_mps = torch.backends.mps.is_available()
    return torch.device("cuda" if torch.cuda.is_available() else "mps" if has_mps else "cpu")


def pretrained(kind: str, name: str, **settings: Any) -> Any:
    """Load with the class of transformers that is called `kind`. Raises ModelError."""
    verbosity = transformers.logging.get_verbosity()
    hides_bar = transformers.logging.is_progress_bar_enabled() and not sys.stderr.isatty()
    if hides_bar:
        transformers.logging.disable_progress_bar()
    transformers.logging.set_verbosity_error()  # It would report each newly initialised head.
    try:
        return getattr(transformers, kind).from_pretrained(
            name, trust_remote_code=False, **settings
        )
    except (OSError, ValueError) as error:
        reason = str(error).partition("\n")[0]
        raise ModelError(f"cannot load the Hugging Face model {name}: {reason}") from None
    finally:
        transformers.logging.set_verbosity(verbosity)
        if hides_bar:
            transformers.logging.enable_progress_bar()
