"""A batch of fits from start to end: the continuous fit, then rounding to allowed values."""

import numpy as np

from gpsfs.engine.tuning.marquardt import Fits, Rules, advance
from gpsfs.gp.fitting import CONTINUOUS, Fitting, Trial, Unknowns
from gpsfs.jit.lanes import WIDTH, aligned
from gpsfs.jit.policy import Array, kernel

MAX_UNKNOWNS = 512  # an individual with more constants is not fitted
_ROUNDS_AFTER_ROUNDING = 5
_DIFFERENCE = 2.0**-26


class Fitter:
    """Changes the constants of `unknowns.population` in place."""

    def __init__(self, fitting: Fitting, unknowns: Unknowns, progress: float = 0.03) -> None:
        self._fitting, self._unknowns = fitting, unknowns
        self._rules = Rules(fitting.stages, fitting.longest_step, progress)
        spans = unknowns.population.spans
        self._firsts, self._counts = spans["first_constant"][:, 0], spans["constants"].sum(axis=1)
        self._counts[self._counts > MAX_UNKNOWNS] = 0
        total, width = len(spans), -(-max(int(self._counts.max()), 1) // WIDTH) * WIDTH
        self._fits = Fits.empty(total, width)
        arrays = np.zeros((total, fitting.residuals)), aligned(total, fitting.residuals, width)
        self._trial = Trial(unknowns.population, np.arange(0), np.zeros(total, np.int64), *arrays)
        self._price = np.ones(total, np.int64) + self._counts * (not fitting.has_jacobian)

    def fit(self, budget: int) -> Array:
        """Returns each individual's evaluations."""
        used = self._converge(
            np.flatnonzero((self._counts > 0) & (self._price <= budget)), budget // self._price
        )
        if len(self._fitting.grids):
            self._trial.stages[:] = 0
            rounds = np.full(len(used), _ROUNDS_AFTER_ROUNDING)
            while len(rounded := self._round_one_each()):
                used += self._converge(rounded, rounds)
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
        self._fitting.evaluate(trial)
        shifted = trial._replace(residuals=np.empty_like(trial.residuals))
        for column in range(self._counts[trial.active].max()):
            active = trial.active[self._counts[trial.active] > column]
            indices = self._firsts[active] + column
            before = constants[indices]
            steps = _DIFFERENCE * np.maximum(abs(before), 1)
            constants[indices] += np.where(before + steps > upper[indices], -steps, steps)
            self._fitting.evaluate(shifted._replace(active=active))
            with np.errstate(all="ignore"):
                slopes = (shifted.residuals[active] - trial.residuals[active]).T / (
                    constants[indices] - before
                )
            trial.jacobian[active, :, column] = np.where(np.isfinite(slopes), slopes, 0).T
            constants[indices] = before

    def _round_one_each(self) -> Array:
        rounded = np.empty(len(self._counts), np.int64)
        return rounded[
            : _round(self._fits, self._unknowns, self._counts, self._fitting.grids, rounded)
        ]


@kernel
def _round(fits: Fits, unknowns: Unknowns, counts: Array, grids: Array, rounded: Array) -> int:
    """Fix each fit's most telling free constant at its nearest allowed value, for the others to
    make up for. Lists the fits that had one."""
    constants, listed = unknowns.population.genes.constants, 0
    for fit, count in enumerate(counts):
        first, chosen, weight = unknowns.population.spans[fit, 0].first_constant, -1, -1.0
        for index in range(first, first + count * fits.states[fit].is_feasible):
            is_free = (
                unknowns.grids[index] != CONTINUOUS
                and unknowns.lower[index] < unknowns.upper[index]
            )
            if is_free and fits.normals[fit, index - first, index - first] > weight:
                chosen, weight = index, fits.normals[fit, index - first, index - first]
        if chosen >= 0:
            nearest = np.inf
            for allowed in grids[unknowns.grids[chosen]]:
                if abs(allowed - constants[chosen]) < abs(nearest - constants[chosen]):
                    nearest = allowed
            constants[chosen] = unknowns.lower[chosen] = unknowns.upper[chosen] = nearest
            rounded[listed] = fit
            listed += 1
    return listed
