"""Points with weights, by which a misfit is a relative one."""

import math
from typing import NamedTuple

import numpy as np

from gpsfs.circuits.equivalent.measurements.measurement import Measurement
from gpsfs.jit.policy import Array
from gpsfs.least_squares.noise import noise_level

_RELIABLE_SIGNAL = 30  # times its noise: a smaller step response is weighted as if it were that


class Points(NamedTuple):
    """What a circuit is fitted to, by rising angular frequency.

    A weight is a complex number that holds those of the real and of the imaginary part.
    """

    omegas: Array
    values: Array
    weights: Array

    def take(self, which: Array) -> "Points":
        """Some of the points."""
        return Points(self.omegas[which], self.values[which], self.weights[which])

    def weighted(self, differences: Array) -> Array:
        """Complex differences at the points, with each part times its weight."""
        real = differences.real * self.weights.real
        imaginary = differences.imag * self.weights.imag
        return np.asarray(real + 1j * imaginary)

    @property
    def is_step(self) -> bool:
        """Whether they are of a step response, whose imaginary parts have no weight."""
        return not self.weights.imag.any()

    @property
    def number_count(self) -> int:
        """How many numbers were measured: two for a point of a spectrum, and one for a step's."""
        return len(self.weights) * (1 if self.is_step else 2)

    @property
    def moduli(self) -> Array:
        """How large the values are. Unlike a noisy step response, this is never near 0."""
        return np.asarray(np.maximum(np.abs(self.values), 0.1 / self.weights.real))


def points_of(measurement: Measurement) -> Points:
    """All the points of a measurement."""
    measurement = measurement.by_rising_omega()
    return Points(measurement.omegas, measurement.values, _weights(measurement))


def _weights(measurement: Measurement) -> Array:
    """1 / |Z|, or else 1 / error, scaled to be as large."""
    moduli = np.abs(measurement.values)
    if measurement.is_step:
        moduli = np.maximum(moduli, _least_reliable_response(measurement.values.real))
    weights = (1 + 1j) / moduli
    if measurement.errors is not None:
        weights = 1 / measurement.errors.real + 1j / measurement.errors.imag
        weights *= math.sqrt(2) / np.median(np.abs(weights) * moduli)
    return weights.real + 0j if measurement.is_step else weights


def _least_reliable_response(values: Array) -> float:
    """A step response starts at 0, where a relative error would give the noise all the weight."""
    earliest = values[-max(len(values) // 4, 5) :]
    is_clean = earliest[-1] > 0 and (np.diff(earliest) < 0).all()  # the latest comes first
    noise = 0.0
    if len(earliest) >= 5 and not is_clean:
        # The fourth difference of noise has √70 times its deviation, and hardly any of the curve.
        noise = noise_level(np.diff(earliest, 4)) / math.sqrt(70)
    return float(max(_RELIABLE_SIGNAL * noise, 1e-6 * np.abs(values).max()))


def thinned(points: Points, most: int) -> Points:
    """At most so many of the points."""
    return points if len(points.omegas) <= most else points.take(spread_indices(points, most))


def spread_indices(points: Points, most: int) -> Array:
    """Of at most so many points, spread evenly over the frequencies and along the curve.

    The second keeps a sharp resonance from falling between them.
    """
    if len(points.omegas) <= most:
        return np.arange(len(points.omegas))
    log_values = np.log(points.moduli) + 1j * np.angle(points.values)
    shares = np.zeros(len(points.omegas) - 1)
    for steps in (np.diff(np.log(points.omegas)), np.abs(np.diff(log_values))):
        shares += steps / max(steps.sum(), np.finfo(float).tiny)
    distances = np.concatenate([[0], np.cumsum(shares)])
    chosen = np.searchsorted(distances, np.linspace(0, distances[-1], most))
    return np.unique(np.minimum(chosen, len(distances) - 1))
