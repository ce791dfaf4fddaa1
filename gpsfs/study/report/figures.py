"""The report's curves: medians over the runs, in bands from the first to the third quartile.

A figure has a line for each level of the compared factor, and a panel for each combination of the
other factors. One that shows two quantities has a pair of panels for each, on the same scale.
"""

import io
import math
import textwrap
from typing import Any, NamedTuple

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, MaxNLocator

from gpsfs.jit.policy import Array
from gpsfs.presentation.plots import plot_style
from gpsfs.study.combinations import Levels
from gpsfs.study.report.error_axis import plottable, scale_error_axis
from gpsfs.study.statistics.comparison import ComparedLevels
from gpsfs.study.statistics.history import quartile_curves
from gpsfs.study.statistics.quartiles import Quartiles

MOST_PANELS = 24
_MOST_COLUMNS = 3

# Okabe and Ito's colours, which colour-blind readers can tell apart.
_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#888888")
_DASHES = ("-", "--", "-.", ":")
_STYLE = {
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "pdf.fonttype": 42,  # publishers refuse the default, Type 3
}

# A panel with its margins, in inches. Fixed margins draw several times faster than a fitted layout.
_PANEL_WIDTH = 3.6
_PANEL_HEIGHT = 2.8
_LEFT_MARGIN = 0.8
_RIGHT_MARGIN = 0.15
_BOTTOM_MARGIN = 0.5
_TOP_MARGIN = 0.42
# If a figure has one panel, its height is multiplied by this, and its width by the square of this.
_LONE_PANEL_SCALE = 1.3

# In characters.
_TITLE_WIDTH = 44
_LONGEST_LEGEND_NAME = 30


class Quantity(NamedTuple):
    """What one panel has on its y axis."""

    column: str  # of stats.csv
    heading: str = ""  # to tell it from the figure's other quantity


class Chart(NamedTuple):
    """What one figure shows."""

    name: str  # of its files, without a suffix
    title: str
    quantities: tuple[Quantity, ...]  # side by side
    y_label: str
    time_unit: str = "generation"  # for the x axis
    note: str = ""  # for the page


_BEST_OF_RUN = Quantity("best_of_run")

CHARTS = (
    Chart("convergence", "Best fitness to date", (_BEST_OF_RUN,), "standardized fitness"),
    Chart(
        "evaluations",
        "Best fitness by evaluations",
        (_BEST_OF_RUN,),
        "standardized fitness",
        time_unit="evaluations",
    ),
    Chart(
        "structures",
        "Labels and true structures",
        (Quantity("structures", "Labels"), Quantity("true_structures", "True structures")),
        "number in the population",
        note="Labels are what the search takes for structures. True structures are those that "
        "really differ, once like parts are merged and the order of arguments is ignored where it "
        "has no effect. With canonical labels the two are the same.",
    ),
    Chart(
        "largest-structure",
        "The commonest label and the commonest true structure",
        (
            Quantity("largest_structure", "Commonest label"),
            Quantity("largest_true_structure", "Commonest true structure"),
        ),
        "its individuals",
    ),
    Chart("sizes", "Tree size", (Quantity("mean_nodes"),), "mean nodes"),
)


class ChartFiles(NamedTuple):
    """A drawn figure, as the content of its two files."""

    svg: bytes
    pdf: bytes


def panels_to_draw(comparisons: list[ComparedLevels]) -> list[ComparedLevels]:
    """The comparisons that have anything to show, split where there are too few colours."""
    panels = []
    for compared in comparisons:
        if not any(runs.histories for runs in compared.runs_by_level.values()):
            continue
        levels = list(compared.runs_by_level.items())
        for start in range(0, len(levels), len(_COLOURS)):
            some_levels = dict(levels[start : start + len(_COLOURS)])
            panels.append(ComparedLevels(compared.fixed_levels, some_levels))
    return panels


def draw_chart(chart: Chart, panels: list[ComparedLevels]) -> ChartFiles:
    """Draw a figure of one or more `panels_to_draw`. It holds no date, so its bytes repeat."""
    side_by_side = len(chart.quantities)
    grid = _PanelGrid.for_panels(len(panels), side_by_side)
    with plot_style(_STYLE):
        figure = Figure(figsize=(grid.figure_width, grid.figure_height))
        previous_levels: list[str] = []
        for index, panel in enumerate(panels):
            first_place = index * side_by_side
            # A legend also serves the panels to its right that have the same lines.
            levels = list(panel.runs_by_level)
            is_first_in_row = first_place % grid.columns == 0
            has_legend = is_first_in_row or levels != previous_levels
            previous_levels = levels

            shared = None  # the first axes, whose scales those beside it share
            for place, quantity in enumerate(chart.quantities, start=first_place):
                axes = figure.add_axes(grid.axes_rectangle(place), sharex=shared, sharey=shared)
                _draw_panel(axes, chart, quantity, panel, has_legend and shared is None)
                shared = shared or axes

        return ChartFiles(
            svg=_save(figure, "svg", metadata={"Date": None, "Creator": None}),
            pdf=_save(figure, "pdf", metadata={"CreationDate": None, "Creator": None}),
        )


def _save(figure: Figure, file_format: str, metadata: dict[str, None]) -> bytes:
    content = io.BytesIO()
    figure.savefig(content, format=file_format, metadata=metadata)
    return content.getvalue()


class _PanelGrid(NamedTuple):
    """Where the panels of a figure go. They fill it row by row, from the top left."""

    rows: int
    columns: int
    panel_width: float  # in inches, with the margins
    panel_height: float

    @classmethod
    def for_panels(cls, count: int, side_by_side: int) -> "_PanelGrid":
        """The grid for so many panels. Four make a square, which leaves no gap.

        If each is several panels `side_by_side`, those have a row to themselves.
        """
        if side_by_side > 1:
            return cls(count, side_by_side, _PANEL_WIDTH, _PANEL_HEIGHT)
        if count == 1:
            width = _PANEL_WIDTH * _LONE_PANEL_SCALE**2
            height = _PANEL_HEIGHT * _LONE_PANEL_SCALE
            return cls(rows=1, columns=1, panel_width=width, panel_height=height)
        columns = 2 if count == 4 else min(count, _MOST_COLUMNS)
        return cls(math.ceil(count / columns), columns, _PANEL_WIDTH, _PANEL_HEIGHT)

    @property
    def figure_width(self) -> float:
        return self.panel_width * self.columns

    @property
    def figure_height(self) -> float:
        return self.panel_height * self.rows

    def axes_rectangle(self, index: int) -> tuple[float, float, float, float]:
        """The left, bottom, width and height of a panel's axes, as shares of the figure's size."""
        row, column = divmod(index, self.columns)
        rows_below = self.rows - 1 - row
        left = column * self.panel_width + _LEFT_MARGIN
        bottom = rows_below * self.panel_height + _BOTTOM_MARGIN
        width = self.panel_width - _LEFT_MARGIN - _RIGHT_MARGIN
        height = self.panel_height - _BOTTOM_MARGIN - _TOP_MARGIN
        return (
            left / self.figure_width,
            bottom / self.figure_height,
            width / self.figure_width,
            height / self.figure_height,
        )


def _draw_panel(
    axes: Any, chart: Chart, quantity: Quantity, panel: ComparedLevels, has_legend: bool
) -> None:
    lines_by_level = {}
    drawn_values = np.empty(0)
    for style_index, (level, runs) in enumerate(panel.runs_by_level.items()):
        counted = [history.where_counted(quantity.column) for history in runs.histories]
        histories = [history for history in counted if history is not None]
        if histories:
            times, quartiles = quartile_curves(histories, quantity.column, chart.time_unit)
            line, values = _draw_curve(axes, times, quartiles, style_index)
            lines_by_level[level] = line
            drawn_values = np.concatenate([drawn_values, values])
    if not lines_by_level:
        axes.text(0.5, 0.5, "not counted in these runs", ha="center", transform=axes.transAxes)

    if quantity == _BEST_OF_RUN:  # the only errors; the others are counts
        scale_error_axis(axes, drawn_values)
    else:
        axes.autoscale(axis="y")  # anew, since the panel beside this one may have fixed the limits
        axes.set_ylim(bottom=0)
    axes.xaxis.set_major_locator(MaxNLocator(nbins=5, integer=True, steps=[1, 2, 5, 10]))
    if chart.time_unit == "evaluations":
        axes.xaxis.set_major_formatter(EngFormatter(sep=""))  # such as 200k

    axes.set(xlabel=chart.time_unit, ylabel=chart.y_label)
    axes.grid(color="#e4e4e4", linewidth=0.5)
    axes.set_title(
        _panel_title(quantity.heading, panel.fixed_levels), fontsize=9, y=1, parse_math=False
    )

    # The one level of a study with no factors has no name.
    has_named_lines = any(level != "" for level in lines_by_level)
    if has_legend and has_named_lines:
        _add_legend(axes, lines_by_level)


def _draw_curve(
    axes: Any, times: Array, quartiles: Quartiles, style_index: int
) -> tuple[Any, Array]:
    """Draw one level's median and band. Gives the median's line, and all the values drawn."""
    lower = plottable(quartiles.first)
    median = plottable(quartiles.median)
    upper = plottable(quartiles.third)

    colour = _COLOURS[style_index]
    dashes = _DASHES[style_index % len(_DASHES)]
    marker = "o" if len(times) == 1 else ""  # a line through one point would not show
    axes.fill_between(times, lower, upper, color=colour, alpha=0.16, linewidth=0)
    (line,) = axes.plot(times, median, color=colour, linestyle=dashes, marker=marker, linewidth=1.4)
    return line, np.concatenate([lower, median, upper])


def _panel_title(heading: str, levels: Levels) -> str:
    """A level such as "eig6" speaks for itself, but one such as "300" needs its factor."""
    names = [heading] if heading else []
    for factor, level in levels.items():
        names.append(level if level[0].isalpha() else f"{factor} = {level}")
    return textwrap.fill(", ".join(names), width=_TITLE_WIDTH, max_lines=2)


def _add_legend(axes: Any, lines_by_level: dict[str, Any]) -> None:
    # Matplotlib would leave out a name that starts with _, and take $ for a formula. So the legend
    # is made with placeholders, and gets its names afterwards.
    placeholders = ["."] * len(lines_by_level)
    legend = axes.legend(
        lines_by_level.values(), placeholders, fontsize=8, framealpha=0.7, edgecolor="none"
    )
    for text, level in zip(legend.get_texts(), lines_by_level, strict=True):
        text.set(text=_shortened(level), parse_math=False)


def _shortened(name: str) -> str:
    if len(name) <= _LONGEST_LEGEND_NAME:
        return name
    return name[: _LONGEST_LEGEND_NAME - 1] + "…"
