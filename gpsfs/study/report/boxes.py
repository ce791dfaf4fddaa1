"""Box plots that show every run as a point.

A box spans the quartiles, and has a line at the median. The boxes lie on their sides, so that the
levels' names can be read however long they are.
"""

from functools import partial
from typing import Any, NamedTuple

import numpy as np
from matplotlib.colors import to_rgba
from matplotlib.patches import Rectangle
from matplotlib.ticker import EngFormatter

from gpsfs.jit.policy import Array
from gpsfs.study.report.grid import Plot, colour, shortened
from gpsfs.study.report.score_axis import plottable, scale_score_axis
from gpsfs.study.statistics.comparison import Comparison
from gpsfs.study.statistics.quartiles import quartiles
from gpsfs.study.statistics.scores import FITNESS

# As shares of the distance between two levels.
_BOX_HEIGHT = 0.64
_SPREAD_OF_POINTS = 0.44
# Its multiples, less their whole parts, spread points evenly however many there are.
_GOLDEN_RATIO = (1 + 5**0.5) / 2


class _Box(NamedTuple):
    colour: str
    values: Array


def box_plot(comparison: Comparison, levels: list[str]) -> Plot:
    """The score's values in the runs of these levels."""
    score = comparison.score
    label = shortened(score.label)
    if score.name == FITNESS and comparison.moment.time is not None:
        label = f"best {label}"
    values = {level: sample.values for level, sample in comparison.samples.items()}
    return _plot(comparison, levels, values, label, score.maximize)


def solving_time_plot(comparison: Comparison, levels: list[str]) -> Plot:
    """How soon the runs of these levels were solved."""
    label = f"{comparison.moment.units} to a solution"
    values = {level: sample.solved_at for level, sample in comparison.samples.items()}
    return _plot(comparison, levels, values, label, maximize=None)


def _plot(
    comparison: Comparison,
    levels: list[str],
    values_by_level: dict[str, Array],
    label: str,
    maximize: bool | None,
) -> Plot:
    panel = comparison.panel
    names = []
    boxes = []
    for index, level in enumerate(panel.runs_by_level):
        if level in levels and level in values_by_level:
            names.append(panel.label(level))
            boxes.append(_Box(colour(index), values_by_level[level]))
    return Plot(panel.title, partial(_draw, boxes, label, maximize), row_names=names)


def _draw(boxes: list[_Box], label: str, maximize: bool | None, axes: Any) -> None:
    for row, box in enumerate(boxes):
        heights = _heights_of_points(row, len(box.values))
        points = plottable(box.values)
        axes.plot(points, heights, "o", color=box.colour, markersize=2.8, alpha=0.75, mew=0)
    all_values = plottable(np.concatenate([box.values for box in boxes]))
    scale_score_axis(axes, "x", all_values, maximize)
    if axes.get_xscale() == "linear" and (abs(all_values) >= 10_000).any():
        axes.xaxis.set_major_formatter(EngFormatter(sep=""))  # such as 200k

    limits = axes.get_xlim()
    axes.set(xlim=limits, ylim=(len(boxes) - 0.5, -0.5), xlabel=label)
    for row, box in enumerate(boxes):
        _draw_box(axes, row, box, limits)
        _draw_runs_off_the_scale(axes, row, box, limits)
    axes.tick_params(axis="y", length=0)
    axes.grid(axis="x")


def _heights_of_points(row: int, count: int) -> Array:
    shares = (0.5 + _GOLDEN_RATIO * np.arange(count)) % 1
    return np.asarray(row + (shares - 0.5) * _SPREAD_OF_POINTS)


def _draw_box(axes: Any, row: int, box: _Box, limits: tuple[float, float]) -> None:
    first, median, third = np.clip(quartiles(box.values), *limits)
    bottom = row - _BOX_HEIGHT / 2
    fill = to_rgba(box.colour, alpha=0.14)
    outline = Rectangle((first, bottom), third - first, _BOX_HEIGHT, linewidth=0.8)
    outline.set(facecolor=fill, edgecolor=box.colour)
    axes.add_patch(outline)
    axes.vlines(median, bottom, bottom + _BOX_HEIGHT, color="black", linewidth=1.3, zorder=3)


def _draw_runs_off_the_scale(axes: Any, row: int, box: _Box, limits: tuple[float, float]) -> None:
    """A run whose value is not finite is an arrowhead at the end of the axis."""
    heights = _heights_of_points(row, len(box.values))
    is_off_scale = np.isnan(plottable(box.values))
    left, right = limits
    for end, marker, is_there in ((left, "<", box.values < 0), (right, ">", box.values > 0)):
        shown = heights[is_off_scale & is_there]
        if len(shown) > 0:
            ends = np.full(len(shown), end)
            axes.plot(ends, shown, marker, color=box.colour, markersize=3.5, clip_on=False)
