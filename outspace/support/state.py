"""What a tokenizer, trunk or component hands over to be saved, and is rebuilt from."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import Any, NamedTuple

from outspace.support.arrays import Arrays


class State(NamedTuple):
    settings: Mapping[str, Any]  # as JSON holds them
    arrays: Arrays = MappingProxyType({})
    models: Mapping[str, Any] = MappingProxyType({})  # Predictors
    trunk: Any = None  # stored once, however many share it
