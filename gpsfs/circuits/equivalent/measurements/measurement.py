"""One sweep as it was measured."""

import math
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from gpsfs.config.errors import Fault, InputError, Origin
from gpsfs.jit.policy import Array

MAX_POINTS = 200_000  # of one file
LEAST_POINTS = 3
# Squares of the values, and of their ratios, must stay far within the range of floats.
_SMALLEST = 1e-15
_LARGEST = 1e18
_LEAST_POINTS_OF_SWEEP = 5


@dataclass(frozen=True)
class Measurement:
    """A spectrum, or a step response. The points are in the order in which they were given."""

    name: str
    abscissas: Array  # frequencies in Hz, or times in s
    values: Array  # complex impedances; a step response has no imaginary part
    errors: Array | None  # of the real and of the imaginary part, as one complex number
    places: Array  # where each point is in its source, counted from 1
    place_name: str = "row"  # or "point"
    is_step: bool = False
    remarks: tuple[str, ...] = ()  # what the user should know of how it was read

    @property
    def omegas(self) -> Array:
        """The angular frequencies; for a step response, 1 / t."""
        return 1 / self.abscissas if self.is_step else math.tau * self.abscissas

    @property
    def abscissa_unit(self) -> str:
        """Of `abscissas`."""
        return "s" if self.is_step else "Hz"

    def take(self, points: Array) -> Self:
        """Some of the points, by their indices or by a mask."""
        return replace(
            self,
            abscissas=self.abscissas[points],
            values=self.values[points],
            errors=None if self.errors is None else self.errors[points],
            places=self.places[points],
        )

    def by_rising_omega(self) -> Self:
        """The points, sorted."""
        return self.take(np.argsort(self.omegas, kind="stable"))

    def with_remark(self, remark: str) -> Self:
        """A copy with one more remark."""
        return replace(self, remarks=(*self.remarks, remark))

    def error(self, cause: str) -> InputError:
        """The error to raise for a fault of the whole."""
        return InputError(Fault(cause, origin=Origin(self.name)))

    def refuse(self, is_bad: Array, cause: str) -> None:
        """Raise an error that names the first of these points, if there are any."""
        if is_bad.any():
            raise self.error(f"{self.place_name} {self.places[is_bad][0]}: {cause}")


def checked(measurement: Measurement) -> Measurement:
    """The points that were measured. Any that can't have been raises an `InputError`."""
    if len(measurement.values) > MAX_POINTS:
        raise measurement.error(f"there can be at most {MAX_POINTS:,} points")
    is_finite = np.isfinite(measurement.abscissas) & np.isfinite(measurement.values)
    measurement.refuse(~is_finite, "expected numbers, not NaN or infinity")
    measurement = _without_zeros_at_end(measurement)

    if measurement.is_step:
        measurement = _after_the_step(measurement)
    else:
        measurement.refuse(measurement.abscissas <= 0, "a frequency must be above 0")
        moduli = np.abs(measurement.values)
        measurement.refuse(moduli < _SMALLEST, "the impedance is 0, or too small to compute with")

    abscissas = measurement.abscissas
    is_extreme = (abscissas < _SMALLEST) | (abscissas > _LARGEST)
    is_extreme |= np.abs(measurement.values) > _LARGEST
    measurement.refuse(is_extreme, f"a number is outside {_SMALLEST:g} to {_LARGEST:g}")

    if measurement.errors is not None:
        least_errors = np.minimum(measurement.errors.real, measurement.errors.imag)
        is_usable = np.isfinite(measurement.errors) & (least_errors > _SMALLEST**2)
        measurement.refuse(~is_usable, "an error must be above 0")
    return with_enough_points(measurement, "")


def with_enough_points(measurement: Measurement, where: str) -> Measurement:
    """The same measurement, unless it has too few points. `where` says which were counted."""
    count = len(np.unique(measurement.abscissas))
    if count < LEAST_POINTS:
        what = "times" if measurement.is_step else "frequencies"
        raise measurement.error(f"expected at least {LEAST_POINTS} {what}{where}, not {count}")
    return measurement


def _without_zeros_at_end(measurement: Measurement) -> Measurement:
    """Some instruments fill the rest of an aborted sweep with zeros."""
    count = len(np.trim_zeros(measurement.values, "b"))
    if count == len(measurement.values):
        return measurement
    first = f"{measurement.place_name} {measurement.places[count]}"
    remark = f"from {first} on it has only zeros, as an aborted sweep does; those are left out"
    return measurement.take(np.arange(count)).with_remark(remark)


def _after_the_step(measurement: Measurement) -> Measurement:
    """Every network gives 0 up to the step, so those points tell nothing."""
    is_after = measurement.abscissas > 0
    if is_after.all():
        return measurement
    return measurement.take(is_after).with_remark("the points up to the time 0 are left out")


def sweeps_of(measurement: Measurement) -> list[Measurement]:
    """Each sweep on its own, if the points go through the same range several times."""
    log_abscissas = np.log(measurement.abscissas)
    sweeps = np.split(np.arange(len(log_abscissas)), _starts_of_runs(log_abscissas))
    for points in sweeps[:-1]:  # only the last may have been cut short
        is_wide = np.ptp(log_abscissas[points]) > np.ptp(log_abscissas) / 2
        if len(points) < _LEAST_POINTS_OF_SWEEP or not is_wide:
            return [measurement]
    first, last = log_abscissas[sweeps[0]], log_abscissas[sweeps[-1]]
    if len(sweeps) == 1 or not first.min() <= np.median(last) <= first.max():
        return [measurement]

    remark = f"it has {len(sweeps)} sweeps, and each gets values of its own"
    if len(last) < _LEAST_POINTS_OF_SWEEP:
        remark += f"; the last has only {len(sweeps.pop())} points, and is left out"
    parts = []
    for number, points in enumerate(sweeps, start=1):
        remarks = (*measurement.remarks, remark) if number == 1 else ()
        name = f"{measurement.name} #{number}"
        parts.append(replace(measurement.take(points), name=name, remarks=remarks))
    return parts


def _starts_of_runs(numbers: Array) -> list[int]:
    """Where the numbers stop rising or falling, and a new run begins in either direction."""
    starts = []
    direction = None
    for index, step in enumerate(np.sign(np.diff(numbers)).tolist(), start=1):
        if step == 0 or direction not in (None, step):
            starts.append(index)
            direction = None
        else:
            direction = step
    return starts
