from threading import Event
from typing import Any, final

import numpy as np
from numpy.typing import NDArray
from typing_extensions import disjoint_base

from outspace._core.hashing import KeyIndex
from outspace._core.layout import Layout
from outspace._core.mask import Mask
from outspace.features.sites import Sites

__pyx_capi__: dict[str, Any]

def stop_when(event: Event) -> None: ...

@disjoint_base
class Input:
    def __init__(self, layout: Layout, mask: Mask) -> None: ...
    @property
    def layout(self) -> Layout: ...
    @property
    def mask(self) -> Mask: ...
    @property
    def n_inputs(self) -> int: ...
    @property
    def index(self) -> int: ...
    @property
    def n_sites(self) -> int: ...
    def constrain(self, allowed: NDArray[np.uint8] | None) -> None: ...
    def open(self, index: int) -> None: ...

@final
class Examples:
    def __new__(
        cls,
        sites: Sites,
        index: KeyIndex,
        gold: NDArray[np.int32] | None = None,
        grow: bool = False,
    ) -> Examples: ...
    @property
    def n_inputs(self) -> int: ...
    @property
    def site_starts(self) -> NDArray[np.int64]: ...

@final
class ExampleInput(Input):
    dropout: float
    random_state: int
    def load(self, examples: Examples) -> None: ...
