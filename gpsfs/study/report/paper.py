"""The one figure and the one table that a paper needs, both by the report's leading score."""

import math
from typing import NamedTuple

from gpsfs.presentation.latex import latex_text
from gpsfs.study.report.boxes import box_plot, solving_time_plot
from gpsfs.study.report.curves import curve_plot, has_curve, score_quantity, split_by_colours
from gpsfs.study.report.digits import show_numbers, show_p, with_last_zeros
from gpsfs.study.report.figures import MOST_PANELS
from gpsfs.study.report.grid import FigureFiles, Layout, Plot, draw_figure
from gpsfs.study.report.layout import (
    A12_HEADING,
    CORRECTED_P_HEADING,
    P_HEADING,
    Column,
    latex_rows,
    latex_tabular,
)
from gpsfs.study.report.tables import ranges
from gpsfs.study.statistics.analysis import Analysis
from gpsfs.study.statistics.comparison import Comparison, PairTest
from gpsfs.study.statistics.samples import Sample
from gpsfs.study.statistics.scores import FITNESS

PAPER_FIGURE = "paper-figure"
PAPER_TABLE = "paper-table"

# A common width of a page's text, in inches. Scaled to any other, from 4.8 to 7, the figure's type
# is still from 7 to 10 points.
_FIGURE_WIDTH = 5.5
_FONT_POINTS = 8
_ROW_HEIGHT = 1.75
_LONE_ROW_HEIGHT = 2.1
_ROWS_ON_A_PAGE = 3


def paper_figure(analysis: Analysis) -> FigureFiles | None:
    """For each panel, the score's course beside the box plot of its runs. None for a single run."""
    if len(analysis.collection.results) < 2:
        return None
    rows: list[list[Plot]] = []
    for comparison in analysis.leading[:MOST_PANELS]:
        rows += _figure_rows(comparison)
    if not rows:
        return None

    rows = rows[:MOST_PANELS]
    columns = max(len(row) for row in rows)
    height = _LONE_ROW_HEIGHT if len(rows) == 1 else _ROW_HEIGHT
    layout = Layout(columns, _FIGURE_WIDTH / columns, height, _FONT_POINTS)
    starts = range(0, len(rows), _ROWS_ON_A_PAGE)
    return draw_figure([rows[start : start + _ROWS_ON_A_PAGE] for start in starts], layout)


def _figure_rows(comparison: Comparison) -> list[list[Plot]]:
    name = comparison.score.name
    plot_of_runs = solving_time_plot if comparison.is_decided_by_time else box_plot
    rows = []
    for panel in split_by_colours(comparison.panel):
        levels = [level for level in panel.runs_by_level if level in comparison.samples]
        if not levels:
            continue
        row = [plot_of_runs(comparison, levels)]
        if has_curve(panel, name) and name != "evaluations":
            row.insert(0, curve_plot(panel, score_quantity(panel, name), comparison.moment.unit))
        rows.append(row)
    return rows


class PaperTable(NamedTuple):
    """A row for each level, in a section for each panel."""

    caption: str
    columns: list[Column]
    sections: dict[int, str]  # the title that stands before a row, by the row's number

    def rounded_rows(self) -> list[tuple[str, ...]]:
        return list(zip(*(column.cells for column in self.columns), strict=True))

    def latex(self) -> str:
        """A whole `table` with its caption, which shrinks if it is wider than the text."""
        body = []
        for number, row in enumerate(latex_rows(self.columns)):
            if number in self.sections:
                if number > 0:
                    body.append(r"\addlinespace")
                title = latex_text(self.sections[number])
                body.append(rf"\multicolumn{{{len(self.columns)}}}{{l}}{{\emph{{{title}}}}} \\")
            body.append(row)

        caption = latex_text(self.caption).replace(f". {A12_HEADING} is", r". $\hat{A}_{12}$ is")
        lines = [
            r"% Needs \usepackage{booktabs,graphicx}.",
            r"\begin{table}",
            r"\centering",
            r"\caption{" + caption.replace("; p is", "; $p$ is") + "}",
            r"\label{tab:comparison}",
            r"\medskip\small\setlength{\tabcolsep}{4pt}",
            r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
            latex_tabular(self.columns, body).rstrip() + "}",
            r"\end{table}",
        ]
        return "\n".join(lines) + "\n"


class _Row(NamedTuple):
    level: str
    sample: Sample
    test: PairTest | None  # of the panel's reference level against this one


def paper_table(analysis: Analysis) -> PaperTable | None:
    """The table, or None if no run is finished."""
    comparisons = analysis.leading
    if not comparisons:
        return None
    rows: list[_Row] = []
    sections = {}
    for comparison in comparisons:
        if len(comparisons) > 1:
            sections[len(rows)] = comparison.panel.title
        rows += _table_rows(comparison)

    columns = []
    if factor := comparisons[0].panel.factor:
        columns.append(Column(factor, [row.level for row in rows], is_text=True))
    columns.append(Column("Runs", [f"{row.sample.runs:,}" for row in rows]))
    columns += _value_columns(rows)
    if any(row.sample.solved for row in rows):
        columns.append(Column("Solved", [f"{row.sample.solved:,}" for row in rows]))
    if any(comparison.is_decided_by_time for comparison in comparisons):
        columns.append(_solving_time_column(rows, comparisons[0].moment.units))
    if any(row.test for row in rows):
        is_corrected = any(len(comparison.tests) > 1 for comparison in comparisons)
        columns += _test_columns(rows, is_corrected)
    return PaperTable(_caption(comparisons, rows), columns, sections)


def _reference_level(comparison: Comparison) -> str:
    """The level that ranks first or, where not all were tested against it, the first one."""
    leader = comparison.leader()
    if len(comparison.tests_of(leader)) == len(comparison.samples) - 1:
        return leader
    return comparison.tests[0].first


def _table_rows(comparison: Comparison) -> list[_Row]:
    tests = {}
    if comparison.tests:
        tests = {test.second: test for test in comparison.tests_of(_reference_level(comparison))}
    return [_Row(level, sample, tests.get(level)) for level, sample in comparison.samples.items()]


def _value_columns(rows: list[_Row]) -> list[Column]:
    values = [float(value) for row in rows for value in row.sample.quartiles]
    texts = show_numbers(values)
    if not all(value.is_integer() or math.isinf(value) for value in values):
        texts = [with_last_zeros(text) for text in texts]
    firsts = texts[0::3]
    medians = texts[1::3]
    thirds = texts[2::3]
    columns = [Column("Median", medians)]
    if any(row.sample.runs > 1 for row in rows):
        columns.append(Column("Quartiles", ranges(firsts, thirds)))
    return columns


def _solving_time_column(rows: list[_Row], units: str) -> Column:
    times = [row.sample.median_solved_at for row in rows]
    texts = show_numbers(times)
    cells = [text if math.isfinite(time) else "–" for time, text in zip(times, texts, strict=True)]
    return Column(units.capitalize(), cells)


def _test_columns(rows: list[_Row], is_corrected: bool) -> list[Column]:
    chances = []
    p_values = []
    for row in rows:
        if row.test is None:
            chances.append("–")
            p_values.append("–")
            continue
        chances.append(f"{row.test.a12:.2f}")
        p_values.append("<0.001" if row.test.p_holm < 0.001 else show_p(row.test.p_holm))
    heading = CORRECTED_P_HEADING if is_corrected else P_HEADING
    return [Column(A12_HEADING, chances), Column(heading, p_values)]


def _caption(comparisons: list[Comparison], rows: list[_Row]) -> str:
    first = comparisons[0]
    labels = {comparison.score.label for comparison in comparisons}
    label = labels.pop() if len(labels) == 1 else first.score.name
    if first.score.name == FITNESS:
        label = f"best {label}"
    moments = {comparison.moment.describe() for comparison in comparisons}
    moment = (
        moments.pop() if len(moments) == 1 else "at the last point that all compared runs reach"
    )
    caption = f"Median and quartiles of the {label} {moment}."
    if any(comparison.is_decided_by_time for comparison in comparisons):
        caption += f" The {first.moment.units} are the median needed for a solution."
    missing = []
    for comparison in comparisons:
        missing += [
            each for each in comparison.panel.runs_by_level if each not in comparison.samples
        ]
    if missing:
        caption += f" Left out where no run has a result: {', '.join(dict.fromkeys(missing))}."

    references = {row.test.first for row in rows if row.test}
    if not references:
        return caption
    reference = "the level with dashes"
    if len(references) == 1:
        reference = first.panel.label(references.pop())
    is_undirected = first.score.maximize is None and first.score.name != FITNESS
    outcome = "has a lower value than" if is_undirected else "beats"
    caption += f" {A12_HEADING} is the chance that a run of {reference} {outcome} one of the row's"
    caption += " level; p is from a two-sided Mann–Whitney test"
    if any(len(comparison.tests) > 1 for comparison in comparisons):
        caption += ", with Holm's correction over all tested pairs"
    caption += "."
    if first.score.name == FITNESS and any(row.sample.solved for row in rows):
        caption += " Solved runs rank first, the sooner the better."
    return caption
