"""How plots, their titles and their legends are set in a figure, and how that is saved.

Legends stand above the plots, where they can hide nothing. All lengths are in inches. The margins
are worked out here, since that draws several times faster than a layout that Matplotlib fits.
"""

import io
import math
import textwrap
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.lines import Line2D
from matplotlib.textpath import text_to_path

from gpsfs.presentation.plots import plot_style

# Okabe and Ito's colours, which colour-blind readers can tell apart.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#888888")
_DASHES = ("-", "--", "-.", ":")

_POINTS_PER_INCH = 72
_LONGEST_NAME = 30  # in characters

# In heights of the font.
_LEFT_MARGIN = 6.0  # for an axis of numbers
_RIGHT_MARGIN = 1.4
_BOTTOM_MARGIN = 3.9
_TOP_MARGIN = 0.8
_LINE_HEIGHT = 1.5
_LEGEND_HANDLE = 2.4
_LEGEND_GAPS = 2.0  # in one entry, before and after its text
_CHARACTER_WIDTH = 0.6


class Plot(NamedTuple):
    """One pair of axes."""

    title: str
    draw: Callable[[Any], None]  # is given Matplotlib's axes
    legend: Sequence[str] = ()  # the names of its lines, in the order of `line_style`
    row_names: Sequence[str] = ()  # those on its y axis, if that has no numbers
    scale_group: object = None  # plots that have the same one share their scales


class Layout(NamedTuple):
    """The size of a figure's plots with their margins."""

    columns: int
    plot_width: float
    plot_height: float  # without its title and legend
    font_points: float = 9

    @property
    def font_height(self) -> float:
        return self.font_points / _POINTS_PER_INCH


class FigureFiles(NamedTuple):
    """A drawn figure, as the content of its two files."""

    svg: bytes  # of the first page
    pdf: bytes
    width: float


def line_style(index: int) -> dict[str, Any]:
    """The look of the line of a panel's level, by which it can be told in grey print too."""
    return {"color": colour(index), "linestyle": _DASHES[index % len(_DASHES)], "linewidth": 1.3}


def colour(index: int) -> str:
    """The colour of a panel's level, in every figure."""
    return COLOURS[index % len(COLOURS)]


def shortened(name: str) -> str:
    """A name that fits in a figure. It keeps its end, where names tend to differ."""
    if len(name) <= _LONGEST_NAME:
        return name
    ending = _LONGEST_NAME // 3
    return f"{name[: _LONGEST_NAME - ending - 1]}…{name[-ending:]}"


def in_rows(plots: list[Plot], columns: int) -> list[list[Plot]]:
    """The plots in their order, in rows of so many."""
    return [plots[start : start + columns] for start in range(0, len(plots), columns)]


def draw_figure(pages: list[list[list[Plot]]], layout: Layout) -> FigureFiles:
    """Draw pages, each of which is rows of plots. The files hold no date, so their bytes repeat."""
    style = {
        "font.size": layout.font_points,
        "axes.titlesize": layout.font_points,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.linewidth": 0.7,
        "axes.axisbelow": True,
        "axes.formatter.useoffset": False,
        "axes.formatter.limits": (-4, 6),
        "grid.color": "#e4e4e4",
        "grid.linewidth": 0.5,
        "pdf.fonttype": 42,  # publishers refuse the default, Type 3
    }
    svg = io.BytesIO()
    pdf = io.BytesIO()
    with plot_style(style):
        figures = [_Page(rows, layout).draw() for rows in pages]
        figures[0].savefig(svg, format="svg", metadata={"Date": None, "Creator": None})
        with PdfPages(pdf, metadata={"CreationDate": None, "Creator": None}) as document:
            for figure in figures:
                document.savefig(figure)
    return FigureFiles(svg.getvalue(), pdf.getvalue(), layout.columns * layout.plot_width)


class _Legend(NamedTuple):
    """A legend, and where it stands above its row of plots."""

    names: Sequence[str]
    left: float
    width: float  # that it may take
    columns: int

    @property
    def lines(self) -> int:
        return math.ceil(len(self.names) / self.columns)


class _Page:
    """Rows of plots. From the top, a row has its legends, its titles and then its axes."""

    def __init__(self, rows: list[list[Plot]], layout: Layout) -> None:
        self._rows = rows
        self._layout = layout
        self._width = layout.columns * layout.plot_width
        self._figure = Figure()
        self._first_of_scale_group: dict[object, Any] = {}

    def draw(self) -> Figure:
        line_height = _LINE_HEIGHT * self._layout.font_height
        legends_by_row = self._legends()
        row_heights = []
        for row, legends in zip(self._rows, legends_by_row, strict=True):
            legend_lines = max((legend.lines + 0.3 for legend in legends), default=0)
            title_lines = max(len(self._title_lines(plot)) for plot in row)
            row_heights.append(
                self._layout.plot_height + (legend_lines + title_lines) * line_height
            )

        top = sum(row_heights)
        self._figure.set_size_inches(self._width, top)
        for row, legends, height in zip(self._rows, legends_by_row, row_heights, strict=True):
            for legend in legends:
                self._draw_legend(legend, top)
            top -= height
            self._draw_row(row, bottom=top)
        return self._figure

    def _legends(self) -> list[list[_Legend]]:
        """For each row, one legend if its plots have the same lines, and otherwise one for each.

        A row needs none if the last legend above it serves it too.
        """
        legends_by_row = []
        shared_names: Sequence[str] = ()
        width = self._layout.plot_width
        for row in self._rows:
            distinct = {tuple(plot.legend) for plot in row if plot.legend}
            legends = []
            if len(distinct) > 1:
                shared_names = ()
                for column, plot in enumerate(row):
                    if plot.legend:
                        legends.append(self._fitted_legend(plot.legend, column * width, width))
            elif distinct and shared_names not in distinct:
                shared_names = distinct.pop()
                legends.append(self._fitted_legend(shared_names, 0.0, self._width))
            legends_by_row.append(legends)
        return legends_by_row

    def _fitted_legend(self, names: Sequence[str], left: float, width: float) -> _Legend:
        """A legend with as few lines as its names fit in. They fill it column by column."""
        spacing = (_LEGEND_HANDLE + _LEGEND_GAPS) * self._layout.font_height
        widths = [self._text_width(name) + spacing for name in names]
        for lines in range(1, len(names)):
            columns = math.ceil(len(names) / lines)
            if sum(part.max() for part in np.array_split(widths, columns)) <= width:
                return _Legend(names, left, width, columns)
        return _Legend(names, left, width, columns=1)

    def _draw_legend(self, legend: _Legend, top: float) -> None:
        # Matplotlib would leave out a name that starts with _, and take $ for a formula. So the
        # legend is made with placeholders, and gets its names afterwards.
        drawn = self._figure.legend(
            [Line2D([], [], **line_style(index)) for index in range(len(legend.names))],
            ["."] * len(legend.names),
            loc="upper center",
            bbox_to_anchor=(legend.left + legend.width / 2, top),
            bbox_transform=self._figure.dpi_scale_trans,
            ncols=legend.columns,
            frameon=False,
            borderaxespad=0,
            handlelength=_LEGEND_HANDLE,
            handletextpad=0.5,
            columnspacing=_LEGEND_GAPS - 0.6,
            labelspacing=0.4,
        )
        for text, name in zip(drawn.get_texts(), legend.names, strict=True):
            text.set(text=shortened(name), parse_math=False)

    def _draw_row(self, row: list[Plot], bottom: float) -> None:
        """The axes of a row are equally wide, whatever margins their labels need."""
        font_height = self._layout.font_height
        right_margin = _RIGHT_MARGIN * font_height
        left_margins = [self._left_margin(plot) for plot in row]
        width = self._layout.plot_width - sum(left_margins) / len(row) - right_margin
        height = self._layout.plot_height - (_BOTTOM_MARGIN + _TOP_MARGIN) * font_height
        figure_height = self._figure.get_figheight()

        left = 0.0
        for plot, left_margin in zip(row, left_margins, strict=True):
            left += left_margin
            rectangle = (
                left / self._width,
                (bottom + _BOTTOM_MARGIN * font_height) / figure_height,
                width / self._width,
                height / figure_height,
            )
            self._draw_plot(plot, rectangle)
            left += width + right_margin

    def _draw_plot(self, plot: Plot, rectangle: tuple[float, float, float, float]) -> None:
        """`rectangle` has the axes' left, bottom, width and height, as shares of the figure."""
        shared = self._first_of_scale_group.get(plot.scale_group)
        axes = self._figure.add_axes(rectangle, sharex=shared, sharey=shared)
        if plot.scale_group is not None:
            self._first_of_scale_group.setdefault(plot.scale_group, axes)

        if plot.row_names:
            names = [shortened(name) for name in plot.row_names]
            axes.set_yticks(range(len(names)), names, parse_math=False)
        plot.draw(axes)
        axes.set_title("\n".join(self._title_lines(plot)), y=1, parse_math=False)
        axes.xaxis.label.set_parse_math(False)
        axes.yaxis.label.set_parse_math(False)

    def _left_margin(self, plot: Plot) -> float:
        font_height = self._layout.font_height
        if not plot.row_names:
            return _LEFT_MARGIN * font_height
        widest = max(self._text_width(name) for name in plot.row_names)
        return min(widest + 1.5 * font_height, 0.7 * self._layout.plot_width)

    def _title_lines(self, plot: Plot) -> list[str]:
        """The title is centred above the axes, and is about as wide."""
        width = self._layout.plot_width - self._left_margin(plot)
        characters = int(width / (_CHARACTER_WIDTH * self._layout.font_height))
        return textwrap.wrap(plot.title, width=max(characters, 10), max_lines=3, placeholder="…")

    def _text_width(self, name: str) -> float:
        font = FontProperties(size=self._layout.font_points)
        width, _, _ = text_to_path.get_text_width_height_descent(
            shortened(name), font, ismath=False
        )
        return float(width) / _POINTS_PER_INCH
