"""What the fitter asks of a way of stepping, and the way that lowers the summed squares."""

from typing import Protocol

import numpy as np

from gpsfs.gp.fitting import Fitting, Trial, Unknowns
from gpsfs.jit.policy import Array
from gpsfs.least_squares.marquardt import Fits, StepRules, advance
from gpsfs.least_squares.rounding import step_to_neighbours


class StepMethod(Protocol):
    """The state of a batch of fits, and the choice of each one's next point."""

    states: Array  # [fit]: records with at least the best point's "cost", and "rounds_left"
    neighbour_tries: int  # after so many failed moves in a row, a fit's descent on grids ends

    def restart(self, fits: Array, rounds: Array | int) -> None:
        """Have some fits take their next point as their best, with so many rounds to go."""

    def advance(self, trial: Trial) -> int:
        """Take in a round, move the fits that go on to the front of `active`, and count them."""

    def start_rounding(self) -> Array:
        """End the continuous fits, and return those that are worth rounding."""

    def sensitivities(self) -> Array:
        """By [fit, constant], how much the constant matters at the best point."""

    def step_to_neighbours(self, fits: Array) -> Array:
        """Move some fits on their grids, and return those that now have one round to try that."""


class MarquardtMethod:
    """A `StepMethod` by Levenberg-Marquardt, which may pass through several stages."""

    neighbour_tries = 1

    def __init__(self, fitting: Fitting, unknowns: Unknowns, counts: Array, width: int) -> None:
        self._unknowns = unknowns
        self._counts = counts
        self._grids = fitting.grids
        self._rules = StepRules(
            fitting.stages, fitting.longest_step, fitting.is_unscaled, fitting.patience
        )
        self._fits = Fits.empty(len(counts), width)
        self._steps = np.empty(2 * width)
        self.states = self._fits.states

    def stay_on_one_stage(self) -> None:
        """Keep every fit on its set of residuals from now on."""
        self._rules = self._rules._replace(stages=1)

    def restart(self, fits: Array, rounds: Array | int) -> None:
        """Have some fits take their next point as their best, with so many rounds to go."""
        self._fits.restart(fits, rounds)

    def advance(self, trial: Trial) -> int:
        """Take in a round, and return how many fits go on."""
        return advance(self._fits, trial, self._unknowns, self._rules)

    def start_rounding(self) -> Array:
        """The fits that have had a finite cost."""
        return np.flatnonzero(self.states["is_feasible"])

    def sensitivities(self) -> Array:
        """The diagonal of J'J."""
        return self._fits.normals.diagonal(axis1=1, axis2=2).copy()

    def step_to_neighbours(self, fits: Array) -> Array:
        """Move on the grids, for one round."""
        count = step_to_neighbours(
            self._fits, self._unknowns, self._counts, self._grids, fits, self._steps
        )
        self.restart(fits[:count], rounds=1)
        return fits[:count]
