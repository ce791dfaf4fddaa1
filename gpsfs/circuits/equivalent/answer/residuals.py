"""What a circuit leaves unexplained, and how much of that is independent noise."""

import math

import numpy as np

from gpsfs.circuits.equivalent.measurements.points import Points
from gpsfs.circuits.equivalent.model.circuit import Circuit
from gpsfs.circuits.equivalent.model.response import response_of
from gpsfs.jit.policy import Array

SYSTEMATIC_SHARE = 0.5  # residuals show a pattern if fewer of them are independent
_LEAST_INDEPENDENT_NUMBERS = 8
_MOST_BLOCKS = 8
_LEAST_NUMBERS_OF_BLOCK = 12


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


def relative_scatter(residuals: Array, numbers: int) -> Array:
    """How large the residuals are around each point, over their size in all.

    It is 1 throughout, unless blocks of neighbours differ more than chance allows.
    """
    squares = np.abs(residuals) ** 2
    count = min(numbers // _LEAST_NUMBERS_OF_BLOCK, _MOST_BLOCKS)
    if count < 2 or not squares.all():
        return np.ones(len(squares))
    blocks = np.array_split(squares / squares.mean(), count)
    variances = np.concatenate([np.full(len(block), block.mean()) for block in blocks])

    # Bartlett's statistic, against about the 99th percentile of its χ² distribution.
    statistic = -numbers * np.log(variances).mean()
    is_uneven = statistic > count - 1 + 3.3 * math.sqrt(2 * (count - 1))
    return np.sqrt(variances) if is_uneven else np.ones(len(squares))


def uneven_noise(residuals: Array, numbers: int) -> Array:
    """The relative scatter if it is noise, and 1 throughout if it is a pattern."""
    scatter = relative_scatter(residuals, numbers)
    is_noise = independent_share(residuals / scatter, numbers) >= SYSTEMATIC_SHARE
    return scatter if is_noise else np.ones(len(scatter))
