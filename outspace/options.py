"""The options that every front end takes."""

from __future__ import annotations

import math
import numbers
import os
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any

from outspace import limits

Label = str | int
Path = str | os.PathLike[str]
OutputFunction = Callable[[Any, Any], float | Mapping[str, float]]


def _option(default: Any, text: str, **rules: Any) -> Any:
    """`choices` lists an option's values; `kind`, `least` and `most` bound a number."""
    return field(default=default, metadata={"help": text, **rules})


@dataclass(frozen=True)
class Options:
    """How to train and how to search. None leaves the choice to outspace."""

    method: str = _option(
        "search",
        "search: one cost guides the search and picks the answer; hc: a heuristic guides it and a "
        "cost picks; cascade: exact chain models of rising order",
        choices=("search", "hc", "cascade"),
    )
    space: str = _option(
        "lds",
        "lds: the classifier reconsiders the labels after a correction; flipbit: it does not",
        choices=("lds", "flipbit"),
    )
    search: str = _option(
        "greedy", "none is the recurrent classifier alone", choices=("greedy", "beam", "none")
    )
    beam_width: int = _option(10, "open states in a beam", kind=int, least=1, most=100_000)
    max_steps: int | None = _option(
        None,
        "expansions for each input; by default greedy search has no limit, and a beam stops when "
        "twice its width in a row bring no gain",
        kind=int,
        least=0,
        most=10_000_000,
    )
    time_limit: float | None = _option(
        None, "seconds of search for each input, in prediction only", kind=float, least=0
    )
    top_k: int = _option(10, "labels to try at a site", kind=int, least=1, most=limits.MAX_LABELS)
    gate: float | None = _option(
        None,
        "try only labels within this many training margins of the classifier's choice; inf tries "
        "all; by default chosen on held-out data",
        kind=float,
        least=0,
    )
    candidates: str = _option(
        "gate",
        "cascade: also train a cascade, and search only among the labels that survive it",
        choices=("gate", "cascade"),
    )
    order: int = _option(
        2, "labels of history in the cost", kind=int, least=0, most=limits.MAX_ORDER
    )
    classifier_order: int | None = _option(
        None, "labels of history in the classifier", kind=int, least=0, most=limits.MAX_ORDER
    )
    levels: Sequence[int] | None = _option(
        None, "the rising orders of a cascade's levels; by default every one up to the order"
    )
    tolerance: float = _option(
        0.05,
        "the share of held-out inputs whose gold output a cascade's level may put at risk",
        kind=float,
        least=0,
        most=1,
    )
    loss: str | Callable[[Any, Any, Any], float] = _option(
        "hamming", "or a function of (input, predicted, gold)", choices=("hamming", "f1")
    )
    learner: str = _option(
        "margin",
        "margin: gold against a loss-augmented search; imitation: follow the true loss, as in the "
        "paper",
        choices=("margin", "imitation"),
    )
    history: str = _option(
        "gold",
        "the labels that the classifier sees in training; own is SEARN or DAgger",
        choices=("gold", "own"),
    )
    margin: float | None = _option(
        None,
        "by how many updates a right label must win; by default chosen from the data",
        kind=float,
        least=0,
        most=1e6,
    )
    dropout: float | None = _option(
        None, "the share of features hidden in each pass", kind=float, least=0, most=0.9
    )
    epochs: int | None = _option(
        None,
        "passes over the data for each part of the model; by default until held-out data stops "
        "improving",
        kind=int,
        least=1,
        most=1_000_000,
    )
    seed: int = _option(0, "of all random choices", kind=int, least=0, most=2**63 - 1)
    features: Path | Sequence[str] | Callable[..., Any] | None = _option(
        None, "a preset (pos, chunk, ner), templates or their file, or a function of (tokens, i)"
    )
    gazetteers: Mapping[str, Iterable[str]] | None = _option(
        None, "named lists of phrases, whose matches become features"
    )
    clusters: Mapping[str, str] | None = _option(
        None, "each word's cluster, such as a Brown cluster's bits"
    )
    tag_dictionary: Mapping[str, Collection[str]] | None = _option(
        None, "the labels that each listed word may take"
    )
    output_features: Mapping[str, OutputFunction] | None = _option(
        None, "named functions of (input, labels), whose weights in the cost are learned"
    )
    penalties: Mapping[str, OutputFunction] | None = _option(
        None, "named functions of (input, labels), added to the cost in training margins"
    )
    grid: tuple[int, int] | None = _option(None, "rows and columns of patches to cut images into")
    void: int | None = _option(None, "the label of unlabelled pixels or cells", kind=int)

    def __post_init__(self) -> None:
        for option in fields(self):
            value = getattr(self, option.name)
            if value is None and option.default is None:
                continue
            if "kind" in option.metadata:
                object.__setattr__(self, option.name, _number(option.name, value, option.metadata))
            choices = option.metadata.get("choices")
            if choices and value not in choices and not (option.name == "loss" and callable(value)):
                raise ValueError(f"{option.name} must be one of {', '.join(choices)}: {value!r}")
        self._check_functions()
        self._check_cascade()
        self._check_lists()

    def _check_functions(self) -> None:
        for name in ("output_features", "penalties"):
            functions = getattr(self, name) or {}
            if not isinstance(functions, Mapping) or not all(
                isinstance(key, str) and callable(value) for key, value in functions.items()
            ):
                raise TypeError(f"{name} must be a dict from names to functions")
        for name in ("gazetteers", "clusters", "tag_dictionary"):
            if not isinstance(getattr(self, name), Mapping | None):
                raise TypeError(f"{name} must be a dict")

    def _check_lists(self) -> None:
        """Also give them one form, which a model file can hold."""
        if self.grid is not None:
            if not isinstance(self.grid, tuple | list) or len(self.grid) != 2:
                raise TypeError(f"grid must be (rows, columns): {self.grid!r}")
            rules = {"kind": int, "least": 1, "most": limits.MAX_SITES}
            object.__setattr__(self, "grid", tuple(_number("grid", n, rules) for n in self.grid))
        if self.tag_dictionary is not None:
            dictionary = {}
            for word, labels in self.tag_dictionary.items():
                if not isinstance(word, str) or not isinstance(labels, Collection) or not labels:
                    raise TypeError(f"the tag dictionary must give words their labels: {word!r}")
                dictionary[word] = [labels] if isinstance(labels, str) else sorted(labels, key=str)
            object.__setattr__(self, "tag_dictionary", dict(sorted(dictionary.items())))

    def _check_cascade(self) -> None:
        if self.method == "cascade" and (
            callable(self.loss) or self.output_features or self.penalties
        ):
            raise ValueError("a cascade cannot use functions of the whole output; use search or hc")
        if self.levels is None:
            return
        rules = {"kind": int, "least": 0, "most": limits.MAX_ORDER}
        levels = tuple(_number("a level", order, rules) for order in self.levels)
        if not levels or list(levels) != sorted(set(levels)):
            raise ValueError(f"levels must be rising orders, such as (0, 1, 2): {self.levels!r}")
        object.__setattr__(self, "levels", levels)


def _number(name: str, value: Any, rules: Mapping[str, Any]) -> Any:
    whole = rules["kind"] is int
    if isinstance(value, bool) or not isinstance(
        value, numbers.Integral if whole else numbers.Real
    ):
        raise TypeError(f"{name} must be a {'whole ' * whole}number: {value!r}")
    least, most = rules.get("least", -math.inf), rules.get("most", math.inf)
    if not least <= value <= most:
        raise ValueError(f"{name} must lie between {least} and {most}: {value!r}")
    return rules["kind"](value)


DEFAULTS = {option.name: option.default for option in fields(Options)}
# Those that `with_search` may change, because no weight depends on them.
SEARCH_OPTIONS = (
    "space", "search", "beam_width", "max_steps", "time_limit", "top_k", "gate", "tag_dictionary",
    "penalties",
)  # fmt: skip
