"""A batch of fits from start to end: the continuous fit, then rounding to allowed values.

All fits of a batch go forward together, in rounds. In a round the problem gives the residuals and
the Jacobian of each fit that is still active, and each then takes one step. `gp/fitting.py` says
what stages and grids are.
"""

import numpy as np

from gpsfs.gp.fitting import CONTINUOUS, MAX_UNKNOWNS, Fitting, Trial, Unknowns, difference_step
from gpsfs.jit.lanes import WIDTH, aligned_zeros
from gpsfs.jit.policy import Array
from gpsfs.least_squares.methods import MarquardtMethod, StepMethod
from gpsfs.least_squares.rounding import round_one_each

_FINAL_STAGE_ROUNDS = 20  # of least squares; minimax has all that the earlier stages leave
_ROUNDS_AFTER_ROUNDING = 5  # for the other constants to make up for one that was rounded
_MOST_NEIGHBOUR_STEPS = 20


class Fitter:
    """Fits each individual of `unknowns.population`, and changes its constants in place."""

    def __init__(self, fitting: Fitting, unknowns: Unknowns) -> None:
        self._fitting = fitting
        self._unknowns = unknowns
        self._constant_counts = unknowns.population.constant_counts()
        self._unknown_counts = np.where(
            self._constant_counts > MAX_UNKNOWNS, 0, self._constant_counts
        )
        self._round_price = fitting.price(self._unknown_counts.astype(np.int64))

        individuals = len(self._unknown_counts)
        levels = 0 if fitting.minimax is None else fitting.minimax.levels
        most_unknowns = max(int(self._unknown_counts.max()), 1) + levels
        width = (most_unknowns + WIDTH - 1) // WIDTH * WIDTH  # whole blocks of lanes
        self._evaluations = np.zeros(individuals, np.int64)
        self._marquardt = MarquardtMethod(fitting, unknowns, self._unknown_counts, width)
        self._final_method = self._choose_final_method(width)
        self._trial = Trial(
            population=unknowns.population,
            active=np.arange(0),
            stages=np.zeros(individuals, np.int64),
            residuals=np.zeros((individuals, fitting.residuals)),
            jacobian=aligned_zeros(individuals, fitting.residuals, width),
        )

    def _choose_final_method(self, width: int) -> StepMethod:
        """The method of the final stage, and of rounding."""
        fitting = self._fitting
        if fitting.minimax is None:
            return self._marquardt
        assert fitting.final_stage is not None, "a minimax fit needs a final stage"
        # Imported here, so that other runs do not pay for setting its kernels up.
        from gpsfs.least_squares.minimax.method import MinimaxMethod

        return MinimaxMethod(fitting, fitting.minimax, self._unknowns, self._unknown_counts, width)

    def fit(self, budget: int) -> Array:
        """Fit with at most `budget` evaluations each, and round. Returns each one's evaluations."""
        final_stage = self._fitting.final_stage
        rounds = budget // self._round_price
        active = np.flatnonzero((self._unknown_counts > 0) & (rounds > 0))
        early_rounds = rounds - self._final_rounds(rounds, spent=rounds - rounds // 2)
        self._converge(self._marquardt, active, early_rounds[active])

        self._marquardt.stay_on_one_stage()
        self._trial.stages[:] = final_stage or 0
        if final_stage is not None:
            spent = self._evaluations // self._round_price
            self._fit_final_stage(self._final_rounds(rounds, spent))
        if len(self._fitting.grids) > 0:
            fits = self._final_method.start_rounding()
            self._round_to_grids(fits.copy())
            self._descend_on_grids(fits)
        return self._evaluations

    def _final_rounds(self, rounds: Array, spent: Array) -> Array:
        """How many of each fit's rounds the final stage gets, if the others have spent so many."""
        if self._fitting.final_stage is None:
            return np.zeros_like(rounds)
        if self._fitting.minimax is None:
            return np.asarray(np.minimum(_FINAL_STAGE_ROUNDS, rounds // 2))
        return np.asarray(rounds - spent)

    def _fit_final_stage(self, rounds: Array) -> None:
        """Fit on the last set of residuals. A fit whose residuals are NaN there is not rounded."""
        is_feasible = self._marquardt.states["is_feasible"]
        active = np.flatnonzero(is_feasible & (rounds > 0))
        self._converge(self._final_method, active, rounds[active])
        is_feasible &= np.isfinite(self._final_method.states["cost"])

    def _round_to_grids(self, active: Array) -> None:
        """Fix one constant after another at an allowed value, and fit the rest again each time."""
        method = self._final_method
        grids = self._fitting.grids
        while True:
            sensitivities = method.sensitivities()
            count = round_one_each(
                sensitivities, self._unknowns, self._unknown_counts, grids, active
            )
            if count == 0:
                return
            active = active[:count]
            self._converge(method, active, _ROUNDS_AFTER_ROUNDING)

    def _descend_on_grids(self, active: Array) -> None:
        """Step to neighbouring allowed values for as long as that helps."""
        method = self._final_method
        constants = self._unknowns.population.genes.constants
        costs = method.states["cost"]
        fit_of_constant = np.repeat(np.arange(len(costs)), self._constant_counts)
        failures = np.zeros(len(costs), np.int64)  # in a row

        for _ in range(_MOST_NEIGHBOUR_STEPS * method.neighbour_tries):
            constants_before = constants.copy()
            costs_before = costs.copy()
            active = method.step_to_neighbours(active)
            self._run_rounds(method, active)

            # A step that did not help is taken back.
            has_improved = costs < costs_before
            np.copyto(constants, constants_before, where=~has_improved[fit_of_constant])
            failures = np.where(has_improved, 0, failures + 1)
            active = active[failures[active] < method.neighbour_tries]
            if len(active) == 0:
                return

    def _converge(self, method: StepMethod, fits: Array, rounds: Array | int) -> None:
        """Start some fits anew from their constants, and give each at most so many rounds."""
        method.restart(fits, rounds)
        self._run_rounds(method, fits)

    def _run_rounds(self, method: StepMethod, fits: Array) -> None:
        """Evaluate and step until all of these fits have ended."""
        rounds_left = method.states["rounds_left"]
        rounds_at_start = rounds_left.copy()

        active = fits.copy()  # since `advance` writes over it
        while len(active) > 0:
            trial = self._trial._replace(active=active)
            self._fitting.evaluate(trial)
            if not self._fitting.has_jacobian:
                self._fill_jacobian_by_differences(trial)
            count = method.advance(trial)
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
