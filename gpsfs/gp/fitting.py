"""What a problem offers so that its constants can be fitted by least squares.

A subclass of `Fitting` needs only to set `residuals` and to write `evaluate`. The rest has defaults
for a problem that gives no derivatives and puts no bounds on its constants.

A fit goes in *rounds*, each of which evaluates one set of values for the constants. It may pass
through several *stages*, each with its own set of residuals, such as a rough measure and then a
fine one. A *grid* lists the values that a constant may end on, such as those of standard resistors.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from gpsfs.gp.population import Population
from gpsfs.jit.policy import Array, inlined

MAX_UNKNOWNS = 512  # an individual with more constants is not tuned
CONTINUOUS = -1  # in `Unknowns.grids`: the constant may take any value
_SQRT_EPSILON = 2.0**-26  # the step at which rounding and curvature spoil a slope equally


class Unknowns(NamedTuple):
    """Individuals that are ready to be fitted: packed, and with one constant for each variable."""

    population: Population
    lower: Array  # [constant of the whole population]: the least value that it may take
    upper: Array  # [constant]: the greatest
    grids: Array  # [constant]: the row of `Fitting.grids` that it must end on, or CONTINUOUS

    @classmethod
    def unbounded(cls, population: Population) -> "Unknowns":
        """These packed individuals, with constants that may take any value."""
        count = len(population.genes.constants)
        return cls(
            population,
            lower=np.full(count, -np.inf),
            upper=np.full(count, np.inf),
            grids=np.full(count, CONTINUOUS),
        )


class Trial(NamedTuple):
    """One round of fits: the individuals with the constants to try, and room for the results.

    A first residual of NaN says that the individual can't be evaluated, or is not worth a fit.
    """

    population: Population
    active: Array  # the individuals to work on
    stages: Array  # [individual]: which set of residuals is wanted, counted from 0
    residuals: Array  # [individual, residual]
    jacobian: Array  # [individual, residual, the individual's constant]


class Minimax(NamedTuple):
    """A final stage that lowers the greatest residual, also below 0, and not the summed squares.

    A residual of minus infinity stands for none. The *violation* is the greatest constraint, or
    the greatest residual if there are no constraints. A unit of a constraint weighs as much as 30
    of the others. `Fitting.final_stage` must be set, and the stages before it stay least squares.
    """

    constraints: int = 0  # the last so many residuals need only end below 0
    # Further columns of the Jacobian, after the individual's constants. They are for unknowns that
    # no tree holds, such as a free gain, which `evaluate` sets to their best values by itself.
    levels: int = 0
    # A fit whose violation is above this ends unless it makes brisk progress, and is not rounded.
    hopeless: float = np.inf


class Fitting(ABC):
    """One thread's access to a problem's residuals, whose summed squares a fit lowers."""

    residuals: int  # how many an individual has
    # Whether `evaluate` fills the Jacobian. If not, it costs an evaluation for each constant.
    has_jacobian = False
    # How many sets of residuals there are. A fit goes on to the next when it has made one nearly 0.
    stages = 1
    # The number of a further stage, on which each fit ends and is rounded, however far it has come.
    final_stage: int | None = None
    minimax: Minimax | None = None  # if set, the final stage lowers the greatest residual
    longest_step = np.inf  # by which a constant may move in one round
    is_unscaled = False  # whether the constants differ in scale, so each is damped on its own
    patience = 12  # the rounds in which the summed squares have to fall by 3%, or the fit ends
    grids: Array = np.empty((0, 0))  # rows of allowed values, rising, and padded with infinity

    @abstractmethod
    def evaluate(self, trial: Trial) -> None:
        """Fill in the active individuals' residuals and, with `has_jacobian`, their Jacobian."""

    def unknowns(self, population: Population) -> Unknowns:
        """Some packed individuals, as trees that behave the same but may be simpler.

        By default the trees stay as they are, and all their constants are free.
        """
        return Unknowns.unbounded(population)

    def data_sets(self) -> Sequence["Fitting"]:
        """The fittings that are run, each on its own: by default this one.

        With n of them, each has every nth constant of an individual, and is shown only those. That
        takes n times as long as one fit, where a joint fit would take up to n³ times.
        """
        return [self]

    def price(self, constants: Array) -> Array:
        """How many evaluations one round costs, for individuals with so many constants."""
        if self.has_jacobian:
            return np.ones_like(constants)
        return np.asarray(1 + constants)


@inlined
def difference_step(constants: Any, least_size: float) -> Any:
    """How far to move a constant, or each of an array, to find a slope by a forward difference.

    The step is in proportion to the constant, which counts as `least_size` if it is nearer to 0.
    """
    return _SQRT_EPSILON * np.maximum(np.abs(constants), least_size)


@inlined
def nearest(rising: Array, value: float) -> int:
    """The index of the entry of a sorted array that is nearest to `value`, by bisection."""
    low = 0
    high = len(rising) - 1
    while high - low > 1:
        middle = (low + high) // 2
        if rising[middle] <= value:
            low = middle
        else:
            high = middle
    is_nearer_low = value - rising[low] <= rising[high] - value
    return low if is_nearer_low else high
