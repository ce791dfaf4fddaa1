"""A spectrum in a table: the frequency, with the two parts or with the modulus and the phase."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from gpsfs.circuits.equivalent.measurements.column_names import Content, is_other_quantity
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
from gpsfs.circuits.equivalent.measurements.units import Dimension, has_unit
from gpsfs.config.errors import quoted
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
    else:
        measurement = _from_parts(measurement, table)
    if remark := _assumed_units(table):
        measurement = measurement.with_remark(remark)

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
    others = heading.names[first + 1 :]
    has_known_names = any(key in named for key in (_REAL, _IMAGINARY, _MODULUS, _PHASE))
    has_known_names |= any(map(is_other_quantity, others))
    if has_known_names or len(others) < 2 or any(others[2:]):
        wanted = "the frequency, and the impedance's real and imaginary part or modulus and phase"
        raise missing_columns(wanted, heading)
    if has_unit(others[1], Dimension.ANGLE):
        return {_FREQUENCY: first, _MODULUS: first + 1, _PHASE: first + 2}
    return {_FREQUENCY: first, _REAL: first + 1, _IMAGINARY: first + 2}


def _assumed_units(table: MeasuredTable) -> str:
    impedance = table.columns.get(_REAL) or table.columns[_MODULUS]
    assumptions = []
    if not table.columns[_FREQUENCY].has_unit:
        assumptions.append("the frequency in Hz")
    if not impedance.has_unit:
        assumptions.append("the impedance in ohms")
    return f"with no unit stated, gpsfs takes {' and '.join(assumptions)}" if assumptions else ""


def _from_parts(measurement: Measurement, table: MeasuredTable) -> Measurement:
    real = table.columns[_REAL]
    imaginary = table.columns[_IMAGINARY]
    if real.has_unit != imaginary.has_unit and (real.factor or imaginary.factor) != 1:
        names = f"{quoted(real.name)} and {quoted(imaginary.name)}"
        raise measurement.error(f"only one of {names} has a unit; give both theirs")
    if real.is_understood:
        return interpreted(measurement, cartesian_readings(real.values, imaginary.values))
    return _from_unnamed(measurement, table)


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
    usual, negated = cartesian_readings(second, third)
    readings = [
        Reading(usual.values, f"{opening} the real part and the imaginary part"),
        Reading(negated.values, f"{opening} the real part and minus the imaginary part"),
        *_in_either_unit(second, third, f"{opening} the modulus and the phase in"),
    ]
    return interpreted(measurement, readings, f"name the columns, as in {_EXAMPLE}")


def _in_either_unit(moduli: Array, phases: Array, opening: str) -> list[Reading]:
    in_degrees = polar_readings(moduli, np.radians(phases), f"{opening} degrees")
    if np.abs(phases).max() > 2 * np.pi:
        return in_degrees
    return in_degrees + polar_readings(moduli, phases, f"{opening} radians")
