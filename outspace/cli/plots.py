"""Draw a confusion matrix and a precision-recall curve. Needs Matplotlib, the `plot` extra."""

from __future__ import annotations

import warnings
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from outspace.metrics import Score, TokenScores
from outspace.support.atomic import replacing
from outspace.support.extras import require

require("matplotlib", "plot", "a plot")

from matplotlib.axes import Axes  # noqa: E402
from matplotlib.colors import PowerNorm  # noqa: E402
from matplotlib.figure import Figure  # noqa: E402

_MOST_LABELS = 50  # More cannot be read.
_LONGEST_LABEL = 24
_CELL_INCHES = 0.3


def confusion_matrix(scores: TokenScores, curve: Mapping[float, Score] | None = None) -> Figure:
    """Draw the commonest labels: gold in rows, counts in cells, shaded by share of the row.

    A chunker's `curve`, by eagerness, goes beside it. Raises ValueError if no token was scored.
    """
    per_label = scores.per_label
    if not per_label:
        raise ValueError("there are no labelled tokens to plot")
    by_frequency = sorted(per_label, key=lambda label: -per_label[label].gold)
    labels = sorted(by_frequency[:_MOST_LABELS])
    counts = np.array([[scores.pairs.get((gold, guess), 0) for guess in labels] for gold in labels])
    shares = counts / np.array([[max(per_label[label].gold, 1)] for label in labels])

    side = max(len(labels) * _CELL_INCHES, 3.0) + 1.5
    figure = Figure(figsize=((side + 1) * (2 if curve else 1), side), layout="constrained")
    axes = figure.add_subplot(1, 2 if curve else 1, 1)
    # The square root keeps rare errors visible beside a full diagonal.
    image = axes.imshow(shares, cmap="Blues", norm=PowerNorm(0.5, vmin=0, vmax=1))
    figure.colorbar(image, ax=axes, label="Share of the gold label", shrink=0.6, aspect=30)
    for row, column in np.argwhere(counts):
        count = counts[row, column]
        text = str(count) if count < 10_000 else f"{count / 1000:.0f}k"
        colour = "white" if shares[row, column] > 0.35 else "black"
        axes.text(column, row, text, color=colour, fontsize=7, ha="center", va="center")

    names = [_shorten(str(label)) for label in labels]
    # Without parse_math=False, a label such as PP$$ would be read as a formula.
    axes.set_xticks(range(len(labels)), names, rotation=90, parse_math=False)
    axes.set_yticks(range(len(labels)), names, parse_math=False)
    title = f"Accuracy {scores.accuracy:.2%} on {scores.n_tokens:,} tokens"
    if len(labels) < len(per_label):
        title += f" (the {len(labels)} commonest of {len(per_label)} labels)"
    axes.set(xlabel="Predicted", ylabel="Gold", title=title)
    if curve:
        _draw_curve(figure.add_subplot(1, 2, 2), curve)
    return figure


def _draw_curve(axes: Axes, curve: Mapping[float, Score]) -> None:
    points = {at: (100 * s.recall, 100 * s.precision) for at, s in curve.items() if s.predicted}
    axes.plot(*zip(*points.values(), strict=True), marker="o")
    for value, point in points.items():
        axes.annotate(f"{value:g}", point, xytext=(5, 5), textcoords="offset points", fontsize=8)
    best = max(curve, key=lambda value: (curve[value].f1, -abs(value)))
    title = f"Chunks by --eagerness; the best F1 is {curve[best].f1:.2%}, at {best:g}"
    axes.set(xlabel="Recall, %", ylabel="Precision, %", title=title)
    axes.grid(alpha=0.3)


def save(figure: Figure, path: Path) -> None:
    """Write the figure whole or not at all, in the format that the extension names."""
    with replacing(path) as file, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # It is drawn as a box.
        figure.savefig(file, format=path.suffix[1:].lower(), dpi=150)


def _shorten(label: str) -> str:
    return label if len(label) <= _LONGEST_LABEL else label[: _LONGEST_LABEL - 1] + "…"
