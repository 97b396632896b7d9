from collections.abc import Callable, Iterable, Mapping, Sequence
from threading import Event
from typing import Any, TypeAlias, TypeVar, final

import numpy as np
from numpy.typing import NDArray
from typing_extensions import disjoint_base

from outspace.features.encoder import Sites

__pyx_capi__: dict[str, Any]

@final
class KeyIndex:
    def __new__(cls, keys: NDArray[np.uint32] | None = None) -> KeyIndex: ...
    def __len__(self) -> int: ...
    def keys(self) -> NDArray[np.uint32]: ...
    def ids(self, keys: NDArray[np.uint32], grow: bool = False) -> NDArray[np.int32]: ...

def kernel_names() -> list[str]: ...
def use_kernels(name: str) -> None: ...

@final
class Layout:
    def __new__(cls, offsets: Sequence[tuple[int, int]]) -> Layout: ...
    @property
    def n_neighbours(self) -> int: ...
    @property
    def n_sites(self) -> int: ...

class NoLabelling(ValueError): ...

@final
class Mask:
    def __new__(cls, n_labels: int, grammar: NDArray[np.bool_] | None = None) -> Mask: ...
    @property
    def n_labels(self) -> int: ...

def as_rule(allowed: NDArray[np.bool_]) -> bytes: ...

@disjoint_base
class WeightTable:
    @property
    def n_labels(self) -> int: ...
    def weight(self, key: int, label: int) -> float: ...

@final
class Weights(WeightTable):
    decay: float
    rates: Sequence[float]
    def __new__(cls, n_labels: int, index: KeyIndex | None = None) -> Weights: ...
    def __len__(self) -> int: ...
    @property
    def index(self) -> KeyIndex | Any: ...
    @staticmethod
    def from_arrays(
        n_labels: int,
        counts: NDArray[np.uint16],
        labels: NDArray[np.uint16],
        values: NDArray[np.float32],
        index: KeyIndex | None = None,
    ) -> Weights: ...
    def arrays(
        self, smallest: float = 0.0
    ) -> tuple[NDArray[np.uint16], NDArray[np.uint16], NDArray[np.float32]]: ...
    def averaged(self, clock: float) -> Weights: ...
    def shrink(self, share: float, clock: float) -> None: ...

@final
class Packed(WeightTable):
    def __new__(
        cls,
        n_labels: int,
        step: float,
        keys: NDArray[np.uint32],
        counts: NDArray[np.uint16],
        labels: NDArray[np.uint16],
        steps: NDArray[np.int16],
    ) -> Packed: ...
    @property
    def step(self) -> float: ...
    @property
    def largest(self) -> int: ...
    @property
    def n_weights(self) -> int: ...
    def arrays(
        self, keys: NDArray[np.uint32]
    ) -> tuple[NDArray[np.uint16], NDArray[np.uint16], NDArray[np.int16]]: ...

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
    @property
    def most_sites(self) -> int: ...
    def shape(self, index: int) -> tuple[int, int]: ...
    def allow(
        self,
        index: int,
        wanted: dict[Any, Any],
        rules: Mapping[Any, bytes],
        locate: Callable[[Any, int, int], int] | None = None,
    ) -> None: ...
    def allow_listed(
        self,
        index: int,
        tokens: tuple[Any, ...],
        dictionary: dict[str, bytes],
        word_of: Callable[[Any], str],
    ) -> None: ...
    def open(self, index: int) -> None: ...

@final
class Examples:
    def __new__(
        cls,
        sites: Sites,
        index: KeyIndex | None = None,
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

TRANSFORMS: tuple[str, ...]

@final
class Word: ...

def fold(word: str) -> str: ...
def view(token: str, transform: str, size: int = 0, folds_digits: bool = False) -> str: ...
def has_long_number(token: str) -> bool: ...

LONG_NUMBER: int

_Lexicon: TypeAlias = Callable[[list[str]], list[str]]
_Token = TypeVar("_Token")

def as_tuple(sentence: Iterable[_Token]) -> tuple[_Token, ...]: ...

@final
class Tokens:
    def __new__(cls, n_columns: int, lexicons: Iterable[_Lexicon] = ()) -> Tokens: ...
    @property
    def n_columns(self) -> int: ...

PHRASE_NAMES: str

def clusters_of(clusters: dict[str, str], words: list[str]) -> list[str]: ...
def phrase_marks(trie: dict[str, Any], words: list[str]) -> list[str]: ...

STEPS_PER_NAT: int
UNITS_PER_NAT: int
BOUNDARY_KEYS: tuple[int, int]

def add_rows(
    totals: NDArray[np.float32],
    places: NDArray[np.int32],
    rows: NDArray[np.float32],
    sources: NDArray[np.int32],
) -> None: ...

FEWEST_VIEWS: int
MOST_VIEWS: int

def scan_states(terms: NDArray[np.float32], starts: NDArray[np.int64]) -> NDArray[np.float32]: ...
def scan_slopes(
    terms: NDArray[np.float32],
    starts: NDArray[np.int64],
    states: NDArray[np.float32],
    slopes: NDArray[np.float32],
) -> NDArray[np.float32]: ...
def word_keys(words: Sequence[str], n_views: int = ...) -> NDArray[np.uint32]: ...

@final
class Dense:
    def __new__(
        cls, weights: NDArray[np.int8], biases: NDArray[np.int32], factors: NDArray[np.int32]
    ) -> Dense: ...
    @property
    def is_light(self) -> bool: ...

@final
class Scan:
    def __new__(cls, terms: Dense, mix: Dense, next: Scan | None = None) -> Scan: ...

@final
class Trunk:
    def __new__(
        cls,
        keys: KeyIndex,
        rows: NDArray[np.uint8],
        inner: Dense,
        outer: Dense,
        spread: Dense,
        scans: Scan | None = None,
        n_views: int = ...,
    ) -> Trunk: ...

@final
class TrunkReader:
    def __new__(cls, trunk: Trunk, own: Dense | None = None) -> TrunkReader: ...

@final
class Units: ...

@final
class TrunkPass:
    def __new__(cls, trunk: Trunk) -> TrunkPass: ...

@final
class SharedTrunk:
    def __new__(cls, trunk: Trunk) -> SharedTrunk: ...
    @property
    def n_read(self) -> int: ...

@final
class LabelHead:
    def __new__(
        cls,
        n_labels: int,
        layers: Sequence[Dense],
        offsets: Sequence[int],
        doubt: int,
        sure_words: KeyIndex,
        sure_labels: Sequence[int],
    ) -> LabelHead: ...
    @property
    def n_labels(self) -> int: ...
    def check_fits(self, trunk: Trunk) -> None: ...

@final
class HeadReader:
    def __new__(cls, head: LabelHead, shared: SharedTrunk) -> HeadReader: ...

_Template: TypeAlias = tuple[int, Sequence[tuple[int, int, str, int]]]

@final
class Templates:
    def __new__(
        cls,
        n_columns: int,
        sites: Sequence[_Template],
        edges: Iterable[_Template],
        n_late: int = 0,
        folded: Sequence[int] = (),
    ) -> Templates: ...

@final
class TextInput(Input):
    def __init__(
        self,
        layout: Layout,
        mask: Mask,
        templates: Templates,
        lexicons: Iterable[_Lexicon] = (),
        head: HeadReader | None = None,
        summed: Packed | None = None,
        reader: TrunkReader | None = None,
        trunk: SharedTrunk | None = None,
    ) -> None: ...
    def load(self, sentences: Iterable[Iterable[Any]], first: int = 0) -> None: ...
    def load_lines(self, text: str) -> None: ...
    def all_scores(self) -> tuple[NDArray[np.int16], NDArray[np.int32]] | None: ...
    def all_keys(self) -> tuple[NDArray[np.int32], NDArray[np.uint32], NDArray[np.uint32]]: ...

@final
class State:
    def __new__(cls, layout: Layout) -> State: ...

@final
class Linear:
    clock: float
    label_rate: float
    def __new__(
        cls,
        cliques: Iterable[tuple[int, Sequence[int], int]],
        site_weights: WeightTable,
        context_weights: WeightTable,
    ) -> Linear: ...
    @property
    def site_weights(self) -> WeightTable: ...
    @property
    def context_weights(self) -> WeightTable: ...
    def averaged(self) -> Linear: ...
    def shrink(self, share: float) -> None: ...

@final
class Potentials:
    def __new__(
        cls, linear: Linear, source: Input, refined: bool = False, bonus: Sequence[float] = ()
    ) -> Potentials: ...
    @property
    def linear(self) -> Linear: ...
    @property
    def source(self) -> Input: ...
    def context_weights(self, site: int, labels: Sequence[int]) -> list[float]: ...
    def network_scores(self, site: int) -> list[float]: ...
