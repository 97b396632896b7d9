"""Generate a command-line flag for each option in `options.Options`, and read their values."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import Field, fields
from pathlib import Path
from typing import Any, TypeVar

import click

from outspace.cli.base import INPUT_FILE
from outspace.options import DEFAULTS, SEARCH_OPTIONS, Options, having
from outspace.support.paths import expanded

Function = TypeVar("Function", bound=Callable[..., Any])

TRAINING = [name for name in DEFAULTS if name not in having("code")]
# The commands that take these label each sentence alone, so agreement would do nothing.
SEARCH = [name for name in SEARCH_OPTIONS if name not in (*having("code"), "agreement")]

encoding = click.option("--encoding", default="utf-8", show_default=True, help="Of the input.")
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


def models(**settings: Any) -> Callable[[Function], Function]:
    text = "A file, or en, en-parse, en-ner, en-pos, en-upos or en-chunk. Repeat it to chain them."
    settings |= {"multiple": True, "show_default": True, "metavar": "NAME_OR_PATH", "help": text}
    return click.option("--model", "names", **settings)


def numbers(text: str) -> tuple[int, ...]:
    """Read 0,1,2 or 10x10."""
    if not re.fullmatch(r"[0-9]+( *[,xX×] *[0-9]+)*", text):
        raise click.BadParameter(f"{text!r} is not whole numbers, such as 0,2 or 10x10")
    return tuple(map(int, re.findall("[0-9]+", text)))


def _grid(text: str) -> tuple[int, ...]:
    if len(grid := numbers(text)) != 2:
        raise click.BadParameter(f"{text!r} is not rows and columns, such as 10x10")
    return grid


# Where the command line spells an option otherwise than Python does.
_SPELLINGS: dict[str, dict[str, Any]] = {
    "base": {"metavar": "NAME_OR_PATH"},
    "split_sentences": {"type": bool, "metavar": "yes|no"},
    "levels": {"type": numbers, "metavar": "N,N..."},
    "grid": {"type": _grid, "metavar": "ROWSxCOLS"},
    "loss": {"help": "what training minimises; f1 is for chunk tags"},
    "features": {
        "metavar": "PRESET|FILE|hf:NAME",
        "help": "pos, chunk, ner, or a file of templates; for images, a backbone or its folder",
    },
    "gazetteers": {
        "type": INPUT_FILE,
        "multiple": True,
        "help": "a phrase a line, whose matches become features; repeat it for more lists",
    },
    "clusters": {"type": INPUT_FILE, "help": "lines of `word cluster`, or of `bits word count`"},
    "tag_dictionary": {"type": INPUT_FILE, "help": "lines of a word and the labels it may take"},
}


def options(names: Collection[str]) -> Callable[[Function], Function]:
    """Add these options' flags to a command, which hands their values to `chosen`."""
    flags = (_flag(option) for option in fields(Options) if option.name in names)
    return together(*flags)


def together(*flags: Callable[[Any], Any]) -> Callable[[Function], Function]:
    def add(function: Function) -> Function:
        for flag in reversed(flags):
            function = flag(function)
        return function

    return add


def _flag(option: Field[Any]) -> Callable[[Any], Any]:
    rules = option.metadata
    kind = click.Choice(rules["choices"]) if "choices" in rules else rules.get("kind")
    settings = {"type": kind, "help": rules["help"], **_SPELLINGS.get(option.name, {})}
    default = "" if option.default is None else f"  [usually: {option.default}]"
    settings["help"] += f".{default}"
    return click.option(spelling(option.name), **settings)


def spelling(name: str) -> str:
    return "--" + name.replace("_", "-")


def chosen(values: dict[str, Any], encoding: str) -> dict[str, Any]:
    """The options that the user gave, as a front end takes them: with their files read."""
    given = {name: value for name, value in values.items() if value not in (None, ())}
    if files_of(given):
        from outspace.formats import wordlists

        if "gazetteers" in given:
            lists: dict[str, list[str]] = {}
            for path in given["gazetteers"]:
                lists.setdefault(path.stem, []).extend(wordlists.read_entries(path, encoding))
            given["gazetteers"] = lists
        if "clusters" in given:
            given["clusters"] = wordlists.read_clusters(given["clusters"], encoding)
        if path := given.get("tag_dictionary"):
            given["tag_dictionary"] = wordlists.read_tag_dictionary(path, encoding)
    return given


def files_of(values: dict[str, Any]) -> list[Path]:
    """The files that the flags may name."""
    named = [*values.get("gazetteers", ()), *map(values.get, ("clusters", "tag_dictionary"))]
    return [expanded(path) for path in [*named, *map(values.get, ("features", "base"))] if path]


def check_fit(front_end: Any, names: Iterable[str]) -> None:
    for name in sorted(set(names) - front_end.get_params().keys()):
        raise ValueError(f"a {type(front_end).__name__} has no use for {spelling(name)}")


def load_chain(names: Sequence[str], values: dict[str, Any], encoding: str) -> list[Any]:
    """Load models with the user's search options.

    A tag dictionary is for the first alone, and eagerness for the last.
    """
    from outspace.pipelines import Pipeline, load

    search, models = chosen(values, encoding), []
    for_last = {name: search.pop(name) for name in search.keys() & {"eagerness"}}
    for number, model in enumerate(map(load, names), 1):
        search |= for_last if number == len(names) else {}
        if not isinstance(model, Pipeline):
            check_fit(model, search)
        try:
            models.append(model.with_search(**search) if search else model)
        except TypeError as error:  # One of a pipeline's models lacks the option.
            raise ValueError(error) from None
        search.pop("tag_dictionary", None)
    return models


def refuse_for_pipeline(usable: Collection[str]) -> None:
    """Raise a UsageError for any other flag that was given."""
    context = click.get_current_context()
    for flag in context.command.params:
        source = context.get_parameter_source(flag.name or "")
        is_given = source is click.core.ParameterSource.COMMANDLINE
        if is_given and flag.name not in usable:
            raise click.UsageError(f"{flag.opts[0]} is for a single model, not for a pipeline")
    if context.params.get("format") not in (None, "conllu"):
        raise click.UsageError("the data of a pipeline is CoNLL-U")
