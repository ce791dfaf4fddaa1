"""Plots of a column of `stats.csv`: each level's median, in a band between the quartiles."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np
from matplotlib.ticker import EngFormatter, MaxNLocator

from gpsfs.jit.policy import Array
from gpsfs.study.report.grid import COLOURS, Plot, colour, line_style, shortened
from gpsfs.study.report.score_axis import plottable, scale_score_axis
from gpsfs.study.statistics.history import quartile_curves
from gpsfs.study.statistics.panels import Panel
from gpsfs.study.statistics.quartiles import Quartiles
from gpsfs.study.statistics.samples import column_of
from gpsfs.study.statistics.scores import FITNESS, fitness_score, score_named

_HEADROOM = 1.04  # keeps a flat curve off the top edge


class Quantity(NamedTuple):
    """What a plot has on its y axis."""

    column: str  # of stats.csv
    label: str
    is_count: bool = False  # so that the axis starts at 0
    maximize: bool | None = None


def score_quantity(panel: Panel, score_name: str) -> Quantity:
    """A score, as the runs of a panel have it by generation."""
    results = [history.record.result for history in panel.histories if history.record.result]
    if score_name != FITNESS:
        score = score_named(score_name, results)
        return Quantity(score_name, shortened(score.label), maximize=score.maximize)

    if results:
        score = score_named(FITNESS, results)
    else:
        score = fitness_score([history.objective for history in panel.histories])
    return Quantity(column_of(FITNESS), f"best {shortened(score.label)}", maximize=score.maximize)


def has_curve(panel: Panel, score_name: str) -> bool:
    """Whether any run of a panel has recorded a score by generation."""
    column = column_of(score_name)
    return any(history.where_counted(column) for history in panel.histories)


def split_by_colours(panel: Panel) -> list[Panel]:
    """A panel as several if it has more levels than there are colours; none if it has no runs."""
    levels = list(panel.runs_by_level.items())
    parts = []
    for start in range(0, len(levels), len(COLOURS)):
        part = panel._replace(runs_by_level=dict(levels[start : start + len(COLOURS)]))
        if part.histories:
            parts.append(part)
    return parts


def curve_plot(panel: Panel, quantity: Quantity, time_unit: str) -> Plot:
    """A line for each of a panel's levels."""
    # The one level of a study with no factors has no name.
    legend = [panel.label(level) for level in panel.runs_by_level if level]
    return Plot(panel.title, partial(_draw, panel, quantity, time_unit), legend)


def _draw(panel: Panel, quantity: Quantity, time_unit: str, axes: Any) -> None:
    drawn_values = np.empty(0)
    for index, runs in enumerate(panel.runs_by_level.values()):
        counted = [history.where_counted(quantity.column) for history in runs.histories]
        histories = [history for history in counted if history is not None]
        if histories:
            times, quartiles = quartile_curves(histories, quantity.column, time_unit)
            values = _draw_curve(axes, times, quartiles, index)
            drawn_values = np.concatenate([drawn_values, values])
    if len(drawn_values) == 0:
        axes.text(0.5, 0.5, "not counted in these runs", ha="center", transform=axes.transAxes)

    if quantity.is_count:
        axes.autoscale(axis="y")  # anew, since the plot beside this one may have fixed the limits
        _, top = axes.get_ylim()
        axes.set_ylim(0, top * _HEADROOM)
    else:
        scale_score_axis(axes, "y", drawn_values, quantity.maximize)
    axes.xaxis.set_major_locator(MaxNLocator(nbins=5, integer=True, steps=[1, 2, 5, 10]))
    if time_unit == "evaluations":
        axes.xaxis.set_major_formatter(EngFormatter(sep=""))  # such as 200k
    axes.set(xlabel=time_unit, ylabel=quantity.label)
    axes.grid()


def _draw_curve(axes: Any, times: Array, quartiles: Quartiles, index: int) -> Array:
    """Draw one level's median and band, and give all the values drawn."""
    lower = plottable(quartiles.first)
    median = plottable(quartiles.median)
    upper = plottable(quartiles.third)

    marker = "o" if len(times) == 1 else ""  # a line through one point would not show
    axes.fill_between(times, lower, upper, color=colour(index), alpha=0.14, linewidth=0)
    axes.plot(times, median, marker=marker, **line_style(index))
    return np.concatenate([lower, median, upper])
