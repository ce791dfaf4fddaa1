"""What the end of a run says about its formulas."""

import textwrap
from typing import Any

from gpsfs.formulas.answer.accuracy import Accuracy, accuracy_of
from gpsfs.formulas.dataset import Dataset
from gpsfs.formulas.exports.notation import to_text
from gpsfs.formulas.formula import Formula
from gpsfs.gp.problem import Description, Table

_FORMULA_WIDTH = 96
_FORMULA_LINES = 20
_FORMULA_WIDTH_IN_FRONT = 70
_ADVICE_IF_UNSOLVED = (
    "Solved means that a formula meets the rows within app.tolerance, as none does on noisy data.",
    "The formula at the top is the one that the data supports best.",
)


def describe_formula(formula: Formula, data: Dataset) -> Description:
    """The formula written out, and its accuracy on the training rows and any held-out ones."""
    accuracies = {part: accuracy_of(formula, cases) for part, cases in data.parts().items()}

    details: dict[str, Any] = {
        "formula": to_text(formula),
        "offset": formula.offset,
        "slope": formula.slope,
    }
    for part, accuracy in accuracies.items():
        for name, value in accuracy._asdict().items():
            details[f"{part}_{name}"] = value

    tables = [_formula_table(formula), _accuracy_table(accuracies)]
    return Description(details, tables, advice=_ADVICE_IF_UNSOLVED, shows_answer=True)


def front_table(front: dict[int, Formula], answer_size: int | None, data: Dataset) -> Table:
    """A row for each formula of the front, by size. The answer, if it is among them, is marked."""
    rows = []
    for size, formula in front.items():
        row = [f"{size} *" if size == answer_size else str(size)]
        for cases in data.parts().values():
            row.append(f"{accuracy_of(formula, cases).rmse:.3g}")
        row.append(textwrap.shorten(to_text(formula), _FORMULA_WIDTH_IN_FRONT, placeholder=" ..."))
        rows.append(row)

    if answer_size is None:
        title = "The front, of which the data supports none; --size N picks one all the same"
    else:
        title = "The front, with * at that formula; --size N picks another to predict or export"
    error_columns = ["RMSE"] if data.held_out is None else ["RMSE", "held out"]
    return Table(title, ["nodes", *error_columns, "formula"], rows)


def _formula_table(formula: Formula) -> Table:
    """The equation, and a line for each symbol in it that is not its column's name."""
    equation = f"{formula.target} = {to_text(formula)}"
    lines = textwrap.wrap(
        equation, _FORMULA_WIDTH, max_lines=_FORMULA_LINES, break_on_hyphens=False
    )
    for each in formula.without_unused_inputs().inputs:
        if each.symbol != each.column:
            lines.append(f"where {each.symbol} is {each.column!r}")
    return Table("Formula", ["formula"], [[line] for line in lines])


def _accuracy_table(accuracies: dict[str, Accuracy]) -> Table:
    rows = []
    for part, accuracy in accuracies.items():
        r2 = f"{accuracy.r2:.6g}" if accuracy.rows > 1 else ""  # one row has no variance
        rows.append([part, f"{accuracy.rows:,}", f"{accuracy.rmse:.4g}", f"{accuracy.mae:.4g}", r2])
    return Table("Scores", ["", "rows", "RMSE", "MAE", "R2"], rows)
