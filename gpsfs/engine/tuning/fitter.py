"""A batch of fits from start to end: the continuous fit, then rounding to allowed values."""

import numpy as np

from gpsfs.engine.tuning.marquardt import Fits, Rules, advance
from gpsfs.engine.tuning.rounding import round_one_each, step_to_neighbours
from gpsfs.gp.fitting import CONTINUOUS, Fitting, Trial, Unknowns, difference_step
from gpsfs.jit.lanes import WIDTH, aligned
from gpsfs.jit.policy import Array

MAX_UNKNOWNS = 512  # an individual with more constants is not fitted
_ROUNDS_AFTER_ROUNDING = 5
_FINAL_ROUNDS = 20
_MOST_STEPS = 20


class Fitter:
    """Changes the constants of `unknowns.population` in place."""

    def __init__(self, fitting: Fitting, unknowns: Unknowns) -> None:
        self._fitting, self._unknowns = fitting, unknowns
        self._rules = Rules(
            fitting.stages, fitting.longest_step, fitting.is_unscaled, fitting.patience
        )
        spans = unknowns.population.spans
        self._firsts, self._counts = spans["first_constant"][:, 0], spans["constants"].sum(axis=1)
        self._counts[self._counts > MAX_UNKNOWNS] = 0
        total, width = len(spans), -(-max(int(self._counts.max()), 1) // WIDTH) * WIDTH
        self._fits = Fits.empty(total, width)
        arrays = np.zeros((total, fitting.residuals)), aligned(total, fitting.residuals, width)
        self._trial = Trial(unknowns.population, np.arange(0), np.zeros(total, np.int64), *arrays)
        self._price = fitting.price(self._counts.astype(np.int64))

    def fit(self, budget: int) -> Array:
        """Returns each individual's evaluations."""
        final_stage = self._fitting.final_stage
        rounds = budget // self._price
        reserved = 0 if final_stage is None else np.minimum(_FINAL_ROUNDS, rounds // 2)
        used = self._converge(np.flatnonzero((self._counts > 0) & (rounds > 0)), rounds - reserved)
        self._rules = self._rules._replace(stages=1)
        self._trial.stages[:] = final_stage or 0
        if final_stage is not None:
            states = self._fits.states
            active = np.flatnonzero(states["is_feasible"] & (reserved > 0))
            used += self._converge(active, np.asarray(reserved))
            # Fits that this stage has declined are left as they are.
            states["is_feasible"] &= np.isfinite(states["cost"])
        if len(self._fitting.grids):
            used += self._round() + self._descend()
        return used

    def _round(self) -> Array:
        used, active = (
            np.zeros(len(self._counts), np.int64),
            np.flatnonzero(self._fits.states["is_feasible"]),
        )
        arguments = (self._fits, self._unknowns, self._counts, self._fitting.grids)
        while len(active := active[: round_one_each(*arguments, active)]):
            used += self._converge(active.copy(), np.full(len(used), _ROUNDS_AFTER_ROUNDING))
        return used

    def _descend(self) -> Array:
        """Step to neighbouring values for as long as that helps."""
        used, active = (
            np.zeros(len(self._counts), np.int64),
            np.flatnonzero(self._fits.states["is_feasible"]),
        )
        arguments = (self._fits, self._unknowns, self._counts, self._fitting.grids)
        constants, costs = self._unknowns.population.genes.constants, self._fits.states["cost"]
        owners = np.repeat(
            np.arange(len(used)), self._unknowns.population.spans["constants"].sum(axis=1)
        )
        for _ in range(_MOST_STEPS):
            constants_before, costs_before = constants.copy(), costs.copy()
            active = active[: step_to_neighbours(*arguments, active, np.empty(2 * MAX_UNKNOWNS))]
            used += self._converge(active.copy(), np.ones_like(used))
            has_gained = costs < costs_before
            np.copyto(constants, constants_before, where=~has_gained[owners])
            if not len(active := active[has_gained[active]]):
                break
        return used

    def _converge(self, active: Array, rounds: Array) -> Array:
        self._fits.restart(active, rounds[active])
        started = self._fits.states["left"].copy()
        while len(active):
            trial = self._trial._replace(active=active)
            if self._fitting.has_jacobian:
                self._fitting.evaluate(trial)
            else:
                self._evaluate_with_differences(trial)
            active = active[: advance(self._fits, trial, self._unknowns, self._rules)]
        return np.asarray((started - self._fits.states["left"]) * self._price)

    def _evaluate_with_differences(self, trial: Trial) -> None:
        constants, upper = trial.population.genes.constants, self._unknowns.upper
        is_held = (self._unknowns.lower == upper) & (self._unknowns.grids == CONTINUOUS)
        self._fitting.evaluate(trial)
        shifted = trial._replace(residuals=np.empty_like(trial.residuals))
        for column in range(self._counts[trial.active].max()):
            active = trial.active[self._counts[trial.active] > column]
            indices = self._firsts[active] + column
            before = constants[indices]
            steps = difference_step(before, least_size=1.0)
            moved = before + np.where(before + steps > upper[indices], -steps, steps)
            constants[indices] = np.where(is_held[indices], before, moved)
            self._fitting.evaluate(shifted._replace(active=active))
            with np.errstate(all="ignore"):
                slopes = (shifted.residuals[active] - trial.residuals[active]).T / (
                    constants[indices] - before
                )
            trial.jacobian[active, :, column] = np.where(np.isfinite(slopes), slopes, 0).T
            constants[indices] = before
