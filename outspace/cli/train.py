"""`outspace train`: read labelled files, train a model that suits them, and save it."""

from __future__ import annotations

import os
from collections.abc import Callable
from itertools import chain, islice
from pathlib import Path
from typing import Any

import click

import outspace
from outspace.cli import flags
from outspace.cli.base import INPUT, OUTPUT_FILE, Command, check_outputs, say
from outspace.cli.data import Data, Reader, with_reader
from outspace.errors import shown
from outspace.formats.tables.checks import spell_chunks
from outspace.frontends.base import spec_of
from outspace.options import PARSER_OPTIONS, Options
from outspace.pipelines import Pipeline
from outspace.prediction.tasks import CHUNKING, GRID_LABELLING, TAGGING

_TASKS = {TAGGING: "tag", CHUNKING: "chunk", GRID_LABELLING: "grid"}
_PIPELINE_FLAGS = (
    "files",
    "output",
    "task",
    "dev",
    "credit",
    "encoding",
    "format",
    *PARSER_OPTIONS,
)
_USUAL_GRID = (10, 10)
_ENGLISH_SHARE = 0.6

output_flag = click.option(
    "--model", "output", required=True, type=OUTPUT_FILE, help="Where to save it."
)
credit_flag = click.option(
    "--credit",
    type=lambda text: os.fsencode(text).decode(errors="replace"),  # UTF-8 in any locale
    metavar="TEXT",
    help="Whose data this is, and its terms. Stored in the model.",
)


def task_flag(*others: str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    return click.option(
        "--task",
        type=click.Choice([*_TASKS.values(), *others]),
        help="[default: grid for images, chunk for chunk tags, else tag]",
    )


@click.command(cls=Command)
@click.argument("files", nargs=-1, required=True, type=INPUT)
@output_flag
@task_flag("pipeline")
@click.option("--dev", multiple=True, type=INPUT, help="Tune on this, not on a part of FILES.")
@click.option("--resume", metavar="NAME_OR_PATH", help="Train this model further.")
@credit_flag
@with_reader
@flags.options(flags.TRAINING)
def train(
    files: tuple[Path, ...],
    output: Path,
    task: str | None,
    dev: tuple[Path, ...],
    resume: str | None,
    credit: str | None,
    reader: Reader,
    **values: Any,
) -> None:
    """Train a model on labelled FILES or folders."""
    check_outputs([output], [*files, *dev, resume, *flags.files_of(values)], "model")
    options = flags.chosen(values, reader.encoding)
    if task == "pipeline":
        _train_pipeline(files, dev, output, credit, reader, options)
        return
    previous = None if resume is None else outspace.load(resume)
    if isinstance(previous, Pipeline | outspace.Parser):
        kind = type(previous).__name__.lower()
        raise ValueError(f"{resume} is a {kind}, which cannot be trained further; train a new one")
    data = reader.read(files, previous)
    held_out = reader.read(dev, previous) if dev else None
    if held_out and held_out.spec is not data.spec:
        kinds = f"{data.spec.data_kind}, but --dev is {held_out.spec.data_kind}"
        raise ValueError(f"the training data is {kinds}")

    if previous is None:
        model = new_model(data, task, options)
    else:
        if task not in (None, _TASKS.get(spec_of(previous), task)):
            raise click.UsageError(f"further training cannot change the task of {resume}")
        flags.check_fit(previous, options)
        model = previous.set_params(**options)
        credit = "\n".join(filter(None, [previous.info()["credit"], credit]))
    if data.labels is None:
        model.train(data.inputs, held_out and held_out.inputs, resume=bool(resume))
    else:
        more = (held_out.inputs, held_out.labels) if held_out else ()
        model.fit(data.inputs, data.labels, *more, resume=bool(resume))
    is_file = save(model, output, credit, f"trained on {len(data.inputs):,} inputs")
    if is_file and data.spec.is_text and not resume and "base" not in options:
        _suggest_base(model, data.inputs)


def _train_pipeline(
    files: tuple[Path, ...],
    dev: tuple[Path, ...],
    output: Path,
    credit: str | None,
    reader: Reader,
    options: dict[str, Any],
) -> None:
    flags.refuse_for_pipeline(_PIPELINE_FLAGS)
    gold, held_out = (
        [outspace.read(path, "conllu", reader.encoding) for path in paths] for paths in (files, dev)
    )
    check_outputs([output], [path for corpus in gold + held_out for path in corpus.files])
    save_pipeline(outspace.train_pipeline(gold, held_out or None, **options), output, credit)


def save_pipeline(pipeline: Pipeline, output: Path, credit: str | None) -> None:
    pipeline.save(output, credit=credit)
    if output.is_file():
        columns = [name for each in pipeline.info()["components"] for name in each["writes"]]
        say(f"Saved {output}: a pipeline that gives {', '.join(['tokens', 'sentences', *columns])}")


def save(model: Any, output: Path, credit: str | None, history: str) -> bool:
    """Save the model, and return whether it went to a file. Only then is a summary printed."""
    model.save(output, credit=credit)
    if output.is_file():
        labels = shown(" ".join(map(str, model.labels[:8]))) + " ..." * (len(model.labels) > 8)
        say(f"Saved {output}: a {type(model).__name__} {history}")
        say(f"{len(model.labels):,} labels: {labels}")
    return output.is_file()


def _suggest_base(model: Any, sentences: list[Any]) -> None:
    name = "en-ner" if spec_of(model).is_chunked else "en-pos"
    if {"B-NP", "I-NP"} & set(model.labels):
        name = "en-chunk"
    # Names and short words are the same in many languages.
    words = (token[0] for token in chain.from_iterable(sentences))
    sample = list(islice((w for w in words if w.isalpha() and w.islower() and len(w) > 3), 5_000))
    if sample and sum(map(outspace.load(name).knows, sample)) > _ENGLISH_SHARE * len(sample):
        say(f"The words are English, so --base {name} is likely to give a better model.")


def new_model(data: Data, task: str | None, options: dict[str, Any]) -> Any:
    """Return an untrained model of the class that suits the data and the task."""
    if task is not None and (task == "grid") != data.has_images:
        raise click.UsageError("--task grid goes with images and --masks, and only it does")
    model: Any
    if data.has_images:
        backbones_grid = Options(features=options.get("features")).grid
        model = outspace.GridLabeler(grid=backbones_grid or _USUAL_GRID)
    elif not data.spec.is_text:
        model = outspace.SequenceLabeler(loss="f1" if task == "chunk" else "hamming")
    else:
        labels = {token[-1] for sentence in data.inputs for token in sentence} - {None}
        # Most, not all: a misspelt chunk tag must be refused, not taken for a sign of a tagger.
        n_chunk_tags = sum(spell_chunks([label]) for label in labels)
        is_chunked = task == "chunk" if task else n_chunk_tags > len(labels - {"O", "o"}) / 2
        model = outspace.Chunker() if is_chunked else outspace.Tagger()
    flags.check_fit(model, options)
    return model.set_params(**options)
