"""What the tables of spectra and of step responses share: columns that are known by their names."""

import math
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple, TypeAlias

import numpy as np

from gpsfs.circuits.equivalent.measurements.column_names import (
    Content,
    column_named,
    named_columns,
)
from gpsfs.circuits.equivalent.measurements.measurement import MAX_POINTS
from gpsfs.circuits.equivalent.measurements.units import factor_of
from gpsfs.config.errors import Fault, InputError, Origin, quoted
from gpsfs.jit.policy import Array
from gpsfs.tables.loose_columns import Heading, read_loose_columns

_MOST_NAMES_IN_ERROR = 12

# A column's content, and whether it holds the errors of that.
ColumnKey: TypeAlias = tuple[Content, bool]
Positions: TypeAlias = dict[ColumnKey, int]


class TableColumn(NamedTuple):
    """A column in base units and with its right sign, as far as its name tells those."""

    name: str
    values: Array
    is_understood: bool  # whether its name says what it holds
    factor: float | None  # of its unit, if it has one

    @property
    def has_unit(self) -> bool:
        """Whether its name states one."""
        return self.factor is not None


class MeasuredTable(NamedTuple):
    """The chosen columns of a file."""

    columns: dict[ColumnKey, TableColumn]
    rows: Array

    def errors_of(self, content: Content, moduli: Array) -> Array | None:
        """The errors of one content, or of the whole, if there are any. Zeros are an error code."""
        column = self.columns.get((content, True)) or self.columns.get((Content.MODULUS, True))
        if column is None or not column.values.any():
            return None
        return column.values * moduli / 100 if "%" in column.name else column.values


def read_table(path: Path, choose: Callable[[Heading, Positions], Positions]) -> MeasuredTable:
    """Read the columns that `choose` picks, given the named ones. It may raise a `ValueError`."""
    chosen: Positions = {}

    def choose_positions(heading: Heading) -> list[int]:
        chosen.update(choose(heading, named_columns(heading.names)))
        return list(chosen.values())

    columns = {}
    try:
        heading, read = read_loose_columns(path, choose_positions, MAX_POINTS)
        for (key, position), values in zip(chosen.items(), read.values, strict=True):
            content, _ = key
            columns[key] = _in_base_unit(heading.names[position], values, content)
    except ValueError as error:
        raise InputError(Fault(str(error), origin=Origin(str(path)))) from None
    return MeasuredTable(columns, read.rows)


def _in_base_unit(name: str, values: Array, content: Content) -> TableColumn:
    column = column_named(name)
    factor = factor_of(name, content.dimension)
    if column and column.is_angular and factor is None:
        factor = 1 / math.tau
    sign = -1 if column and column.is_negated else 1
    with np.errstate(over="ignore"):
        scaled = sign * (factor or 1.0) * values
    return TableColumn(name, scaled, column is not None, factor)


def missing_columns(wanted: str, heading: Heading) -> ValueError:
    """The error for a header that lacks what is `wanted`."""
    names = [quoted(name) for name in heading.names[:_MOST_NAMES_IN_ERROR] if name]
    found = f"there are {', '.join(names)}" if names else "there is no header"
    return ValueError(f"expected columns for {wanted}; {found}")
