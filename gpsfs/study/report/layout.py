"""A table of the report in its three forms: rounded for people, as CSV, and as LaTeX."""

from dataclasses import dataclass, field

from gpsfs.presentation.csv_text import to_csv
from gpsfs.presentation.latex import latex_text
from gpsfs.study.report.digits import distinct_texts, show_p, show_share
from gpsfs.study.statistics.summary import TableRow

# A column that is not here is headed by its name.
_HEADINGS = {
    "best_median": "median best",
    "best_q1": "Q1",
    "best_q3": "Q3",
    "success_rate": "solved",
    "success_low": "95% from",
    "success_high": "to",
    "evaluations_median": "evaluations",
    "seconds_median": "seconds",
    "first_median": "first's median",
    "second_median": "second's",
    "a12": "A12",
    "u": "U",
    "p_holm": "p (Holm)",
}
_NUMBER_FORMATS = {"a12": ".2f", "u": ".12g"}
_DEFAULT_NUMBER_FORMAT = ".3g"
# A reader compares the numbers within each of these sets of columns, so they are rounded together.
_ROUNDED_TOGETHER = [
    ["best_median", "best_q1", "best_q3"],
    ["first_median", "second_median"],
]


@dataclass(frozen=True)
class ReportTable:
    """A table whose numbers are not yet rounded. Where a row lacks a column, its cell is empty."""

    name: str  # of its files, without a suffix
    title: str
    rows: list[TableRow]
    # The columns of the problems' own numbers, each with its heading.
    detail_headings: dict[str, str] = field(default_factory=dict)

    def columns(self) -> list[str]:
        """The names of the columns, in the order in which the rows first have them."""
        return list(dict.fromkeys(column for row in self.rows for column in row))

    def headings(self) -> list[str]:
        """The columns' headings for people."""
        headings = _HEADINGS | self.detail_headings
        return [headings.get(column, column) for column in self.columns()]

    def is_text(self) -> list[bool]:
        """For each column, whether it holds text, which is set to the left, and not numbers."""
        return [self._holds_text(column) for column in self.columns()]

    def rounded_rows(self) -> list[list[str]]:
        """The cells of each row as text for people."""
        columns = self.columns()
        texts_by_column = self._texts_of_compared_numbers()
        rounded = []
        for row in self.rows:
            cells = []
            for column in columns:
                cells.append(_cell_text(column, row.get(column), texts_by_column.get(column, {})))
            rounded.append(cells)
        return rounded

    def csv(self) -> str:
        """The table under the names of its columns, with no number rounded."""
        columns = self.columns()
        lines: list[list[object]] = [list(columns)]
        for row in self.rows:
            lines.append([row.get(column) for column in columns])
        return to_csv(lines)

    def latex(self) -> str:
        """The rounded table as a `tabular`, which needs the booktabs package."""
        alignment = "".join("l" if is_text else "r" for is_text in self.is_text())
        lines = [
            r"\begin{tabular}{" + alignment + "}",
            r"\toprule",
            _latex_row(self.headings()),
            r"\midrule",
            *(_latex_row(cells) for cells in self.rounded_rows()),
            r"\bottomrule",
            r"\end{tabular}",
        ]
        return "\n".join(lines) + "\n"

    def _holds_text(self, column: str) -> bool:
        return any(isinstance(row.get(column), str) for row in self.rows)

    def _texts_of_compared_numbers(self) -> dict[str, dict[float, str]]:
        """For each column whose numbers a reader compares, the text of each of them."""
        detail_columns = [[column] for column in self.detail_headings]
        texts_by_column = {}
        for columns in _ROUNDED_TOGETHER + detail_columns:
            values = [row.get(column) for row in self.rows for column in columns]
            texts = distinct_texts(value for value in values if isinstance(value, float))
            for column in columns:
                texts_by_column[column] = texts
        return texts_by_column


def _cell_text(column: str, value: object, chosen_texts: dict[float, str]) -> str:
    if value is None:
        return ""
    if isinstance(value, int):
        return f"{value:,}"
    if not isinstance(value, float):
        return str(value)
    if column.startswith("success_"):
        return show_share(value)
    if column in ("p", "p_holm"):
        return show_p(value)
    if value in chosen_texts:
        return chosen_texts[value]
    return format(value, _NUMBER_FORMATS.get(column, _DEFAULT_NUMBER_FORMAT))


def _latex_row(cells: list[str]) -> str:
    return " & ".join(latex_text(cell) for cell in cells) + r" \\"
