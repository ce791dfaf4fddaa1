"""Which of several readings of two columns is an impedance.

The real and the imaginary part of an impedance determine each other. So with a wrong sign, or with
degrees taken for radians, no Kramers–Kronig curve comes near the points.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from gpsfs.circuits.equivalent.measurements.kramers_kronig import smooth_fit
from gpsfs.circuits.equivalent.measurements.measurement import Measurement, checked, sweeps_of
from gpsfs.circuits.equivalent.measurements.points import points_of, thinned
from gpsfs.jit.policy import Array

_MOST_POINTS = 200
_LEAST_POINTS = 8  # a curve comes near any fewer
_CLEARLY_NEARER = 3  # the factor by which a reading must beat the expected one
_NO_IMPEDANCE = 0.2  # a misfit that no measurement has


class Reading(NamedTuple):
    """One way to take the numbers."""

    values: Array
    remark: str  # what the user is told if it is taken; it may be empty


def cartesian_readings(real: Array, imaginary: Array) -> list[Reading]:
    """The parts as they are, and then with the other sign."""
    remark = "the imaginary part has its sign changed, since only then is it an impedance"
    return [Reading(real + 1j * imaginary, ""), Reading(real - 1j * imaginary, remark)]


def polar_readings(modulus: Array, radians: Array, remark: str = "") -> list[Reading]:
    """The phase as it is, and then with the other sign. A negative modulus has no reading."""
    if (modulus < 0).any():
        return []
    values = modulus * np.exp(1j * radians)
    negated = "the phase has its sign changed, since only then is it an impedance"
    both = f"{remark}; {negated}" if remark else negated
    return [Reading(values, remark), Reading(values.conj(), both)]


def interpreted(
    measurement: Measurement, readings: Sequence[Reading], remedy: str = ""
) -> Measurement:
    """The measurement with the first reading's values, unless another's are clearly right.

    A `remedy` says that the first is a mere guess, and how the user can settle it. The points
    are then refused if no reading makes an impedance of them.
    """
    options = [replace(measurement, values=reading.values) for reading in readings]
    expected = checked(options[0])
    chosen = 0
    if len(expected.values) >= _LEAST_POINTS:
        is_kept = np.isin(measurement.places, expected.places)
        misfits = np.array([_misfit(option.take(is_kept)) for option in options])
        if misfits.min() * _CLEARLY_NEARER < misfits[0]:
            chosen = int(misfits.argmin())
        if remedy and misfits[chosen] > _NO_IMPEDANCE:
            raise measurement.error(f"read in any usual way, this is no impedance; {remedy}")

    remark = readings[chosen].remark
    return options[chosen].with_remark(remark) if remark else options[chosen]


def _misfit(measurement: Measurement) -> float:
    """How far the first sweep is from the curve, but for a few corrupt points."""
    if (measurement.values == 0).any():
        return np.inf
    sweep = replace(sweeps_of(measurement)[0], errors=None)
    points = thinned(points_of(sweep), _MOST_POINTS)
    scores = smooth_fit(points).scores
    is_near = scores <= np.quantile(scores, 0.9)
    return float(np.quantile(smooth_fit(points, is_near).scores, 0.8))
