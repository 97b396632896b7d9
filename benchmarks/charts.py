"""The benchmarks' pictures."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, LogLocator, NullFormatter

Point = Sequence[float]  # speed or time, then accuracy


def anytime(panels: Mapping[str, Mapping[str, Sequence[Point]]]) -> Figure:
    """A panel for each task, with a curve for each space."""
    figure = Figure(figsize=(4.5 * len(panels), 3.6), dpi=130, layout="constrained")
    (row,) = figure.subplots(1, len(panels), squeeze=False)
    for axes, (task, curves) in zip(row, panels.items(), strict=True):
        for (space, points), style in zip(curves.items(), ("o-", "s--"), strict=True):
            axes.plot(*zip(*points, strict=True), style, markersize=4, label=space)
        axes.set(title=task, xlabel="Microseconds per site", ylabel="Accuracy (%)")
        axes.legend(frameon=False, loc="lower right")
        _tidy(axes)
    return figure


def learning_curves(panels: Mapping[str, Mapping[str, Sequence[Point]]]) -> Figure:
    """A panel for each data set, with F1 against sentences for each learner."""
    figure = Figure(figsize=(12, 6), dpi=100, layout="constrained")
    for number, (name, curves) in enumerate(panels.items(), 1):
        axes = figure.add_subplot(2, -(-len(panels) // 2), number)
        for (learner, points), style in zip(curves.items(), ("o-", "s--", "^:"), strict=True):
            axes.plot(*zip(*points, strict=True), style, markersize=4, label=learner)
        axes.set(title=name, xlabel="Training sentences", ylabel="F1 (%)", ylim=(0, 90))
        _tidy(axes)
    figure.legend(*axes.get_legend_handles_labels(), loc="outside upper center", ncols=3)
    return figure


def _tidy(axes: Axes) -> None:
    axes.set_xscale("log")
    axes.xaxis.set_major_locator(LogLocator(subs=(1, 3)))
    axes.xaxis.set_major_formatter(lambda x, _: EngFormatter(sep="")(x) if x >= 1 else f"{x:g}")
    axes.xaxis.set_minor_formatter(NullFormatter())
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.25)
