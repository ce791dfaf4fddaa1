"""A step response in a table: the time, and the rise in temperature for each watt."""

from pathlib import Path

import numpy as np

from gpsfs.circuits.equivalent.measurements.column_names import Content
from gpsfs.circuits.equivalent.measurements.measurement import Measurement
from gpsfs.circuits.equivalent.measurements.table import Positions, missing_columns, read_table
from gpsfs.tables.loose_columns import Heading

_TIME = (Content.TIME, False)
_STEP = (Content.STEP, False)
_ERRORS = [(Content.STEP, True), (Content.MODULUS, True)]


def read_step_table(path: Path) -> Measurement:
    """Read a file. A fault raises an `InputError` that names it, and the row if there is one."""
    table = read_table(path, _choose_columns)
    times = table.columns[_TIME]
    response = table.columns[_STEP]
    errors = table.errors_of(Content.STEP, np.abs(response.values))
    measurement = Measurement(
        name=str(path),
        abscissas=times.values,
        values=response.values + 0j,
        errors=None if errors is None else errors * (1 + 1j),
        places=table.rows,
        is_step=True,
    )
    if not times.has_unit:
        measurement = measurement.with_remark("the time has no unit, and is read in seconds")
    if not response.has_unit:
        measurement = measurement.with_remark("the response is read in K/W")
    return measurement


def _choose_columns(heading: Heading, named: Positions) -> Positions:
    errors = {key: named[key] for key in _ERRORS if key in named}
    response = named.get(_STEP, named.get((Content.MODULUS, False)))
    columns = range(heading.first_column, len(heading.names))
    others = [at for at in columns if at != response and at not in errors.values()]
    if not others:
        raise missing_columns("the time and Zth", heading)

    time = named.get(_TIME, others[0])
    if response is None:
        if len(others) != 2:
            raise missing_columns("the time and Zth, and no others unless those are named", heading)
        (response,) = [at for at in others if at != time]
    return {_TIME: time, _STEP: response, **errors}
