"""Import the optional dependencies, with an error that says how to install them."""

from __future__ import annotations

from importlib import import_module
from typing import Any

# What each extra of pyproject.toml installs. Errors name these, which works however outspace came.
PACKAGES = {
    "image": "pillow",
    "plot": "matplotlib",
    "spacy": "spacy",
    "excel": "openpyxl",
    "parquet": "pyarrow",
    "teach": "torch transformers",
    "dask": "'dask[distributed,dataframe]'",
}


def require(module: str, extra: str, purpose: str) -> Any:
    """Import and return `module`, which `extra` provides. `purpose` starts the ImportError."""
    try:
        import_module(module.partition(".")[0])
        return import_module(module)
    except ImportError as error:
        raise ImportError(
            f"{purpose} needs outspace's {extra} extra: pip install {PACKAGES[extra]}"
        ) from error
