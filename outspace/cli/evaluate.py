"""`outspace eval`: score a model against labelled files, and print the report."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

import click

from outspace import metrics
from outspace.annotation.document import Document
from outspace.annotation.gold import compared
from outspace.cli import evaluate_pipeline, flags, mistakes
from outspace.cli.base import INPUT, OUTPUT_FILE, Command, check_outputs, say, say_json, say_table
from outspace.cli.data import Data, Reader, with_reader
from outspace.cli.job import CHAIN_HINT
from outspace.cli.label import class_names, classes_flag
from outspace.components.model import MissingColumn, joined
from outspace.formats.tables.checks import spell_chunks
from outspace.frontends.base import FrontEnd, chain_of, examples_for, predictor_of, spec_of
from outspace.metrics import Score, TokenScores
from outspace.pipelines import pipeline
from outspace.prediction.predictor import Predictor
from outspace.training import diagnosis
from outspace.training.data import Labelled

_SEARCH_ERRORS = {
    "imitation_error": ("Imitation error", "the classifier, given the gold labels before"),
    "recurrent_error": ("Recurrent error", "the classifier, on its own"),
    "generation_loss": ("Generation loss", "the search saw nothing better"),
    "selection_loss": ("Selection loss", "it saw better but chose worse"),
}


@click.command("eval", cls=Command)
@click.argument("files", nargs=-1, required=True, type=INPUT)
@flags.models(required=True)
@flags.as_json
@click.option("--confusions", default=10, type=click.IntRange(0), help="How many to list.")
@click.option("--errors", is_flag=True, help="List every wrong chunk or tag in its sentence.")
@click.option(
    "--plot",
    type=OUTPUT_FILE,
    help="Draw the confusion matrix, and a chunker's precision against recall: a PNG, SVG or PDF.",
)
@classes_flag
@with_reader
@flags.options(flags.SEARCH)
def evaluate(
    files: tuple[Path, ...],
    names: tuple[str, ...],
    as_json: bool,
    confusions: int,
    errors: bool,
    plot: Path | None,
    classes: Path | None,
    reader: Reader,
    **search: Any,
) -> None:
    """Score a model against labelled FILES or folders, or a pipeline against a treebank."""
    if plot is not None:
        if plot.suffix.lower() not in (".png", ".svg", ".pdf"):
            raise click.UsageError("--plot needs a name that ends in .png, .svg or .pdf")
        from outspace.cli import plots
    models = flags.load_chain(names, search, reader.encoding)
    if not all(isinstance(model, FrontEnd) for model in models):
        flags.refuse_for_pipeline([*evaluate_pipeline.USABLE_FLAGS, *search])
        evaluate_pipeline.report(pipeline(*models), files, reader.encoding, as_json)
        return
    data = reader.read(files, models[-1])
    check_outputs(
        [plot] if plot else [], [*data.files, *names, classes, *flags.files_of(search)], "plot"
    )
    if errors and not data.spec.is_text:
        raise click.UsageError("--errors is for sentences")
    if classes and not data.has_images:
        raise click.UsageError("--classes is for images")
    chained = _chained(models, data)
    predictor = predictor_of(models[-1])
    examples = examples_for(models[-1], chained.inputs, data.labels)
    predicted = predictor.flat_outputs(examples.predictable(predictor.options))
    report, scores = _score(models[-1], data, examples, predicted, confusions)
    if data.has_images:
        from outspace.cli import pixels

        report["pixels"] = pixels.scores(predictor.options, data, predicted)
        highest = max(chain(report["labels"], report["pixels"]["iou"]))
        if spellings := class_names(classes, reader.encoding, highest):
            report, scores = pixels.named(report, scores, spellings)
    if errors:
        report |= mistakes.listed(data, examples.gold, predicted, "chunks" in report)
    if as_json:
        say_json(report)
    else:
        _print(report, "cells" if data.has_images else "tokens")
        if errors:
            mistakes.show(report)
    if plot is not None:
        score = partial(_chunk_scores, data, examples)
        curve = (
            diagnosis.trade_offs(predictor, examples, score) if predictor.spec.is_chunked else None
        )
        plots.save(plots.confusion_matrix(scores, curve), plot)


def _chained(models: Sequence[Any], data: Data) -> Data:
    """Replace the data's columns by the last model's inputs, running any earlier models."""
    if not data.spec.is_text or not all(spec_of(model).is_text for model in models):
        if len(models) > 1:
            raise click.UsageError("only taggers and chunkers can be chained")
        return data
    try:
        tokens = [[token[:-1] for token in sentence] for sentence in data.inputs]
        inputs = chain_of(models).last_inputs(Document.of_tokens(tokens))
    except MissingColumn as error:
        raise ValueError(f"{error}, {CHAIN_HINT}") from None
    gold = ([[token[-1] for token in sentence]] for sentence in data.inputs)
    return data._replace(inputs=list(map(joined, inputs, gold)))


def _score(
    model: Any, data: Data, examples: Labelled, predicted: list[list[Any]], n_confusions: int
) -> tuple[dict[str, Any], TokenScores]:
    predictor, gold = predictor_of(model), examples.gold
    scores = metrics.token_scores(gold, predicted)
    counts = {label: score.gold for label, score in scores.per_label.items() if score.gold}
    unseen = {label: counts[label] for label in sorted(counts.keys() - set(model.labels))}
    is_chunked = spec_of(model).is_chunked or spell_chunks(model.labels)
    if not scores.n_tokens:
        raise ValueError("the data has no labels to score against")
    # Chunks can be compared across schemes.
    if 2 * sum(unseen.values()) > scores.n_tokens and not (is_chunked and spell_chunks(counts)):
        raise ValueError(
            f"most of the data's labels, such as {max(unseen, key=counts.__getitem__)!r}, are not "
            f"the model's, such as {model.labels[-1]!r}; pick others with --columns or --label"
        )
    report: dict[str, Any] = {
        "inputs": len(gold),
        "tokens": scores.n_tokens,
        "accuracy": scores.accuracy,
        "unseen_labels": unseen,
        "labels": _as_dicts(scores.per_label),
        "confusions": [
            {"gold": truth, "predicted": guess, "count": count}
            for truth, guess, count in scores.confusions(n_confusions)
        ],
    }
    if data.spec.is_text:
        words = [[token[0] for token in sentence] for sentence in data.inputs]
        new = {word for word in set().union(*words) if not model.knows(word)}
        at_new = (
            [label if word in new else None for word, label in zip(*pair, strict=True)]
            for pair in zip(words, gold, strict=True)
        )
        unknown = metrics.token_scores(at_new, predicted)
        accuracy = unknown.accuracy if unknown.n_tokens else None
        report["unknown_words"] = {"tokens": unknown.n_tokens, "accuracy": accuracy}
    if is_chunked:
        chunks = _chunk_scores(data, examples, predicted)
        report["chunks"] = {**chunks.overall.as_dict(), "types": _as_dicts(chunks.per_type)}
    if predictor.options.method != "cascade":
        report["search"] = diagnosis.search_errors(predictor, examples)
        report["advice"] = _advice(predictor, examples)
    return report, scores


def _chunk_scores(
    data: Data, examples: Labelled, predicted: list[list[Any]]
) -> metrics.ChunkScores:
    return metrics.span_scores(map(compared, data.inputs, examples.gold, predicted))


def _advice(predictor: Predictor, examples: Labelled) -> str:
    """Try a wider search on a sample, and say whether that or better training would help."""
    if trial := diagnosis.wider_search(predictor, examples):
        wider = " ".join(f"{flags.spelling(name)} {value}" for name, value in trial.options.items())
        return (
            f"Search more: on a sample, {wider} cut the wrong labels from {trial.before:,} "
            f"to {trial.after:,}."
        )
    is_linear = predictor.spec.is_text and not getattr(predictor.encoder, "network", None)
    remedies = "more data, better features or --base" if is_linear else "more data or features"
    return f"A wider search made no clear gain on a sample. To do better, train with {remedies}."


def _as_dicts(scores: Mapping[str, Score]) -> dict[str, dict[str, float]]:
    return {name: score.as_dict() for name, score in scores.items()}


def _print(report: dict[str, Any], unit: str) -> None:
    counts = f"{report['tokens']:,} {unit} in {report['inputs']:,} inputs"
    rows = [("Accuracy", _percent(report["accuracy"]), counts)]
    if (unknown := report.get("unknown_words")) and unknown["tokens"]:
        meaning = f"{unknown['tokens']:,} {unit}: new or rare words, and long numbers"
        rows.append(("Unknown words", _percent(unknown["accuracy"]), meaning))
    if pixels := report.get("pixels"):
        rows.append(
            ("Pixel accuracy", _percent(pixels["accuracy"]), f"{pixels['pixels']:,} pixels")
        )
        rows.append(("Mean IoU", _percent(pixels["mean_iou"]), f"{len(pixels['iou'])} classes"))
    if chunks := report.get("chunks"):
        parts = f"precision {chunks['precision']:.2%}, recall {chunks['recall']:.2%}"
        rows.append(("Chunk F1", _percent(chunks["f1"]), parts))
    if unseen := report["unseen_labels"]:
        share = sum(unseen.values()) / report["tokens"]
        rows.append(("Unseen labels", _percent(share), " ".join(map(str, list(unseen)[:20]))))
    for key, (name, meaning) in _SEARCH_ERRORS.items():
        if key in report.get("search", ()):
            rows.append((name, _percent(report["search"][key]), meaning))
    say_table(rows)
    if "advice" in report and report["accuracy"] < 1:
        say(f"\n{report['advice']}")
    if chunks:
        _print_scores("Chunk", chunks["types"])
    _print_scores("Label", report["labels"])
    if pixels:
        say()
        overlaps = [(name, _percent(share)) for name, share in pixels["iou"].items()]
        say_table([("Class", "IoU of pixels"), *overlaps], numbers_from=1)
    if report["confusions"]:
        say()
        pairs = [list(confusion.values()) for confusion in report["confusions"]]
        say_table([("Gold", "Predicted", "Count"), *pairs], numbers_from=2)


def _print_scores(heading: str, scores: dict[str, dict[str, float]]) -> None:
    rows = [
        (name, *(_percent(score[key]) for key in ("precision", "recall", "f1")), score["gold"])
        for name, score in scores.items()
    ]
    say()
    say_table([(heading, "Precision", "Recall", "F1", "Gold"), *rows], numbers_from=1)


def _percent(share: float) -> str:
    return f"{share:7.2%}"
