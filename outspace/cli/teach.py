"""`outspace teach`: distil a slow model into a fast one."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import click

import outspace
from outspace.cli import flags
from outspace.cli.base import INPUT, INPUT_FILE, OUTPUT_FOLDER, Command, check_outputs, say_table
from outspace.cli.data import Reader
from outspace.cli.train import credit_flag, output_flag, save, save_pipeline
from outspace.formats.corpus import FORMATS
from outspace.formats.plain import INPUTS
from outspace.options import PARSER_OPTIONS

_COUNT = click.IntRange(min=1)
_GOLD_FIELDS = {"tag": "xpos", "xpos": "xpos", "chunk": "Chunk"}  # in CoNLL-U; else upos
_OPTIONS = ("base", "order", "gate", "features", "gazetteers", "clusters", "seed")
_PIPELINE_FLAGS = (
    *("text", "teacher", "output", "task", "gold", "dev", "format", "input", "encoding", "cache"),
    *("scheduler", "quantize", "teacher_layers", "teacher_epochs", "credit", *PARSER_OPTIONS),
    *("vectors", "words", "units"),
)


@click.command(cls=Command)
@click.argument("text", nargs=-1, required=True, type=INPUT_FILE)
@click.option(
    "--teacher",
    required=True,
    metavar="NAME",
    help="spacy:NAME, hf:NAME, the folder of either kind of model, or python:MODULE:FUNCTION.",
)
@output_flag
@click.option(
    "--task",
    type=click.Choice(["tag", "chunk", "pipeline"]),
    help="pipeline: all the columns of the treebank in --gold.  [default: by the labels]",
)
@click.option("--label", help="What to learn from a spaCy model: ents, tag or pos.")
@click.option("--gold", multiple=True, type=INPUT, help="Labelled data, to learn from as well.")
@click.option("--dev", multiple=True, type=INPUT, help="For a pipeline, a treebank to tune on.")
@click.option("--format", type=click.Choice(FORMATS), help="Of --gold.  [default: by extension]")
@click.option("--columns", type=flags.numbers, metavar="N,N", help="Of --gold: word and label.")
@click.option("--vectors", metavar="FILE|spacy:NAME", help="Word vectors, as text.")
@click.option(
    "--input",
    type=click.Choice(INPUTS),
    default="paragraphs",
    show_default=True,
    help="TEXT has a paragraph a line, a sentence a line, tokens between blanks, or wrapped text.",
)
@flags.encoding
@click.option(
    "--cache", type=OUTPUT_FOLDER, help="For finished work.  [default: ~/.cache/outspace]"
)
@click.option("--scheduler", metavar="ADDRESS", help="Label on this Dask cluster.")
@click.option("--quantize", is_flag=True, help="Run a transformer in 8 bits: faster on a CPU.")
@click.option("--teacher-labels", metavar="A,B", help="Names for its LABEL_0, LABEL_1 and so on.")
@click.option("--teacher-layers", type=_COUNT, help="Fine-tune only an encoder's first layers.")
@click.option("--teacher-epochs", type=_COUNT, help="Passes of fine-tuning.  [usually: 2 or more]")
@click.option("--epochs", type=_COUNT, help="Passes of the network over the text.")
@click.option("--units", type=_COUNT, help="Hidden units.  [usually: 128, or 256 for chunks]")
@click.option("--words", type=_COUNT, help="To remember, at 68 bytes each.  [usually: 100000]")
@credit_flag
@flags.options(_OPTIONS)
def teach(
    text: tuple[Path, ...],
    teacher: str,
    output: Path,
    gold: tuple[Path, ...],
    dev: tuple[Path, ...],
    format: str | None,
    columns: tuple[int, ...] | None,
    credit: str | None,
    **values: Any,
) -> None:
    """Turn a slow model into a fast one, by having it label plain TEXT files.

    If it is interrupted, run it again: finished shards are kept.
    """
    check_outputs(
        [output], [*text, *gold, *dev, values["vectors"], *flags.files_of(values)], "model"
    )
    options = flags.chosen(values, values["encoding"])
    if values["task"] == "pipeline":
        flags.refuse_for_pipeline(_PIPELINE_FLAGS)
        pipeline = outspace.teach(teacher, text, gold or None, dev=dev or None, **options)
        save_pipeline(pipeline, output, credit)
        return
    sentences = None
    if gold:
        field = _GOLD_FIELDS.get(values["label"])
        reader = Reader(format, None, columns, None, values["encoding"], None)
        sentences = reader.read(gold, usual_label=field or "upos").inputs
    model = outspace.teach(teacher, text, sentences, dev=dev or None, **options)
    report = model.info()["training"]
    if save(model, output, credit, f"taught on {report['taught_words']:,} words"):
        say_table(_summary(report))


def _summary(report: dict[str, Any]) -> list[tuple[str, str]]:
    rows = [
        (f"Agreement with the teacher on held-out text, {name}", f"{report[key]:.2%}")
        for name, key in (("by word", "agreement"), ("as F1", "agreement_f1"))
        if key in report
    ]
    return rows + [
        (f"Words a second, {who}", f"{report[f'{who}_words_per_second']:,}")
        for who in ("teacher", "student")
    ]
