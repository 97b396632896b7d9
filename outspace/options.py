"""The options that every front end takes."""

from __future__ import annotations

import math
import numbers
import os
import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any

from outspace import limits

Label = str | int
Position = int | tuple[int, int]  # in a sequence, or (row, column) in a grid
Path = str | os.PathLike[str]
OutputFunction = Callable[[Any, Any], float | Mapping[str, float]]


TOKENIZERS = ("english", "runs", "characters")  # coarsest first
_BACKBONE_GRID = (20, 20)


def _option(default: Any, text: str, **rules: Any) -> Any:
    """Declare an option, with its help text and the rules that check it.

    `choices` lists its values; `kind`, `least` and `most` bound a number.
    With a `group`, only the tasks that list that group take it. These roles are False unless given:
    `search`: no weight depends on it, so `with_search` may change it;
    `fixed`: further training cannot change it;
    `code`: it holds nothing but functions, which neither a file nor a flag can give;
    `lexicon`: the encoder saves it.
    """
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
        search=True,
    )
    search: str = _option(
        "greedy",
        "uphill is the paper's greedy search, which does not stop at a local minimum; none is the "
        "recurrent classifier alone",
        choices=("greedy", "beam", "uphill", "none"),
        search=True,
    )
    beam_width: int = _option(
        10, "open states in a beam", kind=int, least=1, most=100_000, search=True
    )
    max_steps: int | None = _option(
        None,
        "expansions for each input; by default greedy search has no limit, uphill has one for each "
        "site, and a beam stops when twice its width in a row bring no gain",
        kind=int,
        least=0,
        most=10_000_000,
        search=True,
    )
    time_limit: float | None = _option(
        None,
        "seconds of search for each input, in prediction only",
        kind=float,
        least=0,
        search=True,
    )
    top_k: int = _option(
        10, "labels to try at a site", kind=int, least=1, most=limits.MAX_LABELS, search=True
    )
    gate: float | None = _option(
        None,
        "try only labels within this many training margins of the classifier's choice; inf tries "
        "all; by default chosen on held-out data",
        kind=float,
        least=0,
        search=True,
    )
    eagerness: float = _option(
        0.0,
        "trades precision for recall: above 0 finds more chunks, below 0 only the surer ones",
        kind=float,
        least=-100,
        most=100,
        search=True,
        group="chunks",
    )
    agreement: float = _option(
        0.0,
        "in annotating a text, the reward in nats for giving a name the type that it surely has "
        "elsewhere",
        kind=float,
        least=0,
        most=100,
        search=True,
        group="chunks",
    )
    candidates: str = _option(
        "gate",
        "cascade: also train a cascade, and search only among the labels that survive it",
        choices=("gate", "cascade"),
        group="chain",
    )
    order: int = _option(
        2, "labels of history in the cost", kind=int, least=0, most=limits.MAX_ORDER
    )
    classifier_order: int | None = _option(
        None, "labels of history in the classifier", kind=int, least=0, most=limits.MAX_ORDER
    )
    levels: Sequence[int] | None = _option(
        None,
        "the rising orders of a cascade's levels; by default those up to the order",
        group="chain",
    )
    tolerance: float = _option(
        0.05,
        "the share of held-out inputs whose gold output a cascade's level may put at risk",
        kind=float,
        least=0,
        most=1,
        group="chain",
    )
    loss: str | Callable[[Any, Any, Any], float] = _option(
        "hamming", "or a function of (input, predicted, gold)", choices=("hamming", "f1")
    )
    learner: str = _option(
        "margin",
        "margin: gold against a loss-augmented search; imitation: follow the true loss, and mend "
        "the worst ranking at each step; paper: mend every one, with no margin",
        choices=("margin", "imitation", "paper"),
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
    base: Any = _option(
        None,
        "a taught model to start from, such as en-pos or en-ner; it makes little data go far",
        group="text",
    )
    features: Path | Sequence[str] | Callable[..., Any] | None = _option(
        None,
        "a preset (pos, chunk, ner), templates or their file, or a function of (tokens, i); for "
        "images, a pretrained backbone as hf:NAME or its folder",
        fixed=True,
    )
    tokenizer: str | None = _option(
        None,
        "how text is cut: english, runs (of letters or digits), characters, or a pattern that "
        "matches a token; by default english, or the coarsest that fits the training spans",
        group="text",
    )
    split_sentences: bool | None = _option(
        None,
        "whether text is cut into sentences; by default it is, unless the training spans cross "
        "their ends or cover most of the text",
        group="text",
    )
    gazetteers: Mapping[str, Iterable[str]] | None = _option(
        None,
        "named lists of phrases, whose matches become features",
        fixed=True,
        lexicon=True,
        group="text",
    )
    clusters: Mapping[str, str] | None = _option(
        None,
        "each word's cluster, such as a Brown cluster's bits",
        fixed=True,
        lexicon=True,
        group="text",
    )
    tag_dictionary: Mapping[str, Collection[str]] | None = _option(
        None, "the labels that each listed word may take", search=True, group="text"
    )
    output_features: Mapping[str, OutputFunction] | None = _option(
        None, "named functions of (input, labels), whose weights in the cost are learned", code=True
    )
    penalties: Mapping[str, OutputFunction] | None = _option(
        None,
        "named functions of (input, labels), added to the cost in training margins",
        search=True,
        code=True,
    )
    grid: tuple[int, int] | None = _option(
        None, "rows and columns of patches to cut images into", fixed=True, group="cells"
    )
    void: int | None = _option(
        None, "the label of unlabelled pixels or cells", kind=int, group="cells"
    )
    sweep: int | None = _option(
        None,
        "before the search, label from left to right by the cost, keeping this many prefixes; by "
        "default 0 for text, and otherwise chosen on held-out data",
        kind=int,
        least=0,
        most=256,
        search=True,
        group="chain",
    )

    def __post_init__(self) -> None:
        for option in fields(self):
            value = getattr(self, option.name)
            if value is None and option.default is None:
                continue
            if "kind" in option.metadata:
                object.__setattr__(
                    self, option.name, checked_number(option.name, value, option.metadata)
                )
            choices = option.metadata.get("choices")
            if choices and value not in choices and not (option.name == "loss" and callable(value)):
                raise ValueError(f"{option.name} must be one of {', '.join(choices)}: {value!r}")
        if self.grid is None and self.backbone:
            object.__setattr__(self, "grid", _BACKBONE_GRID)
        self._check_functions()
        self._check_cascade()
        self._check_lists()
        self._check_splitting()

    @classmethod
    def from_file(cls, saved: Mapping[str, Any]) -> Options:
        """Read options as JSON holds them, within the budgets that a file may ask for."""
        options: dict[str, Any] = {
            name: math.inf if value == "inf" else value for name, value in saved.items()
        }
        for name, most in limits.MAX_LOADED.items():
            options[name] = options[name] and min(options[name], most)
        return cls(**options)

    def steps_are_among(self, names: Collection[str]) -> bool:
        """Whether these options include the one that decides how long a search goes on."""
        return ("beam_width" if self.max_steps is None else "max_steps") in names

    @property
    def judge_whole_outputs(self) -> bool:
        """Whether Python functions take part in the cost."""
        return bool(self.output_features or self.penalties)

    @property
    def backbone(self) -> str | None:
        """The Hugging Face model or the folder that `features` names."""
        name = os.fspath(self.features) if isinstance(self.features, str | os.PathLike) else ""
        place = os.path.expanduser(name.removeprefix("hf:"))  # noqa: PTH111
        is_folder = os.path.isfile(os.path.join(place, "config.json"))  # noqa: PTH113, PTH118
        return place if name.startswith("hf:") or (name and is_folder) else None

    def _check_functions(self) -> None:
        for name in having("code"):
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
            object.__setattr__(
                self, "grid", tuple(checked_number("grid", n, rules) for n in self.grid)
            )
        if self.tag_dictionary is not None:
            dictionary = {}
            for word, labels in self.tag_dictionary.items():
                if not isinstance(word, str) or not isinstance(labels, Collection) or not labels:
                    raise TypeError(f"the tag dictionary must give words their labels: {word!r}")
                dictionary[word] = [labels] if isinstance(labels, str) else sorted(labels, key=str)
            object.__setattr__(self, "tag_dictionary", dict(sorted(dictionary.items())))

    def _check_splitting(self) -> None:
        if not isinstance(self.split_sentences, bool | None):
            raise TypeError(f"split_sentences must be True or False: {self.split_sentences!r}")
        pattern: Any = self.tokenizer
        if isinstance(pattern, re.Pattern) and pattern == re.compile(pattern.pattern):
            object.__setattr__(self, "tokenizer", pattern := pattern.pattern)
        if pattern is None or pattern in TOKENIZERS:
            return
        if not isinstance(pattern, str) or not pattern or pattern.isalpha():
            raise ValueError(
                f"tokenizer must be {', '.join(TOKENIZERS)} or a pattern, with any flags inside "
                f"it: {pattern!r}"
            )
        try:
            re.compile(pattern)
        except re.error as error:
            raise ValueError(f"the tokenizer's pattern is malformed: {error}") from None

    def _check_cascade(self) -> None:
        if self.method == "cascade" and (callable(self.loss) or self.judge_whole_outputs):
            raise ValueError("a cascade cannot use functions of the whole output; use search or hc")
        if self.levels is None:
            return
        rules = {"kind": int, "least": 0, "most": limits.MAX_ORDER}
        levels = tuple(checked_number("a level", order, rules) for order in self.levels)
        if not levels or list(levels) != sorted(set(levels)):
            raise ValueError(f"levels must be rising orders, such as (0, 1, 2): {self.levels!r}")
        object.__setattr__(self, "levels", levels)


def checked_number(name: str, value: Any, rules: Mapping[str, Any]) -> Any:
    whole = rules["kind"] is int
    if isinstance(value, bool) or not isinstance(
        value, numbers.Integral if whole else numbers.Real
    ):
        raise TypeError(f"{name} must be a {'whole ' * whole}number: {value!r}")
    least, most = rules.get("least", -math.inf), rules.get("most", math.inf)
    if not least <= value <= most:
        raise ValueError(f"{name} must lie between {least} and {most}: {value!r}")
    return rules["kind"](value)


def for_json(value: Any) -> Any:
    return "inf" if isinstance(value, float) and value == math.inf else value


def having(role: str) -> tuple[str, ...]:
    """The names of the options that have this role."""
    return tuple(option.name for option in fields(Options) if option.metadata.get(role))


DEFAULTS = {option.name: option.default for option in fields(Options)}
SEARCH_OPTIONS = having("search")
PARSER_OPTIONS = (
    *("space", "search", "beam_width", "max_steps", "time_limit", "top_k", "gate"),
    *("margin", "dropout", "epochs", "seed"),
)
PROBLEM_OPTIONS = ("method", *PARSER_OPTIONS)
