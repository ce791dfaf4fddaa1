"""What a problem offers so that its constants can be fitted by least squares."""

from abc import ABC, abstractmethod
from typing import Any, NamedTuple

import numpy as np

from gpsfs.gp.population import Population
from gpsfs.jit.policy import Array, inlined

CONTINUOUS = -1
_SQRT_EPSILON = 2.0**-26  # the step at which rounding and curvature spoil a slope equally


class Unknowns(NamedTuple):
    """Packed individuals in which each variable is one constant; the arrays go by constant."""

    population: Population
    lower: Array
    upper: Array
    grids: Array  # the row of `Fitting.grids` that it must end on, or CONTINUOUS


class Trial(NamedTuple):
    """One round of fits. A fit whose first residual is NaN has failed, or is declined."""

    population: Population
    active: Array  # the individuals to work on
    stages: Array  # [individual]
    residuals: Array  # [individual, residual]
    jacobian: Array  # [individual, residual, the individual's constant]


class Fitting(ABC):
    """One thread's access to a problem's residuals."""

    residuals: int
    stages = 1  # a fit goes on to the next set of residuals when it has made one nearly 0
    # A further set of residuals, on which each fit ends and is rounded, however far it has come.
    final_stage: int | None = None
    has_jacobian = False  # if not, it comes from differences, at an evaluation for each constant
    longest_step = np.inf
    is_unscaled = False  # the constants may differ in their units, so each is damped on its own
    patience = 12  # the rounds in which the summed squares have to fall by 3%
    grids: Array = np.empty((0, 0))  # rows of allowed values, rising, and padded with infinity

    def unknowns(self, population: Population) -> Unknowns:
        """The same behaviour from trees that may be simpler. By default all constants are free."""
        count = len(population.genes.constants)
        bounds = np.full(count, np.inf)
        return Unknowns(population, -bounds, bounds, np.full(count, CONTINUOUS))

    def price(self, constants: Array) -> Array:
        """How many evaluations one round costs, for individuals with so many constants."""
        return np.asarray(1 + constants * (not self.has_jacobian))

    @abstractmethod
    def evaluate(self, trial: Trial) -> None:
        """Fill in the active individuals' residuals and, if there is one, their Jacobian."""


@inlined
def difference_step(constants: Any, least_size: float) -> Any:
    """How far to move a constant, or each of an array, to find a slope by a forward difference.

    The step is in proportion to the constant, which counts as `least_size` if it is nearer to 0.
    """
    return _SQRT_EPSILON * np.maximum(np.abs(constants), least_size)


@inlined
def nearest(rising: Array, value: float) -> int:
    """The index of the allowed value that is nearest."""
    low, high = 0, len(rising) - 1
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if rising[middle] <= value else (low, middle)
    return low if value - rising[low] <= rising[high] - value else high
