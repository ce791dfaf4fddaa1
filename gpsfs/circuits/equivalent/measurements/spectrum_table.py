"""A spectrum in a table: the frequency, with the two parts or with the modulus and the phase."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from gpsfs.circuits.equivalent.measurements.column_names import Content
from gpsfs.circuits.equivalent.measurements.interpretation import (
    Reading,
    cartesian_readings,
    interpreted,
    polar_readings,
)
from gpsfs.circuits.equivalent.measurements.measurement import Measurement
from gpsfs.circuits.equivalent.measurements.table import (
    MeasuredTable,
    Positions,
    missing_columns,
    read_table,
)
from gpsfs.jit.policy import Array
from gpsfs.tables.loose_columns import Heading

_FREQUENCY = (Content.FREQUENCY, False)
_REAL = (Content.REAL, False)
_IMAGINARY = (Content.IMAGINARY, False)
_MODULUS = (Content.MODULUS, False)
_PHASE = (Content.PHASE, False)
_ERRORS = [(Content.REAL, True), (Content.IMAGINARY, True), (Content.MODULUS, True)]
_EXAMPLE = "frequency (Hz), real (Ohm), imaginary (Ohm)"


def read_spectrum_table(path: Path) -> Measurement:
    """Read a file. A fault raises an `InputError` that names it, and the row if there is one."""
    table = read_table(path, _choose_columns)
    frequencies = table.columns[_FREQUENCY].values
    measurement = Measurement(str(path), frequencies, np.ones(len(frequencies)), None, table.rows)
    if _PHASE in table.columns:
        measurement = _from_polar(measurement, table)
    elif table.columns[_REAL].is_understood:
        readings = cartesian_readings(table.columns[_REAL].values, table.columns[_IMAGINARY].values)
        measurement = interpreted(measurement, readings)
    else:
        measurement = _from_unnamed(measurement, table)

    moduli = np.abs(measurement.values)
    real_errors = table.errors_of(Content.REAL, moduli)
    imaginary_errors = table.errors_of(Content.IMAGINARY, moduli)
    if real_errors is None and imaginary_errors is None:
        return measurement
    if real_errors is None or imaginary_errors is None:
        raise measurement.error("only one of the real and the imaginary part has errors")
    weighted = replace(measurement, errors=real_errors + 1j * imaginary_errors)
    return weighted.with_remark("the points are weighted by the errors in the file")


def _choose_columns(heading: Heading, named: Positions) -> Positions:
    for pair in ([_REAL, _IMAGINARY], [_MODULUS, _PHASE]):
        if all(key in named for key in [_FREQUENCY, *pair]):
            return {key: named[key] for key in [_FREQUENCY, *pair, *_ERRORS] if key in named}

    # Where no name tells of the impedance, it is taken to follow the frequency.
    first = named.get(_FREQUENCY, heading.first_column)
    has_other_names = any(key in named for key in (_REAL, _IMAGINARY, _MODULUS, _PHASE))
    if has_other_names or len(heading.names) < first + 3:
        wanted = "the frequency, and the real and imaginary part or the modulus and phase"
        raise missing_columns(wanted, heading)
    return {_FREQUENCY: first, _REAL: first + 1, _IMAGINARY: first + 2}


def _from_polar(measurement: Measurement, table: MeasuredTable) -> Measurement:
    moduli = table.columns[_MODULUS].values
    phase = table.columns[_PHASE]
    measurement.refuse(moduli < 0, "a modulus can't be negative")
    if phase.has_unit:
        return interpreted(measurement, polar_readings(moduli, phase.values))
    readings = _in_either_unit(moduli, phase.values, "the phase has no unit, and is read in")
    return interpreted(measurement, readings, "add (deg) or (rad) to the name of the phase")


def _from_unnamed(measurement: Measurement, table: MeasuredTable) -> Measurement:
    second = table.columns[_REAL].values
    third = table.columns[_IMAGINARY].values
    opening = "the columns have no known names, and are read as the frequency,"
    if not table.columns[_FREQUENCY].has_unit:
        opening = opening.replace("frequency", "frequency in Hz")
    usual, negated = cartesian_readings(second, third)
    readings = [
        Reading(usual.values, f"{opening} the real part and the imaginary part"),
        Reading(negated.values, f"{opening} the real part and minus the imaginary part"),
        *_in_either_unit(second, third, f"{opening} the modulus and the phase in"),
    ]
    return interpreted(measurement, readings, f"add a header such as {_EXAMPLE}")


def _in_either_unit(moduli: Array, phases: Array, opening: str) -> list[Reading]:
    in_degrees = polar_readings(moduli, np.radians(phases), f"{opening} degrees")
    if np.abs(phases).max() > 2 * np.pi:
        return in_degrees
    return in_degrees + polar_readings(moduli, phases, f"{opening} radians")
