"""Which figures a report has, and which plots are in each.

A figure has a plot for each panel, which is one combination of the factors that are not compared.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from gpsfs.study.report.boxes import box_plot, solving_time_plot
from gpsfs.study.report.curves import (
    Quantity,
    curve_plot,
    has_curve,
    score_quantity,
    split_by_colours,
)
from gpsfs.study.report.front import front_plots
from gpsfs.study.report.grid import FigureFiles, Layout, Plot, draw_figure, in_rows
from gpsfs.study.statistics.analysis import Analysis
from gpsfs.study.statistics.panels import Panel
from gpsfs.study.statistics.scores import FITNESS, HYPERVOLUME

MOST_PANELS = 24
_MOST_PLOTS = 48  # in a figure
_MOST_BOXES = 24  # in a plot
_MOST_COLUMNS = 3

# In inches.
_PLOT_WIDTH = 3.6
_PLOT_HEIGHT = 2.5
_WIDTHS_BY_COLUMNS = {1: 5.1, 2: 4.6}  # where there is room for more
_LONE_PLOT_HEIGHT = 3.0
_BOX_HEIGHT = 0.32
_BOX_MARGINS = 0.8

# The plots of a figure, in sets of which each starts a new row.
_PlotSets = list[list[Plot]]


class Chart(NamedTuple):
    """What one figure shows."""

    name: str  # of its files, without a suffix
    title: str
    plots: Callable[[Analysis], _PlotSets]
    note: str = ""  # for the page


class DrawnChart(NamedTuple):
    """A figure of the report."""

    chart: Chart
    files: FigureFiles
    left_out: int  # how many plots it had no room for


def curve_panels(analysis: Analysis) -> list[Panel]:
    """The panels that have anything to show, split where there are too few colours."""
    return [part for panel in analysis.panels for part in split_by_colours(panel)]


def _boxes(analysis: Analysis) -> _PlotSets:
    if len(analysis.collection.results) < 2:
        return []
    sets = []
    for comparisons in analysis.by_score.values():
        of_values = []
        of_solving_times = []
        for comparison in comparisons[:MOST_PANELS]:
            levels = list(comparison.samples)
            for start in range(0, len(levels), _MOST_BOXES):
                some_levels = levels[start : start + _MOST_BOXES]
                of_values.append(box_plot(comparison, some_levels))
                if comparison.is_decided_by_time:
                    of_solving_times.append(solving_time_plot(comparison, some_levels))
        sets += [of_values, of_solving_times]
    return sets


def _fronts(analysis: Analysis) -> _PlotSets:
    return [front_plots(panel) for panel in analysis.panels[:MOST_PANELS]]


def _score_curves(score_name: str, time_unit: str, analysis: Analysis) -> _PlotSets:
    plots = []
    for panel in curve_panels(analysis)[:MOST_PANELS]:
        if has_curve(panel, score_name):
            plots.append(curve_plot(panel, score_quantity(panel, score_name), time_unit))
    return [plots]


def _further_curves(analysis: Analysis) -> _PlotSets:
    """The compared scores that are known by generation, and all further columns of the runs."""
    names = [name for name in analysis.by_score if name not in (FITNESS, "evaluations")]
    for panel in analysis.panels:
        for history in panel.histories:
            names += history.further_columns

    sets = []
    for name in dict.fromkeys(names):
        sets += _score_curves(name, "generation", analysis)
    return sets


def _counts_side_by_side(headed: dict[str, Quantity], analysis: Analysis) -> _PlotSets:
    """For each panel, a row with a plot of each quantity under its heading, all on one scale."""
    rows = []
    for number, panel in enumerate(curve_panels(analysis)[:MOST_PANELS]):
        row = []
        for heading, quantity in headed.items():
            title = f"{heading}, {panel.title}" if panel.title else heading
            plot = curve_plot(panel, quantity, "generation")
            row.append(plot._replace(title=title, scale_group=number))
        rows.append(row)
    return rows


def _sizes(analysis: Analysis) -> _PlotSets:
    quantity = Quantity("mean_nodes", "mean nodes", is_count=True)
    panels = curve_panels(analysis)[:MOST_PANELS]
    return [[curve_plot(panel, quantity, "generation") for panel in panels]]


_STRUCTURES = {
    "Labels": Quantity("structures", "number in the population", is_count=True),
    "True structures": Quantity("true_structures", "number in the population", is_count=True),
}
_LARGEST_STRUCTURES = {
    "Commonest label": Quantity("largest_structure", "individuals", is_count=True),
    "Commonest true structure": Quantity("largest_true_structure", "individuals", is_count=True),
}

CHARTS = (
    Chart(
        "boxes",
        "Every run",
        _boxes,
        "Each point is a run. A box spans the quartiles, and its black line is the median. An "
        "arrowhead at the end of an axis is a run that has no finite value there.",
    ),
    Chart(
        "convergence",
        "Best fitness by generation",
        partial(_score_curves, FITNESS, "generation"),
        "Each line is a median, in a band between the quartiles. A run that has stopped at a "
        "solution keeps its last values.",
    ),
    Chart(
        "evaluations", "Best fitness by evaluations", partial(_score_curves, FITNESS, "evaluations")
    ),
    Chart("fronts", "Pareto fronts", _fronts, "A plot has the front of every finished run."),
    Chart("scores", "Further scores by generation", _further_curves),
    Chart("sizes", "Tree size", _sizes),
    Chart(
        "structures",
        "Labels and true structures",
        partial(_counts_side_by_side, _STRUCTURES),
        "Labels are what the search takes for structures. True structures are those that really "
        "differ, once like parts are merged and the order of arguments is ignored where it has no "
        "effect. With canonical labels the two are the same. A run that ended between two counts "
        "of true structures is left out after its last.",
    ),
    Chart(
        "largest-structure",
        "The commonest label and the commonest true structure",
        partial(_counts_side_by_side, _LARGEST_STRUCTURES),
    ),
)


def draw_charts(analysis: Analysis) -> list[DrawnChart]:
    """Those of the `CHARTS` for which the runs have anything to show."""
    drawn = []
    for chart in CHARTS:
        sets = [plots for plots in chart.plots(analysis) if plots]
        if sets:
            drawn.append(_draw_chart(chart, sets))
    if list(analysis.by_score)[:1] == [HYPERVOLUME]:
        # The best fitness is then only one end of the front, and says less than these.
        drawn.sort(key=lambda each: each.chart.name not in ("boxes", "fronts", "scores"))
    return drawn


def _draw_chart(chart: Chart, sets: _PlotSets) -> DrawnChart:
    if all(len(plots) == 1 for plots in sets):  # a row for each would leave the page half empty
        sets = [[plot for plots in sets for plot in plots]]
    largest_set = max(len(plots) for plots in sets)
    most_boxes = max(len(plot.row_names) for plots in sets for plot in plots)
    layout = _layout(largest_set, most_boxes)

    rows = []
    shown = 0
    for plots in sets:
        fitting = plots[: _MOST_PLOTS - shown]
        rows += in_rows(fitting, layout.columns)
        shown += len(fitting)
    left_out = sum(len(plots) for plots in sets) - shown
    return DrawnChart(chart, draw_figure([rows], layout), left_out)


def _layout(plots_in_set: int, boxes: int) -> Layout:
    """Four plots make a square, which leaves no gap."""
    columns = 2 if plots_in_set == 4 else min(plots_in_set, _MOST_COLUMNS)
    width = _WIDTHS_BY_COLUMNS.get(columns, _PLOT_WIDTH)
    if boxes > 0:
        return Layout(columns, width, _BOX_MARGINS + _BOX_HEIGHT * max(boxes, 3.5))
    return Layout(columns, width, _LONE_PLOT_HEIGHT if columns == 1 else _PLOT_HEIGHT)
