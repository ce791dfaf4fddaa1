"""What a circuit leaves unexplained, and how much of that is independent noise."""

import math

import numpy as np

from gpsfs.circuits.equivalent.measurements.points import Points
from gpsfs.circuits.equivalent.model.circuit import Circuit
from gpsfs.circuits.equivalent.model.response import response_of
from gpsfs.jit.policy import Array

_LEAST_INDEPENDENT_NUMBERS = 8


def residuals_of(circuit: Circuit, constants: Array, points: Points) -> Array:
    """Measured less fitted, weighted, as a complex number for each point."""
    impedance = response_of(circuit, constants, points.omegas).impedance
    return points.weighted(points.values - impedance)


def misfit_of(residuals: Array) -> float:
    """Their root mean square."""
    return math.sqrt(np.mean(np.abs(residuals) ** 2))


def independent_share(residuals: Array, numbers: int) -> float:
    """The share of so many measured numbers that are as good as independent.

    Drift and a circuit's own faults make neighbouring residuals alike. For a correlation r between
    neighbours the share is (1 − r) / (1 + r). One that pure noise could give counts as 0.
    """
    squares = np.sum(np.abs(residuals) ** 2)
    products = np.sum(residuals[1:] * residuals[:-1].conj()).real
    if products <= squares * 2 / math.sqrt(numbers):
        return 1.0
    correlation = products / squares
    least = min(_LEAST_INDEPENDENT_NUMBERS / numbers, 1.0)
    return float(max((1 - correlation) / (1 + correlation), least))
