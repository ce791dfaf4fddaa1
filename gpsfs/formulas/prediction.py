"""A run's formula on new rows."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from gpsfs.config.errors import InputError
from gpsfs.formulas.datafile import Wanted, places_of, read_columns
from gpsfs.formulas.exports import FORMATS, export_formula
from gpsfs.formulas.formula import Formula
from gpsfs.gp.model import Model, Predictions
from gpsfs.jit.policy import Array


class FormulaModel(Model):
    def __init__(self, formula: Formula) -> None:
        self._formula = formula

    def predict_file(self, path: Path, decimal: str | None) -> Predictions:
        return predict_file(self._formula.trimmed(), path, decimal)

    def predict_table(self, table: Any) -> Array:
        return predict_table(self._formula.trimmed(), table)

    def exports(self) -> dict[str, Callable[[], str]]:
        return {name: partial(export_formula, name, self._formula) for name in FORMATS}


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
            column = np.ravel(table[_label(table, name)])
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


def _label(table: Any, name: str) -> Any:
    """The table's own label for a column, matched as in a file's header."""
    labels = list(table.keys()) if hasattr(table, "keys") else []
    places = places_of(name, [str(label) for label in labels])
    if len(places) > 1:
        raise InputError(f"the table has {len(places)} columns named {name!r}")
    return labels[places[0]] if places else name
