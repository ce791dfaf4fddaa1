"""A table of the report in its three forms: rounded for people, as CSV, and as LaTeX.

The CSV has every number in a column of its own. People get only the columns that say something.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from gpsfs.presentation.csv_text import to_csv
from gpsfs.presentation.latex import latex_text
from gpsfs.study.statistics.summary import TableRow

A12_HEADING = "A12"
P_HEADING = "p"
CORRECTED_P_HEADING = "p (Holm)"
_LATEX_HEADINGS = {
    A12_HEADING: r"$\hat{A}_{12}$",
    "U": "$U$",
    P_HEADING: "$p$",
    CORRECTED_P_HEADING: "$p$ (Holm)",
}
_NUMBER = re.compile(r"(?P<digits>-?(?:[0-9][0-9.]*|inf))(?:e(?P<exponent>[-+]?[0-9]+))?")


class Column(NamedTuple):
    """A column as people see it."""

    heading: str
    cells: list[str]
    is_text: bool = False  # which is set to the left, unlike numbers

    def latex_heading(self) -> str:
        if self.is_text:  # a factor may have any name
            return latex_text(self.heading)
        return _LATEX_HEADINGS.get(self.heading, latex_text(self.heading))

    def latex_cells(self) -> list[str]:
        if self.is_text:
            return [latex_text(cell) for cell in self.cells]
        return [_NUMBER.sub(_latex_number, latex_text(cell)) for cell in self.cells]


@dataclass(frozen=True)
class ReportTable:
    """A table's numbers, and the columns that show them."""

    name: str  # of its files, without a suffix
    title: str
    rows: list[TableRow]  # not rounded; where one lacks a column, its cell is empty
    columns: Sequence[Column] = ()
    note: str = ""  # what a reader must know of the columns

    def headings(self) -> list[str]:
        return [column.heading for column in self.columns]

    def rounded_rows(self) -> list[list[str]]:
        """The cells of each row as text for people."""
        return [list(cells) for cells in zip(*(each.cells for each in self.columns), strict=True)]

    def csv(self) -> str:
        """The rows under the names of their columns, in the order in which they first have them."""
        names = list(dict.fromkeys(name for row in self.rows for name in row))
        lines: list[list[object]] = [list(names)]
        for row in self.rows:
            lines.append([row.get(name) for name in names])
        return to_csv(lines)

    def latex(self) -> str:
        """The rounded table as a `tabular`, which needs the booktabs package."""
        return latex_tabular(self.columns, latex_rows(self.columns))


def latex_rows(columns: Sequence[Column]) -> list[str]:
    """A line of LaTeX for each row of these columns."""
    cells_by_row = zip(*(column.latex_cells() for column in columns), strict=True)
    return [_latex_row(cells) for cells in cells_by_row]


def latex_tabular(columns: Sequence[Column], body: list[str]) -> str:
    """The lines of a `body` under the columns' headings."""
    alignment = "".join("l" if column.is_text else "r" for column in columns)
    lines = [
        r"\begin{tabular}{" + alignment + "}",
        r"\toprule",
        _latex_row([column.latex_heading() for column in columns]),
        r"\midrule",
        *body,
        r"\bottomrule",
        r"\end{tabular}",
    ]
    return "\n".join(lines) + "\n"


def _latex_row(cells: Sequence[str]) -> str:
    return " & ".join(cells) + r" \\"


def _latex_number(number: re.Match[str]) -> str:
    """A number with a true minus sign, and with a power of ten in place of its `e`."""
    digits = number["digits"].replace("inf", r"\infty")
    if number["exponent"]:
        return rf"${digits}{{\times}}10^{{{int(number['exponent'])}}}$"
    if digits[0].isdigit():
        return digits
    return f"${digits}$"
