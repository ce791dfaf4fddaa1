"""Medians with quartile bands: a panel for each combination, and a line for each compared level."""

import io
import math
import textwrap
from typing import Any, NamedTuple

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, LogLocator, MaxNLocator

from gpsfs.presentation.drawing import plot_style
from gpsfs.study.history import band
from gpsfs.study.statistics import Panel, Sample

MOST_PANELS, _MOST_LINES, _MOST_COLUMNS = 24, 8, 3
# Okabe and Ito's colours, which colour-blind readers can tell apart.
_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#888888")
_DASHES = ("-", "--", "-.", ":")
_STYLE: Any = {
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "pdf.fonttype": 42,  # publishers refuse the default, Type 3
}
# In inches. Fixed margins draw several times faster than a fitted layout.
_WIDTH, _HEIGHT, _LEFT, _RIGHT, _BELOW, _ABOVE = 3.6, 2.8, 0.8, 0.15, 0.5, 0.42


class Chart(NamedTuple):
    name: str
    title: str
    column: str
    axis: str
    clock: str = "generation"


CHARTS = (
    Chart("convergence", "Best fitness to date", "best_of_run", "standardized fitness"),
    Chart(
        "evaluations",
        "Best fitness by evaluations",
        "best_of_run",
        "standardized fitness",
        "evaluations",
    ),
    Chart("structures", "Number of structures", "structures", "structures"),
    Chart("largest-structure", "The largest structure", "largest_structure", "its individuals"),
    Chart("sizes", "Tree size", "mean_nodes", "mean nodes"),
)


def drawable(panels: list[Panel]) -> list[Panel]:
    """Those with anything to show, split where they have more lines than there are colours."""
    return [
        Panel(panel.levels, dict(list(panel.samples.items())[first : first + _MOST_LINES]))
        for panel in panels
        if any(sample.histories for sample in panel.samples.values())
        for first in range(0, len(panel.samples), _MOST_LINES)
    ]


def draw(chart: Chart, panels: list[Panel]) -> dict[str, bytes]:
    """The figure as SVG and as PDF, by suffix."""
    columns = 2 if len(panels) == 4 else min(len(panels), _MOST_COLUMNS)
    rows, scale = math.ceil(len(panels) / columns), 1.3 if columns == 1 else 1
    width, height = _WIDTH * scale**2, _HEIGHT * scale
    with plot_style(_STYLE):
        figure = Figure(figsize=(width * columns, height * rows))
        for number, panel in enumerate(panels):
            left = (number % columns * width + _LEFT) / (width * columns)
            bottom = ((rows - 1 - number // columns) * height + _BELOW) / (height * rows)
            size = (
                (width - _LEFT - _RIGHT) / (width * columns),
                (height - _BELOW - _ABOVE) / (height * rows),
            )
            is_as_before = number > 0 and list(panel.samples) == list(panels[number - 1].samples)
            axes = figure.add_axes((left, bottom, *size))
            _draw_panel(axes, chart, panel, has_legend=not is_as_before or not number % columns)
        return {
            "svg": _saved(figure, "svg", "Date"),
            "pdf": _saved(figure, "pdf", "CreationDate"),
        }


def _saved(figure: Figure, kind: str, date: str) -> bytes:
    content = io.BytesIO()
    figure.savefig(content, format=kind, metadata={date: None, "Creator": None})
    return content.getvalue()


def _draw_panel(axes: Any, chart: Chart, panel: Panel, has_legend: bool) -> None:
    lines, values = {}, [np.empty(0)]
    for number, (name, sample) in enumerate(panel.samples.items()):
        if sample.histories:
            lines[name], shown = _draw_line(axes, chart, sample, number)
            values.append(shown)
    if chart.column == "best_of_run":
        scale_errors(axes, np.concatenate(values))
    else:
        axes.set_ylim(bottom=0)
    axes.xaxis.set_major_locator(MaxNLocator(5, integer=True, steps=[1, 2, 5, 10]))
    if chart.clock == "evaluations":
        axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    axes.set(xlabel=chart.clock, ylabel=chart.axis)
    axes.grid(color="#e4e4e4", linewidth=0.5)
    title = ", ".join(
        level if level[0].isalpha() else f"{factor} = {level}"
        for factor, level in panel.levels.items()
    )
    axes.set_title(textwrap.fill(title, 44, max_lines=2), fontsize=9, y=1, parse_math=False)
    if has_legend and any(lines):
        names = [name if len(name) <= 30 else f"{name[:29]}…" for name in lines]
        legend = axes.legend(
            lines.values(), ["."] * len(names), fontsize=8, framealpha=0.7, edgecolor="none"
        )
        for text, name in zip(legend.get_texts(), names, strict=True):
            text.set(text=name, parse_math=False)  # Matplotlib would read meaning into $ and _


def _draw_line(axes: Any, chart: Chart, sample: Sample, number: int) -> tuple[Any, Any]:
    times, quartiles = band(sample.histories, chart.column, chart.clock)
    low, median, high = np.where(abs(quartiles) < 1e150, quartiles, np.nan)
    colour, marker = _COLOURS[number], "o" if len(times) == 1 else ""
    axes.fill_between(times, low, high, color=colour, alpha=0.16, linewidth=0)
    (line,) = axes.plot(
        times, median, color=colour, linestyle=_DASHES[number % 4], marker=marker, linewidth=1.4
    )
    return line, np.concatenate([low, median, high])


def scale_errors(axes: Any, values: Any) -> None:
    """Logarithmic where they span more than a decade, with a place for 0."""
    positive = values[values > 0]
    if len(positive) and positive.max() > 10 * positive.min():
        if np.nanmin(values) > 0:
            axes.set_yscale("log")
            axes.minorticks_off()
            if positive.max() < 300 * positive.min():
                axes.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
                axes.yaxis.set_major_formatter("{x:g}")
        else:
            least = max(positive.min(), positive.max() * 1e-12)
            axes.set_yscale("symlog", linthresh=10.0 ** math.floor(math.log10(least)))
            axes.set_ylim(bottom=np.nanmin(values))
