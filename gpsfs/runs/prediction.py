"""A run's formula on new rows."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from gpsfs.config.errors import InputError
from gpsfs.jit.policy import Array
from gpsfs.problems.regression.datafile import Wanted, read_columns
from gpsfs.problems.regression.formula import Formula
from gpsfs.problems.regression.problem import Regression
from gpsfs.runs.export import individual_of, problem_of, saved_formula


class Predictions(NamedTuple):
    rows: Array  # their numbers in the file
    values: Array
    remarks: list[str]

    def lines(self) -> Iterator[str]:
        yield "row,prediction\n"
        yield from map("{},{!r}\n".format, self.rows.tolist(), self.values.tolist())


def formula_of(path: Path, size: int | None) -> Formula:
    if formula := saved_formula(path, size):
        return formula.trimmed()
    if not isinstance(problem := problem_of(path), Regression):
        raise InputError(f"{path} is no run of the regression problem, so it has no formula")
    return problem.formula(individual_of(path, problem, size)).trimmed()


def predict_file(formula: Formula, data: Path, decimal: str | None) -> Predictions:
    """Columns are matched by name, and only those that the formula uses are needed."""
    names = tuple(each.column for each in formula.inputs)
    _, columns, rows, remarks = read_columns(data, Wanted(names, False, (), decimal, "--decimal"))
    values = formula.predict(columns)
    if len(wild := rows[~np.isfinite(values)]):
        remarks.append(f"the formula is not finite in {len(wild):,} row(s), first in row {wild[0]}")
    return Predictions(rows, values, remarks)


def predict_table(formula: Formula, table: Any) -> Array:
    """From anything that gives a column for its name."""
    columns = []
    for name, *_ in formula.inputs:
        try:
            column = np.ravel(table[name])
            if column.dtype.kind in "mMc":
                raise TypeError("it holds dates, times or complex numbers")
            columns.append(column.astype(float))
        except (KeyError, IndexError):
            raise InputError(f"the table has no column {name!r}") from None
        except (ValueError, TypeError) as error:
            raise InputError(f"expected numbers in the column {name!r}: {error}") from None
    if len(set(map(len, columns))) > 1:
        raise InputError("the table's columns differ in length")
    return formula.predict(np.array(columns))
