"""The command `outspace explain`, which shows how a model came to its answer."""

from __future__ import annotations

import io
import os
from collections.abc import Iterator, Sequence
from typing import Any

import click

from outspace.cli import flags
from outspace.cli.base import Command, say, say_json
from outspace.cli.job import STDIN, open_input
from outspace.cli.label import check_reads_images
from outspace.cli.tagging import TagJob, load_models
from outspace.formats.streams import INPUTS
from outspace.frontends.base import spec_of


@click.command(cls=Command)
@click.argument("words", metavar="[SENTENCE | IMAGE]", nargs=-1)
@flags.models(default=["en-pos"])
@click.option("--input", type=click.Choice(INPUTS), default="lines", help="As for `outspace tag`.")
@click.option(
    "--allow",
    multiple=True,
    metavar="POSITION=LABEL",
    help="Permit only this label there, as in 1=NNS, or 4,7=2 in a grid. Count from 0.",
)
@flags.as_json
@flags.encoding
@flags.options(flags.SEARCH)
def explain(
    words: tuple[str, ...],
    names: tuple[str, ...],
    input: str,
    allow: tuple[str, ...],
    as_json: bool,
    encoding: str,
    **search: Any,
) -> None:
    """Show the search's steps, and the features that decided.

    Without an argument, it explains each sentence of standard input.
    """
    models = load_models(names, search, encoding)
    model, allowed = models[-1], _allowed(allow, models[-1])
    if is_grid := not spec_of(model).structure.is_sequence:
        check_reads_images(model)
        if not words or len(models) > 1:
            raise click.UsageError("a model of images takes an IMAGE, and no other model")
    for number, item in enumerate(words if is_grid else _sentences(models, words, input, encoding)):
        explanation = model.explain(item, allowed)
        if as_json:
            say_json(explanation.as_dict())
        else:
            say("\n" * (number > 0) + str(explanation))


def _sentences(models: list[Any], words: Sequence[str], input: str, encoding: str) -> Iterator[Any]:
    job = TagJob.for_reading(models, input, encoding)
    with io.BytesIO(os.fsencode(" ".join(words))) if words else open_input(STDIN) as stream:
        for _, tokens in job.sentences(stream):
            yield tokens


def _allowed(texts: Sequence[str], model: Any) -> dict[Any, list[Any]]:
    labels = {str(label): label for label in model.labels}
    allowed: dict[Any, list[Any]] = {}
    is_grid = not spec_of(model).structure.is_sequence
    for text in texts:
        place, _, name = text.partition("=")
        if not name or len(position := flags.numbers(place)) != 1 + is_grid:
            example = "4,7=2" if is_grid else "1=NNS"
            raise click.UsageError(f"--allow takes a position and a label, such as {example}")
        allowed.setdefault(position if is_grid else position[0], []).append(labels.get(name, name))
    return allowed
