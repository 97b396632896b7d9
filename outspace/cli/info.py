"""The command `outspace info`, which describes a model."""

from __future__ import annotations

from typing import Any

import click

from outspace.cli import flags
from outspace.cli.base import Command, say, say_json, say_table
from outspace.errors import shown
from outspace.pipelines import info_of

_LEVEL_COLUMNS = {
    "order": ("Order", "d"),
    "alpha": ("Alpha", ".3f"),
    "filtering_loss": ("Filtering loss", ".2%"),
    "efficiency_loss": ("Efficiency loss", ".2%"),
    "scored_per_site": ("Scored per site", ",.1f"),
    "kept_per_site": ("Kept per site", ",.1f"),
}
_HEADLINES = ("kind", "labels", "reads", "writes", "features", "weights", "gate", "sweep")
_LONGEST_LIST = 8  # of an option; --json has it all


@click.command(cls=Command)
@click.argument("name", metavar="[NAME_OR_PATH]", required=False)
@click.option("--model", metavar="NAME_OR_PATH", help="The same as the argument.")
@flags.as_json
def info(name: str | None, model: str | None, as_json: bool) -> None:
    """Describe a model: its labels, options, size, training and credit."""
    if (name is None) == (model is None):
        raise click.UsageError("name one model, such as en-pos")
    facts = info_of(name or model or "")
    if as_json:
        say_json(_finite(facts))
        return
    (_say_pipeline if facts["kind"] == "pipeline" else _say_model)(facts)
    if facts["credit"]:
        say("\n".join(["\nCredit", *(f"  {shown(x)}" for x in facts["credit"].splitlines())]))


def _say_pipeline(facts: dict[str, Any]) -> None:
    say_table([("Kind", "pipeline"), ("Tokenizer", facts["tokenizer"])])
    for number, component in enumerate(facts["components"], 1):
        say(f"\nComponent {number}")
        brief = {k: v for k, v in component.items() if k not in ("options", "training") and v}
        say_table((f"  {name}", _brief(value)) for name, value in brief.items())


def _say_model(facts: dict[str, Any]) -> None:
    levels = facts["training"].pop("levels", ())
    if labels := facts.get("labels"):
        facts["labels"] = f"{len(labels)}: {' '.join(map(str, labels))}"
    say_table((key.capitalize(), _brief(facts[key])) for key in _HEADLINES if key in facts)
    for section in ("options", "training"):
        say(f"\n{section.capitalize()}")
        say_table((f"  {k}", _brief(v)) for k, v in facts[section].items() if v is not None)
    if levels:
        say("\nFiltering levels, on held-out data")
        rows = [[format(each[k], f) for k, (_, f) in _LEVEL_COLUMNS.items()] for each in levels]
        say_table([[heading for heading, _ in _LEVEL_COLUMNS.values()], *rows], numbers_from=0)


def _finite(value: Any) -> Any:
    """Spell an infinite gate as JSON can."""
    if isinstance(value, dict):
        return {name: _finite(item) for name, item in value.items()}
    if isinstance(value, list):
        return list(map(_finite, value))
    return "inf" if value == float("inf") else value


def _brief(value: Any) -> str:
    if isinstance(value, dict | list | tuple) and len(value) > _LONGEST_LIST:
        return f"{len(value):,} entries"
    if isinstance(value, dict):
        return ", ".join(f"{name} {_brief(item)}" for name, item in value.items())
    if isinstance(value, list | tuple):
        return ", ".join(map(_brief, value))
    return format(value, {int: ",", float: ".4g"}.get(type(value), ""))
