"""Levenberg-Marquardt within bounds, for many fits at once.

A fit is told the residuals at the constants that it asked for, and asks for the next ones. The
problem's kernel and this one therefore never call each other, and both stay cacheable.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from gpsfs.gp.fitting import Trial, Unknowns
from gpsfs.jit.lanes import WIDTH, aligned, load, spread, store
from gpsfs.jit.policy import Array, inlined, kernel

_NEARLY_ZERO, _ZERO = 1e-9, 1e-27  # of the summed squares
_FIRST_DAMPING, _LEAST_DAMPING = 1e-3, 1e-15
_PROGRESS = 0.03
_FIT = np.dtype(
    [(name, "f8") for name in ("cost", "damping", "milestone")]
    + [(name, "i8") for name in ("left", "idle", "is_feasible")]
)


class Rules(NamedTuple):
    stages: int
    longest_step: float
    is_unscaled: bool
    patience: int


class Fits(NamedTuple):
    """Each fit's best point so far, with its normal equations."""

    states: Array
    points: Array
    gradients: Array
    normals: Array
    factor: Array  # working memory
    step: Array

    @classmethod
    def empty(cls, count: int, width: int) -> "Fits":
        (points, gradients), matrices = aligned(2, count, width), aligned(count + 1, width, width)
        return cls(
            np.zeros(count, _FIT), points, gradients, matrices[1:], matrices[0], aligned(width)
        )

    def restart(self, which: Array, rounds: Any) -> None:
        self.states["cost"][which] = self.states["milestone"][which] = np.inf
        self.states["damping"][which], self.states["left"][which] = _FIRST_DAMPING, rounds


@kernel
def advance(fits: Fits, trial: Trial, unknowns: Unknowns, rules: Rules) -> int:
    """Take in a round. The fits that go on are moved to the front of `active`, and counted; the
    others' constants are left at their best."""
    going_on = 0
    for fit in trial.active:
        first, state = trial.population.spans[fit, 0].first_constant, fits.states[fit]
        count = 0
        for span in trial.population.spans[fit]:
            count += span.constants
        constants = trial.population.genes.constants[first : first + count]
        _take_in(fits, trial, fit, constants)
        state.left -= 1
        is_on = state.left > 0 and state.cost < np.inf
        if is_on and state.cost < _NEARLY_ZERO and trial.stages[fit] + 1 < rules.stages:
            trial.stages[fit] += 1
            state.cost = state.milestone = np.inf
        else:
            is_on = is_on and state.cost > _ZERO and _is_progressing(state, rules.patience)
            bounds = unknowns.lower[first : first + count], unknowns.upper[first : first + count]
            is_on = is_on and _propose(fits, fit, bounds, rules, constants)
        if not is_on and state.is_feasible:
            for index in range(count):
                constants[index] = fits.points[fit, index]
        trial.active[going_on] = fit
        going_on += is_on
    return going_on


@inlined
def _take_in(fits: Fits, trial: Trial, fit: int, constants: Array) -> None:
    state, residuals, jacobian = fits.states[fit], trial.residuals[fit], trial.jacobian[fit]
    cost = 0.0
    for residual in residuals:
        cost += residual * residual
    if not cost < state.cost:
        state.damping *= 4
        return
    state.cost, state.damping, state.is_feasible = (
        cost,
        max(state.damping / 5, _LEAST_DAMPING),
        True,
    )
    for start in range(0, len(constants), WIDTH):
        gradient = spread(0.0)
        for row in range(len(residuals)):
            gradient = gradient + load(jacobian[row], start) * residuals[row]
        store(fits.gradients[fit], start, gradient)
        for column in range(min(start + WIDTH, len(constants))):
            products = spread(0.0)
            for row in range(len(residuals)):
                products = products + load(jacobian[row], start) * jacobian[row, column]
            store(fits.normals[fit, column], start, products)
    for index in range(len(constants)):
        fits.points[fit, index] = constants[index]


@inlined
def _is_progressing(state: Any, patience: int) -> bool:
    state.idle += 1
    if state.cost < state.milestone * (1 - _PROGRESS):
        state.milestone, state.idle = state.cost, 0
    return bool(state.idle < patience)


@inlined
def _propose(
    fits: Fits, fit: int, bounds: tuple[Array, Array], rules: Rules, constants: Array
) -> bool:
    """Set the constants to the next point to try; False if there is none."""
    count, point, gradient, step = len(constants), fits.points[fit], fits.gradients[fit], fits.step
    scale = 0.0
    for index in range(count):
        scale = max(scale, fits.normals[fit, index, index])
    for index in range(count):
        for start in range(index - index % WIDTH, count, WIDTH):
            store(fits.factor[index], start, load(fits.normals[fit, index], start))
        # An infinite diagonal holds a constant at the bound that it is pressed against.
        pressed = bounds[0][index] if gradient[index] > 0 else bounds[1][index]
        stiffness = fits.normals[fit, index, index] if rules.is_unscaled else scale
        fits.factor[index, index] += (
            np.inf if point[index] == pressed else fits.states[fit].damping * stiffness
        )
        step[index] = -gradient[index]
    _solve(fits.factor, step, count, 1e-300 if rules.is_unscaled else _LEAST_DAMPING * scale)
    length = 0.0
    for index in range(count):
        length = max(length, abs(step[index])) if math.isfinite(step[index]) else np.inf
    shrink, has_moved = min(1.0, rules.longest_step / length), False
    for index in range(count if length < np.inf else 0):
        constants[index] = min(
            max(point[index] + shrink * step[index], bounds[0][index]), bounds[1][index]
        )
        has_moved |= constants[index] != point[index]
    return has_moved


@inlined
def _solve(matrix: Array, vector: Array, count: int, least_pivot: float) -> None:
    """Gaussian elimination on the upper triangle of a positive definite matrix."""
    for pivot in range(count):
        inverse = matrix[pivot, pivot] = 1 / max(matrix[pivot, pivot], least_pivot)
        for row in range(pivot + 1, count):
            ratio = matrix[pivot, row] * inverse
            vector[row] -= ratio * vector[pivot]
            for start in range(row - row % WIDTH, count, WIDTH):
                store(
                    matrix[row],
                    start,
                    load(matrix[row], start) - load(matrix[pivot], start) * ratio,
                )
    for row in range(count - 1, -1, -1):
        rest = vector[row]
        for column in range(row + 1, count):
            rest -= matrix[row, column] * vector[column]
        vector[row] = rest * matrix[row, row]
