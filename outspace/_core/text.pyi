from collections.abc import Iterable
from typing import Any, final

import numpy as np
from numpy.typing import NDArray

from outspace._core.hashing import KeyIndex
from outspace._core.inputs import Input
from outspace._core.layout import Layout
from outspace._core.mask import Mask
from outspace._core.packed import Packed
from outspace._core.templates import Templates
from outspace._core.tokens import Tokens

@final
class TextInput(Input):
    def __init__(
        self,
        layout: Layout,
        mask: Mask,
        templates: Templates,
        features: KeyIndex,
        summed: Packed | None = None,
    ) -> None: ...
    @property
    def tokens(self) -> Tokens: ...
    def load(self, sentences: Iterable[Iterable[Any]]) -> None: ...
    def all_keys(self) -> tuple[NDArray[np.int32], NDArray[np.uint32], NDArray[np.uint32]]: ...
