"""A formula's predictions on new rows, from a file or from a table in memory."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from gpsfs.config.errors import InputError
from gpsfs.formulas.exports.formats import FORMULA_WRITERS
from gpsfs.formulas.formula import Formula
from gpsfs.gp.model import Model, Predictions
from gpsfs.jit.policy import Array
from gpsfs.tables.choice import ColumnRequest, positions_of
from gpsfs.tables.columns import read_columns

# NumPy would turn these into floats without an error: durations, dates and complex numbers.
_REFUSED_DTYPE_KINDS = ("m", "M", "c")


class FormulaModel(Model):
    """A formula as a model. It finds its columns by name, and needs only those that it uses."""

    def __init__(self, formula: Formula) -> None:
        self._formula = formula
        self._on_used_inputs = formula.without_unused_inputs()
        self._column_names = tuple(each.column for each in self._on_used_inputs.inputs)

    def predict_file(self, path: Path, decimal: str | None) -> Predictions:
        request = ColumnRequest(self._column_names, decimal=decimal, decimal_key="--decimal")
        columns = read_columns(path, request)
        values = self._on_used_inputs.predict(columns.values)

        remarks = list(columns.remarks)
        bad_rows = columns.rows[~np.isfinite(values)]
        if len(bad_rows) > 0:
            remarks.append(
                f"the formula is not finite in {len(bad_rows):,} row(s), first in row {bad_rows[0]}"
            )
        return Predictions(columns.rows, values, remarks)

    def predict_table(self, table: Any) -> Array:
        columns = [_column_of(table, name) for name in self._column_names]
        lengths = {len(column) for column in columns}
        if len(lengths) > 1:
            raise InputError("the table's columns differ in length")
        return self._on_used_inputs.predict(np.array(columns))

    def exports(self) -> dict[str, Callable[[], str]]:
        return {name: partial(write, self._formula) for name, write in FORMULA_WRITERS.items()}


def _column_of(table: Any, name: str) -> Array:
    """The named column of a table in memory, as floats."""
    try:
        column = np.ravel(table[_label_of(table, name)])
        if column.dtype.kind in _REFUSED_DTYPE_KINDS:
            raise TypeError("it holds dates, times or complex numbers")
        return column.astype(float)
    except (KeyError, IndexError):
        raise InputError(f"the table has no column {name!r}") from None
    except (ValueError, TypeError) as error:
        raise InputError(f"expected numbers in the column {name!r}: {error}") from None


def _label_of(table: Any, name: str) -> Any:
    """The table's own label for a column, matched as in a file's header, or else the name."""
    labels = list(table.keys()) if hasattr(table, "keys") else []
    positions = positions_of(name, [str(label) for label in labels])
    if len(positions) > 1:
        raise InputError(f"the table has {len(positions)} columns named {name!r}")
    return labels[positions[0]] if positions else name
