"""A batch of fits from start to end: the continuous fit, then rounding to allowed values.

All fits of a batch go forward together, in rounds. In a round the problem gives the residuals and
the Jacobian of each fit that is still active, and each then takes one step. `gp/fitting.py` says
what stages and grids are.
"""

import numpy as np

from gpsfs.engine.tuning.least_squares.marquardt import Fits, StepRules, advance
from gpsfs.engine.tuning.least_squares.rounding import round_one_each, step_to_neighbours
from gpsfs.engine.tuning.settings import MAX_UNKNOWNS
from gpsfs.gp.fitting import CONTINUOUS, Fitting, Trial, Unknowns, difference_step
from gpsfs.jit.lanes import WIDTH, aligned_zeros
from gpsfs.jit.policy import Array

_FINAL_STAGE_ROUNDS = 20
_ROUNDS_AFTER_ROUNDING = 5  # for the other constants to make up for one that was rounded
_MOST_NEIGHBOUR_STEPS = 20


class Fitter:
    """Fits each individual of `unknowns.population`, and changes its constants in place."""

    def __init__(self, fitting: Fitting, unknowns: Unknowns) -> None:
        self._fitting = fitting
        self._unknowns = unknowns
        self._rules = StepRules(
            fitting.stages, fitting.longest_step, fitting.is_unscaled, fitting.patience
        )
        self._constant_counts = unknowns.population.constant_counts()
        self._unknown_counts = np.where(
            self._constant_counts > MAX_UNKNOWNS, 0, self._constant_counts
        )
        self._round_price = fitting.price(self._unknown_counts.astype(np.int64))

        individuals = len(self._unknown_counts)
        most_unknowns = max(int(self._unknown_counts.max()), 1)
        width = (most_unknowns + WIDTH - 1) // WIDTH * WIDTH  # whole blocks of lanes
        self._evaluations = np.zeros(individuals, np.int64)
        self._fits = Fits.empty(individuals, width)
        self._trial = Trial(
            population=unknowns.population,
            active=np.arange(0),
            stages=np.zeros(individuals, np.int64),
            residuals=np.zeros((individuals, fitting.residuals)),
            jacobian=aligned_zeros(individuals, fitting.residuals, width),
        )

    def fit(self, budget: int) -> Array:
        """Fit with at most `budget` evaluations each, and round. Returns each one's evaluations."""
        final_stage = self._fitting.final_stage
        rounds = budget // self._round_price
        final_rounds = np.zeros_like(rounds)
        if final_stage is not None:
            final_rounds = np.minimum(_FINAL_STAGE_ROUNDS, rounds // 2)

        active = np.flatnonzero((self._unknown_counts > 0) & (rounds > 0))
        self._converge(active, (rounds - final_rounds)[active])

        # From here on, every fit stays on one set of residuals.
        self._rules = self._rules._replace(stages=1)
        self._trial.stages[:] = final_stage or 0
        if final_stage is not None:
            self._fit_final_stage(final_rounds)
        if len(self._fitting.grids) > 0:
            self._round_to_grids()
            self._descend_on_grids()
        return self._evaluations

    def _fit_final_stage(self, rounds: Array) -> None:
        """Fit on the last set of residuals. A fit whose residuals are NaN there is not rounded."""
        states = self._fits.states
        active = np.flatnonzero(states["is_feasible"] & (rounds > 0))
        self._converge(active, rounds[active])
        states["is_feasible"] &= np.isfinite(states["cost"])

    def _round_to_grids(self) -> None:
        """Fix one constant after another at an allowed value, and fit the rest again each time."""
        grids = self._fitting.grids
        active = np.flatnonzero(self._fits.states["is_feasible"])
        while True:
            count = round_one_each(self._fits, self._unknowns, self._unknown_counts, grids, active)
            if count == 0:
                return
            active = active[:count]
            self._converge(active, _ROUNDS_AFTER_ROUNDING)

    def _descend_on_grids(self) -> None:
        """Step to neighbouring allowed values for as long as that helps."""
        grids = self._fitting.grids
        constants = self._unknowns.population.genes.constants
        costs = self._fits.states["cost"]
        fit_of_constant = np.repeat(np.arange(len(costs)), self._constant_counts)
        steps = np.empty(2 * MAX_UNKNOWNS)  # working memory for `step_to_neighbours`

        active = np.flatnonzero(self._fits.states["is_feasible"])
        for _ in range(_MOST_NEIGHBOUR_STEPS):
            constants_before = constants.copy()
            costs_before = costs.copy()
            count = step_to_neighbours(
                self._fits, self._unknowns, self._unknown_counts, grids, active, steps
            )
            active = active[:count]
            self._converge(active, rounds=1)  # which only evaluates the new values

            # A step that did not help is taken back.
            has_improved = costs < costs_before
            np.copyto(constants, constants_before, where=~has_improved[fit_of_constant])
            active = active[has_improved[active]]
            if len(active) == 0:
                return

    def _converge(self, fits: Array, rounds: Array | int) -> None:
        """Start some fits anew from their constants, and give each at most so many rounds."""
        self._fits.restart(fits, rounds)
        rounds_left = self._fits.states["rounds_left"]
        rounds_at_start = rounds_left.copy()

        active = fits.copy()  # since `advance` writes over it
        while len(active) > 0:
            trial = self._trial._replace(active=active)
            self._fitting.evaluate(trial)
            if not self._fitting.has_jacobian:
                self._fill_jacobian_by_differences(trial)
            count = advance(self._fits, trial, self._unknowns, self._rules)
            active = active[:count]
        self._evaluations += (rounds_at_start - rounds_left) * self._round_price

    def _fill_jacobian_by_differences(self, trial: Trial) -> None:
        """Move each fit's first constant, then its second, and so on, and evaluate each time."""
        unknowns = self._unknowns
        constants = trial.population.genes.constants
        first_constants = trial.population.first_constants()
        # A rounded constant has closed bounds too, but `step_to_neighbours` still needs its slope.
        is_held = (unknowns.lower == unknowns.upper) & (unknowns.grids == CONTINUOUS)
        shifted = trial._replace(residuals=np.empty_like(trial.residuals))

        counts = self._unknown_counts[trial.active]
        for column in range(counts.max()):
            active = trial.active[counts > column]
            indices = first_constants[active] + column
            before = constants[indices]
            steps = difference_step(before, least_size=1.0)
            steps = np.where(before + steps > unknowns.upper[indices], -steps, steps)
            after = np.where(is_held[indices], before, before + steps)

            constants[indices] = after
            self._fitting.evaluate(shifted._replace(active=active))
            constants[indices] = before

            with np.errstate(all="ignore"):
                changes = shifted.residuals[active] - trial.residuals[active]
                slopes = changes / (after - before)[:, np.newaxis]
            trial.jacobian[active, :, column] = np.where(np.isfinite(slopes), slopes, 0)
