"""The simplest circuit of the front that the data supports.

A parameter has to pay for itself. It must lower the squared misfit m by

    the larger of    m · 2 ln(n) / n    and    resolution²

The first is what noise could give, for n independent numbers. It is twice the price of the Bayesian
information criterion, since the search has had many circuits to choose from. The second is what an
instrument's own errors could give, however many points there are.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gpsfs.circuits.equivalent.answer.residuals import independent_share, misfit_of, uneven_noise
from gpsfs.circuits.equivalent.measurements.points import Points
from gpsfs.circuits.equivalent.model.circuit import Circuit
from gpsfs.jit.policy import Array
from gpsfs.least_squares.noise import noise_level

# No instrument's errors are so many times its noise. Data that is that clean has been computed.
_MOST_RESOLUTION_OVER_NOISE = 10


class Candidate(NamedTuple):
    """An entry of the front."""

    circuit: Circuit
    constants: Array  # [data set, parameter]
    residuals: list[Array]  # [data set]
    handicap: float  # the factor on its misfit, for an unusual form

    @property
    def size(self) -> int:
        """Its number of parameters."""
        return int(self.constants.shape[1])

    @property
    def misfit(self) -> float:
        """Over all data sets."""
        return misfit_of(np.concatenate(self.residuals))


def most_supported(
    front: Sequence[Candidate], data_sets: Sequence[Points], resolution: float
) -> int:
    """The position of the answer in a front, which is by rising size."""
    costs = np.array([each.size for each in front], float)
    handicaps = np.array([each.handicap for each in front])
    for number, points in enumerate(data_sets):
        residuals = [candidate.residuals[number] for candidate in front]
        costs += _misfit_costs(residuals, handicaps, points, resolution) / len(data_sets)
    return int(costs.argmin())


def _misfit_costs(
    residuals: Sequence[Array], handicaps: Array, points: Points, resolution: float
) -> Array:
    """Each squared misfit, as the number of parameters that it would take to pay it off."""
    squares = np.array([_robust_misfit(each, points) ** 2 for each in residuals])
    closest = int(squares.argmin())
    numbers = points.number_count * independent_share(residuals[closest], points.number_count)
    share = 2 * math.log(numbers) / numbers

    least_gain = min(resolution**2, _MOST_RESOLUTION_OVER_NOISE**2 * squares[closest])
    turning_point = max(least_gain / share, np.finfo(float).tiny)  # where the two prices are equal
    ratios = squares * handicaps**2 / turning_point
    return np.asarray(np.where(ratios > 1, 1 + np.log(ratios), ratios) / share)


def _robust_misfit(residuals: Array, points: Points) -> float:
    """The misfit, which gains little from bending to a few noisy points, or to a noisy stretch."""
    noise = uneven_noise(residuals, points.number_count)
    residuals = residuals / noise * np.exp(np.log(noise).mean())
    if points.is_step:
        return noise_level(residuals.real)
    return math.sqrt(2) * noise_level(np.concatenate([residuals.real, residuals.imag]))
